//! Decides which records are duplicates, and which belong to one work.
