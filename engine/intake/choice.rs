//! Picks fields of a record by a path, with the rule language's `when` and `where`.

use crate::{
    model::{Located, Mistake, SiteFiles, yaml::Node},
    record::{MarcRecord, SourceRecord},
    rules::{
        PipeFacts, Reads, Subject,
        compile::{Compiler, Fields},
        condition::Test,
        mapper::{Mapper, Scope},
        paths::{MarcIndex, MarcPath, MarcPaths, Part, TagSet},
    },
};

/// A record as it is stored or as it was sent, before any edits.
#[derive(Clone, Copy)]
pub struct Version<'a> {
    pub id: &'a str,
    pub marc: &'a MarcRecord,
}

pub struct Choice {
    pub path: MarcPath,
    paths: MarcPaths,
    when: Option<Test>,
    filter: Option<Test>,
    tags: TagSet,
    pipe: PipeFacts,
}

/// A tag, with or without subfields.
pub fn field_path(text: &Located<String>) -> Result<MarcPath, Mistake> {
    let wrong = |fix| text.place.mistake(format!("{:?} is not a field", text.value)).fix(fix);
    let path = MarcPath::parse(text.trim()).map_err(wrong)?;
    let is_plain = matches!(path.part, Part::Whole | Part::Subfields(_, None));
    if !is_plain || path.is_leader() || path.occurrence.is_some() {
        return Err(wrong("name a whole field or its subfields, as in 590, 9XX or 856$z"));
    }
    Ok(path)
}

impl Choice {
    pub fn new(
        path: MarcPath,
        when: Option<&Node>,
        filter: Option<&Node>,
        pipe: &PipeFacts,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let mut compiler = Compiler::new(Reads::Marc21, Fields::None, files);
        let when = when.map(|node| compiler.condition(node)).transpose()?;
        compiler.within = true;
        let filter = filter.map(|node| compiler.condition(node)).transpose()?;
        let (paths, mut tags) = (path.clone().alone(), compiler.tags);
        tags.include(&paths);
        Ok(Self { path, paths, when, filter, tags, pipe: pipe.clone() })
    }

    /// Whether `when` holds.
    pub fn concerns(&self, version: Version) -> bool {
        let Some(when) = &self.when else { return true };
        let record = SourceRecord::Marc(version.marc.clone());
        let index = MarcIndex::new(version.marc, &self.tags);
        Mapper::new(self.subject(&record, version.id), Some(&index)).holds(when, Scope::Record)
    }

    /// The positions of the fields that pass `where`, in order.
    pub fn positions(&self, version: Version) -> Vec<usize> {
        let Some(filter) = &self.filter else {
            let fields = version.marc.fields().enumerate();
            return fields
                .filter_map(|(position, field)| self.path.matches(field.tag).then_some(position))
                .collect();
        };
        let record = SourceRecord::Marc(version.marc.clone());
        let index = MarcIndex::new(version.marc, &self.tags);
        let mut mapper = Mapper::new(self.subject(&record, version.id), Some(&index));
        let mut positions = Vec::new();
        index.visit(&self.paths, |field, _| {
            positions.extend(field.position.filter(|_| mapper.holds(filter, Scope::Field(field))));
        });
        positions.sort_unstable();
        positions
    }

    fn subject<'a>(&'a self, record: &'a SourceRecord, source_id: &'a str) -> Subject<'a> {
        Subject { record, raw: None, pipe: &self.pipe, source_id }
    }
}
