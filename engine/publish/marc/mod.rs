//! The MARC 21 record of a title: its preferred member's, with what only the others have.

mod crosswalk;
mod holdings;

use anyhow::{Context, Result};
use foldhash::HashSet;
use rayon::prelude::*;

pub use self::{
    crosswalk::{CrosswalkSettings, Crosswalks},
    holdings::remove_items,
};
use super::view::{Member, TitleView, source_record};
use crate::{
    record::{Field, MarcRecord, Pnx, SUBFIELD_MARK, SourceRecord, Tag},
    store::Store,
};

pub const CONTROL_NUMBER: Tag = Tag::of(b"001");
const SYSTEM_NUMBER: Tag = Tag::of(b"035");

/// Where the preferred member has no field of a kind, those of the next member that has are taken.
const BORROWED: [fn(&[u8; 3]) -> bool; 11] = [
    |tag| tag == b"010",
    |tag| tag == b"020",
    |tag| tag == b"022",
    |tag| tag == b"050",
    |tag| tag == b"082",
    |tag| tag == b"250",
    |tag| tag == b"300",
    |tag| matches!(tag, b"440" | b"490" | b"800" | b"810" | b"811" | b"830"),
    |tag| tag == b"505",
    |tag| tag == b"520",
    // 69X is for a library's own use.
    |tag| matches!(tag, [b'6', b'0'..=b'8', _]),
];

/// A data field that is being put together.
#[derive(Default)]
struct Subfields(String);

impl Subfields {
    /// A control character could end the subfield, or the record.
    fn add<V: AsRef<str>>(&mut self, code: char, values: impl IntoIterator<Item = V>) -> &mut Self {
        for value in values.into_iter().filter(|value| !value.as_ref().is_empty()) {
            self.0.extend([SUBFIELD_MARK, code]);
            let value = value.as_ref();
            match value.bytes().any(|byte| byte.is_ascii_control()) {
                true => self.0.push_str(&value.replace(|c: char| c.is_ascii_control(), " ")),
                false => self.0.push_str(value),
            }
        }
        self
    }

    fn of(field: Field, mut is_kept: impl FnMut(char) -> bool) -> Self {
        let mut kept = Self::default();
        for (code, value) in field.subfields().filter(|(code, _)| is_kept(*code)) {
            kept.add(code, [value]);
        }
        kept
    }

    fn field(&self, tag: Tag, indicators: [u8; 2]) -> Field<'_> {
        Field { tag, indicators: Some(indicators), text: &self.0 }
    }
}

pub fn is_unimarc(pnx: &Pnx) -> bool {
    pnx.first("control.sourceformat").is_some_and(|format| format.contains("UNIMARC"))
}

/// Calls `make` with the stored records of each title's members, in the members' order.
fn with_sources<T: Send>(
    titles: &[TitleView],
    store: &mut Store,
    make: impl Fn(&TitleView, Vec<SourceRecord>) -> T + Sync,
) -> Result<Vec<T>> {
    let members = titles.iter().flat_map(|title| &title.members);
    let keys = Vec::from_iter(members.map(|member| member.key));
    let (sources, edits) = store.read(|store| Ok((store.sources(&keys)?, store.edits(&keys)?)))?;
    let unpacker = store.unpacker()?;
    let stored = |member: &Member| {
        // It was deleted since its title was read, so the change feed lists it again.
        let Some(edited) = edits.get(&member.key) else {
            return Ok(SourceRecord::Rows(Vec::new()));
        };
        let source = sources.get(&member.key).with_context(|| {
            format!("the catalog has lost the source of {}; run `bibpipe check`", member.id)
        })?;
        source_record(source, edited.as_ref(), &unpacker)
    };
    let made = titles
        .par_iter()
        .map(|title| Ok(make(title, title.members.iter().map(stored).collect::<Result<_>>()?)));
    made.collect()
}

/// Each lone record's own MARC 21 or UNIMARC, if it came as one of them.
pub fn own_records(records: &[TitleView], store: &mut Store) -> Result<Vec<Option<MarcRecord>>> {
    with_sources(records, store, |_, mut sources| match sources.pop() {
        Some(SourceRecord::Marc(marc)) => Some(marc),
        _ => None,
    })
}

/// In the order of `titles`.
pub fn title_records(
    titles: &[TitleView],
    crosswalks: &Crosswalks,
    store: &mut Store,
) -> Result<Vec<MarcRecord>> {
    with_sources(titles, store, |title, sources| title_record(title, sources, crosswalks))
}

