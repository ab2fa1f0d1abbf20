//! Validates a prepared delivery as a whole: counts what it would do, and refuses it if that is
//! over the pipe's `error_threshold`, `max_deletions` or `hold_when`.

use anyhow::Result;

use super::{
    entry::{Action, Entry, Provenance, SkipReason},
    harm::{HarmTally, HarmVerdict},
    outcomes::OutcomePages,
    prepare::Part,
    refusal::Refusal,
    spool::{Frame, Spool},
    winners::Winners,
};
use crate::{
    model::{Counts, FieldChanges, FileReport, Findings, Outcome, PipeName, Warning},
    run::delivery::{Delivery, DeliveryKind},
    site::{Harm, HoldWhen, Limits},
    store::Store,
};

/// More records than this, all failing, mean a wrong file or setting rather than bad records.
const MOST_THAT_MAY_ALL_FAIL: u64 = 10;

#[derive(Default)]
pub struct Verdict {
    pub counts: Counts,
    /// Those of its failures that are not open already.
    pub new_failures: u64,
    pub files: Vec<FileReport>,
    pub fields: FieldChanges,
    /// The live records that it would harm, where those are many.
    pub harmed: Findings,
    /// That harm in words, if the delivery is loaded all the same.
    pub large_change: Option<String>,
    pub refusal: Option<Refusal>,
}

pub struct Validator<'a> {
    pub delivery: &'a Delivery,
    pub limits: Limits,
    pub hold_when: HoldWhen,
    pub max_records_per_file: Option<u64>,
    pub winners: &'a Winners,
    /// Whether a file on offer was skipped, or is still being uploaded.
    pub passed_over: Option<&'a str>,
}

/// What the entries showed beyond their files' reports.
#[derive(Default)]
struct Tally {
    /// Failures from earlier runs that failed again. They are no reason to refuse this one.
    failed_again: u64,
    failed_without_id: u64,
    fields: FieldChanges,
    harm: HarmTally,
}

