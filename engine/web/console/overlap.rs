//! Which libraries hold the same titles or works: counts, a matrix of pairs, and the lists behind them.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use maud::{Markup, html};
use strum::VariantArray;

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
    reply::Reply,
};
use crate::catalog::overlap::{
    FEW, Filter, Holder, LibraryCounts, Listed, Overlap, Question, Summary, Unit,
};

const LINES_PER_PAGE: usize = 50;
/// A matrix grows with the square of this.
const MAX_IN_MATRIX: usize = 40;
/// As many as the stylesheet has.
const SHADES: u64 = 5;

fn question(context: &RequestContext) -> Result<Question> {
    let fields = context.request.fields.iter().filter(|(name, _)| name != "page");
    Ok(Question::from_fields(fields)?)
}

fn link(path: &str, question: &Question) -> String {
    address(path, question.fields().iter().map(|(name, value)| (*name, value.as_str())))
}

fn list_link(question: &Question, held_by: &[&str], limits: [Option<usize>; 2]) -> String {
    let ([at_least, at_most], held_by) = (limits, held_by.iter().map(|name| (*name).to_owned()));
    let filter = Filter { held_by: held_by.collect(), at_least, at_most };
    link("/overlap/list", &Question { filter, ..question.clone() })
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let (question, site) = (question(context)?, context.site);
    let summary = context.store.read(|store| Overlap::read(&question, site, store))?.summary();
    let Question { by, of, .. } = question;
    let about = "What each library alone holds, and what it shares. Each count leads to its list.";
    let download =
        html! { a.button href=(link("/overlap/list.csv", &question)) { "Download all as CSV" } };
    let main = html! {
        (heading(&[], "Overlap", about, download))
        .choices {
            nav.tabs aria-label="What is compared" {
                @for &other in Unit::VARIANTS {
                    a href=(link("/overlap", &Question { of: other, ..question.clone() })) aria-current=[(other == of).then_some("page")] { (humanize(other)) }
                }
            }
            nav.tabs aria-label="What counts as a library" {
                @for &other in Holder::VARIANTS {
                    a href=(link("/overlap", &Question { by: other, ..question.clone() })) aria-current=[(other == by).then_some("page")] { "By " (other) }
                }
            }
        }
        @if summary.libraries.is_empty() {
            (empty("The catalog is empty", html! { "Libraries appear here after " a href="/" { "their pipes" } " have run." }))
        } @else {
            (counts(&summary, &question))
            p.footnote { "Different " (of) " in all: " (number(summary.total)) "." }
            @if summary.libraries.len() > 1 { (matrix(&summary, &question)) }
        }
    };
    Ok(Page::new("Overlap", Section::Overlap, main).into())
}

fn counts(summary: &Summary, question: &Question) -> Markup {
    let headings = [
        humanize(summary.by),
        format!("#{}", humanize(summary.of)),
        "#Only here".into(),
        format!("#Held by 2 or {FEW}"),
        format!("#Held by {} or more", FEW + 1),
    ];
    let row = |LibraryCounts { library, held, unique, few, many }: &LibraryCounts| {
        let cells = [
            (*held, [None, None]),
            (*unique, [None, Some(1)]),
            (*few, [Some(2), Some(FEW)]),
            (*many, [Some(FEW + 1), None]),
        ];
        html! {
            tr {
                th.prose scope="row" { bdi { (library) } }
                @for ((count, limits), label) in cells.into_iter().zip(&headings[1..]) {
                    @if count == 0 { (count_cell(label, 0)) } @else {
                        td.count data-label=(label.trim_start_matches('#')) { a href=(list_link(question, &[library], limits)) { (number(count)) } }
                    }
                }
            }
        }
    };
    let rows = html! { @for library in &summary.libraries { (row(library)) } };
    table("Libraries", &headings.each_ref().map(String::as_str), rows)
}

