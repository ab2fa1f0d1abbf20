//! Lets tests crash the process at a named point, and use small batches. Two variables that users
//! never set control it; `docs/architecture.md` lists them.

use std::{
    env,
    sync::{
        LazyLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use signal_hook::{consts::SIGKILL, low_level};

/// Each comes right after a commit, or after a change to a file.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum CrashPoint {
    Migrated,
    RunStarted,
    FileHarvested,
    StageDone,
    ChunkPrepared,
    Validated,
    Decided,
    BatchStored,
    RemovalsStored,
    DeliveryClosed,
    FilesReleased,
    GroupsStored,
    RunEnded,
    HistoryPruned,
}

impl CrashPoint {
    /// With `BIBPIPE_TEST_CRASH_AT=batch_stored:2`, the second pass of that point kills the process.
    pub fn pass(self) {
        static TARGET: LazyLock<Option<(CrashPoint, usize)>> = LazyLock::new(|| {
            let setting = env::var("BIBPIPE_TEST_CRASH_AT").ok()?;
            let (point, pass) = setting.split_once(':')?;
            point.parse().ok().zip(pass.parse().ok())
        });
        static PASSES: AtomicUsize = AtomicUsize::new(0);
        if let Some((point, pass)) = *TARGET
            && point == self
            && PASSES.fetch_add(1, Ordering::Relaxed) + 1 == pass
        {
            let _ = low_level::raise(SIGKILL);
        }
    }
}

/// How many records go between two checkpoints: `usual`, unless a test asks for fewer.
pub fn batch_size(usual: usize) -> usize {
    static SIZE: LazyLock<Option<usize>> =
        LazyLock::new(|| env::var("BIBPIPE_TEST_BATCH_SIZE").ok()?.parse().ok());
    SIZE.map_or(usual, |size| size.clamp(1, usual))
}
