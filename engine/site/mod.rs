//! Reads a site's YAML into checked, compiled settings.

mod files;

pub use files::Files;
