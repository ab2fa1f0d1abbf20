//! An authority record, as far as control reads it.

use super::{
    form::{Entity, Form},
    numbers, vocabulary,
};
use crate::{
    model::{RecordId, RecordKey, Topic},
    record::{Field, MarcRecord, Tag},
};

pub struct KeyedForm {
    pub(super) form: Form,
    pub(super) key: String,
}

pub struct Authority {
    pub key: RecordKey,
    pub id: RecordId,
    pub(super) heading: KeyedForm,
    /// The see-from references, and any of the forms in another script.
    pub(super) variants: Vec<KeyedForm>,
    pub(super) numbers: Vec<String>,
    pub(super) cancelled: Vec<String>,
    pub(super) vocabulary: Option<String>,
    /// Whether it may control a main, added or series entry.
    pub(super) controls_entries: bool,
}

/// `tag` is the field's own, or the one that an 880 is linked to.
fn keyed_form(tag: Tag, field: Field) -> Option<KeyedForm> {
    let (entity, indicators) = (Entity::of(tag)?, field.indicators?);
    let subfields = field.subfields().filter(|(code, _)| entity.has_subfield(*code));
    let form = Form::new(entity, indicators[usize::from(entity == Entity::Title)], subfields)?;
    Some(KeyedForm { key: form.key(form.parts.len()), form })
}

/// The tag that an 880 stands for.
pub(super) fn linked_tag(field: Field) -> Option<Tag> {
    let link = field.subfield('6').filter(|_| field.tag == Tag::of(b"880"))?;
    Tag::parse(link.trim().as_bytes().get(..3)?)
}

/// The authorized heading and its variants.
fn forms(marc: &MarcRecord) -> Option<(KeyedForm, Vec<KeyedForm>)> {
    // By 008/09, the 1XX of a reference, subdivision or node label record is not established.
    if matches!(fixed_position(marc, 9), Some('b' | 'c' | 'd' | 'e' | 'g')) {
        return None;
    }
    let heading = marc.fields().find(|field| field.tag.bytes()[0] == b'1')?;
    let variants = marc.fields().filter_map(|field| match linked_tag(field) {
        Some(tag) if matches!(tag.bytes()[0], b'1' | b'4') => keyed_form(tag, field),
        None if field.tag.bytes()[0] == b'4' => keyed_form(field.tag, field),
        _ => None,
    });
    Some((keyed_form(heading.tag, heading)?, variants.collect()))
}

fn fixed_position(marc: &MarcRecord, position: usize) -> Option<char> {
    marc.control(Tag::of(b"008"))?.chars().nth(position)
}

/// The topics under which headings find the record.
pub fn topics_of_authority(marc: &MarcRecord) -> Vec<Topic> {
    let Some((heading, variants)) = forms(marc) else { return Vec::new() };
    let numbers = [numbers::current(marc), numbers::cancelled(marc)].concat();
    let keys = variants.iter().chain([&heading]).map(|form| &form.key);
    keys.chain(&numbers).map(|key| Topic::authority(key)).collect()
}

impl Authority {
    /// `None` if the record establishes no heading.
    pub fn read(key: RecordKey, id: RecordId, marc: &MarcRecord) -> Option<Self> {
        let ((heading, variants), numbers) = (forms(marc)?, numbers::current(marc));
        let vocabulary = vocabulary::of_authority(marc, &numbers);
        // LCSH gathers all spellings of a surname under one family, which names no author.
        let is_subject_family = heading.form.entity == Entity::Person
            && heading.form.indicator == b'3'
            && fixed_position(marc, 14) == Some('b');
        let controls_entries = !is_subject_family
            && vocabulary.as_deref().is_none_or(|code| !vocabulary::SUBJECTS_ONLY.contains(&code));
        let cancelled = numbers::cancelled(marc);
        Some(Self { key, id, heading, variants, numbers, cancelled, vocabulary, controls_entries })
    }

    pub(super) fn forms(&self) -> impl Iterator<Item = &KeyedForm> {
        std::iter::once(&self.heading).chain(&self.variants)
    }

    /// Whether two records establish the same thing, as local copies of one record do.
    pub(super) fn is_copy_of(&self, other: &Self) -> bool {
        let shared = |it: &'_ Self| {
            Vec::from_iter(it.numbers.iter().filter(|it| numbers::is_shared(it)).cloned())
        };
        let (own, theirs) = (shared(self), shared(other));
        self.heading.key == other.heading.key
            && (own.is_empty() || theirs.is_empty() || own.iter().any(|it| theirs.contains(it)))
    }
}
