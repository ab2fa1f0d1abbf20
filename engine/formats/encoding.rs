//! Character encodings: the pipe's setting, and the choice for each record.

use std::{borrow::Cow, fmt, str::FromStr};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    marc8::{self, DecodeErrors, UpperSet},
    outcome::excerpt,
};
use crate::{model::Warnings, record::RawRecord};

/// The character encoding of files that can't declare it: `marc8`, `utf-8`, `latin-1`,
/// `iso-5426`, or a code page such as `windows-1251`, `cp866` or `shift_jis`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct TextEncoding(Charset);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Charset {
    /// Accents come before their letter, and escapes switch between scripts.
    Library(UpperSet),
    Standard(&'static Encoding),
}

const ENCODING_HINT: &str = "if the file is in a code page such as latin-1 or windows-1251, \
                      name it in the pipe's `encoding`";

impl TextEncoding {
    pub const UTF_8: Self = Self(Charset::Standard(UTF_8));
    pub(super) const LATIN_1: Self = Self(Charset::Standard(WINDOWS_1252));
    pub(super) const MARC_8: Self = Self(Charset::Library(UpperSet::Ansel));

    /// The encoding, if it is UTF-16.
    pub(super) fn wide(self) -> Option<&'static Encoding> {
        [UTF_16LE, UTF_16BE].into_iter().find(|wide| self.0 == Charset::Standard(wide))
    }

    pub(super) fn of(raw: &RawRecord) -> Result<Option<Self>, String> {
        raw.encoding.as_deref().map(str::parse).transpose()
    }

    /// Decodes a field or a document. What can't be decoded becomes U+FFFD, with a warning.
    pub(super) fn decode<'a>(self, bytes: &'a [u8], warnings: &mut Warnings) -> Cow<'a, str> {
        let (text, errors) = match self.0 {
            Charset::Library(upper) => {
                let mut errors = DecodeErrors::default();
                (marc8::decode(bytes, upper, &mut errors), errors)
            }
            Charset::Standard(encoding) => {
                let (text, failed) = encoding.decode_without_bom_handling(bytes);
                (text, DecodeErrors { unknown: failed.into(), ..DecodeErrors::default() })
            }
        };
        if errors.unknown > 0 {
            let first = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let around = &text[text.floor_char_boundary(first.saturating_sub(30))..];
            let kind = format!("bytes that are not {self} became \u{FFFD}; check `encoding`");
            warnings.add(kind, excerpt(around.as_bytes()));
        }
        if errors.stray_marks > 0 {
            warnings.add(
                "an accent has no letter to go with; check `encoding`",
                excerpt(text.as_bytes()),
            );
        }
        text
    }

    pub(super) fn encode(self, text: &str) -> Vec<u8> {
        match self.0 {
            Charset::Standard(encoding) => encoding.encode(text).0.into_owned(),
            Charset::Library(_) => text.into(),
        }
    }

    /// The encoding of a MARC record that isn't valid UTF-8 throughout.
    pub(super) fn for_marc(
        bytes: &[u8],
        stated: Option<Self>,
        leader_says_unicode: bool,
        warnings: &mut Warnings,
    ) -> Result<Self, String> {
        if let Some(stated) = stated.filter(|stated| *stated != Self::UTF_8) {
            return Ok(stated);
        }
        let (good, bad) = count_utf8(bytes);
        let says_utf8 = leader_says_unicode || stated.is_some();
        if good > bad {
            return Ok(Self::UTF_8);
        }
        let mut errors = DecodeErrors::default();
        marc8::decode(bytes, UpperSet::Ansel, &mut errors);
        let error_count = errors.unknown + errors.stray_marks;
        let is_marc8 = if says_utf8 {
            stated.is_none() && error_count == 0
        } else {
            // The grave accent's byte is also Latin-1's á. Text that has those has í, ó or ú too,
            // whose bytes are rare in MARC-8.
            let may_be_latin_1 = memchr::memchr3(0xED, 0xF3, 0xFA, bytes).is_some();
            let error_count = error_count - if may_be_latin_1 { 0 } else { errors.stray_graves };
            error_count < 3 || error_count * 5 < bad || marc8::has_escape(bytes)
        };
        if is_marc8 && says_utf8 {
            warnings.add("the leader says UTF-8, but the text is MARC-8", "");
        }
        match (is_marc8, says_utf8) {
            (true, _) => Ok(Self::MARC_8),
            (false, true) if bad < 4 => Ok(Self::UTF_8),
            (false, true) if stated.is_some() => {
                Err(format!("the text is not UTF-8; {ENCODING_HINT} (UNIMARC may be in iso-5426)"))
            }
            (false, _) => Err(format!("the text is neither UTF-8 nor MARC-8; {ENCODING_HINT}")),
        }
    }
}

/// How many characters beyond ASCII are valid UTF-8, and how many sequences are not.
fn count_utf8(bytes: &[u8]) -> (usize, usize) {
    bytes.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
        let characters = chunk.valid().bytes().filter(|byte| *byte >= 0xC0).count();
        (good + characters, bad + usize::from(!chunk.invalid().is_empty()))
    })
}

/// The bytes as text, if they are valid UTF-8. This is several times faster than `str::from_utf8`.
pub fn as_utf8(bytes: &[u8]) -> Option<Cow<'_, str>> {
    UTF_8.decode_without_bom_handling_and_without_replacement(bytes)
}

/// The text of a record in any format but binary MARC. It is UTF-8 unless the record names another
/// encoding.
pub fn text_of<'a>(raw: &'a RawRecord, warnings: &mut Warnings) -> Result<Cow<'a, str>, String> {
    decode_text(&raw.bytes, TextEncoding::of(raw)?, warnings)
}

pub fn decode_text<'a>(
    bytes: &'a [u8],
    stated: Option<TextEncoding>,
    warnings: &mut Warnings,
) -> Result<Cow<'a, str>, String> {
    let encoding = stated.unwrap_or(TextEncoding::UTF_8);
    if encoding == TextEncoding::UTF_8 {
        if let Some(text) = as_utf8(bytes) {
            return Ok(text);
        }
        let (good, bad) = count_utf8(bytes);
        if good < bad {
            return Err(format!("the text is not UTF-8; {ENCODING_HINT}"));
        }
    }
    Ok(encoding.decode(bytes, warnings))
}

impl FromStr for TextEncoding {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let name = name.trim().to_ascii_lowercase();
        let bare = name.replace(['-', '_', ' '], "");
        let standard = || {
            let spellings = [&name, &bare, &name.replace(['_', ' '], "-")];
            spellings
                .into_iter()
                .find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()))
        };
        match bare.as_str() {
            "marc8" | "ansel" => Ok(Self::MARC_8),
            "ansi" => Err("ANSI is what Windows calls the local code page; \
                           for Western European languages, use windows-1252"
                .into()),
            "iso5426" => Ok(Self(Charset::Library(UpperSet::Iso5426))),
            _ => standard().map(|encoding| Self(Charset::Standard(encoding))).ok_or_else(|| {
                format!(
                    "unknown encoding {name:?}; use marc8, utf-8, latin-1, iso-5426, \
                     or a code page such as windows-1251"
                )
            }),
        }
    }
}

impl fmt::Display for TextEncoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            Charset::Library(UpperSet::Ansel) => "MARC-8",
            Charset::Library(UpperSet::Iso5426) => "ISO-5426",
            Charset::Standard(encoding) => encoding.name(),
        })
    }
}

impl TryFrom<String> for TextEncoding {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<TextEncoding> for String {
    fn from(encoding: TextEncoding) -> Self {
        encoding.to_string()
    }
}
