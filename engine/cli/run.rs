use std::cmp::Reverse;

use anyhow::{Result, ensure};

use super::{
    Context, Exit, confirm::confirm, named, output::note, progress::Terminal, report_error, summary,
};
use crate::{
    catalog::status::stored_sources,
    model::{LastStage, Mistake, Mistakes, Moment, PipeName, RunOptions, RunType},
    run,
    service::schedule_warning,
    site::{Pipe, Site},
};

#[derive(clap::Args)]
pub struct Args {
    /// The pipes to run, in this order
    #[arg(value_name = "PIPE", required_unless_present = "all", conflicts_with = "all")]
    pipes: Vec<String>,
    /// Run every enabled pipe, by priority. Never runs delete_source
    #[arg(long)]
    all: bool,
    /// regular, no_harvest, delete_and_reload, delete_source or dedup_frbr
    #[arg(long = "type", value_name = "TYPE", value_parser = named::<RunType>)]
    run_type: Option<RunType>,
    /// Stop after harvest, persistence, dedup, frbr_without_dedup or frbr
    #[arg(long, value_name = "STAGE", value_parser = named::<LastStage>)]
    last_stage: Option<LastStage>,
    /// Harvest everything since this date or time again (UTC unless it gives a zone)
    #[arg(long, value_name = "DATE")]
    from: Option<Moment>,
    /// Look for duplicates again even where nothing changed
    #[arg(long)]
    force_dedup: bool,
    /// Group works again even where nothing changed
    #[arg(long)]
    force_frbr: bool,
    /// Let a reload remove the records that it didn't find, even beyond max_deletions
    #[arg(long)]
    allow_deletions: bool,
    /// Load a delivery even if `hold_when` would hold it
    #[arg(long)]
    allow_changes: bool,
    /// Skip this file from now on, unless its content changes. May be repeated
    #[arg(long, value_name = "NAME")]
    skip_file: Vec<String>,
    /// Show the counts that the run would give, without changing anything
    #[arg(long)]
    dry_run: bool,
    /// Don't ask before deleting a source
    #[arg(long)]
    yes: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let options = RunOptions {
        run_type: args.run_type,
        last_stage: args.last_stage,
        from: args.from.map(|from| from.0),
        force_dedup: args.force_dedup,
        force_frbr: args.force_frbr,
        allow_deletions: args.allow_deletions,
        allow_changes: args.allow_changes,
        skip_files: args.skip_file.clone(),
        ..RunOptions::default()
    };
    let pipes = match args.run_type {
        Some(RunType::DeleteSource) => to_delete(&args, &site)?,
        _ => chosen(&args, &site)?,
    };
    let terminal = Terminal::new()?;
    let mut exit = Exit::Done;
    for pipe in pipes.iter().take_while(|_| !terminal.was_interrupted()) {
        let reported = if args.dry_run {
            let tried = terminal.watching(&pipe.name, |observer| {
                run::dry_run(&site, pipe, options.clone(), observer)
            });
            tried.and_then(|(run, detail)| summary::print_run(&run, &detail, context))
        } else {
            let ran = terminal
                .watching(&pipe.name, |observer| run::run(&site, pipe, options.clone(), observer));
            ran.and_then(|runs| summary::print_runs(&runs, context))
        };
        exit = exit.max(reported.unwrap_or_else(|error| report_error(&error)));
    }
    Ok(if terminal.was_interrupted() { exit.max(Exit::Stopped) } else { exit })
}

/// Reads all the pipes first, so that a mistake in any stops before any work.
fn chosen(args: &Args, site: &Site) -> Result<Vec<Pipe>, Mistakes> {
    let mut mistakes = Mistakes::default();
    let mut names = if args.all { site.pipe_names() } else { args.pipes.clone() };
    if args.all {
        let is_left_out = |name: &String| {
            site.pipe_settings(name)
                .is_ok_and(|(_, pipe)| !pipe.enabled || pipe.run_type == RunType::DeleteSource)
        };
        names.retain(|name| !is_left_out(name));
    }
    let mut pipes = Vec::from_iter(names.iter().filter_map(|name| mistakes.keep(site.pipe(name))));
    let can_run = |pipe: &Pipe| args.run_type.map_or(Ok(()), |run_type| pipe.can_run(run_type));
    if args.all {
        pipes.retain(|pipe| can_run(pipe).is_ok());
        pipes.sort_by_key(|pipe| (Reverse(pipe.settings.priority), pipe.source.is_none()));
    }
    for pipe in &pipes {
        mistakes.keep(can_run(pipe));
    }
    mistakes.keep(site.matching());
    if pipes.is_empty() && mistakes.0.is_empty() {
        note("The site has no pipe to run.");
    }
    mistakes.or(pipes)
}

/// A source can be deleted by its own code, or by a pipe whose file is broken or gone.
fn to_delete(args: &Args, site: &Site) -> Result<Vec<Pipe>> {
    ensure!(
        !args.all,
        Mistake::new("--all never deletes sources")
            .fix("name each pipe whose source should be deleted")
    );
    let mut store = site.store()?;
    let mut pipes = Vec::new();
    for given in &args.pipes {
        let (name, source) = match (site.pipe_settings(given), given.parse::<PipeName>()) {
            (Ok((name, settings)), _) => (name.clone(), settings.source_of(&name)),
            (Err(_), Ok(name)) if stored_sources(&mut store)?.contains(&name) => {
                (name.clone(), Some(name))
            }
            (Err(mistake), Ok(name)) => {
                (name.clone(), store.runs(Some(&name), 1)?.pop().ok_or(mistake)?.source)
            }
            (Err(mistake), Err(_)) => return Err(mistake.into()),
        };
        let source =
            source.ok_or_else(|| Mistake::new(format!("pipe {name} has no source to delete")))?;
        if let Some(warning) = schedule_warning(site, &source) {
            note(warning);
        }
        if !args.yes && !args.dry_run {
            let what = format!("this removes every record of source {source} from the catalog");
            confirm(&what, &source)?;
        }
        pipes.push(Pipe::without_file(&name, &source)?);
    }
    Ok(pipes)
}
