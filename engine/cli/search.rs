use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::{
    Context, Exit,
    output::{counted, json, note, print_line},
};
use crate::{
    catalog::status::chosen_sources,
    publish::search::{SearchIndex, SearchQuery, SearchResults, TitleHit, WorkHit},
};

#[derive(clap::Args)]
pub struct Args {
    /// Words, "a phrase", an ISBN, or a field such as title:atlas. None lists everything
    words: Vec<String>,
    /// Only titles with a record from this source. May be repeated
    #[arg(long)]
    source: Vec<String>,
    /// How many works to show
    #[arg(long, default_value_t = 10)]
    limit: usize,
    /// How many works to skip
    #[arg(long, default_value_t = 0)]
    offset: usize,
    /// Also count the works by type, language, source, topic, creator and decade
    #[arg(long)]
    facets: bool,
    /// Rebuild the search index first
    #[arg(long)]
    rebuild: bool,
}

pub fn search(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut store = site.store()?;
    let query = SearchQuery {
        words: args.words.join(" "),
        facets: Vec::new(),
        sources: match args.source.is_empty() {
            true => None,
            false => Some(chosen_sources(&args.source, &site, &mut store)?),
        },
        offset: args.offset,
        limit: args.limit,
    };
    let (index, never) = (SearchIndex::open(&site)?, AtomicBool::new(false));
    if args.rebuild || index.is_behind(&mut store)? {
        note("Bringing the search index up to date…");
    }
    match args.rebuild {
        true => index.rebuild(&site, &mut store, &never)?,
        false => index.catch_up(&site, &mut store, &never)?,
    }
    let SearchResults { total, works, mut facets } = index.search(&query)?;
    facets.retain(|(_, values)| args.facets && !values.is_empty());
    for work in &works {
        if context.json { json(work)? } else { show(work)? }
    }
    for (facet, values) in facets {
        if context.json {
            json(&serde_json::json!({"facet": facet, "values": values}))?;
        } else {
            let values = values.iter().map(|(value, count)| format!("{value} ({count})"));
            print_line(format!("{facet}: {}", Vec::from_iter(values).join("; ")))?;
        }
    }
    let more = match args.offset.saturating_add(works.len()) {
        shown if (shown as u64) < total => format!("; `--offset {shown}` shows the next"),
        _ => String::new(),
    };
    note(format!("{} found{more}", counted(total, "work")));
    Ok(Exit::Done)
}

fn show(WorkHit { best, editions, edition_count, .. }: &WorkHit) -> Result<()> {
    print_line(joined(&[&best.title, &best.creator], " / "))?;
    for TitleHit { id, date, publisher, r#type, language, members, .. } in
        [best].into_iter().chain(editions)
    {
        let merged = match members.len() {
            1 => String::new(),
            count => format!("{count} records merged"),
        };
        print_line(format!(
            "  {id}  {}",
            joined(&[r#type, publisher, date, language, &merged], ", ")
        ))?;
    }
    match edition_count - 1 - editions.len() as u64 {
        0 => Ok(()),
        more => print_line(format!("  and {}", counted(more, "more edition"))),
    }
}

fn joined(parts: &[&str], between: &str) -> String {
    Vec::from_iter(parts.iter().copied().filter(|part| !part.is_empty())).join(between)
}
