//! Makes MARC 21 of a record that came in another format, by rules in YAML.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{CONTROL_NUMBER, Subfields, is_unimarc};
use crate::{
    model::{
        Located, Mistake, Mistakes, Place, SiteFiles, Warnings,
        yaml::{Entry, Node},
    },
    publish::view::Member,
    record::{Field, MarcRecord, Pnx, SECTIONS, SourceRecord, Tag},
    rules::{
        Condition, NewField, PipeInfo, Reads, Rule, RuleInput, find_set,
        schema::{AnyCondition, AnyRule, Texts},
    },
};

const FOLDER: &str = "normalization-rules/crosswalks";
/// For a format that has no crosswalk of its own.
const DEFAULT: &str = "default";
const LEADER: Tag = Tag::of(b"LDR");
const TITLE: Tag = Tag::of(b"245");

/// Turns records of one format into MARC 21. The file is named after their `control.sourceformat`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrosswalkSettings {
    /// What the crosswalk is for.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// The crosswalk whose entries this one adds to or replaces.
    extends: Option<Located<String>>,
    /// A place for YAML anchors that the rules below use.
    #[serde(rename = "define")]
    _define: Option<Node>,
    /// A rule for each part of the leader or of a control field, such as `LDR/06` or `008/35-37`.
    #[schemars(with = "Option<BTreeMap<String, AnyRule>>")]
    positions: Option<Node>,
    /// For each tag, how its fields are made. A tag with nothing after it is left out.
    #[schemars(with = "Option<BTreeMap<String, Option<OneOrMore>>>")]
    fields: Option<Node>,
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(dead_code, reason = "it only describes the YAML")]
enum OneOrMore {
    One(Box<FieldSettings>),
    More(Vec<FieldSettings>),
}

/// Makes a field for each value of its first subfield.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FieldSettings {
    /// Tags of the source record, or PNX fields. The rules run for each occurrence, and see it alone.
    #[serde(default)]
    #[schemars(with = "Texts")]
    for_each: Vec<Located<String>>,
    #[schemars(with = "Option<AnyCondition>")]
    when: Option<Node>,
    /// Two characters, with `#` for a blank.
    indicators: Option<Located<String>>,
    /// A rule whose value, if it has one, replaces the first indicator.
    #[schemars(with = "Option<AnyRule>")]
    ind1: Option<Node>,
    /// The same for the second.
    #[schemars(with = "Option<AnyRule>")]
    ind2: Option<Node>,
    /// A rule for each subfield.
    #[schemars(with = "Option<BTreeMap<String, AnyRule>>")]
    subfields: Option<Node>,
    /// Subfields of the `for_each` field that follow in their own order, each with its new code.
    #[schemars(with = "Option<BTreeMap<String, String>>")]
    copy: Option<Node>,
}

enum Occurrences {
    Fields(Tag),
    Values(String),
}

struct FieldRule {
    for_each: Vec<Occurrences>,
    when: Option<Condition>,
    indicators: [(u8, Option<Rule>); 2],
    subfields: Vec<(char, Rule)>,
    copy: Vec<(char, char)>,
}

#[derive(Default)]
struct Crosswalk {
    /// By tag and first position.
    positions: BTreeMap<(Tag, usize), (usize, Rule)>,
    fields: BTreeMap<Tag, Vec<FieldRule>>,
}

/// All the site's crosswalks, by name.
#[derive(Default)]
pub struct Crosswalks(BTreeMap<String, Crosswalk>);

#[derive(Clone, Copy)]
struct Input<'a> {
    record: RuleInput<'a>,
    pnx: &'a Pnx,
}

impl Input<'_> {
    fn values(self, rule: &Rule) -> Vec<String> {
        rule.values_with(self.record, Some(self.pnx), "", &mut Warnings::default())
    }
}

