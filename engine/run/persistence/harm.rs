//! Counts the live records that a delivery would delete, gut or age, for `hold_when`.

use indicatif::HumanCount;

use super::{
    entry::{Action, Entry},
    refusal::Refusal,
};
use crate::{
    model::{Findings, Outcome},
    site::{Harm, HoldWhen, Limits},
};

const HARMS: [Harm; 3] = [Harm::Deleted, Harm::Shrunk, Harm::Older];

#[derive(Default)]
pub struct HarmTally {
    /// For each of `HARMS`: the count, and the first records.
    records: [Findings; 3],
}

pub enum HarmVerdict {
    Slight,
    /// Over a limit that only warns, or that the user has lifted.
    Large(String),
    Held(Refusal),
}

fn description(harm: Harm) -> &'static str {
    match harm {
        Harm::Deleted => "deleted or suppressed",
        Harm::Shrunk => "replaced by much briefer records",
        Harm::Older => "replaced by older versions",
    }
}

impl HarmTally {
    pub fn add(&mut self, harm: Harm, id: &str) {
        self.records[harm as usize].add(description(harm), || id.to_owned(), "");
    }

    pub fn add_entry(&mut self, entry: &Entry, outcome: Outcome) {
        let Some(stored) = entry.present().filter(|own| own.state.is_guarded()) else {
            return;
        };
        let id = stored.id.source_id();
        match (outcome, &entry.action) {
            (Outcome::Deleted | Outcome::Suppressed, _) => self.add(Harm::Deleted, id),
            (Outcome::Updated, Action::Keep { hashes, .. })
                if hashes.source != stored.hashes.source =>
            {
                if entry.is_shrunk {
                    self.add(Harm::Shrunk, id);
                }
                if entry.stamp.zip(stored.stamp).is_some_and(|(new, old)| new < old) {
                    self.add(Harm::Older, id);
                }
            }
            _ => {}
        }
    }

    /// Also gives the records of the kinds that are over their limits.
    pub fn verdict(
        &self,
        live: u64,
        hold_when: HoldWhen,
        limits: Limits,
        is_allowed: bool,
    ) -> (HarmVerdict, Findings) {
        let (mut over, mut parts, mut held_by) = (Findings::default(), Vec::new(), Vec::new());
        for (harm, records) in HARMS.into_iter().zip(&self.records) {
            let count = records.0.first().map_or(0, |finding| finding.count);
            let hold = hold_when.limit(harm);
            if hold.unwrap_or(limits.warning(harm)).allows(count, live) {
                continue;
            }
            over.merge(records);
            parts.push(format!("{} {}", HumanCount(count), description(harm)));
            held_by.extend(hold.map(|limit| format!("{harm}: {}", limit.share)));
        }
        let (live, harm) = (HumanCount(live), parts.join(", and "));
        let verdict = if parts.is_empty() {
            HarmVerdict::Slight
        } else if held_by.is_empty() || is_allowed {
            HarmVerdict::Large(format!("of the source's {live} live records, it leaves {harm}"))
        } else {
            let harm = format!("of the source's {live} live records, it would leave {harm}");
            HarmVerdict::Held(Refusal::ChangesHeld { harm, limits: held_by.join(", ") })
        };
        (verdict, over)
    }
}
