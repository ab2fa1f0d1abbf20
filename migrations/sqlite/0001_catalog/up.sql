CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Numbers come from here and not from sequences, so that a rolled-back step uses none up.
CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL) WITHOUT ROWID;

-- Narrow, so that look-ups and scans stay quick. A deleted record keeps its row, key and id.
CREATE TABLE records (
    key INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    source_id TEXT NOT NULL,
    state INTEGER NOT NULL,
    pipe TEXT NOT NULL,
    origin BIGINT NOT NULL,
    envelope_id TEXT,
    stamp BIGINT,
    source_hash BIGINT NOT NULL,
    content_hash BIGINT NOT NULL,
    match_hash BIGINT NOT NULL,
    rules_hash BIGINT NOT NULL,
    run BIGINT NOT NULL,
    changed BIGINT NOT NULL
);
CREATE UNIQUE INDEX records_by_id ON records (source, source_id);
CREATE INDEX records_by_envelope ON records (source, envelope_id) WHERE envelope_id IS NOT NULL;

-- Here and below, a packed value starts with its codec byte.
CREATE TABLE record_sources (
    key INTEGER PRIMARY KEY,
    format TEXT NOT NULL,
    encoding TEXT,
    envelope TEXT,
    bytes BLOB NOT NULL,
    protected BLOB
);

CREATE TABLE record_results (key INTEGER PRIMARY KEY, pnx BLOB NOT NULL, edited BLOB);

CREATE TABLE dictionaries (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, bytes BLOB NOT NULL);

CREATE TABLE record_counts (
    source TEXT NOT NULL,
    state INTEGER NOT NULL,
    rules_hash BIGINT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (source, state, rules_hash)
) WITHOUT ROWID;

CREATE TABLE identifiers (hash BIGINT NOT NULL, key BIGINT NOT NULL, PRIMARY KEY (hash, key)) WITHOUT ROWID;

CREATE TABLE failures (
    id INTEGER PRIMARY KEY,
    source TEXT NOT NULL,
    subject TEXT NOT NULL,
    pipe TEXT NOT NULL,
    run BIGINT NOT NULL,
    detail TEXT NOT NULL,
    format TEXT NOT NULL,
    encoding TEXT,
    envelope TEXT,
    bytes BLOB NOT NULL
);
CREATE UNIQUE INDEX failures_by_subject ON failures (source, subject);

CREATE TABLE feed (position INTEGER PRIMARY KEY, kind INTEGER NOT NULL, at BIGINT NOT NULL, ids BLOB NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    pipe TEXT NOT NULL,
    source TEXT,
    status TEXT NOT NULL,
    report TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX runs_by_pipe ON runs (pipe, id);
CREATE INDEX runs_by_status ON runs (status, pipe, id);

-- A delivery has a row from the start of its harvest until it is applied.
CREATE TABLE deliveries (run INTEGER PRIMARY KEY, source TEXT NOT NULL, detail TEXT NOT NULL);

CREATE TABLE delivered_files (
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (run, number)
) WITHOUT ROWID;

CREATE TABLE ledger (
    source TEXT NOT NULL,
    pipe TEXT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    modified BIGINT,
    hash BIGINT NOT NULL,
    PRIMARY KEY (source, pipe, name)
) WITHOUT ROWID;

CREATE TABLE skipped_files (
    source TEXT NOT NULL,
    hash BIGINT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (source, hash)
) WITHOUT ROWID;

CREATE TABLE positions (
    source TEXT NOT NULL,
    pipe TEXT NOT NULL,
    origin BIGINT NOT NULL,
    position TEXT NOT NULL,
    PRIMARY KEY (source, pipe)
) WITHOUT ROWID;

CREATE TABLE lookup_cache (
    service BIGINT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    fetched BIGINT NOT NULL,
    PRIMARY KEY (service, question)
);