impl Crosswalks {
    pub fn load(files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let (mut all, mut mistakes) = (BTreeMap::new(), Mistakes::default());
        for name in files.yaml_names(FOLDER) {
            let name = Located { value: name, place: Place::whole(FOLDER) };
            let crosswalk = mistakes.keep(Crosswalk::read(&name, &mut Vec::new(), files));
            if crosswalk.as_ref().is_some_and(|it| it.fields.get(&TITLE).is_none_or(Vec::is_empty))
            {
                let place = Place::whole(format!("{FOLDER}/{}.yaml", name.value).as_str());
                let mistake = place.mistake("this crosswalk makes no title");
                mistakes.add(mistake.fix("give it `extends`, or a 245 under `fields`"));
            }
            all.extend(crosswalk.map(|crosswalk| (name.to_lowercase(), crosswalk)));
        }
        mistakes.or(Self(all))
    }

    pub(super) fn convert(&self, member: &Member, source: SourceRecord) -> MarcRecord {
        let format = match member.pnx.first("control.sourceformat") {
            _ if is_unimarc(member.pnx) => "unimarc".into(),
            format => format.unwrap_or_default().to_lowercase(),
        };
        let source_id = member.id.source_id();
        let pipe = PipeInfo { source: member.id.source().into(), ..PipeInfo::default() };
        let record = RuleInput { record: &source, raw: None, pipe: &pipe, source_id };
        let mut marc = MarcRecord::new(b"00000nam a2200000uu 4500");
        marc.push(Field { tag: CONTROL_NUMBER, indicators: None, text: source_id });
        if let Some(crosswalk) = self.0.get(&format).or(self.0.get(DEFAULT)) {
            crosswalk.fill(Input { record, pnx: member.pnx }, &mut marc);
        }
        marc
    }
}

impl Crosswalk {
    fn read(
        name: &Located<String>,
        open: &mut Vec<Arc<str>>,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let file = find_set(FOLDER, "crosswalk", name, open, files)?;
        let settings: CrosswalkSettings = file.yaml()?.read()?;
        open.push(file.name);
        let parent = settings.extends.map(|parent| Self::read(&parent, open, files));
        let (mut crosswalk, mut mistakes) =
            (parent.transpose()?.unwrap_or_default(), Mistakes::default());
        for (key, node) in entries(&settings.positions)? {
            let (place, rule) = (mistakes.keep(positions(key)), mistakes.keep(rule(node, files)));
            if let Some(((tag, range), rule)) = place.zip(rule) {
                crosswalk.positions.insert((tag, *range.start()), (*range.end(), rule));
            }
        }
        for (key, node) in entries(&settings.fields)? {
            let rules = node.items().iter().map(|item| FieldRule::read(item, files));
            let rules = Vec::from_iter(rules.filter_map(|rule| mistakes.keep(rule)));
            match Tag::parse(key.as_bytes()).filter(|tag| !tag.is_control() && *tag != LEADER) {
                Some(tag) => drop(crosswalk.fields.insert(tag, rules)),
                None => mistakes.add(
                    key.place
                        .mistake(format!("{:?} is not the tag of a data field", key.value))
                        .fix("write one such as 245; control fields go under `positions`"),
                ),
            }
        }
        mistakes.or(crosswalk)
    }

