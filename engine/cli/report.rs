use std::io::{self, Write};

use anyhow::Result;

use super::{
    Context, Exit,
    field_changes::print_field_changes,
    output::{self, print_line},
    summary::{self, finding_lines},
};
use crate::{
    catalog::{
        outcomes::{OutcomeRow, each_outcome},
        report::{self, Report},
    },
    model::{RunId, StageState},
    site::Site,
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's number
    run: RunId,
    /// Report in CSV
    #[arg(long)]
    csv: bool,
    /// List what became of each record and item, in CSV or as lines of JSON
    #[arg(long)]
    records: bool,
    /// Only those of this file
    #[arg(long, value_name = "NAME", requires = "records")]
    file: Option<String>,
}

pub fn report(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    if args.records {
        return records(&args, &site, context);
    }
    let report = report::report(args.run, &mut site.store()?)?;
    if context.json {
        output::json(&report)?;
    } else if args.csv {
        io::stdout().write_all(&report.to_csv()?)?;
    } else {
        print_report(&report, &site)?;
    }
    Ok(Exit::Done)
}

fn records(args: &Args, site: &Site, context: &Context) -> Result<Exit> {
    let (mut out, mut lines) = (io::BufWriter::new(io::stdout().lock()), Vec::new());
    if !context.json {
        OutcomeRow::write_header(&mut lines)?;
    }
    each_outcome(site, args.run, args.file.as_deref(), &mut site.store()?, |row| {
        if context.json {
            serde_json::to_writer(&mut lines, &row)?;
            lines.push(b'\n');
        } else {
            row.write(&mut lines)?;
        }
        Ok(out.write_all(&std::mem::take(&mut lines))?)
    })?;
    out.write_all(&lines)?;
    out.flush()?;
    Ok(Exit::Done)
}

fn print_report(Report { run, detail }: &Report, site: &Site) -> Result<()> {
    let indented = |line: String| print_line(format!("  {line}"));
    let stages = run.stages.iter().map(|stage| match run.stage_state(stage.name) {
        StageState::Done | StageState::Waiting => format!("{} {:.1} s", stage.name, stage.seconds),
        state => format!("{} {:.1} s ({state})", stage.name, stage.seconds),
    });
    print_line(summary::headline(run))?;
    indented(format!(
        "started {}: {}",
        output::time(run.started),
        Vec::from_iter(stages).join(", ")
    ))?;
    indented(summary::counts_line(run.counts))?;
    run.delivery_note()
        .into_iter()
        .chain(detail.lines())
        .chain(finding_lines("large change", &detail.harmed))
        .chain(finding_lines("warning", &detail.warnings))
        .try_for_each(indented)?;
    summary::ending_lines(run).iter().try_for_each(print_line)?;
    let mut kept_files = report::KeptFiles::of(site);
    for file in &detail.files {
        print_line(format!("\n{}", file.name))?;
        indented(summary::counts_line(file.counts))?;
        let kept = kept_files.place(file).map(|place| format!("kept as {place}"));
        let fault = if file.unsupported { "unsupported" } else { "damaged" };
        (file.damage.iter().map(|damage| format!("{fault}: {damage}")))
            .chain(finding_lines("failed", &file.failed))
            .chain(finding_lines("skipped", &file.skipped))
            .chain(finding_lines("warning", &file.warnings))
            .chain(kept)
            .try_for_each(indented)?;
    }
    let labels =
        if run.would_have.is_some() { ["now:     ", "would be:"] } else { ["was:   ", "became:"] };
    print_field_changes(&detail.fields, labels)
}
