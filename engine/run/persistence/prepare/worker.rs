//! Takes a chunk of records through every step: identify, check for duplicates, normalize.

use std::{borrow::Cow, slice};

use anyhow::Result;

use super::{
    chunks::Incoming,
    holdings_ids::keep_plain_ids,
    identify::{find_stored, identify, parse},
    intake::{self, IntakeContext},
    mappings::Mappings,
    normalize::Normalizer,
    prepared::Prepared,
};
use crate::{
    enrich::Draft,
    formats,
    intake::{ItemTable, Items},
    model::{HOLDINGS_PREFIX, Warnings},
    record::MarcRecord,
    run::persistence::entry::{Action, Payload},
    store::Store,
};

/// Parsed records can be far larger than their bytes. Past this, a chunk is taken in batches.
const BATCH_BYTES: usize = 32 << 20;

/// The steps, shared by all threads.
pub struct Worker<'a> {
    pub mappings: &'a Mappings<'a>,
    pub intake: IntakeContext<'a>,
    pub normalizer: Normalizer<'a>,
    /// Whether deletion lists name holdings records.
    pub lists_holdings: bool,
}

impl Worker<'_> {
    pub fn prepare_chunk(
        &self,
        incoming: Vec<Incoming>,
        store: &mut Store,
    ) -> Result<Vec<Prepared>> {
        let unpacker = store.unpacker()?;
        let is_list = matches!(incoming.first(), Some(Incoming::Listed { .. }));
        let (mut incoming, mut prepared) = (incoming.into_iter().peekable(), Vec::new());
        while incoming.peek().is_some() {
            let (mut batch, mut drafts, mut bytes) = (Vec::<Prepared>::new(), Vec::new(), 0);
            while let Some(one) = incoming.next_if(|_| bytes < BATCH_BYTES) {
                let (record, draft) = identify(one, self.mappings, &unpacker)?;
                bytes += draft.as_ref().map_or(0, |draft| formats::parsed_bytes(&draft.record));
                batch.push(record);
                drafts.push(draft);
            }
            if is_list && self.lists_holdings {
                let ids = batch.iter_mut().filter_map(|record| record.entry.id.as_mut());
                ids.filter(|id| !id.starts_with(HOLDINGS_PREFIX))
                    .for_each(|id| id.insert_str(0, HOLDINGS_PREFIX));
            }
            find_stored(&mut batch, self.mappings.source, store)?;
            keep_plain_ids(&mut batch, self.mappings.source, store)?;
            intake::admit(&self.intake, &mut batch, &mut drafts, store)?;
            self.normalizer.complete(&mut batch, drafts, store)?;
            prepared.append(&mut batch);
        }
        Ok(prepared)
    }

    /// Takes a record through its steps once more, under the id that it has now.
    pub fn prepare_again(
        &self,
        record: &mut Prepared,
        earlier: Option<&MarcRecord>,
        store: &mut Store,
    ) -> Result<()> {
        let mut draft = self.parse_again(record, store)?;
        self.update(record, &mut draft, earlier, store)?;
        self.normalizer.complete(slice::from_mut(record), vec![draft], store)
    }

    /// Merges a record into the table of its earlier version, at the cost of its own items alone.
    pub fn prepare_part(
        &self,
        record: &mut Prepared,
        items: &Items,
        table: &mut ItemTable,
        store: &mut Store,
    ) -> Result<()> {
        let mut draft = self.parse_again(record, store)?;
        let sent = intake::as_sent(record, &draft).map(Cow::into_owned);
        let earlier = sent.as_ref().map(|sent| table.part_for(items, sent));
        self.update(record, &mut draft, earlier.as_ref(), store)?;
        // This only finds out whether it fails, so it isn't compared with the stored version.
        let stored = record.entry.stored.take();
        self.normalizer.complete(slice::from_mut(record), vec![draft], store)?;
        record.entry.stored = stored;
        if let (Action::Keep { .. }, Some(sent)) = (&record.entry.action, sent) {
            let merged = record.protected.as_deref().map(formats::unpack_marc).transpose();
            table.absorb(items, &merged.map_err(anyhow::Error::msg)?.unwrap_or(sent));
            (record.payload, record.is_partial) = (Payload::default(), true);
        }
        Ok(())
    }

    /// Makes a partial record whole.
    pub fn complete_part(
        &self,
        record: &mut Prepared,
        whole: MarcRecord,
        store: &mut Store,
    ) -> Result<()> {
        let Warnings(mut earlier) = std::mem::take(&mut record.entry.warnings);
        (record.protected, record.is_partial) = (Some(formats::pack_marc(&whole)), false);
        let draft = intake::draft_of(record, whole, self.mappings);
        self.normalizer.complete(slice::from_mut(record), vec![Some(draft)], store)?;
        earlier.retain(|warning| !record.entry.warnings.0.contains(warning));
        record.entry.warnings.0.append(&mut earlier);
        Ok(())
    }

    fn parse_again(&self, record: &mut Prepared, store: &mut Store) -> Result<Option<Draft>> {
        let id = record.entry.id.take();
        (record.payload, record.protected) = (Payload::default(), None);
        (record.entry.stored, record.entry.warnings) = (None, Warnings::default());
        if let Some(intake) = &mut record.entry.intake {
            // Only the first remark, on the record that it matched, still holds.
            intake.remarks.truncate(usize::from(intake.sent_as.is_some()));
            intake.placeholders.clear();
        }
        let mut draft = parse(record, None, self.mappings)?;
        if let Some(draft) = &mut draft {
            draft.source_id = id.clone().unwrap_or_default();
        }
        record.entry.id = id;
        find_stored(slice::from_mut(record), self.mappings.source, store)?;
        Ok(draft)
    }

    fn update(
        &self,
        record: &mut Prepared,
        draft: &mut Option<Draft>,
        earlier: Option<&MarcRecord>,
        store: &mut Store,
    ) -> Result<()> {
        let Some(updates) = &self.mappings.of(&record.entry).updates else { return Ok(()) };
        let (records, drafts) = (slice::from_mut(record), slice::from_mut(draft));
        intake::update(&self.intake, updates, records, drafts, earlier, store)
    }
}
