//! An inspection as figures, charts and tables.

use maud::{Markup, html};

use crate::{
    catalog::inspect::{FieldReport, Inspection, ValueCount, percent},
    web::console::markup::*,
};

const BARS: usize = 10;
const DECADES: usize = 14;
/// The CSV has the rest.
const MAX_FIELDS: usize = 1500;

pub fn about(found: &Inspection) -> String {
    let names =
        |counts: &[ValueCount]| Vec::from_iter(counts.iter().map(|it| &*it.value)).join(" and ");
    let parts = [
        (!found.formats.is_empty()).then(|| format!("Format {}", names(&found.formats))),
        (!found.encodings.is_empty()).then(|| format!("in {}", names(&found.encodings))),
        found.record_path.as_ref().map(|path| format!("with records at {path}")),
        found.normalization.as_ref().map(|set| format!("described by the rule set {set}")),
    ];
    capitalized(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

pub fn findings(found: &Inspection) -> Markup {
    let mut figures = vec![
        ("Records", found.records),
        ("With problems", found.with_problems),
        ("Unreadable", found.unreadable),
    ];
    figures.push(match &found.catalog {
        Some(catalog) if catalog.is_of_other_sources => ("In other sources too", catalog.found),
        Some(catalog) => ("In the catalog already", catalog.found),
        None => ("Marked as deleted", found.deletions),
    });
    let whole = found.readable();
    html! {
        @if let Some(damage) = found.damage() { (notice(Severity::Bad, html! { p { (with_code(&damage)) } })) }
        h2 { "Contents" }
        dl.figures { @for (label, count) in figures { div.zero[count == 0] { dt { (label) } dd { (number(count)) } } } }
        .charts {
            (chart("Types", &commonest(&found.types), whole))
            (chart("Languages", &commonest(&found.languages), whole))
            (chart("Decades", &latest(&found.decades), whole))
            @if let Some(catalog) = &found.catalog { (chart("Sources that have these titles", &commonest(&catalog.sources), catalog.compared)) }
        }
        h2 { "Fields that could be the id" }
        @if found.makes_ids { p.muted { "None is needed: the rule set makes an id for each component." } }
        @else if found.ids.is_empty() { p.muted { "No field tells the records apart." } } @else {
            (table("Ids", &["Field", "Example", "How well"], html! {
                @for id in &found.ids { tr { th scope="row" { code { (id.path) } } td.prose { bdi { (id.example) } } td { (capitalized(&id.text())) } } }
            }))
        }
        h2 { "Problems" }
        @if found.problems.is_empty() { p.muted { "No problems were found." } } @else {
            (table("Problems", &["Problem", "Kind", "#Records", "Examples"], html! {
                @for problem in &found.problems { tr {
                    th.prose scope="row" { (sentence(&problem.text)) }
                    td { code { (problem.kind) } }
                    (count_cell("Records", problem.records))
                    td.prose.values { @for example in problem.examples.iter().take(3) { bdi { (example.text()) } } }
                } }
            }))
        }
        @if !found.fields.is_empty() { (fields(found)) }
    }
}

fn folded(label: String, counts: &[ValueCount]) -> Option<ValueCount> {
    let records = counts.iter().map(|count| count.records).sum();
    (records > 0).then_some(ValueCount { value: label, records })
}

fn commonest(counts: &[ValueCount]) -> Vec<ValueCount> {
    let (shown, rest) = counts.split_at(counts.len().min(BARS));
    shown.iter().cloned().chain(folded(format!("{} more", rest.len()), rest)).collect()
}

fn latest(decades: &[ValueCount]) -> Vec<ValueCount> {
    let (earlier, shown) = decades.split_at(decades.len().saturating_sub(DECADES));
    folded("earlier".into(), earlier).into_iter().chain(shown.iter().cloned()).collect()
}

/// The number beside it says the same, so screen readers skip it.
fn bar(part: u64, whole: u64) -> Markup {
    let width = (part * 1000).div_ceil(whole.max(1)).min(1000);
    html! { svg.bar aria-hidden="true" viewBox="0 0 1000 1" preserveAspectRatio="none" { rect width=(width) height="1" {} } }
}

fn chart(title: &str, counts: &[ValueCount], whole: u64) -> Markup {
    let largest = counts.iter().map(|count| count.records).max().unwrap_or(0);
    html! {
        @if !counts.is_empty() {
            section.card {
                h3 { (title) }
                dl { @for count in counts {
                    dt { bdi { @for piece in count.value.split_inclusive('_') { (piece) @if piece.ends_with('_') { wbr; } } } }
                    dd { (bar(count.records, largest)) }
                    dd.count title=(percent(count.records, whole)) { (number(count.records)) }
                } }
            }
        }
    }
}

fn fields(found: &Inspection) -> Markup {
    let (whole, listed) = (found.readable(), &found.fields[..found.fields.len().min(MAX_FIELDS)]);
    let is_subfield = |field: &FieldReport| field.is_indicator() || field.path.contains('$');
    let share = |field: &FieldReport| {
        html! {
            (bar(field.records, whole))
            span.count { (percent(field.records, whole)) }
            span.count { (number(field.records)) }
        }
    };
    let values = |field: &FieldReport| {
        html! {
            span.values { @for value in &field.values { span { bdi { (value.value) } " " small.muted { (field.counted(value)) } } } }
        }
    };
    html! {
        h2 { "Fields" }
        p.muted { "The records that have each. Open one to see its parts and common values." }
        .card.coverage {
            @for family in listed.chunk_by(|_, next| is_subfield(next)) {
                @let field = &family[0];
                details {
                    summary { span { code { (field.path) } " " (field.name.as_deref().unwrap_or_default()) } (share(field)) }
                    @if !field.values.is_empty() { div { (values(field)) } }
                    @for part in &family[1..] { div { code { (part.path) } (share(part)) (values(part)) } }
                }
            }
        }
        @if found.fields.len() > MAX_FIELDS { p.footnote { "The CSV has the other fields." } }
        @if found.fields_left_out { p.footnote { "Some fields were too many, or nested too deep, to be counted." } }
    }
}
