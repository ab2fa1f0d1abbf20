-- Only live records have a vector. Below, `level` is 0 for duplicates and 1 for works.
CREATE TABLE match_vectors (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    in_dedup BOOLEAN NOT NULL,
    vector BLOB NOT NULL
);

-- Changes that a level has yet to take in. Until it does, it goes by the `previous` vector.
-- They wait for a run of their source, or, with none, for any run.
CREATE TABLE match_changes (
    level INTEGER NOT NULL,
    key BIGINT NOT NULL,
    source TEXT,
    previous BLOB,
    PRIMARY KEY (level, key)
) WITHOUT ROWID;

-- Records to match again though they have not changed, such as a deleted record's neighbours.
CREATE TABLE match_queue (
    level INTEGER NOT NULL,
    key BIGINT NOT NULL,
    PRIMARY KEY (level, key)
) WITHOUT ROWID;

-- A row holds all the sorted keys that begin alike, since a row for each key would cost more to
-- write than the records themselves.
CREATE TABLE match_keys (shard INTEGER PRIMARY KEY, entries BLOB NOT NULL);

CREATE TABLE memberships (
    level INTEGER NOT NULL,
    key BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    is_shared BOOLEAN NOT NULL,
    PRIMARY KEY (level, key)
) WITHOUT ROWID;
CREATE INDEX memberships_by_group ON memberships (group_id, level, is_shared);

CREATE TABLE retired_groups (
    level INTEGER NOT NULL,
    group_id BIGINT NOT NULL,
    successor BIGINT NOT NULL,
    PRIMARY KEY (level, group_id)
) WITHOUT ROWID;
