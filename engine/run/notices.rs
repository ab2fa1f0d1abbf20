//! Records what happened to a pipe in the catalog, as notices for the service to send.

use std::time::Duration;

use anyhow::Result;
use jiff::{Timestamp, civil::Date};
use serde::{Deserialize, Serialize};

use crate::{
    model::{Fingerprint, PipeName, Run, RunOptions, RunStatus, Stage},
    store::{Setting, Store},
};

/// Stored as JSON, so new fields need defaults.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub pipe: PipeName,
    pub time: Timestamp,
    pub news: News,
    /// The messages that have gone out, so that trying again repeats none.
    pub sent: Vec<Fingerprint>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum News {
    RunEnded(Box<EndedRun>),
    /// A mistake in the pipe's files kept it from its turn.
    NotStarted(String),
    /// For those whose `silent_for` is over `told`, and at most `reached`.
    Silence {
        since: Timestamp,
        told: Duration,
        reached: Duration,
    },
    DayEnded(Date),
}

/// A run, with the parts that its own JSON leaves out. The history may not keep it for long.
#[derive(Serialize, Deserialize)]
pub struct EndedRun {
    #[serde(flatten)]
    run: Run,
    #[serde(default)]
    options: RunOptions,
    #[serde(default)]
    stages_done: Vec<Stage>,
}

impl EndedRun {
    fn of(run: &Run) -> Self {
        Self {
            run: run.clone(),
            options: run.options.clone(),
            stages_done: run.stages_done.clone(),
        }
    }

    pub fn run(&self) -> Run {
        let (options, stages_done) = (self.options.clone(), self.stages_done.clone());
        Run { options, stages_done, ..self.run.clone() }
    }
}

/// What a pipe's subscribers have been told so far.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct NotificationState {
    /// When records last came, or when listening began.
    pub heard: Option<Timestamp>,
    /// How much of the present silence has been told of.
    pub silence_told: Duration,
    /// The cause of the last stop, until a run completes.
    pub trouble_told: Option<String>,
    pub day_told: Option<Date>,
}

impl NotificationState {
    pub fn of(pipe: &PipeName, store: &mut Store) -> Result<Self> {
        let text = store.setting(Setting::NotificationState(pipe))?;
        Ok(text.map(|text| serde_json::from_str(&text)).transpose()?.unwrap_or_default())
    }

    /// Moves it on, and leaves a notice of each piece of news, all at once.
    pub fn update(
        pipe: &PipeName,
        time: Timestamp,
        store: &mut Store,
        change: impl FnOnce(&mut Self) -> Vec<News>,
    ) -> Result<()> {
        store.write(|store| {
            let mut state = Self::of(pipe, store)?;
            for news in change(&mut state) {
                store.add_notice(&Notice { pipe: pipe.clone(), time, news, sent: Vec::new() })?;
            }
            store.set_setting(Setting::NotificationState(pipe), &serde_json::to_string(&state)?)
        })
    }

    fn is_new_trouble(&mut self, cause: &Option<String>) -> bool {
        std::mem::replace(&mut self.trouble_told, cause.clone()) != *cause
    }
}

/// A poll that meets the same trouble as the one before it is no news.
pub(super) fn run_ended(run: &Run, store: &mut Store) -> Result<()> {
    let now = Timestamp::now();
    NotificationState::update(&run.pipe, now, store, |state| {
        let is_news = match run.status {
            RunStatus::Completed => {
                let warning = run.warning.as_ref().map(|warning| warning.text.clone());
                let is_new = state.is_new_trouble(&warning) || !run.options.quiet;
                if run.counts.read > 0 && run.run_type.harvests() {
                    (state.heard, state.silence_told) = (Some(now), Duration::ZERO);
                }
                run.counts.read > 0 || warning.is_some() && is_new
            }
            RunStatus::Suspended | RunStatus::Terminated => false,
            _ => state.is_new_trouble(&run.cause) || !run.options.quiet || run.warning.is_some(),
        };
        Vec::from_iter(is_news.then(|| News::RunEnded(Box::new(EndedRun::of(run)))))
    })
}

pub fn not_started(
    pipe: &PipeName,
    cause: String,
    now: Timestamp,
    store: &mut Store,
) -> Result<()> {
    let cause = Some(cause);
    if NotificationState::of(pipe, store)?.trouble_told == cause {
        return Ok(());
    }
    NotificationState::update(pipe, now, store, |state| {
        let is_new = state.is_new_trouble(&cause);
        Vec::from_iter(cause.filter(|_| is_new).map(News::NotStarted))
    })
}
