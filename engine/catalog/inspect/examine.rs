//! All that is worked out from one record alone, and so on every core.

use super::{
    Reading,
    input::{Incoming, Whereabouts},
};
use crate::{
    checks::{CheckTable, Problem},
    formats::{self, TextEncoding},
    matching::MatchVector,
    model::{Reason, Warnings},
    record::{Pnx, SourceRecord},
    rules::{FieldSubset, RuleInput},
    run::identify,
};

pub const TYPE: &str = "display.type";
pub const LANGUAGE: &str = "display.language";
pub const YEAR: &str = "facets.creationdate";

pub struct Examiner<'a> {
    reading: &'a Reading,
    table: Option<&'a CheckTable>,
    fields: Option<FieldSubset<'a>>,
    makes_vectors: bool,
}

#[derive(Default)]
pub struct Examined {
    /// The record, then any holdings records that are joined to it. Empty for a bare deletion.
    pub records: Vec<(SourceRecord, Vec<Problem>)>,
    pub unreadable: Option<Reason>,
    pub repairs: Warnings,
    pub encoding: Option<TextEncoding>,
    /// `None` if nothing says where the id is.
    pub id: Option<Result<String, Reason>>,
    pub is_deletion: bool,
    /// Only the type, the language and the year, and what matching reads.
    pub pnx: Pnx,
    pub vector: Option<MatchVector>,
}

/// The type of a record that describes no title.
pub fn other_type(record: &SourceRecord) -> Option<&'static str> {
    match record {
        SourceRecord::Marc(marc) if marc.is_authority() => Some("authority"),
        SourceRecord::Pica(pica) if pica.is_authority() => Some("authority"),
        _ => record.is_holdings().then_some("holdings"),
    }
}

impl<'a> Examiner<'a> {
    pub fn new(reading: &'a Reading, table: Option<&'a CheckTable>, makes_vectors: bool) -> Self {
        let is_wanted = |field: &str| {
            [TYPE, LANGUAGE, YEAR].contains(&field)
                || (makes_vectors && field.starts_with("dedup."))
        };
        let fields = reading.mapping.as_ref().map(|mapping| mapping.rules.subset(is_wanted));
        Self { reading, table, fields, makes_vectors }
    }

    pub fn examine(&self, Incoming { raw, whereabouts, broken }: &Incoming) -> Examined {
        let envelope = raw.envelope.as_deref();
        let stored_id = match whereabouts {
            Whereabouts::Stored(id) => Some(id),
            Whereabouts::File(..) => None,
        };
        let mut found = Examined {
            id: stored_id.or(envelope.and_then(|it| it.identifier.as_ref())).cloned().map(Ok),
            is_deletion: envelope.is_some_and(|envelope| envelope.deleted),
            ..Examined::default()
        };
        if found.is_deletion {
            return found;
        }
        let parsed =
            broken.clone().map_or_else(|| formats::parse_each(raw, &mut found.repairs), Err);
        let mut records = match parsed {
            Ok(records) => records,
            Err(reason) => return Examined { unreadable: Some(reason), ..found },
        };
        found.encoding = formats::encoding_of(raw);
        if let Some(mapping) = &self.reading.mapping {
            records.iter_mut().for_each(|record| mapping.rules.rename_elements(record));
        }
        if let (Some(mapping), Some(fields), Some(delivered)) =
            (&self.reading.mapping, &self.fields, records.first())
        {
            // Edits may make the id or the type, but problems are those of the record as it came.
            let edited = mapping.rules.has_edits().then(|| {
                let mut record = delivered.clone();
                mapping.rules.edit(&mut record, &mapping.facts, &mut Warnings::default());
                record
            });
            let record = edited.as_ref().unwrap_or(delivered);
            let input = RuleInput { record, raw: Some(raw), pipe: &mapping.facts, source_id: "" };
            found.is_deletion = stored_id.is_none() && mapping.deletes(input);
            if let Err(cause) = mapping.rules.check_kind(record) {
                found.id = Some(Err(cause.into()));
            } else if stored_id.is_none() {
                found.id = Some(identify(mapping, record, raw));
            }
            if other_type(record).is_none() && !found.is_deletion {
                found.pnx = fields.map(input);
                found.vector = self.makes_vectors.then(|| MatchVector::of(&found.pnx));
            }
        }
        let with_problems = |record: SourceRecord| match (&record, self.table) {
            (SourceRecord::Marc(marc), Some(table)) => {
                let problems = table.problems(marc);
                (record, problems)
            }
            _ => (record, Vec::new()),
        };
        Examined { records: records.into_iter().map(with_problems).collect(), ..found }
    }
}
