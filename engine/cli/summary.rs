//! Prints how a run ended.

use anyhow::Result;
use serde::Serialize;

use super::{
    Context, Exit,
    field_changes::print_field_changes,
    output::{self, note, number, print_line},
};
use crate::model::{Counts, FieldChanges, Findings, Run, RunDetail, RunId, RunStatus, RunType};

/// The rest are in the run's report.
const KINDS_SHOWN: usize = 5;

/// `120 read: 100 added, 20 updated`
pub fn counts_line(counts: Counts) -> String {
    let [_, outcomes @ .., _] = counts.named();
    let outcomes = outcomes
        .iter()
        .filter(|(_, count)| *count > 0)
        .map(|(name, count)| format!("{} {name}", number(*count)));
    let read = format!("{} read: {}", number(counts.read), Vec::from_iter(outcomes).join(", "));
    match (counts.read, counts.removed) {
        (0, 0) => "nothing read".into(),
        (0, removed) => format!("{} removed", number(removed)),
        (_, 0) => read,
        (_, removed) => format!("{read}; {} removed", number(removed)),
    }
}

pub fn finding_lines<'a>(
    label: &'a str,
    findings: &'a Findings,
) -> impl Iterator<Item = String> + 'a {
    findings.0.iter().map(move |finding| {
        let times = if finding.count == 1 {
            String::new()
        } else {
            format!(" ({} times)", number(finding.count))
        };
        match finding.examples_text() {
            examples if examples.is_empty() => format!("{label}: {}{times}", finding.kind),
            examples => format!("{label}: {}{times}: {examples}", finding.kind),
        }
    })
}

pub fn headline(run: &Run) -> String {
    let kind = match (run.run_type, run.undoes) {
        (_, Some(target)) => format!(" (undo of run {target})"),
        (RunType::Regular, _) => String::new(),
        (other, _) => format!(" ({other})"),
    };
    match run.id {
        RunId(0) => format!(
            "{}: dry run{kind}, which changed nothing. A real run would end as {}",
            run.pipe, run.status
        ),
        id => format!("{}: run {id}{kind} {}, {:.1} s", run.pipe, run.status, run.seconds()),
    }
}

/// Why a run stopped and what to do, if it did.
pub fn ending_lines(run: &Run) -> Vec<String> {
    let cause = run.cause.iter().map(|cause| format!("error: {}: {cause}", run.pipe));
    let replaced = run.replaced_by.map(|later| format!("Run {later} replaced this run."));
    let undone = run.undone_by.map(|undo| format!("Run {undo} took this run back."));
    let large = run.large_change.iter().map(|change| format!("warning: {}: {change}", run.pipe));
    let steps = run.next_steps.iter().cloned().chain(replaced).chain(undone);
    cause.chain(large).chain(steps.map(|line| format!("  {line}"))).collect()
}

#[derive(Serialize)]
struct DryRun<'a> {
    #[serde(flatten)]
    run: &'a Run,
    fields: &'a FieldChanges,
    harmed: &'a Findings,
}

pub fn print_run(run: &Run, detail: &RunDetail, context: &Context) -> Result<Exit> {
    let is_dry_run = run.id == RunId(0);
    if context.json && is_dry_run {
        // It leaves no report to ask for.
        output::json(&DryRun { run, fields: &detail.fields, harmed: &detail.harmed })?;
    } else if context.json {
        output::json(run)?;
    } else {
        print_line(headline(run))?;
        if run.run_type != RunType::DedupFrbr
            && (run.status == RunStatus::Completed || run.counts != Counts::default())
        {
            print_line(format!("  {}", counts_line(run.counts)))?;
        }
        run.delivery_note()
            .into_iter()
            .chain(detail.lines())
            .try_for_each(|line| print_line(format!("  {line}")))?;
        if is_dry_run {
            print_field_changes(&detail.fields, ["now:     ", "would be:"])?;
        }
    }
    if run.run_type == RunType::Undo {
        let left = detail.total(|file| &file.skipped);
        finding_lines("skipped", &left).for_each(|line| note(format!("  {line}")));
        if !left.0.is_empty() && !is_dry_run {
            note(format!("  To list them all: bibpipe report {} --records", run.id));
        }
    }
    finding_lines("large change", &detail.harmed).for_each(|line| note(format!("  {line}")));
    let (failed, warnings) = (detail.total(|file| &file.failed), detail.all_warnings());
    let shown = if is_dry_run { usize::MAX } else { KINDS_SHOWN };
    let lines = finding_lines("failed", &failed)
        .take(shown)
        .chain(finding_lines("warning", &warnings).take(shown));
    lines.for_each(|line| note(format!("  {line}")));
    if failed.0.len().max(warnings.0.len()) > shown {
        note(format!("  To see the rest: bibpipe report {}", run.id));
    }
    if run.counts.failed > 0 && run.status == RunStatus::Completed && !is_dry_run {
        note(format!("  The failed records are kept: bibpipe failed {}", run.pipe));
    }
    ending_lines(run).iter().for_each(note);
    Ok(if run.status == RunStatus::Completed { Exit::Done } else { Exit::Stopped })
}

/// As `print_run`, loading each run's detail from the store.
pub fn print_runs(runs: &[Run], context: &Context) -> Result<Exit> {
    let mut store = context.site()?.store();
    let mut exit = Exit::Done;
    for run in runs {
        // After a full disk there may be no detail to read, and the run's status must still be
        // printed.
        let detail = store.as_mut().ok().and_then(|store| store.run_detail(run.id).ok());
        exit = exit.max(print_run(run, &detail.unwrap_or_default(), context)?);
    }
    Ok(exit)
}
