-- These are used only by a site that has `run_files`.

-- `content` is encrypted, and NULL for a file that was removed. `version` is in microseconds since 1970.
CREATE TABLE shared_files (name TEXT PRIMARY KEY, version BIGINT NOT NULL, content BLOB);

-- The services whose files differ from the shared ones. `seen` is in seconds since 1970.
CREATE TABLE differing_machines (name TEXT PRIMARY KEY, seen BIGINT NOT NULL, detail TEXT NOT NULL);

-- A running run's progress, and requests to stop it.
CREATE TABLE run_notes (run BIGINT NOT NULL, name TEXT NOT NULL, text TEXT NOT NULL, PRIMARY KEY (run, name));
