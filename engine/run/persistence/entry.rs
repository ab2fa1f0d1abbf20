//! What preparing a record leaves for validation and for apply.

use serde::{Deserialize, Serialize};

use crate::{
    formats::Position,
    model::{
        ChangeKind, FieldExample, Fingerprint, HoldingsCounts, Outcome, PartnerOutcome, PipeName,
        Reason, RecordLinks, Remark, RunId, Warnings,
    },
    record::RawRecord,
    store::{
        FailureDetail, FailureId, FailureKind, Hashes, PackedResult, PackedSource, RecordState,
        StoredRecord, VersionDetail,
    },
};

/// One record of a delivery, without its bulk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub provenance: Provenance,
    /// Holdings records that were read with it.
    pub joined: u32,
    pub id: Option<String>,
    pub envelope_id: Option<String>,
    pub stamp: Option<i64>,
    /// The catalog's version when this one was prepared.
    pub stored: Option<StoredRecord>,
    pub action: Action,
    /// The very same bytes, with no id, are among the source's open failures already.
    pub is_known_failure: bool,
    pub warnings: Warnings,
    pub intake: Option<Box<Intake>>,
    pub holdings: HoldingsCounts,
    /// How its PNX differs from the stored version's.
    pub fields: Vec<FieldChange>,
    /// It is much briefer than the stored version.
    pub is_shrunk: bool,
    /// It is, or deletes, a finding aid's collection. The entries after it are all its components.
    pub replaces_components: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FieldChange {
    pub name: String,
    pub kind: ChangeKind,
    /// Only the first few of a chunk have one.
    pub example: Option<Box<FieldExample>>,
}

/// What a pipe's `duplicates` and `updates` made of a record.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Intake {
    /// Its identifiers, by which later records of the delivery can be matched with it.
    pub identifiers: Vec<Fingerprint>,
    /// Its own id, where it updates a record with another.
    pub sent_as: Option<String>,
    /// The ids of the source's stored records that kept it, or an item of it, out.
    pub matched: Vec<String>,
    /// The ids of the placeholders that it replaces.
    pub placeholders: Vec<String>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Provenance {
    File(Position),
    /// The catalog itself, in a `no_harvest` run.
    Stored,
    /// An earlier failure, tried again.
    Retried(Box<Retried>),
    /// The record's history, in an undo. It has no version to bring back if the record is to go.
    Restored(Option<Box<VersionDetail>>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Retried {
    pub id: FailureId,
    pub pipe: PipeName,
    pub run: RunId,
    pub detail: FailureDetail,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Action {
    Keep {
        state: RecordState,
        hashes: Hashes,
    },
    Delete,
    Skip {
        reason: SkipReason,
        detail: String,
    },
    Fail {
        kind: FailureKind,
        reason: Reason,
    },
    /// Where an entry starts. The spool refuses it, so a step that is left out can delete nothing.
    Undecided,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::IntoStaticStr)]
pub enum SkipReason {
    #[strum(serialize = "a deletion of an id that is not in the catalog")]
    UnknownId,
    #[strum(serialize = "superseded by, or combined with, a later version in the delivery")]
    Superseded,
    #[strum(serialize = "an old failure, with a later version in the catalog")]
    Outdated,
    #[strum(serialize = "a holdings record, joined to its bibliographic record")]
    Joined,
    #[strum(serialize = "a duplicate")]
    Duplicate,
    #[strum(serialize = "not in the catalog, and the pipe only updates")]
    NotStored,
    #[strum(serialize = "none of its items is in the catalog")]
    UnknownItems,
    #[strum(serialize = "left as it is, as a later run changed it")]
    ChangedLater,
    #[strum(serialize = "left as it is, as its history was purged")]
    Purged,
}

impl SkipReason {
    pub fn partner_outcome(self) -> PartnerOutcome {
        match self {
            Self::Joined => PartnerOutcome::Success,
            Self::Duplicate
            | Self::Superseded
            | Self::Outdated
            | Self::ChangedLater
            | Self::Purged => PartnerOutcome::Rejection,
            Self::UnknownId | Self::NotStored | Self::UnknownItems => PartnerOutcome::Exception,
        }
    }
}

/// An entry's bulk: only the parts that the catalog doesn't have already.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Payload {
    pub source: Option<PackedSource>,
    pub result: Option<PackedResult>,
    /// The match vector, and whether it takes part in dedup.
    pub vector: Option<(serde_bytes::ByteBuf, bool)>,
    pub failed: Option<RawRecord>,
    /// `None` if it was not normalized, and so keeps those that it has.
    pub links: Option<RecordLinks>,
}

impl Entry {
    /// The stored version, unless it is deleted.
    pub fn present(&self) -> Option<&StoredRecord> {
        self.stored.as_ref().filter(|stored| stored.state.is_present())
    }

    pub fn is_retried(&self) -> bool {
        matches!(self.provenance, Provenance::Retried(_))
    }

    pub fn position(&self) -> String {
        match &self.provenance {
            Provenance::File(position) => position.to_string(),
            Provenance::Stored | Provenance::Restored(_) => String::new(),
            Provenance::Retried(retried) => retried.detail.position.clone(),
        }
    }

    /// What a report calls the record.
    pub fn label(&self) -> String {
        self.id.clone().unwrap_or_else(|| self.position())
    }

    pub fn skip_reason(&self, superseded: bool) -> Option<SkipReason> {
        match &self.action {
            Action::Fail { .. } | Action::Undecided => None,
            Action::Skip { reason, .. } => Some(*reason),
            _ if superseded => Some(SkipReason::Superseded),
            Action::Delete if self.present().is_none() => Some(SkipReason::UnknownId),
            Action::Delete | Action::Keep { .. } => None,
        }
    }

    pub fn outcome(&self, superseded: bool) -> Outcome {
        match (&self.action, self.present()) {
            (Action::Fail { .. } | Action::Undecided, _) => Outcome::Failed,
            (Action::Skip { .. }, _) | (Action::Delete, None) => Outcome::Skipped,
            _ if superseded => Outcome::Skipped,
            (Action::Delete, Some(_)) => Outcome::Deleted,
            (Action::Keep { state, hashes }, Some(stored))
                if *state == stored.state
                    && *hashes == (Hashes { rules: hashes.rules, ..stored.hashes }) =>
            {
                Outcome::Unchanged
            }
            (Action::Keep { state: RecordState::Suppressed, .. }, _) => Outcome::Suppressed,
            (Action::Keep { .. }, Some(_)) => Outcome::Updated,
            (Action::Keep { .. }, None) => Outcome::Added,
        }
    }
}
