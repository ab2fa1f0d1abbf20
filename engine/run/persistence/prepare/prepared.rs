//! A record on its way through the steps of preparation.

use crate::{
    intake::Identifier,
    model::{HoldingsCounts, Reason, Warnings},
    record::RawRecord,
    run::persistence::entry::{Action, Entry, Payload, Provenance},
    store::{FailureKind, PackedSource},
};

pub struct Prepared {
    pub entry: Entry,
    pub payload: Payload,
    pub raw: RawRecord,
    /// Those that the pipe's `duplicates` compares.
    pub identifiers: Vec<Identifier>,
    /// Whether it came as far as the pipe's `updates`.
    pub was_merged: bool,
    /// It lacks the items of its earlier versions, so it must be completed or superseded.
    pub is_partial: bool,
    /// A first line of a deletion list, which counts only if a record has it as its id.
    pub may_be_heading: bool,
    /// The packed MARC record with stored values kept, where any were.
    pub protected: Option<Vec<u8>>,
    /// A version from the history, which needn't be compressed again.
    pub packed: Option<PackedSource>,
}

impl Prepared {
    pub fn new(provenance: Provenance, raw: RawRecord) -> Self {
        let entry = Entry {
            provenance,
            joined: 0,
            id: None,
            envelope_id: None,
            stamp: None,
            stored: None,
            action: Action::Undecided,
            is_known_failure: false,
            warnings: Warnings::default(),
            intake: None,
            holdings: HoldingsCounts::default(),
            fields: Vec::new(),
            is_shrunk: false,
            replaces_components: false,
        };
        Self {
            entry,
            payload: Payload::default(),
            raw,
            identifiers: Vec::new(),
            was_merged: false,
            is_partial: false,
            may_be_heading: false,
            protected: None,
            packed: None,
        }
    }

    pub fn fail(&mut self, reason: impl Into<Reason>) {
        let kind = match &self.entry.provenance {
            Provenance::File(_) | Provenance::Restored(_) => FailureKind::Delivered,
            Provenance::Stored => FailureKind::Stored,
            Provenance::Retried(retried) => retried.detail.kind,
        };
        self.fail_as(kind, reason.into());
    }

    pub fn fail_as(&mut self, kind: FailureKind, reason: Reason) {
        self.entry.action = Action::Fail { kind, reason };
        self.payload = Payload { failed: Some(self.raw.clone()), ..Payload::default() };
    }

    /// Whether these are bytes that the catalog holds already, under an id that is settled.
    pub fn is_stored(&self) -> bool {
        match &self.entry.provenance {
            Provenance::File(_) => false,
            Provenance::Stored | Provenance::Restored(_) => true,
            Provenance::Retried(retried) => retried.detail.kind == FailureKind::Stored,
        }
    }
}
