//! `suspend` and `terminate`. Both wait until the run has stopped.

use anyhow::Result;

use super::{Context, Exit, output, progress::Terminal, summary};
use crate::{
    model::{Run, RunId},
    run,
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's number
    run: RunId,
}

pub fn suspend(args: Args, context: &Context) -> Result<Exit> {
    print_run(&run::suspend(&context.site()?, args.run)?, context)
}

pub fn terminate(args: Args, context: &Context) -> Result<Exit> {
    let (site, name) = (context.site()?, format!("run {}", args.run));
    print_run(
        &Terminal::new()?.watching(&name, |observer| run::terminate(&site, args.run, observer))?,
        context,
    )
}

fn print_run(run: &Run, context: &Context) -> Result<Exit> {
    if context.json { output::json(run) } else { output::print_line(summary::headline(run)) }?;
    Ok(Exit::Done)
}
