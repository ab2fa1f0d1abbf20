//! A compiled holdings set.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    examples,
    pica::Levels,
    settings::{FieldKey, FieldSettings, MergedSettings, read_tag},
};
use crate::{
    model::{Located, Mistake, Mistakes, Place, SiteFiles, yaml::Node},
    record::Tag,
    rules::{
        Condition, Example, FieldCompiler, FieldCondition, FieldRule, FieldTags, Reads, Rule,
        RuleInput, Subfields, Table,
    },
};

pub struct HoldingsSet {
    pub(super) fields: BTreeMap<Tag, FieldLayout>,
    /// Only a set for PICA has these, and it has no `fields`.
    pub(super) levels: Option<Levels>,
    pub(super) tags: FieldTags,
    pub(super) names: BTreeMap<FieldKey, Table>,
    suppress_when: Option<Condition>,
    suggest_when: Option<Condition>,
    holdings_id: Option<Rule>,
    bib_link: Option<Rule>,
    bib_number: Option<Rule>,
    fallback_id: Option<Rule>,
    pub joins_bib: bool,
    tests: Vec<Located<Example>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FieldKind {
    Holding,
    Item,
    /// Adds summaries, notes or links to a holding.
    Detail,
    /// The captions that other fields' numbers go with, as in 853.
    Captions,
    /// A bib's own link, unless it is in a holdings record or names its holding.
    Link,
}

pub(super) struct FieldLayout {
    pub kind: FieldKind,
    pub filter: Option<FieldCondition>,
    pub suppress_when: Option<FieldCondition>,
    pub rules: Vec<(FieldKey, FieldRule)>,
    /// The tag of the captions for this field's numbers.
    pub captions: Option<Tag>,
    /// Goes before each of its summaries.
    pub label: String,
    pub published: Subfields,
}

impl HoldingsSet {
    pub fn load(name: &Located<String>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let mut set = MergedSettings::default();
        set.read(name, files)?;
        let (mut mistakes, mut compiler) = (Mistakes::default(), FieldCompiler::new(files));
        let mut fields = BTreeMap::new();
        for (tag, (place, settings)) in &set.fields {
            compiler.visit(*tag);
            let layout = mistakes.keep(FieldLayout::compile(settings, place, &mut compiler));
            fields.extend(layout.map(|layout| (*tag, layout)));
        }
        let is_pica = !set.level_1.is_empty() || !set.level_2.is_empty();
        let mut level = |kind, settings| {
            mistakes.keep(FieldLayout::of_kind(kind, settings, &mut FieldCompiler::for_pica(files)))
        };
        let levels =
            level(FieldKind::Holding, &set.level_1).zip(level(FieldKind::Item, &set.level_2));
        let levels = levels.filter(|_| is_pica).map(|(library, copy)| Levels { library, copy });
        let reads = if is_pica { Reads::Pica } else { Reads::Marc21 };
        if let Some((place, _)) = set.fields.values().next().filter(|_| is_pica) {
            let mistake = place.mistake("`fields` is for MARC, but this set has PICA's levels");
            mistakes.add(mistake.fix("put its rules under `level_1` or `level_2`"));
        }
        if set.fields.is_empty() && !is_pica {
            let mistake =
                name.place.mistake(format!("the holdings set {} has no fields", name.value));
            mistakes.add(mistake.fix("give it `extends` or `fields`"));
        }
        let table =
            |(key, node): (&FieldKey, &Node)| Some((*key, mistakes.keep(table(node, files))?));
        let names = set.names.iter().filter_map(table).collect();
        let [suppress_when, suggest_when] = [set.suppress_when, set.suggest_when]
            .map(|node| mistakes.keep(Condition::before_mapping(&node?, reads, files)));
        let [holdings_id, bib_link, bib_number, fallback_id] =
            [set.holdings_id, set.bib_link, set.bib_number, set.fallback_id]
                .map(|node| mistakes.keep(Rule::before_mapping(&node?, reads, files)));
        let known = examples::field_names();
        for test in &set.tests {
            mistakes.keep(test.validate(&test.place, Some(&known)));
        }
        mistakes.or(Self {
            fields,
            levels,
            tags: compiler.finish(),
            names,
            suppress_when,
            suggest_when,
            holdings_id,
            bib_link,
            bib_number,
            fallback_id,
            joins_bib: set.joins_bib,
            tests: set.tests,
        })
    }

