//! Parses a record by its directory, or by its terminators where the directory is wrong.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem};

use super::{
    ENTRY, FIELD_END, LEADER, MAX_RECORD_BYTES, RECORD_END, frame::frame, number, stated_length,
};
use crate::{
    formats::{TextEncoding, builder::Builder, encoding::as_utf8, limits, marc8, outcome::excerpt},
    model::{Reason, Warnings},
    record::{MarcRecord, RawRecord, Tag},
};

/// Each field's tag, and its place in the data, without the terminator.
type Fields = Vec<(Tag, Range<usize>)>;

/// The record, and the holdings records joined to it.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    limits::check_marc_parts(&raw.bytes, b"\x1E\x1F")?;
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
) -> Result<MarcRecord, Reason> {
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
    } else if bytes.len() > MAX_RECORD_BYTES {
        warnings.add("the record is longer than ISO 2709 allows", format!("{} bytes", bytes.len()));
    } else if stated_length(leader) != Some(bytes.len()) {
        let example = format!("{} for {}", excerpt(&leader[..5]), bytes.len());
        warnings.add("the leader gives the wrong length", example);
    }
    let mut fields = match by_directory(directory, data) {
        Some(fields) => fields,
        None => {
            let fields = by_terminators(directory, data)?;
            warnings.add("the directory is wrong, so fields were read by their terminators", "");
            fields
        }
    };
    let has_strays = memchr_iter(FIELD_END, data).count() > fields.len();
    let clean = has_strays.then(|| without_strays(&mut fields, data, warnings));
    let data = clean.as_deref().unwrap_or(data);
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
) -> Result<(), Reason> {
    // Text is almost never valid UTF-8 by chance, so that overrides the leader.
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
        builder.check_nfc_once(&text);
    }
    for (tag, range) in fields {
        let field = text.get(range).ok_or("the directory points into the middle of a character")?;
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

/// Matches directory entries to fields in order. If there are extra terminators, the entries'
/// lengths decide.
fn by_terminators(directory: &[u8], data: &[u8]) -> Result<Fields, Reason> {
    let is_open = data.last().is_some_and(|last| *last != FIELD_END);
    let ends: Vec<_> = memchr_iter(FIELD_END, data).chain(is_open.then_some(data.len())).collect();
    let (entries, rest) = directory.as_chunks::<ENTRY>();
    let fields = one_each(directory, &ends).or_else(|| by_lengths(entries, data, &ends));
    fields.ok_or_else(|| match (rest.len(), entries.len(), ends.len()) {
        (0, listed, found) if listed != found => {
            format!("the directory lists {listed} fields, but the record has {found}").into()
        }
        _ => Reason::new("the directory is garbled", format!("{:?}", excerpt(directory))),
    })
}

fn one_each(mut directory: &[u8], ends: &[usize]) -> Option<Fields> {
    // Some programs write an extra digit when a length or offset doesn't fit.
    let is_widened = directory.len() != ends.len() * ENTRY;
    let excess = |number: usize, digits: u32| (number.max(1).ilog10() + 1).saturating_sub(digits);
    let mut fields = Vec::with_capacity(ends.len());
    let mut start = 0;
    for &end in ends {
        let wider = if is_widened { excess(end + 1 - start, 4) + excess(start, 5) } else { 0 };
        let entry;
        (entry, directory) = directory.split_at_checked(ENTRY + wider as usize)?;
        fields.push((Tag::parse(&entry[..3])?, start..end));
        start = end + 1;
    }
    directory.is_empty().then_some(fields)
}

/// A field may be longer than its entry says only as far as recoding its accents explains.
fn by_lengths(entries: &[[u8; ENTRY]], data: &[u8], ends: &[usize]) -> Option<Fields> {
    let mut ends = ends.iter().copied();
    let mut fields = Vec::with_capacity(entries.len());
    let mut start = 0;
    for entry in entries {
        let stated_end = start + number(&entry[3..7])?.checked_sub(1)?;
        let end = ends.find(|end| *end >= stated_end)?;
        let beyond_ascii = data[start..end].iter().filter(|byte| !byte.is_ascii()).count();
        (end - stated_end <= beyond_ascii).then_some(())?;
        fields.push((Tag::parse(&entry[..3])?, start..end));
        start = end + 1;
    }
    ends.next().is_none().then_some(fields)
}

/// The data without terminators inside fields, or the indicators that follow them.
fn without_strays(fields: &mut Fields, data: &[u8], warnings: &mut Warnings) -> Vec<u8> {
    let mut clean = Vec::with_capacity(data.len());
    for (tag, range) in fields {
        let start = clean.len();
        for (index, part) in data[range.clone()].split(|byte| *byte == FIELD_END).enumerate() {
            if index == 1 {
                warnings.add("a field has a terminator inside it", tag.as_str());
            }
            match part {
                _ if index == 0 => clean.extend(part),
                [_, _, 0x1F, ..] => clean.extend(&part[2..]),
                _ => clean.extend(b" ".iter().chain(part)),
            }
        }
        *range = start..clean.len();
        clean.push(FIELD_END);
    }
    clean
}
