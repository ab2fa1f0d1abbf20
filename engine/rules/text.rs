//! Conventions for the text of values, shared by tables, steps and the mapper.

/// Separates several values in one string. No value can hold it, as PNX uses it in the same way.
pub const VALUE_SEPARATOR: char = '\u{1F}';

/// Records are in NFC, and text pasted into a rule may not be.
pub fn composed(text: &str) -> String {
    unicode_normalization::UnicodeNormalization::nfc(text).collect()
}

/// PNX has no escape for `$$`, so a `$` that could start a subfield is altered.
pub fn write_part(text: &mut String, code: char, value: &str) {
    text.push_str("$$");
    text.push(code);
    if memchr::memchr(b'$', value.as_bytes()).is_none() {
        return text.push_str(value);
    }
    let mut rest = value.chars().peekable();
    while let Some(c) = rest.next() {
        match (c, rest.peek()) {
            ('$', Some('$') | None) if code == 'U' => text.push_str("%24"),
            ('$', Some('$') | None) => text.push_str("$ "),
            _ => text.push(c),
        }
    }
}
