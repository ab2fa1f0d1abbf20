openapi: 3.1.0
info:
  title: bibpipe
  version: set when served
  description: Starts and follows runs, reads the catalog, and takes records.
security:
  - token: []
  - {}
paths:
  /health:
    get:
      operationId: health
      summary: Whether the service can reach its catalog
      security: []
      responses:
        "200":
          description: It can.
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {const: ok}}}}}
        default: &problem {$ref: "#/components/responses/Problem"}
  /metrics:
    get:
      operationId: metrics
      summary: Figures for Prometheus. Needs a token for the whole site
      responses:
        "200": {description: Prometheus's text format., content: {text/plain: {schema: {type: string}}}}
        default: *problem
  /api/status:
    get:
      operationId: status
      summary: The status of each pipe and source
      responses:
        "200": {description: The status., content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: *problem
  /api/queue:
    get:
      operationId: queue
      summary: The runs that workers have or will take, by priority
      responses:
        "200": &runs
          description: The runs.
          content: {application/json: {schema: {type: array, items: &run {$ref: "#/components/schemas/Run"}}}}
        default: *problem
  /api/runs:
    get:
      operationId: listRuns
      summary: The history, newest first
      parameters:
        - {name: pipe, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 50}}
      responses:
        "200": *runs
        default: *problem
  /api/runs/{run}:
    get:
      operationId: getRun
      summary: One run, file by file
      parameters: [&runId {name: run, in: path, required: true, schema: {type: integer}}]
      responses:
        "200": {description: The report., content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
        default: *problem
  /api/runs/{run}/outcomes:
    get:
      operationId: getOutcomes
      summary: What became of each record and item of a run
      parameters:
        - *runId
        - &format {name: format, in: query, schema: {type: string, enum: [json, csv], default: json}}
      responses:
        "200":
          description: The run with its outcomes, or one row for each record or item.
          content:
            application/json: &outcomes {schema: {$ref: "#/components/schemas/RunOutcomes"}}
            text/csv: {schema: {type: string}}
        default: *problem
  /api/runs/{run}/suspend:
    post:
      operationId: suspendRun
      summary: Pause a run at its next checkpoint
      parameters: [*runId]
      responses: &stopping
        "200": {description: It has stopped., content: {application/json: {schema: *run}}}
        "202": {description: It was asked to stop and hasn't yet., content: {application/json: {schema: *run}}}
        default: *problem
  /api/runs/{run}/terminate:
    post:
      operationId: terminateRun
      summary: Cancel a run permanently
      parameters: [*runId]
      responses: *stopping
  /api/runs/{run}/resume:
    post:
      operationId: resumeRun
      summary: Queue a suspended, interrupted or refused run again
      parameters: [*runId]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                allow_deletions: {type: boolean}
                allow_changes: {type: boolean}
                skip_files: &texts {type: array, items: {type: string}}
      responses: &queued
        "202": {description: It is queued., content: {application/json: {schema: *run}}}
        default: *problem
  /api/runs/{run}/dismiss:
    post:
      operationId: dismissRun
      summary: Stop showing a run's error or warning in its pipe's `attention`
      parameters: [*runId]
      responses:
        "200": {description: The run., content: {application/json: {schema: *run}}}
        default: *problem
  /api/runs/{run}/undo:
    post:
      operationId: undoRun
      summary: Queue a run that takes this one back
      parameters: [*runId]
      requestBody:
        content:
          application/json:
            schema: {type: object, additionalProperties: false, properties: {dry_run: {type: boolean}}}
      responses:
        "200": {description: "With dry_run: what the undo would do.", content: {application/json: {schema: *run}}}
        "202": {description: It is queued., content: {application/json: {schema: *run}}}
        default: *problem
  /api/pipes/{pipe}/runs:
    post:
      operationId: startRun
      summary: Queue a run, or resume the pipe's unfinished one
      parameters: [&pipe {name: pipe, in: path, required: true, schema: {type: string}}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                type: &type {$ref: "#/components/schemas/RunType"}
                last_stage: {type: string, enum: [frbr, dedup, frbr_without_dedup, persistence, harvest]}
                from: {type: string, description: Take everything since this date or time again.}
                force_dedup: {type: boolean}
                force_frbr: {type: boolean}
                allow_deletions: {type: boolean}
                allow_changes: {type: boolean}
                skip_files: *texts
                failed_only: {type: boolean, description: "With no_harvest: try only the failed records again."}
                confirm: {type: string, description: "With delete_source: the source's code."}
      responses: *queued
  /api/pipes/{pipe}/submissions:
    post:
      operationId: submit
      summary: Load the posted file through a pipe
      parameters:
        - *pipe
        - {name: name, in: query, description: What reports call the file., schema: {type: string, maxLength: 200, default: submission}}
        - {name: deletions, in: query, description: The file is a list of ids to delete., schema: {type: boolean, default: false}}
        - {name: wait, in: query, description: Seconds to wait for the outcomes., schema: {type: integer, minimum: 0, maximum: 600, default: 50}}
      requestBody:
        required: true
        description: Any file that the pipe could harvest, compressed or not.
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200": {description: It is loaded. Some records may have failed., content: {application/json: *outcomes}}
        "202": {description: It is kept and will be loaded. Ask the address in Location later., content: {application/json: *outcomes}}
        "422": {description: It was refused and changed nothing., content: {application/json: *outcomes}}
        "500":
          description: Its run stopped on an error, or it could not be kept.
          content:
            application/json:
              schema: {anyOf: [{$ref: "#/components/schemas/RunOutcomes"}, {$ref: "#/components/schemas/Problem"}]}
        default: *problem
  /api/pipes/{pipe}/days/{day}:
    get:
      operationId: getDay
      summary: A day's submissions and harvests, rolled up
      parameters: [*pipe, {name: day, in: path, required: true, schema: {type: string, format: date}}, *format]
      responses:
        "200":
          description: The totals, or one row for each record or item.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Day"}}
            text/csv: {schema: {type: string}}
        default: *problem
  /api/pipes/{pipe}/failed:
    get:
      operationId: listFailed
      summary: A pipe's failed records
      parameters: [*pipe]
      responses:
        "200":
          description: The failed records that are not resolved yet.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/FailedRecord"}}}}
        default: *problem
  /api/pipes/{pipe}/failed/dismiss:
    post:
      operationId: dismissFailed
      summary: Drop failed records for good, by their numbers or all at once
      parameters: [*pipe]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties: {numbers: {type: array, items: {type: integer}}, all: {type: boolean}}
      responses:
        "200":
          description: How many were dropped.
          content: {application/json: {schema: {type: object, required: [dismissed], properties: {dismissed: {type: integer}}}}}
        default: *problem
  /api/records/{id}:
    get:
      operationId: getRecord
      summary: A record, such as north.123
      parameters: [&id {name: id, in: path, required: true, schema: {type: string}}]
      responses:
        "200": {description: The record., content: {application/json: {schema: {$ref: "#/components/schemas/Record"}}}}
        default: *problem
  /api/history/{id}:
    get:
      operationId: getHistory
      summary: A record's versions, oldest first. With from and to, the version `to` with its changes since `from`
      parameters:
        - *id
        - {name: from, in: query, schema: {type: integer, minimum: 1}}
        - {name: to, in: query, schema: {type: integer, minimum: 1}}
      responses: &versions
        "200":
          description: The versions.
          content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Version"}}}}
        default: *problem
    delete:
      operationId: purgeHistory
      summary: Remove the content of a record's earlier versions for good
      parameters: [*id]
      responses: *versions
  /api/groups/{id}:
    get:
      operationId: getGroup
      summary: A group of duplicates, such as dedupmrg41. A retired id leads to its successor
      parameters: [*id]
      responses:
        "200": {description: The merged record., content: {application/json: {schema: &title {$ref: "#/components/schemas/Title"}}}}
        default: *problem
  /api/overlap:
    get:
      operationId: getOverlap
      summary: Which libraries hold the same titles or works
      parameters:
        - {name: by, in: query, schema: &holder {type: string, enum: [source, owner, library]}}
        - {name: of, in: query, schema: &unit {type: string, enum: [titles, works]}}
        - {name: source, in: query, description: Only these are compared., schema: {type: array, items: {type: string}}}
        - {name: held_by, in: query, description: "For CSV, what these all hold.", schema: {type: array, items: {type: string}}}
        - {name: at_least, in: query, description: "For CSV, how many libraries hold it.", schema: &number {type: integer, minimum: 0}}
        - {name: at_most, in: query, schema: *number}
        - *format
      responses:
        "200":
          description: The counts, or one row for each title or work.
          content:
            application/json:
              schema:
                type: object
                required: [by, of, total, libraries, pairs]
                properties:
                  by: *holder
                  of: *unit
                  total: *number
                  libraries:
                    type: array
                    items:
                      type: object
                      required: [library, held, unique, few, many]
                      properties: {library: {type: string}, held: *number, unique: *number, few: *number, many: *number}
                  pairs:
                    type: array
                    items:
                      type: object
                      required: [a, b, shared]
                      properties: {a: {type: string}, b: {type: string}, shared: *number}
            text/csv: {schema: {type: string}}
        default: *problem
  /api/sources/{source}/headings:
    get:
      operationId: listHeadings
      summary: A source's headings under authority control, the most frequent first
      parameters:
        - {name: source, in: path, required: true, schema: {type: string}}
        - name: status
          in: query
          description: By default, the unmatched and the ambiguous ones.
          schema: &heading_status {type: string, enum: [authorized, changed, ambiguous, unmatched]}
        - {name: kind, in: query, schema: &heading_kind {type: string, enum: [name, title, series, subject, genre]}}
        - {name: vocabulary, in: query, description: A code such as lcsh., schema: {type: string}}
        - {name: limit, in: query, schema: *number}
        - *format
      responses:
        "200":
          description: The number of headings that have each status, and the list.
          content:
            application/json:
              schema:
                type: object
                required: [source, totals, headings]
                properties:
                  source: {type: string}
                  totals: {type: object, additionalProperties: *number}
                  headings:
                    type: array
                    items:
                      type: object
                      required: [records, status, kind, vocabulary, heading, authorities, examples]
                      properties:
                        records: *number
                        status: *heading_status
                        kind: *heading_kind
                        vocabulary: {type: [string, "null"]}
                        heading: {type: string}
                        authorities:
                          type: array
                          items: {type: object, required: [id, heading], properties: {id: {type: string}, heading: {type: string}}}
                        examples: {type: array, items: {type: string}}
            text/csv: {schema: {type: string}}
        default: *problem
  /api/sources/{source}/transfer:
    post:
      operationId: transferSource
      summary: "Gives a source's records and runs to the owner that its pipes now name. Needs a token for the whole site, with `may: administer`"
      parameters:
        - {name: source, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: It is transferred.
          content: {application/json: {schema: {type: object, required: [source, to], properties: {source: {type: string}, to: {type: string}}}}}
        default: *problem
  /api/audit:
    get:
      operationId: listAuditEntries
      summary: "Who did what, newest first. Needs a token for the whole site, with `may: administer`"
      parameters:
        - {name: run, in: query, schema: {type: integer}}
        - {name: before, in: query, description: The number of the last entry that you have., schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 50}}
      responses:
        "200":
          description: The entries.
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [number, time, user, via, action, pipe, run, text]
                  properties:
                    number: {type: integer}
                    time: {type: string, format: date-time}
                    user: {type: [string, "null"], description: "The console user, the token or the system account."}
                    via: {type: string, enum: [command_line, api, console]}
                    action: {type: string, enum: [run, submit, undo, resume, suspend, terminate, dismiss, define_pipe, edit_pipe, delete_pipe, transfer, decide, withdraw, purge, tune, share]}
                    pipe: {type: [string, "null"]}
                    run: {type: [integer, "null"]}
                    text: {type: string}
        default: *problem
  /api/inspect:
    post:
      operationId: inspectFile
      summary: What the posted file holds, and what is wrong with it. Nothing is stored
      parameters:
        - {name: name, in: query, description: What messages call the file., schema: {type: string}}
        - {name: pipe, in: query, description: Read it as this pipe does., schema: {type: string}}
        - {name: normalization, in: query, description: "Without `pipe`, the rule set.", schema: {type: string}}
        - {name: encoding, in: query, description: "Without `pipe`, a code page.", schema: {type: string}}
        - {name: record_path, in: query, description: "Without `pipe`, the record element.", schema: {type: string}}
        - &common_values {name: values, in: query, description: How many of each field's common values., schema: {type: integer, minimum: 0, default: 5}}
        - *format
      requestBody:
        required: true
        description: A file of records in any format, compressed or not.
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses: &inspection
        "200":
          description: The counts and the problems.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Inspection"}}
            text/csv: {schema: {type: string}}
        "422": {description: Not one record can be read., content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}}
        default: *problem
  /api/runs/{run}/inspect:
    get:
      operationId: inspectRun
      summary: The same of a run's files, whether they wait, were refused or are loaded
      parameters: [{name: run, in: path, required: true, schema: {type: integer}}, *common_values, *format]
      responses: *inspection
  /api/sources/{source}/inspect:
    get:
      operationId: inspectSource
      summary: The same of a source's stored records
      parameters: [{name: source, in: path, required: true, schema: {type: string}}, *common_values, *format]
      responses: *inspection
  /api/works/{id}:
    get:
      operationId: getWork
      summary: A work, such as 17
      parameters: [*id]
      responses:
        "200":
          description: The work's titles.
          content:
            application/json:
              schema:
                type: object
                required: [work_id, titles]
                properties: {work_id: {type: string}, titles: {type: array, items: *title}}
        default: *problem
  /api/search:
    get:
      operationId: search
      summary: Searches the merged catalog, as `bibpipe search` does
      parameters:
        - {name: q, in: query, description: "As typed. With none, everything is listed.", schema: {type: string, maxLength: 1000}}
        - {name: exact, in: query, description: Turns off the fallbacks., schema: {type: boolean, default: false}}
        - {name: sort, in: query, schema: {type: string, enum: [relevance, date, oldest, title, author], default: relevance}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 10}}
        - {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
        - {name: facets, in: query, description: Counts the facets too., schema: {type: boolean, default: false}}
        - {name: facet_limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 12}}
        - {name: source, in: query, description: Any of these., schema: &values {type: array, items: {type: string}}}
        - {name: type, in: query, description: &chosen "Values of this facet, which a title must all have.", schema: *values}
        - {name: language, in: query, description: *chosen, schema: *values}
        - {name: library, in: query, description: *chosen, schema: *values}
        - {name: location, in: query, description: *chosen, schema: *values}
        - {name: topic, in: query, description: *chosen, schema: *values}
        - {name: creator, in: query, description: *chosen, schema: *values}
        - {name: decade, in: query, description: *chosen, schema: *values}
      responses:
        "200": {description: The works found., content: {application/json: {schema: {$ref: "#/components/schemas/SearchResults"}}}}
        default: *problem
  /api/review:
    get:
      operationId: getReviewQueue
      summary: The doubtful merges and near misses that nobody has decided, most harmful first
      parameters:
        - &source {name: source, in: query, schema: {type: string}}
        - {name: since, in: query, description: "A date, or a run whose start is meant.", schema: {type: string}}
        - {name: kind, in: query, schema: &kind {type: string, enum: [merged, not_merged]}}
        - {name: skip, in: query, schema: {type: integer, minimum: 0, maximum: 65535, default: 0}}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 1000, default: 50}}
      responses:
        "200":
          description: The queue.
          content:
            application/json:
              schema:
                type: object
                required: [threshold, total, queue, decisions_wait, is_current]
                properties:
                  threshold: {type: integer}
                  total: *number
                  decisions_wait: {type: boolean, description: Some decisions wait for a run.}
                  is_current: {type: boolean, description: False if the profile has changed since the last run.}
                  queue:
                    type: array
                    items:
                      type: object
                      required: [kind, points, records, found, a, b]
                      properties:
                        kind: *kind
                        points: {type: integer}
                        records: *number
                        found: {type: string, format: date-time}
                        a: &summary {$ref: "#/components/schemas/RecordSummary"}
                        b: *summary
        default: *problem
  /api/review/sample:
    get:
      operationId: getSample
      summary: Random merges, as a table to label
      parameters:
        - {name: size, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - *source
        - {name: seed, in: query, description: Makes the draw repeatable., schema: *number}
      responses:
        "200": {description: One row for each pair., content: {text/csv: {schema: {type: string}}}}
        default: *problem
  /api/decisions:
    get:
      operationId: listDecisions
      summary: The entries of the overrides file
      responses:
        "200":
          description: The decisions.
          content:
            application/json:
              schema:
                type: array
                items:
                  allOf:
                    - &decision {$ref: "#/components/schemas/Decision"}
                    - type: object
                      required: [file, line, waits]
                      properties: {file: {type: string}, line: *number, waits: {type: boolean}}
        default: *problem
    post:
      operationId: decide
      summary: Save a decision, for the next run to apply
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ruling, records]
              properties:
                ruling: {type: string, enum: [together, apart, alone, out]}
                records: {type: array, description: Records' or groups' ids., items: {type: string}}
                level: &level {type: string, enum: [dedup, frbr]}
                note: {type: string}
                dry_run: {type: boolean}
      responses:
        "200":
          description: It was a dry run, or the file says this already.
          content: &proposal {application/json: {schema: {$ref: "#/components/schemas/Proposal"}}}
        "201": {description: It is saved., content: *proposal}
        default: *problem
  /api/decisions/{id}:
    delete:
      operationId: withdrawDecision
      summary: Take a decision out of the overrides file
      parameters: [*id]
      responses:
        "200": {description: What was withdrawn., content: {application/json: {schema: *decision}}}
        default: *problem
  /api/evaluate:
    post:
      operationId: evaluate
      summary: Score the groups against labels
      parameters: [{name: level, in: query, schema: *level}, *source]
      requestBody: &labels
        description: A table with id_a, id_b and same, or with id and cluster. Without one, the decisions are the labels.
        content: {text/csv: {schema: {type: string}}}
      responses:
        "200":
          description: The scores.
          content:
            application/json:
              schema:
                allOf:
                  - &score {$ref: "#/components/schemas/Score"}
                  - type: object
                    required: [level, precision_interval, without_overrides, wrong_pairs, missed_pairs, unknown_ids]
                    properties:
                      level: *level
                      precision_interval: {type: [array, "null"], description: At 95% confidence., items: {type: number}}
                      without_overrides: {type: boolean}
                      wrong_pairs: &pairs {type: array, items: *texts}
                      missed_pairs: *pairs
                      unknown_ids: *texts
        default: *problem
  /api/tune:
    post:
      operationId: tune
      summary: Fit the profile's points to labels
      parameters:
        - *source
        - {name: name, in: query, description: Writes the new profile under this name., schema: {type: string}}
      requestBody: *labels
      responses:
        "200":
          description: The cross-validated scores, and the points that change.
          content:
            application/json:
              schema:
                type: object
                required: [extends, pairs, folds, before, after, changes, profile, file]
                properties:
                  extends: {type: string}
                  pairs: *number
                  folds: *number
                  before: *score
                  after: *score
                  profile: {type: [string, "null"]}
                  file: {type: [string, "null"]}
                  changes:
                    type: array
                    items:
                      type: object
                      required: [comparison, line, before, after, pairs]
                      properties: {comparison: {type: string}, line: {type: string}, before: {type: integer}, after: {type: integer}, pairs: *number}
        default: *problem
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: One of the `tokens` in bibpipe.yaml.}
  responses:
    Problem:
      description: >-
        400 a malformed request, 401 no valid token, 403 not allowed for this token, 404 not found,
        409 the site's YAML or the run's status doesn't allow it, 410 no longer kept, 413 too large,
        429 too many submissions wait.
      content: {application/json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Problem:
      type: object
      required: [error]
      properties: {error: &text {type: string}}
    RunType: {type: string, enum: [regular, no_harvest, delete_and_reload, delete_source, dedup_frbr, undo]}
    Counts:
      type: object
      description: "`read` is the sum of the others except `swept`, the records that a reload or delete_source removed."
      required: [read, added, updated, unchanged, deleted, suppressed, skipped, failed, swept]
      properties:
        read: &count {type: integer, minimum: 0}
        added: *count
        updated: *count
        unchanged: *count
        deleted: *count
        suppressed: *count
        skipped: *count
        failed: *count
        swept: *count
    Run:
      type: object
      required: [run, pipe, type, status, counts, stages, source, priority, started, finished, cause, way_out]
      properties:
        run: {type: integer}
        pipe: *text
        type: *type
        status:
          type: string
          enum: [queued, running, interrupted, suspended, completed, threshold_exceeded, deletions_held, changes_held,
                 stopped_harvest_error, stopped_error, terminated]
        counts: &counts {$ref: "#/components/schemas/Counts"}
        would_have: {allOf: [*counts], description: What its refused or held delivery would have done.}
        still_to_store: {allOf: [*counts], description: What is left of a delivery that it has begun to store.}
        stages:
          type: array
          items:
            type: object
            required: [name, seconds]
            properties: {name: {type: string, enum: [harvest, persistence, dedup, frbr]}, seconds: {type: number}, done: {type: boolean}}
        source: &maybeText {type: [string, "null"]}
        priority: {type: string, enum: [low, medium, high, critical]}
        started: {type: string, format: date-time}
        finished: &maybeTime {type: [string, "null"], format: date-time}
        cause: *maybeText
        way_out: *texts
        undoes: {type: integer, description: The run that this one takes back.}
        undone_by: {type: integer}
        large_change: {type: string, description: What it did to much of its source.}
        warning: {type: object, required: [kind, text], properties: {kind: *text, text: *text}}
    Version:
      type: object
      required: [version, id, state, pipe, run, file, time, purged, changes]
      properties:
        version: *count
        id: *text
        state: {type: string, enum: [live, suppressed, deleted, removed, holdings]}
        pipe: *text
        run: {type: integer}
        file: *maybeText
        time: {type: string, format: date-time}
        purged: {type: boolean}
        changes:
          type: array
          items: {type: object, required: [field, removed, added], properties: {field: *text, removed: *texts, added: *texts}}
    Findings:
      type: array
      items:
        type: object
        required: [kind, count, examples]
        properties:
          kind: *text
          count: *count
          examples: {type: array, items: {type: object, properties: {record: *text, value: *text}}}
    Report:
      allOf:
        - *run
        - type: object
          required: [files, warnings]
          properties:
            warnings: &findings {$ref: "#/components/schemas/Findings"}
            harmed: *findings
            dependents:
              type: object
              description: By source, the records that were updated because their holdings or look-ups changed.
              additionalProperties: *count
            waiting_holdings: *count
            waiting_examples: *texts
            fields:
              type: object
              description: For each PNX field, the updated records that gained, lost or altered it.
              additionalProperties:
                type: object
                required: [gained, lost, altered, examples]
                properties: {gained: *count, lost: *count, altered: *count, examples: {type: array}}
            files:
              type: array
              items:
                type: object
                required: [name, counts, damage, failed, skipped, warnings]
                properties:
                  name: *text
                  counts: *counts
                  holdings:
                    type: object
                    properties: {holdings: *count, items: *count, suppressed_holdings: *count, suppressed_items: *count}
                  damage: *maybeText
                  unsupported: {type: boolean, description: Whether `damage` names a kind of file that bibpipe does not read}
                  failed: *findings
                  skipped: *findings
                  warnings: *findings
    Tally:
      type: object
      description: How many records or items had each outcome.
      required: [success, rejection, exception, failure]
      properties: {success: *count, rejection: *count, exception: *count, failure: *count}
    RunOutcomes:
      allOf:
        - *run
        - type: object
          required: [outcomes, records]
          properties:
            outcomes: &tally {$ref: "#/components/schemas/Tally"}
            records:
              type: array
              items:
                type: object
                description: A record or item. One with an empty position is about the whole file.
                required: [file, position, record, item, outcome, counted_as, reason]
                properties:
                  file: *text
                  position: *text
                  record: *text
                  item: *maybeText
                  outcome: {type: string, enum: [success, rejection, exception, failure]}
                  counted_as: *maybeText
                  reason: *text
    Day:
      type: object
      required: [pipe, day, counts, outcomes, runs]
      properties:
        pipe: *text
        day: {type: string, format: date}
        counts: *counts
        outcomes: *tally
        runs: {type: array, items: *run}
    Status:
      type: object
      required: [scheduler_enabled, pipes, sources]
      properties:
        scheduler_enabled: {type: boolean}
        pipes:
          type: array
          items:
            type: object
            required: [pipe, source, type, enabled, attention, mistakes, last_run, progress, last_success, schedule, next_run]
            properties:
              pipe: *text
              source: *maybeText
              type: *type
              enabled: {type: boolean}
              attention:
                type: array
                description: What needs a person, the most serious first. Empty when all is well.
                items:
                  type: object
                  required: [kind, run, text]
                  properties:
                    kind:
                      type: string
                      enum: [invalid_pipe, invalid_matching, files_differ, refused, stopped, held, suspended, interrupted,
                             never_loaded, large_change, empty_reload, failed_records, older_rules, ungrouped]
                    run: {type: [integer, "null"]}
                    text: *text
              paused_by: {type: [integer, "null"], description: The suspended or held run that its schedule waits for.}
              failed: *count
              mistakes: *texts
              last_run: {anyOf: [*run, {type: "null"}]}
              progress: {type: [object, "null"], properties: {activity: *text, done: *count, total: *count, estimated: {type: boolean}}}
              last_success: *maybeTime
              schedule: *maybeText
              next_run: *maybeTime
        sources:
          type: array
          items:
            type: object
            required: [source, pipes, live, suppressed, deleted, failed, awaiting_dedup, awaiting_frbr]
            properties:
              source: *text
              pipes: *texts
              live: *count
              suppressed: *count
              deleted: *count
              failed: *count
              holdings_records: *count
              waiting_holdings: *count
              awaiting_dedup: *count
              awaiting_frbr: *count
    Inspection:
      type: object
      required: [records, unreadable, deletions, with_problems, formats, encodings, types, languages, decades, ids, fields, problems, catalog]
      properties:
        records: *count
        unreadable: *count
        deletions: *count
        with_problems: *count
        formats: &value_counts {type: array, items: {type: object, required: [value, records], properties: {value: *text, records: *count}}}
        encodings: *value_counts
        normalization: {type: [string, "null"]}
        record_path: {type: [string, "null"]}
        types: *value_counts
        languages: *value_counts
        decades: *value_counts
        makes_ids: {type: boolean, description: "The rule set makes the ids, as for a finding aid's components."}
        ids:
          type: array
          description: The fields that could be the id, the best first.
          items: {type: object, required: [path, missing, repeated, example], properties: {path: *text, missing: *count, repeated: *count, example: *text}}
        fields:
          type: object
          description: By tag or path.
          additionalProperties:
            type: object
            required: [records, occurrences, distinct, values]
            properties:
              name: *text
              records: *count
              occurrences: *count
              distinct: {type: [integer, "null"], description: Null if there are too many values to keep. Their counts may then be too low.}
              values: *value_counts
        fields_left_out: {type: boolean}
        problems:
          type: array
          items:
            type: object
            required: [kind, path, text, records, count, examples]
            properties:
              kind: *text
              path: {type: [string, "null"]}
              text: *text
              records: *count
              count: *count
              examples: {type: array, items: {type: object, required: [id, value], properties: {id: *text, value: *text}}}
        catalog:
          type: [object, "null"]
          description: Null if there is nothing to compare with, or the token is not for the whole site.
          properties: {compared: *count, found: *count, sources: *value_counts, same_id: {type: [integer, "null"]}}
    FailedRecord:
      type: object
      required: [run, file, position, id, reason, refused]
      properties: {number: {type: [integer, "null"]}, run: {type: integer}, file: *text, position: *text, id: *maybeText, reason: *text, refused: {type: boolean}}
    Pnx:
      type: object
      description: Sections, each with its fields, each with its values.
      additionalProperties: {type: object, additionalProperties: *texts}
    Holding:
      type: object
      description: What one library has of a title, in one location. Empty parts are left out.
      required: [source]
      properties:
        source: *text
        id: *text
        library: *text
        library_name: *text
        location: *text
        location_name: *text
        call_number: *text
        status: *text
        summary: *texts
        notes: *texts
        links: *texts
        items:
          type: array
          items:
            type: object
            properties: {id: *text, barcode: *text, call_number: *text, volume: *text, copy: *text, type: *text, status: *text, notes: *texts}
    Record:
      type: object
      required: [id, source, source_id, state, pipe, run, changed, dedup_id, work_id, original, pnx]
      properties:
        id: *text
        source: *text
        source_id: *text
        state: *text
        pipe: *text
        run: {type: integer}
        changed: {type: string, format: date-time}
        dedup_id: *maybeText
        work_id: *maybeText
        original: *maybeText
        pnx: &pnx {$ref: "#/components/schemas/Pnx"}
        holdings: &holdings {type: array, items: {$ref: "#/components/schemas/Holding"}}
    TitleHit:
      type: object
      required: [id, title, original_title, creator, date, publisher, type, language, members]
      properties:
        id: *text
        title: *text
        original_title: *text
        creator: *text
        date: *text
        publisher: *text
        type: *text
        language: *text
        members: *texts
    SearchResults:
      type: object
      required: [total, fallback, works, facets, index_is_behind]
      properties:
        total: *count
        fallback: &fallback
          description: What was done because the search as typed found nothing.
          type: [string, "null"]
          enum: [plain_words, near_spellings, most_words, null]
        works:
          type: array
          items:
            type: object
            required: [work_id, best, editions, edition_count, fallback]
            properties:
              work_id: *maybeText
              best: &hit {$ref: "#/components/schemas/TitleHit"}
              editions: {type: array, items: *hit}
              edition_count: *count
              fallback: *fallback
        facets:
          type: array
          items:
            type: object
            required: [facet, values]
            properties:
              facet: {type: string, enum: [type, language, source, library, location, topic, creator, decade]}
              values: {type: array, description: Pairs of a value and its number of works., items: {type: array}}
        index_is_behind: {type: boolean, description: The catalog has changes that searches don't show yet.}
    RecordSummary:
      type: object
      required: [id, title, date, dedup_id, work_id]
      properties: {id: *text, title: *text, date: *text, dedup_id: *maybeText, work_id: *maybeText}
    Decision:
      type: object
      required: [id, level, ruling, records, from, note]
      properties:
        id: *text
        level: *level
        ruling: {type: string, enum: [together, apart, alone]}
        records: *texts
        from: {type: array, description: "If any, `records` are kept apart from these only.", items: *text}
        note: *maybeText
    Proposal:
      type: object
      required: [file, decision, is_new, groups]
      properties:
        file: *text
        decision: *decision
        is_new: {type: boolean}
        groups: {type: array, description: "The groups that result, preferred record first.", items: {type: array, items: *summary}}
    Score:
      type: object
      required: [precision, recall, f1, found, wrong, missed]
      properties: {precision: &share {type: [number, "null"]}, recall: *share, f1: *share, found: *count, wrong: *count, missed: *count}
    Title:
      type: object
      required: [id, dedup_id, work_id, members, pnx]
      properties: {id: *text, dedup_id: *maybeText, work_id: *maybeText, members: *texts, pnx: *pnx, holdings: *holdings}
