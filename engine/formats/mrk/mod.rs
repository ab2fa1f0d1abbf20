//! MarcEdit's mnemonic text: one field a line, as in `=245  10$aThe river atlas`.

mod mnemonics;

use std::fmt::Write;

use super::{
    ReadSettings, TextEncoding,
    builder::{Builder, is_local},
    emitter::Emitter,
    encoding::as_utf8,
    input::Input,
    limits,
    outcome::{ReadResult, excerpt},
};
use crate::{
    model::{Reason, Warnings},
    record::{Format, MarcRecord, RawRecord, SUBFIELD_MARK, Tag},
};

pub fn is_field_line(line: &[u8]) -> bool {
    matches!(line, [b'=', a, b, c, b' ', ..] if [a, b, c].iter().all(|c| c.is_ascii_alphanumeric()))
}

/// Some programs give the leader the tag 000. One with subfields is a mistyped field.
fn is_leader_line(line: &[u8]) -> bool {
    match line.split_at_checked(4) {
        Some((b"=000", rest)) => !rest.iter().take(8).any(|byte| *byte == b'$'),
        Some((start, _)) => start.eq_ignore_ascii_case(b"=LDR"),
        None => false,
    }
}

/// A record ends at the next leader. Where records have no leader, it ends at an empty line.
pub fn split(
    input: &mut Input<'_>,
    settings: &ReadSettings,
    emitter: &mut Emitter<'_>,
) -> ReadResult {
    while input.skip_padding()?.is_some() {
        let offset = input.offset();
        let mut end = input.line_end(0)?;
        let mut has_leader = is_leader_line(input.window());
        let (mut after_gap, mut has_id) = (false, input.window().starts_with(b"=001"));
        let mut next = end;
        loop {
            let start = next;
            next = input.line_end(start)?;
            let line = &input.window()[start..next];
            let line = line.strip_prefix(super::input::BYTE_ORDER_MARK).unwrap_or(line);
            let (is_leader, is_id) = (is_leader_line(line), line.starts_with(b"=001"));
            if line.is_empty()
                || (is_leader && has_leader)
                || (after_gap && (!has_leader || (is_id && has_id)))
            {
                break;
            }
            after_gap = line.iter().all(|byte| super::input::is_padding(*byte));
            if !after_gap {
                end = next;
            }
            has_leader |= is_leader;
            has_id |= is_id;
        }
        let (bytes, encoding) = (input.cut(end), settings.label());
        emitter
            .record(RawRecord { format: Format::Mrk, encoding, envelope: None, bytes }, offset)?;
    }
    Ok(())
}

/// The record, and the holdings records joined to it.
pub fn parse(raw: &RawRecord, warnings: &mut Warnings) -> Result<Vec<MarcRecord>, Reason> {
    limits::check_marc_parts(&raw.bytes, b"=$\x1F")?;
    let stated = TextEncoding::of(raw)?;
    let text = match as_utf8(&raw.bytes) {
        Some(text) if stated.is_none() => text,
        _ if stated == Some(TextEncoding::UTF_8) => super::encoding::text_of(raw, warnings)?,
        _ => TextEncoding::for_marc(&raw.bytes, stated, false, warnings)?
            .decode(&raw.bytes, warnings),
    };
    let mut records: Vec<Vec<(Tag, String)>> = vec![Vec::new()];
    let mut has_leader = false;
    for line in text.split(['\n', '\r']).filter(|line| !line.trim().is_empty()) {
        let line = if line.trim_start().starts_with('=') { line.trim_start() } else { line };
        let is_leader = is_leader_line(line.as_bytes());
        if is_leader && has_leader {
            records.push(Vec::new());
        }
        has_leader |= is_leader;
        let Some(fields) = records.last_mut() else { continue };
        let tag = line.strip_prefix('=').and_then(|rest| Tag::parse(rest.as_bytes().get(..3)?));
        match (tag, fields.last_mut()) {
            (Some(tag), _) if line.len() == 4 || is_field_line(line.as_bytes()) => {
                let rest = &line[4..];
                let value = rest.strip_prefix("  ").or(rest.strip_prefix(' ')).unwrap_or(rest);
                fields.push((if is_leader { Tag::of(b"LDR") } else { tag }, value.into()));
            }
            // MARCMaker wraps long fields.
            (None, Some((_, value))) if !line.starts_with('=') => {
                if !value.ends_with(' ') && !line.starts_with([' ', '$']) {
                    value.push(' ');
                }
                value.push_str(line);
            }
            _ => {
                let line = excerpt(line.as_bytes());
                return Err(format!("{line:?} is not a field, such as \"=245  10$aTitle\"").into());
            }
        }
    }
    records.iter().map(|fields| build(fields, warnings)).collect()
}

fn build(fields: &[(Tag, String)], warnings: &mut Warnings) -> Result<MarcRecord, Reason> {
    let mut builder = Builder::new(fields.len(), 0, warnings);
    for (tag, value) in fields {
        let has_subfields = value.get(2..).is_some_and(|rest| rest.starts_with('$'));

        let text = if !has_subfields && (tag.is_control() || is_local(*tag)) {
            value.replace('\\', " ")
        } else {
            value.replace('$', "\u{1F}")
        };
        let text = mnemonics::expand(&text, builder.warnings);
        builder.field(*tag, &text);
    }
    builder.finish()
}

pub fn write_mrk(record: &MarcRecord) -> String {
    let mut text = format!("=LDR  {}\n", record.leader().replace(' ', "\\"));
    for field in record.fields() {
        text.extend(["=", field.tag.as_str(), "  "]);
        let indicators = field.indicators.into_iter().flatten();
        text.extend(indicators.map(|byte| if byte == b' ' { '\\' } else { char::from(byte) }));
        let is_control = field.indicators.is_none();
        for character in field.text.chars() {
            match character {
                ' ' if is_control => text.push('\\'),
                '\\' if is_control => text.push_str("{bsol}"),
                SUBFIELD_MARK if !is_control => text.push('$'),
                '$' => text.push_str("{dollar}"),
                '{' => text.push_str("{lcub}"),
                '}' => text.push_str("{rcub}"),
                ..' ' => _ = write!(text, "{{{:02X}}}", u32::from(character)),
                _ => text.push(character),
            }
        }
        text.push('\n');
    }
    text
}
