//! `delete_after_copy` and `move_to`.

use super::{
    download::{Download, DownloadEvent},
    fetch::TransferOutcome,
    folder::join,
    harvester::FileHarvester,
};
use crate::{harvest::delivery::HarvestError, model::LedgerEntry, net::Unmonitored};

/// A file never replaces another in `move_to`: this many other names are tried.
const MAX_NAME_COLLISIONS: usize = 1000;
/// One file that can't be removed doesn't stop the others, but this many suggest a server problem.
const MAX_FAILURES: usize = 3;

impl FileHarvester {
    pub(super) fn clean_up_all(&mut self, entries: &[LedgerEntry]) -> Result<(), HarvestError> {
        if !self.removes_files() {
            return Ok(());
        }
        let mut causes = Vec::new();
        for entry in entries {
            match self.clean_up_one(entry) {
                Err(HarvestError::Failed(cause)) => causes.push(cause),
                other => other?,
            }
            if causes.len() == MAX_FAILURES {
                break;
            }
        }
        causes.first().map_or(Ok(()), |cause| {
            let outcome = "the records are stored, and will not be loaded twice";
            Err(HarvestError::Failed(format!("{cause}; {outcome}")))
        })
    }

    fn clean_up_one(&mut self, entry: &LedgerEntry) -> Result<(), HarvestError> {
        let path = join(&self.directory, &entry.name);
        if !self.is_unchanged(entry, &path)? {
            return Ok(());
        }
        let target = match self.move_to.clone() {
            Some(move_to) => Some(self.free_name(&join(&move_to, &entry.name), entry)?),
            None => None,
        };
        tracing::debug!(
            file = entry.name,
            moved = target.is_some(),
            "removing file from the source"
        );
        let mut is_retry = false;
        self.retry(&mut Unmonitored, |folder, _| {
            // The last try may have worked, and only its reply been lost.
            if std::mem::replace(&mut is_retry, true) && folder.stat(&path)?.is_none() {
                return Ok(());
            }
            match &target {
                Some(target) => folder.rename(&path, target),
                None => folder.remove(&path),
            }
        })
    }

    fn is_unchanged(&mut self, entry: &LedgerEntry, path: &str) -> Result<bool, HarvestError> {
        let Some(now) = self.retry(&mut Unmonitored, |folder, _| folder.stat(path))? else {
            return Ok(false);
        };
        if now.size.is_some_and(|size| size != entry.size) {
            return Ok(false);
        }
        if entry.modified.is_some() && now.changed == entry.modified {
            return Ok(true);
        }
        let mut progress = |_: DownloadEvent<'_>| Ok(());
        let mut content = Download::discarding(&mut progress);
        let transfer = self.transfer(&entry.name, &now, &mut content)?;
        Ok(matches!(transfer, TransferOutcome::Complete) && content.hash() == entry.hash)
    }

    /// `daily.mrc`, or else `daily-HASH.mrc`, `daily-HASH-2.mrc` and so on.
    fn free_name(&mut self, wanted: &str, entry: &LedgerEntry) -> Result<String, HarvestError> {
        let name_at = wanted.rfind('/').map_or(0, |at| at + 1);
        let ending_at = wanted[name_at..].find('.').map_or(wanted.len(), |at| name_at + at);
        let (stem, ending) = wanted.split_at(ending_at);
        let mark = entry.hash.0.cast_unsigned() >> 32;
        for number in 0..MAX_NAME_COLLISIONS {
            let name = match number {
                0 => wanted.into(),
                1 => format!("{stem}-{mark:08x}{ending}"),
                _ => format!("{stem}-{mark:08x}-{number}{ending}"),
            };
            if self.retry(&mut Unmonitored, |folder, _| folder.stat(&name))?.is_none() {
                return Ok(name);
            }
        }
        Err(HarvestError::Failed(format!(
            "{wanted} has {MAX_NAME_COLLISIONS} copies; delete some of them"
        )))
    }
}
