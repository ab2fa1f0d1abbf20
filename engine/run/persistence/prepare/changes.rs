//! Notes how records differ from their stored versions, for the run's report and `hold_when`.

use foldhash::HashMap;

use crate::{
    model::{FIELD_EXAMPLES, FieldExample},
    record::Pnx,
    run::persistence::entry::{Entry, FieldChange},
};

const VALUES_SHOWN: usize = 5;
const CHARACTERS_SHOWN: usize = 200;

/// For one chunk.
#[derive(Default)]
pub struct ChangeNotes {
    /// How often each field has changed.
    counts: HashMap<String, usize>,
}

impl ChangeNotes {
    pub fn add(&mut self, entry: &mut Entry, before: &Pnx, after: &Pnx) {
        let Some(stored) = entry.present() else { return };
        let changes = before.changes(after).into_iter().map(|(name, kind)| {
            let count = match self.counts.get_mut(name) {
                Some(count) => count,
                None => self.counts.entry(name.to_owned()).or_default(),
            };
            *count += 1;
            let example = (*count <= FIELD_EXAMPLES).then(|| {
                let [before, after] = [before, after].map(|pnx| excerpt(pnx, name));
                Box::new(FieldExample { id: stored.id.clone(), before, after })
            });
            FieldChange { name: name.to_owned(), kind, example }
        });
        entry.fields = changes.collect();
        // By the PNX, so that a change from MARCXML to binary MARC shrinks nothing.
        entry.is_shrunk = after.as_stored().len() * 3 < before.as_stored().len() * 2
            || before.has_holdings() && !after.has_holdings();
    }
}

fn excerpt(pnx: &Pnx, field: &str) -> Vec<String> {
    let values = pnx.get(field).take(VALUES_SHOWN);
    values.map(|value| value.chars().take(CHARACTERS_SHOWN).collect()).collect()
}
