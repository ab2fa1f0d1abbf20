//! The words of a heading or a see-from reference, and the places at which a match may end.

use unicode_normalization::char::is_combining_mark;

use crate::{
    record::{Tag, fold::fold_into},
    rules::trim_punctuation,
};

/// No real heading has more, and each costs a look-up.
pub const MAX_ENDS: usize = 12;

/// What a heading names. Bibs and authority records give it by the same last two digits of a tag.
#[derive(Clone, Copy, PartialEq, Eq, strum::FromRepr)]
#[repr(u8)]
pub enum Entity {
    Person = 0,
    Body = 10,
    Meeting = 11,
    Title = 30,
    Event = 47,
    Period = 48,
    Topic = 50,
    Place = 51,
    Genre = 55,
}

impl Entity {
    pub fn of(tag: Tag) -> Option<Self> {
        let [_, tens @ b'0'..=b'9', ones @ b'0'..=b'9'] = tag.bytes() else { return None };
        Self::from_repr((tens - b'0') * 10 + (ones - b'0'))
    }

    /// Its tag in the same hundred as another.
    pub fn tag_beside(self, other: Tag) -> Tag {
        Tag::of(&[other.bytes()[0], b'0' + self as u8 / 10, b'0' + self as u8 % 10])
    }

    pub fn is_name(self) -> bool {
        matches!(self, Self::Person | Self::Body | Self::Meeting)
    }

    /// Whether a subfield is a part of the heading, unlike a relator, a medium or a link.
    pub fn has_subfield(self, code: char) -> bool {
        let relator = if self == Self::Meeting { 'j' } else { 'e' };
        code.is_ascii_lowercase() && code != relator && !matches!(code, 'h' | 'i' | 'u' | 'w')
    }
}

/// The layers of a heading, in their order. Each may be added to one that is established without it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Main,
    /// A meeting's number, date and place.
    Occasion,
    Title,
    /// A title's language, date, version or arrangement.
    Version,
    Subdivision,
}

pub struct Part {
    pub code: char,
    pub text: String,
    pub layer: Layer,
}

pub struct Form {
    pub entity: Entity,
    /// Of a name, its type. Of a title, the number of characters that are not filed.
    pub indicator: u8,
    pub parts: Vec<Part>,
}

pub fn is_subdivision(code: char) -> bool {
    matches!(code, 'v' | 'x' | 'y' | 'z')
}

impl Form {
    pub fn new<'a>(
        entity: Entity,
        indicator: u8,
        subfields: impl Iterator<Item = (char, &'a str)>,
    ) -> Option<Self> {
        let mut layer = if entity == Entity::Title { Layer::Title } else { Layer::Main };
        let parts = Vec::from_iter(subfields.map(|(code, text)| {
            layer = layer.max(match code {
                _ if is_subdivision(code) => Layer::Subdivision,
                'f' | 'k' | 'l' | 'o' | 's' if layer == Layer::Title => Layer::Version,
                't' => Layer::Title,
                'c' | 'd' | 'n' if entity == Entity::Meeting => Layer::Occasion,
                _ => Layer::Main,
            });
            Part { code, text: text.trim().to_owned(), layer }
        }));
        let has_words = parts.first()?.text.contains(char::is_alphanumeric);
        has_words.then_some(Self { entity, indicator, parts })
    }

    /// The numbers of leading parts that may be an established heading, the fewest first.
    pub fn ends(&self) -> Vec<usize> {
        let is_end = |end: &usize| {
            let next = self.parts[*end].layer;
            next >= Layer::Version || next != self.parts[end - 1].layer
        };
        let inner = (1..self.parts.len()).filter(is_end).take(MAX_ENDS);
        inner.chain([self.parts.len()]).collect()
    }

    /// The number of parts up to the end of a layer.
    pub fn end_of(&self, layer: Layer) -> usize {
        self.parts.partition_point(|part| part.layer <= layer)
    }

    pub fn has_title(&self, end: usize) -> bool {
        self.parts[..end].iter().any(|part| part.layer == Layer::Title)
    }

    /// What the first parts are compared by. Subfield codes don't count, as they are often wrong.
    pub fn key(&self, end: usize) -> String {
        let mut key = String::new();
        for (at, part) in self.parts[..end].iter().enumerate() {
            let (mut text, before) = (part.text.as_str(), key.len());
            match part.layer {
                _ if at == 0 => text = self.filed(text),
                Layer::Subdivision => key.push_str("--"),
                _ => key.push(' '),
            }
            let start = key.len();
            fold_into(text, &mut key);
            if key.len() == start {
                key.truncate(before);
            }
        }
        key
    }

    fn filed<'a>(&self, text: &'a str) -> &'a str {
        let count =
            char::from(self.indicator).to_digit(10).filter(|_| self.entity == Entity::Title);
        let start = count.and_then(|count| text.char_indices().nth(count as usize));
        // A count that ends inside a word is wrong.
        let start = start.filter(|(at, _)| !text[..*at].ends_with(char::is_alphanumeric));
        start.map_or(text, |(at, _)| &text[at..])
    }

    /// Whether the first parts differ from another form in punctuation at most.
    pub fn is_spelt_as(&self, end: usize, other: &Self) -> bool {
        fn letters(parts: &[Part]) -> impl Iterator<Item = char> {
            let all = parts.iter().flat_map(|part| part.text.chars());
            all.filter(|c| c.is_alphanumeric() || is_combining_mark(*c))
        }
        letters(&self.parts[..end]).eq(letters(&other.parts))
    }

    pub fn whole_text(&self) -> String {
        self.text(0..self.parts.len())
    }

    /// As it is shown, with punctuation where the record has none.
    pub fn text(&self, parts: std::ops::Range<usize>) -> String {
        let mut text = String::new();
        for part in &self.parts[parts] {
            let is_bare = !text.ends_with(['.', ',', ':', ';', '-', '?', '!']);
            text.push_str(match part.code {
                _ if text.is_empty() => "",
                _ if part.layer == Layer::Subdivision => " -- ",
                _ if !is_bare || part.text.starts_with('(') => " ",
                'b' if self.entity == Entity::Person => " ",
                'b' | 'f' | 'k' | 'l' | 'p' | 's' | 't' => ". ",
                _ => ", ",
            });
            text.push_str(&part.text);
        }
        trim_punctuation(&text).to_owned()
    }
}
