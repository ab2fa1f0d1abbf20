//! The look-up step: keys from a chunk of records, one search for them all, then the additions.

mod additions;
mod service;
mod settings;

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

pub use self::settings::LookupSettings;
use self::{additions::Additions, service::Service};
use super::{Draft, KeyRule, Lookups, subject};
use crate::{
    model::{Fingerprint, Located, Mistake, Mistakes, Reason, SiteFiles, SourceCode, Topic},
    record::{Row, SourceRecord},
    rules::{PipeInfo, Reads, Rule, RuleInput, Sheet, find_table},
};

/// A longer key, or one with a control character, finds nothing: the database might refuse it,
/// and with it the keys of all the other records.
const MAX_KEY_BYTES: usize = 1000;
const TABLES: &str = "enrichment/tables";

pub struct Lookup {
    /// Its name in warnings.
    name: String,
    key: Rule,
    target: LookupTarget,
    additions: Additions,
    warns: bool,
}

enum LookupTarget {
    Table(ByKey),
    SourceById(SourceCode),
    Source(SourceCode, Box<MatchRule>, Fingerprint),
    Service(Box<Service>),
}

/// Records under each of their keys, in lower case.
type ByKey = HashMap<String, Vec<Arc<SourceRecord>>>;

/// The results of a search. A key that is in neither map was not found.
#[derive(Default)]
struct SearchResults {
    found: ByKey,
    /// Keys whose look-up failed, and why.
    unanswered: HashMap<String, LookupProblem>,
    /// The stored records that a `match` rule found for each key.
    stored: HashMap<String, Vec<Topic>>,
}

#[derive(Clone)]
enum LookupProblem {
    Warn(&'static str, String),
    Fail(String),
}

/// The rule that gives the keys of a record that is looked up.
struct MatchRule(Rule);

impl MatchRule {
    fn keys(&self, record: &SourceRecord) -> Vec<String> {
        let keys = self.0.values(subject_of(record, &PipeInfo::default()));
        let mut keys: Vec<String> = keys.iter().map(|key| key.to_lowercase()).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    fn index(&self, records: impl IntoIterator<Item = SourceRecord>) -> ByKey {
        let mut by_key = ByKey::default();
        for record in records.into_iter().map(Arc::new) {
            for key in self.keys(&record) {
                by_key.entry(key).or_default().push(record.clone());
            }
        }
        by_key
    }
}

fn subject_of<'a>(record: &'a SourceRecord, pipe: &'a PipeInfo) -> RuleInput<'a> {
    RuleInput { record, raw: None, pipe, source_id: "" }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    BeforeMapping,
    AfterMapping,
}

impl Lookup {
    pub fn source(&self) -> Option<&SourceCode> {
        match &self.target {
            LookupTarget::SourceById(source) | LookupTarget::Source(source, ..) => Some(source),
            LookupTarget::Table(_) | LookupTarget::Service(_) => None,
        }
    }

    pub fn matches_records_of(&self, source: &str) -> bool {
        matches!(&self.target, LookupTarget::Source(own, ..) if **own == *source)
    }

    /// The topics under which its `match` rule finds a stored record.
    pub fn topics_of(&self, record: &SourceRecord) -> Vec<Topic> {
        let LookupTarget::Source(_, matching, _) = &self.target else { return Vec::new() };
        matching.keys(record).iter().filter_map(|key| self.topic(key)).collect()
    }

    /// What a record asks for with a normalized key, if that is looked up in the catalog.
    fn topic(&self, key: &str) -> Option<Topic> {
        match &self.target {
            LookupTarget::SourceById(source) => Some(Topic::id(source, key)),
            LookupTarget::Source(source, _, rule) => Some(Topic::key(source, *rule, key)),
            LookupTarget::Table(_) | LookupTarget::Service(_) => None,
        }
    }

    /// `own` is the kind of record that is being enriched.
    pub fn compile(
        settings: Located<LookupSettings>,
        own: Reads,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let Located { value: settings, place } = settings;
        let reads = match (&settings.table, &settings.service) {
            (Some(_), _) => Reads::Table,
            (_, Some(_)) => settings.reads.unwrap_or(Reads::Json),
            _ => settings.reads.unwrap_or(Reads::Marc21),
        };
        let additions = Additions::compile(&settings, reads, files).map_err(|mistakes| {
            Mistakes(mistakes.0.into_iter().map(|mistake| mistake.at(&place)).collect())
        })?;
        let key = match additions.has(Phase::BeforeMapping) {
            true if !own.is_marc() => {
                return Err(place
                    .mistake(format!("`add_marc` is for MARC records, but this set reads {own}"))
                    .into());
            }
            true => Rule::before_mapping(&settings.key, own, files)?,
            false => Rule::after_mapping(&settings.key, own, files)?,
        };
        let matching = settings
            .matching
            .as_ref()
            .map(|node| Rule::before_mapping(node, reads, files).map(MatchRule))
            .transpose()?;
        let (name, target) = match (settings.table, settings.source, settings.service) {
            (Some(table), None, None) => {
                let unmatched = || {
                    place
                        .mistake("a table needs `match`")
                        .fix("name the column that holds the key, as in `match: Bib ID`")
                };
                let rows = read_table(&table, &matching.ok_or_else(unmatched)?, &additions, files)?;
                (table.value, LookupTarget::Table(rows))
            }
            (None, Some(source), None) => (
                source.to_string(),
                match matching.zip(settings.matching) {
                    Some((matching, node)) => LookupTarget::Source(
                        source,
                        Box::new(matching),
                        Fingerprint::of(node.to_json().to_string()),
                    ),
                    None => LookupTarget::SourceById(source),
                },
            ),
            (None, None, Some(service)) => {
                let service = Service::compile(service, matching, reads, additions.columns())?;
                (service.host.clone(), LookupTarget::Service(Box::new(service)))
            }
            _ => {
                return Err(place
                    .mistake("a look-up needs one place to look in")
                    .fix("give one of `table`, `source` and `service`")
                    .into());
            }
        };
        Ok(Self {
            name: format!("look-up in {name}"),
            key,
            target,
            additions,
            warns: settings.warn.unwrap_or(true),
        })
    }

