use anyhow::Result;

use super::{Context, Exit, progress::Terminal, summary};
use crate::{
    model::{RunId, RunOptions},
    run,
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's number
    run: RunId,
    /// Let a reload remove the records that it didn't find, even beyond max_deletions
    #[arg(long)]
    allow_deletions: bool,
    /// Load a delivery even if `hold_when` would hold it
    #[arg(long)]
    allow_changes: bool,
    /// Skip this file from now on, unless its content changes. May be repeated
    #[arg(long, value_name = "NAME")]
    skip_file: Vec<String>,
}

pub fn resume(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let more = RunOptions {
        allow_deletions: args.allow_deletions,
        allow_changes: args.allow_changes,
        skip_files: args.skip_file,
        ..RunOptions::default()
    };
    let name = format!("run {}", args.run);
    let run = Terminal::new()?
        .watching(&name, |observer| run::resume(&site, args.run, &more, observer))?;
    summary::print_runs(&[run], context)
}
