//! A pipe's compiled per-record settings: parsing, ids, rules, enrichment and suppression.

use std::sync::Arc;

use super::{Files, PipeSettings, compiled, finding_aids};
use crate::intake::{Duplicates, Updates};
use crate::{
    checks::{DEFAULT_TABLE, PipeCheckSettings, PipeChecks},
    enrich::{Draft, EnrichmentSet},
    formats::ReadSettings,
    holdings::HoldingsSet,
    model::{
        Fingerprint, LastStage, Located, MethodVersion, Mistake, Mistakes, PipeName, SourceCode,
        yaml::Node,
    },
    record::{Pnx, SourceRecord},
    rules::{Condition, PipeInfo, Reads, Rule, RuleInput, RuleSet},
};

/// Raise it when the code makes another PNX record from the same source record and rules.
const NORMALIZATION: MethodVersion = MethodVersion(2);

/// Raise it when authority control makes something else of the same records.
const CONTROL: MethodVersion = MethodVersion(1);

pub struct Mapping {
    pub facts: PipeInfo,
    pub read: ReadSettings,
    pub rules: Arc<RuleSet>,
    pub enrichment: Option<Arc<EnrichmentSet>>,
    pub holdings: Option<Arc<HoldingsSet>>,
    pub authorities: Vec<SourceCode>,
    /// The pipe's own rule. Without one, the OAI identifier comes before the set's rule.
    pub record_id: Option<Arc<Rule>>,
    pub suppress_when: Option<Condition>,
    leader_deletes: bool,
    delete_when: Option<Condition>,
    pub checks: Option<PipeChecks>,
    /// Gives the id from a row of a deletion list.
    pub listed_id: Rule,
    pub duplicates: Option<Duplicates>,
    /// Not in the fingerprint, as a record's own hash covers what was merged into it.
    pub updates: Option<Updates>,
    pub max_records_per_file: Option<u64>,
    pub in_dedup: bool,
    /// Differs whenever the same source record might come out differently.
    pub fingerprint: Fingerprint,
}

/// How files are read for a rule set, where no pipe says otherwise.
pub fn read_settings(rules: &RuleSet) -> ReadSettings {
    let (record_path, set_record_paths) = match rules.reads() {
        Reads::Json => (rules.record_paths().first().cloned(), Vec::new()),
        _ => (None, rules.record_paths().to_vec()),
    };
    ReadSettings {
        record_path,
        set_record_paths,
        finding_aids: finding_aids::settings(rules, None, PipeInfo::default()),
        columns: rules.columns(),
        marc21: rules.is_marc21(),
        reads_elements: matches!(rules.reads(), Reads::Xml | Reads::Json),
        ..ReadSettings::default()
    }
}

impl Mapping {
    /// Whether a delivered record is a deletion, by its leader or by either `delete_when`.
    pub fn deletes(&self, subject: RuleInput) -> bool {
        let by_leader = matches!(subject.record, SourceRecord::Marc(marc) if marc.is_deleted());
        (by_leader && self.leader_deletes)
            || self.rules.deletes(subject)
            || self.delete_when.as_ref().is_some_and(|it| it.holds(subject, None))
    }

    /// Whether the source hides the record, or the pipe's or its holdings set's `suppress_when`
    /// holds for it.
    pub fn suppresses(&self, subject: RuleInput, pnx: &Pnx) -> bool {
        subject
            .raw
            .and_then(|raw| raw.envelope.as_ref())
            .is_some_and(|envelope| envelope.suppressed)
            || self.holdings.as_ref().is_some_and(|set| set.suppresses(subject))
            || self
                .suppress_when
                .as_ref()
                .is_some_and(|condition| condition.holds(subject, Some(pnx)))
    }

    /// Gives the record the warnings, or the failure, that the pipe's `checks` ask for.
    pub fn check(&self, draft: &mut Draft) {
        if let Some(checks) = self.checks.as_ref().filter(|_| draft.failure.is_none()) {
            draft.failure = checks.apply(&draft.record, &mut draft.warnings);
        }
    }

