//! How far a run has come in each of its stages.

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Run, RunStatus, RunType, Stage};

/// A stage that has begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageTime {
    pub name: Stage,
    pub seconds: f64,
    #[serde(default)]
    pub done: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum StageState {
    #[strum(to_string = "not needed")]
    NotNeeded,
    #[strum(to_string = "not run")]
    NotRun,
    Waiting,
    Done,
    Refused,
    Held,
    Stopped,
    Interrupted,
}

impl Run {
    pub fn seconds(&self) -> f64 {
        self.stages.iter().fold(0.0, |sum, stage| sum + stage.seconds)
    }

    pub fn add_time(&mut self, name: Stage, seconds: f64, done: bool) {
        if self.stage_time(name).is_none() {
            self.stages.push(StageTime { name, seconds: 0.0, done });
            self.stages.sort_by_key(|stage| stage.name);
        }
        for stage in self.stages.iter_mut().filter(|stage| stage.name == name) {
            stage.seconds = ((stage.seconds + seconds) * 1000.0).round() / 1000.0;
            stage.done = done;
        }
    }

    pub fn stage_time(&self, name: Stage) -> Option<&StageTime> {
        self.stages.iter().find(|stage| stage.name == name)
    }

    /// The stage that a running run is in counts as waiting: only its progress tells more.
    pub fn stage_state(&self, stage: Stage) -> StageState {
        let is_open = |stage: &&Stage| self.needs(**stage) && !self.has_done(**stage);
        match self.status {
            _ if !self.needs(stage) => StageState::NotNeeded,
            _ if self.has_done(stage) => StageState::Done,
            RunStatus::Queued | RunStatus::Running => StageState::Waiting,
            status if stage == Stage::Persistence && self.would_have.is_some() => {
                if status.is_held() { StageState::Held } else { StageState::Refused }
            }
            // A run that dies can't note which stage it was in.
            RunStatus::Interrupted if Stage::VARIANTS.iter().find(is_open) == Some(&stage) => {
                StageState::Interrupted
            }
            _ if self.stage_time(stage).is_some() => StageState::Stopped,
            _ => StageState::NotRun,
        }
    }

    fn needs(&self, stage: Stage) -> bool {
        match stage {
            Stage::Harvest => self.run_type.harvests() && !self.options.submitted,
            Stage::Persistence => self.run_type != RunType::DedupFrbr,
            Stage::Dedup | Stage::Frbr => true,
        }
    }

    fn has_done(&self, stage: Stage) -> bool {
        self.stages_done.contains(&stage) || self.stage_time(stage).is_some_and(|time| time.done)
    }
}
