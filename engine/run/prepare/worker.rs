//! Takes a chunk of arrivals through every step: identify, look up, edit, normalize, enrich, pack.

use anyhow::Result;
use foldhash::HashMap;

use super::{Preparation, arrivals::Arrival, identity};
use crate::intake::Identifier;
use crate::{
    enrich::Draft,
    formats,
    matching::MatchVector,
    model::{Fingerprint, Warnings},
    record::{Format, RawRecord, SourceRecord},
    rules::Subject,
    run::entry::{Action, Entry, Load, Provenance, Retried, SkipReason},
    site::Mapping,
    store::{
        FailureKind, Hashes, PackedResult, PackedSource, RecordState, Store, StoredRecord, Unpacker,
    },
};

/// A record on its way through the steps.
pub struct Prepared {
    pub entry: Entry,
    pub load: Load,
    pub raw: RawRecord,
    /// Those that the pipe's `duplicates` compares.
    pub identifiers: Vec<Identifier>,
    /// Whether it came as far as the pipe's `updates`.
    pub was_merged: bool,
    /// The packed MARC record with stored values kept, where any were.
    pub protected: Option<Vec<u8>>,
}

/// What a record that is to be kept has beside its entry, until it is packed.
struct InHand<'a> {
    position: usize,
    mapping: &'a Mapping,
    source_hash: Fingerprint,
}

impl Prepared {
    fn new(provenance: Provenance, raw: RawRecord) -> Self {
        let entry = Entry {
            provenance,
            joined: 0,
            id: None,
            envelope_id: None,
            stamp: None,
            stored: None,
            action: Action::Delete,
            is_known_failure: false,
            warnings: Warnings::default(),
            intake: None,
        };
        Self {
            entry,
            load: Load::default(),
            raw,
            identifiers: Vec::new(),
            was_merged: false,
            protected: None,
        }
    }

    pub fn fail(&mut self, reason: String) {
        let kind = match &self.entry.provenance {
            Provenance::File(_) => FailureKind::Delivered,
            Provenance::Stored => FailureKind::Stored,
            Provenance::Retried(retried) => retried.detail.kind,
        };
        self.fail_as(kind, reason);
    }

    fn fail_as(&mut self, kind: FailureKind, reason: String) {
        self.entry.action = Action::Fail { kind, reason };
        self.load = Load { failed: Some(self.raw.clone()), ..Load::default() };
    }

    /// Whether these are bytes that the catalog holds already, under an id that is settled.
    pub fn is_stored(&self) -> bool {
        match &self.entry.provenance {
            Provenance::File(_) => false,
            Provenance::Stored => true,
            Provenance::Retried(retried) => retried.detail.kind == FailureKind::Stored,
        }
    }
}