fn matrix(summary: &Summary, question: &Question) -> Markup {
    let mut shown = Vec::from_iter(&summary.libraries);
    shown.sort_by_key(|library| Reverse(library.held));
    shown.truncate(MAX_IN_MATRIX);
    shown.sort_by_key(|library| &library.library);
    let pairs = summary.pairs.iter().map(|pair| ((&pair.a, &pair.b), pair.shared));
    let pairs = HashMap::from_iter(pairs);
    let cell = |own: &LibraryCounts, other: &String| {
        let name = &own.library;
        let shared = pairs.get(&(name.min(other), name.max(other))).copied().unwrap_or(0);
        let percent = match shared * 100 / own.held {
            0 => "<1%".to_owned(),
            percent => format!("{percent}%"),
        };
        html! {
            @if name == other { td.same {} } @else if shared == 0 { (count_cell(other, 0)) } @else {
                td.count.{ "shade-" ((shared * SHADES).div_ceil(own.held)) } data-label=(other) {
                    a href=(list_link(question, &[name, other], [None, None])) { (number(shared)) } " " small { (percent) }
                }
            }
        }
    };
    html! {
        h2 { (humanize(summary.of)) " that each pair shares" }
        .card.scroll role="region" aria-label="Pairs" tabindex="0" {
            table.matrix {
                thead { tr { th scope="col" { (humanize(summary.by)) } @for other in &shown { th.count scope="col" { bdi { (other.library) } } } } }
                tbody {
                    @for own in &shown {
                        tr { th.prose scope="row" { bdi { (own.library) } } @for other in &shown { (cell(own, &other.library)) } }
                    }
                }
            }
        }
        p.footnote {
            "A percentage is of the " (summary.of) " that the row's " (summary.by) " holds."
            @if shown.len() < summary.libraries.len() { " Only the " (MAX_IN_MATRIX) " largest are shown; " code { "bibpipe overlap" } " gives every pair." }
        }
    }
}

pub fn list(context: &mut RequestContext) -> Result<Reply> {
    let (question, site, page) = (question(context)?, context.site, context.page_number());
    let mut lines = Vec::new();
    let total = context.store.read(|store| {
        let overlap = Overlap::read(&question, site, store)?;
        let chosen = overlap.choose(&question.filter)?;
        let shown = chosen.chunks(LINES_PER_PAGE).nth(page - 1).unwrap_or_default();
        overlap.describe(shown, store, |line| {
            lines.push(line);
            Ok(())
        })?;
        Ok(chosen.len())
    })?;
    let Filter { held_by, at_least, at_most } = &question.filter;
    let title = match &held_by[..] {
        [] => humanize(question.of),
        names => format!("{} held by {}", humanize(question.of), names.join(" and ")),
    };
    let limits = match (at_least, at_most) {
        (_, Some(1)) => ", each in no other library".to_owned(),
        (Some(least), Some(most)) => format!(", each in {least} to {most} libraries"),
        (Some(least), None) => format!(", each in {least} or more libraries"),
        (None, Some(most)) => format!(", each in at most {most} libraries"),
        (None, None) => String::new(),
    };
    let about = format!("{} in all{limits}.", number(total as u64));
    let back = link("/overlap", &Question { filter: Filter::default(), ..question.clone() });
    let download =
        html! { a.button href=(link("/overlap/list.csv", &question)) { "Download as CSV" } };
    let own = link("/overlap/list", &question);
    let main = html! {
        (heading(&[(&back, "Overlap")], html! { bdi { (title) } }, about, download))
        @if lines.is_empty() { (empty("None", "Nothing in the catalog fits this list.")) } @else {
            (table(&title, &["Title", "Published", "Held by", "#Items"], html! { @for line in &lines { (list_row(line)) } }))
        }
        (numbered_pager(page, total.div_ceil(LINES_PER_PAGE), |page| format!("{own}&page={page}")))
    };
    Ok(Page::new(title, Section::Overlap, main).into())
}

fn list_row(line: &Listed) -> Markup {
    let published = [&line.publisher, &line.date].into_iter().filter(|part| !part.is_empty());
    html! {
        tr {
            th.prose scope="row" {
                a href=(record_address(&line.id)) { bdi { (if line.title.is_empty() { "(No title)" } else { &line.title }) } }
                @if !line.creator.is_empty() { br; small.muted { bdi { (line.creator) } } }
            }
            td.prose.muted { bdi { (Vec::from_iter(published.map(String::as_str)).join(" · ")) } }
            td.prose { bdi { (line.libraries.join(", ")) } }
            (count_cell("Items", line.items as u64))
        }
    }
}

pub fn download(context: &mut RequestContext) -> Result<Reply> {
    let (question, site, mut csv) = (question(context)?, context.site, Vec::new());
    context.store.read(|store| {
        Overlap::read(&question, site, store)?.write_csv(&question.filter, store, &mut csv)
    })?;
    Ok(Reply::Download { name: "overlap.csv".into(), body: csv.into() })
}
