use std::sync::atomic::AtomicBool;

use anyhow::Result;

use super::{
    Context, Exit,
    output::{counted, json, note, print_line},
};
use crate::{
    catalog::status::chosen_sources,
    publish::search::{
        FACET_VALUES, SearchIndex, SearchQuery, SearchResults, Sort, TitleHit, WorkHit,
    },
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
    /// The order of the works
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    sort: Sort,
    /// If nothing matches as typed, don't try plain words, near spellings or most of the words
    #[arg(long)]
    exact: bool,
    /// Also count the works by type, language, source, library, location, topic, creator and decade
    #[arg(long)]
    facets: bool,
    /// How many values of each facet to show
    #[arg(long, default_value_t = FACET_VALUES, requires = "facets")]
    facet_limit: usize,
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
        is_exact: args.exact,
        sort: args.sort,
        facet_limit: if args.facets { args.facet_limit } else { 0 },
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
    let SearchResults { total, fallback, works, facets } = index.search(&query)?;
    if let Some(fallback) = fallback.filter(|_| total > 0) {
        note(format!("{}. `--exact` turns this off.", fallback.explanation()));
    }
    for work in &works {
        if context.json { json(work)? } else { show(work)? }
    }
    for counts in facets {
        if context.json {
            json(&counts)?;
        } else {
            let values = counts.values.iter().map(|(value, count)| format!("{value} ({count})"));
            print_line(format!("{}: {}", counts.facet, Vec::from_iter(values).join("; ")))?;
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
    let title = joined(&[&best.title, &best.original_title], " = ");
    print_line(joined(&[&title, &best.creator], " / "))?;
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
