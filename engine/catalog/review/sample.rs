//! A random sample of merges, as a table to label.

use std::collections::BinaryHeap;

use anyhow::Result;
use jiff::Timestamp;

use super::by_preference;
use crate::{
    matching::Matching,
    model::{Fingerprint, Level, RecordId, SourceCode, spreadsheet},
    publish::CatalogRecord,
    store::Store,
};

/// The sizes of a sample in the console and the API.
pub const USUAL_SAMPLE: usize = 100;
pub const MAX_SAMPLE: usize = 1000;

/// What a cataloguer needs to judge a pair in a spreadsheet. The points are left out, as they
/// would sway the label.
const COLUMNS: [(&str, &str); 6] = [
    ("title", "display.title"),
    ("author", "display.creator"),
    ("edition", "display.edition"),
    ("publisher", "display.publisher"),
    ("date", "display.creationdate"),
    ("extent", "display.format"),
];

pub struct Sample {
    /// How many merges the catalog has.
    pub merges: u64,
    /// A group's preferred record, and one that it stands for.
    pub pairs: Vec<[CatalogRecord; 2]>,
}

/// A merge is a record that its group's preferred record stands for, and each is as likely to be
/// drawn. With `sources`, one of the two is from there. A `seed` makes the draw repeatable.
pub fn sample(
    size: usize,
    sources: Option<&[SourceCode]>,
    seed: Option<u64>,
    matching: &Matching,
    store: &mut Store,
) -> Result<Sample> {
    let seed = seed.unwrap_or_else(|| Timestamp::now().as_microsecond().cast_unsigned());
    let seed = Fingerprint::of(seed.to_le_bytes());
    store.read(|store| {
        let merges = store.group_sizes(Level::Dedup)?.into_iter().flat_map(|(group, records)| {
            let lot = seed.and(group.0.to_le_bytes());
            (1..records).map(move |rank| (lot.and(rank.to_le_bytes()), group, rank as usize))
        });
        let mut lots = BinaryHeap::from_iter(merges);
        let mut sample = Sample { merges: lots.len() as u64, pairs: Vec::new() };
        let is_wanted = |id: &RecordId| {
            sources.is_none_or(|sources| sources.iter().any(|source| **source == *id.source()))
        };
        while let Some((_, group, rank)) = lots.pop().filter(|_| sample.pairs.len() < size) {
            let keys = Vec::from_iter(store.members(Level::Dedup, &[group])?.iter().map(|m| m.key));
            if !store.records_by_key(&keys)?.iter().any(|record| is_wanted(&record.id)) {
                continue;
            }
            let members = by_preference(&keys, matching, store)?;
            if let Some((preferred, other)) = members.first().zip(members.get(rank))
                && (is_wanted(&preferred.id) || is_wanted(&other.id))
            {
                sample.pairs.push([preferred.clone(), other.clone()]);
            }
        }
        Ok(sample)
    })
}

impl Sample {
    /// As `evaluate` and `tune` read it, once `same` is filled in.
    pub fn csv(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        let described =
            COLUMNS.iter().flat_map(|(name, _)| ["a", "b"].map(|s| format!("{name}_{s}")));
        let header = ["id_a", "id_b", "same"].map(str::to_owned).into_iter().chain(described);
        spreadsheet::write_row(&mut out, header)?;
        for [a, b] in &self.pairs {
            let described = COLUMNS.iter().flat_map(|(_, field)| {
                [a, b].map(|record| record.pnx.first(field).unwrap_or_default())
            });
            let labelled = [a.id.as_str(), b.id.as_str(), ""];
            spreadsheet::write_row(&mut out, labelled.into_iter().chain(described))?;
        }
        Ok(out)
    }
}
