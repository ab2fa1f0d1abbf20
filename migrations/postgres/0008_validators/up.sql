-- What a web server called a file's version, to ask for it only if it has changed.
ALTER TABLE ledger ADD COLUMN etag TEXT;
ALTER TABLE ledger ADD COLUMN last_modified TEXT;
