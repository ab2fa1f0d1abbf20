use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, number, print_line, time},
};
use crate::{
    catalog::{
        attention::Attention,
        status::{self, PipeStatus, SourceStatus, Status},
    },
    model::AttentionKind,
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
    let advice = advice(&status);
    if !advice.is_empty() {
        print_line(format!("\n{}", advice.join("\n")))?;
    }
    Ok(Exit::Done)
}

fn pipe_row(pipe: &PipeStatus) -> [String; 6] {
    let worst = pipe.attention.first().filter(|_| pipe.progress.is_none());
    let state = match (worst, &pipe.last_run, pipe.progress) {
        (Some(attention), ..) => attention.kind.label().into(),
        (.., Some(progress)) if progress.total > 0 => {
            let about = if progress.estimated { "about " } else { "" };
            format!(
                "running: {} {about}{}%",
                progress.activity,
                progress.done * 100 / progress.total
            )
        }
        (.., Some(progress)) => format!("running: {}", progress.activity),
        (_, Some(run), _) => run.status.to_string(),
        (_, None, _) => "never run".into(),
    };
    let run = worst.and_then(|worst| worst.run).or(pipe.last_run.as_ref().map(|run| run.id));
    [
        pipe.pipe.clone(),
        pipe.source.as_deref().unwrap_or("-").to_owned(),
        run.map(|run| run.to_string()).unwrap_or_default(),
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

/// What concerns every pipe is told once.
fn advice(status: &Status) -> Vec<String> {
    let mut lines = Vec::new();
    for (position, pipe) in status.pipes.iter().enumerate() {
        for Attention { kind, text, next_steps, .. } in &pipe.attention {
            lines.push(match kind {
                _ if kind.concerns_the_site() && position > 0 => continue,
                _ if kind.concerns_the_site() || *kind == AttentionKind::InvalidPipe => {
                    format!("error: {text}")
                }
                _ if kind.is_error() => format!("error: {}: {text}", pipe.pipe),
                _ => format!("warning: {}: {text}", pipe.pipe),
            });
            lines.extend(next_steps.iter().map(|step| format!("  {step}")));
        }
    }
    lines.extend(status.sources.iter().flat_map(source_advice));
    lines
}

fn source_advice(status: &SourceStatus) -> Option<String> {
    let source = &status.source;
    if status.pipes.is_empty() {
        return Some(format!(
            "{source}: no pipe loads this source. To remove it: bibpipe run {source} --type delete_source"
        ));
    }
    (status.waiting_holdings > 0).then(|| {
        let count = counted(status.waiting_holdings, "record");
        format!("{source}: {count} of holdings waiting for a bib that the source doesn't have")
    })
}
