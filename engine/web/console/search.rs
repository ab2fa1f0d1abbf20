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
use crate::publish::search::{
    FACET_VALUES, Facet, FacetCounts, SearchQuery, SearchResults, Sort, TitleHit, WorkHit,
    language_name,
};

const WORKS_PER_PAGE: usize = 20;
const IDS_SHOWN: usize = 4;
const MAX_FACETS: usize = 20;
/// How many of a facet's values "More" shows.
const MORE_VALUES: usize = 200;

/// What the page's address asks for.
#[derive(Clone)]
struct View {
    query: SearchQuery,
    /// The facet whose longer list is shown.
    expanded: Option<Facet>,
}

impl View {
    fn of(context: &RequestContext) -> Self {
        let fields = context.request.fields.iter();
        let chosen = fields.filter_map(|(name, value)| Some((name.parse().ok()?, value.clone())));
        let expanded = context.field("more").parse().ok();
        let query = SearchQuery {
            words: context.field("q").to_owned(),
            facets: chosen.take(MAX_FACETS).collect(),
            sources: None,
            is_exact: context.field("exact") == "true",
            sort: context.field("sort").parse().unwrap_or_default(),
            // One more than is shown tells that there are more.
            facet_limit: if expanded.is_some() { MORE_VALUES } else { FACET_VALUES + 1 },
            offset: (context.page_number() - 1) * WORKS_PER_PAGE,
            limit: WORKS_PER_PAGE,
        };
        Self { query, expanded }
    }

