-- Which file of its delivery a record came in.
ALTER TABLE records ADD COLUMN file INTEGER;

-- The versions that were replaced or deleted, each with the delivery that did it. `source` is null
-- where the next version has the same bytes, and empty once they are purged.
CREATE TABLE past_versions (
    id BIGINT PRIMARY KEY,
    key BIGINT NOT NULL,
    replaced_by BIGINT NOT NULL,
    detail BYTEA NOT NULL,
    source BYTEA
);
CREATE INDEX past_versions_by_key ON past_versions (key);
CREATE INDEX past_versions_by_delivery ON past_versions (replaced_by);

-- The deliveries that have changed the catalog, by the run that harvested each.
CREATE TABLE loads (
    delivery BIGINT PRIMARY KEY,
    applied_by BIGINT NOT NULL,
    applied_at BIGINT NOT NULL,
    history INTEGER NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX loads_by_run ON loads (applied_by);
CREATE INDEX loads_by_age ON loads (history, applied_at);

-- The id that each set of records last had as a group or work, for when they come together again.
CREATE TABLE past_groups (
    level INTEGER NOT NULL,
    members_hash BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    ended BIGINT NOT NULL,
    members BYTEA NOT NULL,
    PRIMARY KEY (members_hash, level)
);
CREATE INDEX past_groups_by_group ON past_groups (group_id);
