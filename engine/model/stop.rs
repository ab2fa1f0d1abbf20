//! A request to stop a run.

/// Passed up as an error from wherever the request is noticed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("suspend")]
    Suspend,
    #[error("terminate")]
    Terminate,
}
