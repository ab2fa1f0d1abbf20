//! Keeps background work out of the way of the service's requests, and of a run's writer.

use thread_priority::{ThreadPriority, set_current_thread_priority};

/// It holds for the thread's children too. They still get all the idle time.
pub fn lower_thread_priority() {
    // Of 0 to 99. On Linux, this is a niceness of 9.
    const BACKGROUND: u8 = 23;
    if let Ok(priority) = BACKGROUND.try_into() {
        // Where the system refuses, the other threads are only slower.
        let _ = set_current_thread_priority(ThreadPriority::Crossplatform(priority));
    }
}
