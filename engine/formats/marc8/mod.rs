//! MARC-8, in every script, and ISO 5426, which works the same way.

mod tables;

use std::borrow::Cow;

use tables::{ANSEL, ASCII, Character, CharacterSet, ISO_5426};

const ESCAPE: u8 = 0x1B;
const UNKNOWN: Character = Character::Spacing(char::REPLACEMENT_CHARACTER);

/// The default character set for bytes above 0xA0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UpperSet {
    Ansel,
    Iso5426,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DecodeErrors {
    /// Undefined codes and escape sequences.
    pub unknown: usize,
    /// Accents with no letter after them, or on a letter that never takes them.
    pub stray_marks: usize,
    /// Those of them that are a lone grave accent, which some systems write for an apostrophe.
    pub stray_graves: usize,
}

pub fn has_escape(bytes: &[u8]) -> bool {
    memchr::memchr_iter(ESCAPE, bytes).any(|at| read_escape(&bytes[at..]).is_some())
}

/// Decodes text, in which 0x1F and the byte after it open a subfield. The result is not yet NFC.
pub fn decode<'a>(bytes: &'a [u8], upper: UpperSet, errors: &mut DecodeErrors) -> Cow<'a, str> {
    if bytes.is_ascii() && memchr::memchr2(ESCAPE, b'&', bytes).is_none() {
        return String::from_utf8_lossy(bytes);
    }
    let initial = [ASCII, if upper == UpperSet::Ansel { ANSEL } else { ISO_5426 }];
    let mut sets = initial;
    let mut text =
        Output { done: String::with_capacity(bytes.len() + 16), marks: Vec::new(), errors };
    let mut rest = bytes;
    while let [byte, after @ ..] = rest {
        let mut length = 1;
        match *byte {
            ESCAPE => match read_escape(rest) {
                Some((half, set, escape_length)) => (sets[half], length) = (set, escape_length),
                None => {
                    text.add(None);
                    // In ISO 2022 an escape has punctuation, then a letter or digit.
                    let marks =
                        after.iter().take(3).take_while(|byte| matches!(byte, 0x21..=0x2F)).count();
                    if marks > 0 && after.get(marks).is_some_and(u8::is_ascii_alphanumeric) {
                        length = marks + 2;
                    }
                }
            },
            0x1F => {
                text.end_subfield('\u{1F}');
                // The code is ASCII whatever the set.
                if let Some(code) = after.first().filter(|code| code.is_ascii_graphic()) {
                    text.done.push(char::from(*code));
                    length = 2;
                }
            }
            0x1E | b'\n' => {
                text.end_subfield(char::from(*byte));
                sets = initial;
            }
            0..=b' ' => text.add(Some(Character::Spacing(char::from(*byte)))),
            b'&' if sets[0].is_ascii() => {
                let character;
                (character, length) = read_reference(rest).unwrap_or(('&', 1));
                text.add(Some(Character::Spacing(character)));
            }
            0x21..=0x7E if sets[0].is_ascii() => {
                text.add(Some(Character::Spacing(char::from(*byte))));
            }
            0x7F..=0xA0 | 0xFF => text.add(control(*byte).map(Character::Spacing)),
            _ => {
                let set = sets[usize::from(byte >> 7)];
                length = rest.iter().take(set.width()).take_while(|byte| **byte >= b' ').count();
                text.add(set.get(&rest[..length]));
            }
        }
        rest = &rest[length..];
    }
    text.release_stray_marks();
    Cow::Owned(text.done)
}

/// Moves each accent from before its letter to after it.
struct Output<'a> {
    done: String,
    marks: Vec<char>,
    errors: &'a mut DecodeErrors,
}

impl Output<'_> {
    fn add(&mut self, character: Option<Character>) {
        self.errors.unknown += usize::from(character.is_none());
        match character.unwrap_or(UNKNOWN) {
            Character::Spacing(letter) => {
                let before = self.done.chars().next_back();
                self.done.push(letter);
                if !self.marks.is_empty() {
                    if is_unlikely(before, letter, &self.marks) {
                        self.count_stray_marks();
                    }
                    self.done.extend(self.marks.drain(..));
                }
            }
            Character::Combining(mark) => self.marks.push(mark),
            Character::SecondHalf => {}
        }
    }

    fn end_subfield(&mut self, separator: char) {
        self.release_stray_marks();
        self.done.push(separator);
    }

    fn release_stray_marks(&mut self) {
        self.count_stray_marks();
        self.done.extend(self.marks.drain(..));
    }

    fn count_stray_marks(&mut self) {
        self.errors.stray_marks += self.marks.len();
        self.errors.stray_graves += usize::from(self.marks == ['\u{300}']);
    }
}

/// Whether no language has these accents on this letter. Latin-1 read as MARC-8 gives many such.
fn is_unlikely(before: Option<char>, letter: char, marks: &[char]) -> bool {
    match (letter.to_ascii_lowercase(), marks) {
        (_, [_, _, _, _, ..]) | (',' | '.' | ';' | ':', _) => true,
        // Over a space, these stand for `^`, `~` and `_`.
        (' ', ['\u{302}' | '\u{303}' | '\u{332}']) => false,
        // So may any accent stand alone, but not to end a word.
        (' ', _) => before.is_some_and(char::is_alphabetic),
        // The left half ring below, which only romanized Thai has.
        (letter, ['\u{31C}']) => !matches!(letter, 'o' | 'u'),
        // Grave, circumflex, tilde, macron, breve, diaeresis and ring.
        (
            'b'..='d' | 'f' | 'k' | 'p' | 'q' | 's' | 't' | 'v',
            [mark @ ('\u{300}' | '\u{302}'..='\u{306}' | '\u{308}' | '\u{30A}')],
        ) => unicode_normalization::char::compose(letter, *mark).is_none(),
        _ => false,
    }
}

/// The marks around non-sorting text, and the joiners.
fn control(byte: u8) -> Option<char> {
    match byte {
        0x88 => Some('\u{98}'),
        0x89 => Some('\u{9C}'),
        0x8D => Some('\u{200D}'),
        0x8E => Some('\u{200C}'),
        _ => None,
    }
}

/// Which of G0 and G1 an escape sets, to what, and the escape's length.
fn read_escape(bytes: &[u8]) -> Option<(usize, &'static CharacterSet, usize)> {
    let (half, name_at) = match bytes.get(1..)? {
        [b's', ..] => return Some((0, ASCII, 2)),
        [b'g' | b'b' | b'p', ..] => (0, 1),
        [b'$', b',' | b'(', ..] => (0, 3),
        [b'$', b')' | b'-', ..] => (1, 3),
        [b'(' | b',' | b'$', ..] => (0, 2),
        [b')' | b'-', ..] => (1, 2),
        _ => return None,
    };
    let name_at = name_at + usize::from(bytes.get(name_at) == Some(&b'!'));
    Some((half, CharacterSet::named(*bytes.get(name_at)?)?, name_at + 1))
}

/// `&#x2019;`, which stands for a character that MARC-8 lacks, and its length.
fn read_reference(bytes: &[u8]) -> Option<(char, usize)> {
    let rest = bytes.strip_prefix(b"&#x")?;
    let end = rest.iter().take(7).position(|byte| *byte == b';')?;
    let point = u32::from_str_radix(std::str::from_utf8(&rest[..end]).ok()?, 16).ok()?;
    Some((char::from_u32(point).filter(|character| *character >= ' ')?, end + 4))
}
