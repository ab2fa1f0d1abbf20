//! Merges a set's settings with those of the sets that it extends.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    example::Example,
    files::{FOLDER, find_set},
    paths::SECTIONS,
    reads::Reads,
    settings::{ComponentSettings, SetSettings},
};
use crate::model::{
    Located, Mistake, Mistakes, SiteFiles,
    yaml::{Node, unindented},
};

#[derive(Default)]
pub struct MergedSettings {
    pub reads: Option<Reads>,
    pub record_paths: Vec<Located<String>>,
    pub delete_when: Option<Node>,
    pub record_id: Option<Node>,
    pub components: Option<ComponentSettings>,
    pub combine_rows: bool,
    pub element_names: Option<Node>,
    pub copy_sections: Vec<Located<String>>,
    pub required: Vec<Located<String>>,
    pub expected: Vec<Located<String>>,
    pub edits: Vec<Node>,
    /// Each field's rules, whose values add up.
    pub fields: BTreeMap<String, Vec<Node>>,
    /// The set's own: an inherited test may be about a field that this set changes.
    pub tests: Vec<Located<Example>>,
    /// The files being read, outermost first, and those that are done.
    open: Vec<Arc<str>>,
    done: Vec<Arc<str>>,
}

impl MergedSettings {
    pub fn read(&mut self, name: &Located<String>, files: &dyn SiteFiles) -> Result<(), Mistakes> {
        let file = find_set(FOLDER, "rule set", name, &self.open, files)?;
        if self.done.contains(&file.name) {
            return Ok(());
        }
        let node = file.yaml()?;
        if node.items().is_empty() {
            return Err(node
                .place
                .mistake("this rule set is empty")
                .fix("start it with a line such as `extends: marc21`")
                .into());
        }
        let settings: SetSettings = node.read()?;
        self.open.push(file.name);
        for parent in &settings.extends {
            self.read(parent, files)?;
        }
        self.done.extend(self.open.pop());
        self.take(settings)
    }

    fn take(&mut self, settings: SetSettings) -> Result<(), Mistakes> {
        let mut mistakes = Mistakes::default();
        if let Some(reads) = settings.reads {
            if let Some(inherited) = self.reads.filter(|it| {
                (it.is_marc(), it.has_subfields()) != (reads.is_marc(), reads.has_subfields())
            }) {
                mistakes.add(reads.place.mistake(format!(
                    "this set reads {}, but is joined to one that reads {inherited}",
                    reads.value
                )));
            }
            self.reads = Some(reads.value);
        }
        self.record_paths = settings.record_path.unwrap_or(std::mem::take(&mut self.record_paths));
        self.delete_when = settings.delete_when.or(self.delete_when.take());
        self.record_id = settings.record_id.or(self.record_id.take());
        self.components = settings.components.or(self.components.take());
        self.combine_rows = settings.combine_rows.unwrap_or(self.combine_rows);
        self.copy_sections =
            settings.copy_sections.unwrap_or(std::mem::take(&mut self.copy_sections));
        self.required = settings.required.unwrap_or(std::mem::take(&mut self.required));
        self.expected = settings.expected.unwrap_or(std::mem::take(&mut self.expected));
        self.element_names = settings.element_names.or(self.element_names.take());
        self.edits.extend(settings.edits);
        self.tests = settings.tests;
        for (rules, replaces) in [(settings.fields, true), (settings.add_to, false)] {
            let entries = rules.as_ref().map_or(Ok(&[][..]), Node::entries)?;
            let mut lines = BTreeMap::new();
            for (position, (key, rule)) in entries.iter().enumerate() {
                let name = field_name(key).map_err(|mistake| match key.contains(['.', '/']) {
                    true => mistake.at(&key.place),
                    false => unindented(mistake.at(&key.place), entries[..position].last()),
                });
                let Some(name) = mistakes.keep(name) else { continue };
                if let Some(line) = lines.insert(name.clone(), key.place.line) {
                    let mistake =
                        key.place.mistake(format!("{name} is already set on line {line}"));
                    mistakes.add(mistake.fix("give it one list of rules"));
                }
                let rules = self.fields.entry(name).or_default();
                if replaces {
                    rules.clear();
                }
                rules.push(rule.clone());
            }
        }
        mistakes.or(())
    }
}

/// The fields that identify a record, with their paths. No set can change them.
pub const IDENTITY_FIELDS: [(&str, &str); 3] = [
    ("control.recordid", "record.id"),
    ("control.sourceid", "pipe.source"),
    ("control.sourcerecordid", "record.source_id"),
];

/// Checks the name of a field that is to be written. Primo's `display/title` is understood too.
pub fn field_name(written: &str) -> Result<String, Mistake> {
    let name = written.trim().to_lowercase().replace('/', ".");
    let is_word = |field: &str| {
        field.starts_with(|c: char| c.is_ascii_alphabetic())
            && field.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    };
    match name.split_once('.') {
        _ if IDENTITY_FIELDS.iter().any(|(fixed, _)| *fixed == name) => {
            Err(Mistake::new(format!("{name} can't be given a rule"))
                .fix("set `source` or `record_id` in the pipe"))
        }
        Some((section, _)) if !SECTIONS.contains(&section) => {
            Err(Mistake::unknown("section", section, SECTIONS))
        }
        Some((_, field)) if is_word(field) => Ok(name),
        _ => Err(Mistake::new(format!("{written:?} is not a field's name"))
            .fix("write the section, a dot and the field, as in display.lds01")),
    }
}
