//! The profile and overrides that a level's stored groups were made under.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::{
    matching::{DecisionKind, Matching},
    model::{Fingerprint, Level, RecordId},
    store::{Setting, Store},
};

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Basis {
    pub profile: Fingerprint,
    decisions: BTreeSet<(DecisionKind, Vec<RecordId>)>,
}

/// Whether the stored groups were made under today's profile and overrides.
pub fn is_current(store: &mut Store, matching: &Matching, level: Level) -> Result<bool> {
    Ok(Basis::stored(store, level)?.is_none_or(|stored| stored == Basis::of(matching, level)))
}

impl Basis {
    pub fn of(matching: &Matching, level: Level) -> Self {
        let decisions = matching.decisions(level);
        let in_effect = decisions.entries().iter().map(|entry| match entry.ruling {
            DecisionKind::Together => (entry.ruling, decisions.together_with(&entry.records[0])),
            DecisionKind::Apart | DecisionKind::Alone => (entry.ruling, &entry.records[..]),
        });
        let in_effect: BTreeSet<_> = in_effect.collect();
        let decisions = in_effect.into_iter().map(|(ruling, ids)| (ruling, ids.to_vec())).collect();
        Self { profile: matching.fingerprint(level), decisions }
    }

    pub fn stored(store: &mut Store, level: Level) -> Result<Option<Self>> {
        Ok(store
            .setting(Setting::GroupingBasis(level))?
            .map(|json| serde_json::from_str(&json))
            .transpose()?)
    }

    pub fn save(&self, store: &mut Store, level: Level) -> Result<()> {
        store.set_setting(Setting::GroupingBasis(level), &serde_json::to_string(self)?)
    }

    /// The records named by decisions that have been made or withdrawn.
    pub fn overruled_since<'a>(&'a self, old: &'a Self) -> impl Iterator<Item = &'a RecordId> {
        self.decisions.symmetric_difference(&old.decisions).flat_map(|(_, records)| records)
    }
}
