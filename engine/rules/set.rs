//! A compiled rule set.

use std::sync::Arc;

use super::{
    block::{Block, Body},
    compile::{Compiler, ReadableFields},
    edits::Edits,
    example::Example,
    inherit::{IDENTITY_FIELDS, MergedSettings, field_name},
    mapper::{Mapper, Scope, TraceLine},
    paths::{SECTIONS, TagSet, element_text},
    reads::Reads,
    rule::{Condition, Rule},
    settings::ComponentSettings,
    subject::{PipeInfo, RuleInput},
    table::Table,
    values::Values,
};
use crate::{
    model::{Located, Mistake, Mistakes, SiteFiles, Warnings, yaml::Node},
    record::{Element, FieldCode, Pnx, SourceRecord},
};

const SOURCE_FORMAT: &str = "control.sourceformat";

pub struct RuleSet {
    name: String,
    reads: Reads,
    record_paths: Vec<String>,
    delete_when: Option<Condition>,
    record_id: Option<Arc<Rule>>,
    components: Option<ComponentSettings>,
    combine_rows: bool,
    copy_sections: Vec<String>,
    edits: Edits,
    element_names: Option<Table>,
    /// Sorted, with each field's rule at the same position in `blocks`.
    pub(super) names: Vec<String>,
    blocks: Vec<Block>,
    /// The positions of the fields that are kept in the PNX, with their codes.
    kept: Vec<(usize, FieldCode)>,
    /// Positions of the fields, each after those that it reads.
    pub(super) order: Vec<usize>,
    /// For each field, the fields that it reads.
    pub(super) needs: Vec<Vec<usize>>,
    required: Vec<String>,
    expected: Vec<String>,
    pub(super) tags: TagSet,
    columns: Vec<String>,
    expected_columns: Vec<String>,
    tests: Vec<Located<Example>>,
}

impl RuleSet {
    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let mut set = MergedSettings::default();
        set.read(name, files)?;
        let reads = set.reads.unwrap_or(Reads::Marc21);
        for (field, path) in IDENTITY_FIELDS {
            set.fields.insert(field.into(), vec![Node::from_text(path, name.place.clone())]);
        }
        set.fields.entry(SOURCE_FORMAT.into()).or_default();
        let names: Vec<String> = set.fields.keys().cloned().collect();