    fn fill(&self, input: Input, marc: &mut MarcRecord) {
        let mut coded = BTreeMap::from([
            (LEADER, marc.leader().as_bytes().to_vec()),
            (Tag::of(b"008"), vec![b'|'; 40]),
        ]);
        for ((tag, first), (last, rule)) in &self.positions {
            let Some(value) = input.values(rule).into_iter().next() else { continue };
            let text = coded.entry(*tag).or_default();
            text.resize(text.len().max(last + 1), b'|');
            let codes = value.chars().map(code).chain(std::iter::repeat(b' '));
            text[*first..=*last].iter_mut().zip(codes).for_each(|(old, new)| *old = new);
        }
        for (tag, text) in coded {
            match tag {
                LEADER => marc.set_leader(&text),
                _ => marc.push(Field {
                    tag,
                    indicators: None,
                    text: &String::from_utf8_lossy(&text),
                }),
            }
        }
        let mut fields: Vec<(Tag, [u8; 2], Subfields)> = Vec::new();
        for (tag, rules) in &self.fields {
            for rule in rules {
                rule.each_input(input, &mut |input, from| {
                    let made = rule.make(input, from).into_iter();
                    fields.extend(made.map(|(indicators, text)| (*tag, indicators, text)));
                });
            }
        }
        let mut seen = HashSet::default();
        fields.retain(|(tag, indicators, text)| seen.insert((*tag, *indicators, text.0.clone())));
        // A record has one main entry. Any further ones are added entries.
        let main_entries = fields.iter_mut().filter(|(tag, ..)| tag.bytes()[0] == b'1');
        for (tag, ..) in main_entries.skip(1) {
            *tag = Tag::of(&[b'7', tag.bytes()[1], tag.bytes()[2]]);
        }
        fields.sort_by_key(|(tag, ..)| *tag);
        fields.iter().for_each(|(tag, indicators, text)| marc.push(text.field(*tag, *indicators)));
    }
}

impl FieldRule {
    fn read(node: &Node, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let settings: FieldSettings = node.read()?;
        let for_each: Vec<_> =
            settings.for_each.iter().map(occurrences).collect::<Result<_, _>>()?;
        let fixed = match &settings.indicators {
            None => *b"  ",
            Some(text) => Vec::from_iter(text.chars().map(code)).try_into().map_err(|_| {
                let mistake = text.place.mistake("indicators are two characters");
                mistake.fix("write # for a blank, in quotes, as in \"#4\"")
            })?,
        };
        let optional = |node: &Option<Node>| node.as_ref().map(|it| rule(it, files)).transpose();
        let (mut subfields, mut copy) = (Vec::new(), Vec::new());
        for (key, node) in entries(&settings.subfields)? {
            subfields.push((NewField::code(key)?, rule(node, files)?));
        }
        for (key, node) in entries(&settings.copy)? {
            let new = Located { value: node.text()?.into(), place: node.place.clone() };
            copy.push((NewField::code(key)?, NewField::code(&new)?));
        }
        if subfields.is_empty() && copy.is_empty() {
            let mistake = node.place.mistake("this field has no subfields");
            return Err(mistake.fix("add `subfields`, as in {a: display.title}").into());
        }
        if !copy.is_empty() && !for_each.iter().any(|it| matches!(it, Occurrences::Fields(_))) {
            let mistake = node.place.mistake("`copy` needs a field to copy from");
            return Err(mistake.fix("add `for_each` with its tag").into());
        }
        let when = settings.when.map(|when| Condition::after_mapping(&when, Reads::Unimarc, files));
        Ok(Self {
            for_each,
            when: when.transpose()?,
            indicators: [
                (fixed[0], optional(&settings.ind1)?),
                (fixed[1], optional(&settings.ind2)?),
            ],
            subfields,
            copy,
        })
    }

    fn each_input(&self, whole: Input, visit: &mut dyn FnMut(Input, Option<Field>)) {
        if self.for_each.is_empty() {
            visit(whole, None);
        }
        for occurrences in &self.for_each {
            match (occurrences, whole.record.record) {
                (Occurrences::Fields(tag), SourceRecord::Marc(marc)) => {
                    for field in marc.tagged(*tag) {
                        let mut alone = MarcRecord::new(marc.leader().as_bytes());
                        alone.push(field);
                        let record =
                            RuleInput { record: &SourceRecord::Marc(alone), ..whole.record };
                        visit(Input { record, ..whole }, Some(field));
                    }
                }
                (Occurrences::Fields(_), _) => {}
                (Occurrences::Values(name), _) => {
                    for value in whole.pnx.get(name) {
                        let mut alone = Pnx::default();
                        alone.set(name, [value]);
                        visit(Input { pnx: &alone, ..whole }, None);
                    }
                }
            }
        }
    }

