use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{
    Context, Exit, named,
    output::{self, counted, print_line, shortened},
};
use crate::{
    catalog::review::decisions::{self, Action, GroupMember, Request, SavedDecision},
    model::Level,
    site::Site,
};

const MEMBERS_SHOWN: usize = 20;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    Together,
    Apart,
    Alone,
    Out,
    List,
    Withdraw,
}

#[derive(clap::Args)]
pub struct Args {
    /// together, apart, alone, or out (of the record's group); or list or withdraw saved decisions
    #[arg(value_parser = named::<Task>)]
    action: Task,
    /// The records or groups, such as north.123 south.77. For withdraw, these or the decision's id
    ids: Vec<String>,
    /// Apply to works (FRBR) instead of duplicates
    #[arg(long, alias = "frbr")]
    works: bool,
    /// Your reason, saved in the overrides file
    #[arg(long)]
    note: Option<String>,
    /// Show what would happen, but save nothing
    #[arg(long)]
    dry_run: bool,
    /// Don't ask before a decision that affects other records than those named
    #[arg(long, short)]
    yes: bool,
}

pub fn overrule(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    match args.action {
        Task::Together => decide(Action::Together, args, &site, context),
        Task::Apart => decide(Action::Apart, args, &site, context),
        Task::Alone => decide(Action::Alone, args, &site, context),
        Task::Out => decide(Action::Out, args, &site, context),
        Task::List => list(&args.ids, &site, context),
        Task::Withdraw => withdraw(&args, &site, context),
    }?;
    Ok(Exit::Done)
}

fn decide(action: Action, args: Args, site: &Site, context: &Context) -> Result<()> {
    let level = if args.works { Level::Frbr } else { Level::Dedup };
    let request = Request { level, action, ids: args.ids, note: args.note };
    let mut store = site.store()?;
    let proposal = decisions::propose(&request, site, &mut store)?;
    let (file, decision) = (&proposal.file, &proposal.decision);
    if !context.json {
        print_line(format!("With {decision}:"))?;
        show_groups(&proposal.groups, level)?;
    }
    if proposal.is_new && !args.dry_run {
        let affects_others = proposal.groups.iter().flatten().count() > request.ids.len();
        let is_watched = io::stdin().is_terminal() && io::stdout().is_terminal() && !context.json;
        if affects_others && is_watched && !args.yes {
            output::note("Save this decision? [y/N]");
            let mut answer = String::new();
            io::stdin().read_line(&mut answer)?;
            ensure!(answer.trim().starts_with(['y', 'Y']), "nothing was saved");
        }
        decisions::save(decision, site, &mut store)?;
    }
    match (proposal.is_new, args.dry_run) {
        _ if context.json => output::json(&proposal),
        (false, _) => print_line(format!(
            "Line {} of {file} says this already, so nothing was written.",
            decision.place.line
        )),
        (true, true) => print_line("This was a dry run, so nothing was saved."),
        (true, false) => print_line(format!(
            "Saved the override in {file}. The next run that reaches {level} applies it."
        )),
    }
}

pub fn show_groups(groups: &[Vec<GroupMember>], level: Level) -> Result<()> {
    for group in groups {
        print_line(match (group.len() as u64, level) {
            (1, _) => "  On its own:".to_owned(),
            (size, Level::Dedup) => format!("  {} merged:", counted(size, "record")),
            (size, Level::Frbr) => format!("  {} in one work:", counted(size, "record")),
        })?;
        for GroupMember { record, imprint } in group.iter().take(MEMBERS_SHOWN) {
            let (title, imprint) = (shortened(&record.title, 50), shortened(imprint, 60));
            print_line(format!("    {}  {title}  {imprint}", record.id).trim_end())?;
        }
        if group.len() > MEMBERS_SHOWN {
            print_line(format!("    and {} more", group.len() - MEMBERS_SHOWN))?;
        }
    }
    Ok(())
}

/// With `ids`, only the decisions that name one of those records.
fn list(ids: &[String], site: &Site, context: &Context) -> Result<()> {
    let mut saved = decisions::list(site, &mut site.store()?)?;
    saved.retain(|saved| {
        ids.is_empty() || saved.decision.named().any(|own| ids.iter().any(|id| id == own.as_str()))
    });
    if context.json {
        return saved.iter().try_for_each(output::json);
    }
    if saved.is_empty() {
        return print_line("There are no decisions.");
    }
    let row = |SavedDecision { decision, waits, .. }: &SavedDecision| {
        [
            decision.id.clone(),
            (if *waits { "waiting" } else { "applied" }).to_owned(),
            shortened(&decision.to_string(), 80),
            decision.note.clone().unwrap_or_default(),
        ]
    };
    output::table(["ID", "STATE", "DECISION", "NOTE"], saved.iter().map(row))?;
    print_line("\n`bibpipe override withdraw ID` removes one.")?;
    // They are listed first, so that one of two that contradict each other can be withdrawn.
    Ok(site.matching().map(drop)?)
}

fn withdraw(args: &Args, site: &Site, context: &Context) -> Result<()> {
    let decision = decisions::find(&args.ids, site)?;
    if !args.dry_run {
        decisions::withdraw(&decision, site, &mut site.store()?)?;
    }
    match args.dry_run {
        _ if context.json => output::json(&decision),
        true => print_line(format!("This would withdraw the decision to keep {decision}.")),
        false => print_line(format!(
            "Withdrew the decision to keep {decision}. The next run that reaches {} regroups them.",
            decision.level
        )),
    }
}
