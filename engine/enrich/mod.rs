//! Enrichment sets: what is added to a record beyond its own content.
