//! What `bibpipe serve` does besides answering requests: schedules, workers and notifications.

mod duties;
mod indexing;

mod notifications;
mod publishing;
mod scheduler;
mod shared;
mod worker;

use std::time::Duration;

use anyhow::Result;
pub use duties::Duties;
use jiff::Timestamp;
pub use scheduler::next_turn;
pub use shared::Service;

const SECOND: Duration = Duration::from_secs(1);

/// Starts everything that runs in the background, each on a thread of its own.
pub fn start(service: &Service) -> Result<Duties> {
    let mut duties = Duties::new(service);
    worker::start(&mut duties)?;
    indexing::start(&mut duties)?;
    publishing::start(&mut duties)?;
    let mut scheduler = scheduler::Scheduler::default();
    duties.repeat("scheduler", SECOND, move |service, store| {
        scheduler.look(&service.site(), Timestamp::now(), store).map(|()| service.wake_workers())
    })?;
    let mut notifier = notifications::Notifier::default();
    duties.repeat("notifications", SECOND, move |service, store| {
        notifications::look_at_calendar(&service.site(), Timestamp::now(), store)?;
        notifier.send_waiting(service, store)
    })?;
    Ok(duties)
}
