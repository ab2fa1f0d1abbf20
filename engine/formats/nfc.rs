//! Converts text to Unicode's composed form (NFC), with a fast path for text that needs no change.

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// False for text wholly below U+0300, where no character combines or changes.
pub fn may_change(text: &str) -> bool {
    // With no early exit, the compiler can vectorize the loop.
    text.bytes().fold(0, u8::max) >= 0xCC
}

pub fn push(out: &mut String, mut text: &str) {
    // Nothing combines across the start of an ASCII character, so only the rest is worked on.
    while let Some(first) = text.bytes().position(|byte| byte >= 0xCC) {
        let start = text[..first].rfind(|c: char| c.is_ascii()).unwrap_or(0);
        let length = text[first..].bytes().position(|byte| byte.is_ascii());
        let (before, after) = text.split_at(length.map_or(text.len(), |length| first + length));
        let word = &before[start..];
        if is_nfc_quick(word.chars()) == IsNormalized::Yes {
            out.push_str(before);
        } else {
            out.push_str(&before[..start]);
            out.extend(word.nfc());
        }
        text = after;
    }
    out.push_str(text);
}

pub fn composed(text: String) -> String {
    if !may_change(&text) {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    push(&mut out, &text);
    out
}
