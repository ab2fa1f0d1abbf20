//! Finds the occurrences at a path, and reads their values.

use super::{Mapper, Scope};
use crate::{
    record::{Field, SourceRecord, Tag, trim_blanks},
    rules::{
        block::{JoinOptions, Selection},
        paths::{IndexedField, MarcPath, Metadata, Part, Path, code_bit, element_text},
        steps::Step,
    },
};

/// Conditions look at subfields as a rule with no settings would.
static PLAIN: JoinOptions = JoinOptions {
    except: 0,
    start_at: 0,
    stop_at: 0,
    separately: None,
    each: Vec::new(),
    join: None,
    by_code: Vec::new(),
    punctuate: Vec::new(),
    punctuation_of: 0,
};

impl<'a> Mapper<'a> {
    pub(super) fn occurrences(
        &mut self,
        selection: &'a Selection,
        scope: Scope<'a>,
        mut visit: impl FnMut(&mut Self, Scope<'a>),
    ) {
        for path in &selection.paths {
            self.find(path, scope, |mapper, occurrence, _| {
                if selection.filter.as_ref().is_none_or(|filter| mapper.holds(filter, occurrence)) {
                    visit(mapper, occurrence);
                } else {
                    mapper.note_skipped(occurrence);
                }
            });
        }
    }

    pub(super) fn read(
        &mut self,
        selection: &'a Selection,
        join_options: &JoinOptions,
        steps: &[Step],
        scope: Scope<'a>,
    ) {
        for path in &selection.paths {
            if let (Path::SetField(position), [], None) = (path, steps, &self.trace) {
                self.values.repeat(self.made[*position].clone());
                continue;
            }
            self.find(path, scope, |mapper, occurrence, part| {
                // Most fields lack the subfields of most rules, which spares testing them.
                if let (Scope::Field(field), Part::Subfields(..), None) =
                    (occurrence, part, &mapper.trace)
                    && field.codes & join_options.codes(part) == 0
                {
                    return;
                }
                if selection.filter.as_ref().is_some_and(|filter| !mapper.holds(filter, occurrence))
                {
                    return mapper.note_skipped(occurrence);
                }
                mapper.values_at(path, occurrence, part, join_options, &mut |mapper, value| {
                    // Blanks and fill characters say that a position was not coded.
                    if !value.bytes().all(|byte| byte == b' ' || byte == b'|') {
                        mapper.note_read(value, path, occurrence);
                        mapper.pass(value, steps, occurrence.field());
                    }
                });
            });
        }
    }

    pub(super) fn any_value(
        &mut self,
        path: &Path,
        steps: &[Step],
        scope: Scope<'a>,
        passes: impl Fn(&str) -> bool,
    ) -> bool {
        // Most conditions are of this kind.
        if let (Path::Marc(paths), [], Some(marc)) = (path, steps, self.marc)
            && let [
                MarcPath {
                    tag: Some(tag), occurrence: None, part: Part::Positions(positions), ..
                },
            ] = paths.paths[..]
        {
            return marc
                .tagged(tag)
                .map(|field| positions.of(field.text))
                .any(|value| !value.is_empty() && passes(value));
        }
        let mut found = false;
        self.find(path, scope, |mapper, occurrence, part| {
            if found {
                return;
            }
            mapper.values_at(path, occurrence, part, &PLAIN, &mut |mapper, value| {
                if steps.is_empty() {
                    found |= !value.is_empty() && passes(value);
                    return;
                }
                let (mark, outer) = (mapper.values.len(), (mapper.warns, mapper.trace.take()));
                mapper.warns = false;
                mapper.pass(value, steps, occurrence.field());
                found |= mapper.values.since(mark).any(&passes);
                mapper.values.truncate(mark);
                (mapper.warns, mapper.trace) = outer;
            });
        });
        found
    }

    /// Visits each occurrence. A path outside the source record has one occurrence: the current
    /// scope.
    fn find(
        &mut self,
        path: &Path,
        scope: Scope<'a>,
        mut visit: impl FnMut(&mut Self, Scope<'a>, Part),
    ) {
        match (path, scope, self.subject.record) {
            (Path::Marc(paths), ..) => {
                if let Some(marc) = self.marc {
                    marc.visit(paths, |field, part| visit(self, Scope::Field(field), part));
                }
            }
            (Path::Pica(paths), _, SourceRecord::Pica(record)) => {
                for field in &record.fields {
                    for path in paths.iter().filter(|path| path.matches(field)) {
                        visit(self, Scope::PicaField(field), path.part);
                    }
                }
            }
            (Path::Within(part), ..) => visit(self, scope, *part),
            (Path::Tree(tree), _, SourceRecord::Tree(root)) => {
                let start = match scope {
                    Scope::Element(element) if !tree.from_record => element,
                    _ => root,
                };
                tree.visit(start, &mut |element| visit(self, Scope::Element(element), Part::Whole));
            }
            (Path::Column(_), Scope::Record, SourceRecord::Rows(rows))
            | (Path::Rows, _, SourceRecord::Rows(rows)) => {
                rows.iter().for_each(|row| visit(self, Scope::Row(row), Part::Whole));
            }
            _ => visit(self, scope, Part::Whole),
        }
    }

    fn values_at(
        &mut self,
        path: &Path,
        occurrence: Scope<'a>,
        part: Part,
        join_options: &JoinOptions,
        take: &mut impl FnMut(&mut Self, &str),
    ) {
        match (path, occurrence) {
            (Path::Marc(_) | Path::Within(_), Scope::Field(field)) => {
                self.field_values(field, part, join_options, take)
            }
            (Path::Pica(_) | Path::Within(_), Scope::PicaField(field)) => match part {
                Part::Tag => take(self, field.tag.as_str()),
                _ => self.subfield_values(&field.subfields, None, part, join_options, take),
            },
            (Path::Tree(tree), Scope::Element(element)) => match &tree.attribute {
                Some(name) => take(self, element.attribute(name).unwrap_or_default().trim()),
                None => self.with_text(|mapper, text| {
                    element_text(element, join_options.between(), text);
                    take(mapper, text);
                }),
            },
            (Path::Column(column), Scope::Row(row)) => {
                take(self, column.cell(row).unwrap_or_default())
            }
            (Path::SetField(position), _) => self.revisit(self.made[*position].clone(), take),
            (Path::Pnx(name), _) => self
                .pnx
                .into_iter()
                .flat_map(|pnx| pnx.get(name))
                .for_each(|value| take(self, value)),
            (Path::Metadata(metadata), _) => self.metadata(*metadata, take),
            _ => {}
        }
    }

    fn field_values(
        &mut self,
        indexed: &'a IndexedField<'a>,
        part: Part,
        join_options: &JoinOptions,
        take: &mut impl FnMut(&mut Self, &str),
    ) {
        let field = indexed.field;
        match (part, field.indicators) {
            (Part::Tag, _) => take(self, field.tag.as_str()),
            (Part::Positions(positions), _) => take(self, positions.of(field.text)),
            (Part::Indicator(which), Some(indicators)) => {
                take(self, char::from(indicators[which]).encode_utf8(&mut [0; 4]));
            }
            (Part::Indicator(_), None) => {}
            // Blanks around a number are padding; from 006 on they hold positions.
            (Part::Whole, None) if indexed.codes == 0 && field.tag < Tag::of(b"006") => {
                take(self, field.text.trim())
            }
            (Part::Whole, None) if indexed.codes == 0 => take(self, field.text),
            (Part::Whole | Part::Subfields(..), _) => {
                if let Some(marc) =
                    self.marc.filter(|_| indexed.codes & join_options.codes(part) != 0)
                {
                    self.subfield_values(
                        marc.subfields(indexed),
                        Some(field),
                        part,
                        join_options,
                        take,
                    )
                }
            }
        }
    }

    /// `field` is the MARC field that the subfields are from, which some steps look at.
    fn subfield_values<S: AsRef<str>>(
        &mut self,
        mut subfields: &[(u8, S)],
        field: Option<Field>,
        part: Part,
        join_options: &JoinOptions,
        take: &mut impl FnMut(&mut Self, &str),
    ) {
        let codes = join_options.codes(part);
        let first_of = |subfields: &[(u8, S)], codes| {
            subfields
                .iter()
                .position(|(code, _)| code_bit(*code) & codes != 0)
                .unwrap_or(subfields.len())
        };
        if join_options.start_at != 0 {
            subfields = &subfields[first_of(subfields, join_options.start_at)..];
        }
        if join_options.stop_at != 0 {
            subfields = &subfields[..first_of(subfields, join_options.stop_at)];
        }
        let chosen = subfields.iter().filter(|(code, _)| code_bit(*code) & codes != 0).map(
            |(code, value)| match part {
                Part::Subfields(_, Some(positions)) => (*code, positions.of(value.as_ref())),
                _ => (*code, trim_blanks(value.as_ref())),
            },
        );
        let is_separate = join_options.is_separate(part.codes());
        if is_separate && join_options.each.is_empty() {
            return chosen.for_each(|(_, value)| take(self, value));
        }
        // A lone subfield needn't be joined, or copied.
        let mut all = chosen.clone();
        if let (Some((_, value)), None, [], 0) =
            (all.next(), all.next(), &join_options.each[..], join_options.punctuation_of)
        {
            return take(self, value);
        }
        self.with_text(|mapper, joined| {
            for (code, value) in chosen {
                mapper.each(value, &join_options.each, field, |mapper, value| {
                    if is_separate {
                        return take(mapper, value);
                    }
                    join_options.append(joined, code, value);
                });
            }
            take(mapper, joined);
        });
    }

    /// Calls `take` with the results of the `each` steps on one subfield.
    fn each(
        &mut self,
        value: &str,
        steps: &[Step],
        field: Option<Field>,
        mut take: impl FnMut(&mut Self, &str),
    ) {
        if steps.is_empty() {
            if !value.is_empty() {
                take(self, value);
            }
            return;
        }
        let mark = self.values.len();
        self.start("subfield", value, steps, field);
        let made = mark..self.values.len();
        self.revisit(made.clone(), take);
        self.values.remove(made);
    }

    fn metadata(&mut self, metadata: Metadata, take: &mut impl FnMut(&mut Self, &str)) {
        let subject = self.subject;
        let envelope = subject.raw.and_then(|raw| raw.envelope.as_deref());
        let value = match metadata {
            Metadata::PipeName => Some(subject.pipe.name.as_str()),
            Metadata::Source => Some(subject.pipe.source.as_str()),
            Metadata::Owner => subject.pipe.owner.as_deref(),
            Metadata::Description => subject.pipe.description.as_deref(),
            Metadata::SourceId => Some(subject.source_id),
            Metadata::Format => subject.raw.map(|raw| raw.format.into()),
            Metadata::Identifier => envelope.and_then(|envelope| envelope.identifier.as_deref()),
            Metadata::Datestamp => envelope.and_then(|envelope| envelope.datestamp.as_deref()),
            Metadata::RecordId => {
                return take(
                    self,
                    crate::model::RecordId::new(&subject.pipe.source, subject.source_id).as_str(),
                );
            }
            Metadata::Sets => {
                return envelope
                    .iter()
                    .flat_map(|envelope| &envelope.sets)
                    .for_each(|set| take(self, set));
            }
        };
        take(self, value.unwrap_or_default());
    }
}