    pub fn run(&self, phase: Phase, drafts: &mut [Draft], pipe: &PipeInfo, lookups: &dyn Lookups) {
        if !self.additions.has(phase) {
            return;
        }
        // A look-up that adds both MARC and PNX runs twice, and warns only the first time.
        let warns = phase == Phase::BeforeMapping || !self.additions.has(Phase::BeforeMapping);
        let mut keys_by_draft: Vec<(&mut Draft, Vec<String>)> = Vec::new();
        for draft in drafts.iter_mut().filter(|draft| draft.is_mapped()) {
            let mut rejected = Default::default();
            let keys = self.key.values_with(
                subject(&draft.record, &draft.source_id, pipe),
                Some(&draft.pnx),
                &self.name,
                &mut rejected,
            );
            draft.warnings.0.extend(rejected.0.into_iter().filter(|_| warns));
            keys_by_draft.push((draft, keys));
        }
        let mut seen = HashSet::default();
        let keys: Vec<&str> = keys_by_draft
            .iter()
            .flat_map(|(_, keys)| keys)
            .map(String::as_str)
            .filter(|key| key.len() <= MAX_KEY_BYTES && !key.contains(char::is_control))
            .filter(|key| seen.insert(self.normalized_key(key)))
            .collect();
        let results = self.search(&keys, lookups).unwrap_or_else(|error| SearchResults {
            unanswered: keys
                .iter()
                .map(|key| (self.normalized_key(key), LookupProblem::Fail(format!("{error:#}"))))
                .collect(),
            ..SearchResults::default()
        });
        for (draft, keys) in keys_by_draft {
            self.take(&results, phase, draft, &keys, warns, pipe);
        }
    }

    /// Keys ignore letter case, except for record ids.
    fn normalized_key(&self, key: &str) -> String {
        if matches!(self.target, LookupTarget::SourceById(_)) {
            key.to_owned()
        } else {
            key.to_lowercase()
        }
    }

    fn search(&self, keys: &[&str], lookups: &dyn Lookups) -> anyhow::Result<SearchResults> {
        let found = match &self.target {
            _ if keys.is_empty() => ByKey::default(),
            LookupTarget::Table(rows) => {
                let found = keys.iter().filter_map(|key| rows.get_key_value(&key.to_lowercase()));
                found.map(|(key, rows)| (key.clone(), rows.clone())).collect()
            }
            LookupTarget::SourceById(source) => lookups
                .by_id(source, keys)?
                .into_iter()
                .map(|(id, record)| (id, vec![Arc::new(record)]))
                .collect(),
            LookupTarget::Source(source, matching, name) => {
                let keys: Vec<String> = keys.iter().map(|key| key.to_lowercase()).collect();
                let rule = KeyRule { name: *name, keys: &|record| matching.keys(record) };
                let mut results = SearchResults::default();
                for (stored, record) in lookups.by_key(source, rule, &keys)? {
                    let record = Arc::new(record);
                    for key in matching.keys(&record) {
                        results.found.entry(key.clone()).or_default().push(record.clone());
                        results.stored.entry(key).or_default().push(Topic::record(stored));
                    }
                }
                return Ok(results);
            }
            LookupTarget::Service(service) => return service.fetch(keys, lookups),
        };
        Ok(SearchResults { found, ..SearchResults::default() })
    }

    fn take(
        &self,
        results: &SearchResults,
        phase: Phase,
        draft: &mut Draft,
        keys: &[String],
        warns: bool,
        pipe: &PipeInfo,
    ) {
        let mut records = Vec::new();
        for key in keys {
            let normalized = self.normalized_key(key);
            let found = results.found.get(&normalized).map_or(&[][..], Vec::as_slice);
            draft.links.asks.extend(self.topic(&normalized));
            draft.links.asks.extend(results.stored.get(&normalized).into_iter().flatten());
            match results.unanswered.get(&normalized) {
                Some(LookupProblem::Fail(cause)) => {
                    draft.failure = Some(Reason::new(format!("its {} failed", self.name), cause));
                    return;
                }
                Some(LookupProblem::Warn(what, cause)) if warns => {
                    draft.warnings.add(format!("{}: {what}", self.name), cause)
                }
                None if found.is_empty() && warns && self.warns => {
                    draft.warnings.add(format!("{}: not found", self.name), key)
                }
                _ => {}
            }
            records.extend(found.iter().map(|record| subject_of(record, pipe)));
        }
        self.additions.add_to(phase, &records, draft, &self.name);
    }
}

fn read_table(
    name: &Located<String>,
    matching: &MatchRule,
    additions: &Additions,
    files: &dyn SiteFiles,
) -> Result<ByKey, Mistake> {
    let sheet = Sheet::read(&find_table(TABLES, name, files)?)?;
    let columns = matching.0.columns().into_iter().chain(additions.columns());
    let columns: Vec<Located<String>> =
        columns.map(|value| Located { value, place: name.place.clone() }).collect();
    let (header, rows) = match &columns[..] {
        [] => (&[][..], sheet.rows()),
        _ => sheet.under_header(&Vec::from_iter(&columns))?,
    };
    Ok(matching.index(rows.iter().map(|cells| {
        SourceRecord::Rows(vec![Row { header: header.into(), cells: cells.clone() }])
    })))
}
