//! The names of the catalog's settings, counters and locks. Their texts are stored, or shared
//! with other processes, so they never change.

use std::fmt;

use crate::model::{Fingerprint, Level, MethodVersion, Name, PipeName, RunId, SourceCode};

#[derive(Clone, Copy)]
pub enum Setting<'a> {
    /// The sources whose records depend on others, and how far each has read the change feed.
    Followers,
    /// What the console's forms carry before anyone has signed in.
    FormToken,
    /// The profile and overrides that a level's groups were made under.
    GroupingBasis(Level),
    /// How far into the change feed an index of identifiers has read.
    IdentifierIndex {
        method: MethodVersion,
        source: Option<&'a SourceCode>,
        scheme: &'a str,
    },
    Notice(i64),
    NotificationState(&'a PipeName),
    OaiOffers,
    OutputProgress(&'a Name),
    /// The folder or set that a pipe last loaded from.
    PipeOrigin(&'a SourceCode, &'a PipeName),
    ScheduleState(&'a PipeName),
    /// The digest of the key that the shared files are encrypted with. Empty if none are shared.
    SharingKey,
}

impl fmt::Display for Setting<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Followers => f.write_str("followers"),
            Self::FormToken => f.write_str("form token"),
            Self::GroupingBasis(level) => write!(f, "{level}_basis"),
            Self::IdentifierIndex { method, source, scheme } => {
                let source = source.map_or("all sources", |source| source);
                write!(f, "identifiers {method} of {source}: {scheme}")
            }
            Self::Notice(number) => write!(f, "notice {number:015}"),
            Self::NotificationState(pipe) => write!(f, "hearing {pipe}"),
            Self::OaiOffers => f.write_str("oai offers"),
            Self::OutputProgress(output) => write!(f, "output_{output}"),
            Self::PipeOrigin(source, pipe) => write!(f, "origin {source} {pipe}"),
            Self::ScheduleState(pipe) => write!(f, "turn {pipe}"),
            Self::SharingKey => f.write_str("sharing key"),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Counter<'a> {
    AuditEntry,
    Dictionary,
    Failure,
    Feed,
    /// The ids that the feed has been given, and how many of them it had when last compacted.
    FeedIds,
    FeedIdsCompacted,
    /// The deliveries that a source has accepted.
    Generation(&'a SourceCode),
    Group(Level),
    /// How often a level's key index has been written.
    KeyIndex(Level),
    /// How often its shards themselves have been written.
    KeyIndexRewrites(Level),
    /// How often its shards have been split.
    KeyIndexSplits(Level),
    /// How many toggles it has been given since they were last folded in.
    KeyIndexToggles(Level),
    Notice,
    PastGroup,
    PastVersion,
    Record,
    Run,
    /// How often a run has lost its worker.
    Takeovers(RunId),
}

impl fmt::Display for Counter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AuditEntry => f.write_str("audit entry"),
            Self::Dictionary => f.write_str("dictionary"),
            Self::Failure => f.write_str("failure"),
            Self::Feed => f.write_str("feed"),
            Self::FeedIds => f.write_str("feed ids"),
            Self::FeedIdsCompacted => f.write_str("feed ids compacted"),
            Self::Generation(source) => write!(f, "generation {source}"),
            Self::Group(level) => write!(f, "{level}_group"),
            Self::KeyIndex(level) => write!(f, "{level} key index"),
            Self::KeyIndexRewrites(level) => write!(f, "{level} key index rewrites"),
            Self::KeyIndexSplits(level) => write!(f, "{level} key index splits"),
            Self::KeyIndexToggles(level) => write!(f, "{level} key index toggles"),
            Self::Notice => f.write_str("notice"),
            Self::PastGroup => f.write_str("past group"),
            Self::PastVersion => f.write_str("past version"),
            Self::Record => f.write_str("record"),
            Self::Run => f.write_str("run"),
            Self::Takeovers(run) => write!(f, "takeovers {run}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum LockName {
    Migration,
    /// Held by a source's one run.
    Source(SourceCode),
    /// Held by the one run of a pipe that has no source.
    Pipe(PipeName),
    /// Shared by those who apply a batch, and exclusive for the one who groups.
    Groups,
    /// Held by the one run that groups in several steps, or changes the profile or overrides.
    Regrouping,
    SearchIndex,
    Output(Name),
    Notifications,
    /// Held while the console compares a pipe's file with an edit, and replaces it.
    PipeFiles,
}

impl LockName {
    pub(super) fn key(&self) -> String {
        match self {
            Self::Migration => "migration".into(),
            Self::Source(source) => format!("source-{source}"),
            Self::Pipe(pipe) => format!("pipe-{pipe}"),
            Self::Groups => "groups".into(),
            Self::Regrouping => "regrouping".into(),
            Self::SearchIndex => "task-search".into(),
            Self::Output(name) => format!("task-output_{:x}", Fingerprint::of(&**name).0),
            Self::Notifications => "task-service_notifications".into(),
            Self::PipeFiles => "task-pipe_files".into(),
        }
    }

    /// Completes "waiting for".
    pub(super) fn holder(&self) -> String {
        match self {
            Self::Migration => "another process to upgrade the catalog".into(),
            Self::Source(source) => format!("another run of source {source}"),
            Self::Pipe(pipe) => format!("another run of pipe {pipe}"),
            Self::Groups => "another run to finish storing or grouping records".into(),
            Self::Regrouping => "another run to finish regrouping the catalog".into(),
            Self::SearchIndex => "another process to update the search index".into(),
            Self::Output(name) => format!("another process to publish to {name}"),
            Self::Notifications => "another process to send notifications".into(),
            Self::PipeFiles => "another pipe to be saved".into(),
        }
    }
}
