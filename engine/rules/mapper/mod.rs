//! Runs compiled rules on one record.

mod read;
mod trace;

use std::{cell::Cell, ops::Range};

pub use self::trace::TraceLine;
use super::{
    block::{Block, Body, Take},
    condition::Test,
    paths::{IndexedField, MarcIndex, Part, Path, TagFilter},
    steps::{Step, StepResult},
    subject::RuleInput,
    text::{VALUE_SEPARATOR, write_part},
    values::Values,
};
use crate::{
    model::Warnings,
    record::{Element, Field, PicaField, Pnx, Row},
};

const DOES_NOT_HOLD: &str = "the condition does not hold";

const LARGEST_SPARE_TEXT: usize = 64 << 10;

thread_local! {
    static SPARE_TEXTS: Cell<Vec<String>> = Cell::default();
}

/// The current field, element or row, which `where` tests and paths inside `for_each` read.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Record,
    Field(&'a IndexedField<'a>),
    PicaField(&'a PicaField),
    Element(&'a Element),
    Row(&'a Row),
}

pub struct Mapper<'a> {
    subject: RuleInput<'a>,
    marc: Option<&'a MarcIndex<'a>>,
    tag_filter: TagFilter,
    pub pnx: Option<&'a Pnx>,
    pub values: Values,
    /// Where each of the set's fields is among the values, once it is made.
    pub made: Vec<Range<usize>>,
    /// The field being made, which warnings name.
    pub field: &'a str,
    pub warnings: Warnings,
    pub trace: Option<Vec<TraceLine>>,
    warns: bool,
    /// While tracing, the rule that is running, after those that it is part of.
    open_rules: Vec<&'a Block>,
    spare: Vec<String>,
}

impl<'a> Mapper<'a> {
    pub fn new(subject: RuleInput<'a>, marc: Option<&'a MarcIndex<'a>>) -> Self {
        Self {
            subject,
            marc,
            tag_filter: marc.map_or(TagFilter::ALWAYS, |marc| marc.tag_filter),
            pnx: None,
            values: Values::default(),
            made: Vec::new(),
            field: "",
            warnings: Warnings::default(),
            trace: None,
            warns: true,
            open_rules: Vec::new(),
            spare: SPARE_TEXTS.take(),
        }
    }

    /// Pushes the rule's values.
    #[inline]
    pub fn run(&mut self, block: &'a Block, scope: Scope<'a>) {
        if block.tag_filter.intersects(self.tag_filter) {
            self.run_block(block, scope);
        }
    }

    fn run_block(&mut self, block: &'a Block, scope: Scope<'a>) {
        if let (None, Body::Read(selection, _)) = (&block.for_each, &block.body) {
            if !selection.paths.iter().any(|path| self.may_have(path)) {
                return;
            }
            // Many fields are only copies of others.
            if let ([Path::SetField(position)], [], None, None, None) =
                (&selection.paths[..], &block.steps[..], &block.when, block.take, &self.trace)
            {
                return self.values.repeat(self.made[*position].clone());
            }
        }
        let outer = (self.warns, self.open_rules.len());
        if self.trace.is_some() {
            self.open_rules.push(block);
        }
        self.warns &= block.warns;
        let mark = self.values.len();
        if block.when.as_ref().is_some_and(|when| !self.holds(when, scope)) {
            self.note("when", [], Some(DOES_NOT_HOLD));
        } else if let Some(selection) = &block.for_each {
            self.occurrences(selection, scope, |mapper, occurrence| mapper.body(block, occurrence));
        } else {
            self.body(block, scope);
        }
        match block.take {
            Some(Take::First(count)) => self.values.truncate(mark.saturating_add(count)),
            Some(Take::Last) => {
                self.values.remove(mark..self.values.len().saturating_sub(1).max(mark))
            }
            None => {}
        }
        self.warns = outer.0;
        self.open_rules.truncate(outer.1);
    }

    #[inline]
    fn may_have(&self, path: &Path) -> bool {
        match path {
            Path::Marc(paths) => self.marc.is_some_and(|marc| marc.may_have(paths)),
            Path::SetField(position) => !self.made[*position].is_empty(),
            _ => true,
        }
    }

    fn body(&mut self, block: &'a Block, scope: Scope<'a>) {
        let mark = self.values.len();
        let field = scope.field();
        match &block.body {
            Body::Read(selection, join_options) => {
                return self.read(selection, join_options, &block.steps, scope);
            }
            Body::Value(value) => return self.start("value", value, &block.steps, field),
            Body::Merge(blocks, join) => return self.merge(blocks, join, &block.steps, scope),
            Body::AllOf(blocks) => blocks.iter().for_each(|inner| self.run(inner, scope)),
            Body::FirstOf(blocks) => {
                for inner in blocks {
                    self.run(inner, scope);
                    if self.values.since(mark).any(|value| !value.trim().is_empty()) {
                        break;
                    }
                }
            }
            Body::Parts(parts) => self.parts(parts, scope),
        }
        if !block.steps.is_empty() {
            let made = mark..self.values.len();
            self.revisit(made.clone(), |mapper, value| mapper.pass(value, &block.steps, field));
            self.values.remove(made);
        }
    }

    /// Calls `take` with a copy of each of these values, so that it can push more.
    fn revisit(&mut self, positions: Range<usize>, mut take: impl FnMut(&mut Self, &str)) {
        self.with_text(|mapper, copy| {
            for position in positions {
                copy.clear();
                copy.push_str(mapper.values.get(position));
                take(mapper, copy);
            }
        });
    }

    fn merge(&mut self, blocks: &'a [Block], join: &str, steps: &[Step], scope: Scope<'a>) {
        let mark = self.values.len();
        self.with_text(|mapper, merged| {
            for block in blocks {
                mapper.run(block, scope);
                for value in mapper.values.since(mark) {
                    if !merged.is_empty() {
                        merged.push_str(block.joined_by.as_deref().unwrap_or(join));
                    }
                    merged.push_str(value);
                }
                mapper.values.truncate(mark);
            }
            mapper.start("merge", merged, steps, scope.field());
        });
    }

    /// A value for each value of the first part, followed by the first value of each other part.
    fn parts(&mut self, parts: &'a [(char, Block)], scope: Scope<'a>) {
        let Some(((first_code, first), others)) = parts.split_first() else {
            return;
        };
        let mark = self.values.len();
        self.run(first, scope);
        let end = self.values.len();
        if mark == end {
            return;
        }
        self.with_text(|mapper, rest| {
            for (code, block) in others {
                mapper.run(block, scope);
                if let Some(value) = mapper.values.since(end).next() {
                    write_part(rest, *code, value);
                }
                mapper.values.truncate(end);
            }
            mapper.with_text(|mapper, whole| {
                for position in mark..end {
                    whole.clear();
                    write_part(whole, *first_code, mapper.values.get(position));
                    whole.push_str(rest);
                    mapper.start("parts", whole, &[], None);
                }
            });
        });
        self.values.remove(mark..end);
    }

    pub fn holds(&mut self, test: &'a Test, scope: Scope<'a>) -> bool {
        match test {
            Test::All(tests) => tests.iter().all(|test| self.holds(test, scope)),
            Test::Any(tests) => tests.iter().any(|test| self.holds(test, scope)),
            Test::Not(test) => !self.holds(test, scope),
            Test::Has { path, steps, checks } => {
                let passes = |value: &str| checks.iter().all(|check| check.passes(value));
                match (path, scope, steps.as_slice()) {
                    (Path::SetField(position), _, []) => {
                        self.values.range(self.made[*position].clone()).any(passes)
                    }
                    (Path::Within(Part::Indicator(which)), Scope::Field(indexed), []) => {
                        let indicator =
                            indexed.field.indicators.map(|both| char::from(both[*which]));
                        indicator.is_some_and(|it| passes(it.encode_utf8(&mut [0; 4])))
                    }
                    (Path::Within(Part::Subfields(codes, _)), Scope::Field(indexed), _)
                        if indexed.codes & codes == 0 =>
                    {
                        false
                    }
                    _ => self.may_have(path) && self.any_value(path, steps, scope, passes),
                }
            }
        }
    }

    /// Sends a value that was just read or made through the steps.
    #[inline]
    fn start(&mut self, action: &'static str, value: &str, steps: &[Step], field: Option<Field>) {
        if !value.is_empty() {
            self.note(action, [value], None);
            self.pass(value, steps, field);
        }
    }

    /// Pushes what the steps make of a value.
    #[inline]
    pub fn pass(&mut self, value: &str, steps: &[Step], field: Option<Field>) {
        match steps.split_first() {
            _ if value.is_empty() => {}
            None => self.values.push(value),
            Some((step, rest)) => self.apply(step, rest, value, field),
        }
    }

    fn apply(&mut self, step: &Step, rest: &[Step], value: &str, field: Option<Field>) {
        self.with_text(|mapper, written| {
            let result = match step.apply(value, field, written) {
                StepResult::Part(part) => part,
                StepResult::Written => written,
                StepResult::Several => {
                    mapper.note(step.name, written.split(VALUE_SEPARATOR), None);
                    return written
                        .split(VALUE_SEPARATOR)
                        .for_each(|one| mapper.pass(one.trim(), rest, field));
                }
                StepResult::Rejected(why) => {
                    mapper.warn(step, why, value);
                    return mapper.note(step.name, [], Some(why));
                }
                StepResult::WrittenWithWarning(why) => {
                    mapper.warn(step, why, value);
                    written.as_str()
                }
                StepResult::Unchanged(why) => {
                    mapper.warn(step, why, value);
                    value
                }
            };
            mapper.note(step.name, [result], None);
            mapper.pass(result, rest, field);
        });
    }

    #[cold]
    fn warn(&mut self, step: &Step, why: &str, value: &str) {
        if self.warns {
            self.warnings.add(format!("{}: {}: {why}", self.field, step.label), value);
        }
    }

    /// Runs `work` with an empty string from a pool, to avoid allocating.
    #[inline]
    fn with_text<T>(&mut self, work: impl FnOnce(&mut Self, &mut String) -> T) -> T {
        let mut text = self.spare.pop().unwrap_or_else(|| String::with_capacity(256));
        text.clear();
        let result = work(self, &mut text);
        self.spare.push(text);
        result
    }
}

impl Drop for Mapper<'_> {
    fn drop(&mut self) {
        self.spare.retain(|text| text.capacity() <= LARGEST_SPARE_TEXT);
        SPARE_TEXTS.set(std::mem::take(&mut self.spare));
    }
}

impl<'a> Scope<'a> {
    fn field(self) -> Option<Field<'a>> {
        match self {
            Self::Field(indexed) => Some(indexed.field),
            _ => None,
        }
    }
}
