-- The runs whose ending still needs attention, until a later run or a person settles it.
CREATE TABLE alerts (run BIGINT NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (run, kind)) WITHOUT ROWID;
INSERT INTO alerts
SELECT id, 'stopped' FROM runs
WHERE status IN ('stopped_harvest_error', 'stopped_error') AND id IN (SELECT max(id) FROM runs GROUP BY pipe);

-- The numbers of runs that the history dropped as repeats. Each leads to its pipe's next run.
CREATE TABLE dropped_runs (id INTEGER PRIMARY KEY, pipe TEXT NOT NULL);

CREATE INDEX failures_by_pipe ON failures (source, pipe);
