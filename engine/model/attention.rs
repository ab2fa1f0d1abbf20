//! The reasons for which a pipe needs a person's attention.

use serde::{Deserialize, Serialize};

/// From the most serious. The names are stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum AttentionKind {
    /// Its YAML or its rules have an error.
    InvalidPipe,
    /// The matching profile or the overrides have an error, so no pipe can run.
    InvalidMatching,
    /// A machine takes no run, as its files are not those that the site's machines agreed on.
    FilesDiffer,
    Refused,
    Stopped,
    Held,
    Suspended,
    Interrupted,
    /// A refused delivery was replaced by one that lacks some of its good records.
    NeverLoaded,
    LargeChange,
    EmptyReload,
    FailedRecords,
    OlderRules,
    /// Records wait for dedup or FRBR, and no run is on its way to them.
    Ungrouped,
}

impl AttentionKind {
    /// The others are warnings.
    pub fn is_error(self) -> bool {
        self <= Self::Stopped
    }

    /// Every pipe has it alike, so a list of pipes says it once.
    pub fn concerns_the_site(self) -> bool {
        matches!(self, Self::InvalidMatching | Self::FilesDiffer)
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::InvalidPipe => "error in its YAML",
            Self::InvalidMatching => "error in matching",
            Self::FilesDiffer => "files differ",
            Self::Refused => "delivery refused",
            Self::Stopped => "stopped by an error",
            Self::Held => "delivery held",
            Self::Suspended => "suspended",
            Self::Interrupted => "interrupted",
            Self::NeverLoaded => "records not loaded",
            Self::LargeChange => "large change",
            Self::EmptyReload => "nothing to reload",
            Self::FailedRecords => "failed records",
            Self::OlderRules => "older rules",
            Self::Ungrouped => "not yet grouped",
        }
    }
}

/// Something about a run that needs attention, though it didn't stop the run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunWarning {
    pub kind: AttentionKind,
    pub text: String,
}
