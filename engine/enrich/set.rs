//! An enrichment set, as it is written and as it runs.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    Draft, Lookups,
    lookup::{Lookup, LookupSettings, Phase},
    repeats, subject,
};
use crate::{
    model::{
        Located, Mistake, Mistakes, SiteFiles, SourceCode, Topic,
        yaml::{Node, Value},
    },
    record::SourceRecord,
    rules::{
        PipeInfo, Reads, Rule, field_name, find_set,
        schema::{FieldRules, Texts},
    },
};

const FOLDER: &str = "enrichment";

/// Steps that add to records, in order.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EnrichmentSettings {
    /// What the set is for.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The sets whose steps come first.
    #[serde(default)]
    #[schemars(with = "Texts")]
    extends: Vec<Located<String>>,
    /// The kind of record that this file's paths read. The default is marc21.
    reads: Option<Reads>,
    /// A place for YAML anchors that the steps below use.
    #[serde(rename = "define")]
    _define: Option<Node>,
    #[serde(default)]
    steps: Vec<StepSettings>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum StepSettings {
    /// A rule for each PNX field, whose values are added to it.
    Add(#[schemars(with = "FieldRules")] Node),
    /// A rule for each PNX field, whose values, if it gives any, replace those there.
    Replace(#[schemars(with = "FieldRules")] Node),
    /// The PNX fields within and across which repeats are removed.
    RemoveRepeats(Node),
    Lookup(Box<Located<LookupSettings>>),
}

#[derive(Deserialize)]
struct RepeatsSettings {
    fields: Vec<Located<String>>,
    separator: Option<String>,
}

enum Step {
    Lookup(Box<Lookup>),
    Write { field: String, rule: Box<Rule>, replaces: bool },
    RemoveRepeats { fields: Vec<String>, separator: Option<String> },
}

#[derive(Default)]
pub struct EnrichmentSet {
    steps: Vec<Step>,
}

struct Loader<'a> {
    files: &'a dyn SiteFiles,
    open: Vec<Arc<str>>,
    done: Vec<Arc<str>>,
    set: EnrichmentSet,
    mistakes: Mistakes,
}

pub(super) fn written_field(name: &str, place: &crate::model::Place) -> Result<String, Mistake> {
    match field_name(name).map_err(|mistake| mistake.at(place))? {
        name if name.starts_with("temp.") => {
            Err(place.mistake("only a rule set has temp fields").fix("use the enrichment section"))
        }
        name => Ok(name),
    }
}

impl Loader<'_> {
    fn read(&mut self, name: &Located<String>) -> Result<(), Mistakes> {
        let file = find_set(FOLDER, "enrichment set", name, &self.open, self.files)?;
        if self.done.contains(&file.name) {
            return Ok(());
        }
        let node = file.yaml()?;
        if node.items().is_empty() {
            let mistake = node.place.mistake("this enrichment set is empty");
            return Err(mistake.fix("start it with a line such as `extends: standard`").into());
        }
        let settings: EnrichmentSettings = node.read()?;
        self.open.push(file.name);
        for parent in &settings.extends {
            self.read(parent)?;
        }
        self.done.extend(self.open.pop());
        for step in settings.steps {
            let added = self.add(step, settings.reads.unwrap_or(Reads::Marc21));
            self.mistakes.keep(added);
        }
        Ok(())
    }

    fn add(&mut self, step: StepSettings, reads: Reads) -> Result<(), Mistakes> {
        let replaces = matches!(step, StepSettings::Replace(_));
        match step {
            StepSettings::Lookup(settings) => self
                .set
                .steps
                .push(Step::Lookup(Box::new(Lookup::compile(*settings, reads, self.files)?))),
            StepSettings::Add(rules) | StepSettings::Replace(rules) => {
                for (name, rule) in rules.entries()? {
                    self.set.steps.push(Step::Write {
                        field: written_field(name, &name.place)?,
                        rule: Box::new(Rule::after_mapping(rule, reads, self.files)?),
                        replaces,
                    });
                }
            }
            StepSettings::RemoveRepeats(node) => {
                let RepeatsSettings { fields, separator } = match node.value {
                    Value::Map(_) => node.read()?,
                    _ => RepeatsSettings { fields: node.read()?, separator: None },
                };
                let fields = fields
                    .iter()
                    .map(|name| written_field(name, &name.place))
                    .collect::<Result<_, _>>()?;
                self.set.steps.push(Step::RemoveRepeats {
                    fields,
                    separator: separator.filter(|text| !text.is_empty()),
                });
            }
        }
        Ok(())
    }
}

impl EnrichmentSet {
    fn lookups(&self) -> impl Iterator<Item = &Lookup> {
        self.steps.iter().filter_map(|step| match step {
            Step::Lookup(lookup) => Some(&**lookup),
            _ => None,
        })
    }

    /// The sources of the catalog that the set looks up.
    pub fn sources(&self) -> impl Iterator<Item = &SourceCode> {
        self.lookups().filter_map(Lookup::source)
    }

    /// Whether a look-up finds this source's records by a `match` rule.
    pub fn matches_records_of(&self, source: &str) -> bool {
        self.lookups().any(|lookup| lookup.matches_records_of(source))
    }

    /// The topics under which `match` rules find one of a source's records.
    pub fn topics_of(&self, source: &str, record: &SourceRecord) -> Vec<Topic> {
        let lookups = self.lookups().filter(|lookup| lookup.matches_records_of(source));
        lookups.flat_map(|lookup| lookup.topics_of(record)).collect()
    }

    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let mut loader = Loader {
            files,
            open: Vec::new(),
            done: Vec::new(),
            set: Self::default(),
            mistakes: Mistakes::default(),
        };
        loader.read(name)?;
        loader.mistakes.or(loader.set)
    }

    /// Runs the steps that add MARC fields.
    pub fn before_mapping(&self, drafts: &mut [Draft], pipe: &PipeInfo, lookups: &dyn Lookups) {
        for step in &self.steps {
            if let Step::Lookup(lookup) = step {
                lookup.run(Phase::BeforeMapping, drafts, pipe, lookups);
            }
        }
    }

    /// Runs the steps that change the PNX.
    pub fn after_mapping(&self, drafts: &mut [Draft], pipe: &PipeInfo, lookups: &dyn Lookups) {
        for step in &self.steps {
            let good = drafts.iter_mut().filter(|draft| draft.is_mapped());
            match step {
                Step::Lookup(lookup) => lookup.run(Phase::AfterMapping, drafts, pipe, lookups),
                Step::Write { field, rule, replaces } => {
                    for Draft { record, source_id, pnx, warnings, .. } in good {
                        match rule.values_with(
                            subject(record, source_id, pipe),
                            Some(pnx),
                            field,
                            warnings,
                        ) {
                            values if values.is_empty() => {}
                            values if *replaces => pnx.set(field, values),
                            values => pnx.add(field, values),
                        }
                    }
                }
                Step::RemoveRepeats { fields, separator } => {
                    good.for_each(|draft| {
                        repeats::remove(&mut draft.pnx, fields, separator.as_deref())
                    });
                }
            }
        }
    }
}
