//! How a pipe's finding aids are split into records.

use std::sync::Arc;

use crate::{
    formats::FindingAidSettings,
    model::{Located, Mistake},
    record::{RawRecord, SourceRecord},
    rules::{PipeInfo, Rule, RuleInput, RuleSet},
};

/// `None` unless the set has `components`. `own_id` is the pipe's `record_id`.
pub fn settings(
    rules: &RuleSet,
    own_id: Option<Arc<Rule>>,
    pipe: PipeInfo,
) -> Option<FindingAidSettings> {
    let (inherit, set_id) = (rules.components()?.inherit.clone(), rules.shared_record_id());
    let collection_id = move |record: &SourceRecord, raw: &RawRecord| {
        let subject = RuleInput { record, raw: Some(raw), pipe: &pipe, source_id: "" };
        let oai_identifier = || raw.envelope.as_ref()?.identifier.clone();
        match &own_id {
            Some(rule) => rule.first(subject),
            None => oai_identifier().or_else(|| set_id.as_ref()?.first(subject)),
        }
    };
    Some(FindingAidSettings { inherit, collection_id: Arc::new(collection_id) })
}

/// Refuses a `record_path` that would cut components out of their finding aid.
pub fn check_record_path(
    rules: &RuleSet,
    name: &Located<String>,
    record_path: Option<&str>,
) -> Result<(), Mistake> {
    let last_step = record_path.and_then(|path| path.trim().rsplit(['/', ':']).next());
    if rules.components().is_none() || last_step.is_none_or(|it| it.eq_ignore_ascii_case("ead")) {
        return Ok(());
    }
    let cause = format!("the rule set {} finds a finding aid's components itself", name.value);
    Err(name.place.mistake(cause).fix("remove `record_path`"))
}
