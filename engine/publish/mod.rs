//! Sends the catalog out: exports, the search index and discovery layers.
