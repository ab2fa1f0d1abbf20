//! Makes a page of works, and the facets' counts, from the matching titles.

use anyhow::{Context, Result};
use serde::Serialize;
use tantivy::{TantivyDocument, schema::Value};

use super::{
    Facet, Fallback, SearchQuery, Sort, TitleHit,
    document::StoredTitle,
    fallback::Interpretation,
    matches::{FacetCounter, Matches},
    order::Work,
    query::Compiler,
};
use crate::model::WorkId;

const OTHER_EDITIONS: usize = 10;

#[derive(Clone, Debug, Serialize)]
pub struct SearchResults {
    /// The number of works.
    pub total: u64,
    pub fallback: Option<Fallback>,
    pub works: Vec<WorkHit>,
    /// Those that have any values.
    pub facets: Vec<FacetCounts>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FacetCounts {
    pub facet: Facet,
    /// The commonest values, each with the number of works that choosing it would leave.
    pub values: Vec<(String, u64)>,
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
    /// That of the whole search, repeated here as each work is a line of `search --json`.
    pub fallback: Option<Fallback>,
}

pub fn find(
    interpreted: &Interpretation,
    query: &SearchQuery,
    index: Compiler,
) -> Result<SearchResults> {
    let Compiler { fields, searcher } = index;
    let sort = match query.sort {
        Sort::Relevance if !interpreted.has_words => Sort::Date,
        sort => sort,
    };
    let Matches { total, titles, facets } =
        Matches::find(&*interpreted.query, query, sort, searcher)?;
    let works = Vec::from_iter(titles.chunk_by(|a, b| a.work == b.work));
    let works = sort.first(works, query.end(), searcher)?;

    let stored = |address| -> Result<StoredTitle> {
        let document: TantivyDocument = searcher.doc(address)?;
        let bytes = document.get_first(fields.stored).and_then(|value| value.as_bytes());
        Ok(postcard::from_bytes(bytes.context("a document is empty")?)?)
    };
    let work = |titles: &Work| {
        let best = stored(titles[0].address)?;
        let editions = titles[1..].iter().take(OTHER_EDITIONS);
        Ok(WorkHit {
            work_id: best.work.map(WorkId),
            best: best.hit,
            editions: editions.map(|it| Ok(stored(it.address)?.hit)).collect::<Result<_>>()?,
            edition_count: titles.len() as u64,
            fallback: interpreted.fallback,
        })
    };
    let facet = |counter: FacetCounter| {
        let (facet, mut values) = (counter.facet, Vec::new());
        for (number, count) in counter.most_common(query.facet_limit) {
            let spellings = stored(count.example)?.facets.swap_remove(facet as usize);
            let value = spellings.into_iter().find(|value| facet.number(value) == number);
            values.extend(value.map(|value| (value, u64::from(count.works))));
        }
        values.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        Ok(FacetCounts { facet, values })
    };
    let mut facets = facets.into_iter().map(facet).collect::<Result<Vec<_>>>()?;
    facets.retain(|counts| !counts.values.is_empty());
    Ok(SearchResults {
        total,
        fallback: interpreted.fallback,
        works: works.iter().skip(query.offset).map(work).collect::<Result<_>>()?,
        facets,
    })
}
