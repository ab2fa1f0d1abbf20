//! Where a pipe's `partner_reports` go.

use std::path::{Path, PathBuf};

use crate::{
    harvest::{Destination, Harvest},
    model::{Mistakes, yaml::Node},
};

pub enum ReportFolder {
    /// As written, so relative to the site.
    Local(PathBuf),
    Remote(Box<Destination>),
}

impl ReportFolder {
    pub fn load(node: &Node, site: &Path) -> Result<Self, Mistakes> {
        match node.text() {
            Ok(path) if !path.contains("://") => Ok(Self::Local(path.into())),
            _ => Ok(Self::Remote(Box::new(Destination::load(node, site)?))),
        }
    }

    /// Never contains a secret.
    pub fn describe(&self) -> String {
        match self {
            Self::Local(path) => path.display().to_string(),
            Self::Remote(destination) => destination.describe(),
        }
    }

    pub(super) fn check(
        node: &Node,
        harvest: Option<&Harvest>,
        site: &Path,
    ) -> Result<(), Mistakes> {
        let folder = Self::load(node, site)?;
        let is_harvested = harvest.is_some_and(|harvest| match &folder {
            Self::Local(path) => harvest.reads_local_folder(path),
            Self::Remote(destination) => destination.is_harvested_by(harvest),
        });
        if is_harvested {
            let cause = "reports in the harvested directory would be harvested as records";
            return Err(node.place.mistake(cause).fix("name another folder").into());
        }
        Ok(())
    }
}
