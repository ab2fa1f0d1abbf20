//! Says what a connection is waiting for, once the wait is long enough to notice.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{RecvTimeoutError, bounded};

use super::Store;

const TICK: Duration = Duration::from_secs(1);
/// The log gets the first tick, and then one in so many.
const TICKS_FOR_A_LOG_LINE: u32 = 15;

/// Is told of a wait in a sentence, and for how long that sentence holds.
#[derive(Clone, Default)]
pub struct WaitListener(Option<Arc<Listen>>);

type Listen = dyn Fn(&str, Duration) + Send + Sync;

impl WaitListener {
    pub fn new(listen: impl Fn(&str, Duration) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listen)))
    }

    pub fn tell(&self, sentence: &str, length: Duration) {
        if let Some(listen) = &self.0 {
            listen(sentence, length);
        }
    }

    /// Reports each second that `wait` takes. The databases give no word while they block.
    pub(super) fn during<T>(&self, waiting_for: &str, wait: impl FnOnce() -> T) -> T {
        let (is_waiting, ended) = bounded::<()>(0);
        let (start, span) = (Instant::now(), tracing::Span::current());
        thread::scope(|scope| {
            scope.spawn(|| {
                let timeouts = (0..)
                    .take_while(|_| ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout));
                for tick in timeouts {
                    let seconds = start.elapsed().as_secs();
                    let sentence = format!("waiting for {waiting_for} ({seconds} s so far)");
                    if tick % TICKS_FOR_A_LOG_LINE == 0 {
                        span.in_scope(|| tracing::info!(target: "wait", "{sentence}"));
                    }
                    self.tell(&sentence, TICK * 2);
                }
            });
            let _until_the_end = is_waiting;
            wait()
        })
    }
}

impl Store {
    /// Holds for this connection, and for those that are opened from it afterwards.
    pub fn listen_to_waits(&mut self, listener: WaitListener) {
        self.waits = listener;
    }

    pub fn wait_listener(&self) -> WaitListener {
        self.waits.clone()
    }
}
