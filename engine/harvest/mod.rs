//! Fetches a source's new records into a run's folder, as files or pages.
//!
//! Every method implements [`Harvester`]. Nothing here knows the store or the rules: what was
//! harvested before comes in with the [`Request`], and what is fetched goes to the [`Receiver`].

mod choices;
mod config;
mod delivery;
mod files;
mod locale;
mod method;
mod order;
mod selection;
mod services;
mod settings;
mod start;
mod template;
mod web_client;

use std::path::Path;

pub use choices::Choices;
pub use config::Harvest;
pub use delivery::{Finished, HarvestError, Harvested, Harvester, Kind, Receiver, Request};
pub use files::{Bucket, BucketFile, BucketListing, Destination, Uploader};
pub use method::methods_taking;
use selection::Selection;
pub use settings::Settings;

use crate::model::{Located, Mistakes, yaml::Node};

impl Harvest {
    /// Files that match `deletion_lists` are taken too, whatever `files` and `file_format` say.
    pub fn load(
        node: &Node,
        site: &Path,
        deletion_lists: &[Located<String>],
    ) -> Result<Self, Mistakes> {
        let settings = Settings::read(node)?;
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
            record_path: None,
        };
        mistakes.keep((harvest.settings.method.spec().check)(&harvest));
        // What is written with a variable can be checked only on connecting.
        if ["directory", "move_to"].iter().all(|key| !harvest.written(key).contains("${")) {
            mistakes.keep(harvest.check_move_to());
        }
        mistakes.or(harvest)
    }

    /// Reads the `${NAME}` variables. The first use of the harvester connects.
    pub fn open(&self) -> Result<Box<dyn Harvester>, HarvestError> {
        (self.settings.method.spec().open)(self)
    }
}
