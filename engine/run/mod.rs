//! The staged executor: harvest, persistence, dedup, FRBR.

pub mod grouping;
mod watch;

pub use watch::{Activity, Observer, Progress, Stop, Watch};
