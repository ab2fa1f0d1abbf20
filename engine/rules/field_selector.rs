//! Selects whole MARC fields by tag, `when` and `where`, for settings outside a rule set.

use super::{
    compile::{Compiler, ReadableFields},
    condition::Test,
    mapper::{Mapper, Scope},
    paths::{Codes, MarcIndex, MarcPath, MarcPaths, Part, TagSet, code_bit, read_codes},
    reads::Reads,
    subject::{PipeInfo, RuleInput},
};
use crate::{
    model::{Located, Mistake, SiteFiles, yaml::Node},
    record::{MarcRecord, SourceRecord, Tag},
};

/// A set of subfield codes.
#[derive(Clone, Copy)]
pub struct SubfieldCodes(Codes);

impl SubfieldCodes {
    /// Reads codes without a tag, such as `$a$0`.
    pub fn parse(text: &Located<String>) -> Result<Self, Mistake> {
        let wrong =
            |fix| text.place.mistake(format!("{:?} names no subfields", text.value)).fix(fix);
        match text.trim() {
            codes if codes.starts_with('$') => read_codes(codes).map(Self).map_err(wrong),
            _ => Err(wrong("write the codes without their tag, as in $a$0")),
        }
    }

    pub fn contains(self, code: char) -> bool {
        code.is_ascii() && self.0 & code_bit(code as u8) != 0
    }

    /// In ASCII order.
    pub fn to_vec(self) -> Vec<char> {
        ('\0'..='\x7F').filter(|code| self.contains(*code)).collect()
    }
}

/// A tag, with or without subfields: `590`, `9XX` or `856$z`.
#[derive(Clone)]
pub struct FieldPath(MarcPath);

impl FieldPath {
    pub fn parse(text: &Located<String>) -> Result<Self, Mistake> {
        let wrong = |fix| text.place.mistake(format!("{:?} is not a field", text.value)).fix(fix);
        let path = MarcPath::parse(text.trim()).map_err(wrong)?;
        let is_plain = matches!(path.part, Part::Whole | Part::Subfields(_, None));
        if !is_plain || path.is_leader() || path.occurrence.is_some() {
            return Err(wrong("name a whole field or its subfields, as in 590, 9XX or 856$z"));
        }
        Ok(Self(path))
    }

    /// `None` if the tag has a wildcard.
    pub fn tag(&self) -> Option<Tag> {
        self.0.tag
    }

    pub fn matches(&self, tag: Tag) -> bool {
        self.0.matches(tag)
    }

    /// `None` if the path names the whole field.
    pub fn subfields(&self) -> Option<SubfieldCodes> {
        match self.0.part {
            Part::Subfields(codes, _) => Some(SubfieldCodes(codes)),
            _ => None,
        }
    }
}

/// A path, with an optional condition on the record (`when`) and on each field (`where`).
pub struct FieldSelector {
    pub path: FieldPath,
    paths: MarcPaths,
    when: Option<Test>,
    filter: Option<Test>,
    tags: TagSet,
    pipe: PipeInfo,
}

impl FieldSelector {
    pub fn compile(
        path: FieldPath,
        when: Option<&Node>,
        filter: Option<&Node>,
        pipe: &PipeInfo,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let mut compiler = Compiler::new(Reads::Marc21, ReadableFields::None, files);
        let when = when.map(|node| compiler.condition(node)).transpose()?;
        compiler.within = true;
        let filter = filter.map(|node| compiler.condition(node)).transpose()?;
        let (paths, mut tags) = (path.0.clone().alone(), compiler.tags);
        paths.add_tags_to(&mut tags);
        Ok(Self { path, paths, when, filter, tags, pipe: pipe.clone() })
    }

    /// Whether the record passes `when`.
    pub fn applies_to(&self, marc: &MarcRecord, source_id: &str) -> bool {
        let Some(when) = &self.when else { return true };
        let record = SourceRecord::Marc(marc.clone());
        let index = MarcIndex::new(marc, &self.tags);
        Mapper::new(self.subject(&record, source_id), Some(&index)).holds(when, Scope::Record)
    }

    /// The positions of the fields that pass `where`, in order.
    pub fn positions(&self, marc: &MarcRecord, source_id: &str) -> Vec<usize> {
        let Some(filter) = &self.filter else {
            let fields = marc.fields().enumerate();
            return fields
                .filter_map(|(position, field)| self.path.matches(field.tag).then_some(position))
                .collect();
        };
        let record = SourceRecord::Marc(marc.clone());
        let index = MarcIndex::new(marc, &self.tags);
        let mut mapper = Mapper::new(self.subject(&record, source_id), Some(&index));
        let mut positions = Vec::new();
        index.visit(&self.paths, |field, _| {
            positions.extend(field.position.filter(|_| mapper.holds(filter, Scope::Field(field))));
        });
        positions.sort_unstable();
        positions
    }

    fn subject<'a>(&'a self, record: &'a SourceRecord, source_id: &'a str) -> RuleInput<'a> {
        RuleInput { record, raw: None, pipe: &self.pipe, source_id }
    }
}
