//! Groups the matching titles by work, and counts the facets.

use std::cmp::{Ordering, Reverse};

use anyhow::{Context, Result};
use foldhash::HashMap;
use serde::Serialize;
use strum::VariantArray;
use tantivy::{
    DocAddress, Searcher, TantivyDocument,
    query::{EnableScoring, Query},
    schema::Value,
};

use super::{
    Facet, SearchQuery, TitleHit,
    document::{Fields, ORDER, StoredTitle, WORK},
};
use crate::model::WorkId;

const OTHER_EDITIONS: usize = 10;
const FACET_VALUES: usize = 12;

#[derive(Clone, Debug, Serialize)]
pub struct SearchResults {
    /// The number of works.
    pub total: u64,
    pub works: Vec<WorkHit>,
    /// The commonest values, each with the number of works that choosing it would leave.
    pub facets: Vec<(Facet, Vec<(String, u64)>)>,
}

#[derive(Clone, Debug, Serialize)]
pub struct WorkHit {
    /// None before FRBR has run.
    pub work_id: Option<WorkId>,
    pub best: TitleHit,
    /// The next best of the work's titles that match, without `best`.
    pub editions: Vec<TitleHit>,
    /// All of its titles that match, with `best`.
    pub edition_count: u64,
}

struct Match {
    work: i64,
    score: f32,
    order: u64,
    address: DocAddress,
}

impl Match {
    fn best_first(&self, other: &Self) -> Ordering {
        other.score.total_cmp(&self.score).then(self.order.cmp(&other.order))
    }
}

pub fn find(
    compiled: &dyn Query,
    query: &SearchQuery,
    fields: &Fields,
    searcher: &Searcher,
) -> Result<SearchResults> {
    let mut matches = matches(compiled, searcher)?;
    matches.sort_unstable_by(|a, b| a.work.cmp(&b.work).then_with(|| a.best_first(b)));
    let mut works = Vec::from_iter(matches.chunk_by(|a, b| a.work == b.work));
    let total = works.len() as u64;
    let end = query.offset.saturating_add(query.limit);
    keep_first(&mut works, end, |a, b| a[0].best_first(&b[0]));

    let stored = |address| -> Result<StoredTitle> {
        let document: TantivyDocument = searcher.doc(address)?;
        let bytes = document.get_first(fields.stored).and_then(|value| value.as_bytes());
        Ok(postcard::from_bytes(bytes.context("a document is empty")?)?)
    };
    let work = |titles: &&[Match]| {
        let editions = titles[1..].iter().take(OTHER_EDITIONS);
        Ok(WorkHit {
            work_id: Some(WorkId(titles[0].work)).filter(|work| work.0 > 0),
            best: stored(titles[0].address)?.hit,
            editions: editions.map(|it| Ok(stored(it.address)?.hit)).collect::<Result<_>>()?,
            edition_count: titles.len() as u64,
        })
    };
    let facet = |&facet: &Facet| {
        let mut values = Vec::new();
        for (number, count) in most_common(facet, &matches, searcher)? {
            let spellings = stored(count.example)?.facets.swap_remove(facet as usize);
            let value = spellings.into_iter().find(|value| facet.number(value) == number);
            values.extend(value.map(|value| (value, u64::from(count.works))));
        }
        values.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok((facet, values))
    };
    Ok(SearchResults {
        total,
        works: works.iter().skip(query.offset).map(work).collect::<Result<_>>()?,
        facets: Facet::VARIANTS.iter().map(facet).collect::<Result<_>>()?,
    })
}

fn matches(query: &dyn Query, searcher: &Searcher) -> Result<Vec<Match>> {
    let weight = query.weight(EnableScoring::enabled_from_searcher(searcher))?;
    let mut matches = Vec::new();
    for (number, segment) in (0..).zip(searcher.segment_readers()) {
        let works = segment.fast_fields().i64(WORK)?.first_or_default_col(0);
        let orders = segment.fast_fields().u64(ORDER)?.first_or_default_col(0);
        weight.for_each(segment, &mut |doc, score| {
            if !segment.is_deleted(doc) {
                let (work, order) = (works.get_val(doc), orders.get_val(doc));
                matches.push(Match { work, score, order, address: DocAddress::new(number, doc) });
            }
        })?;
    }
    Ok(matches)
}

struct Count {
    works: u32,
    last_work: i64,
    /// A title that has the value, which is where its text is kept.
    example: DocAddress,
}

/// `matches` are in order of work.
fn most_common(facet: Facet, matches: &[Match], searcher: &Searcher) -> Result<Vec<(u64, Count)>> {
    let segments = searcher.segment_readers().iter();
    let columns =
        segments.map(|segment| segment.fast_fields().column_opt::<u64>(&facet.to_string()));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let mut counts = HashMap::<u64, Count>::default();
    for &Match { work, address, .. } in matches {
        let Some(column) = &columns[address.segment_ord as usize] else { continue };
        for number in column.values_for_doc(address.doc_id) {
            let first = Count { works: 1, last_work: work, example: address };
            let count = counts.entry(number).or_insert(first);
            count.works += u32::from(count.last_work != work);
            count.last_work = work;
        }
    }
    let mut counts = Vec::from_iter(counts);
    let rank = |(number, count): &(u64, Count)| (Reverse(count.works), *number);
    keep_first(&mut counts, FACET_VALUES, |a, b| rank(a).cmp(&rank(b)));
    Ok(counts)
}

/// Leaves the first `count` in order, without sorting the rest.
fn keep_first<T>(items: &mut Vec<T>, count: usize, order: impl Fn(&T, &T) -> Ordering) {
    if count < items.len() {
        items.select_nth_unstable_by(count, &order);
        items.truncate(count);
    }
    items.sort_unstable_by(order);
}
