//! What `bibpipe serve` does besides answering requests: schedules, workers and notifications.

mod background;
mod indexing;

mod notifications;
mod publishing;
mod scheduler;
mod shared;
mod syncing;
mod worker;

use std::time::Duration;

use anyhow::Result;
pub use background::BackgroundTasks;
use jiff::Timestamp;
pub use scheduler::{next_scheduled_run, schedule_warning};
pub use shared::Service;

use crate::site::Ownership;

const SECOND: Duration = Duration::from_secs(1);

/// Starts everything that runs in the background, each on a thread of its own.
pub fn start(service: &Service) -> Result<BackgroundTasks> {
    let mut tasks = BackgroundTasks::new(service);
    syncing::start(&mut tasks)?;
    worker::start(&mut tasks)?;
    indexing::start(&mut tasks)?;
    publishing::start(&mut tasks)?;
    let mut scheduler = scheduler::Scheduler::default();
    tasks.repeat("scheduler", SECOND, move |service, store| {
        if !service.has_agreed_files() {
            return Ok(());
        }
        scheduler
            .queue_due_pipes(&service.site(), Timestamp::now(), store)
            .map(|()| service.wake_workers())
    })?;
    // So that a user or pipe that is removed and later put back is seen to have been gone.
    tasks.repeat("sessions", SECOND, |service, store| match service.has_agreed_files() {
        true => service.site().end_outdated_sessions(store),
        false => Ok(()),
    })?;
    tasks.repeat("owners", 5 * SECOND, |service, store| {
        Ownership::update(&service.site(), store).map(drop)
    })?;
    let mut notifier = notifications::Notifier::default();
    tasks.repeat("notifications", SECOND, move |service, store| {
        if !service.has_agreed_files() {
            return Ok(());
        }
        notifications::queue_timed_notices(&service.site(), Timestamp::now(), store)?;
        notifier.send_waiting(service, store)
    })?;
    Ok(tasks)
}
