//! The staged executor: harvest, persistence, dedup, FRBR.
