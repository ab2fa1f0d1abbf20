//! Which catalog the documents in an engine belong to.
//!
//! An id inside the catalog would travel with every copy of it. So a catalog keeps its mark only
//! while it is where it last published from, or has plainly been moved from there.

use std::{fs, path::PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{model::Fingerprint, site::Site, store::Store};

/// Ends a message about documents that belong to another catalog.
pub const ADVICE: &str = "if this site is a copy, give it a core or index of its own; if it \
                          replaces the other, run `bibpipe publish --take-over`";

/// Where a catalog publishes from.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Home {
    /// The hash of the system's machine id, which most containers lack.
    machine: Fingerprint,
    /// A container may get a new one each time that it starts.
    host: String,
    folder: String,
    shared_database: Option<String>,
}

impl Home {
    pub fn of(site: &Site, store: &mut Store) -> Result<Self> {
        Ok(Self {
            machine: Fingerprint::of(fs::read("/etc/machine-id").unwrap_or_default()),
            host: hostname::get()?.to_string_lossy().into_owned(),
            folder: site.root.to_string_lossy().into_owned(),
            shared_database: store.shared_identity()?,
        })
    }

    pub fn shares_database_with(&self, other: &Self) -> bool {
        self.shared_database.is_some() && self.shared_database == other.shared_database
    }

    /// Whether a catalog that was at `earlier`, and is now here, is that one and not a copy.
    pub fn follows(&self, earlier: &Self) -> bool {
        let is_gone = || PathBuf::from(&earlier.folder).try_exists().is_ok_and(|exists| !exists);
        let is_moved = || self.host == earlier.host && is_gone();
        self.shares_database_with(earlier)
            || (self.machine == earlier.machine && (self.folder == earlier.folder || is_moved()))
    }
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Owner {
    /// In the name of each of the catalog's loads.
    pub mark: String,
    pub home: Home,
    /// Whether the loads without a mark, which version 0.1.0 sent, are this catalog's too.
    pub has_unmarked: bool,
}

impl Owner {
    /// The mark comes from the place, so that a catalog that is made again there, or restored from
    /// before its first load, still knows its documents.
    pub fn new(home: Home, has_unmarked: bool) -> Self {
        let mark = home.machine.and(&home.host).and(&home.folder);
        Self { mark: format!("{:016x}", mark.0), home, has_unmarked }
    }
}

/// The loads that a catalog may replace.
#[derive(Clone, Copy)]
pub enum Claim<'a> {
    Own(&'a Owner),
    /// Also those that other catalogs sent to the output.
    All(&'a Owner),
}

impl Claim<'_> {
    pub fn mark(&self) -> &str {
        let (Self::Own(owner) | Self::All(owner)) = self;
        &owner.mark
    }

    pub fn covers(&self, mark: Option<&str>) -> bool {
        match self {
            Self::Own(owner) => mark.map_or(owner.has_unmarked, |mark| mark == owner.mark),
            Self::All(_) => true,
        }
    }
}
