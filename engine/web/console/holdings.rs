//! The holdings of a record or a merged title, with their items.

use maud::{Markup, html};

use super::markup::*;
use crate::record::{Availability, Holding, Item};

/// A long serial has tens of thousands, which `show` and the API give in full.
const MOST_SHOWN: usize = 200;

pub fn holdings(holdings: &[Holding]) -> Markup {
    let rows = html! {
        @for holding in holdings.iter().take(MOST_SHOWN) {
            tr {
                th.prose scope="row" { bdi { (holding.library_label().unwrap_or_default()) } " " span.id.muted { (holding.source) } }
                td.prose { bdi { (holding.location_label().unwrap_or_default()) } }
                td.prose { bdi { (holding.call_number.as_deref().unwrap_or_default()) } }
                td.prose {
                    @for line in holding.summary.iter().chain(&holding.notes).chain(&holding.links) { div { bdi { (line) } } }
                    (items(&holding.items))
                }
                td { (availability(holding.availability())) }
            }
        }
    };
    html! {
        @if !holdings.is_empty() {
            h2 { "Holdings" }
            (table("Holdings", &["Library", "Location", "Call number", "Has", "Status"], rows))
            (rest(holdings.len()))
        }
    }
}

fn items(items: &[Item]) -> Markup {
    html! {
        @if !items.is_empty() {
            details open[items.len() <= 5] {
                summary { (counted(items.len() as u64, "item")) }
                @for item in items.iter().take(MOST_SHOWN) { div { bdi { (item.describe()) } } }
                (rest(items.len()))
            }
        }
    }
}

fn rest(count: usize) -> Markup {
    html! { @if count > MOST_SHOWN { p.muted { "And " (number((count - MOST_SHOWN) as u64)) " more." } } }
}

fn availability(availability: Availability) -> Markup {
    let severity = match availability {
        Availability::Available => Severity::Good,
        Availability::CheckHoldings => Severity::Quiet,
        Availability::Unavailable => Severity::Warning,
    };
    badge(severity, humanize(<&str>::from(availability)))
}
