//! A bib's controlled fields: reading them, and writing an authorized form into one.

use serde::{Deserialize, Serialize};

use super::{
    form::{Entity, Form, Layer, is_subdivision},
    numbers,
    record::{Authority, linked_tag},
    vocabulary::{self, LCSH},
};
use crate::record::{Field, MarcRecord, SUBFIELD_MARK, Tag};

const UNIFORM_TITLE: Tag = Tag::of(b"240");
/// Obsolete, but older records have no 830 beside it.
const TRACED_SERIES: Tag = Tag::of(b"440");

/// What a heading is to its record.
#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HeadingKind {
    Name,
    Title,
    Series,
    Subject,
    Genre,
}

impl HeadingKind {
    fn of(tag: Tag) -> Option<(Self, Entity)> {
        Some(match (tag.bytes()[0], Entity::of(tag)) {
            _ if tag == TRACED_SERIES => (Self::Series, Entity::Title),
            (b'1' | b'7', Some(Entity::Title)) => (Self::Title, Entity::Title),
            (b'1' | b'7', Some(name)) if name.is_name() => (Self::Name, name),
            (b'6', Some(Entity::Genre)) => (Self::Genre, Entity::Genre),
            (b'6', Some(entity)) => (Self::Subject, entity),
            (b'8', Some(it)) if it.is_name() || it == Entity::Title => (Self::Series, it),
            _ => return None,
        })
    }

    pub(super) fn is_subject(self) -> bool {
        matches!(self, Self::Subject | Self::Genre)
    }

    /// Outside subjects, `$v` and `$x` are a volume and an ISSN.
    fn has_subfield(self, entity: Entity, (code, text): (char, &str)) -> bool {
        entity.has_subfield(code)
            && (self.is_subject() || !is_subdivision(code))
            && !text.trim().is_empty()
    }
}

pub struct Heading {
    /// Among the record's fields.
    pub position: usize,
    /// Of an 880, the tag that it stands for.
    pub tag: Tag,
    pub kind: HeadingKind,
    pub form: Form,
    pub vocabulary: Option<String>,
    pub numbers: Vec<String>,
    /// Where a match may end, each with the key up to there. The shortest is first.
    pub keys: Vec<(usize, String)>,
    /// The number of leading parts that a 240 takes from the main entry.
    pub borrowed: usize,
    /// An 880 is never rewritten, since that would take its script away.
    pub is_original_script: bool,
}

/// Where a title's field counts the characters that are not filed.
fn nonfiling_position(tag: Tag) -> usize {
    usize::from(matches!(tag.bytes()[0], b'2' | b'4' | b'8'))
}

impl Heading {
    pub fn all_of(marc: &MarcRecord) -> Vec<Self> {
        let fields = || marc.fields().enumerate();
        let mut all = Vec::from_iter(fields().filter_map(|(at, field)| Self::read(at, field)));
        let is_author = |it: &&Self| {
            it.tag.bytes()[0] == b'1' && it.kind == HeadingKind::Name && !it.is_original_script
        };
        let title = fields().find(|(_, field)| field.tag == UNIFORM_TITLE);
        let work = all.iter().find(is_author).zip(title);
        let work = work.and_then(|(author, (at, field))| author.with_uniform_title(at, field));
        all.extend(work);
        all
    }

    fn read(position: usize, field: Field) -> Option<Self> {
        let linked = linked_tag(field);
        let tag = linked.unwrap_or(field.tag);
        let ((kind, entity), indicators) = (HeadingKind::of(tag)?, field.indicators?);
        // An 880 with a partner is the same heading, which the partner identifies more surely.
        if linked.is_some() && field.subfield('6')?.trim().get(3..6).is_some_and(|it| it != "-00") {
            return None;
        }
        let indicator = if entity == Entity::Title { nonfiling_position(tag) } else { 0 };
        let subfields = field.subfields().filter(|subfield| kind.has_subfield(entity, *subfield));
        let form = Form::new(entity, indicators[indicator], subfields)?;
        let heading = Self::new(position, Field { tag, ..field }, kind, form, 0);
        Some(Self { is_original_script: linked.is_some(), ..heading })
    }

