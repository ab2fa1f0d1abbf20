//! Notes how records differ from their stored versions, for the run's report and `hold_when`.

use anyhow::Result;
use foldhash::HashMap;

use crate::{
    model::{FIELD_EXAMPLES, FieldExample},
    record::Pnx,
    run::persistence::entry::{Entry, FieldChange},
    store::Store,
};

const VALUES_SHOWN: usize = 5;
const CHARACTERS_SHOWN: usize = 200;

/// Each entry has a stored version, whose content differs from the PNX beside it.
pub fn note_changes(changed: Vec<(&mut Entry, &Pnx)>, store: &mut Store) -> Result<()> {
    let keys = changed.iter().filter_map(|(entry, _)| Some(entry.present()?.key));
    let (results, unpacker) = (store.results(&Vec::from_iter(keys))?, store.unpacker()?);
    let mut examples: HashMap<String, usize> = HashMap::default();
    for (entry, after) in changed {
        let Some(stored) = entry.present() else { continue };
        let Some(result) = results.get(&stored.key) else { continue };
        let before = &result.pnx(&unpacker)?;
        let changes = before.changes(after).into_iter().map(|(name, kind)| {
            let count = match examples.get_mut(name) {
                Some(count) => count,
                None => examples.entry(name.to_owned()).or_default(),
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
    Ok(())
}

fn excerpt(pnx: &Pnx, field: &str) -> Vec<String> {
    let values = pnx.get(field).take(VALUES_SHOWN);
    values.map(|value| value.chars().take(CHARACTERS_SHOWN).collect()).collect()
}
