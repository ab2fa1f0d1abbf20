//! What is remembered about an output from one time to the next.

use std::{collections::BTreeMap, fs, path::PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::owner::{Home, Owner};
use crate::{
    disk,
    model::{Name, RecordKey},
    publish::change_feed::Bookmark,
    site::Site,
    store::{Setting, Store},
};

#[derive(Default, Serialize, Deserialize)]
pub struct OutputState {
    pub bookmark: Option<Bookmark>,
    pub load: String,
    /// By title's id: one of its records, and the engine's reason.
    pub rejected: BTreeMap<String, (RecordKey, String)>,
    /// Version 0.1.0 stored none.
    pub owner: Option<Owner>,
}

/// A restored catalog brings back an old bookmark, and so can't know that the engine is ahead of
/// it. A file outside the catalog repeats the bookmark's position, and shows that.
fn position_file(output: &Name, site: &Site) -> PathBuf {
    site.root.join(format!("var/outputs/{output}.position"))
}

impl OutputState {
    /// Also settles whose documents they are. It has no bookmark if everything must be sent again.
    pub fn load(output: &Name, site: &Site, store: &mut Store) -> Result<(Self, Owner)> {
        let kept = store.setting(Setting::OutputProgress(output))?;
        let mut state: Self = kept.map_or(Ok(Self::default()), |it| serde_json::from_str(&it))?;
        let sent = fs::read_to_string(position_file(output, site)).ok();
        let sent = sent.and_then(|position| position.parse::<i64>().ok());
        let home = Home::of(site, store)?;
        let (owner, is_in_step) = match state.owner.clone() {
            Some(owner) if home == owner.home || home.shares_database_with(&owner.home) => {
                (owner, true)
            }
            Some(owner) if home.follows(&owner.home) => (Owner { home, ..owner }, sent.is_some()),
            Some(_) => (Owner::new(home, false), false),
            None => (Owner::new(home, !state.load.is_empty()), false),
        };
        state.bookmark = state.bookmark.filter(|it| is_in_step && sent <= Some(it.position()));
        if state.owner.as_ref() != Some(&owner) {
            // Before anything is sent, so that a load that is cut off is known as ours later.
            state.owner = Some(owner.clone());
            state.save(output, site, store)?;
        }
        Ok((state, owner))
    }

    pub fn save(&self, output: &Name, site: &Site, store: &mut Store) -> Result<()> {
        let json = serde_json::to_string(self)?;
        store.write(|store| store.set_setting(Setting::OutputProgress(output), &json))?;
        let Some(bookmark) = self.bookmark else { return Ok(()) };
        let path = position_file(output, site);
        fs::create_dir_all(path.parent().unwrap_or(&site.root))
            .and_then(|()| disk::write_bytes(&path, bookmark.position().to_string()))
            .with_context(|| format!("{} can't be written", path.display()))
    }
}