    fn make(&self, input: Input, from: Option<Field>) -> Vec<([u8; 2], Subfields)> {
        if self.when.as_ref().is_some_and(|when| !when.holds(input.record, Some(input.pnx))) {
            return Vec::new();
        }
        let firsts = match self.subfields.first() {
            Some((code, rule)) => {
                Vec::from_iter(input.values(rule).into_iter().map(|it| (*code, it)))
            }
            None => vec![(' ', String::new())],
        };
        if firsts.is_empty() {
            return Vec::new();
        }
        let mut rest = Subfields::default();
        for (code, rule) in self.subfields.iter().skip(1) {
            rest.add(*code, input.values(rule));
        }
        for (old, value) in from.iter().flat_map(Field::subfields) {
            if let Some((_, new)) = self.copy.iter().find(|(code, _)| *code == old) {
                rest.add(*new, [without_nonfiling_marks(value.trim())]);
            }
        }
        let indicators = self.indicators.each_ref().map(|(fixed, rule)| {
            let value = rule.as_ref().and_then(|rule| input.values(rule).first()?.chars().next());
            value.map_or(*fixed, code)
        });
        let field = |(code, value)| {
            let mut text = Subfields::default();
            text.add(code, [value]).0.push_str(&rest.0);
            (!text.0.is_empty()).then_some((indicators, text))
        };
        firsts.into_iter().filter_map(field).collect()
    }
}

/// UNIMARC marks an article within the text, where MARC 21 has an indicator.
fn without_nonfiling_marks(text: &str) -> String {
    text.replace(['\u{88}', '\u{89}', '\u{98}', '\u{9C}'], "").replace("<<", "").replace(">>", "")
}

/// A coded position holds one ASCII character, and `#` stands for a blank.
fn code(written: char) -> u8 {
    if written.is_ascii_graphic() && written != '#' { written as u8 } else { b' ' }
}

fn entries(node: &Option<Node>) -> Result<&[Entry], Mistake> {
    node.as_ref().map_or(Ok(&[]), Node::entries)
}

fn rule(node: &Node, files: &dyn SiteFiles) -> Result<Rule, Mistakes> {
    Rule::after_mapping(node, Reads::Unimarc, files)
}

fn positions(key: &Located<Arc<str>>) -> Result<(Tag, RangeInclusive<usize>), Mistake> {
    let read = || {
        let (tag, range) = key.split_once('/')?;
        let tag = Tag::parse(tag.to_uppercase().as_bytes())?;
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let range = first.parse().ok()?..=last.parse().ok()?;
        let length = match &tag.bytes() {
            b"LDR" | b"007" => 24,
            b"006" => 18,
            b"008" => 40,
            _ => 0,
        };
        (!range.is_empty() && *range.end() < length).then_some((tag, range))
    };
    read().ok_or_else(|| {
        let cause = format!("{:?} is no part of the leader, 006, 007 or 008", key.value);
        key.place.mistake(cause).fix("write positions such as LDR/06 or 008/35-37")
    })
}

fn occurrences(path: &Located<String>) -> Result<Occurrences, Mistake> {
    let name = path.trim().to_lowercase();
    match (name.split_once('.'), Tag::parse(name.as_bytes())) {
        (Some((section, _)), _) if SECTIONS.contains(&section) => Ok(Occurrences::Values(name)),
        (None, Some(tag)) if name.bytes().all(|it| it.is_ascii_digit()) => {
            Ok(Occurrences::Fields(tag))
        }
        _ => Err(path
            .place
            .mistake(format!("{:?} is neither a tag nor a PNX field", path.value))
            .fix("write one such as 606 or links.linktorsrc")),
    }
}
