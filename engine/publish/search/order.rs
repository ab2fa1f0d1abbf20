//! Puts the matching works in order.

use std::cmp::Ordering;

use anyhow::Result;
use tantivy::{DocAddress, Searcher};

use super::document::{AUTHOR_ORDER, TITLE_ORDER, year_in};

/// A work's score grows by this share with each doubling of its matching editions.
const EDITIONS_WEIGHT: f32 = 0.05;

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    clap::ValueEnum,
    strum::Display,
    strum::EnumString,
    strum::VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Sort {
    /// The best match first
    #[default]
    Relevance,
    /// The newest first
    Date,
    /// The oldest first
    Oldest,
    /// By title, without its article
    Title,
    /// By author, and then by title
    Author,
}

/// A title that matches.
#[derive(Clone, Copy)]
pub struct Match {
    pub work: i64,
    pub score: f32,
    pub order: u64,
    pub address: DocAddress,
}

/// A work's matching titles. The first stands for it.
pub type Work<'a> = &'a [Match];

impl Sort {
    /// The order of a work's titles.
    pub(super) fn compare(self, a: &Match, b: &Match) -> Ordering {
        let year = |title: &Match| year_in(title.order).unwrap_or(u16::MAX);
        let first = match self {
            Self::Date => Ordering::Equal,
            Self::Oldest => year(a).cmp(&year(b)),
            _ => b.score.total_cmp(&a.score),
        };
        first.then(a.order.cmp(&b.order))
    }

    /// The first `count` works, in order.
    pub(super) fn first<'a>(
        self,
        mut works: Vec<Work<'a>>,
        count: usize,
        searcher: &Searcher,
    ) -> Result<Vec<Work<'a>>> {
        match self {
            Self::Relevance => {
                let score = |work: Work| {
                    work[0].score * (1.0 + EDITIONS_WEIGHT * (work.len() as f32).log2())
                };
                let mut scored = Vec::from_iter(works.into_iter().map(|work| (score(work), work)));
                keep_first(&mut scored, count, |a, b| {
                    b.0.total_cmp(&a.0).then(a.1[0].order.cmp(&b.1[0].order))
                });
                Ok(scored.into_iter().map(|(_, work)| work).collect())
            }
            Self::Date | Self::Oldest => {
                keep_first(&mut works, count, |a, b| self.compare(&a[0], &b[0]));
                Ok(works)
            }
            Self::Title => alphabetical(&works, TITLE_ORDER, count, searcher),
            Self::Author => alphabetical(&works, AUTHOR_ORDER, count, searcher),
        }
    }
}

/// Each part of the index numbers its texts in order, so only its first few have to be read.
/// Works without the text come last.
fn alphabetical<'a>(
    works: &[Work<'a>],
    field: &str,
    count: usize,
    searcher: &Searcher,
) -> Result<Vec<Work<'a>>> {
    let mut first = Vec::new();
    for (number, segment) in (0..).zip(searcher.segment_readers()) {
        let column = segment.fast_fields().str(field)?;
        let place = |work: Work| column.as_ref()?.term_ords(work[0].address.doc_id).next();
        let own = works.iter().filter(|work| work[0].address.segment_ord == number);
        let mut own = Vec::from_iter(own.map(|work| (place(work), *work)));
        keep_first(&mut own, count, missing_last);
        for (place, work) in own {
            let mut text = String::new();
            if let Some((column, place)) = column.as_ref().zip(place) {
                column.ord_to_str(place, &mut text)?;
            }
            first.push((place.map(|_| text), work));
        }
    }
    keep_first(&mut first, count, missing_last);
    Ok(first.into_iter().map(|(_, work)| work).collect())
}

fn missing_last<K: Ord>(a: &(Option<K>, Work), b: &(Option<K>, Work)) -> Ordering {
    (a.0.is_none(), &a.0, a.1[0].order).cmp(&(b.0.is_none(), &b.0, b.1[0].order))
}

/// Leaves the first `count` in order, without sorting the rest.
pub fn keep_first<T>(items: &mut Vec<T>, count: usize, order: impl Fn(&T, &T) -> Ordering) {
    if count < items.len() {
        items.select_nth_unstable_by(count, &order);
        items.truncate(count);
    }
    items.sort_unstable_by(order);
}
