//! Folds text so that spellings which cataloguers count as the same compare equal.

use unicode_normalization::{
    UnicodeNormalization,
    char::{decompose_compatible, is_combining_mark},
};

/// Lower case, without diacritics or punctuation, with single spaces between words.
///
/// Apostrophes and square brackets are dropped, as in the NACO rules, and other punctuation
/// separates words. Marks that are part of the spelling, such as Indic vowel signs and the Japanese
/// voicing marks, are kept.
pub fn fold(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    fold_into(text, &mut out);
    out
}

/// Appends the folded text to `out`, with nothing between.
pub fn fold_into(text: &str, out: &mut String) {
    if fold_plain_ascii(text, out).is_none() {
        fold_any(text, out);
    }
}

const DROPPED: u8 = 0;
const NEEDS_SLOW_PATH: u8 = 0xFF;

/// What each byte of a plain text becomes.
const PLAIN: [u8; 256] = {
    let mut table = [NEEDS_SLOW_PATH; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] = match byte {
            b'\'' | b'`' | b'[' | b']' => DROPPED,
            b'+' | b'#' => NEEDS_SLOW_PATH,
            _ if byte.is_ascii_alphanumeric() => byte.to_ascii_lowercase(),
            _ => b' ',
        };
        byte += 1;
    }
    table
};

/// The fast path for plain ASCII, with no branch per character. It writes all or nothing.
fn fold_plain_ascii(text: &str, out: &mut String) -> Option<()> {
    const MAX_BYTES: usize = 512;
    if text.len() >= MAX_BYTES {
        return None;
    }
    let mut folded = [0; MAX_BYTES];
    let (mut length, mut in_gap) = (0, true);
    for byte in text.bytes() {
        let byte = PLAIN[usize::from(byte)];
        let (is_gap, is_dropped) = (byte == b' ', byte == DROPPED);
        folded[length % MAX_BYTES] = byte;
        length += usize::from(!(is_dropped | (is_gap & in_gap)));
        in_gap = is_gap | (is_dropped & in_gap);
    }
    // `NEEDS_SLOW_PATH` is never valid in UTF-8.
    out.push_str(str::from_utf8(&folded[..length]).ok()?.trim_ascii_end());
    Some(())
}

fn fold_any(text: &str, out: &mut String) {
    let mut words = Words { start: out.len(), out, in_gap: false, is_decomposed: false };
    for c in text.chars() {
        match c {
            _ if c.is_ascii() => words.ascii(c),
            // These would decompose to letters, or to a space and a mark.
            '´' | '™' | '℠' => {}
            _ => decompose_compatible(c, |part| words.any(part)),
        }
    }
    if words.is_decomposed {
        let composed: String = words.out[words.start..].nfc().collect();
        words.out.replace_range(words.start.., &composed);
    }
}

struct Words<'a> {
    out: &'a mut String,
    start: usize,
    in_gap: bool,
    is_decomposed: bool,
}

impl Words<'_> {
    #[inline]
    fn ascii(&mut self, c: char) {
        match c {
            _ if c.is_ascii_alphanumeric() => self.push(c.to_ascii_lowercase()),
            _ if PLAIN[c as usize] == DROPPED => {}
            // C, C++ and C# are three subjects.
            '+' | '#' if self.last().is_some_and(|c| c.is_ascii_lowercase() || c == '+') => {
                self.push(c);
            }
            _ => self.in_gap = true,
        }
    }

    fn any(&mut self, c: char) {
        match c {
            _ if c.is_ascii() => self.ascii(c),
            '♯' => self.ascii('#'),
            '♭' => self.push(c),
            // The Cyrillic й, ў and ї are letters of their own.
            '\u{306}' if matches!(self.last(), Some('и' | 'у')) => self.mark(c),
            '\u{308}' if self.last() == Some('і') => self.mark(c),
            _ if is_ignored(c) => {}
            '\u{1100}'..='\u{11FF}' => self.mark(c),
            _ if is_combining_mark(c) => self.mark(c),
            _ if c.is_alphanumeric() => c.to_lowercase().for_each(|lower| self.letter(lower)),
            _ => self.in_gap = true,
        }
    }

    fn letter(&mut self, c: char) {
        let spelling = match c {
            'æ' => "ae",
            'œ' => "oe",
            'ß' => "ss",
            'þ' => "th",
            'ø' => "o",
            'đ' | 'ð' => "d",
            'ł' => "l",
            'ı' => "i",
            'ħ' => "h",
            'ς' => "σ",
            _ => return self.push(c),
        };
        spelling.chars().for_each(|c| self.push(c));
    }

    fn mark(&mut self, c: char) {
        self.is_decomposed = true;
        self.push(c);
    }

    #[inline]
    fn push(&mut self, c: char) {
        if std::mem::take(&mut self.in_gap) && self.out.len() > self.start {
            self.out.push(' ');
        }
        self.out.push(c);
    }

    /// The character before, within the same word.
    fn last(&self) -> Option<char> {
        self.out[self.start..].chars().next_back().filter(|_| !self.in_gap)
    }
}

/// Accents, optional vowel points, romanization marks and invisible controls.
fn is_ignored(c: char) -> bool {
    match c {
        '\u{2B9}'..='\u{2BF}' | '‘' | '’' | '\u{AD}' | '\u{98}' | '\u{9C}' | '\u{640}' => true,
        '\u{200C}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' => true,
        '\u{FEFF}' => true,
        '\u{300}'..='\u{6FF}' | '\u{1AB0}'..='\u{1AFF}' | '\u{1DC0}'..='\u{1DFF}' => {
            is_combining_mark(c)
        }
        '\u{FE00}'..='\u{FE0F}' | '\u{FE20}'..='\u{FE2F}' => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_as_cataloguers_compare() {
        for (text, folded) in [
            ("  The River-Atlas : [a] guide. ", "the river atlas a guide"),
            ("Alice’s Œuvres, Łódź & Straße", "alices oeuvres lodz strasse"),
            ("T\u{FE20}S\u{FE21}arʹ İstanbul", "tsar istanbul"),
            ("C++ and C#, no. #5 + 2", "c++ and c# no 5 2"),
            ("ΟΔΥΣΣΕΎΣ, Οδυσσεύς", "οδυσσευσ οδυσσευσ"),
            ("Война и мир. Ёж", "война и мир еж"),
            ("שָׁלוֹם، كِتَاب", "שלום كتاب"),
            ("हिन्दी साहित्य", "हिन्दी साहित्य"),
            ("ガラスの街（２）", "ガラスの街 2"),
            ("한국 문학", "한국 문학"),
            ("…", ""),
        ] {
            assert_eq!(fold(text), folded);
        }
    }

    #[test]
    fn folding_twice_changes_nothing_more() {
        let mut random = fastrand::Rng::with_seed(3);
        let letters: Vec<char> = "aZ9 .+#'[éßİǅﬁ½йЁїΐςガ한कि्ั\u{301}’—".chars().collect();
        for _ in 0..3000 {
            let text: String = (0..6).map(|_| letters[random.usize(..letters.len())]).collect();
            let once = fold(&text);
            assert_eq!(fold(&once), once, "{text:?}");
            let mut carefully = String::new();
            fold_any(&text, &mut carefully);
            assert_eq!(carefully, once, "{text:?}");
            assert!(!once.contains("  ") && once.trim() == once, "{text:?}");
        }
    }
}
