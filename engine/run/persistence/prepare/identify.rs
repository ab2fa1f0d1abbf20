//! Parses and edits an incoming record, and finds its id and its stored version.

use anyhow::Result;
use foldhash::HashMap;

use super::{
    chunks::Incoming, identity, mappings::Mappings, prepared::Prepared, restore::Restoration,
};
use crate::{
    enrich::Draft,
    formats::{self, ListRow},
    model::{Reason, SourceCode, Warnings},
    record::{Format, RawRecord, SourceRecord},
    rules::RuleInput,
    run::persistence::entry::{Action, Provenance, Retried},
    site::Mapping,
    store::{ComponentOf, FailureKind, Store, StoredRecord, Unpacker},
};

/// Parses, edits and identifies. Only a record that is to be kept comes with a draft.
pub fn identify(
    incoming: Incoming,
    mappings: &Mappings,
    unpacker: &Unpacker,
) -> Result<(Prepared, Option<Draft>)> {
    let mut protected = None;
    let has_finding_aids = mappings.own.read.finding_aids.is_some();
    let mut record = match incoming {
        Incoming::Delivered { raw, position, joined } => {
            let mut record = Prepared::new(Provenance::File(position), raw);
            record.entry.joined = joined;
            record.entry.replaces_components = has_finding_aids && record.raw.component().is_none();
            record
        }
        Incoming::Broken { raw, position, reason } => {
            let mut record = Prepared::new(Provenance::File(position), raw);
            name_by_envelope(&mut record, mappings);
            record.fail_as(FailureKind::Broken, reason);
            return Ok((record, None));
        }
        Incoming::Listed(ListRow { row, position, may_be_heading }) => {
            let mut record = Prepared::new(Provenance::File(position), no_content());
            record.entry.action = Action::Delete;
            record.entry.replaces_components = has_finding_aids;
            record.may_be_heading = may_be_heading;
            let cells = row.cells.join(", ");
            let row = SourceRecord::Rows(vec![row]);
            let subject =
                RuleInput { record: &row, raw: None, pipe: &mappings.own.facts, source_id: "" };
            match identity::checked_id(&mappings.own.listed_id.first(subject).unwrap_or_default()) {
                Ok(id) => record.entry.id = Some(id),
                Err(_) => record.entry.warnings.add("a row of the deletion list has no id", cells),
            }
            return Ok((record, None));
        }
        Incoming::Stored { record: stored, source } => {
            let mut record = Prepared::new(Provenance::Stored, source.raw(unpacker)?);
            protected = source.protected.map(|packed| unpacker.unpack(&packed)).transpose()?;
            record.entry.id = Some(stored.id.source_id().to_owned());
            record.entry.stored = Some(stored);
            record
        }
        Incoming::Restored { record: stored, restoration } => {
            let mut record = Prepared::new(Provenance::Restored(None), no_content());
            record.entry.id = Some(stored.id.source_id().to_owned());
            record.entry.envelope_id.clone_from(&stored.envelope_id);
            record.entry.stored = Some(stored);
            let (detail, source) = match restoration {
                Restoration::Version(version) => *version,
                Restoration::Deletion => {
                    record.entry.action = Action::Delete;
                    return Ok((record, None));
                }
                Restoration::None(reason, detail) => {
                    record.entry.action = Action::Skip { reason, detail };
                    return Ok((record, None));
                }
            };
            protected = source.protected.as_ref().map(|marc| unpacker.unpack(marc)).transpose()?;
            (record.raw, record.protected) = (source.raw(unpacker)?, protected.clone());
            record.entry.envelope_id.clone_from(&detail.envelope_id);
            record.entry.provenance = Provenance::Restored(Some(Box::new(detail)));
            record.packed = Some(source);
            record
        }
        Incoming::Failed(failure) => {
            let (id, detail) = (failure.id, failure.detail.clone());
            let retried = Retried { id, pipe: failure.pipe, run: failure.run, detail };
            let mut record = Prepared::new(Provenance::Retried(Box::new(retried)), failure.raw);
            record.entry.id = failure.detail.id;
            if failure.detail.kind == FailureKind::Broken {
                record.fail(Reason::new("still unreadable", failure.detail.reason));
                return Ok((record, None));
            }
            record
        }
    };
    let draft = parse(&mut record, protected.as_deref(), mappings).unwrap_or_else(|reason| {
        record.fail(reason);
        None
    });
    Ok((record, draft))
}

