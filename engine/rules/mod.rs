//! The rule language: maps a source record to PNX, and edits MARC.
