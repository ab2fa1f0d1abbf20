//! What the sender of a record is told about it.

use serde::{Deserialize, Serialize};

use super::Reason;

/// The four outcomes in a partner's report, from best to worst.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum PartnerOutcome {
    Success,
    /// Valid, but turned down in whole or in part.
    Rejection,
    /// There was nothing for it to act on.
    Exception,
    /// It must be fixed and sent again.
    Failure,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    /// An item's barcode or other key, which is empty if it has none. `None` for the record itself.
    pub item: Option<String>,
    pub outcome: PartnerOutcome,
    pub reason: Reason,
}
