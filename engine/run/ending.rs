//! Why a run ends before it is complete.

use crate::{
    harvest::HarvestError,
    model::{Mistake, Mistakes, Run, RunStatus, Stop},
};

#[derive(Debug)]
pub enum EarlyEnd {
    /// Someone suspended or terminated it.
    Requested(Stop),
    /// A delivery was not loaded. The run has the status, the cause and the next steps already.
    Refused,
    /// The source couldn't be harvested, or wouldn't delete or move a loaded file.
    HarvestFailed(String),
    /// In the site's files, for the user to fix.
    Mistakes(Mistakes),
    /// Of the disk or the database, for example.
    Error(anyhow::Error),
}

impl EarlyEnd {
    /// Whether the records that the run has stored should still be grouped.
    pub fn allows_grouping(&self) -> bool {
        matches!(self, Self::Refused | Self::HarvestFailed(_))
    }

    /// Sets the run's status, cause and next steps.
    pub fn describe(&self, run: &mut Run) {
        match self {
            Self::Requested(Stop::Suspend) => mark_suspended(run),
            Self::Requested(Stop::Terminate) => run.status = RunStatus::Terminated,
            Self::Refused => {}
            Self::HarvestFailed(cause) => mark_stopped(run, RunStatus::StoppedHarvestError, cause),
            Self::Mistakes(mistakes) => {
                mark_stopped(run, RunStatus::StoppedError, &mistakes.to_string());
            }
            Self::Error(error) => mark_stopped(run, RunStatus::StoppedError, &format!("{error:#}")),
        }
    }

    /// For work that has no run to record its ending in.
    pub fn into_error(self) -> anyhow::Error {
        match self {
            Self::Requested(stop) => stop.into(),
            Self::Refused => anyhow::anyhow!("the delivery was refused"),
            Self::HarvestFailed(cause) => anyhow::Error::msg(cause),
            Self::Mistakes(mistakes) => mistakes.into(),
            Self::Error(error) => error,
        }
    }
}

pub fn mark_suspended(run: &mut Run) {
    run.status = RunStatus::Suspended;
    run.next_steps = vec![format!("To continue: bibpipe resume {}", run.id)];
}

pub fn mark_stopped(run: &mut Run, status: RunStatus, cause: &str) {
    (run.status, run.cause) = (status, Some(cause.to_owned()));
    run.next_steps =
        vec![format!("Nothing is lost. Once the cause is fixed: bibpipe resume {}", run.id)];
}

impl From<Stop> for EarlyEnd {
    fn from(stop: Stop) -> Self {
        Self::Requested(stop)
    }
}

impl From<Mistake> for EarlyEnd {
    fn from(mistake: Mistake) -> Self {
        Self::Mistakes(mistake.into())
    }
}

impl From<Mistakes> for EarlyEnd {
    fn from(mistakes: Mistakes) -> Self {
        Self::Mistakes(mistakes)
    }
}

impl From<HarvestError> for EarlyEnd {
    fn from(error: HarvestError) -> Self {
        match error {
            HarvestError::Mistake(mistake) => mistake.into(),
            HarvestError::Failed(cause) => Self::HarvestFailed(cause),
            HarvestError::Stopped(stop) => stop.into(),
            HarvestError::Storage(error) => error.into(),
        }
    }
}

/// A request to stop that is noticed inside a transaction leaves it as an error, to roll it back.
impl From<anyhow::Error> for EarlyEnd {
    fn from(error: anyhow::Error) -> Self {
        error.downcast().map_or_else(Self::Error, Self::Requested)
    }
}