fn no_content() -> RawRecord {
    RawRecord { format: Format::Csv, encoding: None, envelope: None, bytes: Vec::new() }
}

/// An envelope can name a record whose content is missing or unreadable.
fn name_by_envelope(record: &mut Prepared, mappings: &Mappings) {
    if let Some(component) = record.raw.component() {
        record.entry.id = identity::checked_id(&component.own).ok();
        record.entry.envelope_id = Some(ComponentOf(&component.collection).envelope_id());
        return;
    }
    let identifier = identity::oai_identifier(&record.raw);
    match mappings.of(&record.entry).record_id {
        Some(_) => record.entry.envelope_id = identifier,
        None => record.entry.id = record.entry.id.take().or(identifier),
    }
}

/// Gives no draft for a deletion.
pub fn parse(
    record: &mut Prepared,
    protected: Option<&[u8]>,
    mappings: &Mappings,
) -> Result<Option<Draft>, Reason> {
    let mapping = mappings.of(&record.entry);
    let is_stored = record.is_stored();
    name_by_envelope(record, mappings);
    let Prepared { entry, raw, .. } = record;
    if raw.envelope.as_ref().is_some_and(|envelope| envelope.deleted) {
        entry.action = Action::Delete;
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
        None => formats::parse(raw, &mut entry.warnings).inspect_err(|_| {
            entry.id = entry.id.take().or_else(|| id_of_undecodable(raw, mapping));
        })?,
    };
    entry.stamp = identity::stamp(raw, Some(&parsed));
    let edited = mapping.rules.edit(&mut parsed, &mapping.facts, &mut entry.warnings);
    if is_stored {
        return Ok(Some(Draft::new(parsed, entry.id.clone().unwrap_or_default(), edited)));
    }
    let id = entry.id.insert(identity::record_id(mapping, &parsed, raw)?);
    let subject =
        RuleInput { record: &parsed, raw: Some(raw), pipe: &mapping.facts, source_id: id };
    if mapping.deletes(subject) {
        entry.action = Action::Delete;
        return Ok(None);
    }
    Ok(Some(Draft::new(parsed, id.clone(), edited)))
}

/// An id in plain ASCII is the same in any encoding.
fn id_of_undecodable(raw: &RawRecord, mapping: &Mapping) -> Option<String> {
    let mut parsed = formats::parse_ascii(raw)?;
    mapping.rules.edit(&mut parsed, &mapping.facts, &mut Warnings::default());
    identity::record_id(mapping, &parsed, raw).ok().filter(|id| id.is_ascii())
}

/// Finds the stored version of each record, in one query for the chunk.
pub fn find_stored(chunk: &mut [Prepared], source: &SourceCode, store: &mut Store) -> Result<()> {
    let unknown = |record: &&Prepared| record.entry.stored.is_none();
    let ids: Vec<&str> =
        chunk.iter().filter(unknown).filter_map(|record| record.entry.id.as_deref()).collect();
    let stored = store.records_by_id(source, &ids)?;
    let by_id: HashMap<&str, &StoredRecord> =
        stored.iter().map(|found| (found.id.source_id(), found)).collect();

    let nameless = chunk.iter().filter(|record| record.entry.id.is_none());
    let identifiers: Vec<&str> =
        nameless.filter_map(|record| record.entry.envelope_id.as_deref()).collect();
    let mut enveloped = store.records_by_envelope(source, &identifiers)?;
    enveloped.sort_by_key(|found| (found.state.is_present(), found.run, found.key));
    let by_envelope: HashMap<_, _> =
        enveloped.iter().map(|found| (found.envelope_id.as_deref(), found)).collect();

    for Prepared { entry, .. } in chunk.iter_mut().filter(|record| record.entry.stored.is_none()) {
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
