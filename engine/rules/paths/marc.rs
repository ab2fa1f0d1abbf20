//! Paths in cataloguers' notation: `245$a$b`, `6XX`, `008/35-37`, `LDR/06`, `245^2`, `650[0]`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::tag_set::{LEADER, ORIGINAL_SCRIPT, TagSet};
use crate::record::Tag;

/// A set of subfield codes, one bit for each ASCII character.
pub type Codes = u128;

const LETTERS: Codes = ((1 << 26) - 1) << b'a';
/// The last position of a range such as `35-`.
const OPEN_END: usize = usize::MAX - 1;

pub fn code_bit(code: u8) -> Codes {
    1 << (code & 0x7F)
}

/// Paths that are read together, so that their values come in the record's order.
pub struct MarcPaths {
    pub paths: Vec<MarcPath>,
    pub tags: TagSet,
    pub script: Option<Script>,
}

#[derive(Clone)]
pub struct MarcPath {
    /// `None` stands for any digit.
    pattern: [Option<u8>; 3],
    /// The tag, unless it has a wildcard.
    pub tag: Option<Tag>,
    pub occurrence: Option<Occurrence>,
    pub part: Part,
}

#[derive(Clone, Copy)]
pub enum Occurrence {
    /// Counted from 0.
    Number(usize),
    Last,
}

#[derive(Clone, Copy)]
pub enum Part {
    /// A control field's text, or a data field's lettered subfields.
    Whole,
    Subfields(Codes, Option<Positions>),
    Positions(Positions),
    /// 0 or 1.
    Indicator(usize),
    Tag,
}

/// Characters counted from 0, with both ends included.
#[derive(Clone, Copy)]
pub struct Positions {
    pub first: usize,
    pub last: usize,
}

impl Positions {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let number = |text: &str| text.trim().parse::<u16>().map(usize::from);
        match (number(first), if last.is_empty() { Ok(OPEN_END) } else { number(last) }) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err("write positions counted from 0, as in 23 or 35-37"),
        }
    }

    /// The text with these positions holding the value, cut or padded to fit.
    pub fn overwrite(self, text: &str, value: &str) -> String {
        let padded = |text: &str, width| {
            text.chars().chain(std::iter::repeat(' ')).take(width).collect::<String>()
        };
        let width =
            if self.last == OPEN_END { value.chars().count() } else { self.last + 1 - self.first };
        let after: String = text.chars().skip(self.last + 1).collect();
        padded(text, self.first) + &padded(value, width) + &after
    }

    /// The characters at these positions, or fewer if the text is short.
    pub fn of(self, text: &str) -> &str {
        let head = &text.as_bytes()[..text.len().min(self.last + 1)];
        if head.is_ascii() {
            return text.get(self.first..head.len()).unwrap_or("");
        }
        let offset = |position| text.char_indices().nth(position).map_or(text.len(), |(at, _)| at);
        &text[offset(self.first)..offset(self.last + 1)]
    }
}

/// `$a$b`, `$ab`, `ab`, `$a-d`, or `$*` for all.
pub fn read_codes(text: &str) -> Result<Codes, &'static str> {
    const HOW: &str = "write subfield codes as in $a$b, $a-d or $*";
    let mut codes = 0;
    for group in text.split(['$', ' ']) {
        let mut rest = group.as_bytes();
        while !rest.is_empty() {
            rest = match rest {
                [b'*', rest @ ..] => {
                    codes = Codes::MAX;
                    rest
                }
                [first, b'-', last, rest @ ..] if first <= last && last.is_ascii_alphanumeric() => {
                    codes = (*first..=*last).fold(codes, |codes, code| codes | code_bit(code));
                    rest
                }
                [code, rest @ ..] if code.is_ascii_alphanumeric() || b"@%&+=!?".contains(code) => {
                    codes |= code_bit(*code);
                    rest
                }
                _ => return Err(HOW),
            };
        }
    }
    if codes == 0 { Err(HOW) } else { Ok(codes) }
}

