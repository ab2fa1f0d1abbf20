//! Fetches a source's new records into a run's folder, as files or pages.
//!
//! Every method implements [`Harvester`]. Nothing here knows the store or the rules: what was
//! harvested before comes in with the [`Request`], and what is fetched goes to the [`Receiver`].

mod config;
mod delivery;
mod files;
mod locale;
mod order;
mod selection;
mod services;
mod settings;

use std::path::Path;

pub use config::Harvest;
pub use delivery::{Finished, HarvestError, Harvested, Harvester, Kind, Receiver, Request};
use files::FileHarvester;
pub use files::{Destination, Uploader};
use selection::Selection;
use services::{Oai, Paged, Polaris, Repository, Sierra};
use settings::Method;
pub use settings::{Settings, methods_taking};

use crate::{
    model::{Located, Mistake, Mistakes, yaml::Node},
    net::{Host, base_url},
};

impl Harvest {
    /// Files that match `deletion_lists` are taken too, whatever `files` and `file_format` say.
    pub fn load(
        node: &Node,
        site: &Path,
        deletion_lists: &[Located<String>],
    ) -> Result<Self, Mistakes> {
        let settings: Settings = node.read()?;
        let mut mistakes = settings.mistakes(node);
        let Some(selection) = mistakes.keep(Selection::new(&settings, deletion_lists)) else {
            return Err(mistakes);
        };
        let harvest = Self {
            settings,
            written: node.clone(),
            selection,
            site: site.into(),
            takes_items: false,
        };
        // What is written with a variable can be checked only on connecting.
        let is_plain = |key| !harvest.written(key).contains("${");
        if is_plain("server") {
            mistakes.keep(harvest.check_server());
        }
        if is_plain("directory") && is_plain("move_to") {
            mistakes.keep(harvest.check_move_to());
        }
        mistakes.or(harvest)
    }

    fn check_server(&self) -> Result<(), Mistake> {
        let Some(server) = &self.settings.server else { return Ok(()) };
        match self.settings.method {
            Method::Copy => Ok(()),
            method @ (Method::Ftp | Method::Sftp) => {
                Host::new(server, &method.to_string(), 0).map(drop)
            }
            Method::Oai => Repository::base(server).map(drop),
            Method::S3 | Method::Sierra | Method::Polaris => base_url(server).map(drop),
        }
    }

    /// Reads the `${NAME}` variables. The first use of the harvester connects.
    pub fn open(&self) -> Result<Box<dyn Harvester>, HarvestError> {
        Ok(match self.settings.method {
            Method::Copy | Method::Ftp | Method::Sftp | Method::S3 => {
                Box::new(FileHarvester::open(self)?)
            }
            Method::Oai => Box::new(Paged::new(self, Oai::new(self)?)),
            Method::Sierra => Box::new(Paged::new(self, Sierra::new(self)?)),
            Method::Polaris => Box::new(Paged::new(self, Polaris::new(self)?)),
        })
    }
}
