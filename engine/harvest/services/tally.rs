//! Counts a search's records as they come, to tell whether its list was whole.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::paged::{Checkpoint, WarningSink};
use crate::model::{Fingerprint, Warning};

/// The records of the list that this process has seen. It is too large for a checkpoint.
pub type SeenRecords = HashSet<Fingerprint>;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tally {
    pub distinct: u64,
    repeated: u64,
    /// The largest size given for the list. One that shrinks shifts records past the harvest.
    pub announced: Option<u64>,
}

impl Tally {
    /// Gives the number of the page's records that are new.
    pub fn add<R: AsRef<[u8]>>(
        &mut self,
        records: &[R],
        announced: Option<u64>,
        seen: &mut SeenRecords,
    ) -> u64 {
        let new = records.iter().filter(|it| seen.insert(Fingerprint::of(it))).count() as u64;
        self.distinct += new;
        self.repeated += records.len() as u64 - new;
        self.announced = self.announced.max(announced);
        new
    }

    pub fn is_complete(&self) -> bool {
        self.announced.is_some_and(|announced| self.distinct >= announced)
    }

    /// `doubt` is what went wrong, if the list didn't end as it should.
    pub fn end_list<C>(
        self,
        doubt: Option<String>,
        state: &mut Checkpoint<C>,
        sink: &mut dyn WarningSink,
    ) {
        state.is_over = true;
        let doubt = doubt.or((self.repeated > 0).then(|| format!("{} came twice", self.repeated)));
        if self.is_complete() || (self.announced.is_none() && doubt.is_none()) {
            if self.distinct == 0 && (state.since.is_none() || state.position.is_none()) {
                sink.warn(Warning::new("the harvest found no records", "check the query"));
                state.keeps_position = true;
            }
            return;
        }
        let of = self.announced.map(|announced| format!(" of {announced}")).unwrap_or_default();
        let count = format!("{}{of} records", self.distinct);
        let kind =
            "the list may be incomplete, so a reload removes nothing and the next run asks again";
        let doubt = doubt.map(|doubt| format!("; {doubt}")).unwrap_or_default();
        sink.warn(Warning::new(kind, format!("{count} arrived{doubt}")));
        state.gaps.push(format!("the rest of the list, after {count}"));
        state.keeps_position = true;
    }
}
