//! Reads a table that says which records are the same.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, anyhow, bail};

use crate::{
    formats::{self, ReadSettings},
    matching::{Decision, DecisionKind, Override},
    model::{RecordId, names},
    record::Row,
};

const PAIR_COLUMNS: [&str; 3] = ["id_a", "id_b", "same"];
const CLUSTER_COLUMNS: [&str; 2] = ["id", "cluster"];

pub(super) enum Labels {
    /// Only these pairs count.
    Pairs(Vec<([String; 2], bool)>),
    /// Each id with its cluster. Every pair of these records counts.
    Clusters(Vec<[String; 2]>),
}

impl Labels {
    /// Also gives the number of pairs whose `same` is still empty.
    pub fn read(path: &Path) -> Result<(Self, u64)> {
        let columns = PAIR_COLUMNS.iter().chain(&CLUSTER_COLUMNS).map(|name| name.to_string());
        let settings = ReadSettings { columns: columns.collect(), ..ReadSettings::default() };
        let mut rows = Vec::new();
        formats::read_id_list(path, &settings, &mut |listed| {
            rows.push((listed.row, listed.position.number))
        })?;
        rows.retain(|(row, _)| row.cells.iter().any(|cell| !cell.trim().is_empty()));
        let Some((first, _)) = rows.first() else { bail!("it has no rows of labels") };
        let each = |read: &mut dyn FnMut(&Row) -> Result<()>| {
            rows.iter().try_for_each(|(row, number)| {
                read(row).with_context(|| format!("row {number} under the header"))
            })
        };
        if PAIR_COLUMNS.iter().all(|name| column(first, name).is_some()) {
            let (mut pairs, mut unlabelled) = (Vec::new(), 0);
            each(&mut |row| {
                let ids = [cell(row, "id_a")?, cell(row, "id_b")?];
                match cell(row, "same").ok().filter(|text| text != "?") {
                    Some(text) => pairs.push((ids, is_yes(&text)?)),
                    None => unlabelled += 1,
                }
                Ok(())
            })?;
            if pairs.is_empty() {
                bail!("`same` is empty in every row; write yes or no there");
            }
            return Ok((Self::Pairs(pairs), unlabelled));
        }
        if CLUSTER_COLUMNS.iter().all(|name| column(first, name).is_some()) {
            let mut members = Vec::new();
            each(&mut |row| {
                let cluster = cell(row, "cluster").map_err(|empty| {
                    anyhow!("{empty}; give a record with no duplicate a cluster of its own")
                });
                members.push([cell(row, "id")?, cluster?]);
                Ok(())
            })?;
            return Ok((Self::Clusters(members), 0));
        }
        bail!("it needs a header that names the columns id_a, id_b and same, or id and cluster")
    }

    /// `together` labels each pair of its records the same, and `apart` different.
    pub fn of_overrides(overrides: &[Override]) -> Self {
        let mut pairs = BTreeSet::new();
        let decisions = overrides.iter().flat_map(Override::decisions);
        for Decision { ruling, records, .. } in
            decisions.filter(|d| d.ruling != DecisionKind::Alone)
        {
            for (at, a) in records.iter().enumerate() {
                let label = |b: &RecordId| {
                    ([a.to_string(), b.to_string()], ruling == DecisionKind::Together)
                };
                pairs.extend(records[at + 1..].iter().map(label));
            }
        }
        Self::Pairs(pairs.into_iter().collect())
    }

    pub fn ids(&self) -> Vec<&str> {
        let mut ids: Vec<&str> = match self {
            Self::Pairs(pairs) => {
                pairs.iter().flat_map(|(ids, _)| ids).map(String::as_str).collect()
            }
            Self::Clusters(members) => members.iter().map(|[id, _]| id.as_str()).collect(),
        };
        ids.sort_unstable();
        ids.dedup();
        ids
    }
}

fn column(row: &Row, name: &str) -> Option<usize> {
    row.header.iter().position(|heading| names::same(heading, name))
}

fn cell(row: &Row, name: &str) -> Result<String> {
    let text = column(row, name).and_then(|at| row.cells.get(at)).map(|cell| cell.trim());
    text.filter(|text| !text.is_empty())
        .map(str::to_owned)
        .ok_or_else(|| anyhow!("`{name}` is empty"))
}

fn is_yes(text: &str) -> Result<bool> {
    match text.to_lowercase().as_str() {
        "1" | "1.0" | "true" | "yes" | "y" | "same" => Ok(true),
        "0" | "0.0" | "false" | "no" | "n" | "different" => Ok(false),
        _ => bail!("`same` is {text:?}; write 1 or 0, or yes or no"),
    }
}
