//! Goes through the matching titles once, to count them and to keep those that a page may show.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use rayon::prelude::*;
use strum::VariantArray;
use tantivy::{
    DocAddress, DocSet, Searcher, TERMINATED,
    columnar::Column,
    query::{EnableScoring, Query, Scorer},
};

use super::{
    Facet, SearchQuery, Sort,
    document::{ORDER, WORK},
    order::{Match, keep_first},
};

/// Titles are gathered in growing batches, and those that can't be on the page are then dropped.
const MAX_BATCH: u64 = 8192;
/// So many titles are counted on every core. Fewer don't wait for threads that a run may be using.
const TITLES_COUNTED_AT_ONCE: usize = 1 << 17;
const VALUES_COUNTED_AT_ONCE: usize = 1024;

pub struct Matches {
    /// The number of works.
    pub total: u64,
    /// Work by work: all titles that share a work, and the first of those that are alone in theirs.
    pub titles: Vec<Match>,
    /// Empty if the query asks for no facets.
    pub facets: Vec<FacetCounter>,
}

impl Matches {
    pub fn find(
        matching: &dyn Query,
        query: &SearchQuery,
        sort: Sort,
        searcher: &Searcher,
    ) -> Result<Self> {
        let counted = Facet::VARIANTS.iter().filter(|_| query.facet_limit > 0);
        let facets = counted.map(|facet| FacetCounter::new(*facet, searcher));
        let mut facets = facets.collect::<Result<Vec<_>>>()?;
        let (mut total, mut alone, mut titles) = (0, Vec::new(), Vec::new());
        let mut uncounted = Vec::new();
        let weight = matching.weight(EnableScoring::enabled_from_searcher(searcher))?;
        for (number, segment) in (0..).zip(searcher.segment_readers()) {
            let works = segment.fast_fields().i64(WORK)?.first_or_default_col(0);
            let orders = segment.fast_fields().u64(ORDER)?.first_or_default_col(0);
            let mut scorer = weight.scorer(segment, 1.0)?;
            while scorer.doc() != TERMINATED {
                let (doc, score) = (scorer.doc(), scorer.score());
                scorer.advance();
                if segment.is_deleted(doc) {
                    continue;
                }
                let (work, order) = (works.get_val(doc), orders.get_val(doc));
                let title = Match { work, score, order, address: DocAddress::new(number, doc) };
                if work > 0 {
                    titles.push(title);
                    continue;
                }
                total += 1;
                uncounted.extend((!facets.is_empty()).then_some(title));
                if uncounted.len() == TITLES_COUNTED_AT_ONCE {
                    count(&mut facets, &uncounted);
                    uncounted.clear();
                }
                alone.push(title);
                let batch = (total / 2).min(MAX_BATCH) as usize;
                if alone.len() >= query.end().saturating_mul(2).max(batch) {
                    let first = sort.first(alone.chunks(1).collect(), query.end(), searcher)?;
                    alone = first.concat();
                }
            }
        }
        titles.sort_unstable_by(|a, b| a.work.cmp(&b.work).then_with(|| sort.compare(a, b)));
        total += titles.chunk_by(|a, b| a.work == b.work).count() as u64;
        count(&mut facets, &uncounted);
        count(&mut facets, &titles);
        titles.extend(alone);
        Ok(Self { total, titles, facets })
    }
}

fn count(facets: &mut [FacetCounter], titles: &[Match]) {
    match titles.len() < TITLES_COUNTED_AT_ONCE {
        true => facets.iter_mut().for_each(|facet| facet.add(titles)),
        false => facets.par_iter_mut().with_max_len(1).for_each(|facet| facet.add(titles)),
    }
}

pub struct Count {
    pub works: u32,
    /// A title that has the value, which is where its text is kept.
    pub example: DocAddress,
}

/// Counts works by the numbers of a facet's values.
pub struct FacetCounter {
    pub facet: Facet,
    /// One for each part of the index.
    columns: Vec<Option<Column<u64>>>,
    counts: HashMap<u64, Count>,
}

impl FacetCounter {
    fn new(facet: Facet, searcher: &Searcher) -> Result<Self> {
        let segments = searcher.segment_readers().iter();
        let columns = segments.map(|it| it.fast_fields().column_opt(&facet.to_string()));
        Ok(Self { facet, columns: columns.collect::<Result<_, _>>()?, counts: HashMap::default() })
    }

    /// A work's titles must all be there, one after another.
    fn add(&mut self, titles: &[Match]) {
        let mut values = Vec::new();
        for work in titles.chunk_by(|a, b| a.work == b.work) {
            let start = values.len();
            for &Match { address, .. } in work {
                let column = self.columns[address.segment_ord as usize].iter();
                let numbers = column.flat_map(|column| column.values_for_doc(address.doc_id));
                values.extend(numbers.map(|number| (number, address, start)));
            }
            values[start..].sort_by_key(|(number, ..)| *number);
            // Counted apart from reading, so that the processor can wait for many counts at once.
            if values.len() >= VALUES_COUNTED_AT_ONCE {
                self.count(&mut values);
            }
        }
        self.count(&mut values);
    }

    /// Each value has its title, and a number that stands for its work.
    fn count(&mut self, values: &mut Vec<(u64, DocAddress, usize)>) {
        values.dedup_by_key(|&mut (number, _, work)| (number, work));
        for (number, example, _) in values.drain(..) {
            self.counts.entry(number).or_insert(Count { works: 0, example }).works += 1;
        }
    }

    pub fn most_common(self, limit: usize) -> Vec<(u64, Count)> {
        let rank = |(number, count): &(u64, Count)| (Reverse(count.works), *number);
        let mut counts = Vec::new();
        for count in self.counts {
            counts.push(count);
            if counts.len() >= limit.saturating_mul(2).max(VALUES_COUNTED_AT_ONCE) {
                keep_first(&mut counts, limit, |a, b| rank(a).cmp(&rank(b)));
            }
        }
        keep_first(&mut counts, limit, |a, b| rank(a).cmp(&rank(b)));
        counts
    }
}
