//! Rules and conditions that read one MARC field at a time, as those inside `for_each` do.

use super::{
    block::{Block, Body},
    compile::{Compiler, ReadableFields},
    condition::Test,
    mapper::{Mapper, Scope},
    paths::{Codes, IndexedField, MarcIndex, Path, TagSet, code_bit, read_codes},
    reads::Reads,
    subject::RuleInput,
};
use crate::{
    model::{Mistake, SiteFiles, Warnings, yaml::Node},
    record::{Field, Tag},
};

pub struct FieldRule(Block);
pub struct FieldCondition(Test);

/// The tags that a compiler's rules visit or read.
pub struct FieldTags(TagSet);

/// A set of subfield codes.
#[derive(Clone, Copy, Default)]
pub struct Subfields(Codes);

impl Subfields {
    pub fn read(node: &Node) -> Result<Self, Mistake> {
        let text = node.text()?;
        let wrong = |fix| node.place.mistake(format!("{text:?} names no subfields")).fix(fix);
        read_codes(text).map(Self).map_err(wrong)
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, code: char) -> bool {
        code.is_ascii() && self.0 & code_bit(code as u8) != 0
    }
}

impl FieldRule {
    /// The current field's subfields that it takes values from. Those that it only tests are left out.
    pub fn subfields(&self) -> Subfields {
        Subfields(codes_read(&self.0))
    }
}

fn codes_read(block: &Block) -> Codes {
    match &block.body {
        _ if block.for_each.is_some() => 0,
        Body::Value(_) => 0,
        Body::Read(selection, options) => selection.paths.iter().fold(0, |all, path| match path {
            Path::Within(part) if part.is_of_subfields() => all | part.codes() & !options.except,
            _ => all,
        }),
        Body::AllOf(blocks) | Body::FirstOf(blocks) | Body::Merge(blocks, _) => {
            blocks.iter().fold(0, |all, block| all | codes_read(block))
        }
        Body::Parts(parts) => parts.iter().fold(0, |all, (_, block)| all | codes_read(block)),
    }
}

pub struct FieldCompiler<'a>(Compiler<'a>);

impl<'a> FieldCompiler<'a> {
    pub fn new(files: &'a dyn SiteFiles) -> Self {
        let mut compiler = Compiler::new(Reads::Marc21, ReadableFields::None, files);
        compiler.within = true;
        Self(compiler)
    }

    /// For rules that read all the fields of one PICA level, where a reader has no current field.
    pub fn for_pica(files: &'a dyn SiteFiles) -> Self {
        Self(Compiler::new(Reads::Pica, ReadableFields::None, files))
    }

    /// Has a [`FieldReader`] stop at the fields with this tag.
    pub fn visit(&mut self, tag: Tag) {
        self.0.tags.insert(tag);
    }

    pub fn rule(&mut self, node: &Node) -> Result<FieldRule, Mistake> {
        self.0.rule(node).map(FieldRule)
    }

    pub fn condition(&mut self, node: &Node) -> Result<FieldCondition, Mistake> {
        self.0.condition(node).map(FieldCondition)
    }

    pub fn finish(self) -> FieldTags {
        FieldTags(self.0.tags)
    }
}

/// A record, with the fields that some rules need split into subfields.
pub struct IndexedRecord<'a> {
    input: RuleInput<'a>,
    index: Option<MarcIndex<'a>>,
}

impl<'a> IndexedRecord<'a> {
    /// For any rules.
    pub fn whole(input: RuleInput<'a>) -> Self {
        FieldTags(TagSet::all()).index(input)
    }

    pub(super) fn mapper(&'a self) -> Mapper<'a> {
        Mapper::new(self.input, self.index.as_ref())
    }
}

impl FieldTags {
    pub fn index<'a>(&self, input: RuleInput<'a>) -> IndexedRecord<'a> {
        IndexedRecord { input, index: input.index(&self.0) }
    }
}

/// Goes through a record's fields in order, and runs rules on the current one.
pub struct FieldReader<'a> {
    mapper: Mapper<'a>,
    fields: std::slice::Iter<'a, IndexedField<'a>>,
    current: Scope<'a>,
}

impl<'a> FieldReader<'a> {
    pub fn new(record: &'a IndexedRecord<'a>) -> Self {
        let fields = record.index.as_ref().map_or(&[][..], MarcIndex::fields).iter();
        Self { mapper: record.mapper(), fields, current: Scope::Record }
    }

    /// Moves to the next field, and gives it with its position in the record.
    pub fn next_field(&mut self) -> Option<(usize, Field<'a>)> {
        let (position, field) = self.fields.find_map(|field| Some((field.position?, field)))?;
        self.current = Scope::Field(field);
        Some((position, field.field))
    }

    pub fn holds(&mut self, condition: &'a FieldCondition) -> bool {
        self.mapper.holds(&condition.0, self.current)
    }

    /// Warns of rejected values under `name`.
    pub fn values(&mut self, rule: &'a FieldRule, name: &'a str) -> impl Iterator<Item = &str> {
        self.mapper.values.truncate(0);
        self.mapper.field = name;
        self.mapper.run(&rule.0, self.current);
        self.mapper.values.finish(0);
        self.mapper.values.since(0)
    }

    pub fn into_warnings(mut self) -> Warnings {
        std::mem::take(&mut self.mapper.warnings)
    }
}
