//! The changes that one edit makes to a record.

use crate::record::{Field, MarcRecord, Tag};

/// A MARC field that owns its text.
pub struct OwnedField {
    pub tag: Tag,
    pub indicators: Option<[u8; 2]>,
    pub text: String,
}

impl OwnedField {
    pub fn view(&self) -> Field<'_> {
        Field { tag: self.tag, indicators: self.indicators, text: &self.text }
    }
}

/// Collected while the record is borrowed for reading, and applied afterwards.
#[derive(Default)]
pub struct Changes {
    pub leader: Option<String>,
    /// In order of position. An empty text removes the field.
    pub replaced: Vec<(usize, OwnedField)>,
    /// All with one tag.
    pub added: Vec<OwnedField>,
}

impl Changes {
    /// The leader has no position.
    pub fn replace(
        &mut self,
        position: Option<usize>,
        old: Field,
        indicators: Option<[u8; 2]>,
        text: String,
    ) {
        match position {
            _ if old.text == text && old.indicators == indicators => {}
            Some(position) => {
                self.replaced.push((position, OwnedField { tag: old.tag, indicators, text }))
            }
            None => self.leader = Some(text),
        }
    }

    pub fn apply_to(self, record: &mut MarcRecord) -> bool {
        let changed = self.leader.is_some() || !self.replaced.is_empty();
        if let Some(leader) = self.leader {
            record.set_leader(leader.as_bytes());
        }
        self.replaced.iter().for_each(|(position, field)| record.replace(*position, field.view()));
        let mut emptied = self
            .replaced
            .iter()
            .filter(|(_, field)| field.text.is_empty())
            .map(|(position, _)| *position)
            .peekable();
        if emptied.peek().is_some() {
            let mut positions = 0..;
            record.retain(|_| {
                positions.next().is_none_or(|position| emptied.next_if_eq(&position).is_none())
            });
        }
        if self.added.is_empty() {
            return changed;
        }
        let same_tags =
            record.fields().filter(|old| self.added.first().is_some_and(|new| new.tag == old.tag));
        let mut present: foldhash::HashSet<_> =
            same_tags.map(|old| (old.indicators, old.text)).collect();
        let new: Vec<&OwnedField> = self
            .added
            .iter()
            .filter(|new| !new.text.is_empty() && present.insert((new.indicators, &new.text)))
            .collect();
        drop(present);
        new.iter().for_each(|field| record.insert(field.view()));
        changed || !new.is_empty()
    }
}
