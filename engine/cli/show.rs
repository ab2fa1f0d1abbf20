use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line},
};
use crate::{
    catalog::show::{self, RecordView, ShowResult, WorkView},
    publish::Title,
    record::{Holding, Pnx},
    store::RecordState,
};

#[derive(clap::Args)]
pub struct Args {
    /// A record (north.123), a group of duplicates (dedupmrg41) or a work (17)
    id: String,
}

pub fn show(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let store = &mut site.store()?;
    let former = show::former_members(args.id.trim(), store)?;
    if !former.is_empty() {
        let ids = Vec::from_iter(former.iter().map(|record| record.id.as_str())).join(", ");
        output::note(format!("{} is no longer in use. Its records were {ids}.", args.id.trim()));
    }
    match show::find(&args.id, &site.matching_without_overrides()?, store)? {
        found if context.json => output::json(&found),
        ShowResult::Record(record) => show_record(&record),
        ShowResult::Group(title) => show_group(&title),
        ShowResult::Work(work) => show_work(&work),
    }?;
    Ok(Exit::Done)
}

pub fn show_pnx(pnx: &Pnx) -> Result<()> {
    print_line(serde_yaml::to_string(pnx)?.trim_end())
}

pub fn show_holdings(holdings: &[Holding]) -> Result<()> {
    if !holdings.is_empty() {
        print_line("\nHoldings:")?;
    }
    for holding in holdings {
        let parts =
            [holding.library_label(), holding.location_label(), holding.call_number.as_deref()];
        let shelf = Vec::from_iter(parts.into_iter().flatten()).join(", ");
        let shelf = if shelf.is_empty() { "no location" } else { &shelf };
        let availability = <&str>::from(holding.availability()).replace('_', " ");
        print_line(format!("  {}: {shelf} ({availability})", holding.source))?;
        let lines = holding.summary.iter().chain(&holding.notes).chain(&holding.links).cloned();
        let items = holding.items.iter().map(|item| format!("item: {}", item.describe()));
        lines.chain(items).try_for_each(|line| print_line(format!("    {line}")))?;
    }
    Ok(())
}

fn show_record(record: &RecordView) -> Result<()> {
    let RecordView { id, state, pipe, run, .. } = record;
    print_line(format!(
        "{id}: {state}, from pipe {pipe} in run {run}, changed {}",
        output::time(record.changed)
    ))?;
    record.dedup_id.iter().try_for_each(|group| print_line(format!("  duplicates: {group}")))?;
    record.work_id.iter().try_for_each(|work| print_line(format!("  work: {work}")))?;
    for (heading, text) in [("As delivered", &record.original), ("As edited", &record.edited)] {
        text.iter().try_for_each(|text| {
            print_line(format!("\n{heading}:\n{}", text.replace('\r', "").trim_end()))
        })?;
    }
    show_holdings(&record.holdings)?;
    if matches!(state, RecordState::Live | RecordState::Suppressed) {
        print_line("")?;
        show_pnx(&record.pnx)?;
    }
    Ok(())
}

fn members(title: &Title) -> String {
    Vec::from_iter(title.members.iter().map(|id| id.as_str())).join(", ")
}

fn show_group(title: &Title) -> Result<()> {
    print_line(format!("{}: merged from {}", title.id, members(title)))?;
    title.work_id.iter().try_for_each(|work| print_line(format!("  work: {work}")))?;
    show_holdings(&title.holdings)?;
    print_line("")?;
    show_pnx(&title.pnx)
}

fn show_work(work: &WorkView) -> Result<()> {
    print_line(format!(
        "Work {}: {}\n",
        work.work_id,
        counted(work.titles.len() as u64, "edition")
    ))?;
    let rows = work.titles.iter().map(|title| {
        let [date, language, name] = ["display.creationdate", "display.language", "display.title"]
            .map(|field| title.pnx.first(field).unwrap_or("-").to_owned());
        [
            title.id.clone(),
            date,
            language,
            name,
            if title.dedup_id.is_some() { members(title) } else { String::new() },
        ]
    });
    output::table(["ID", "DATE", "LANGUAGE", "TITLE", "MERGED FROM"], rows)
}
