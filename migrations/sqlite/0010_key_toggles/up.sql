-- A large catalog's recent changes to `match_keys`: an entry here is added if that lacks it, and
-- taken out if that has it.
CREATE TABLE match_key_toggles (shard INTEGER PRIMARY KEY, entries BLOB NOT NULL);
