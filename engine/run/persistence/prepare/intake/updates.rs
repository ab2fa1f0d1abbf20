//! Merges delivered records with their stored versions.

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{
    context::IntakeContext,
    index::{Holders, Scheme},
    marc::{as_sent, draft_of, stored_marc},
};
use crate::{
    enrich::Draft,
    formats,
    intake::{Decision, Identifier, ItemHolders, ItemTable, Known, Updates, Version},
    model::{PartnerOutcome, RecordKey},
    record::MarcRecord,
    run::persistence::{
        entry::{Action, Provenance, SkipReason},
        prepare::prepared::Prepared,
    },
    store::Store,
};

/// `earlier` stands in for the stored version of a lone record that its delivery has had before.
///
/// The repeats of a large stored record are left undecided, as they will be merged in order anyway.
pub fn update(
    context: &IntakeContext,
    updates: &Updates,
    records: &mut [Prepared],
    drafts: &mut [Option<Draft>],
    earlier: Option<&MarcRecord>,
    store: &mut Store,
) -> Result<()> {
    let source = context.mappings.source;
    let sent = Vec::from_iter(records.iter().zip(&*drafts).map(|(record, draft)| {
        let marc = updates.reads_records().then(|| as_sent(record, draft))??.into_owned();
        let keys = updates.items.as_ref().map(|items| items.identifiers(&marc, source));
        Some((marc, keys.unwrap_or_default()))
    }));
    let key = |record: &Prepared| record.entry.stored.as_ref().map(|stored| stored.key);
    let merged = records.iter().zip(&sent).filter(|(_, sent)| sent.is_some() && updates.merges());
    let stored = merged.clone().filter_map(|(own, _)| key(own)).filter(|_| earlier.is_none());
    let last_versions = last_versions(&Vec::from_iter(HashSet::from_iter(stored)), store)?;
    let wanted = Vec::from_iter(merged.flat_map(|(record, sent)| {
        sent.iter().flat_map(|(_, keys)| keys).map(|item| (item.hash, key(record)))
    }));
    let holders = match &updates.items {
        Some(items) => context.index.holders(Scheme::Items(items), source, &wanted, store)?,
        None => Holders::default(),
    };

    let mut seen = HashSet::default();
    for ((record, draft), sent) in records.iter_mut().zip(drafts).zip(sent) {
        if draft.is_none() || record.is_stored() {
            continue;
        }
        record.was_merged = true;
        if let (Some(key), Provenance::File(_)) = (key(record), &record.entry.provenance)
            && last_versions.get(&key).is_some_and(ItemTable::suits)
            && !seen.insert(key)
        {
            (record.entry.action, *draft) = (Action::Undecided, None);
            continue;
        }
        let decision = match &sent {
            Some((marc, _)) if let Some(reason) = updates.lacks(marc) => Decision::Fail(reason),
            Some((marc, keys)) if updates.merges() => {
                let last = earlier.or_else(|| last_versions.get(&key(record)?));
                let was_deleted = earlier.is_none() && record.entry.present().is_none();
                let last = last.map(|marc| (marc, was_deleted));
                merge(context, updates, record, (marc, keys), last, &holders, store)?
            }
            _ if updates.creates || record.entry.present().is_some() => Decision::Keep(None),
            _ => Decision::Unknown,
        };
        match decision {
            Decision::Keep(None) => {}
            Decision::Keep(Some(marc)) => {
                record.protected = Some(formats::pack_marc(&marc));
                *draft = Some(draft_of(record, marc, context.mappings));
            }
            Decision::Unknown => {
                let is_there = record.entry.present().is_some() || earlier.is_some();
                let reason =
                    if is_there { SkipReason::UnknownItems } else { SkipReason::NotStored };
                record.entry.action = Action::Skip { reason, detail: String::new() };
                *draft = None;
            }
            Decision::Fail(reason) => {
                record.fail(reason);
                *draft = None;
            }
        }
    }
    Ok(())
}

fn merge(
    context: &IntakeContext,
    updates: &Updates,
    record: &mut Prepared,
    (marc, keys): (&MarcRecord, &[Identifier]),
    last: Option<(&MarcRecord, bool)>,
    holders: &Holders,
    store: &mut Store,
) -> Result<Decision> {
    let id = record.entry.id.as_deref().unwrap_or_default();
    let others = |item| holders.of(item).filter(|(holder, _)| holder.id.source_id() != id);
    let is_shared = keys.iter().any(|item| others(item).next().is_some());
    let lookahead = is_shared.then(|| context.lookahead(store)).transpose()?;
    let mut known = Known {
        stored: last.map(|(marc, _)| Version { id, marc }),
        was_deleted: last.is_some_and(|(_, was_deleted)| was_deleted),
        ..Known::default()
    };
    if let Some(lookahead) = &lookahead {
        known.elsewhere.extend(keys.iter().map(|item| {
            let lasting = others(item)
                .filter(|(holder, _)| lookahead.outlasts(holder, context.mappings.source));
            let holders = lasting.map(|(holder, marc)| Version { id: holder.id.source_id(), marc });
            let sent_under = lookahead.sent_under(item);
            (item.value.clone(), ItemHolders { holders: holders.collect(), sent_under })
        }));
    }
    let update = updates.merge(Version { id, marc }, &known);
    if matches!(update.decision, Decision::Keep(_)) {
        // The record counts as loaded, so only a warning can tell the library of these.
        for remark in update.remarks.iter().filter(|own| own.outcome > PartnerOutcome::Rejection) {
            let kind = &remark.reason.kind;
            let item = remark.item.clone().unwrap_or_default();
            record.entry.warnings.add(format!("an item was left out, as {kind}"), item);
        }
    }
    let intake = record.entry.intake.get_or_insert_default();
    intake.remarks.extend(update.remarks);
    intake.matched.extend(update.conflicting_records);
    intake.placeholders = update.placeholders;
    Ok(update.decision)
}

/// A deleted record has one too.
fn last_versions(keys: &[RecordKey], store: &mut Store) -> Result<HashMap<RecordKey, MarcRecord>> {
    let sources = store.sources(keys)?;
    let unpacker = store.unpacker()?;
    let mut versions = HashMap::default();
    for (key, source) in sources {
        versions.extend(stored_marc(&source, &unpacker)?.map(|marc| (key, marc)));
    }
    Ok(versions)
}
