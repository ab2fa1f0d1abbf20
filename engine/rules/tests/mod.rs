//! The language, tried on small records. The built-in sets carry their own tests.

mod edits;
mod language;
mod mistakes;
mod mutations;
mod steps;

use super::*;
use crate::{
    model::{Located, Mistake, Place, SiteFile, SiteFiles, Warnings},
    record::{Field, MarcRecord, Pnx, SUBFIELD_MARK, SourceRecord, Tag},
};

/// Files by their paths below `normalization-rules/`.
struct Folder<'a>(&'a [(&'a str, &'a str)]);

impl SiteFiles for Folder<'_> {
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake> {
        let file = self.0.iter().find(|(name, _)| path == format!("{FOLDER}/{name}"));
        Ok(file
            .map(|(name, text)| SiteFile { name: (*name).into(), bytes: text.as_bytes().into() }))
    }

    fn built_in(&self, _: &str) -> Option<SiteFile> {
        None
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let paths = self.0.iter().map(|(name, _)| format!("{FOLDER}/{name}"));
        paths
            .filter_map(|path| {
                path.rsplit_once('/')
                    .filter(|(parent, _)| *parent == folder)
                    .map(|(_, name)| name.into())
            })
            .collect()
    }
}

/// Loads `set.yaml` from among the files.
fn load(files: &[(&str, &str)]) -> Result<RuleSet, String> {
    let name = Located { value: "set".into(), place: Place::whole("pipe.yaml") };
    RuleSet::load(&name, &Folder(files)).map_err(|mistakes| mistakes.to_string())
}

/// Fields such as `245 14$aThe river`, with `|` between them.
fn marc(fields: &str) -> SourceRecord {
    let mut record = MarcRecord::new(b"00000nam a2200000 a 4500");
    for field in fields.split('|').filter(|field| !field.is_empty()) {
        let (tag, text) = (
            Tag::parse(&field.as_bytes()[..3]).unwrap(),
            field[4..].replace('$', &SUBFIELD_MARK.to_string()),
        );
        let indicators = (!tag.is_control()).then(|| [text.as_bytes()[0], text.as_bytes()[1]]);
        record.push(Field { tag, indicators, text: &text[if tag.is_control() { 0 } else { 2 }..] });
    }
    SourceRecord::Marc(record)
}

fn normalize(set: &RuleSet, record: &SourceRecord) -> (Result<Pnx, String>, Warnings) {
    let pipe = PipeInfo { source: "north".into(), ..PipeInfo::default() };
    let mut warnings = Warnings::default();
    (
        set.normalize(RuleInput { record, raw: None, pipe: &pipe, source_id: "7" }, &mut warnings),
        warnings,
    )
}

/// The values of `display.a` with `|` between them, then each warning behind `!`.
#[track_caller]
fn outcome(files: &[(&str, &str)], record: &SourceRecord) -> String {
    let (pnx, warnings) = normalize(&load(files).unwrap(), record);
    let values = pnx.unwrap().get("display.a").collect::<Vec<_>>().join("|");
    warnings.0.iter().fold(values, |text, warning| format!("{text}!{}", warning.kind.0))
}

#[track_caller]
fn gives(rule: &str, fields: &str, expected: &str) {
    assert_eq!(
        outcome(&[("set.yaml", &format!("fields:\n  display.a: {rule}"))], &marc(fields)),
        expected,
        "{rule}"
    );
}
