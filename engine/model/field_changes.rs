//! How many records gained, lost or altered each PNX field, with examples.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::RecordId;

pub const FIELD_EXAMPLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Gained,
    Lost,
    Altered,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FieldExample {
    pub id: RecordId,
    pub before: Vec<String>,
    pub after: Vec<String>,
}

/// Each count is of records.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldDiff {
    pub gained: u64,
    pub lost: u64,
    pub altered: u64,
    pub examples: Vec<FieldExample>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldChanges(pub BTreeMap<String, FieldDiff>);

impl FieldChanges {
    pub fn add(
        &mut self,
        name: &str,
        kind: ChangeKind,
        example: impl FnOnce() -> Option<FieldExample>,
    ) {
        let field = match self.0.get_mut(name) {
            Some(field) => field,
            None => self.0.entry(name.to_owned()).or_default(),
        };
        *match kind {
            ChangeKind::Gained => &mut field.gained,
            ChangeKind::Lost => &mut field.lost,
            ChangeKind::Altered => &mut field.altered,
        } += 1;
        if field.examples.len() < FIELD_EXAMPLES {
            field.examples.extend(example());
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (name, theirs) in other.0 {
            let ours = self.0.entry(name).or_default();
            ours.gained += theirs.gained;
            ours.lost += theirs.lost;
            ours.altered += theirs.altered;
            ours.examples.extend(theirs.examples);
            ours.examples.truncate(FIELD_EXAMPLES);
        }
    }
}
