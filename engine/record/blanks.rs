//! What is unseen at the ends of a subfield.

/// Hebrew and Arabic fields have invisible direction marks around their punctuation, and MarcEdit
/// puts one before each of their subfields.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}')
}

#[inline]
pub fn trim_blanks(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim_matches(is_blank),
    }
}
