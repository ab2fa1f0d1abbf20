//! Holdings, items and links as fields of the MARC 21 Holdings format, each with its source in $5.

use foldhash::{HashMap, HashSet};

use super::Subfields;
use crate::{
    publish::view::Member,
    record::{HOLDINGS_TAGS, Holding, MarcRecord, Tag},
};

pub const LOCATION: Tag = Tag::of(b"852");
const LINK: Tag = Tag::of(b"856");
const SUMMARY: Tag = Tag::of(b"866");
const ITEM: Tag = Tag::of(b"876");

/// The subfields that are published of a record's own holdings fields. $x is the nonpublic note,
/// and an item's other notes often name a patron too.
fn listed_subfields(tag: Tag) -> Option<&'static str> {
    match &tag.bytes() {
        [b'8', b'5', b'2'..=b'5'] | [b'8', b'6', b'3'..=b'8'] => {
            Some("0238abcdefghijklmnopqstuvwyz")
        }
        [b'8', b'7', b'6'..=b'8'] => Some("038ahjlpt"),
        _ => None,
    }
}

/// Whether a member's fields with this tag give way to those that are made from all the members.
pub fn is_replaced(member: &Member) -> impl Fn(Tag) -> bool {
    let local = member.pnx.get(HOLDINGS_TAGS).filter_map(|tag| Tag::parse(tag.as_bytes()));
    let local = Vec::from_iter(local);
    move |tag| tag == LINK || listed_subfields(tag).is_some() || local.contains(&tag)
}

/// Says whether the record had any items.
pub fn remove_items(record: &mut MarcRecord) -> bool {
    let before = record.fields().len();
    record.retain(|field| !(ITEM..=Tag::of(b"878")).contains(&field.tag));
    record.fields().len() < before
}

/// A link that several members give in the same words is written once, with a $5 for each source.
pub fn add_links(members: &[(&Member, &MarcRecord)], merged: &mut MarcRecord) {
    let mut links: Vec<([u8; 2], Subfields, Vec<&str>)> = Vec::new();
    let mut positions = HashMap::<String, usize>::default();
    for (member, own) in members {
        let given = own.tagged(LINK).map(|field| {
            let kept = Subfields::of(field, |code| "237adfqsuyz".contains(code));
            (field.indicators.unwrap_or(*b"4 "), kept)
        });
        let addresses = own.tagged(LINK).flat_map(|field| field.subfields());
        let mut seen = HashSet::from_iter(addresses.filter(|it| it.0 == 'u').map(|it| it.1));
        let of_holdings = member.holdings.iter().flat_map(|holding| &holding.links);
        let of_holdings = of_holdings.filter(|url| seen.insert(url.as_str())).map(|url| {
            let mut link = Subfields::default();
            link.add('u', [url]);
            (*b"4 ", link)
        });
        for (indicators, link) in given.chain(of_holdings).filter(|(_, link)| !link.0.is_empty()) {
            let position = *positions.entry(link.0.clone()).or_insert(links.len());
            if position == links.len() {
                links.push((indicators, link, Vec::new()));
            }
            let sources = &mut links[position].2;
            if !sources.contains(&member.id.source()) {
                sources.push(member.id.source());
            }
        }
    }
    for (indicators, mut link, sources) in links {
        merged.push(link.add('5', sources).field(LINK, indicators));
    }
}

/// Adds the member's holdings or, where its pipe reads none, the holdings fields of its own record.
pub fn add_holdings(member: &Member, own: &MarcRecord, merged: &mut MarcRecord) {
    let source = member.id.source();
    for (number, holding) in (1..).zip(member.holdings) {
        let link = match &holding.id {
            Some(id) => format!("({source}){id}"),
            None => format!("({source}){}-{number}", member.id.source_id()),
        };
        add_holding(holding, &link, merged);
    }
    for field in own.fields().filter(|_| member.holdings.is_empty()) {
        let Some(listed) = listed_subfields(field.tag) else { continue };
        let mut kept = Subfields::of(field, |code| listed.contains(code));
        if !kept.0.is_empty() {
            merged
                .push(kept.add('5', [source]).field(field.tag, field.indicators.unwrap_or(*b"  ")));
        }
    }
}

/// The statements and items follow their 852, and share its $0.
fn add_holding(holding: &Holding, link: &str, merged: &mut MarcRecord) {
    let mut push = |tag, indicators: &[u8; 2], fill: &dyn Fn(&mut Subfields)| {
        let mut subfields = Subfields::default();
        fill(subfields.add('0', [link]));
        merged.push(subfields.add('5', [&holding.source]).field(tag, *indicators));
    };
    push(LOCATION, b"  ", &|field| {
        field.add('a', [&holding.source]).add('b', &holding.library).add('c', &holding.location);
        field.add('h', &holding.call_number).add('v', &holding.library_name);
        field.add('w', &holding.location_name);
        field.add('y', holding.status.iter().map(ToString::to_string)).add('z', &holding.notes);
    });
    for summary in &holding.summary {
        push(SUMMARY, b" 0", &|field| _ = field.add('a', [summary]));
    }
    for item in &holding.items {
        push(ITEM, b"  ", &|field| {
            field.add('3', &item.volume).add('a', &item.id);
            field.add('j', item.status.iter().map(ToString::to_string)).add('p', &item.barcode);
            field.add('t', &item.copy).add('v', &item.call_number).add('y', &item.item_type);
            field.add('z', &item.notes);
        });
    }
}
