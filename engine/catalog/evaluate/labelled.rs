//! Finds the records that labels name, and their groups.

use std::{collections::BTreeSet, fs, path::Path};

use anyhow::{Context, Result, bail};
use foldhash::HashMap;

use super::labels::Labels;
use crate::{
    catalog::review::decisions,
    matching::{DecisionKind, Override},
    model::{Level, RecordId, RecordKey, SiteFile, SourceCode},
    run::dedup_frbr,
    site::Site,
    store::{GroupNumber, RecordState, Store},
};

#[derive(Clone, Copy)]
pub enum LabelFile<'a> {
    /// The site's own overrides.
    Overrides,
    /// A table, or overrides if its name ends as YAML's do.
    At(&'a Path),
    /// A table.
    Pasted(&'a [u8]),
}

impl<'a> LabelFile<'a> {
    /// A table from a form or a request. If it is blank, the overrides are the labels.
    pub fn sent(bytes: &'a [u8]) -> Self {
        if bytes.trim_ascii().is_empty() { Self::Overrides } else { Self::Pasted(bytes) }
    }
}

/// The fault is in the labels, and not in the catalog or the site.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UnusableLabels(pub(super) String);

pub(super) struct LabelledRecord {
    pub id: RecordId,
    pub key: RecordKey,
    /// The record's stored group, or else the key of its group's first record.
    pub group: Result<GroupNumber, RecordKey>,
}

pub(super) struct LabelledSet {
    pub labels: Labels,
    /// By their ids as the labels write them.
    pub records: HashMap<String, LabelledRecord>,
    pub unknown_ids: Vec<String>,
    pub unlabelled: u64,
    pub without_overrides: bool,
}

impl LabelledSet {
    pub fn load(
        file: LabelFile,
        level: Level,
        sources: &[SourceCode],
        site: &Site,
        store: &mut Store,
    ) -> Result<Self> {
        let is_yaml = |path: &Path| {
            let ending = path.extension().unwrap_or_default();
            ending.eq_ignore_ascii_case("yaml") || ending.eq_ignore_ascii_case("yml")
        };
        let overrides = match file {
            LabelFile::Overrides => decisions::overrides_file(site)?,
            LabelFile::At(path) if is_yaml(path) => SiteFile {
                name: path.display().to_string().into(),
                bytes: fs::read(path)
                    .with_context(|| format!("{} can't be read", path.display()))?,
            },
            LabelFile::At(path) => {
                return Self::of_table(path, &path.display().to_string(), level, sources, store);
            }
            LabelFile::Pasted(text) => {
                let file = tempfile::NamedTempFile::new()?;
                fs::write(&file, text)?;
                return Self::of_table(file.path(), "the table", level, sources, store);
            }
        };
        Self::of_overrides(&overrides, level, sources, site, store)
    }

    fn of_table(
        path: &Path,
        name: &str,
        level: Level,
        sources: &[SourceCode],
        store: &mut Store,
    ) -> Result<Self> {
        let (labels, unlabelled) = Labels::read(path)
            .map_err(|cause| UnusableLabels(format!("{name} can't be used: {cause:#}")))?;
        let records = look_up(&labels.ids(), level, sources, store)?;
        if records.is_empty() {
            let example = labels.ids()[0];
            bail!(UnusableLabels(format!(
                "no live record has any id in {name}, such as {example:?}"
            )));
        }
        let unknown_ids = unknown(&labels.ids(), &records);
        Ok(Self { labels, records, unknown_ids, unlabelled, without_overrides: false })
    }

    /// Groups the records as if there were no overrides, which would else make themselves right.
    fn of_overrides(
        file: &SiteFile,
        level: Level,
        sources: &[SourceCode],
        site: &Site,
        store: &mut Store,
    ) -> Result<Self> {
        let mut overrides = Override::read_all(&file.yaml()?)?;
        overrides.retain(|entry| entry.level == level);
        let ids = BTreeSet::from_iter(overrides.iter().flat_map(Override::named));
        let ids = Vec::from_iter(ids.into_iter().map(RecordId::as_str));
        let mut records = look_up(&ids, level, sources, store)?;
        if records.is_empty() {
            bail!(UnusableLabels(format!(
                "{} has no decisions under `{}` about live records; review some pairs first, or give a table of labels",
                file.name,
                level.section()
            )));
        }
        let unknown_ids = unknown(&ids, &records);

        let matching = site.matching_without_overrides()?;
        let keys = Vec::from_iter(records.values().map(|record| record.key));
        let alone = overrides.iter().filter(|entry| entry.ruling == DecisionKind::Alone);
        let alone = BTreeSet::from_iter(alone.flat_map(|entry| entry.records.clone()));
        for group in dedup_frbr::trial_groups(store, &matching, level, &keys)? {
            let members = store.records_by_key(&group)?;
            // `alone` says that the record is none of those that it would be grouped with.
            for lone in members.iter().filter(|member| alone.contains(&member.id)) {
                let others = members.iter().filter(|other| other.key != lone.key);
                let (out, rest) = (vec![lone.id.clone()], others.map(|r| r.id.clone()).collect());
                overrides.extend(Override::new(level, DecisionKind::Apart, out, rest, None));
            }
            records.extend(members.into_iter().map(|member| {
                let labelled =
                    LabelledRecord { id: member.id, key: member.key, group: Err(group[0]) };
                (labelled.id.to_string(), labelled)
            }));
        }
        let labels = Labels::of_overrides(&overrides);
        Ok(Self { labels, records, unknown_ids, unlabelled: 0, without_overrides: true })
    }
}

fn unknown(ids: &[&str], records: &HashMap<String, LabelledRecord>) -> Vec<String> {
    ids.iter().filter(|id| !records.contains_key(**id)).map(|id| id.to_string()).collect()
}

fn look_up(
    ids: &[&str],
    level: Level,
    sources: &[SourceCode],
    store: &mut Store,
) -> Result<HashMap<String, LabelledRecord>> {
    let mut records = HashMap::<String, LabelledRecord>::default();
    for (source, is_whole) in sources.iter().flat_map(|source| [(source, true), (source, false)]) {
        let prefix = if is_whole { format!("{source}.") } else { String::new() };
        let own = Vec::from_iter(ids.iter().filter_map(|id| id.strip_prefix(&prefix)));
        for record in
            store.records_by_id(source, &own)?.into_iter().filter(|r| r.state == RecordState::Live)
        {
            let written = format!("{prefix}{}", record.id.source_id());
            if let Some(other) = records.get(&written) {
                bail!(UnusableLabels(format!(
                    "{written:?} may be {} or {}; write whole ids, or name one source with --source",
                    other.id, record.id
                )));
            }
            records.insert(
                written,
                LabelledRecord { id: record.id, key: record.key, group: Err(record.key) },
            );
        }
    }
    let keys = Vec::from_iter(records.values().map(|record| record.key));
    let groups: HashMap<_, _> =
        store.memberships(level, &keys)?.iter().map(|m| (m.key, m.group)).collect();
    for record in records.values_mut() {
        record.group = groups.get(&record.key).copied().ok_or(record.key);
    }
    Ok(records)
}
