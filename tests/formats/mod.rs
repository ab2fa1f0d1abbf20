//! Each format, from file to export.
