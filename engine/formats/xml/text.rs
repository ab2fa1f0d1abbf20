//! The text of XML as real exports have it: with control characters, bare ampersands and HTML's
//! entities. Each is repaired with a warning.

use std::borrow::Cow;

use html5gum::{Token, Tokenizer};
use quick_xml::escape::resolve_xml_entity;

use crate::{
    formats::{encoding::text_of, outcome::excerpt},
    model::{Reason, Warnings},
    record::RawRecord,
};

const FORBIDDEN: &str = "a character that XML forbids became \u{FFFD}";

pub fn is_forbidden(character: char) -> bool {
    matches!(character, ..' ' | '\u{FFFE}' | '\u{FFFF}') && !matches!(character, '\t' | '\n' | '\r')
}

/// A record's text, with no character that XML forbids.
pub fn document<'a>(raw: &'a RawRecord, warnings: &mut Warnings) -> Result<Cow<'a, str>, Reason> {
    let text = text_of(raw, warnings)?;
    // With no early exit, the compiler can vectorize the loop.
    let is_suspect = |byte: u8| {
        ((byte < b' ') & (byte != b'\n') & (byte != b'\r') & (byte != b'\t')) | (byte == 0xEF)
    };
    let has_suspect = text.bytes().fold(0, |any, byte| any | u8::from(is_suspect(byte))) != 0;
    match has_suspect.then(|| text.chars().find(|c| is_forbidden(*c))).flatten() {
        Some(first) => {
            warnings.add(FORBIDDEN, format!("U+{:04X}", u32::from(first)));
            Ok(text.replace(is_forbidden, "\u{FFFD}").into())
        }
        None => Ok(text),
    }
}

/// Appends text with its references resolved and its line ends as LF.
pub fn push_unescaped(out: &mut String, mut text: &str, warnings: &mut Warnings) {
    while let Some(at) = memchr::memchr2(b'&', b'\r', text.as_bytes()) {
        out.push_str(&text[..at]);
        let rest = &text[at + 1..];
        if text.as_bytes()[at] == b'\r' {
            out.push('\n');
            text = rest.strip_prefix('\n').unwrap_or(rest);
            continue;
        }
        let end = rest.bytes().take(32).position(|byte| byte == b';');
        match end.filter(|end| push_reference(out, &rest[..*end], warnings)) {
            Some(end) => text = &rest[end + 1..],
            None => {
                let example = excerpt(&text.as_bytes()[at..]);
                warnings.add("an ampersand is not written as &amp;", example);
                out.push('&');
                text = rest;
            }
        }
    }
    out.push_str(text);
}

fn push_reference(out: &mut String, name: &str, warnings: &mut Warnings) -> bool {
    if let Some(text) = resolve_xml_entity(name) {
        out.push_str(text);
    } else if let Some(number) = name.strip_prefix('#') {
        let hex = number.strip_prefix(['x', 'X']);
        let Ok(point) = hex.map_or(number.parse(), |hex| u32::from_str_radix(hex, 16)) else {
            return false;
        };
        out.push(char::from_u32(point).filter(|c| !is_forbidden(*c)).unwrap_or_else(|| {
            warnings.add(FORBIDDEN, format!("U+{point:04X}"));
            char::REPLACEMENT_CHARACTER
        }));
    } else if let Some(text) = html_entity(name) {
        warnings.add("an HTML entity is used in XML", format!("&{name};"));
        out.push_str(&text);
    } else {
        return false;
    }
    true
}

fn html_entity(name: &str) -> Option<String> {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then_some(())?;
    let reference = format!("&{name};");
    let Ok(Token::String(text)) = Tokenizer::new(reference.as_str()).next()? else { return None };
    // An unknown name comes back as it is, or with only its start resolved.
    Some(String::from_utf8_lossy(&text).into_owned()).filter(|text| !text.ends_with(';'))
}
