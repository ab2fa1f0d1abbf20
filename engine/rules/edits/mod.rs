//! A set's `edits`, which rewrite the MARC record itself before its fields are mapped.

mod changes;
mod compile;
mod new_field;
mod settings;

pub use new_field::NewField;
pub use settings::AnyEdit;

use self::{
    changes::{Changes, OwnedField},
    new_field::{first_code, indicator, push_subfield},
};
use super::{
    block::Block,
    condition::Test,
    mapper::{Mapper, Scope},
    paths::{MarcIndex, MarcPath, MarcPaths, Part, Positions, TagSet, code_bit},
    steps::Step,
    subject::{PipeInfo, RuleInput},
};
use crate::{
    model::Warnings,
    record::{Field, SUBFIELD_MARK, SourceRecord, Tag},
};

#[derive(Default)]
pub struct Edits(Vec<Edit>);

struct Edit {
    /// What warnings call it.
    name: String,
    when: Option<Test>,
    action: Action,
    tags: TagSet,
}

/// The fields that an edit works on.
struct FieldTarget {
    path: MarcPath,
    /// The same path, ready for the index.
    paths: MarcPaths,
    filter: Option<Test>,
}

enum Action {
    Remove(FieldTarget),
    Change(FieldTarget, Vec<Step>),
    /// Gives each chosen field the rule's first value, and makes the field if the tag is absent.
    Set(FieldTarget, Block, NewField),
    /// Makes a field of each of the rule's values.
    AddValues(Block, char, NewField),
    AddField(Vec<(char, Block)>, NewField),
    Retag {
        from: FieldTarget,
        to: Tag,
        indicators: Option<[u8; 2]>,
        keeps: bool,
    },
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Says whether the record changed.
    pub fn apply(
        &self,
        record: &mut SourceRecord,
        pipe: &PipeInfo,
        warnings: &mut Warnings,
    ) -> bool {
        let mut changed = false;
        for edit in &self.0 {
            let changes = edit.plan(RuleInput { record, raw: None, pipe, source_id: "" }, warnings);
            if let SourceRecord::Marc(marc) = record {
                changed |= changes.apply_to(marc);
            }
        }
        changed
    }
}

impl Edit {
    fn plan(&self, subject: RuleInput, warnings: &mut Warnings) -> Changes {
        let mut changes = Changes::default();
        let SourceRecord::Marc(record) = subject.record else {
            return changes;
        };
        let index = MarcIndex::new(record, &self.tags);
        let mut mapper = Mapper::new(subject, Some(&index));
        mapper.field = &self.name;
        if self.when.as_ref().is_none_or(|when| mapper.holds(when, Scope::Record)) {
            self.action.plan(&mut mapper, &index, &mut changes);
        }
        warnings.0.append(&mut mapper.warnings.0);
        changes
    }
}

