//! The two steps of a pipe's `holdings`: before a record's rules, and after its enrichment.

use foldhash::HashMap;

use super::SiteLookups;
use crate::{
    enrich::Draft,
    holdings::{HoldingsRecord, HoldingsSet, fill_pnx},
    model::{Reason, RecordKey, Topic},
    record::{HOLDINGS_TAGS, RawRecord, SourceRecord, Tag},
    rules::RuleInput,
    site::Mapping,
};

/// A draft's bytes, and the settings that it is prepared under.
pub type Origin<'a> = (&'a RawRecord, &'a Mapping);

fn input<'a>(draft: &'a Draft, (raw, mapping): Origin<'a>) -> RuleInput<'a> {
    let (record, source_id) = (&draft.record, &draft.source_id);
    RuleInput { record, raw: Some(raw), pipe: &mapping.facts, source_id }
}

fn control_fields(input: RuleInput, tag: &[u8; 3]) -> Vec<String> {
    let SourceRecord::Marc(marc) = input.record else { return Vec::new() };
    let values = marc.tagged(Tag::of(tag)).map(|field| field.text.trim());
    values.filter(|value| !value.is_empty()).map(str::to_owned).collect()
}

/// The topics under which a bib finds its holdings records, or a holdings record is found.
fn topics(draft: &Draft, origin: Origin) -> Vec<Topic> {
    let (input, set) = (input(draft, origin), origin.1.holdings.as_deref());
    let mut numbers = match set {
        _ if draft.is_holdings => match set.and_then(HoldingsSet::bib_link) {
            Some(rule) => rule.values(input),
            None => control_fields(input, b"004"),
        },
        None => Vec::new(),
        Some(set) => match set.bib_number() {
            Some(rule) => rule.values(input),
            None => [control_fields(input, b"001"), vec![draft.source_id.clone()]].concat(),
        },
    };
    if numbers.is_empty() && draft.is_holdings {
        // No bib has an empty number, so the record counts as waiting.
        numbers.push(String::new());
    }
    numbers.dedup();
    numbers.iter().map(|number| Topic::holdings(&input.pipe.source, number)).collect()
}

/// Finds each bib's holdings, takes its suppressed fields out, and adds those of its holdings
/// records. A holdings record itself is only counted, and linked to its bibs.
pub fn gather(drafts: &mut [Draft], origins: &[Origin], lookups: &SiteLookups) {
    let own_topics = drafts.iter().zip(origins).map(|(draft, origin)| topics(draft, *origin));
    let own_topics = Vec::from_iter(own_topics);
    let asked = drafts.iter().zip(&own_topics).filter(|(draft, _)| !draft.is_holdings);
    let found = lookups.holdings_records(&Vec::from_iter(asked.flat_map(|it| it.1).copied()));
    let (by_topic, records) = match &found {
        Ok((by_topic, records)) => (by_topic, records),
        Err(_) => (&HashMap::default(), &HashMap::default()),
    };
    for ((draft, origin), topics) in drafts.iter_mut().zip(origins).zip(own_topics) {
        let mut keys: Vec<RecordKey> = Vec::new();
        if draft.is_holdings {
            draft.links.answers = topics;
        } else {
            keys.extend(topics.iter().filter_map(|topic| by_topic.get(topic)).flatten());
            keys.sort_unstable();
            keys.dedup();
            draft
                .links
                .asks
                .extend(topics.into_iter().chain(keys.iter().copied().map(Topic::record)));
        }
        let Some(set) = &origin.1.holdings else { continue };
        if let Err(error) = &found {
            draft.failure = Some(Reason::new("its holdings can't be read", format!("{error:#}")));
            continue;
        }
        let mut separate: Vec<&HoldingsRecord> =
            keys.iter().filter_map(|key| records.get(key)).collect();
        // Numbers sort as numbers this way.
        separate.sort_unstable_by_key(|record| (record.id.len(), &record.id));
        let mut warnings = std::mem::take(&mut draft.warnings);
        let assembled = set.assemble(input(draft, *origin), &separate, &mut warnings);
        (draft.warnings, draft.holdings_counts) = (warnings, assembled.counts);
        if draft.is_holdings && set.suppresses(input(draft, *origin)) {
            draft.holdings_counts = assembled.counts.all_suppressed();
            continue;
        }
        draft.holdings = assembled.holdings;
        if let Some(marc) = assembled.marc.filter(|_| !draft.is_holdings) {
            (draft.record, draft.edited) = (SourceRecord::Marc(marc), true);
        }
    }
}

/// Puts the holdings in the PNX, and decides whether the record is suppressed. Only then do the
/// unlisted subfields go, so that a site's own rules and conditions can read them.
pub fn publish(drafts: &mut [Draft], origins: &[Origin]) {
    for (draft, origin) in drafts.iter_mut().zip(origins).filter(|(draft, _)| draft.is_mapped()) {
        let mapping = origin.1;
        if let Err(error) = fill_pnx(&mut draft.pnx, &draft.holdings, &mapping.facts) {
            draft.failure = Some(Reason::new("its holdings can't be stored", error.to_string()));
        }
        draft.is_suppressed = mapping.suppresses(input(draft, *origin), &draft.pnx);
        if draft.is_suppressed {
            draft.holdings_counts = draft.holdings_counts.all_suppressed();
        }
        if let Some(set) = &mapping.holdings {
            if !draft.holdings.is_empty() {
                let tags = set.local_tags(&draft.record, &mapping.facts);
                draft.pnx.set(HOLDINGS_TAGS, tags.iter().map(Tag::to_string));
            }
            draft.trimmed = set.remove_unlisted(&mut draft.record, &mapping.facts);
        }
    }
}
