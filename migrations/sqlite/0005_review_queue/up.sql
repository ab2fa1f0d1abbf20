-- The review queue: pairs of records whose points are near the threshold. Dedup keeps it current.
-- `records` counts those of the pair's groups, and `found` is in microseconds since 1970.
CREATE TABLE review_queue (
    a BIGINT NOT NULL,
    b BIGINT NOT NULL,
    source_a TEXT NOT NULL,
    source_b TEXT NOT NULL,
    points INTEGER NOT NULL,
    is_merged BOOLEAN NOT NULL,
    records BIGINT NOT NULL,
    harm BIGINT NOT NULL,
    found BIGINT NOT NULL,
    PRIMARY KEY (a, b)
) WITHOUT ROWID;
CREATE INDEX review_queue_by_b ON review_queue (b);
CREATE INDEX review_queue_by_harm ON review_queue (harm DESC, a, b);