impl Action {
    fn plan<'a>(
        &'a self,
        mapper: &mut Mapper<'a>,
        index: &'a MarcIndex<'a>,
        changes: &mut Changes,
    ) {
        match self {
            Self::Remove(chosen) => chosen.visit(mapper, index, |_, position, field, _| {
                let text = match chosen.path.part {
                    Part::Subfields(..) => rewrite(field, chosen.path.part, |_| String::new()),
                    _ => String::new(),
                };
                changes.replace(position, field, field.indicators, text);
            }),
            Self::Change(chosen, steps) => {
                chosen.visit(mapper, index, |mapper, position, field, _| {
                    let text = rewrite(field, chosen.path.part, |value| {
                        let (mark, warnings) = (mapper.values.len(), mapper.warnings.0.len());
                        mapper.pass(value, steps, Some(field));
                        // A value that a step rejects stays as it was.
                        let otherwise = if mapper.warnings.0.len() > warnings { value } else { "" };
                        mapper.values.since(mark).next().unwrap_or(otherwise).to_owned()
                    });
                    changes.replace(position, field, field.indicators, text);
                })
            }
            Self::Set(chosen, rule, new) => {
                chosen.visit(mapper, index, |mapper, position, field, scope| {
                    if let Some(value) = values(mapper, rule, scope).first() {
                        let (indicators, text) = set(field, chosen.path.part, value);
                        changes.replace(position, field, indicators, text);
                    }
                });
                if chosen.filter.is_none() && !index.may_have(&chosen.paths) {
                    let value = values(mapper, rule, Scope::Record).into_iter().next();
                    match (value, chosen.path.part) {
                        (Some(value), Part::Whole) => {
                            changes.added.push(new.with_subfields([(' ', value)]))
                        }
                        (Some(value), Part::Subfields(codes, None)) => {
                            changes.added.push(new.with_subfields([(first_code(codes), value)]))
                        }
                        _ => {}
                    }
                }
            }
            Self::AddValues(rule, code, new) => {
                changes.added.extend(
                    values(mapper, rule, Scope::Record)
                        .into_iter()
                        .map(|value| new.with_subfields([(*code, value)])),
                );
            }
            Self::AddField(subfields, new) => {
                let subfields = subfields.iter().flat_map(|(code, rule)| {
                    values(mapper, rule, Scope::Record).into_iter().map(|value| (*code, value))
                });
                changes.added.push(new.with_subfields(subfields));
            }
            Self::Retag { from, to, indicators, keeps } => {
                from.visit(mapper, index, |_, position, field, _| {
                    let indicators = field.indicators.map(|own| indicators.unwrap_or(own));
                    changes.added.push(OwnedField {
                        tag: *to,
                        indicators,
                        text: field.text.into(),
                    });
                    if !keeps {
                        changes.replace(position, field, None, String::new());
                    }
                })
            }
        }
    }
}

impl FieldTarget {
    fn visit<'a>(
        &'a self,
        mapper: &mut Mapper<'a>,
        index: &'a MarcIndex<'a>,
        mut visit: impl FnMut(&mut Mapper<'a>, Option<usize>, Field<'a>, Scope<'a>),
    ) {
        index.visit(&self.paths, |indexed, _| {
            let scope = Scope::Field(indexed);
            if self.filter.as_ref().is_none_or(|filter| mapper.holds(filter, scope)) {
                visit(mapper, indexed.position, indexed.field, scope);
            }
        });
    }
}

fn values<'a>(mapper: &mut Mapper<'a>, rule: &'a Block, scope: Scope<'a>) -> Vec<String> {
    let mark = mapper.values.len();
    mapper.run(rule, scope);
    mapper.values.since(mark).map(str::to_owned).collect()
}

/// A field's text, with each value that the part names rewritten. An emptied subfield goes.
fn rewrite(field: Field, part: Part, mut change: impl FnMut(&str) -> String) -> String {
    let mut within = |text: &str, positions: Option<Positions>| match positions {
        Some(positions) => positions.overwrite(text, &change(positions.of(text))),
        None => change(text),
    };
    let positions = match part {
        Part::Positions(positions) | Part::Subfields(_, Some(positions)) => Some(positions),
        _ => None,
    };
    if field.indicators.is_none() {
        return within(field.text, positions);
    }
    let mut text = String::new();
    for (code, value) in field.subfields() {
        if code.is_ascii() && part.codes() & code_bit(code as u8) != 0 {
            push_subfield(&mut text, code, &within(value, positions));
        } else {
            text.extend([SUBFIELD_MARK, code].into_iter().chain(value.chars()));
        }
    }
    text
}

fn set(field: Field, part: Part, value: &str) -> (Option<[u8; 2]>, String) {
    if let (Part::Indicator(which), Some(mut indicators)) = (part, field.indicators) {
        indicators[which] = indicator(value.chars().next().unwrap_or(' '));
        return (Some(indicators), field.text.into());
    }
    let value = if part.is_coded() { value.replace(['#', '\\'], " ") } else { value.into() };
    let mut text = rewrite(field, part, |_| value.clone());
    if let Part::Subfields(codes, None) = part
        && field.subfield(first_code(codes)).is_none()
    {
        push_subfield(&mut text, first_code(codes), &value);
    }
    (field.indicators, text)
}
