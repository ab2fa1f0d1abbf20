//! The staged executor: harvest, persistence, dedup, FRBR.

mod watch;

pub use watch::{Activity, Observer, Progress, Stop, Watch};
