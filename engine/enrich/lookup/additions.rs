//! What a look-up adds from the records that it finds.

use super::{LookupSettings, Phase};
use crate::{
    enrich::{Draft, set::written_field},
    model::{Located, Mistake, Mistakes, SiteFiles, names, yaml::Node},
    record::SourceRecord,
    rules::{NewField, Reads, Rule, RuleInput},
};

pub struct Additions {
    pnx: Vec<(String, Rule)>,
    marc: Vec<MarcAddition>,
}

enum MarcAddition {
    /// One field for each record found.
    Subfields(NewField, Vec<(char, Rule)>),
    /// One field for each value.
    Values(NewField, char, Box<Rule>),
}

impl Additions {
    pub fn compile(
        settings: &LookupSettings,
        reads: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let rule = |node: &Node| Rule::before_mapping(node, reads, files);
        let mut additions = Self { pnx: Vec::new(), marc: Vec::new() };
        for (name, node) in settings.add.as_ref().map_or(Ok(&[][..]), Node::entries)? {
            additions.pnx.push((written_field(name, &name.place)?, rule(node)?));
        }
        for (path, node) in settings.add_marc.as_ref().map_or(Ok(&[][..]), Node::entries)? {
            let path = Located { value: path.to_string(), place: path.place.clone() };
            additions.marc.push(if path.contains('$') || path.starts_with("00") {
                let field = NewField::read(&path, None)?;
                MarcAddition::Values(field, field.one_code(&path)?, Box::new(rule(node)?))
            } else {
                let indicators = node.get("indicators").map(Node::read).transpose()?;
                let subfields =
                    node.entries()?.iter().filter(|(key, _)| !names::same(key, "indicators"));
                let subfields =
                    subfields.map(|(code, node)| Ok((NewField::code(code)?, rule(node)?)));
                MarcAddition::Subfields(
                    NewField::read(&path, indicators.as_ref())?,
                    subfields.collect::<Result<_, Mistakes>>()?,
                )
            });
        }
        if additions.pnx.is_empty() && additions.marc.is_empty() {
            return Err(Mistake::new("this look-up adds nothing")
                .fix("give it `add` or `add_marc`")
                .into());
        }
        Ok(additions)
    }

    pub fn has(&self, phase: Phase) -> bool {
        match phase {
            Phase::BeforeMapping => !self.marc.is_empty(),
            Phase::AfterMapping => !self.pnx.is_empty(),
        }
    }

    /// The table columns that the rules read.
    pub fn columns(&self) -> Vec<String> {
        let marc = self.marc.iter().flat_map(|addition| match addition {
            MarcAddition::Subfields(_, rules) => rules.iter().map(|(_, rule)| rule).collect(),
            MarcAddition::Values(.., rule) => vec![&**rule],
        });
        self.pnx.iter().map(|(_, rule)| rule).chain(marc).flat_map(Rule::columns).collect()
    }

    pub fn add_to(&self, phase: Phase, found: &[RuleInput], draft: &mut Draft, name: &str) {
        let mut values = |rule: &Rule, found: &RuleInput| {
            rule.values_with(*found, None, name, &mut draft.warnings)
        };
        match (phase, &mut draft.record) {
            _ if found.is_empty() => {}
            (Phase::AfterMapping, _) => {
                for (field, rule) in &self.pnx {
                    draft.pnx.add(field, found.iter().flat_map(|found| values(rule, found)));
                }
            }
            (Phase::BeforeMapping, SourceRecord::Marc(record)) => {
                for addition in &self.marc {
                    let (field, contents): (_, Vec<Vec<(char, String)>>) = match addition {
                        MarcAddition::Values(field, code, rule) => (
                            field,
                            found
                                .iter()
                                .flat_map(|found| values(rule, found))
                                .map(|value| vec![(*code, value)])
                                .collect(),
                        ),
                        MarcAddition::Subfields(field, rules) => {
                            let subfields = |found| {
                                rules
                                    .iter()
                                    .flat_map(|(code, rule)| {
                                        values(rule, found).into_iter().map(|value| (*code, value))
                                    })
                                    .collect()
                            };
                            (field, found.iter().map(subfields).collect())
                        }
                    };
                    draft.edited |= field.add_to(record, contents);
                }
            }
            (Phase::BeforeMapping, _) => {}
        }
    }
}
