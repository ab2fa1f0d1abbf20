//! Shows how far a run has come, and tells it when it is asked to stop.
//!
//! Both pass through the run's [`Notes`], so that any process or machine can look or ask.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::notes::{Note, Notes};
use crate::{
    model::{RunId, Stop},
    site::Site,
    store::{Store, WaitListener},
};

const LOOK_EVERY: Duration = Duration::from_millis(100);
const WRITE_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Activity {
    #[default]
    Harvesting,
    Preparing,
    Storing,
    #[serde(rename = "sweeping")]
    Removing,
    Dedup,
    Frbr,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub activity: Activity,
    /// Bytes while harvesting, else records.
    pub done: u64,
    /// 0 when it is not known.
    pub total: u64,
    /// The total is a guess, from the share of the files' bytes that has been read.
    #[serde(default)]
    pub estimated: bool,
}

/// The caller's side of a run: a flag that suspends it, and somewhere to show its progress.
#[derive(Clone, Default)]
pub struct Observer {
    pub suspend: Arc<AtomicBool>,
    pub show: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

#[derive(Default)]
pub struct RunMonitor {
    observer: Observer,
    notes: Option<Notes>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    activity: Activity,
    looked: Option<Instant>,
    written: Option<Instant>,
    asked: Option<Stop>,
}

fn is_due(last: &mut Option<Instant>, every: Duration) -> bool {
    let due = last.is_none_or(|last| last.elapsed() >= every);
    if due {
        *last = Some(Instant::now());
    }
    due
}

#[derive(Serialize, Deserialize)]
struct Wait {
    sentence: String,
    until: Timestamp,
}

/// What a run is waiting for just now: a retry, or a lock.
pub fn current_wait(site: &Site, run: RunId, store: &mut Store) -> Option<String> {
    let wait: Wait = serde_json::from_str(&Note::Wait.read(site, run, store)?).ok()?;
    (wait.until > Timestamp::now()).then_some(wait.sentence)
}

impl Progress {
    pub fn read(site: &Site, run: RunId, store: &mut Store) -> Option<Self> {
        serde_json::from_str(&Note::Progress.read(site, run, store)?).ok()
    }
}

impl RunMonitor {
    pub fn new(observer: Observer, notes: Option<Notes>) -> Self {
        Self { observer, notes, state: Mutex::default() }
    }

    /// For work that may pause but must not be abandoned, in code that only calls `check`.
    pub fn without_termination(&self) -> Self {
        Self::new(self.observer.clone(), None)
    }

    pub fn begin(&self, activity: Activity) {
        self.state().activity = activity;
        self.progress(0, 0);
    }

    pub fn progress(&self, done: u64, total: u64) {
        let mut state = self.state();
        let estimated = state.activity == Activity::Preparing && total > 0;
        let progress = Progress { activity: state.activity, done, total, estimated };
        if let Some(show) = &self.observer.show {
            show(progress);
        }
        if let Some(notes) = &self.notes
            && is_due(&mut state.written, WRITE_EVERY)
        {
            // Only a view is lost if this fails.
            let _ =
                notes.write(Note::Progress, &serde_json::to_string(&progress).unwrap_or_default());
        }
    }

    /// Shows each wait that it is told of on the run's page.
    pub fn wait_listener(&self) -> WaitListener {
        let Some(notes) = self.notes.clone() else {
            return WaitListener::default();
        };
        WaitListener::new(move |sentence, length| {
            let until = Timestamp::now().checked_add(length).unwrap_or(Timestamp::MAX);
            let wait = Wait { sentence: sentence.to_owned(), until };
            // Only a view is lost if this fails.
            let _ = notes.write(Note::Wait, &serde_json::to_string(&wait).unwrap_or_default());
        })
    }

    /// Fails with a [`Stop`] when the run is to stop. Call it between commits.
    pub fn check(&self) -> Result<(), Stop> {
        self.asked().map_or(Ok(()), Err)
    }

    /// As `check`, for work that may pause but must not be abandoned.
    pub fn check_suspend(&self) -> Result<(), Stop> {
        let signalled = self.observer.suspend.load(Ordering::Relaxed);
        if signalled || self.asked() == Some(Stop::Suspend) { Err(Stop::Suspend) } else { Ok(()) }
    }

    pub fn asked(&self) -> Option<Stop> {
        let mut state = self.state();
        if let Some(notes) = &self.notes
            && is_due(&mut state.looked, LOOK_EVERY)
        {
            state.asked = notes.requested();
        }
        state
            .asked
            .or_else(|| self.observer.suspend.load(Ordering::Relaxed).then_some(Stop::Suspend))
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for RunMonitor {
    fn drop(&mut self) {
        if let Some(notes) = &self.notes {
            notes.remove(Note::Progress);
            notes.remove(Note::Wait);
        }
    }
}
