//! Runs: their types, refusals and checkpoints.