/// The same for a search engine, which gets a converted record only if that has copies to show.
/// Otherwise it says no more than the PNX.
pub fn with_indexed_records<T: Send>(
    titles: &[TitleView],
    crosswalks: &Crosswalks,
    store: &mut Store,
    make: impl Fn(&TitleView, Option<MarcRecord>) -> T + Sync,
) -> Result<Vec<T>> {
    with_sources(titles, store, |title, sources| {
        let members = || title.members.iter().zip(&sources);
        let is_marc21 = |(member, source): (&Member, &SourceRecord)| {
            matches!(source, SourceRecord::Marc(_)) && !is_unimarc(member.pnx)
        };
        let has_copies = |(member, source): (&Member, &SourceRecord)| {
            !member.holdings.is_empty()
                || matches!(source, SourceRecord::Marc(marc) if marc.tagged(holdings::LOCATION).next().is_some())
        };
        let is_wanted = members().take(1).any(is_marc21) || members().any(has_copies);
        make(title, is_wanted.then(|| title_record(title, sources, crosswalks)))
    })
}

fn title_record(
    title: &TitleView,
    sources: Vec<SourceRecord>,
    crosswalks: &Crosswalks,
) -> MarcRecord {
    let as_marc21 = |(member, source): (&Member, SourceRecord)| match source {
        SourceRecord::Marc(record) if !is_unimarc(member.pnx) => record,
        source => crosswalks.convert(member, source),
    };
    let own = Vec::from_iter(title.members.iter().zip(sources).map(as_marc21));
    merge(&Vec::from_iter(title.members.iter().zip(&own)))
}

fn merge(members: &[(&Member, &MarcRecord)]) -> MarcRecord {
    let Some(((member, preferred), others)) = members.split_first() else {
        return MarcRecord::new(b"");
    };
    let (fields, bytes) = (preferred.fields().len() + 8, preferred.text_length() + 256);
    let mut merged = MarcRecord::with_capacity(preferred.leader().as_bytes(), fields, bytes);
    let is_replaced = holdings::is_replaced(member);
    let described = preferred.fields().filter(|field| !is_replaced(field.tag));
    let (before, after): (Vec<_>, Vec<_>) =
        described.partition(|field| field.tag < holdings::LOCATION);
    before.into_iter().for_each(|field| merged.push(field));
    add_numbers(members, &mut merged);
    for is_of_kind in BORROWED {
        let has = |record: &MarcRecord| record.fields().any(|field| is_of_kind(&field.tag.bytes()));
        let lender = others.iter().find(|(_, record)| !has(preferred) && has(record));
        let fields = lender.into_iter().flat_map(|(_, record)| record.fields());
        for field in fields.filter(|field| is_of_kind(&field.tag.bytes())) {
            // $6 and $8 link to fields that stay behind.
            let kept = Subfields::of(field, |code| !matches!(code, '6' | '8'));
            merged.insert(kept.field(field.tag, field.indicators.unwrap_or(*b"  ")));
        }
    }
    holdings::add_links(members, &mut merged);
    members.iter().for_each(|(member, own)| holdings::add_holdings(member, own, &mut merged));
    after.into_iter().for_each(|field| merged.push(field));
    merged
}

/// A 035 for each member's id, and for each number that only another member has.
fn add_numbers(members: &[(&Member, &MarcRecord)], merged: &mut MarcRecord) {
    fn numbers(record: &MarcRecord) -> impl Iterator<Item = String> {
        record.tagged(SYSTEM_NUMBER).filter_map(|field| field.subfield('a')).map(str::to_owned)
    }
    let mut seen = HashSet::from_iter(numbers(merged));
    // Without its agency, a number means something only in its own library.
    let theirs = members.iter().flat_map(|(_, own)| numbers(own)).filter(|it| it.starts_with('('));
    let ids = members.iter().map(|(it, _)| format!("({}){}", it.id.source(), it.id.source_id()));
    for number in theirs.chain(ids).filter(|number| seen.insert(number.clone())) {
        merged.insert(Subfields::default().add('a', [number]).field(SYSTEM_NUMBER, *b"  "));
    }
}

/// Makes `id` the record's 001. The 003 goes, as it names the agency of the old number.
pub fn set_control_number(record: &mut MarcRecord, id: &str) {
    record.retain(|field| field.tag != CONTROL_NUMBER && field.tag != Tag::of(b"003"));
    record.insert(Field { tag: CONTROL_NUMBER, indicators: None, text: id });
}
