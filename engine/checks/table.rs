//! A compiled table of checks, with all that it inherits.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    notation::{self, Codes, TagPattern},
    positions::Positions,
    settings::{CheckSettings, FieldSettings, FormatSettings, NumberKind},
};
use crate::{
    model::{Located, Mistake, Mistakes, SiteFiles, names},
    record::{MarcRecord, Tag},
    rules::find_set,
};

const FOLDER: &str = "normalization-rules/checks";
pub const DEFAULT_TABLE: &str = "marc21";

#[derive(Default)]
pub struct CheckTable {
    pub(super) local_fields: Vec<TagPattern>,
    pub(super) local_indicators: Codes,
    pub(super) subfields_anywhere: Codes,
    bibliographic: FormatChecks,
    authority: FormatChecks,
    holdings: FormatChecks,
}

#[derive(Default)]
pub(super) struct FormatChecks {
    pub required: Vec<TagPattern>,
    pub at_most_one: Vec<TagPattern>,
    pub positions: Vec<Positions>,
    pub fields: HashMap<Tag, FieldChecks>,
}

#[derive(Default)]
pub(super) struct FieldChecks {
    name: Option<String>,
    pub is_unique: bool,
    pub indicators: [Option<Codes>; 2],
    pub once: Codes,
    pub many: Codes,
    pub needs: Codes,
    pub numbers: Vec<(char, NumberKind)>,
}

impl CheckTable {
    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let (mut table, mut mistakes) = (Self::default(), Mistakes::default());
        table.read(name, &mut Vec::new(), files, &mut mistakes)?;
        mistakes.or(table)
    }

    /// A field's name in the format that the record is of.
    pub fn field_name(&self, tag: Tag, record: &MarcRecord) -> Option<&str> {
        self.format_of(record).fields.get(&tag)?.name.as_deref()
    }

    pub(super) fn format_of(&self, record: &MarcRecord) -> &FormatChecks {
        match record.leader().as_bytes().get(6) {
            Some(b'z') => &self.authority,
            Some(b'u' | b'v' | b'x' | b'y') => &self.holdings,
            _ => &self.bibliographic,
        }
    }

    fn read(
        &mut self,
        name: &Located<String>,
        open: &mut Vec<Arc<str>>,
        files: &dyn SiteFiles,
        mistakes: &mut Mistakes,
    ) -> Result<(), Mistake> {
        let file = find_set(FOLDER, "table of checks", name, open, files)?;
        let node = file.yaml()?;
        if node.items().is_empty() {
            let mistake = node.place.mistake("this table of checks is empty");
            return Err(mistake.fix("start it with the line `extends: marc21`"));
        }
        let settings: CheckSettings = node.read()?;
        open.push(file.name);
        if let Some(parent) = &settings.extends {
            self.read(parent, open, files, mistakes)?;
        }
        if let Some(tags) = &settings.local_fields {
            self.local_fields = TagPattern::list(tags)?;
        }
        if let Some(codes) = &settings.local_indicators {
            self.local_indicators = Codes::parse(codes)?;
        }
        if let Some(codes) = &settings.subfields_anywhere {
            self.subfields_anywhere = Codes::parse(codes)?;
        }
        let formats = [
            (&mut self.bibliographic, settings.bibliographic),
            (&mut self.authority, settings.authority),
            (&mut self.holdings, settings.holdings),
        ];
        for (checks, settings) in formats {
            settings.iter().try_for_each(|settings| checks.change(settings, files, mistakes))?;
        }
        Ok(())
    }
}

impl FormatChecks {
    fn change(
        &mut self,
        settings: &FormatSettings,
        files: &dyn SiteFiles,
        mistakes: &mut Mistakes,
    ) -> Result<(), Mistake> {
        if let Some(tags) = &settings.required {
            self.required = TagPattern::list(tags)?;
        }
        if let Some(tags) = &settings.at_most_one {
            self.at_most_one = TagPattern::list(tags)?;
        }
        for (name, Located { value, place }) in &settings.positions {
            let inherited = self.positions.iter().position(|old| names::same(&old.name, name));
            let inherited = inherited.map(|at| self.positions.remove(at));
            let Some(settings) = value else { continue };
            let mut positions = inherited.map_or_else(|| Positions::new(name, place), Ok)?;
            mistakes.keep(positions.change(settings, files));
            self.positions.push(positions);
        }
        for (tag, Located { value, place }) in &settings.fields {
            let Some(tag) = mistakes.keep(notation::tag(tag, place)) else { continue };
            let field = self.fields.entry(tag).or_default();
            match value {
                Some(settings) => _ = mistakes.keep(field.change(settings)),
                None => *field = FieldChecks { name: field.name.take(), ..FieldChecks::default() },
            }
        }
        Ok(())
    }
}

impl FieldChecks {
    /// Subfields are added to the inherited ones. Other settings replace theirs.
    fn change(&mut self, settings: &FieldSettings) -> Result<(), Mistake> {
        let codes = |text: &Option<Located<String>>| text.as_ref().map(Codes::parse).transpose();
        self.name = settings.name.clone().or(self.name.take());
        self.is_unique = settings.repeats.map_or(self.is_unique, |repeats| !repeats);
        for (own, written) in self.indicators.iter_mut().zip([&settings.ind1, &settings.ind2]) {
            *own = codes(written)?.or(*own);
        }
        let once = codes(&settings.once)?.unwrap_or_default();
        let many = codes(&settings.many)?.unwrap_or_default();
        self.once = self.once.with(once).without(many);
        self.many = self.many.without(once).with(many);
        self.needs = codes(&settings.needs)?.unwrap_or(self.needs);
        for (written, kind) in &settings.numbers {
            let Ok(code) = written.trim_start_matches('$').parse::<char>() else {
                let mistake = kind.place.mistake(format!("{written:?} is not a subfield code"));
                return Err(mistake.fix("write one such as {a: isbn}"));
            };
            self.numbers.retain(|(old, _)| *old != code);
            self.numbers.extend(kind.value.map(|kind| (code, kind)));
        }
        Ok(())
    }
}
