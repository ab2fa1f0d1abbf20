//! A run: what was asked for, and how it stands. Stored as JSON, so new fields need defaults.

use indicatif::HumanCount;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Counts, PipeName, RunId, RunWarning, SourceCode, StageTime};

/// Defines a set of named values, written in snake case everywhere.
macro_rules! named_values {
    ($(#[$doc:meta])* $name:ident { $($values:tt)* }) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize,
            JsonSchema, strum::Display, strum::VariantArray,
        )]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        pub enum $name { $($values)* }
    };
}

named_values!(
    /// What a run does.
    RunType {
        /// Harvests what is new, and loads it.
        #[default]
        Regular,
        /// Normalizes the stored records again under today's rules.
        NoHarvest,
        /// Takes all that the source offers, then removes the records that were not in it.
        DeleteAndReload,
        /// Removes the source from the catalog.
        DeleteSource,
        /// Groups the waiting records of every source.
        DedupFrbr,
        /// Takes an earlier run back. Only `bibpipe undo` starts one.
        #[schemars(skip)]
        Undo,
    }
);

named_values!(
    /// The stage after which a run stops.
    LastStage {
        #[default]
        Frbr,
        Dedup,
        /// Groups works, and keeps the pipe's records out of dedup.
        FrbrWithoutDedup,
        Persistence,
        Harvest,
    }
);

named_values!(
    /// The order of waiting runs.
    Priority {
        Low,
        #[default]
        Medium,
        High,
        Critical,
    }
);

named_values!(Stage {
    #[default]
    Harvest,
    Persistence,
    Dedup,
    Frbr,
});

named_values!(RunStatus {
    #[default]
    Queued,
    Running,
    /// Its process died. The pipe's next run resumes it.
    Interrupted,
    Suspended,
    Completed,
    ThresholdExceeded,
    DeletionsHeld,
    ChangesHeld,
    StoppedHarvestError,
    StoppedError,
    Terminated,
});

impl RunStatus {
    /// The run waits for a person to allow its delivery.
    pub fn is_held(self) -> bool {
        matches!(self, Self::DeletionsHeld | Self::ChangesHeld)
    }

    pub fn is_error(self) -> bool {
        matches!(self, Self::StoppedHarvestError | Self::StoppedError)
    }
}

impl RunType {
    pub fn harvests(self) -> bool {
        matches!(self, Self::Regular | Self::DeleteAndReload)
    }
}

impl LastStage {
    pub fn includes(self, stage: Stage) -> bool {
        match stage {
            Stage::Harvest => true,
            Stage::Persistence => self != Self::Harvest,
            Stage::Dedup => matches!(self, Self::Dedup | Self::Frbr),
            Stage::Frbr => matches!(self, Self::Frbr | Self::FrbrWithoutDedup),
        }
    }
}

/// What one call asks for, over the pipe's own settings.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    #[serde(rename = "type")]
    pub run_type: Option<RunType>,
    pub last_stage: Option<LastStage>,
    pub from: Option<Timestamp>,
    pub force_dedup: bool,
    pub force_frbr: bool,
    pub allow_deletions: bool,
    pub allow_changes: bool,
    /// The run to take back, whatever the pipe's own type.
    pub undoes: Option<RunId>,
    pub skip_files: Vec<String>,
    /// A `no_harvest` run over the pipe's failed records alone.
    pub failed_only: bool,
    /// The delivery was posted to bibpipe, so nothing is harvested.
    pub submitted: bool,
    /// Nobody asked for this run, so the history needn't keep it if it finds nothing.
    pub quiet: bool,
    /// It follows a resumed run, for the files or the change of rules that came in the meantime.
    pub follow_up: bool,
    /// The service goes on with this run after a stop or a crash. A person's `suspend` clears it.
    pub served: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// 0 in a dry run.
    #[serde(rename = "run")]
    pub id: RunId,
    pub pipe: PipeName,
    #[serde(rename = "type")]
    pub run_type: RunType,
    pub status: RunStatus,
    /// What has happened. The records of a refused delivery count as failed or skipped.
    pub counts: Counts,
    /// What its refused or held delivery would have done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub would_have: Option<Counts>,
    /// What is left of a delivery that it has begun to store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub still_to_store: Option<Counts>,
    pub stages: Vec<StageTime>,
    pub source: Option<SourceCode>,
    pub priority: Priority,
    /// When it was queued, until it starts.
    pub started: Timestamp,
    pub finished: Option<Timestamp>,
    /// Why it stopped.
    pub cause: Option<String>,
    /// What to do about it.
    #[serde(rename = "way_out")]
    pub next_steps: Vec<String>,
    /// The later run that ended this one, and dropped its delivery.
    pub replaced_by: Option<RunId>,
    /// The run that this one takes back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<RunId>,
    /// The run that took this one back, unless that was undone in turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undone_by: Option<RunId>,
    /// What it did to much of its source, where no `hold_when` stopped it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub large_change: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<RunWarning>,
    #[serde(skip)]
    pub options: RunOptions,
    /// The stages that a run which is resumed needn't do again.
    #[serde(skip)]
    pub stages_done: Vec<Stage>,
}

impl Run {
    pub fn is_empty_poll(&self) -> bool {
        self.options.quiet
            && self.status == RunStatus::Completed
            && self.counts == Counts::default()
    }

    /// Moves what has just been stored from `still_to_store` to `counts`.
    pub fn credit(&mut self, stored: Counts) {
        if let Some(left) = &mut self.still_to_store {
            self.counts += left.take_up_to(stored);
        }
    }

    /// What its counts don't tell about its delivery, in a sentence.
    pub fn delivery_note(&self) -> Option<String> {
        Some(match (self.would_have, self.still_to_store) {
            (Some(counts), _) => {
                let rest = (counts.changed() > 0)
                    .then(|| format!(" It would have {}.", counts.changes_text()));
                format!("Nothing of the delivery was loaded.{}", rest.unwrap_or_default())
            }
            (_, Some(left)) => format!(
                "The counts are of what is stored so far, with {} more to come.",
                HumanCount(left.read + left.removed)
            ),
            _ if self.status == RunStatus::Terminated && self.counts.changed() > 0 => {
                "It had begun to store its delivery, so all of that went into the catalog.".into()
            }
            _ => return None,
        })
    }
}
