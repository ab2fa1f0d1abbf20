//! Why a machine may not write, and what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::model::Mistake;

const MOST_NAMED: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum DifferenceKind {
    Added,
    Changed,
    Removed,
    #[strum(to_string = "in conflict with a newer version")]
    Conflict,
}

/// A file that is not as the catalog has it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    pub file: String,
    pub kind: DifferenceKind,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.file, self.kind)
    }
}

/// Stored as JSON, for other machines to show.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Disagreement {
    NotYetShared,
    /// The other machines have `run_files`, and this one doesn't.
    NoBucket,
    Files(Vec<Difference>),
}

impl Disagreement {
    pub fn mistake(&self) -> Mistake {
        self.of("this machine")
    }

    pub fn of(&self, machine: &str) -> Mistake {
        let (cause, fix) = match self {
            Self::NotYetShared => (
                "the site's files are not shared yet".into(),
                "run `bibpipe share` on the machine that has them".into(),
            ),
            Self::NoBucket => (
                "it lacks the `run_files` that the catalog's other machines have".into(),
                "copy their bibpipe.yaml and restart; to go back to one machine, run \
                 `bibpipe share --stop`"
                    .into(),
            ),
            Self::Files(differences) => {
                let named = differences.iter().take(MOST_NAMED).map(ToString::to_string);
                let more = differences.len().saturating_sub(MOST_NAMED);
                let named = named.chain((more > 0).then(|| format!("and {more} more")));
                let is_conflict = |it: &Difference| it.kind == DifferenceKind::Conflict;
                let force = if differences.iter().any(is_conflict) { " --force" } else { "" };
                let named = Vec::from_iter(named).join(", ");
                let fix = format!(
                    "on that machine, `bibpipe share --discard` takes the shared ones, and \
                     `bibpipe share{force}` gives its own to all"
                );
                (format!("its files differ from the shared ones: {named}"), fix)
            }
        };
        Mistake::new(format!("{machine} takes no run, as {cause}")).fix(fix)
    }
}
