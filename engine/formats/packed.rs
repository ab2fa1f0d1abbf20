//! The form in which edited MARC records are stored. It holds any record exactly.

use crate::model::Reason;
use crate::record::{Field, MarcRecord, Tag};

/// A version, the leader, and each field's tag, indicators and text. Catalogs hold this, so a
/// change needs a new version.
type Packed<'a> = (u8, &'a str, Vec<([u8; 3], Option<[u8; 2]>, &'a str)>);

const VERSION: u8 = 1;

pub fn pack_marc(record: &MarcRecord) -> Vec<u8> {
    let fields = record.fields().map(|field| (field.tag.bytes(), field.indicators, field.text));
    let packed: Packed<'_> = (VERSION, record.leader(), fields.collect());
    postcard::to_stdvec(&packed).expect("plain values always serialize")
}

pub fn unpack_marc(bytes: &[u8]) -> Result<MarcRecord, Reason> {
    let unreadable = || Reason::from("the stored MARC record can't be read");
    let Ok((VERSION, leader, fields)) = postcard::from_bytes::<Packed<'_>>(bytes) else {
        return Err(unreadable());
    };
    let mut record = MarcRecord::with_capacity(leader.as_bytes(), fields.len(), bytes.len());
    for (tag, indicators, text) in fields {
        record.push(Field { tag: Tag::parse(&tag).ok_or_else(unreadable)?, indicators, text });
    }
    Ok(record)
}
