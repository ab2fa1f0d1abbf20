//! Parses a record by its directory, or by its terminators where the directory is wrong.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use super::{ENTRY, FIELD_END, LEADER, LONGEST, RECORD_END, frame::frame, number, stated_length};
use crate::{
    formats::{TextEncoding, builder::Builder, encoding::as_utf8, marc8, piece::excerpt},
    model::Warnings,
    record::{MarcRecord, RawRecord, Tag},
};

/// Each field's tag, and its place in the data, without the terminator.
type Fields = Vec<(Tag, Range<usize>)>;

/// The record, and the holdings records joined to it.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, String> {
    let encoding = TextEncoding::of(raw)?;
    let mut records = Vec::with_capacity(1);
    let mut rest = raw.bytes.as_slice();
    while !rest.is_empty() {
        let bytes;
        (bytes, rest) = rest.split_at(frame(rest, true).unwrap_or(rest.len()));
        records.push(parse_one(bytes, encoding, warnings)?);
    }
    Ok(records)
}

fn parse_one(
    bytes: &[u8],
    stated: Option<TextEncoding>,
    warnings: &mut Warnings,
) -> Result<MarcRecord, String> {
    let body = bytes.strip_suffix(&[RECORD_END]).unwrap_or(bytes);
    let (leader, rest) =
        body.split_at_checked(LEADER).ok_or("the record ends inside its leader")?;
    let end = memchr(FIELD_END, rest).ok_or("the record ends inside its directory")?;
    let (directory, data) = (&rest[..end], &rest[end + 1..]);
    if body.len() == bytes.len() {
        if data.last() != Some(&FIELD_END) {
            return Err("the record is cut off".into());
        }
        warnings.add("the record terminator is missing", "");
    } else if bytes.len() > LONGEST {
        warnings.add("the record is longer than ISO 2709 allows", format!("{} bytes", bytes.len()));
    } else if stated_length(leader) != Some(bytes.len()) {
        let example = format!("{} for {}", excerpt(&leader[..5]), bytes.len());
        warnings.add("the leader gives the wrong length", example);
    }
    let fields = match by_directory(directory, data) {
        Some(fields) => fields,
        None => {
            let fields = by_terminators(directory, data)?;
            warnings.add("the directory is wrong, so fields were read by their terminators", "");
            fields
        }
    };
    let mut builder = Builder::new(fields.len(), data.len(), warnings);
    builder.leader(leader);
    add_fields(&mut builder, fields, data, stated, leader[9] == b'a')?;
    builder.finish()
}

fn add_fields(
    builder: &mut Builder<'_>,
    fields: Fields,
    data: &[u8],
    stated: Option<TextEncoding>,
    leader_says_unicode: bool,
) -> Result<(), String> {
    // Text is all but never valid UTF-8 by chance, so that outranks the leader.
    let may_be_utf8 = leader_says_unicode
        || stated
            .is_none_or(|stated| [TextEncoding::UTF_8, TextEncoding::MARC_8].contains(&stated));
    let Some(text) = as_utf8(data).filter(|_| may_be_utf8) else {
        let encoding = TextEncoding::for_marc(data, stated, leader_says_unicode, builder.warnings)?;
        for (tag, range) in fields {
            let text = encoding.decode(&data[range], builder.warnings);
            builder.field(tag, &text);
        }
        return Ok(());
    };
    let is_ascii = text.is_ascii();
    let says_marc8 = !leader_says_unicode && stated != Some(TextEncoding::UTF_8);
    if !is_ascii && says_marc8 {
        builder.warnings.add("the leader says MARC-8, but the text is UTF-8", "");
    }
    if !is_ascii && let Some(at) = memmem::find(data, b"\xC3\x83\xC2") {
        builder.warnings.add("the text seems to be encoded as UTF-8 twice", excerpt(&data[at..]));
    }
    // MARC-8 can write any script in bytes that are all ASCII.
    let is_marc8 = (is_ascii && says_marc8) || marc8::has_escape(data);
    if !is_marc8 {
        builder.all_from(&text);
    }
    for (tag, range) in fields {
        let field = text.get(range).ok_or("the directory points into a character")?;
        if is_marc8 && field.is_ascii() {
            let field = TextEncoding::MARC_8.decode(field.as_bytes(), builder.warnings);
            builder.field(tag, &field);
        } else {
            builder.field(tag, field);
        }
    }
    Ok(())
}

/// `None` unless every entry leads from one terminator to another, and they cover the data once.
fn by_directory(directory: &[u8], data: &[u8]) -> Option<Fields> {
    let (entries, []) = directory.as_chunks::<ENTRY>() else { return None };
    let mut fields = Vec::with_capacity(entries.len());
    let mut covered = 0;
    for entry in entries {
        let (length, start) = (number(&entry[3..7])?, number(&entry[7..])?);
        let end = start + length.checked_sub(1)?;
        if *data.get(end)? != FIELD_END || (start > 0 && data[start - 1] != FIELD_END) {
            return None;
        }
        covered += length;
        fields.push((Tag::parse(&entry[..3])?, start..end));
    }
    (covered <= data.len()).then_some(fields)
}

fn by_terminators(mut directory: &[u8], data: &[u8]) -> Result<Fields, String> {
    let is_open = data.last().is_some_and(|last| *last != FIELD_END);
    let ends: Vec<_> = memchr_iter(FIELD_END, data).chain(is_open.then_some(data.len())).collect();
    let listed = directory.len() / ENTRY;
    let mismatch =
        || format!("the directory lists {listed} fields, but the record has {}", ends.len());
    // Some writers let a length or start that is too great take a further digit.
    let is_widened = directory.len() != ends.len() * ENTRY;
    let mut fields = Vec::with_capacity(ends.len());
    let mut start = 0;
    for &end in &ends {
        let excess =
            |number: usize, digits: u32| (number.max(1).ilog10() + 1).saturating_sub(digits);
        let wider = if is_widened { excess(end + 1 - start, 4) + excess(start, 5) } else { 0 };
        let entry;
        (entry, directory) =
            directory.split_at_checked(ENTRY + wider as usize).ok_or_else(mismatch)?;
        let tag = Tag::parse(&entry[..3])
            .ok_or_else(|| format!("the directory has a bad tag: {:?}", excerpt(entry)))?;
        fields.push((tag, start..end));
        start = end + 1;
    }
    if directory.is_empty() { Ok(fields) } else { Err(mismatch()) }
}