impl Validator<'_> {
    /// `files` holds an empty report for each of `parts`.
    pub fn validate(
        &self,
        spool: &Spool,
        parts: &[Part],
        mut files: Vec<FileReport>,
        outcomes: &mut OutcomePages,
        store: &mut Store,
    ) -> Result<Verdict> {
        let mut tally = Tally::default();
        let mut number = 0;
        let mut records = vec![0; parts.len()];
        // For a deletion list: its first id, and whether any id is one that the source has had.
        let (mut listed, mut list_matches) = (None::<String>, false);
        spool.each_frame(|frame| {
            match frame {
                Frame::Start(_) => {}
                Frame::Chunk { file, entries } => {
                    records[file] += entries.len() as u64;
                    let first = number;
                    for entry in &entries {
                        let superseded = self.winners.is_superseded(number);
                        note(entry, superseded, &mut files[file], &mut tally);
                        if matches!(parts[file], Part::DeletionList(_)) {
                            listed = listed.take().or_else(|| entry.id.clone());
                            list_matches |=
                                entry.stored.is_some() || self.winners.is_contested(entry);
                        }
                        number += 1;
                    }
                    let superseded = (first..).map(|number| self.winners.is_superseded(number));
                    outcomes.add(file, entries.into_iter().zip(superseded))?;
                }
                Frame::FileEnd { file, damage, is_unsupported, warnings } => {
                    let report = &mut files[file];
                    warnings.iter().for_each(|warning| report.warnings.warn(warning));
                    if let (Some(listed), false) =
                        (listed.take(), std::mem::take(&mut list_matches))
                    {
                        report.warnings.warn(&self.list_matches_nothing(&listed, store)?);
                    }
                    (report.damage, report.unsupported) = (damage, is_unsupported);
                }
            }
            Ok(())
        })?;
        let mut counts = Counts::default();
        files.iter().for_each(|file| counts += file.counts);
        let mut read = parts.iter().zip(&files).zip(records);
        let cut_short = read.find_map(|((part, file), read)| self.cut_short(part, file, read));
        let mut refusal = cut_short.or_else(|| self.refuse_failures(&files, counts, &tally));
        if self.delivery.kind == DeliveryKind::Reload && refusal.is_none() {
            refusal = self.check_removals(&mut counts, &mut tally, store)?;
        }
        // A reload has counted these among the records that it leaves out.
        if self.delivery.kind != DeliveryKind::Reload && refusal.is_none() {
            for record in self.winners.dropped_components(&self.delivery.source, store)? {
                counts.removed += 1;
                if record.state.is_guarded() {
                    tally.harm.add(Harm::Deleted, record.id.source_id());
                }
            }
        }
        counts.removed += self.winners.placeholders.len() as u64;
        let mut verdict =
            Verdict { counts, files, fields: tally.fields, refusal, ..Verdict::default() };
        verdict.new_failures = counts.failed - tally.failed_again;
        // An undo has been confirmed, with its counts.
        if verdict.refusal.is_none() && self.delivery.kind != DeliveryKind::Undo {
            self.check_harm(&tally.harm, &mut verdict, store)?;
        }
        Ok(verdict)
    }

    /// The refusal of a file whose reading was given up after `read` records.
    fn cut_short(&self, part: &Part, report: &FileReport, read: u64) -> Option<Refusal> {
        let (file, failed) = (report.name.clone(), report.counts.failed);
        match (part, self.max_records_per_file) {
            (Part::Records(_), Some(most)) if read > most => {
                Some(Refusal::TooManyRecords { file, most })
            }
            _ => (part.is_file() && self.limits.is_hopeless(failed, read))
                .then_some(Refusal::Hopeless { file, failed, read }),
        }
    }

    fn check_harm(&self, harm: &HarmTally, verdict: &mut Verdict, store: &mut Store) -> Result<()> {
        let Delivery { source, allow_changes, .. } = self.delivery;
        let counts = store.record_counts()?.into_iter();
        let live = counts.filter(|count| count.source == *source && count.state.is_guarded());
        let live = live.map(|count| count.total).sum();
        let (found, harmed) = harm.verdict(live, self.hold_when, self.limits, *allow_changes);
        verdict.harmed = harmed;
        match found {
            HarmVerdict::Slight => {}
            HarmVerdict::Large(change) => verdict.large_change = Some(change),
            HarmVerdict::Held(refusal) => verdict.refusal = Some(refusal),
        }
        Ok(())
    }

    fn list_matches_nothing(&self, listed: &str, store: &mut Store) -> Result<Warning> {
        let stored = store.records_after(&self.delivery.source, "", 1)?.pop();
        let example = match stored {
            Some(stored) => {
                format!("it lists {listed:?}, and a stored id is {:?}", stored.id.source_id())
            }
            None => format!("it lists {listed:?}, and the source has no records"),
        };
        Ok(Warning::new(
            "a deletion list matches no record; `deletions: record_id` can reshape its ids",
            example,
        ))
    }

    fn refuse_failures(
        &self,
        files: &[FileReport],
        counts: Counts,
        tally: &Tally,
    ) -> Option<Refusal> {
        for FileReport { name, counts, damage, unsupported, .. } in files {
            if let Some(cause) = damage.clone().filter(|_| *unsupported) {
                return Some(Refusal::Unsupported { file: name.clone(), cause });
            }
            if let Some(damage) = damage {
                return Some(Refusal::Damaged { file: name.clone(), damage: damage.clone() });
            }
            let all_fail = counts.failed > MOST_THAT_MAY_ALL_FAIL && counts.failed == counts.read;
            if all_fail && self.delivery.kind.is_harvested() {
                return Some(Refusal::AllFailed { file: name.clone(), records: counts.read });
            }
        }
        let (failed, read) = (counts.failed - tally.failed_again, counts.read - tally.failed_again);
        let limit = self.limits.failures;
        (!limit.allows(failed, read)).then(|| Refusal::TooManyFailures {
            failed,
            read,
            limit: limit.share.to_string(),
        })
    }

    fn check_removals(
        &self,
        counts: &mut Counts,
        tally: &mut Tally,
        store: &mut Store,
    ) -> Result<Option<Refusal>> {
        let Delivery { source, pipe, origin, allow_deletions, .. } = self.delivery;
        let mut present = 0;
        let mut other_pipe: Option<PipeName> = None;
        store.each_page(source, |_, page| {
            for record in page.iter().filter(|record| record.state.is_present()) {
                present += 1;
                if self.winners.leaves_out(record, pipe) {
                    counts.removed += 1;
                    if record.state.is_guarded() && !allow_deletions {
                        tally.harm.add(Harm::Deleted, record.id.source_id());
                    }
                    if record.pipe != *pipe && record.origin != *origin {
                        other_pipe.get_or_insert_with(|| record.pipe.clone());
                    }
                }
            }
            Ok(())
        })?;
        let limit = self.limits.deletions;
        let why = if counts.removed == 0 || *allow_deletions {
            return Ok(None);
        } else if !limit.allows(counts.removed, present) {
            format!("that is over max_deletions, {}", limit.share)
        } else if let Some(file) = self.passed_over {
            format!("they may be in {file}, which was not loaded")
        } else if tally.failed_without_id > 0 {
            format!(
                "they may be among the {} that failed with no readable id",
                tally.failed_without_id
            )
        } else if let Some(other) = other_pipe {
            format!("some came from another folder or set, through pipe {other}")
        } else {
            return Ok(None);
        };
        Ok(Some(Refusal::DeletionsHeld { removed: counts.removed, present, why }))
    }
}

fn note(entry: &Entry, superseded: bool, report: &mut FileReport, tally: &mut Tally) {
    let outcome = entry.outcome(superseded);
    let label = || entry.label();
    report.counts.count(outcome);
    if !matches!(outcome, Outcome::Skipped | Outcome::Failed) {
        report.holdings += entry.holdings;
    }
    tally.harm.add_entry(entry, outcome);
    for change in entry.fields.iter().filter(|_| outcome == Outcome::Updated) {
        tally.fields.add(&change.name, change.kind, || change.example.as_deref().cloned());
    }
    for _ in 0..entry.joined {
        report.counts.count(Outcome::Skipped);
        report.skipped.add(SkipReason::Joined.into(), label, "");
    }
    if let Some(reason) = entry.skip_reason(superseded) {
        let detail =
            if let Action::Skip { detail, .. } = &entry.action { detail.as_str() } else { "" };
        report.skipped.add(reason.into(), label, detail);
    }
    if let Action::Fail { reason, .. } = &entry.action {
        report.failed.add(&reason.kind, label, &reason.detail);
        tally.failed_again += u64::from(entry.is_retried());
        tally.failed_without_id += u64::from(entry.id.is_none() && !entry.is_known_failure);
    }
    for warning in &entry.warnings.0 {
        report.warnings.add(&warning.kind.0, label, &warning.example);
    }
    let stamps = entry.stamp.zip(entry.stored.as_ref().and_then(|stored| stored.stamp));
    if let Some((new, old)) = stamps.filter(|(new, old)| new < old)
        && !matches!(entry.provenance, Provenance::Restored(_))
        && matches!(outcome, Outcome::Added | Outcome::Updated | Outcome::Suppressed)
    {
        report.warnings.add(
            "an older version replaces a newer one",
            label,
            &format!("{} after {}", new / 10, old / 10),
        );
    }
}
