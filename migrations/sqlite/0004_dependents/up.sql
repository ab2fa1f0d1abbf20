-- What each record asked for when it was last normalized, whether or not that was found.
CREATE TABLE dependencies (topic BIGINT NOT NULL, key BIGINT NOT NULL, PRIMARY KEY (topic, key)) WITHOUT ROWID;
CREATE INDEX dependencies_by_key ON dependencies (key);

-- The topics under which a record is found, such as a holdings record's bibs.
CREATE TABLE attachments (
    topic BIGINT NOT NULL,
    key BIGINT NOT NULL,
    source TEXT NOT NULL,
    -- False only where some record asks for the topic, so that the others are quick to count.
    may_wait BOOLEAN NOT NULL,
    PRIMARY KEY (topic, key)
) WITHOUT ROWID;
CREATE INDEX attachments_by_key ON attachments (key);
CREATE INDEX attachments_that_may_wait ON attachments (source) WHERE may_wait;
