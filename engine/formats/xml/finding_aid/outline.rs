//! Finds the collection and the components of a finding aid, without parsing their text.

use std::ops::Range;

use crate::{
    formats::{
        limits,
        outcome::excerpt,
        xml::scan::{Markup, MarkupKind},
    },
    model::Reason,
};

/// A unit of description: the collection, or a component.
pub struct Unit<'a> {
    /// `<archdesc>`, `<c>` or the like.
    pub tag: Markup<'a>,
    /// The collection's is the whole finding aid.
    pub range: Range<usize>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub parts: Vec<Part<'a>>,
}

impl<'a> Unit<'a> {
    pub fn parts_named(&self, name: &str) -> impl Iterator<Item = &Part<'a>> {
        self.parts.iter().filter(move |part| part.name.eq_ignore_ascii_case(name))
    }
}

/// An element that describes a unit.
pub struct Part<'a> {
    pub name: &'a str,
    pub xml: &'a str,
    pub is_in_did: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Unit,
    /// `<dsc>`, which holds components.
    List,
    Did,
    /// `<descgrp>`, which only groups notes.
    Group,
    Other,
}

struct Open<'a> {
    tag: Markup<'a>,
    role: Role,
    /// The unit that it is, or is in.
    unit: usize,
}

/// The units in the document's order, the collection first, with their parts of these names.
pub fn outline<'a>(xml: &'a str, part_names: &[&'a str]) -> Result<Vec<Unit<'a>>, Reason> {
    let (mut units, mut open) = (Vec::<Unit>::new(), Vec::<Open>::new());
    for tag in Markup::tags(xml.as_bytes()) {
        if tag.opens() {
            if open.len() == limits::DEPTH {
                return Err(format!("the XML is {}", limits::too_deep()).into());
            }
            let outer = open.last().map(|outer| (outer.role, outer.unit));
            let (outer_role, outer_unit) = outer.unwrap_or((Role::Other, 0));
            let role = role(tag.local_name(), outer_role, !units.is_empty());
            let mut unit = outer_unit;
            if role == Role::Unit {
                unit = add_unit(&mut units, tag, outer_unit)?;
            }
            open.push(Open { tag, role, unit });
        }
        if tag.kind == MarkupKind::Start {
            continue;
        }
        let closed = open.pop().filter(|closed| closed.tag.name() == tag.name());
        let Some(closed) = closed else { return Err(mismatch(xml, tag)) };
        let range = closed.tag.start..tag.end();
        let outer_role = open.last().map_or(Role::Other, |outer| outer.role);
        if closed.role == Role::Unit {
            units[closed.unit].range = range;
        } else if matches!(outer_role, Role::Unit | Role::Did | Role::Group)
            && let Some(&name) = part_names
                .iter()
                .find(|name| tag.local_name().eq_ignore_ascii_case(name.as_bytes()))
        {
            let part = Part { name, xml: &xml[range], is_in_did: outer_role == Role::Did };
            units[closed.unit].parts.push(part);
        }
    }
    if let Some(unclosed) = open.last() {
        let name = excerpt(unclosed.tag.name());
        return Err(Reason::new("bad XML", format!("<{name}> is never closed")));
    }
    units.first_mut().ok_or("the finding aid has no <archdesc>")?.range = 0..xml.len();
    Ok(units)
}

fn role(name: &[u8], outer: Role, has_collection: bool) -> Role {
    match (name, outer) {
        (b"archdesc", _) if !has_collection => Role::Unit,
        (b"c" | [b'c', b'0'..=b'9', b'0'..=b'9'], Role::Unit | Role::List) => Role::Unit,
        (b"dsc", _) if has_collection => Role::List,
        (b"did", Role::Unit) => Role::Did,
        (b"descgrp", Role::Unit | Role::Group) => Role::Group,
        _ => Role::Other,
    }
}

fn add_unit<'a>(units: &mut Vec<Unit<'a>>, tag: Markup<'a>, outer: usize) -> Result<usize, Reason> {
    let number = units.len();
    if number > limits::COMPONENTS {
        let limit = limits::COMPONENTS;
        return Err(format!("it has more than the limit of {limit} components").into());
    }
    let parent = units.get_mut(outer).map(|parent| {
        parent.children.push(number);
        outer
    });
    units.push(Unit { tag, range: 0..0, parent, children: Vec::new(), parts: Vec::new() });
    Ok(number)
}

fn mismatch(xml: &str, end: Markup<'_>) -> Reason {
    let line = memchr::memchr_iter(b'\n', &xml.as_bytes()[..end.start]).count() + 1;
    let name = excerpt(end.name());
    let detail = format!("</{name}> doesn't close the last open element, on line {line} of <ead>");
    Reason::new("bad XML", detail)
}
