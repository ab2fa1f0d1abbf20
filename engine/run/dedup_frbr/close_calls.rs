//! Finds the pairs whose points are nearest to the threshold.

use anyhow::Result;
use rayon::prelude::*;

use super::{index::KeyIndex, vectors::Vectors, widening::RECORDS_AT_ONCE};
use crate::{
    matching::Matching,
    model::{Level, RecordKey},
    store::Store,
};

/// Compares the whole catalog again, and gives each pair within `margin` with its points.
pub fn close_calls(
    store: &mut Store,
    matching: &Matching,
    margin: i32,
) -> Result<Vec<([RecordKey; 2], i32)>> {
    let level = Level::Dedup;
    let (mut index, mut vectors) = (KeyIndex::stored(level), Vectors::new(level, &[]));
    let mut calls = Vec::new();
    for records in store.vector_keys(None)?.chunks(RECORDS_AT_ONCE) {
        let records = vectors.fetch(store, records)?.into_par_iter();
        let records: Vec<_> =
            records.map(|v| (v.key, matching.keys(level, &v.vector).keys)).collect();
        index.load(store, records.iter().flat_map(|(_, keys)| keys).copied())?;
        let pairs = records.par_iter().flat_map_iter(|(record, keys)| {
            let usable =
                keys.iter().filter(|&&key| index.block(key).len() <= matching.limit(level, key));
            let others = usable.flat_map(|&key| index.block(key)).map(|entry| entry.record);
            others.filter(move |other| other > record).map(|other| [*record, other])
        });
        let mut pairs: Vec<[RecordKey; 2]> = pairs.collect();
        pairs.par_sort_unstable();
        pairs.dedup();
        vectors.read_values(store, matching, &mut index, pairs.concat())?;
        calls.par_extend(pairs.into_par_iter().filter_map(|pair| {
            let (a, b) = vectors.values(pair[0]).zip(vectors.values(pair[1]))?;
            let points = matching.points(a.1, b.1, matching.threshold - margin)?;
            let is_close = points < matching.threshold + margin && matching.sources_allow(a.0, b.0);
            is_close.then_some((pair, points))
        }));
    }
    Ok(calls)
}
