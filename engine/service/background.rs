//! The service's background threads. An error in one delays only that one.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    thread::{self, JoinHandle},
    time::Duration,
};

use anyhow::{Result, anyhow};

use super::{SECOND, Service};
use crate::{run::lower_thread_priority, store::Store};

const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// Dropping it stops the service, and waits until every task has ended.
pub struct BackgroundTasks {
    pub(super) service: Service,
    threads: Vec<JoinHandle<()>>,
}

impl BackgroundTasks {
    pub(super) fn new(service: &Service) -> Self {
        // This fails only if the threads that share a run's work are there already.
        let _ = rayon::ThreadPoolBuilder::new()
            .start_handler(|_| lower_thread_priority())
            .build_global();
        Self { service: service.clone(), threads: Vec::new() }
    }

    /// Does `work` again and again with a pause between, until the service stops.
    ///
    /// The store and its locks are kept from one time to the next. An error is logged, and
    /// `work` is tried again on a new store. Long work should check [`Service::stop_flag`].
    pub(super) fn repeat(
        &mut self,
        name: &str,
        pause: Duration,
        mut work: impl FnMut(&Service, &mut Store) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let (service, duty) = (self.service.clone(), name.to_owned());
        let thread =
            thread::Builder::new().name(duty.clone()).stack_size(8 << 20).spawn(move || {
                lower_thread_priority();
                let (mut kept, mut last_error, mut wait) = (None, None, SECOND);
                let mut attempt = 0_u64;
                while !service.is_stopping() {
                    let done = catch_unwind(AssertUnwindSafe(|| {
                        let mut store = kept.take().map_or_else(|| service.site().store(), Ok)?;
                        work(&service, &mut store).map(|()| store)
                    }));
                    match done.unwrap_or_else(|_| {
                        Err(anyhow!("internal error in bibpipe; please report it"))
                    }) {
                        Ok(store) => {
                            if last_error.take().is_some() {
                                tracing::info!(duty, "working again");
                            }
                            (kept, wait, attempt) = (Some(store), SECOND, 0);
                            service.pause(pause);
                        }
                        Err(error) => {
                            let cause = format!("{error:#}");
                            attempt += 1;
                            let retry_in_seconds = wait.as_secs();
                            if last_error.as_ref() != Some(&cause) && !service.is_stopping() {
                                tracing::error!(
                                    duty,
                                    cause,
                                    attempt,
                                    retry_in_seconds,
                                    "held up; trying again"
                                );
                            } else {
                                tracing::debug!(
                                    duty,
                                    cause,
                                    attempt,
                                    retry_in_seconds,
                                    "still failing"
                                );
                            }
                            last_error = Some(cause);
                            service.pause(wait);
                            wait = MAX_BACKOFF.min(wait * 2);
                        }
                    }
                }
            })?;
        self.threads.push(thread);
        Ok(())
    }
}

impl Drop for BackgroundTasks {
    fn drop(&mut self) {
        self.service.stop();
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}
