//! What it takes to read a file that has no pipe, and perhaps no site.

use std::{path::Path, sync::Arc};

use super::{Mapping, PipeSettings, Site, SiteSettings, compiled};
use crate::{
    checks::{CheckTable, DEFAULT_TABLE},
    model::{Located, Mistake, Mistakes, PipeName, Place, yaml::Node},
    store::Database,
};

impl Site {
    /// The site in this folder. Where there is none, one that has only the built-in rules.
    pub fn open_if_any(folder: &Path) -> Result<Self, Mistake> {
        let marks = ["bibpipe.yaml", "bibpipe.yml", "pipes", "var/catalog.sqlite"];
        match folder.is_dir() && !marks.iter().any(|name| folder.join(name).exists()) {
            true => Ok(Self::at(folder.to_owned(), SiteSettings::default())),
            false => Self::open(folder),
        }
    }

    /// False where opening the catalog would only make an empty file.
    pub fn has_catalog(&self) -> Result<bool, Mistake> {
        Ok(!matches!(self.database()?, Database::Sqlite(file) if !file.exists()))
    }

    /// That of a pipe which says nothing but the name of its rule set.
    pub fn plain_mapping(&self, rule_set: &str) -> Result<Mapping, Mistakes> {
        let place = Place::whole("normalization");
        let settings: PipeSettings = Node::parse(place.file.clone(), b"{}")?.read()?;
        let name: PipeName = "file".parse().map_err(Mistake::new)?;
        let rule_set = Located { value: rule_set.to_owned(), place };
        Mapping::compile(&name, &name, &rule_set, &settings, &self.files())
    }

    /// The table of checks for pipes that name none.
    pub fn check_table(&self) -> Result<Arc<CheckTable>, Mistakes> {
        let name = Located { value: DEFAULT_TABLE.into(), place: Place::whole("bibpipe.yaml") };
        compiled::check_table(&name, &self.files())
    }
}
