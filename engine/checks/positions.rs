//! Checks the length and the codes of the leader and the fixed fields.

use std::{
    borrow::Cow,
    ops::{Range, RangeInclusive},
};

use super::{
    Problem, ProblemKind,
    notation::{self, Codes},
    settings::PositionSettings,
};
use crate::{
    model::{Located, Mistake, Place, SiteFiles, yaml::Node},
    record::Tag,
    rules::Table,
};

pub const LEADER: Tag = Tag::of(b"LDR");
const FIELD_006: Tag = Tag::of(b"006");
/// 006/01 holds what 008/18 does.
const SHIFT_IN_006: usize = 17;

/// The checks of one tag, for one kind of material.
pub struct Positions {
    pub name: String,
    tag: Tag,
    when: Vec<Condition>,
    in_006: Codes,
    length: Option<RangeInclusive<usize>>,
    allowed: Vec<(Range<usize>, Allowed)>,
}

struct Condition {
    is_on_leader: bool,
    position: usize,
    codes: Codes,
}

enum Allowed {
    Codes(Codes),
    Table(Table),
}

impl Positions {
    pub fn new(name: &str, place: &Place) -> Result<Self, Mistake> {
        let tag = notation::tag(name.split(' ').next().unwrap_or(name), place)?;
        let (when, allowed) = (Vec::new(), Vec::new());
        Ok(Self { name: name.into(), tag, when, in_006: Codes::default(), length: None, allowed })
    }

    pub fn change(
        &mut self,
        settings: &PositionSettings,
        files: &dyn SiteFiles,
    ) -> Result<(), Mistake> {
        if let Some(when) = &settings.when {
            let condition = |(path, codes): (&String, &Located<String>)| {
                let path = path.to_ascii_uppercase();
                let in_leader = path.strip_prefix("LDR/");
                let position = notation::positions(in_leader.unwrap_or(&path), &codes.place)?.start;
                let codes = Codes::parse(codes)?;
                Ok(Condition { is_on_leader: in_leader.is_some(), position, codes })
            };
            self.when = when.iter().map(condition).collect::<Result<_, Mistake>>()?;
        }
        if let Some(codes) = &settings.in_006 {
            self.in_006 = Codes::parse(codes)?;
        }
        if let Some(length) = &settings.length {
            self.length = match length[..] {
                [exact] => Some(exact.into()..=exact.into()),
                [fewest, most] if fewest <= most => Some(fewest.into()..=most.into()),
                _ => return Err(length.place.mistake("a length is one number, or [FEWEST, MOST]")),
            };
        }
        for (entries, is_table) in [(&settings.codes, false), (&settings.tables, true)] {
            for (written, Located { value, place }) in entries {
                let range = notation::positions(written, place)?;
                self.allowed.retain(|(old, _)| old.end <= range.start || range.end <= old.start);
                let Some(text) = value.clone() else { continue };
                let allowed = if is_table {
                    let name = Node::from_text(&text, place.clone());
                    Allowed::Table(Table::load(&name, None, None, files)?)
                } else {
                    Allowed::Codes(Codes::parse(&Located { value: text, place: place.clone() })?)
                };
                self.allowed.push((range, allowed));
            }
        }
        Ok(())
    }

    /// How far its positions are shifted in this field, if it applies to it at all.
    fn shift(&self, tag: Tag, text: &[u8], leader: &[u8]) -> Option<usize> {
        let holds = |condition: &Condition| {
            let text = if condition.is_on_leader { leader } else { text };
            text.get(condition.position).is_some_and(|code| condition.codes.has(*code))
        };
        if tag == self.tag {
            return self.when.iter().all(holds).then_some(0);
        }
        (tag == FIELD_006 && self.in_006.has(*text.first()?)).then_some(SHIFT_IN_006)
    }
}

pub fn check(all: &[Positions], tag: Tag, text: &str, leader: &[u8], found: &mut Vec<Problem>) {
    let codes: Cow<[u8]> = match text.is_ascii() {
        true => text.as_bytes().into(),
        false => text.chars().map(|c| if c.is_ascii() { c as u8 } else { b'?' }).collect(),
    };
    let applying = || all.iter().filter_map(|one| Some((one, one.shift(tag, &codes, leader)?)));
    let mut lengths =
        applying().filter(|(_, shift)| *shift == 0).filter_map(|(one, _)| one.length.as_ref());
    if let Some(length) = lengths.find(|length| !length.contains(&codes.len())) {
        let wanted = match (length.start(), length.end()) {
            (fewest, most) if fewest == most => fewest.to_string(),
            (fewest, most) => format!("{fewest} to {most}"),
        };
        let value = format!("{} characters, not {wanted}", codes.len());
        // Its codes may all have moved, so they are not checked.
        return found.push(Problem {
            kind: ProblemKind::WrongLength,
            path: tag.to_string(),
            value,
        });
    }
    for (positions, shift) in applying() {
        for (range, allowed) in positions.allowed.iter().filter(|(range, _)| range.start >= shift) {
            let (first, last) = (range.start - shift, range.end - shift - 1);
            let Some(value) = codes.get(first..=last) else { continue };
            let is_allowed = match allowed {
                Allowed::Codes(allowed) => value.iter().all(|code| allowed.has(*code)),
                // Blanks mean "no information", and fill characters "not coded".
                Allowed::Table(table) => {
                    [b' ', b'|'].iter().any(|filler| value.iter().all(|code| code == filler))
                        || table.get(&String::from_utf8_lossy(value)).is_some()
                }
            };
            if !is_allowed {
                let through = if last > first { format!("-{last:02}") } else { String::new() };
                found.push(Problem {
                    kind: ProblemKind::InvalidCode,
                    path: format!("{tag}/{first:02}{through}"),
                    value: String::from_utf8_lossy(value).replace(' ', "#"),
                });
            }
        }
    }
}
