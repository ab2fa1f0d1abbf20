//! Rules and conditions that stand alone, such as a pipe's `record_id` and `suppress_when`.

use super::{
    block::Block,
    compile::{Compiler, ReadableFields},
    condition::Test,
    field_rules::IndexedRecord,
    mapper::{Mapper, Scope},
    paths::TagSet,
    reads::Reads,
    subject::RuleInput,
    values::Values,
};
use crate::{
    model::{Mistakes, SiteFiles, Warnings, yaml::Node},
    record::Pnx,
};

pub struct Rule {
    block: Block,
    tags: TagSet,
    columns: Vec<String>,
    expected_columns: Vec<String>,
}

impl Rule {
    pub(super) fn compile(node: &Node, mut compiler: Compiler) -> Result<Self, Mistakes> {
        let block = compiler.rule(node)?;
        let Compiler { tags, columns, expected_columns, .. } = compiler;
        Ok(Self { block, tags, columns, expected_columns })
    }

    /// A rule over a table's columns, by name or by number.
    pub fn for_table(node: &Node, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        Self::before_mapping(node, Reads::Table, files)
    }

    /// A rule over a source record alone.
    pub fn before_mapping(
        node: &Node,
        reads: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        Self::compile(node, Compiler::new(reads, ReadableFields::None, files))
    }

    /// A rule over a source record and any field of its PNX.
    pub fn after_mapping(
        node: &Node,
        reads: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        Self::compile(node, Compiler::new(reads, ReadableFields::Finished(None), files))
    }

    /// The names of the table columns that the rule reads.
    pub fn columns(&self) -> Vec<String> {
        self.columns.clone()
    }

    /// Those of them that a table should have.
    pub fn expected_columns(&self) -> &[String] {
        &self.expected_columns
    }

    pub fn first(&self, subject: RuleInput) -> Option<String> {
        self.values(subject).into_iter().next()
    }

    pub fn values(&self, subject: RuleInput) -> Vec<String> {
        self.values_with(subject, None, "", &mut Warnings::default())
    }

    /// Also reads the record's PNX, and warns of rejected values under `name`.
    pub fn values_with(
        &self,
        subject: RuleInput,
        pnx: Option<&Pnx>,
        name: &str,
        warnings: &mut Warnings,
    ) -> Vec<String> {
        let index = subject.index(&self.tags);
        let mut mapper = Mapper::new(subject, index.as_ref());
        (mapper.pnx, mapper.field) = (pnx, name);
        mapper.run(&self.block, Scope::Record);
        mapper.values.finish(0);
        warnings.0.append(&mut mapper.warnings.0);
        mapper.values.since(0).map(str::to_owned).collect()
    }
}

/// Runs many rules on one record and its PNX, which is quicker than running each alone.
pub struct RuleRunner<'a>(Mapper<'a>);

impl<'a> RuleRunner<'a> {
    /// `record` is from [`IndexedRecord::whole`].
    pub fn new(record: &'a IndexedRecord<'a>, pnx: &'a Pnx) -> Self {
        let mut mapper = record.mapper();
        (mapper.pnx, mapper.values) = (Some(pnx), Values::with_capacity(64, 8192));
        Self(mapper)
    }

    pub fn values(&mut self, rule: &'a Rule) -> impl Iterator<Item = &str> {
        self.0.values.truncate(0);
        self.0.run(&rule.block, Scope::Record);
        self.0.values.finish(0);
        self.0.values.since(0)
    }
}

pub struct Condition {
    test: Test,
    tags: TagSet,
}

impl Condition {
    pub(super) fn compile(node: &Node, mut compiler: Compiler) -> Result<Self, Mistakes> {
        let test = compiler.condition(node)?;
        Ok(Self { test, tags: compiler.tags })
    }

    /// A condition on a source record alone.
    pub fn before_mapping(
        node: &Node,
        reads: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        Self::compile(node, Compiler::new(reads, ReadableFields::None, files))
    }

    /// A condition on a source record and any field of its PNX.
    pub fn after_mapping(
        node: &Node,
        reads: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        Self::compile(node, Compiler::new(reads, ReadableFields::Finished(None), files))
    }

    pub fn holds(&self, subject: RuleInput, pnx: Option<&Pnx>) -> bool {
        let index = subject.index(&self.tags);
        let mut mapper = Mapper::new(subject, index.as_ref());
        mapper.pnx = pnx;
        mapper.holds(&self.test, Scope::Record)
    }
}
