//! The Review section: the queue, the decisions made, and how accurate matching is.

pub mod accuracy;
pub mod decisions;
pub mod queue;

use anyhow::Result;
use maud::{Markup, html};
use serde::de::DeserializeOwned;

use super::{
    context::RequestContext,
    layout::{Page, Section},
    markup::*,
};
use crate::{
    catalog::review::comparison::Row,
    model::{Place, RecordId, yaml::Node},
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tab {
    Queue,
    Decisions,
    Accuracy,
}

impl Tab {
    fn link(self) -> (&'static str, &'static str) {
        match self {
            Self::Queue => ("/review", "Queue"),
            Self::Decisions => ("/review/decisions", "Decisions"),
            Self::Accuracy => ("/review/accuracy", "Accuracy"),
        }
    }

    fn page(self, about: &str, actions: Markup, content: Markup) -> Page {
        let main = html! {
            (heading(&[], "Review", about, actions))
            nav.tabs aria-label="Review" {
                @for tab in [Self::Queue, Self::Decisions, Self::Accuracy] {
                    a href=(tab.link().0) aria-current=[(tab == self).then_some("page")] { (tab.link().1) }
                }
            }
            (content)
        };
        Page::new(format!("Review: {}", self.link().1), Section::Review, main)
    }
}

/// A field that holds one of an enum's names.
fn named<T: DeserializeOwned>(context: &RequestContext, name: &'static str) -> Result<T> {
    Ok(Node::from_text(context.field(name), Place::whole(name)).read()?)
}

fn compare_address(a: &RecordId, b: &RecordId) -> String {
    address("/explain", [("a", a.as_str()), ("b", b.as_str())])
}

/// Two records, field by field.
pub fn comparison(pair: [&RecordId; 2], rows: &[Row]) -> Markup {
    html! {
        .card.comparison {
            table aria-label="The two records" {
                thead { tr {
                    td {}
                    @for (letter, id) in ["A", "B"].iter().zip(pair) { th scope="col" { (letter) " " (record_link(id)) } }
                } }
                tbody {
                    @for row in rows {
                        tr.differs[row.differs()] {
                            th scope="row" { (row.label) @if row.differs() { span.unseen { " (differs)" } } }
                            @for (letter, side) in ["A", "B"].iter().zip(&row.sides) {
                                td.prose data-label=(letter) {
                                    @if side.is_empty() { span.muted { "None" } }
                                    bdi { @for phrase in side { @if phrase.differs { mark { (phrase.text) } } @else { (phrase.text) } " " } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