    /// A 240 is established under its author's name.
    fn with_uniform_title(&self, position: usize, field: Field) -> Option<Self> {
        let (Form { entity, indicator, parts }, kind) = (&self.form, HeadingKind::Title);
        let name = parts.iter().map(|part| (part.code, part.text.as_str()));
        let title = field.subfields().filter(|subfield| kind.has_subfield(*entity, *subfield));
        let title = title.map(|(code, text)| (if code == 'a' { 't' } else { code }, text));
        let form = Form::new(*entity, *indicator, name.chain(title))?;
        (form.parts.len() > parts.len() && form.end_of(Layer::Occasion) == parts.len())
            .then(|| Self::new(position, field, kind, form, parts.len()))
    }

    fn new(position: usize, field: Field, kind: HeadingKind, form: Form, borrowed: usize) -> Self {
        let cited = field.subfields().filter(|(code, _)| *code == '0');
        let ends = form.ends().into_iter().filter(|end| *end > borrowed);
        Self {
            position,
            tag: field.tag,
            kind,
            vocabulary: vocabulary::of_heading(field, kind.is_subject()),
            numbers: cited.filter_map(|(_, text)| numbers::cited(text)).collect(),
            keys: ends.map(|end| (end, form.key(end))).collect(),
            form,
            borrowed,
            is_original_script: false,
        }
    }

    /// Whether the record is of the heading's vocabulary. One that names none is taken for the
    /// library's own, kept by LC's rules.
    pub fn shares_vocabulary(&self, authority: &Authority, is_cited: bool) -> bool {
        if !self.kind.is_subject() && !authority.controls_entries {
            return false;
        }
        match (self.vocabulary.as_deref(), authority.vocabulary.as_deref()) {
            (Some(own), Some(theirs)) => own == theirs,
            (Some(own), None) => is_cited || matches!(own, LCSH | "lcgft" | "local"),
            (None, Some(_)) => is_cited || !self.kind.is_subject(),
            (None, None) => true,
        }
    }

    /// Whether its field may hold a form of this entity.
    pub fn may_name(&self, entity: Entity) -> bool {
        match (self.form.entity, entity) {
            // LCSH has no genre records, so its topics serve.
            (Entity::Genre, Entity::Topic) => self.vocabulary.as_deref() == Some(LCSH),
            // A jurisdiction is established as a place.
            (Entity::Body, Entity::Place) => self.form.indicator == b'1',
            (own, other) => own == other,
        }
    }

    /// Whether the authorized form can stand in place of the first parts.
    pub fn can_take(&self, end: usize, new: &Form) -> bool {
        let all = new.parts.len();
        if self.kind.is_subject() {
            return true;
        }
        if new.has_title(all) != self.form.has_title(end) || new.end_of(Layer::Version) < all {
            return false;
        }
        match self.tag.bytes()[0] {
            b'2' => new.key(new.end_of(Layer::Occasion)) == self.form.key(self.borrowed),
            _ if self.may_name(new.entity) => true,
            b'1' => self.form.entity.is_name() && new.entity.is_name(),
            b'7' | b'8' => new.entity.is_name() || new.entity == Entity::Title,
            _ => false,
        }
    }

