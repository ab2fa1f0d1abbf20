//! A PICA+ record: the title's fields, then each library's, each followed by those of its copies.

use std::fmt;

/// Three digits, of which the first is the level, and a capital letter or `@`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PicaTag([u8; 4]);

impl PicaTag {
    const TYPE: Self = Self(*b"002@");
    /// The record's number, or PPN.
    pub const NUMBER: Self = Self(*b"003@");
    const LIBRARY: Self = Self(*b"101@");
    const COPY_NUMBER: Self = Self(*b"203@");

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let tag: [u8; 4] = bytes.try_into().ok()?;
        matches!(tag, [b'0'..=b'2', b'0'..=b'9', b'0'..=b'9', b'@'..=b'Z']).then_some(Self(tag))
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or("????")
    }

    pub fn level(self) -> PicaLevel {
        match self.0[0] {
            b'0' => PicaLevel::Title,
            b'1' => PicaLevel::Library,
            _ => PicaLevel::Copy,
        }
    }
}

/// Levels 0, 1 and 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PicaLevel {
    Title,
    Library,
    Copy,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PicaField {
    pub tag: PicaTag,
    /// 0 where the field has none. On level 2 it numbers the copy.
    pub occurrence: u16,
    /// Each code is an ASCII letter or digit. `a` and `A` are different subfields.
    pub subfields: Vec<(u8, String)>,
}

impl PicaField {
    /// The tag and any occurrence, as in `028C/01`.
    pub fn name(&self) -> String {
        match self.occurrence {
            0 => self.tag.as_str().into(),
            number => format!("{}/{number:02}", self.tag.as_str()),
        }
    }

    /// The subfields in plain PICA's notation, where a dollar sign in a value is doubled.
    pub fn content(&self) -> String {
        let subfield = |(code, value): &(u8, String)| {
            format!("${}{}", char::from(*code), value.replace('$', "$$"))
        };
        self.subfields.iter().map(subfield).collect()
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PicaRecord {
    pub fields: Vec<PicaField>,
}

/// One library's part of a record.
#[derive(Default)]
pub struct PicaLibrary {
    /// Its fields of level 1.
    pub own: PicaRecord,
    pub copies: Vec<PicaRecord>,
}

impl PicaRecord {
    /// Its type, in 002@, starts with `T`.
    pub fn is_authority(&self) -> bool {
        let types = self.fields.iter().filter(|field| field.tag == PicaTag::TYPE);
        let mut subfields = types.flat_map(|field| &field.subfields);
        subfields.any(|(code, value)| *code == b'0' && value.starts_with('T'))
    }

    /// Levels 1 and 2, by library and by copy.
    pub fn libraries(&self) -> Vec<PicaLibrary> {
        let mut libraries: Vec<PicaLibrary> = Vec::new();
        // The last copy's occurrence, and whether its number has been read.
        let mut open_copy: Option<(u16, bool)> = None;
        for field in self.fields.iter().filter(|field| field.tag.level() != PicaLevel::Title) {
            if field.tag == PicaTag::LIBRARY || libraries.is_empty() {
                libraries.push(PicaLibrary::default());
                open_copy = None;
            }
            let Some(library) = libraries.last_mut() else { continue };
            if field.tag.level() == PicaLevel::Library {
                library.own.fields.push(field.clone());
                continue;
            }
            // Some exports give every copy the same occurrence, so its tags starting over count too.
            let continued = open_copy.filter(|&(occurrence, has_number)| {
                occurrence == field.occurrence && !(has_number && field.tag <= PicaTag::COPY_NUMBER)
            });
            if continued.is_none() {
                library.copies.push(Self::default());
            }
            let had_number = continued.is_some_and(|(_, has_number)| has_number);
            open_copy = Some((field.occurrence, had_number || field.tag == PicaTag::COPY_NUMBER));
            if let Some(copy) = library.copies.last_mut() {
                copy.fields.push(field.clone());
            }
        }
        libraries
    }
}

/// Plain PICA.
impl fmt::Display for PicaRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.fields.iter().try_for_each(|field| writeln!(f, "{} {}", field.name(), field.content()))
    }
}
