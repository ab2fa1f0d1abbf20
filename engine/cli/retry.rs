use anyhow::Result;

use super::{Context, Exit, progress::Terminal, summary};
use crate::{
    model::{RunOptions, RunType},
    run,
};

#[derive(clap::Args)]
pub struct Args {
    pipe: String,
}

pub fn retry(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let pipe = site.pipe(&args.pipe)?;
    let options = RunOptions {
        run_type: Some(RunType::NoHarvest),
        failed_only: true,
        ..RunOptions::default()
    };
    let runs = Terminal::new()?
        .watching(&pipe.name, |observer| run::run(&site, &pipe, options, observer))?;
    summary::print_runs(&runs, context)
}
