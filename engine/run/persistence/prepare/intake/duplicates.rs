//! Finds the stored records that share an identifier with a new one, and acts as the pipe asks.

use std::collections::BTreeMap;

use anyhow::Result;

use super::{context::IntakeContext, index::Scheme, marc::as_sent};
use crate::{
    enrich::Draft,
    intake::{DuplicateAction, Duplicates, Identifier},
    model::{PartnerOutcome, Reason, RecordId, Remark, SourceCode},
    run::persistence::{
        entry::{Action, Payload, SkipReason},
        prepare::prepared::Prepared,
    },
    store::Store,
};

/// A reason names no more of the records that matched.
const MOST_NAMED: usize = 10;

/// The records that one matches, each with the first identifier that they share.
pub type Matches = BTreeMap<RecordId, Identifier>;

pub(super) fn find_duplicates(
    context: &IntakeContext,
    duplicates: &Duplicates,
    records: &mut [Prepared],
    drafts: &mut [Option<Draft>],
    store: &mut Store,
) -> Result<()> {
    let source = context.mappings.source;
    let mut wanted = Vec::new();
    for (record, draft) in records.iter_mut().zip(&*drafts) {
        let Some(marc) = as_sent(record, draft) else { continue };
        record.identifiers = duplicates.identifiers(&marc, source);
        let hashes = record.identifiers.iter().map(|identifier| identifier.hash);
        if record.entry.present().is_none() {
            wanted.extend(hashes.clone().map(|hash| (hash, None)));
        }
        record.entry.intake.get_or_insert_default().identifiers = hashes.collect();
    }
    let Some(scheme) = Scheme::of_duplicates(duplicates) else { return Ok(()) };
    let holders = context.index.holders(scheme, source, &wanted, store)?;
    for (record, draft) in records.iter_mut().zip(drafts) {
        if record.entry.present().is_some() {
            continue;
        }
        let (mut matches, mut stored) = (Matches::new(), None);
        for identifier in &record.identifiers {
            for (holder, _) in holders.of(identifier) {
                if context.lookahead(store)?.outlasts(holder, source) {
                    matches.entry(holder.id.clone()).or_insert_with(|| identifier.clone());
                    stored = Some(holder);
                }
            }
        }
        let Some(stored) = stored else { continue };
        let own = matches.keys().filter(|id| id.source() == &**source);
        record.entry.intake.get_or_insert_default().matched =
            own.map(|id| id.source_id().to_owned()).collect();
        if !settle_duplicate(duplicates, source, record, &matches) {
            *draft = None;
        } else if let Some(draft) = draft {
            stored.id.source_id().clone_into(&mut draft.source_id);
            record.entry.stored = Some(stored.clone());
        }
    }
    Ok(())
}

/// Says whether the record goes on, which it then does under the id of the one it matched.
pub fn settle_duplicate(
    duplicates: &Duplicates,
    source: &SourceCode,
    record: &mut Prepared,
    matches: &Matches,
) -> bool {
    let named = matches.iter().take(MOST_NAMED).map(|(id, shared)| format!("{id} by {shared}"));
    let more = if matches.len() > MOST_NAMED { ", and more" } else { "" };
    let detail = format!("matches {}{more}", Vec::from_iter(named).join(", "));
    // Another source's record is that source's to update.
    let own = matches.keys().next().filter(|id| id.source() == &**source);
    match (duplicates.action, own) {
        _ if matches.len() > 1 => {
            record.fail(Reason::new("a duplicate of several records", detail))
        }
        (DuplicateAction::Fail, _) => record.fail(Reason::new("a duplicate", detail)),
        (DuplicateAction::Update, Some(id)) => {
            let intake = record.entry.intake.get_or_insert_default();
            intake.sent_as = record.entry.id.replace(id.source_id().to_owned());
            intake.remarks = vec![Remark {
                item: None,
                outcome: PartnerOutcome::Success,
                reason: detail.into(),
            }];
            return true;
        }
        (DuplicateAction::Skip | DuplicateAction::Update, _) => {
            record.entry.action = Action::Skip { reason: SkipReason::Duplicate, detail };
            record.payload = Payload::default();
        }
    }
    false
}
