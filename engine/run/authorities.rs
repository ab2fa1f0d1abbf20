//! The two steps of a pipe's `authorities`: before a record's rules, and after its enrichment.

use anyhow::Result;

use super::{SiteLookups, holdings::Origin};
use crate::{
    authority::{Control, topics_of_authority},
    enrich::Draft,
    model::{Reason, Topic},
    record::SourceRecord,
    site::Mapping,
};

/// Enough for a name, then its work, then that with subdivisions, and to see that all is right.
const MAX_ROUNDS: usize = 4;

/// Gives each bib's headings their authorized forms. An authority record is only marked as one,
/// and linked to the topics under which headings find it.
pub fn control(
    drafts: &mut [Draft],
    origins: &[Origin],
    lookups: &SiteLookups,
) -> Vec<Option<Control>> {
    let mappings = Vec::from_iter(origins.iter().map(|(_, mapping)| *mapping));
    for (draft, mapping) in drafts.iter_mut().zip(&mappings) {
        if let SourceRecord::Marc(marc) = &draft.record
            && marc.is_authority()
            && mapping.rules.is_marc21()
        {
            (draft.is_authority, draft.links.answers) = (true, topics_of_authority(marc));
        }
        draft.is_authority |= matches!(&draft.record, SourceRecord::Pica(it) if it.is_authority());
    }
    control_headings(drafts, &mappings, lookups).unwrap_or_else(|error| {
        let bibs = drafts.iter_mut().zip(&mappings).filter(|(_, it)| !it.authorities.is_empty());
        for (draft, _) in bibs {
            let reason = Reason::new("its authority records can't be read", format!("{error:#}"));
            draft.failure = Some(reason);
        }
        Vec::from_iter(drafts.iter().map(|_| None))
    })
}

/// Each draft's control, if its pipe has `authorities`.
pub fn control_headings(
    drafts: &mut [Draft],
    mappings: &[&Mapping],
    lookups: &SiteLookups,
) -> Result<Vec<Option<Control>>> {
    let start = |(draft, mapping): (&Draft, &&Mapping)| match &draft.record {
        SourceRecord::Marc(marc) if !mapping.authorities.is_empty() && !marc.is_authority() => {
            draft.is_mapped().then(|| Control::new(marc))
        }
        _ => None,
    };
    let mut controls = Vec::from_iter(drafts.iter().zip(mappings).map(start));
    for _ in 0..MAX_ROUNDS {
        let asked = controls.iter().map(|it| it.as_ref().map(Control::topics).unwrap_or_default());
        let asked = Vec::from_iter(asked);
        let found = lookups.authority_records(&asked.concat())?;
        for (at, topics) in asked.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
            let (Draft { record, edited, links, .. }, control) =
                (&mut drafts[at], &mut controls[at]);
            let (SourceRecord::Marc(marc), Some(control)) = (record, control) else { continue };
            *edited |= control.round(marc, &found, &mappings[at].authorities);
            let records = topics.iter().filter_map(|topic| found.get(topic)).flatten();
            links.asks.extend(records.map(|record| Topic::record(record.key)));
            links.asks.extend(topics);
        }
    }
    Ok(controls)
}

/// Adds the other forms of each bib's headings to its PNX.
pub fn publish(drafts: &mut [Draft], controls: &[Option<Control>]) {
    for (draft, control) in drafts.iter_mut().zip(controls).filter(|(draft, _)| draft.is_mapped()) {
        control.iter().for_each(|control| control.add_to(&mut draft.pnx));
    }
}
