//! Normalizes, enriches and compresses the records that are to be kept.

use anyhow::Result;

use super::{changes::ChangeNotes, mappings::Mappings, packers::SourcePackers, prepared::Prepared};
use crate::{
    enrich::Draft,
    formats,
    matching::MatchVector,
    model::Fingerprint,
    record::{Pnx, SourceRecord},
    rules::RuleInput,
    run::{
        SiteLookups, authorities, holdings,
        persistence::entry::{Action, Entry, Provenance, SkipReason},
    },
    site::Mapping,
    store::{Hashes, Packed, PackedResult, PackedSource, Packer, RecordState, Store, StoredRecord},
};

pub struct Normalizer<'a> {
    pub mappings: &'a Mappings<'a>,
    pub lookups: SiteLookups,
    pub packers: SourcePackers,
}

/// What a record that is to be kept has beside its entry, until it is packed.
struct Pending<'a> {
    position: usize,
    mapping: &'a Mapping,
    source_hash: Fingerprint,
}

/// A result that the catalog doesn't have yet.
struct NewContent {
    position: usize,
    pnx: Pnx,
    edited: Option<Packed>,
}

impl Normalizer<'_> {
    /// Normalizes and packs the records that have a draft, unless they are unchanged.
    pub fn complete(
        &self,
        chunk: &mut [Prepared],
        parsed: Vec<Option<Draft>>,
        store: &mut Store,
    ) -> Result<()> {
        let (mut pending, mut drafts) = (Vec::new(), Vec::new());
        for (position, (record, draft)) in chunk.iter_mut().zip(parsed).enumerate() {
            let Some(mut draft) = draft else { continue };
            let mapping = self.mappings.of(&record.entry);
            let source_hash = match record.entry.present() {
                Some(stored) if record.is_stored() && record.packed.is_none() => {
                    stored.hashes.source
                }
                _ => record.protected.iter().fold(record.raw.fingerprint(), Fingerprint::and),
            };
            match self.shortcut(&record.entry, source_hash, mapping) {
                Some(action) => record.entry.action = action,
                None => {
                    draft.warnings = std::mem::take(&mut record.entry.warnings);
                    pending.push(Pending { position, mapping, source_hash });
                    drafts.push(draft);
                }
            }
        }
        self.normalize(chunk, &pending, &mut drafts);
        self.pack(chunk, &pending, drafts, store)?;
        for Prepared { entry, payload, .. } in
            chunk.iter_mut().filter(|record| record.entry.id.is_none())
        {
            if let Some(raw) = &payload.failed {
                entry.is_known_failure = store.has_failed(self.mappings.source, raw)?;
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
                let is_same = hashes.source == source_hash
                    && hashes.rules == self.mappings.rules_hash(mapping);
                is_same.then_some(Action::Keep { state, hashes })
            }
            Provenance::Retried(retried) if entry.stored.as_ref()?.run > retried.run => {
                Some(Action::Skip { reason: SkipReason::Outdated, detail: String::new() })
            }
            _ => None,
        }
    }

    fn normalize(&self, chunk: &[Prepared], pending: &[Pending], drafts: &mut [Draft]) {
        let Mapping { enrichment, facts, .. } = self.mappings.own;
        let origins =
            Vec::from_iter(pending.iter().map(|item| (&chunk[item.position].raw, item.mapping)));
        pending.iter().zip(drafts.iter_mut()).for_each(|(item, draft)| item.mapping.check(draft));
        holdings::gather(drafts, &origins, &self.lookups);
        let controls = authorities::control(drafts, &origins, &self.lookups);
        if let Some(enrichment) = enrichment {
            enrichment.before_mapping(drafts, facts, &self.lookups);
        }
        for (item, draft) in
            pending.iter().zip(drafts.iter_mut()).filter(|(_, draft)| draft.is_mapped())
        {
            let subject = subject(&chunk[item.position], &draft.record, item.mapping);
            match item.mapping.rules.normalize(subject, &mut draft.warnings) {
                Ok(pnx) => draft.pnx = pnx,
                Err(reason) => draft.failure = Some(reason.into()),
            }
        }
        if let Some(enrichment) = enrichment {
            enrichment.after_mapping(drafts, facts, &self.lookups);
        }
        authorities::publish(drafts, &controls);
        holdings::publish(drafts, &origins);
    }

    fn pack(
        &self,
        chunk: &mut [Prepared],
        pending: &[Pending],
        drafts: Vec<Draft>,
        store: &mut Store,
    ) -> Result<()> {
        let good = pending.iter().zip(&drafts).filter(|(_, draft)| draft.is_mapped());
        let samples = good.map(|(item, draft)| (&chunk[item.position].raw, &draft.pnx));
        let packers = self.packers.for_records(&Vec::from_iter(samples), store)?;
        let mut changed = Vec::new();
        for (item, draft) in pending.iter().zip(drafts) {
            let record = &mut chunk[item.position];
            record.entry.warnings = draft.warnings;
            if let Some(reason) = draft.failure {
                record.fail(reason);
                continue;
            }
            let state = match (draft.is_holdings, draft.is_suppressed) {
                (true, _) => RecordState::Holdings,
                (false, true) => RecordState::Suppressed,
                (false, false) if draft.is_authority => RecordState::Authority,
                (false, false) => RecordState::Live,
            };
            (record.entry.holdings, record.payload.links) =
                (draft.holdings_counts, Some(draft.links));
            let edited = match &draft.record {
                SourceRecord::Marc(marc) if draft.edited => Some(formats::pack_marc(marc)),
                SourceRecord::Marc(marc) if !draft.trimmed.is_empty() => {
                    Some(formats::pack_patch(marc, &draft.trimmed))
                }
                _ => None,
            };
            let MatchVector(vector) = MatchVector::of(&draft.pnx);
            let hashes = Hashes {
                source: item.source_hash,
                content: edited
                    .iter()
                    .fold(Fingerprint::of(draft.pnx.as_stored()), Fingerprint::and),
                matching: matching_hash(&vector, self.mappings.in_dedup(item.mapping)),
                rules: self.mappings.rules_hash(item.mapping),
            };
            let old = record.entry.present();
            // A deleted record still has its last source.
            let kept = record.entry.stored.as_ref().filter(|old| old.state != RecordState::Removed);
            let has_source = kept.is_some_and(|old| old.hashes.source == hashes.source);
            record.payload.source = record.packed.take().filter(|_| !has_source);
            if !has_source && record.payload.source.is_none() {
                let protected = record.protected.as_ref().map(|marc| packers.source.pack(marc));
                record.payload.source = Some(PackedSource {
                    protected: protected.transpose()?,
                    ..PackedSource::new(&record.raw, &packers.source)?
                });
            }
            if old.is_none_or(|old| old.hashes.content != hashes.content) {
                let edited = edited.map(|marc| packers.source.pack(&marc)).transpose()?;
                changed.push(NewContent { position: item.position, pnx: draft.pnx, edited });
            }
            let is_matched =
                |old: &StoredRecord| old.state == state && old.hashes.matching == hashes.matching;
            if state == RecordState::Live && !old.is_some_and(is_matched) {
                record.payload.vector = Some((vector.into(), self.mappings.in_dedup(item.mapping)));
            }
            record.entry.action = Action::Keep { state, hashes };
        }
        pack_results(chunk, changed, &packers.pnx, store)
    }
}

