//! The scheduler, the queue's workers and notifications.
