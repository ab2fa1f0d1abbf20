-- Who a pipe ran for. A row covers the runs of its pipe and source from `first_run` to the next row's.
CREATE TABLE claims (
    first_run INTEGER PRIMARY KEY,
    pipe TEXT NOT NULL,
    source TEXT,
    owner TEXT,
    is_current BOOLEAN NOT NULL
);
-- Earlier runs noted no owner.
INSERT INTO claims SELECT min(id), pipe, source, NULL, TRUE FROM runs GROUP BY pipe, source;

-- `id` and `password` are digests, so that reading this table lets nobody sign in.
-- `expires` is in seconds since 1970.
CREATE TABLE sessions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    password TEXT NOT NULL,
    expires BIGINT NOT NULL
);

-- `owner` is in lower case.
CREATE TABLE audit_log (number INTEGER PRIMARY KEY, owner TEXT, run BIGINT, entry TEXT NOT NULL);
CREATE INDEX audit_log_by_owner ON audit_log (owner, number);
CREATE INDEX audit_log_by_run ON audit_log (run);
