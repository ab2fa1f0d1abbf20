//! Stops runs from outside.

use std::{thread, time::Duration};

use anyhow::Result;
use jiff::Timestamp;

use super::{
    Observer, RunMonitor, alerts,
    delivery::Delivery,
    ending::EarlyEnd,
    notes::{Note, Notes},
    persistence, queue,
    start::{claim, lock_of},
    undo,
};
use crate::{
    model::{Mistake, Run, RunId, RunStatus, Stop},
    site::{AuditEvent, Site},
    store::Store,
};

/// The run as it really stands: one that is noted as running, and holds no lock, has died.
pub fn current_status(mut run: Run, store: &mut Store) -> Result<Run> {
    if run.status == RunStatus::Running && !store.is_locked(&lock_of(&run))? {
        // It may have ended in good order since it was read.
        run = store.run(run.id)?.unwrap_or(run);
        if run.status == RunStatus::Running {
            run.status = RunStatus::Interrupted;
        }
    }
    Ok(run)
}

/// Asks a running run to stop, and waits until it has. Gives any other run as it is.
fn ask(site: &Site, id: RunId, stop: Stop, store: &mut Store) -> Result<Run> {
    let mut run = current_status(store.known_run(id)?, store)?;
    let notes = Notes::of(site, id, store)?;
    while run.status == RunStatus::Running {
        // Again and again, as a run that is just starting clears old requests away.
        notes.request(stop)?;
        thread::sleep(Duration::from_millis(50));
        run = current_status(store.known_run(id)?, store)?;
    }
    notes.remove(Note::Request(stop));
    Ok(run)
}

pub fn suspend(site: &Site, id: RunId) -> Result<Run> {
    let mut store = site.store()?;
    let id = store.follow_run(id)?;
    let before = store.known_run(id)?.status;
    if !matches!(
        before,
        RunStatus::Queued | RunStatus::Running | RunStatus::Interrupted | RunStatus::Suspended
    ) {
        return Err(Mistake::new(format!("run {id} has ended already, as {before}")).into());
    }
    queue::leave(id, Stop::Suspend, &mut store)?;
    let run = ask(site, id, Stop::Suspend, &mut store)?;
    if run.status == RunStatus::Suspended && before != run.status {
        site.audit(AuditEvent::Suspended(&run), &mut store)?;
    }
    Ok(run)
}

/// Ends a run for good. A delivery that it has begun to apply is finished first.
pub fn terminate(site: &Site, id: RunId, observer: &Observer) -> Result<Run> {
    let mut store = site.store()?;
    let id = store.follow_run(id)?;
    let before = store.known_run(id)?.status;
    queue::leave(id, Stop::Terminate, &mut store)?;
    let run = ask(site, id, Stop::Terminate, &mut store)?;
    let is_waiting = store.delivery::<Delivery>(id)?.is_some();
    match run.status {
        RunStatus::Terminated if before == run.status => return Ok(run),
        RunStatus::Terminated => {
            return site.audit(AuditEvent::Terminated(&run), &mut store).map(|()| run);
        }
        RunStatus::Completed if !is_waiting && before == RunStatus::Running => return Ok(run),
        RunStatus::Completed if !is_waiting => {
            return Err(Mistake::new(format!("run {id} has completed already")).into());
        }
        _ => claim(&run, &mut store)?,
    }
    if let Some(source) = &run.source {
        if store.deliveries::<Delivery>(source)?.iter().any(Delivery::is_applying) {
            site.ensure_may_write(&mut store)?;
        }
        let monitor = RunMonitor::new(observer.clone(), None);
        persistence::resume_applying(source, site, &monitor, &mut store)
            .map_err(EarlyEnd::into_error)?;
    }
    let mut run = store.known_run(id)?;
    (run.status, run.finished) = (RunStatus::Terminated, Some(Timestamp::now()));
    run.next_steps = Vec::from_iter(undo::suggestion(&run));
    store.write(|store| {
        persistence::drop_deliveries(site, &run, store)?;
        alerts::run_ended(&run, store)?;
        site.audit(AuditEvent::Terminated(&run), store)?;
        store.save_run(&run)
    })?;
    Ok(run)
}
