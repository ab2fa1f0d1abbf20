//! `suspend` and `terminate`, which wait until the run has stopped, and `dismiss`.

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

pub fn dismiss(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let run = run::alerts::dismiss(&site, args.run, &mut site.store()?)?;
    match context.json {
        true => output::json(&run),
        false => output::print_line(format!("Run {} no longer needs attention.", run.id)),
    }?;
    Ok(Exit::Done)
}

fn print_run(run: &Run, context: &Context) -> Result<Exit> {
    if context.json {
        output::json(run)?;
    } else {
        output::print_line(summary::headline(run))?;
        let lines = run.delivery_note().into_iter().chain(run.next_steps.iter().cloned());
        lines.map(|line| format!("  {line}")).try_for_each(output::print_line)?;
    }
    Ok(Exit::Done)
}
