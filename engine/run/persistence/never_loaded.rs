//! Finds the good records that are lost when a refused delivery is replaced by another.

use anyhow::Result;
use foldhash::HashSet;
use indicatif::HumanCount;

use super::{manifest::Manifest, refused_spool, spool::Frame, winners::Winners};
use crate::{
    harvest::Harvested,
    model::Outcome,
    run::{
        RunFolder,
        delivery::{Delivery, DeliveryState, FILES_FOLDER},
    },
    site::Site,
    store::Store,
};

/// `manifest` and `winners` are the new delivery's. Call it while the others still have their spools.
pub fn warning(
    replaced: &[Delivery],
    manifest: &Manifest,
    winners: &Winners,
    site: &Site,
    store: &mut Store,
) -> Result<Option<String>> {
    let content = |file: &Harvested| file.entry.as_ref().map(|entry| entry.hash);
    let taken = HashSet::from_iter(manifest.taken.iter().filter_map(content));
    let mut losses = Vec::new();
    for old in replaced.iter().filter(|old| old.kind.is_harvested()) {
        let DeliveryState::Refused { by, .. } = old.state else { continue };
        let files = Manifest::of(old, site, store)?.taken;
        // A file that came again, or was skipped on purpose, has lost nothing.
        let is_settled = Vec::from_iter(files.iter().map(|file| {
            let is_skipped = manifest.skipped.iter().any(|skipped| skipped.name == file.name);
            is_skipped || content(file).is_some_and(|hash| taken.contains(&hash))
        }));
        if !is_settled.contains(&false) {
            continue;
        }
        // One that only waits behind a refused delivery has no spool, and its files come again.
        let Some(mut reader) = refused_spool::read(site, old.run)? else { continue };
        let place = RunFolder::of(site, old.run)?.describe(FILES_FOLDER);
        let (mut count, mut first_file) = (0, None);
        while let Ok(Some(frame)) = reader.frame() {
            let Frame::Chunk { file, entries } = frame else { continue };
            let Some(file) = files.get(file).filter(|_| !is_settled[file]) else { continue };
            for entry in entries {
                let is_good = matches!(entry.outcome(false), Outcome::Added | Outcome::Updated);
                if is_good && entry.id.is_some_and(|id| !winners.mentions(&id)) {
                    count += 1;
                    first_file.get_or_insert(&file.name);
                }
            }
        }
        losses.extend(first_file.map(|file| {
            format!(
                "the refused delivery of run {by} ({file}) was replaced by one that lacks {} of \
                 its good records, so they were never loaded; its files are in {place}",
                HumanCount(count)
            )
        }));
    }
    Ok((!losses.is_empty()).then(|| losses.join("; ")))
}
