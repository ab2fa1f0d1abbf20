//! Scheduling on a controlled clock.
