//! A record's versions, and what changed from one to another.

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::show::not_found;
use crate::{
    formats,
    model::{Mistake, PipeName, RecordId, RunId, Warnings},
    record::{Content, Element, SourceRecord},
    run,
    site::{AuditEvent, Site},
    store::{PackedSource, RecordState, RecordVersion, Store, StoredRecord},
};

/// A source record's fields in order, each with its tag, path or column.
type Fields = Vec<(String, String)>;

#[derive(Serialize)]
pub struct Version {
    /// Counts from 1, the oldest that is kept.
    pub version: usize,
    pub id: RecordId,
    pub state: RecordState,
    pub pipe: PipeName,
    /// The run that stored it, which is the one to undo.
    pub run: RunId,
    pub file: Option<String>,
    pub time: Timestamp,
    pub purged: bool,
    /// From the last earlier version that has content.
    pub changes: Vec<FieldChange>,
    #[serde(skip)]
    fields: Option<Fields>,
}

#[derive(Serialize)]
pub struct FieldChange {
    pub field: String,
    pub removed: Vec<String>,
    pub added: Vec<String>,
}

fn stored_record(id: &str, store: &mut Store) -> Result<StoredRecord> {
    let record = id.trim().parse().ok().map(|id| store.record(&id)).transpose()?.flatten();
    match record {
        Some(record) => Ok(record),
        None => Err(not_found(id.trim(), store)?),
    }
}

/// Oldest first.
pub fn history(id: &str, store: &mut Store) -> Result<Vec<Version>> {
    store.read(|store| {
        let record = stored_record(id, store)?;
        let kept = store.versions(std::slice::from_ref(&record))?.into_iter().flatten();
        let mut versions: Vec<Version> = Vec::new();
        for RecordVersion { detail, source, .. } in kept {
            let source = source.filter(|_| detail.state.is_present());
            let fields = source.map(|source| fields_of(&source, store)).transpose()?;
            let earlier = versions.iter().rev().find_map(|version| version.fields.as_ref());
            let load = store.loads_of(detail.run)?.into_iter().find(|it| it.delivery == detail.run);
            let file = load.as_ref().zip(detail.file);
            versions.push(Version {
                version: versions.len() + 1,
                id: record.id.clone(),
                state: detail.state,
                pipe: detail.pipe,
                run: load.as_ref().map_or(detail.run, |load| load.applied_by),
                file: file.and_then(|(load, at)| load.detail.files.get(at as usize).cloned()),
                time: Timestamp::from_second(detail.changed)?,
                purged: detail.state.is_present() && fields.is_none(),
                changes: earlier
                    .zip(fields.as_ref())
                    .map(|(a, b)| compare(a, b))
                    .unwrap_or_default(),
                fields,
            });
        }
        Ok(versions)
    })
}

/// What changed between two versions, by their numbers. A deleted one has no fields.
pub fn changes_between(
    versions: &[Version],
    from: usize,
    to: usize,
) -> Result<Vec<FieldChange>, Mistake> {
    let fields = |number: usize| match versions.get(number.wrapping_sub(1)) {
        Some(version) if version.purged => {
            Err(Mistake::new(format!("version {number} was purged")))
        }
        Some(version) => Ok(version.fields.as_deref().unwrap_or_default()),
        None => Err(Mistake::new(format!("there is no version {number}"))
            .fix(format!("choose from 1 to {}", versions.len()))),
    };
    Ok(compare(fields(from)?, fields(to)?))
}

/// Removes the content of a record's earlier versions, and of the record itself if it is deleted.
pub fn purge(id: &str, site: &Site, store: &mut Store) -> Result<RecordId> {
    let id = stored_record(id, store)?.id;
    let source = id.source().parse().map_err(Mistake::new)?;
    run::with_source_locked(&source, store, |store| {
        let record = stored_record(id.as_str(), store)?;
        site.audit(AuditEvent::Purged(&id), store)?;
        store.purge_versions(&record)
    })?;
    Ok(id)
}

fn fields_of(source: &PackedSource, store: &mut Store) -> Result<Fields> {
    let raw = source.raw(&store.unpacker()?)?;
    let mut fields = Fields::new();
    match formats::parse(&raw, &mut Warnings::default()) {
        Ok(SourceRecord::Marc(marc)) => {
            let text = formats::write_mrk(&marc);
            let lines = text.lines().filter_map(|line| line.strip_prefix('=')?.split_once("  "));
            fields.extend(lines.map(|(tag, content)| (tag.to_owned(), content.to_owned())));
        }
        Ok(SourceRecord::Pica(pica)) => {
            fields.extend(pica.fields.iter().map(|field| (field.name(), field.content())));
        }
        Ok(SourceRecord::Tree(root)) => add_leaves(&root, "", &mut fields),
        Ok(SourceRecord::Rows(rows)) => {
            for row in rows {
                let numbers = (row.header.len() + 1..).map(|number| number.to_string());
                fields.extend(row.header.into_iter().chain(numbers).zip(row.cells));
            }
        }
        Err(_) => fields.push(("record".into(), String::from_utf8_lossy(&raw.bytes).into_owned())),
    }
    Ok(fields)
}

fn add_leaves(element: &Element, path: &str, fields: &mut Fields) {
    let below =
        |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}/{name}") };
    for (name, value) in &element.attributes {
        fields.push((below(&format!("@{name}")), value.clone()));
    }
    element.children().for_each(|child| add_leaves(child, &below(&child.name), fields));
    let own_text = element.content.iter().filter_map(|content| match content {
        Content::Text(text) => Some(text.trim()),
        Content::Element(_) => None,
    });
    fields.extend(own_text.filter(|text| !text.is_empty()).map(|text| (path.into(), text.into())));
}

/// Fields that only moved are no change.
fn compare(before: &[(String, String)], after: &[(String, String)]) -> Vec<FieldChange> {
    let mut changes = BTreeMap::<&str, FieldChange>::new();
    for (own, other, is_added) in [(before, after, false), (after, before, true)] {
        let mut unmatched: HashMap<_, usize> = HashMap::default();
        other.iter().for_each(|field| *unmatched.entry(field).or_default() += 1);
        for field @ (name, value) in own {
            if let Some(count) = unmatched.get_mut(field).filter(|count| **count > 0) {
                *count -= 1;
                continue;
            }
            let new =
                || FieldChange { field: name.clone(), removed: Vec::new(), added: Vec::new() };
            let change = changes.entry(name).or_insert_with(new);
            if is_added { &mut change.added } else { &mut change.removed }.push(value.clone());
        }
    }
    changes.into_values().collect()
}