    pub(super) fn compile(
        pipe: &PipeName,
        source: &SourceCode,
        normalization: &Located<String>,
        settings: &PipeSettings,
        files: &Files,
    ) -> Result<Self, Mistakes> {
        let mut mistakes = Mistakes::default();
        let enrichment =
            settings.enrichment.as_ref().map(|name| compiled::enrichment_set(name, files));
        let enrichment = enrichment.and_then(|set| mistakes.keep(set));
        let holdings = settings.holdings.as_ref().map(|name| compiled::holdings_set(name, files));
        let holdings = holdings.and_then(|set| mistakes.keep(set));
        let first_column = Node::from_text("1", normalization.place.clone());
        let listed_id = settings.deletions.record_id.as_ref().unwrap_or(&first_column);
        let listed_id = mistakes.keep(Rule::for_table(listed_id, files));
        let rules = mistakes.keep(compiled::rule_set(normalization, files));
        let (Some(rules), Some(listed_id)) = (rules, listed_id) else {
            return Err(mistakes);
        };
        let record_id =
            settings.record_id.as_ref().and_then(|node| mistakes.keep(rules.rule(node, files)));
        let suppress_when = settings.suppress_when.as_ref();
        let condition = suppress_when.and_then(|node| mistakes.keep(rules.condition(node, files)));
        let delete_when = settings
            .delete_when
            .as_ref()
            .and_then(|node| mistakes.keep(Condition::before_mapping(node, rules.reads(), files)));

        let facts = PipeInfo {
            name: pipe.to_string(),
            source: source.to_string(),
            owner: settings.owner.clone(),
            description: settings.description.clone(),
        };
        let duplicates = settings.duplicates.as_ref();
        let duplicates = duplicates.and_then(|own| mistakes.keep(own.checked(&rules)));
        let updates = settings.updates.as_ref();
        let updates =
            updates.and_then(|own| mistakes.keep(Updates::compile(own, &rules, &facts, files)));

        let checks = settings.checks.as_ref();
        let checks = checks.and_then(|own| mistakes.keep(compile_checks(own, &rules, files)));

        let mut columns = rules.columns();
        columns.extend(record_id.iter().flat_map(Rule::columns));
        let id_rule = record_id.as_ref().or(rules.record_id());
        let mut expected_columns = rules.expected_columns().to_vec();
        expected_columns.extend_from_slice(id_rule.map_or(&[], Rule::expected_columns));
        expected_columns.sort();
        expected_columns.dedup();
        mistakes.keep(check_table_settings(&rules, normalization, settings));
        let holdings = match (&settings.holdings, holdings) {
            (Some(name), Some(set)) => {
                mistakes.keep(check_holdings(name, &set, normalization, rules.reads()));
                Some(set)
            }
            // Unlike MARC, PICA has one place for copies, so the pipe needn't say where they are.
            (None, _) if rules.reads() == Reads::Pica => {
                let name = Located { value: "pica".into(), place: normalization.place.clone() };
                mistakes.keep(compiled::holdings_set(&name, files))
            }
            _ => None,
        };
        if let Some(first) = settings.authorities.first().filter(|_| !rules.is_marc21()) {
            let (set, reads) = (&normalization.value, rules.reads());
            let cause = format!("only MARC 21 headings are controlled, but {set} reads {reads}");
            mistakes.add(first.place.mistake(cause).fix("remove `authorities`"));
        }
        let authorities = settings.authority_sources();
        let in_dedup = settings.last_stage != LastStage::FrbrWithoutDedup;
        let own_settings = serde_json::json!([
            NORMALIZATION.to_string(),
            pipe,
            settings.owner,
            suppress_when.map(Node::to_json),
            in_dedup,
        ]);
        let mut fingerprint = files.fingerprint().and(own_settings.to_string());
        if enrichment.iter().any(|set| set.sources().next().is_some()) {
            // The first release's records don't remember what they looked up.
            fingerprint = fingerprint.and("with dependencies");
        }
        if let Some(checks) = &settings.checks {
            fingerprint = fingerprint.and(serde_json::json!(checks.choices()).to_string());
        }
        if !authorities.is_empty() {
            fingerprint =
                fingerprint.and(serde_json::json!([CONTROL.to_string(), authorities]).to_string());
        }
        let record_path = settings.record_path.as_deref();
        mistakes.keep(finding_aids::check_record_path(&rules, normalization, record_path));
        let (of_set, record_id) = (read_settings(&rules), record_id.map(Arc::new));
        let finding_aids = finding_aids::settings(&rules, record_id.clone(), facts.clone());
        mistakes.or(Self {
            facts,
            read: ReadSettings {
                format: settings.format,
                encoding: settings.encoding,
                record_path: settings.record_path.clone().or(of_set.record_path),
                columns,
                expected_columns,
                separate_holdings: holdings.as_ref().is_some_and(|set| !set.joins_bib),
                finding_aids,
                ..of_set
            },
            rules,
            enrichment,
            holdings,
            authorities,
            record_id,
            suppress_when: condition,
            leader_deletes: settings.deletions.by_leader,
            delete_when,
            checks,
            listed_id,
            duplicates,
            updates,
            max_records_per_file: settings.max_records_per_file.as_deref().copied(),
            in_dedup,
            fingerprint,
        })
    }
}

fn compile_checks(
    settings: &Located<PipeCheckSettings>,
    rules: &RuleSet,
    files: &Files,
) -> Result<PipeChecks, Mistakes> {
    let place = &settings.place;
    if !rules.is_marc21() {
        let fix = "for other records, list `required` and `expected` fields in the rule set";
        return Err(place.mistake("`checks` needs MARC 21 records").fix(fix).into());
    }
    let default = Located { value: DEFAULT_TABLE.into(), place: place.clone() };
    let table = compiled::check_table(settings.table.as_ref().unwrap_or(&default), files)?;
    PipeChecks::compile(settings, table)
}

/// Refuses settings under which every row of a table would fail.
fn check_table_settings(
    rules: &RuleSet,
    name: &Located<String>,
    settings: &PipeSettings,
) -> Result<(), Mistake> {
    let (set, reads) = (&name.value, rules.reads());
    if reads != Reads::Table && settings.format.is_table() {
        let cause = format!("`format` names a table, but the rule set {set} reads {reads}");
        return Err(name
            .place
            .mistake(cause)
            .fix("set `normalization` to kbart, or to a rule set with `reads: table`"));
    }
    if reads == Reads::Table && settings.record_id.is_none() && rules.record_id().is_none() {
        let cause = format!("neither the pipe nor the rule set {set} has a `record_id`");
        let fix = "name the column that identifies a row, as in `record_id: Number`";
        return Err(name.place.mistake(cause).fix(fix));
    }
    Ok(())
}

fn check_holdings(
    name: &Located<String>,
    holdings: &HoldingsSet,
    rule_set: &str,
    reads: Reads,
) -> Result<(), Mistake> {
    let (fits, kind) = match holdings.reads() {
        Reads::Pica => (reads == Reads::Pica, "PICA"),
        _ => (reads.is_marc(), "MARC"),
    };
    let cause =
        format!("these holdings are read from {kind}, but the rule set {rule_set} reads {reads}");
    if fits { Ok(()) } else { Err(name.place.mistake(cause).fix("remove `holdings`")) }
}
