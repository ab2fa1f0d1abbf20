//! The form in which edited MARC records are stored. It holds any record exactly.

use crate::model::Reason;
use crate::record::{Field, MarcRecord, SourceRecord, Tag};

/// A version, the leader, and each field's tag, indicators and text. Catalogs hold this, so a
/// change needs a new version.
type Packed<'a> = (u8, &'a str, Vec<([u8; 3], Option<[u8; 2]>, &'a str)>);

/// A version, some tags, and each field with one of them, after its position in the record.
type Patch<'a> = (u8, Vec<[u8; 3]>, Vec<(usize, [u8; 3], Option<[u8; 2]>, &'a str)>);

const VERSION: u8 = 1;
const PATCH_VERSION: u8 = 2;

fn unreadable() -> Reason {
    "the stored MARC record can't be read".into()
}

pub fn pack_marc(record: &MarcRecord) -> Vec<u8> {
    let fields = record.fields().map(|field| (field.tag.bytes(), field.indicators, field.text));
    let packed: Packed<'_> = (VERSION, record.leader(), fields.collect());
    postcard::to_stdvec(&packed).expect("plain values always serialize")
}

pub fn unpack_marc(bytes: &[u8]) -> Result<MarcRecord, Reason> {
    let Ok((VERSION, leader, fields)) = postcard::from_bytes::<Packed<'_>>(bytes) else {
        return Err(unreadable());
    };
    let mut record = MarcRecord::with_capacity(leader.as_bytes(), fields.len(), bytes.len());
    for (tag, indicators, text) in fields {
        record.push(Field { tag: Tag::parse(&tag).ok_or_else(unreadable)?, indicators, text });
    }
    Ok(record)
}

/// For a record that differs from its source only in the fields with these tags.
pub fn pack_patch(record: &MarcRecord, tags: &[Tag]) -> Vec<u8> {
    let fields = record.fields().enumerate().filter(|(_, field)| tags.contains(&field.tag));
    let fields = fields.map(|(at, field)| (at, field.tag.bytes(), field.indicators, field.text));
    let patch: Patch<'_> =
        (PATCH_VERSION, tags.iter().map(|tag| tag.bytes()).collect(), fields.collect());
    postcard::to_stdvec(&patch).expect("plain values always serialize")
}

/// Reads what [`pack_marc`] or [`pack_patch`] wrote. Only a patch needs the `source`.
pub fn unpack_edited(
    bytes: &[u8],
    source: impl FnOnce() -> anyhow::Result<SourceRecord>,
) -> anyhow::Result<MarcRecord> {
    if bytes.first() != Some(&PATCH_VERSION) {
        return unpack_marc(bytes).map_err(anyhow::Error::msg);
    }
    let (Ok((_, tags, fields)), SourceRecord::Marc(source)) =
        (postcard::from_bytes::<Patch<'_>>(bytes), source()?)
    else {
        anyhow::bail!(unreadable());
    };
    let mut record = MarcRecord::new(source.leader().as_bytes());
    let mut others = source.fields().filter(|field| !tags.contains(&field.tag.bytes()));
    for (position, tag, indicators, text) in fields {
        let above = position.saturating_sub(record.fields().len());
        others.by_ref().take(above).for_each(|field| record.push(field));
        let tag = Tag::parse(&tag).ok_or_else(|| anyhow::Error::msg(unreadable()))?;
        record.push(Field { tag, indicators, text });
    }
    others.for_each(|field| record.push(field));
    Ok(record)
}
