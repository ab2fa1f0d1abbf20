//! Searches the merged catalog, with facets, and with editions grouped under their work.

use std::cmp::Reverse;

use anyhow::Result;
use axum::http::StatusCode;
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
    reply::{Reply, status_of},
};
use crate::publish::search::{Facet, SearchQuery, SearchResults, TitleHit, WorkHit};

const WORKS_PER_PAGE: usize = 20;
const IDS_SHOWN: usize = 4;
const MAX_FACETS: usize = 20;

pub fn search(context: &mut RequestContext) -> Result<Reply> {
    let (words, page) = (context.field("q"), context.page_number());
    let chosen = context
        .request
        .fields
        .iter()
        .filter_map(|(name, value)| Some((name.parse().ok()?, value.clone())));
    let query = SearchQuery {
        words: words.to_owned(),
        facets: chosen.take(MAX_FACETS).collect(),
        sources: None,
        offset: (page - 1) * WORKS_PER_PAGE,
        limit: WORKS_PER_PAGE,
    };
    let index = context.service.search()?;
    let (is_behind, found) = (index.is_behind(context.store)?, index.search(&query));
    let compare = html! { a.button href="/explain" { "Compare two records" } };
    let main = html! {
        (heading(&[], "Catalog", "What patrons will find: duplicates merged, and editions under their work.", compare))
        form.search role="search" action="/catalog" {
            input type="search" name="q" value=(words) aria-label="Search the catalog" aria-describedby="how" placeholder="Title, author or ISBN";
            button.primary { "Search" }
        }
        p.hint #how { "Words, " code { "\"a phrase\"" } ", an ISBN, or a field such as " code { "title:atlas" } " or " code { "id:north.123" } "." }
        #found data-live {
            @if is_behind { (notice(Severity::Busy, "The latest changes are not in the index yet. They will appear here shortly, after any run that is under way.")) }
            @match &found {
                Ok(found) if is_behind && found.total == 0 && query.facets.is_empty() => (empty("Nothing found yet", "The search index is catching up with the catalog.")),
                Ok(found) => (results(found, &query, page)),
                Err(error) => (error_notice(error)),
            }
        }
    };
    let title = if words.is_empty() { "Catalog".into() } else { format!("{words} · Catalog") };
    let page = Page::new(title, Section::Catalog, main)
        .status(found.as_ref().map_or_else(status_of, |_| StatusCode::OK));
    Ok(if is_behind { page.live(true) } else { page }.into())
}

fn link<'a>(
    query: &SearchQuery,
    facets: impl IntoIterator<Item = (Facet, &'a str)>,
    page: Option<&str>,
) -> String {
    let facets =
        Vec::from_iter(facets.into_iter().map(|(facet, value)| (facet.to_string(), value)));
    let words = Some(("q", query.words.as_str())).filter(|(_, words)| !words.is_empty());
    let facets = facets.iter().map(|(facet, value)| (facet.as_str(), *value));
    address("/catalog", words.into_iter().chain(facets).chain(page.map(|page| ("page", page))))
}

fn results(found: &SearchResults, query: &SearchQuery, page: usize) -> Markup {
    let chosen = || query.facets.iter().map(|(facet, value)| (*facet, value.as_str()));
    let values = |facet: Facet| {
        let values =
            found.facets.iter().filter(|(own, _)| *own == facet).flat_map(|(_, values)| values);
        let mut values =
            Vec::from_iter(values.filter(|(value, _)| !chosen().any(|own| own == (facet, value))));
        if facet == Facet::Decade {
            values.sort_by_key(|(decade, _)| Reverse((decade.len(), decade)));
        }
        values
    };
    html! {
        @if !query.facets.is_empty() {
            nav.tabs aria-label="Chosen facets" {
                @for one in chosen() {
                    a href=(link(query, chosen().filter(|other| *other != one), None)) {
                        span.unseen { "Remove " } (capitalized(&one.0.to_string())) ": " bdi { (facet_label(one.0, one.1)) } span aria-hidden="true" { " ×" }
                    }
                }
            }
        }
        @if found.total == 0 && query.words.is_empty() && query.facets.is_empty() {
            (empty("The catalog is empty", html! { "Records appear here soon after " a href="/" { "a pipe" } " has run." }))
        } @else if found.total == 0 {
            (empty("Nothing found", "Try fewer words, or remove a facet. Suppressed and deleted records are under Sources."))
        } @else {
            .results {
                section {
                    .subheading { h2 { (counted(found.total, "work")) } a.to-facets href="#facets" { "Narrow down" } }
                    ol.card.hits { @for work in &found.works { (hit(work)) } }
                    (numbered_pager(page, (found.total as usize).div_ceil(WORKS_PER_PAGE), |page| link(query, chosen(), Some(page))))
                }
                nav #facets .facets aria-label="Facets" {
                    h2 { "Narrow down" }
                    @for facet in Facet::VARIANTS {
                        @let values = values(*facet);
                        @if !values.is_empty() {
                            h3 { (capitalized(&facet.to_string())) }
                            ul {
                                @for (value, count) in values {
                                    li { a href=(link(query, chosen().chain([(*facet, value.as_str())]), None)) { bdi { (facet_label(*facet, value)) } " " span.count { (number(*count)) } } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

fn facet_label(facet: Facet, value: &str) -> String {
    if facet == Facet::Type { humanize(value) } else { value.to_owned() }
}

fn imprint(title: &TitleHit) -> String {
    let parts = [&title.publisher, &title.date, &title.language].map(String::as_str);
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" · ")
}

fn title_link(title: &TitleHit) -> Markup {
    html! { a href=(record_address(&title.id)) { bdi { (if title.title.is_empty() { "(No title)" } else { &title.title }) } } }
}

fn hit(WorkHit { work_id, best, editions, edition_count }: &WorkHit) -> Markup {
    html! {
        li {
            h3.title { (title_link(best)) }
            p { bdi { (best.creator) } }
            p.muted { bdi { (imprint(best)) } }
            p.tags {
                @if !best.r#type.is_empty() { span { (humanize(&best.r#type)) } }
                @for member in best.members.iter().take(IDS_SHOWN) { span.id { (member) } }
                @if best.members.len() > 1 { span.busy { (best.members.len()) " records merged" } }
            }
            @if *edition_count > 1 {
                details.editions {
                    summary { (counted(edition_count - 1, "more edition")) }
                    ul {
                        @for edition in editions { li { (title_link(edition)) " " bdi.muted { (imprint(edition)) } " " span.id.muted { (edition.id) } } }
                        @if let Some(work) = work_id { li { a href=(record_address(work)) { "All editions of this work" } } }
                    }
                }
            }
        }
    }
}
