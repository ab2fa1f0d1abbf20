use anyhow::Result;

use super::{Context, Exit, confirm::confirm, progress::Terminal, summary};
use crate::{model::RunId, run};

#[derive(clap::Args)]
pub struct Args {
    /// The number of the run to take back
    run: RunId,
    /// Show the counts that the undo would give, without changing anything
    #[arg(long)]
    dry_run: bool,
    /// Don't ask first
    #[arg(long)]
    yes: bool,
}

pub fn undo(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let (pipe, options) = run::undo::plan(&site, args.run, &mut site.store()?)?;
    if !args.yes && !args.dry_run {
        let undone = site.store()?.known_run(args.run)?;
        let counts = summary::counts_line(undone.counts);
        confirm(&format!("this takes back run {} of {} ({counts})", args.run, undone.pipe), "yes")?;
    }
    let (terminal, name) = (Terminal::new()?, format!("undo of run {}", args.run));
    if args.dry_run {
        let (run, detail) =
            terminal.watching(&name, |observer| run::dry_run(&site, &pipe, options, observer))?;
        return summary::print_run(&run, &detail, context);
    }
    let runs = terminal.watching(&name, |observer| run::run(&site, &pipe, options, observer))?;
    summary::print_runs(&runs, context)
}