        let mut mistakes = Mistakes::default();
        let mut compiler = Compiler::new(reads, ReadableFields::InProgress(&names), files);
        let (mut blocks, mut needs) = (Vec::new(), Vec::new());
        for (field, rules) in &set.fields {
            let mut own: Vec<Block> =
                rules.iter().filter_map(|rule| mistakes.keep(compiler.rule(rule))).collect();
            let place = rules.last().map_or(&name.place, |rule| &rule.place);
            blocks.push(if field == SOURCE_FORMAT {
                own.push(Block::new(place, Body::Value(reads.to_string().to_uppercase())));
                Block::new(place, Body::FirstOf(own))
            } else if own.len() == 1 {
                own.remove(0)
            } else {
                Block::new(place, Body::AllOf(own))
            });
            needs.push(std::mem::take(&mut compiler.fields_read));
        }
        let order = mistakes.keep(reading_order(&needs, &names, &blocks)).unwrap_or_default();
        let record_id =
            set.record_id.and_then(|rule| mistakes.keep(Rule::before_mapping(&rule, reads, files)));
        let delete_when = set
            .delete_when
            .and_then(|test| mistakes.keep(Condition::before_mapping(&test, reads, files)));
        if let Some(second) = set.record_paths.get(1).filter(|_| reads == Reads::Json) {
            mistakes.add(second.place.mistake("a set that reads json takes one `record_path`"));
        }
        let edits = mistakes.keep(Edits::compile(&set.edits, reads, files)).unwrap_or_default();
        let element_names = set
            .element_names
            .and_then(|table| mistakes.keep(Table::load(&table, None, None, files)));
        let copy_sections = set
            .copy_sections
            .iter()
            .filter_map(|section| mistakes.keep(known_section(section)))
            .collect();
        let is_made =
            |field: &Located<String>| match field_name(field) {
                Ok(name)
                    if !name.starts_with("temp.")
                        && (names.contains(&name) || !set.copy_sections.is_empty()) =>
                {
                    Ok(name)
                }
                _ => Err(Mistake::unknown("field", field, names.iter().map(String::as_str))
                    .at(&field.place)),
            };
        let required =
            set.required.iter().filter_map(|field| mistakes.keep(is_made(field))).collect();
        let expected =
            set.expected.iter().filter_map(|field| mistakes.keep(is_made(field))).collect();
        for test in &set.tests {
            mistakes
                .keep(test.validate(&test.place, set.copy_sections.is_empty().then_some(&names)));
        }
        let Compiler { tags, mut columns, expected_columns, .. } = compiler;
        let for_id =
            record_id.iter().flat_map(Rule::columns).filter(|column| !columns.contains(column));
        columns.extend(for_id.collect::<Vec<_>>());
        let kept = names.iter().enumerate().filter(|(_, name)| !name.starts_with("temp."));
        let kept = kept.map(|(position, name)| (position, FieldCode::of(name))).collect();
        mistakes.or(Self {
            name: name.value.clone(),
            reads,
            record_paths: set.record_paths.into_iter().map(|path| path.value).collect(),
            delete_when,
            record_id: record_id.map(Arc::new),
            components: set.components,
            combine_rows: set.combine_rows,
            copy_sections,
            edits,
            element_names,
            names,
            blocks,
            kept,
            order,
            needs,
            required,
            expected,
            tags,
            columns,
            expected_columns,
            tests: set.tests,
        })
    }

    /// The elements that hold a record, if the set names any.
    pub fn record_paths(&self) -> &[String] {
        &self.record_paths
    }

    /// Whether the record has the set's mark of deletion.
    pub fn deletes(&self, subject: RuleInput) -> bool {
        self.delete_when.as_ref().is_some_and(|condition| condition.holds(subject, None))
    }

    pub fn record_id(&self) -> Option<&Rule> {
        self.record_id.as_deref()
    }

    pub fn shared_record_id(&self) -> Option<Arc<Rule>> {
        self.record_id.clone()
    }

    /// Set where records are finding aids, to be split into their components.
    pub fn components(&self) -> Option<&ComponentSettings> {
        self.components.as_ref()
    }

    /// The table columns that the set reads, by which a header can be found.
    pub fn columns(&self) -> Vec<String> {
        self.columns.clone()
    }

    /// The columns that a table should have for the set's fields.
    pub fn expected_columns(&self) -> &[String] {
        &self.expected_columns
    }

    /// The fields that have rules.
    pub fn fields(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub fn may_give(&self, field: &str) -> bool {
        let is_copied = |section: &String| field.split('.').next() == Some(section);
        self.fields().any(|name| name == field) || self.copy_sections.iter().any(is_copied)
    }

    pub fn reads(&self) -> Reads {
        self.reads
    }

    pub fn is_marc21(&self) -> bool {
        self.reads == Reads::Marc21
    }

    /// Whether a delivery's rows that have the same id make one record.
    pub fn combines_rows(&self) -> bool {
        self.combine_rows
    }

    pub fn tests(&self) -> &[Located<Example>] {
        &self.tests
    }

    /// A rule over the source record, in this set's kind of paths.
    pub fn rule(&self, node: &Node, files: &dyn SiteFiles) -> Result<Rule, Mistakes> {
        Rule::before_mapping(node, self.reads, files)
    }

    /// A condition on the source record, and on the fields that this set makes.
    pub fn condition(&self, node: &Node, files: &dyn SiteFiles) -> Result<Condition, Mistakes> {
        let known = self.copy_sections.is_empty().then_some(self.names.as_slice());
        Condition::compile(node, Compiler::new(self.reads, ReadableFields::Finished(known), files))
    }

    /// Whether the set has any MARC edits.
    pub fn has_edits(&self) -> bool {
        !self.edits.is_empty()
    }

    /// Makes the set's MARC edits or renames its elements, and says whether the MARC changed.
    pub fn edit(
        &self,
        record: &mut SourceRecord,
        pipe: &PipeInfo,
        warnings: &mut Warnings,
    ) -> bool {
        self.rename_elements(record);
        self.edits.apply(record, pipe, warnings)
    }

    /// Gives elements the names that paths use, such as ONIX's reference names for its short tags.
    pub fn rename_elements(&self, record: &mut SourceRecord) {
        if let (SourceRecord::Tree(root), Some(names)) = (record, &self.element_names) {
            root.rename(&|name| names.first(name).filter(|name| !name.is_empty()));
        }
    }

    /// The record's PNX, or why it fails.
    pub fn normalize(&self, subject: RuleInput, warnings: &mut Warnings) -> Result<Pnx, String> {
        self.map(subject, warnings, &mut None)
    }

    /// What each rule and step does with the record.
    pub fn trace(&self, subject: RuleInput) -> Vec<TraceLine> {
        let mut trace = Some(Vec::new());
        // A record that lacks a required field still has a trace, which shows why.
        let _ = self.map(subject, &mut Warnings::default(), &mut trace);
        trace.unwrap_or_default()
    }

    fn map(
        &self,
        subject: RuleInput,
        warnings: &mut Warnings,
        trace: &mut Option<Vec<TraceLine>>,
    ) -> Result<Pnx, String> {
        self.check_kind(subject.record)?;
        let index = subject.index(&self.tags);
        let mut mapper = Mapper::new(subject, index.as_ref());
        mapper.values = Values::with_capacity(256, 8192);
        mapper.trace = trace.take();
        self.make_fields(&self.order, &mut mapper);
        *trace = mapper.trace.take();
        warnings.0.append(&mut mapper.warnings.0);

        let made = self.kept.iter().filter(|(position, _)| !mapper.made[*position].is_empty());
        let fields = made.map(|&(position, code)| {
            let values = mapper.values.range(mapper.made[position].clone());
            (self.names[position].as_str(), code, values)
        });
        let mut pnx = Pnx::from_sorted(fields, mapper.values.bytes() + self.names.len() * 16);
        if let SourceRecord::Tree(root) = subject.record {
            self.copy(root, &mut pnx);
        }
        for name in self.expected.iter().filter(|name| pnx.first(name).is_none()) {
            warnings.add(missing(name), "");
        }
        match self.required.iter().find(|name| pnx.first(name).is_none()) {
            Some(name) => {
                Err(format!("{}, which the rule set {} requires", missing(name), self.name))
            }
            None => Ok(pnx),
        }
    }

    /// Runs the rules of the fields at these positions.
    pub(super) fn make_fields<'a>(&'a self, order: &[usize], mapper: &mut Mapper<'a>) {
        mapper.made = vec![0..0; self.names.len()];
        for &position in order {
            let mark = mapper.values.len();
            mapper.field = &self.names[position];
            mapper.run(&self.blocks[position], Scope::Record);
            mapper.values.finish(mark);
            mapper.made[position] = mark..mapper.values.len();
        }
    }

    pub(super) fn copy(&self, root: &Element, pnx: &mut Pnx) {
        let mut copied = std::collections::BTreeMap::<String, Vec<String>>::new();
        for section in root.children().filter(|section| self.copy_sections.contains(&section.name))
        {
            for field in section.children() {
                if let Ok(name) = field_name(&format!("{}.{}", section.name, field.name))
                    && self.names.binary_search(&name).is_err()
                {
                    let mut text = String::new();
                    element_text(field, " ", &mut text);
                    copied.entry(name).or_default().push(text);
                }
            }
        }
        copied.iter().for_each(|(name, values)| pnx.add(name, values));
    }

    /// Refuses a kind of record that the set's paths can't read.
    pub fn check_kind(&self, record: &SourceRecord) -> Result<(), String> {
        let (found, sets) = match (record, self.reads) {
            (SourceRecord::Marc(_), Reads::Marc21 | Reads::Unimarc)
            | (SourceRecord::Pica(_), Reads::Pica)
            | (SourceRecord::Tree(_), Reads::Xml | Reads::Json | Reads::Html)
            | (SourceRecord::Rows(_), Reads::Table) => return Ok(()),
            (SourceRecord::Marc(_), _) => ("a MARC record", "marc21 or unimarc"),
            (SourceRecord::Pica(_), _) => ("a PICA record", "pica"),
            (SourceRecord::Tree(_), _) => ("XML, JSON or HTML", "dublin_core, mods or html"),
            (SourceRecord::Rows(_), _) => ("a table's row", "kbart"),
        };
        Err(format!(
            "it is {found}, but the rule set {} reads {}; set `normalization` to a set such as {sets}",
            self.name, self.reads
        ))
    }
}

