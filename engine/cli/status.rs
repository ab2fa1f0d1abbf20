use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, number, print_line, time},
    summary,
};
use crate::{
    catalog::status::{self, PipeStatus, SourceStatus},
    model::RunStatus,
};

pub fn status(context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let status = status::status(&site, &mut site.store()?)?;
    if context.json {
        output::json(&status)?;
        return Ok(Exit::Done);
    }
    output::table(
        ["PIPE", "SOURCE", "RUN", "STATUS", "LAST SUCCESS", "POSITION"],
        status.pipes.iter().map(pipe_row),
    )?;
    print_line("")?;
    let header = [
        "SOURCE",
        "HARVEST",
        "HARVESTED",
        "AWAITING INGEST",
        "FAILED",
        "INGESTED",
        "LIVE",
        "DIFFERENCE",
        "OLDER RULES",
    ];
    output::table(header, status.sources.iter().map(source_row))?;
    let advice = Vec::from_iter(
        status
            .pipes
            .iter()
            .flat_map(pipe_advice)
            .chain(status.sources.iter().flat_map(source_advice)),
    );
    if !advice.is_empty() {
        print_line(format!("\n{}", advice.join("\n")))?;
    }
    Ok(Exit::Done)
}

fn pipe_row(pipe: &PipeStatus) -> [String; 6] {
    let state = match (&pipe.last_run, pipe.progress) {
        _ if !pipe.mistakes.is_empty() => "error in its YAML".into(),
        (_, Some(progress)) if progress.total > 0 => {
            format!("running: {} {}%", progress.activity, progress.done * 100 / progress.total)
        }
        (_, Some(progress)) => format!("running: {}", progress.activity),
        (Some(run), None) => run.status.to_string(),
        (None, None) => "never run".into(),
    };
    [
        pipe.pipe.clone(),
        pipe.source.as_deref().unwrap_or("-").to_owned(),
        pipe.last_run.as_ref().map(|run| run.id.to_string()).unwrap_or_default(),
        if pipe.enabled || !pipe.mistakes.is_empty() {
            state
        } else {
            format!("{state} (disabled)")
        },
        pipe.last_success.map_or("-".into(), time),
        pipe.harvest_position.clone().unwrap_or("-".into()),
    ]
}

fn source_row(source: &SourceStatus) -> [String; 9] {
    [
        source.source.to_string(),
        if source.harvest_enabled { "enabled" } else { "off" }.into(),
        number(source.harvested),
        counted(source.awaiting_ingest.files, "file"),
        number(source.failed),
        number(source.ingested),
        number(source.live),
        number(source.difference),
        number(source.older_rules),
    ]
}

fn pipe_advice(pipe: &PipeStatus) -> Vec<String> {
    let mut lines = Vec::from_iter(pipe.mistakes.iter().map(|mistake| format!("error: {mistake}")));
    match &pipe.last_run {
        Some(run) if matches!(run.status, RunStatus::Interrupted | RunStatus::Suspended) => {
            lines.push(format!(
                "{}: run {} is {}. To continue: bibpipe resume {1}",
                run.pipe, run.id, run.status
            ));
        }
        Some(run) => lines.extend(summary::ending_lines(run)),
        None => {}
    }
    lines
}

fn source_advice(status: &SourceStatus) -> Vec<String> {
    let source = &status.source;
    let Some(pipe) = status.pipes.first() else {
        return vec![format!(
            "{source}: no pipe loads this source. To remove it: bibpipe run {source} --type delete_source"
        )];
    };
    let waiting = status.awaiting_dedup.max(status.awaiting_frbr);
    let advice = [
        (status.failed, format!("failed. To see why: bibpipe failed {pipe}")),
        (
            status.waiting_holdings,
            "of holdings waiting for a bib that the source doesn't have".into(),
        ),
        (
            status.older_rules,
            format!(
                "normalized with older rules. To renormalize: bibpipe run {pipe} --type no_harvest"
            ),
        ),
        (
            waiting,
            format!(
                "waiting for dedup or FRBR. To group now: bibpipe run {pipe} --type dedup_frbr --last-stage frbr"
            ),
        ),
    ];
    advice
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, text)| format!("{source}: {} {text}", counted(count, "record")))
        .collect()
}
