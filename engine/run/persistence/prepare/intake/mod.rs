//! A pipe's `duplicates` and `updates`, between looking a record up and normalizing it.
//!
//! Workers compare each chunk with the catalog. What depends on the delivery's own earlier records
//! is settled afterwards, in order.

mod context;
mod duplicates;
mod index;
mod lookahead;
mod marc;
mod updates;

use anyhow::Result;
pub use context::IntakeContext;
use duplicates::find_duplicates;
pub use duplicates::{Matches, settle_duplicate};
pub use marc::{as_sent, draft_of, stored_marc};
pub use updates::update;

use super::{mappings::Mappings, prepared::Prepared};
use crate::{enrich::Draft, store::Store};

/// Takes the draft of a record that may not come in, and replaces that of one that is merged.
pub fn admit(
    context: &IntakeContext,
    chunk: &mut [Prepared],
    drafts: &mut [Option<Draft>],
    store: &mut Store,
) -> Result<()> {
    let mappings = context.mappings;
    restore_protected(chunk, drafts, mappings, store)?;
    // Retried records keep to the settings of the pipes that brought them.
    let mut drafts = drafts;
    let is_same =
        |a: &Prepared, b: &Prepared| std::ptr::eq(mappings.of(&a.entry), mappings.of(&b.entry));
    for records in chunk.chunk_by_mut(is_same) {
        let mapping = mappings.of(&records[0].entry);
        let own = drafts.split_off_mut(..records.len()).unwrap_or_default();
        if let Some(duplicates) = &mapping.duplicates {
            find_duplicates(context, duplicates, records, own, store)?;
        }
        if let Some(updates) = &mapping.updates {
            update(context, updates, records, own, None, store)?;
        }
    }
    Ok(())
}

/// A stored record that failed under some rules was kept with its delivered bytes alone.
fn restore_protected(
    chunk: &mut [Prepared],
    drafts: &mut [Option<Draft>],
    mappings: &Mappings,
    store: &mut Store,
) -> Result<()> {
    for (record, draft) in chunk.iter_mut().zip(drafts) {
        let is_retried = record.entry.is_retried() && record.is_stored() && draft.is_some();
        let Some(key) = record.entry.present().filter(|_| is_retried).map(|own| own.key) else {
            continue;
        };
        let Some(source) = store.sources(&[key])?.remove(&key) else { continue };
        if source.protected.is_some()
            && let Some(marc) = stored_marc(&source, &store.unpacker()?)?
        {
            *draft = Some(draft_of(record, marc, mappings));
        }
    }
    Ok(())
}