    fn address(&self, page: Option<&str>) -> String {
        let Self { query, expanded } = self;
        let mut fields = vec![("q".to_owned(), query.words.clone())];
        fields.retain(|(_, words)| !words.is_empty());
        fields.extend(query.facets.iter().map(|(facet, value)| (facet.to_string(), value.clone())));
        let options = [
            ("sort", (query.sort != Sort::default()).then(|| query.sort.to_string())),
            ("exact", query.is_exact.then(|| "true".to_owned())),
            ("more", expanded.map(|facet| facet.to_string())),
            ("page", page.map(str::to_owned)),
        ];
        fields.extend(options.into_iter().filter_map(|(name, it)| Some((name.to_owned(), it?))));
        address("/catalog", fields.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    /// The first page of a changed search.
    fn link(&self, change: impl FnOnce(&mut SearchQuery)) -> String {
        let mut query = self.query.clone();
        change(&mut query);
        Self { query, expanded: None }.address(None)
    }
}

pub fn search(context: &mut RequestContext) -> Result<Reply> {
    let (view, page) = (View::of(context), context.page_number());
    let (query, words) = (&view.query, &view.query.words);
    let index = context.service.search()?;
    let (is_behind, found) = (index.is_behind(context.store)?, index.search(query));
    let compare = html! { a.button href="/explain" { "Compare two records" } };
    let main = html! {
        (heading(&[], "Catalog", "What patrons will find: duplicates merged, and editions under their work.", compare))
        form.search role="search" action="/catalog" {
            input type="search" name="q" value=(words) dir="auto" aria-label="Search the catalog" aria-describedby="how" placeholder="Title, author or ISBN";
            button.primary { "Search" }
        }
        p.hint #how { "Words, " code { "\"a phrase\"" } ", an ISBN, a call number, or a field such as " code { "title:atlas" } " or " code { "id:north.123" } "." }
        #found data-live {
            @if is_behind { (notice(Severity::Busy, "The latest changes are not in the index yet. They will appear here shortly, after any run that is under way.")) }
            @match &found {
                Ok(found) if is_behind && found.total == 0 && query.facets.is_empty() => (empty("Nothing found yet", "The search index is catching up with the catalog.")),
                Ok(found) => (results(found, &view, page)),
                Err(error) => (error_notice(error)),
            }
        }
    };
    let title = if words.is_empty() { "Catalog".into() } else { format!("{words} · Catalog") };
    let page = Page::new(title, Section::Catalog, main)
        .status(found.as_ref().map_or_else(status_of, |_| StatusCode::OK));
    Ok(if is_behind { page.live(true) } else { page }.into())
}

fn results(found: &SearchResults, view: &View, page: usize) -> Markup {
    let query = &view.query;
    html! {
        @if let Some(fallback) = found.fallback.filter(|_| found.total > 0) {
            (notice(Severity::Warning, html! { p { (fallback.explanation()) ". " a href=(view.link(|query| query.is_exact = true)) { "Search exactly as typed" } } }))
        }
        @if !query.facets.is_empty() {
            nav.tabs aria-label="Chosen facets" {
                @for one in &query.facets {
                    a href=(view.link(|query| query.facets.retain(|other| other != one))) {
                        span.unseen { "Remove " } (capitalized(&one.0.to_string())) ": " bdi { (facet_label(one.0, &one.1)) } span aria-hidden="true" { " ×" }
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
                    nav.tabs aria-label="Sort by" {
                        @for &sort in Sort::VARIANTS {
                            a href=(view.link(|query| query.sort = sort)) aria-current=[(sort == query.sort).then_some("true")] { (sort_label(sort)) }
                        }
                    }
                    ol.card.hits { @for work in &found.works { (hit(work)) } }
                    (numbered_pager(page, (found.total as usize).div_ceil(WORKS_PER_PAGE), |page| view.address(Some(page))))
                }
                nav #facets .facets aria-label="Facets" {
                    h2 { "Narrow down" }
                    @for counts in &found.facets { (facet_list(counts, view, page)) }
                }
            }
        }
    }
}

fn facet_list(FacetCounts { facet, values }: &FacetCounts, view: &View, page: usize) -> Markup {
    let (facet, is_expanded) = (*facet, view.expanded == Some(*facet));
    let is_chosen = |value: &str| view.query.facets.iter().any(|it| it.0 == facet && it.1 == value);
    let shown = values.iter().take(if is_expanded { MORE_VALUES } else { FACET_VALUES });
    let mut shown = Vec::from_iter(shown.filter(|(value, _)| !is_chosen(value)));
    if facet == Facet::Decade {
        shown.sort_by_key(|(decade, _)| Reverse((decade.len(), decade)));
    }
    let toggled = View { expanded: (!is_expanded).then_some(facet), ..view.clone() };
    let toggle = toggled.address((page > 1).then(|| page.to_string()).as_deref());
    html! {
        @if !shown.is_empty() {
            h3 id={ "facet-" (facet) } { (capitalized(&facet.to_string())) }
            ul {
                @for (value, count) in shown {
                    li { a href=(view.link(|query| query.facets.push((facet, value.clone())))) { bdi { (facet_label(facet, value)) } " " span.count { (number(*count)) } } }
                }
                @if values.len() > FACET_VALUES {
                    li { a.toggle href={ (toggle) "#facet-" (facet) } { (if is_expanded { "Fewer" } else { "More" }) span.unseen { " values of " (facet) } } }
                }
            }
        }
    }
}

fn sort_label(sort: Sort) -> String {
    if sort == Sort::Date { "Newest".into() } else { humanize(sort) }
}

fn facet_label(facet: Facet, value: &str) -> String {
    match facet {
        Facet::Type => humanize(value),
        Facet::Language => language_name(value).to_owned(),
        _ => value.to_owned(),
    }
}

/// Each of a field's values keeps its own direction, as one may be Hebrew and the next romanized.
fn isolated(values: &str) -> Markup {
    let mut pieces = Vec::<String>::new();
    for piece in values.split("; ") {
        match pieces.last_mut() {
            // " ; " is punctuation within a value.
            Some(last) if last.ends_with(' ') => last.extend(["; ", piece]),
            _ => pieces.push(piece.to_owned()),
        }
    }
    html! { @for (at, piece) in pieces.iter().enumerate() { @if at > 0 { "; " } bdi { (piece) } } }
}

fn imprint(title: &TitleHit) -> Markup {
    let languages = Vec::from_iter(title.language.split("; ").map(language_name)).join(", ");
    let parts = [&title.publisher, &title.date, &languages].into_iter().filter(|it| !it.is_empty());
    html! { @for (at, part) in parts.enumerate() { @if at > 0 { " · " } (isolated(part)) } }
}

fn title_link(title: &TitleHit) -> Markup {
    html! { a href=(record_address(&title.id)) { bdi { (if title.title.is_empty() { "(No title)" } else { &title.title }) } } }
}

fn hit(WorkHit { work_id, best, editions, edition_count, .. }: &WorkHit) -> Markup {
    html! {
        li {
            h3.title { (title_link(best)) }
            @if !best.original_title.is_empty() { p.original-title { (isolated(&best.original_title)) } }
            p { (isolated(&best.creator)) }
            p.muted { (imprint(best)) }
            p.tags {
                @if !best.r#type.is_empty() { span { (humanize(&best.r#type)) } }
                @for member in best.members.iter().take(IDS_SHOWN) { span.id { (member) } }
                @if best.members.len() > 1 { span.busy { (best.members.len()) " records merged" } }
            }
            @if *edition_count > 1 {
                details.editions {
                    summary { (counted(edition_count - 1, "more edition")) }
                    ul {
                        @for edition in editions {
                            li {
                                (title_link(edition)) " "
                                @if !edition.original_title.is_empty() { (isolated(&edition.original_title)) " " }
                                span.muted { (imprint(edition)) } " " span.id.muted { (edition.id) }
                            }
                        }
                        @if let Some(work) = work_id { li { a href=(record_address(work)) { "All editions of this work" } } }
                    }
                }
            }
        }
    }
}
