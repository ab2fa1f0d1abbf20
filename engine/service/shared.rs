//! What the service's threads and requests share.

use std::{
    path::{Path, PathBuf},
    sync::{
        Arc, Condvar, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use crate::{publish::search::SearchIndex, site::Site};

/// Cheap to clone.
#[derive(Clone)]
pub struct Service(Arc<Shared>);

struct Shared {
    root: PathBuf,
    /// The last good settings, and what is wrong with today's.
    site: Mutex<(Arc<Site>, Option<String>)>,
    stop: Arc<AtomicBool>,
    has_agreed_files: AtomicBool,
    /// Incremented whenever workers should check the queue.
    wakeups: Mutex<u64>,
    woken: Condvar,
    search: Mutex<Option<Arc<SearchIndex>>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Service {
    pub fn new(site: Site) -> Self {
        Self(Arc::new(Shared {
            root: site.root.clone(),
            site: Mutex::new((Arc::new(site), None)),
            stop: Arc::default(),
            has_agreed_files: AtomicBool::new(true),
            wakeups: Mutex::default(),
            woken: Condvar::new(),
            search: Mutex::default(),
        }))
    }

    pub fn root(&self) -> &Path {
        &self.0.root
    }

    /// The site as `bibpipe.yaml` has it now. While that is broken, as it last was.
    pub fn site(&self) -> Arc<Site> {
        let opened = Site::open(self.root());
        let (site, mistake) = &mut *lock(&self.0.site);
        match opened {
            Ok(opened) => (*site, *mistake) = (Arc::new(opened.with_storage_of(site)), None),
            Err(new) if mistake.as_ref() != Some(&new.to_string()) => {
                tracing::error!(cause = %new, "settings not read; the last good ones hold");
                *mistake = Some(new.to_string());
            }
            Err(_) => {}
        }
        site.clone()
    }

    /// Opened on first use, so that a broken index does not stop pipes from running.
    pub fn search(&self) -> anyhow::Result<Arc<SearchIndex>> {
        let mut kept = lock(&self.0.search);
        let index =
            kept.take().map_or_else(|| SearchIndex::open(&self.site()).map(Arc::new), Ok)?;
        Ok(kept.insert(index).clone())
    }

    /// False while its files differ from the other machines', as of a second ago. It then leaves all
    /// background work that writes to them.
    pub(super) fn has_agreed_files(&self) -> bool {
        self.0.has_agreed_files.load(Ordering::Relaxed)
    }

    pub(super) fn set_has_agreed_files(&self, has: bool) {
        self.0.has_agreed_files.store(has, Ordering::Relaxed);
    }

    /// Set when the service is to end.
    pub fn stop_flag(&self) -> &Arc<AtomicBool> {
        &self.0.stop
    }

    pub fn is_stopping(&self) -> bool {
        self.0.stop.load(Ordering::Relaxed)
    }

    pub fn stop(&self) {
        self.0.stop.store(true, Ordering::Relaxed);
        self.wake_workers();
    }

    /// Makes this process's workers check the queue now, and not at their next poll.
    pub fn wake_workers(&self) {
        *lock(&self.0.wakeups) += 1;
        self.0.woken.notify_all();
    }

    /// Waits until workers are woken, unless they have been since the call that set `seen`.
    pub(super) fn wait_for_wakeup(&self, seen: &mut u64, longest: Duration) {
        let waited = self
            .0
            .woken
            .wait_timeout_while(lock(&self.0.wakeups), longest, |wakeups| wakeups == seen);
        *seen = *waited.unwrap_or_else(PoisonError::into_inner).0;
    }

    /// Waits, unless the service is to end.
    pub(super) fn pause(&self, length: Duration) {
        let wakeups = lock(&self.0.wakeups);
        drop(self.0.woken.wait_timeout_while(wakeups, length, |_| !self.is_stopping()));
    }
}