    /// `Marc21` stands for any MARC.
    pub fn reads(&self) -> Reads {
        if self.levels.is_some() { Reads::Pica } else { Reads::Marc21 }
    }

    pub fn tests(&self) -> &[Located<Example>] {
        &self.tests
    }

    /// Whether a whole bib or holdings record is hidden, by its source or by the set.
    pub fn suppresses(&self, input: RuleInput) -> bool {
        input.raw.and_then(|raw| raw.envelope.as_ref()).is_some_and(|it| it.suppressed)
            || self.suppress_when.as_ref().is_some_and(|it| it.holds(input, None))
    }

    /// Whether the record looks like one from this set's library system.
    pub fn fits(&self, input: RuleInput) -> bool {
        self.suggest_when.as_ref().is_some_and(|it| it.holds(input, None))
    }

    pub fn holdings_id(&self) -> Option<&Rule> {
        self.holdings_id.as_ref()
    }

    pub fn bib_link(&self) -> Option<&Rule> {
        self.bib_link.as_ref()
    }

    pub fn bib_number(&self) -> Option<&Rule> {
        self.bib_number.as_ref()
    }

    pub fn fallback_id(&self) -> Option<&Rule> {
        self.fallback_id.as_ref()
    }
}

/// A table's name, its pairs, or `table` with the `key` and `column` of a CSV file.
fn table(node: &Node, files: &dyn SiteFiles) -> Result<Table, Mistake> {
    #[derive(Deserialize)]
    struct Columns {
        table: Node,
        key: Option<Located<String>>,
        column: Option<Located<String>>,
    }
    let table = match node.get("table") {
        None => Table::load(node, None, None, files)?,
        Some(_) => {
            let Columns { table, key, column } = node.read()?;
            Table::load(&table, key.as_ref(), column.as_ref(), files)?
        }
    };
    if table.has_no_values() {
        let mistake = node.place.mistake("this table gives no names");
        return Err(mistake.fix("put codes in its first column and their names in the second"));
    }
    Ok(table)
}

impl FieldLayout {
    fn compile(
        settings: &FieldSettings,
        place: &Place,
        compiler: &mut FieldCompiler,
    ) -> Result<Self, Mistake> {
        let Some(kind) = settings.get(&FieldKey::Is) else {
            let mistake = place.mistake("the set doesn't say what this field is");
            return Err(mistake.fix("add `is: item`, `is: holding`, or `like` with another tag"));
        };
        Self::of_kind(kind.read()?, settings, compiler)
    }

    fn of_kind(
        kind: FieldKind,
        settings: &FieldSettings,
        compiler: &mut FieldCompiler,
    ) -> Result<Self, Mistake> {
        let mut layout = Self {
            kind,
            filter: None,
            suppress_when: None,
            rules: Vec::new(),
            captions: None,
            label: String::new(),
            published: Subfields::default(),
        };
        for (key, node) in settings {
            match key {
                FieldKey::Is | FieldKey::Like => {}
                FieldKey::Where => layout.filter = Some(compiler.condition(node)?),
                FieldKey::SuppressWhen => layout.suppress_when = Some(compiler.condition(node)?),
                FieldKey::Keep => layout.published = layout.published.with(Subfields::read(node)?),
                FieldKey::Captions => layout.captions = Some(read_tag(node.text()?, &node.place)?),
                FieldKey::Label => layout.label = format!("{}: ", node.text()?),
                _ => {
                    let rule = compiler.rule(node)?;
                    layout.published = layout.published.with(rule.subfields());
                    layout.rules.push((*key, rule));
                }
            }
        }
        Ok(layout)
    }
}
