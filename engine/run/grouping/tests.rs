//! Random histories against a rebuild.
