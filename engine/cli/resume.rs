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
    /// Let a reload sweep away whatever it left out
    #[arg(long)]
    allow_deletions: bool,
    /// Pass over this file's content for good. May be repeated
    #[arg(long, value_name = "NAME")]
    skip_file: Vec<String>,
}

pub fn resume(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let more = RunOptions {
        allow_deletions: args.allow_deletions,
        skip_files: args.skip_file,
        ..RunOptions::default()
    };
    let name = format!("run {}", args.run);
    let run = Terminal::new()?
        .watching(&name, |observer| run::resume(&site, args.run, &more, observer))?;
    summary::tell_all(&[run], context)
}