impl Part {
    /// A path that has no tag, and so reads the current field.
    pub fn parse_alone(text: &str) -> Option<Result<Self, &'static str>> {
        match text.to_ascii_lowercase().as_str() {
            "ind1" => Some(Ok(Self::Indicator(0))),
            "ind2" => Some(Ok(Self::Indicator(1))),
            "tag" => Some(Ok(Self::Tag)),
            "." => Some(Ok(Self::Whole)),
            _ => text.starts_with(['$', '/', '^']).then(|| Self::parse(text)),
        }
    }

    fn parse(text: &str) -> Result<Self, &'static str> {
        let (codes, positions) = match text.split_once('/') {
            Some((codes, positions)) => (codes.trim(), Some(Positions::parse(positions)?)),
            None => (text, None),
        };
        match (codes, positions) {
            ("", None) => Ok(Self::Whole),
            ("", Some(positions)) => Ok(Self::Positions(positions)),
            ("^1", None) => Ok(Self::Indicator(0)),
            ("^2", None) => Ok(Self::Indicator(1)),
            _ if codes.starts_with('$') => Ok(Self::Subfields(read_codes(codes)?, positions)),
            _ => Err("write a tag and then its subfields or positions, as in 245$a$b or 008/35-37"),
        }
    }

    pub fn is_coded(self) -> bool {
        matches!(self, Self::Positions(_) | Self::Indicator(_) | Self::Subfields(_, Some(_)))
    }

    pub fn is_of_subfields(self) -> bool {
        matches!(self, Self::Whole | Self::Subfields(..))
    }

    pub fn codes(self) -> Codes {
        match self {
            Self::Subfields(codes, _) => codes,
            _ => LETTERS,
        }
    }
}

impl MarcPath {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let is_leader = text.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("leader"));
        let (tag, rest) =
            if is_leader { Some(("LDR", &text[6..])) } else { text.split_at_checked(3) }
                .filter(|(tag, _)| {
                    tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.')
                })
                .ok_or("a path starts with a tag of three characters, as in 020$a or LDR/06")?;
        let tag =
            if tag.eq_ignore_ascii_case("LDR") || tag == "000" { "LDR" } else { tag }.as_bytes();
        let is_wild = |byte: &u8| b"Xx.".contains(byte);
        let is_numeric = tag.iter().all(|byte| byte.is_ascii_digit() || is_wild(byte));
        let pattern = [0, 1, 2].map(|at| (!is_numeric || !is_wild(&tag[at])).then_some(tag[at]));
        let (occurrence, rest) = match rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        {
            Some(("#", rest)) => (Some(Occurrence::Last), rest),
            Some((number, rest)) => {
                let number = number
                    .parse()
                    .map_err(|_| "write [0] for the first occurrence, or [#] for the last")?;
                (Some(Occurrence::Number(number)), rest)
            }
            None => (None, rest),
        };
        let exact = pattern.iter().all(Option::is_some).then(|| Tag::parse(tag)).flatten();
        let path = Self { pattern, tag: exact, occurrence, part: Part::parse(rest.trim())? };
        let is_control = path.is_leader() || tag.starts_with(b"00");
        match path.part {
            Part::Indicator(_) if is_control => Err("a control field has no indicators"),
            Part::Positions(_) if is_numeric && !is_control && pattern[0].is_some() => Err(
                "positions belong to a control field or a subfield, as in 008/23 or 100$a/09-12",
            ),
            Part::Positions(at) if path.is_leader() && at.first > 23 => {
                Err("the leader's positions end at 23")
            }
            _ => Ok(path),
        }
    }

    #[inline]
    pub fn matches(&self, tag: Tag) -> bool {
        if let Some(own) = self.tag {
            return own == tag;
        }
        let fits = |(wanted, byte): (&Option<u8>, u8)| {
            wanted.map_or(byte.is_ascii_digit(), |wanted| wanted == byte)
        };
        self.pattern.iter().zip(tag.bytes()).all(fits)
    }

    pub fn is_leader(&self) -> bool {
        self.tag == Some(LEADER)
    }

    pub fn alone(self) -> MarcPaths {
        let mut paths = MarcPaths { paths: Vec::new(), tags: TagSet::default(), script: None };
        paths.push(self);
        paths
    }

    /// Every tag that the path can match.
    pub fn tags(&self) -> Vec<Tag> {
        if let Some(tag) = self.tag {
            return vec![tag];
        }
        let digits = |number: u16| {
            [number / 100, number / 10 % 10, number % 10].map(|digit| b'0' + digit as u8)
        };
        (0..1000).map(|number| Tag::of(&digits(number))).filter(|tag| self.matches(*tag)).collect()
    }
}

impl MarcPaths {
    /// Adds every tag that these paths can read.
    pub fn add_tags_to(&self, tags: &mut TagSet) {
        tags.extend(&self.tags);
        if self.script.is_some() {
            tags.insert(ORIGINAL_SCRIPT);
        }
    }

    pub fn push(&mut self, path: MarcPath) {
        path.tags().into_iter().for_each(|tag| self.tags.insert(tag));
        self.paths.push(path);
    }
}

/// Where the values of 880 fields go, relative to those of the fields that they are linked to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Script {
    After,
    Before,
    Only,
}
