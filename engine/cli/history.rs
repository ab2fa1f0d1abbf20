use anyhow::Result;

use super::{
    Context, Exit,
    confirm::confirm,
    output::{self, print_line},
};
use crate::catalog::history::{self, FieldChange, Version};

#[derive(clap::Args)]
pub struct Args {
    /// A record, such as north.123
    id: String,
    /// Show only what changed between these two versions
    #[arg(long, num_args = 2, value_names = ["FROM", "TO"], conflicts_with = "purge")]
    diff: Vec<usize>,
    /// Remove its earlier versions for good, and its last one too if it is deleted
    #[arg(long)]
    purge: bool,
    /// Don't ask before purging
    #[arg(long, requires = "purge")]
    yes: bool,
}

pub fn history(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let store = &mut site.store()?;
    let mut versions = history::history(&args.id, store)?;
    if args.purge {
        if !args.yes {
            confirm(&format!("this removes the earlier versions of {} for good", args.id), "yes")?;
        }
        history::purge(&args.id, &site, store)?;
        versions = history::history(&args.id, store)?;
    }
    match args.diff[..] {
        [from, to] => match history::changes_between(&versions, from, to)? {
            changes if context.json => changes.iter().try_for_each(output::json),
            changes if changes.is_empty() => print_line("The two have the same fields."),
            changes => print_changes(&changes),
        },
        _ if context.json => versions.iter().try_for_each(output::json),
        _ => versions.iter().try_for_each(print_version),
    }?;
    Ok(Exit::Done)
}

fn print_version(version: &Version) -> Result<()> {
    let Version { version: number, state, pipe, run, .. } = version;
    let file = version.file.as_ref().map(|file| format!(", {file}")).unwrap_or_default();
    let purged = if version.purged { " (purged)" } else { "" };
    let time = output::time(version.time);
    print_line(format!("Version {number}: {state}{purged}, {time}, run {run} of {pipe}{file}"))?;
    print_changes(&version.changes)
}

fn print_changes(changes: &[FieldChange]) -> Result<()> {
    for FieldChange { field, removed, added } in changes {
        removed.iter().try_for_each(|value| print_line(format!("  - {field}  {value}")))?;
        added.iter().try_for_each(|value| print_line(format!("  + {field}  {value}")))?;
    }
    Ok(())
}
