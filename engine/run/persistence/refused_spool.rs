//! A refused delivery's spool, which is the only record of its failures and its good records.
//!
//! It is the one spool that goes to the bucket. It has a folder of its own there, so that a copy is
//! never applied.

use std::fs::File;

use anyhow::Result;

use super::spool::{Spool, SpoolReader};
use crate::{model::RunId, run::RunFolder, site::Site};

const FOLDER: &str = "refused";
const NAME: &str = "refused/spool";

/// Lets other machines read the spool that the local folder has, if it has one.
pub fn keep(folder: &mut RunFolder) -> Result<()> {
    if folder.is_in_bucket()
        && let Ok(spool) = File::open(Spool::in_folder(folder.path()).path())
    {
        folder.upload(NAME, &spool)?;
    }
    Ok(())
}

/// `None` for a delivery that only waits behind a refused one, and so has not been prepared.
pub fn read(site: &Site, run: RunId) -> Result<Option<SpoolReader>> {
    let mut folder = RunFolder::of(site, run)?;
    let place = match folder.is_in_bucket() {
        true if folder.fetch(NAME)?.is_none() => return Ok(None),
        true => folder.path().join(FOLDER),
        false => folder.path().to_owned(),
    };
    Ok(Spool::in_folder(&place).read().ok())
}
