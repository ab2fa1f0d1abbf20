use anyhow::Result;

use super::{Context, Exit, output, summary};
use crate::{catalog::report::history, model::PipeName};

#[derive(clap::Args)]
pub struct Args {
    /// Only this pipe's runs
    pipe: Option<PipeName>,
    /// How many of the latest to list
    #[arg(long, default_value_t = 30)]
    limit: u32,
}

pub fn runs(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let runs = history(args.pipe.as_ref(), args.limit, &mut site.store()?)?;
    if let (Some(pipe), true) = (&args.pipe, runs.is_empty()) {
        site.pipe_settings(pipe)?;
    }
    if context.json {
        runs.iter().try_for_each(output::json)?;
        return Ok(Exit::Done);
    }
    let rows = runs.iter().map(|run| {
        [
            run.id.to_string(),
            run.pipe.to_string(),
            run.run_type.to_string(),
            run.status.to_string(),
            output::time(run.started),
            format!("{:.1}", run.seconds()),
            summary::counts_line(run.counts),
        ]
    });
    output::table(["RUN", "PIPE", "TYPE", "STATUS", "STARTED", "SECONDS", "RECORDS"], rows)?;
    Ok(Exit::Done)
}
