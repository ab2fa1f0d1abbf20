CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Numbers come from here and not from sequences, so that a rolled-back step uses none up.
CREATE TABLE counters (name TEXT PRIMARY KEY, value BIGINT NOT NULL);

-- Narrow, so that look-ups and scans stay quick. A deleted record keeps its row, key and id.
CREATE TABLE records (
    key BIGINT PRIMARY KEY,
    source TEXT COLLATE "C" NOT NULL,
    source_id TEXT COLLATE "C" NOT NULL,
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
    key BIGINT PRIMARY KEY,
    format TEXT NOT NULL,
    encoding TEXT,
    envelope TEXT,
    bytes BYTEA NOT NULL,
    protected BYTEA
);

CREATE TABLE record_results (key BIGINT PRIMARY KEY, pnx BYTEA NOT NULL, edited BYTEA);

CREATE TABLE dictionaries (id BIGINT PRIMARY KEY, name TEXT NOT NULL UNIQUE, bytes BYTEA NOT NULL);

CREATE TABLE record_counts (
    source TEXT COLLATE "C" NOT NULL,
    state INTEGER NOT NULL,
    rules_hash BIGINT NOT NULL,
    total BIGINT NOT NULL,
    PRIMARY KEY (source, state, rules_hash)
);

CREATE TABLE identifiers (hash BIGINT NOT NULL, key BIGINT NOT NULL, PRIMARY KEY (hash, key));

CREATE TABLE failures (
    id BIGINT PRIMARY KEY,
    source TEXT COLLATE "C" NOT NULL,
    subject TEXT NOT NULL,
    pipe TEXT NOT NULL,
    run BIGINT NOT NULL,
    detail TEXT NOT NULL,
    format TEXT NOT NULL,
    encoding TEXT,
    envelope TEXT,
    bytes BYTEA NOT NULL
);
CREATE UNIQUE INDEX failures_by_subject ON failures (source, subject);

CREATE TABLE feed (position BIGINT PRIMARY KEY, kind INTEGER NOT NULL, at BIGINT NOT NULL, ids BYTEA NOT NULL);

CREATE TABLE runs (
    id BIGINT PRIMARY KEY,
    pipe TEXT NOT NULL,
    source TEXT,
    status TEXT NOT NULL,
    report TEXT NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX runs_by_pipe ON runs (pipe, id);
CREATE INDEX runs_by_status ON runs (status, pipe, id);

-- A delivery has a row from the start of its harvest until it is applied.
CREATE TABLE deliveries (run BIGINT PRIMARY KEY, source TEXT COLLATE "C" NOT NULL, detail TEXT NOT NULL);

CREATE TABLE delivered_files (
    run BIGINT NOT NULL,
    number BIGINT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (run, number)
);

CREATE TABLE ledger (
    source TEXT COLLATE "C" NOT NULL,
    pipe TEXT NOT NULL,
    name TEXT NOT NULL,
    size BIGINT NOT NULL,
    modified BIGINT,
    hash BIGINT NOT NULL,
    PRIMARY KEY (source, pipe, name)
);

CREATE TABLE skipped_files (
    source TEXT COLLATE "C" NOT NULL,
    hash BIGINT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (source, hash)
);

CREATE TABLE positions (
    source TEXT COLLATE "C" NOT NULL,
    pipe TEXT NOT NULL,
    origin BIGINT NOT NULL,
    position TEXT NOT NULL,
    PRIMARY KEY (source, pipe)
);

CREATE TABLE lookup_cache (
    service BIGINT NOT NULL,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    fetched BIGINT NOT NULL,
    PRIMARY KEY (service, question)
);

-- These values are compressed already: keep them in their rows, and don't try again.
ALTER TABLE record_sources SET (toast_tuple_target = 8160);
ALTER TABLE record_results SET (toast_tuple_target = 8160);
ALTER TABLE record_sources ALTER bytes SET STORAGE EXTERNAL, ALTER protected SET STORAGE EXTERNAL;
ALTER TABLE record_results ALTER pnx SET STORAGE EXTERNAL, ALTER edited SET STORAGE EXTERNAL;
