//! Duplicates and works.
