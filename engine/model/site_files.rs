//! How rule sets, tables and profiles are fetched by code that does no I/O itself.

use std::sync::Arc;

use super::{Mistake, yaml::Node};

pub struct SiteFile {
    /// What messages call the file.
    pub name: Arc<str>,
    pub bytes: Vec<u8>,
}

impl SiteFile {
    pub fn yaml(&self) -> Result<Node, Mistake> {
        Node::parse(self.name.clone(), &self.bytes)
    }
}

/// Paths start at the site and use `/`, as in `normalization-rules/marc21.yaml`.
pub trait SiteFiles {
    /// The site's own file, else the built-in one.
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake>;

    /// The built-in file, even where the site has one of that name.
    fn built_in(&self, path: &str) -> Option<SiteFile>;

    /// The names of the site's and the built-in files in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String>;

    /// The names of a folder's YAML files, without their ending.
    fn yaml_names(&self, folder: &str) -> Vec<String> {
        let files = self.list(folder);
        let names = files.iter().filter_map(|file| file.strip_suffix(".yaml"));
        names.map(str::to_owned).collect()
    }
}
