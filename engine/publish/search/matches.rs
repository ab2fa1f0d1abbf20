//! Goes through the matching titles once, to count them and to keep those that a page may show.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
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
                facets.iter_mut().for_each(|facet| facet.add(&title));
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
        for facet in &mut facets {
            titles.iter().for_each(|title| facet.add(title));
        }
        titles.extend(alone);
        Ok(Self { total, titles, facets })
    }
}

pub struct Count {
    pub works: u32,
    last_work: i64,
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

    /// A work's titles must be added one after another.
    fn add(&mut self, &Match { work, address, .. }: &Match) {
        let Some(column) = &self.columns[address.segment_ord as usize] else { return };
        for number in column.values_for_doc(address.doc_id) {
            let first = Count { works: 1, last_work: work, example: address };
            let count = self.counts.entry(number).or_insert(first);
            count.works += u32::from(count.last_work != work);
            count.last_work = work;
        }
    }

    pub fn most_common(self, limit: usize) -> Vec<(u64, Count)> {
        let mut counts = Vec::from_iter(self.counts);
        let rank = |(number, count): &(u64, Count)| (Reverse(count.works), *number);
        keep_first(&mut counts, limit, |a, b| rank(a).cmp(&rank(b)));
        counts
    }
}