    /// Puts the authorized form in place of the first parts, and keeps all other subfields.
    pub fn rewrite(&self, marc: &mut MarcRecord, end: usize, new: &Form, keeps_numbers: bool) {
        let Some(field) = marc.field(self.position) else { return };
        let (tag, indicators) = self.coding(field, new);
        let mut subfields = Vec::from_iter(field.subfields());
        subfields.retain(|(code, _)| keeps_numbers || *code != '0');
        let is_own = |at: &usize| self.kind.has_subfield(self.form.entity, subfields[*at]);
        let old = Vec::from_iter((0..subfields.len()).filter(is_own).take(end - self.borrowed));
        let (Some(&first), Some(&last)) = (old.first(), old.last()) else { return };
        let kept = (first..subfields.len()).filter(|at| old.binary_search(at).is_err());
        let kept = Vec::from_iter(kept.map(|at| subfields[at]));
        let next = kept.iter().map(|(code, _)| *code).find(char::is_ascii_lowercase);

        let mut text = String::new();
        let write = |text: &mut String, (code, value): (char, &str)| {
            text.extend([SUBFIELD_MARK, code]);
            text.push_str(value);
        };
        subfields[..first].iter().for_each(|subfield| write(&mut text, *subfield));
        let is_uniform_title = self.tag == UNIFORM_TITLE;
        for part in &new.parts[if is_uniform_title { new.end_of(Layer::Occasion) } else { 0 }..] {
            let code = if is_uniform_title && part.code == 't' { 'a' } else { part.code };
            write(&mut text, (code, &part.text));
        }
        text.push_str(self.closing_mark(subfields[last].1, &text, next));
        kept.into_iter().for_each(|subfield| write(&mut text, subfield));

        let link = field.subfield('6').map(str::to_owned).filter(|_| tag != self.tag);
        marc.replace(self.position, Field { tag, indicators: Some(indicators), text: &text });
        link.iter().for_each(|link| relink(marc, link, self.tag, tag));
    }

    /// The field's tag and indicators under the new form.
    fn coding(&self, field: Field, new: &Form) -> (Tag, [u8; 2]) {
        let mut indicators = field.indicators.unwrap_or([b' '; 2]);
        if self.tag == UNIFORM_TITLE {
            return (self.tag, [indicators[0], b'0']);
        }
        let mut tag = self.tag;
        if !self.may_name(new.entity) {
            tag = new.entity.tag_beside(tag);
            indicators =
                [b' ', if self.kind == HeadingKind::Series { b' ' } else { indicators[1] }];
        }
        let stated = Some(new.indicator).filter(u8::is_ascii_digit);
        if new.entity == Entity::Title {
            indicators[nonfiling_position(tag)] = stated.unwrap_or(b'0');
        } else if new.entity.is_name() {
            indicators[0] = stated.unwrap_or(indicators[0]);
        }
        (tag, indicators)
    }

    /// The punctuation between the new form and the next subfield, if the old form had any. An
    /// authority record has none at its end.
    fn closing_mark(&self, old: &str, new: &str, next: Option<char>) -> &'static str {
        let old = old.trim_end();
        let mark = match next {
            _ if !old.ends_with(['.', ',', ';', '-', ')']) => "",
            Some('v') if self.kind == HeadingKind::Series => " ;",
            Some(code) if self.kind.is_subject() && is_subdivision(code) => "",
            Some('e' | 'j') => ",",
            _ if old.ends_with(',') => ",",
            _ if old.ends_with(';') => ";",
            None if new.ends_with(')') => "",
            Some('f' | 'k' | 'l' | 's' | 't') => ".",
            _ if old.ends_with('.') => ".",
            _ => "",
        };
        let is_closed = match mark {
            "." => new.ends_with(['.', '-', '?', '!']),
            "," => new.ends_with([',', '-']),
            _ => false,
        };
        if is_closed { "" } else { mark }
    }
}

/// Points a field's 880s to its new tag.
fn relink(marc: &mut MarcRecord, link: &str, old: Tag, new: Tag) {
    let Some(occurrence) = link.trim().get(3..6) else { return };
    let [from, to] = [old, new].map(|tag| format!("{SUBFIELD_MARK}6{tag}{occurrence}"));
    let partners = marc.fields().enumerate().filter(|(_, field)| field.text.contains(&from));
    let changed = partners.map(|(at, it)| (at, it.tag, it.indicators, it.text.replace(&from, &to)));
    for (position, tag, indicators, text) in Vec::from_iter(changed) {
        marc.replace(position, Field { tag, indicators, text: &text });
    }
}
