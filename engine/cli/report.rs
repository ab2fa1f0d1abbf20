use std::io::{self, Write};

use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, say},
    summary::{self, finding_lines},
};
use crate::{
    catalog::report::{self, Report},
    model::RunId,
    site::Site,
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's number
    run: RunId,
    /// Report in CSV
    #[arg(long)]
    csv: bool,
}

pub fn report(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let report = report::report(args.run, &mut site.store()?)?;
    if context.json {
        output::json(&report)?;
    } else if args.csv {
        io::stdout().write_all(&report.to_csv()?)?;
    } else {
        in_words(&report, &site)?;
    }
    Ok(Exit::Done)
}

fn in_words(Report { run, detail }: &Report, site: &Site) -> Result<()> {
    let indented = |line: String| say(format!("  {line}"));
    let stages = run.stages.iter().map(|stage| format!("{} {:.1} s", stage.name, stage.seconds));
    say(summary::headline(run))?;
    indented(format!(
        "started {}: {}",
        output::time(run.started),
        Vec::from_iter(stages).join(", ")
    ))?;
    indented(summary::counts_line(run.counts))?;
    detail
        .grouping
        .iter()
        .cloned()
        .chain(finding_lines("warning", &detail.warnings))
        .try_for_each(indented)?;
    summary::ending_lines(run).iter().try_for_each(say)?;
    for file in &detail.files {
        say(format!("\n{}", file.name))?;
        indented(summary::counts_line(file.counts))?;
        let kept = report::kept_file(site, file);
        let kept = kept.iter().map(|path| {
            format!("kept as {}", path.strip_prefix(&site.root).unwrap_or(path).display())
        });
        (file.damage.iter().map(|damage| format!("damaged: {damage}")))
            .chain(finding_lines("failed", &file.failed))
            .chain(finding_lines("skipped", &file.skipped))
            .chain(finding_lines("warning", &file.warnings))
            .chain(kept)
            .try_for_each(indented)?;
    }
    Ok(())
}
