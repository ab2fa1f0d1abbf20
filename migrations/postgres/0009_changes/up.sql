CREATE INDEX records_by_change ON records (changed);

-- Set when an entry is compacted: the fingerprint that it had, which readers' bookmarks hold.
ALTER TABLE feed ADD COLUMN fingerprint BIGINT;
