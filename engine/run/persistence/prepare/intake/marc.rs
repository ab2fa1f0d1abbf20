//! The forms of a MARC record that intake compares: as it was sent, and as it is stored.

use std::borrow::Cow;

use anyhow::Result;

use crate::{
    enrich::Draft,
    formats,
    model::Warnings,
    record::{MarcRecord, RawRecord, SourceRecord},
    run::persistence::prepare::{mappings::Mappings, prepared::Prepared},
    site::Mapping,
    store::{PackedSource, Unpacker},
};

/// Edits come after protection, so a merged record is edited afresh.
pub fn draft_of(record: &mut Prepared, marc: MarcRecord, mappings: &Mappings) -> Draft {
    let Mapping { rules, facts, .. } = mappings.of(&record.entry);
    let (mut parsed, mut warnings) = (SourceRecord::Marc(marc), Warnings::default());
    let edited = rules.edit(&mut parsed, facts, &mut warnings);
    warnings.0.retain(|warning| !record.entry.warnings.0.contains(warning));
    record.entry.warnings.0.append(&mut warnings.0);
    Draft::new(parsed, record.entry.id.clone().unwrap_or_default(), edited)
}

fn parse_marc(raw: &RawRecord) -> Option<MarcRecord> {
    match formats::parse(raw, &mut Warnings::default()) {
        Ok(SourceRecord::Marc(marc)) => Some(marc),
        _ => None,
    }
}

/// A delivered record as it was before the rule set's edits.
pub fn as_sent<'a>(record: &Prepared, draft: &'a Option<Draft>) -> Option<Cow<'a, MarcRecord>> {
    match draft.as_ref().filter(|_| !record.is_stored())? {
        Draft { edited: true, .. } => parse_marc(&record.raw).map(Cow::Owned),
        Draft { record: SourceRecord::Marc(marc), .. } => Some(Cow::Borrowed(marc)),
        _ => None,
    }
}

/// A stored record before edits, with its protected values.
pub fn stored_marc(source: &PackedSource, unpacker: &Unpacker) -> Result<Option<MarcRecord>> {
    Ok(match &source.protected {
        Some(packed) => {
            Some(formats::unpack_marc(&unpacker.unpack(packed)?).map_err(anyhow::Error::msg)?)
        }
        None => parse_marc(&source.raw(unpacker)?),
    })
}