fn known_section(section: &Located<String>) -> Result<String, Mistake> {
    let known = crate::model::names::find(section, &SECTIONS);
    known
        .map(str::to_owned)
        .ok_or_else(|| Mistake::unknown("section", section, SECTIONS).at(&section.place))
}

/// `needs` lists, for each field, the fields that it reads.
fn reading_order(
    needs: &[Vec<usize>],
    names: &[String],
    blocks: &[Block],
) -> Result<Vec<usize>, Mistake> {
    let (mut order, mut is_done) = (Vec::new(), vec![false; needs.len()]);
    for start in 0..needs.len() {
        let mut path = vec![start];
        while let Some(&field) = path.last().filter(|_| !is_done[start]) {
            let Some(&needed) = needs[field].iter().find(|needed| !is_done[**needed]) else {
                is_done[field] = true;
                order.extend(path.pop());
                continue;
            };
            if let Some(at) = path.iter().position(|waiting| *waiting == needed) {
                let cycle: Vec<&str> = path[at..]
                    .iter()
                    .chain([&needed])
                    .map(|field| names[*field].as_str())
                    .collect();
                let mistake = blocks[field]
                    .place
                    .mistake(format!("a field reads itself: {}", cycle.join(" reads ")));
                return Err(mistake
                    .fix("read the source record, or use `add_to` to add to an inherited field"));
            }
            path.push(needed);
        }
    }
    Ok(order)
}

/// As in `missing title (display.title)`.
fn missing(field: &str) -> String {
    let name = field.split_once('.').map_or(field, |(_, name)| name);
    format!("missing {name} ({field})")
}
