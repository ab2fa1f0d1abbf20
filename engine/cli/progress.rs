//! A run's progress bar, and Ctrl-C.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, atomic::Ordering};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use signal_hook::{
    consts::{SIGINT, SIGTERM},
    flag,
};

use crate::run::{Activity, Observer, Progress};

/// The bar that is on the screen now. The log is global, so this has to be too.
static CURRENT_BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn current_bar() -> MutexGuard<'static, Option<ProgressBar>> {
    CURRENT_BAR.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Clears the progress bar while `write` writes to standard error, and then redraws it.
pub fn above_bar(write: impl FnOnce()) {
    match &*current_bar() {
        Some(bar) => bar.suspend(write),
        None => write(),
    }
}

pub struct Terminal {
    observer: Observer,
}

impl Terminal {
    /// From here on, Ctrl-C and SIGTERM suspend the run. A second one ends the process at once.
    pub fn new() -> Result<Self> {
        let observer = Observer::default();
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_default(signal, observer.suspend.clone())?;
            flag::register(signal, observer.suspend.clone())?;
        }
        Ok(Self { observer })
    }

    pub fn was_interrupted(&self) -> bool {
        self.observer.suspend.load(Ordering::Relaxed)
    }

    /// Shows a bar while `work` runs, if standard error is a terminal.
    pub fn watching<T>(&self, name: &str, work: impl FnOnce(&Observer) -> T) -> T {
        let bar = ProgressBar::no_length().with_prefix(name.to_owned());
        *current_bar() = Some(bar.clone());
        let (shown, current_style) = (bar.clone(), Mutex::new(None));
        let show = move |Progress { activity, done, total, .. }| {
            let mut current_style = current_style.lock().unwrap_or_else(PoisonError::into_inner);
            let before = current_style.replace((activity, total > 0));
            if before != *current_style {
                shown.set_style(style(activity, total > 0));
                shown.set_message(activity.to_string());
            }
            if before.is_none_or(|(before, _)| before != activity) {
                shown.reset();
            }
            shown.set_length(total);
            shown.set_position(done);
        };
        let result = work(&Observer { show: Some(Arc::new(show)), ..self.observer.clone() });
        *current_bar() = None;
        bar.finish_and_clear();
        result
    }
}

fn style(activity: Activity, has_total: bool) -> ProgressStyle {
    let amount = match activity {
        Activity::Harvesting => "{bytes}, {bytes_per_sec}",
        _ => "{human_pos} records, {per_sec:0}",
    };
    let template = match has_total {
        true => format!("{{prefix}}: {{msg:10}} {{bar:24}} {amount}, {{eta}} left"),
        false => format!("{{prefix}}: {{msg:10}} {{spinner}} {amount}"),
    };
    ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar())
}