impl Preparation<'_> {
    pub fn prepare_chunk(
        &self,
        arrivals: Vec<Arrival>,
        store: &mut Store,
    ) -> Result<Vec<Prepared>> {
        let unpacker = store.unpacker()?;
        let mut chunk = Vec::with_capacity(arrivals.len());
        let mut parsed = Vec::with_capacity(arrivals.len());
        for arrival in arrivals {
            let (record, draft) = self.identify(arrival, &unpacker)?;
            chunk.push(record);
            parsed.push(draft);
        }
        self.look_up(&mut chunk, store)?;
        self.admit(&mut chunk, &mut parsed, store)?;
        self.complete(&mut chunk, parsed, store)?;
        Ok(chunk)
    }

    /// Normalizes and packs the records that have a draft, unless they are unchanged.
    pub fn complete(
        &self,
        chunk: &mut [Prepared],
        parsed: Vec<Option<Draft>>,
        store: &mut Store,
    ) -> Result<()> {
        let (mut in_hand, mut drafts) = (Vec::new(), Vec::new());
        for (position, (record, draft)) in chunk.iter_mut().zip(parsed).enumerate() {
            let Some(mut draft) = draft else { continue };
            let mapping = self.mapping_for(&record.entry);
            let source_hash = match record.entry.present() {
                Some(stored) if record.is_stored() => stored.hashes.source,
                _ => record.protected.iter().fold(record.raw.fingerprint(), Fingerprint::and),
            };
            match self.shortcut(&record.entry, source_hash, mapping) {
                Some(action) => record.entry.action = action,
                None => {
                    draft.warnings = std::mem::take(&mut record.entry.warnings);
                    in_hand.push(InHand { position, mapping, source_hash });
                    drafts.push(draft);
                }
            }
        }
        self.normalize(chunk, &in_hand, &mut drafts);
        self.pack(chunk, &in_hand, drafts, store)?;
        for Prepared { entry, load, .. } in
            chunk.iter_mut().filter(|record| record.entry.id.is_none())
        {
            if let Some(raw) = &load.failed {
                entry.is_known_failure = store.has_failed(self.source, raw)?;
            }
        }
        Ok(())
    }

    /// Parses, edits and identifies. Only a record that is to be kept comes with a draft.
    pub fn identify(
        &self,
        arrival: Arrival,
        unpacker: &Unpacker,
    ) -> Result<(Prepared, Option<Draft>)> {
        let mut protected = None;
        let mut record = match arrival {
            Arrival::Delivered { raw, position, joined } => {
                let mut record = Prepared::new(Provenance::File(position), raw);
                record.entry.joined = joined;
                record
            }
            Arrival::Broken { raw, position, reason } => {
                let mut record = Prepared::new(Provenance::File(position), raw);
                self.name_by_envelope(&mut record);
                record.fail_as(FailureKind::Broken, reason);
                return Ok((record, None));
            }
            Arrival::Listed { row, position } => {
                let raw = RawRecord {
                    format: Format::Csv,
                    encoding: None,
                    envelope: None,
                    bytes: Vec::new(),
                };
                let mut record = Prepared::new(Provenance::File(position), raw);
                let cells = row.cells.join(", ");
                let row = SourceRecord::Rows(vec![row]);
                let subject =
                    Subject { record: &row, raw: None, pipe: &self.mapping.facts, source_id: "" };
                match identity::checked_id(
                    &self.mapping.listed_id.first(subject).unwrap_or_default(),
                ) {
                    Ok(id) => record.entry.id = Some(id),
                    Err(_) => {
                        record.entry.warnings.add("a row of the deletion list has no id", cells)
                    }
                }
                return Ok((record, None));
            }
            Arrival::Stored { record: stored, source } => {
                let mut record = Prepared::new(Provenance::Stored, source.raw(unpacker)?);
                protected = source.protected.map(|packed| unpacker.unpack(&packed)).transpose()?;
                record.entry.id = Some(stored.id.source_id().to_owned());
                record.entry.stored = Some(stored);
                record
            }
            Arrival::Failed(failure) => {
                let (id, detail) = (failure.id, failure.detail.clone());
                let retried = Retried { id, pipe: failure.pipe, run: failure.run, detail };
                let mut record = Prepared::new(Provenance::Retried(Box::new(retried)), failure.raw);
                record.entry.id = failure.detail.id;
                if failure.detail.kind == FailureKind::Broken {
                    record.fail(failure.detail.reason);
                    return Ok((record, None));
                }
                record
            }
        };
        let draft = self.read(&mut record, protected.as_deref()).unwrap_or_else(|reason| {
            record.fail(reason);
            None
        });
        Ok((record, draft))
    }

    /// An envelope can name a record whose content is missing or unreadable.
    fn name_by_envelope(&self, record: &mut Prepared) {
        let identifier = identity::oai_identifier(&record.raw);
        match self.mapping_for(&record.entry).record_id {
            Some(_) => record.entry.envelope_id = identifier,
            None => record.entry.id = record.entry.id.take().or(identifier),
        }
    }

    /// Gives no draft for a deletion.
    pub fn read(
        &self,
        record: &mut Prepared,
        protected: Option<&[u8]>,
    ) -> Result<Option<Draft>, String> {
        let mapping = self.mapping_for(&record.entry);
        let is_stored = record.is_stored();
        self.name_by_envelope(record);
        let Prepared { entry, raw, .. } = record;
        if raw.envelope.as_ref().is_some_and(|envelope| envelope.deleted) {
            entry.stamp = identity::stamp(raw, None);
            if entry.id.is_none() {
                // The pipe's rule may read the envelope, or a record that came with the deletion.
                let content = formats::parse(raw, &mut Warnings::default());
                let content = content.unwrap_or(SourceRecord::Rows(Vec::new()));
                entry.id = identity::record_id(mapping, &content, raw).ok();
            }
            return Ok(None);
        }
        let mut parsed = match protected {
            Some(marc) => SourceRecord::Marc(formats::unpack_marc(marc)?),
            None => formats::parse(raw, &mut entry.warnings)?,
        };
        entry.stamp = identity::stamp(raw, Some(&parsed));
        let edited = mapping.rules.edit(&mut parsed, &mapping.facts, &mut entry.warnings);
        if is_stored {
            return Ok(Some(Draft::new(parsed, entry.id.clone().unwrap_or_default(), edited)));
        }
        let id = entry.id.insert(identity::record_id(mapping, &parsed, raw)?);
        let is_deleted = matches!(&parsed, SourceRecord::Marc(marc) if marc.is_deleted());
        Ok((!is_deleted || !mapping.leader_deletes).then(|| Draft::new(parsed, id.clone(), edited)))
    }

    /// Finds the stored version of each record, in one query for the chunk.
    pub fn look_up(&self, chunk: &mut [Prepared], store: &mut Store) -> Result<()> {
        let unknown = |record: &&Prepared| record.entry.stored.is_none();
        let ids: Vec<&str> =
            chunk.iter().filter(unknown).filter_map(|record| record.entry.id.as_deref()).collect();
        let stored = store.records_by_id(self.source, &ids)?;
        let by_id: HashMap<&str, &StoredRecord> =
            stored.iter().map(|found| (found.id.source_id(), found)).collect();

        let nameless = chunk.iter().filter(|record| record.entry.id.is_none());
        let identifiers: Vec<&str> =
            nameless.filter_map(|record| record.entry.envelope_id.as_deref()).collect();
        let mut enveloped = store.records_by_envelope(self.source, &identifiers)?;
        enveloped.sort_by_key(|found| (found.state.is_present(), found.run, found.key));
        let by_envelope: HashMap<_, _> =
            enveloped.iter().map(|found| (found.envelope_id.as_deref(), found)).collect();

        for Prepared { entry, .. } in
            chunk.iter_mut().filter(|record| record.entry.stored.is_none())
        {
            let found = match &entry.id {
                Some(id) => by_id.get(id.as_str()),
                None => by_envelope.get(&entry.envelope_id.as_deref()),
            };
            if let Some(found) = found {
                entry.id = Some(found.id.source_id().to_owned());
                entry.stored = Some((*found).clone());
            }
        }
        Ok(())
    }

    /// The action for a record that needn't be normalized at all.
    fn shortcut(
        &self,
        entry: &Entry,
        source_hash: Fingerprint,
        mapping: &Mapping,
    ) -> Option<Action> {
        match &entry.provenance {
            Provenance::File(_) => {
                let StoredRecord { state, hashes, .. } = *entry.present()?;
                let is_same =
                    hashes.source == source_hash && hashes.rules == self.rules_hash(mapping);
                is_same.then_some(Action::Keep { state, hashes })
            }
            Provenance::Retried(retried) if entry.stored.as_ref()?.run > retried.run => {
                Some(Action::Skip { reason: SkipReason::Outdated, detail: String::new() })
            }
            _ => None,
        }
    }

    fn normalize(&self, chunk: &[Prepared], in_hand: &[InHand], drafts: &mut [Draft]) {
        let Mapping { enrichment, facts, .. } = self.mapping;
        if let Some(enrichment) = enrichment {
            enrichment.before_mapping(drafts, facts, &self.lookups);
        }
        for (held, draft) in
            in_hand.iter().zip(drafts.iter_mut()).filter(|(_, draft)| draft.failure.is_none())
        {
            let subject = subject(&chunk[held.position], &draft.record, held.mapping);
            match held.mapping.rules.normalize(subject, &mut draft.warnings) {
                Ok(pnx) => draft.pnx = pnx,
                Err(reason) => draft.failure = Some(reason),
            }
        }
        if let Some(enrichment) = enrichment {
            enrichment.after_mapping(drafts, facts, &self.lookups);
        }
    }

    fn pack(
        &self,
        chunk: &mut [Prepared],
        in_hand: &[InHand],
        drafts: Vec<Draft>,
        store: &mut Store,
    ) -> Result<()> {
        let good = in_hand.iter().zip(&drafts).filter(|(_, draft)| draft.failure.is_none());
        let samples = good.map(|(held, draft)| (&chunk[held.position].raw, &draft.pnx));
        let packers = self.packers.for_records(&Vec::from_iter(samples), store)?;
        for (held, draft) in in_hand.iter().zip(drafts) {
            let record = &mut chunk[held.position];
            record.entry.warnings = draft.warnings;
            if let Some(reason) = draft.failure {
                record.fail(reason);
                continue;
            }
            let is_suppressed =
                held.mapping.suppresses(subject(record, &draft.record, held.mapping), &draft.pnx);
            let state = if is_suppressed { RecordState::Suppressed } else { RecordState::Live };
            let edited = match &draft.record {
                SourceRecord::Marc(marc) if draft.edited => Some(formats::pack_marc(marc)),
                _ => None,
            };
            let MatchVector(vector) = MatchVector::of(&draft.pnx);
            let hashes = Hashes {
                source: held.source_hash,
                content: edited
                    .iter()
                    .fold(Fingerprint::of(draft.pnx.as_stored()), Fingerprint::and),
                matching: matching_hash(&vector, self.in_dedup(held.mapping)),
                rules: self.rules_hash(held.mapping),
            };
            let old = record.entry.present();
            if old.is_none_or(|old| old.hashes.source != hashes.source) {
                let protected = record.protected.as_ref().map(|marc| packers.source.pack(marc));
                record.load.source = Some(PackedSource {
                    protected: protected.transpose()?,
                    ..PackedSource::new(&record.raw, &packers.source)?
                });
            }
            if old.is_none_or(|old| old.hashes.content != hashes.content) {
                record.load.result = Some(PackedResult {
                    pnx: packers.pnx.pack(draft.pnx.as_stored().as_bytes())?,
                    edited: edited.map(|marc| packers.source.pack(&marc)).transpose()?,
                });
            }
            let is_matched =
                |old: &StoredRecord| old.state == state && old.hashes.matching == hashes.matching;
            if !is_suppressed && !old.is_some_and(is_matched) {
                record.load.vector = Some((vector.into(), self.in_dedup(held.mapping)));
            }
            record.entry.action = Action::Keep { state, hashes };
        }
        Ok(())
    }
}

fn subject<'a>(
    prepared: &'a Prepared,
    record: &'a SourceRecord,
    mapping: &'a Mapping,
) -> Subject<'a> {
    let source_id = prepared.entry.id.as_deref().unwrap_or_default();
    Subject { record, raw: Some(&prepared.raw), pipe: &mapping.facts, source_id }
}

fn matching_hash(vector: &[u8], in_dedup: bool) -> Fingerprint {
    Fingerprint::of(vector).and([u8::from(in_dedup)])
}