/// Also notes how each differs from its stored version.
fn pack_results(
    chunk: &mut [Prepared],
    changed: Vec<NewContent>,
    packer: &Packer,
    store: &mut Store,
) -> Result<()> {
    let keys = changed.iter().filter_map(|it| Some(chunk[it.position].entry.present()?.key));
    let (stored, unpacker) = (store.results(&Vec::from_iter(keys))?, store.unpacker()?);
    let mut notes = ChangeNotes::default();
    for NewContent { position, pnx, edited } in changed {
        let Prepared { entry, payload, .. } = &mut chunk[position];
        let mut patched = None;
        if let Some(old) = entry.present().and_then(|old| stored.get(&old.key)) {
            let before = old.pnx(&unpacker)?;
            notes.add(entry, &before, &pnx);
            // A new version keeps nothing of the last, whose history may be purged.
            if payload.source.is_none() && before.has_same_holdings(&pnx) {
                patched = old.pnx.patched(&pnx, entry.fields.iter().map(|it| it.name.as_str()))?;
            }
        }
        let pnx = patched.map_or_else(|| packer.pack_pnx(&pnx), Ok)?;
        payload.result = Some(PackedResult { pnx, edited });
    }
    Ok(())
}

fn subject<'a>(
    prepared: &'a Prepared,
    record: &'a SourceRecord,
    mapping: &'a Mapping,
) -> RuleInput<'a> {
    let source_id = prepared.entry.id.as_deref().unwrap_or_default();
    RuleInput { record, raw: Some(&prepared.raw), pipe: &mapping.facts, source_id }
}

fn matching_hash(vector: &[u8], in_dedup: bool) -> Fingerprint {
    Fingerprint::of(vector).and([u8::from(in_dedup)])
}
