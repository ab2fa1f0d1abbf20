use std::io::{self, BufWriter};

use anyhow::Result;

use super::{
    Context, Exit, named,
    output::{self, note, number, print_line},
};
use crate::catalog::overlap::{FEW, Filter, Holder, Overlap, Question, Summary, Unit};

#[derive(clap::Args)]
pub struct Args {
    /// What counts as a library: each source, each owner of pipes, or each library in the holdings
    #[arg(long, value_name = "source|owner|library", default_value = "source", value_parser = named::<Holder>)]
    by: Holder,
    /// Compare titles, or works, whose editions count as one
    #[arg(long, value_name = "titles|works", default_value = "titles", value_parser = named::<Unit>)]
    of: Unit,
    /// Compare only these sources. May be repeated
    #[arg(long)]
    source: Vec<String>,
    /// List the titles as CSV, in place of the counts. The three options below imply it
    #[arg(long, visible_alias = "csv")]
    list: bool,
    /// List what this library holds. Repeat it for what several all hold
    #[arg(long, value_name = "LIBRARY")]
    held_by: Vec<String>,
    /// List what at least this many libraries hold
    #[arg(long, value_name = "N")]
    at_least: Option<usize>,
    /// List what at most this many libraries hold
    #[arg(long, value_name = "N")]
    at_most: Option<usize>,
}

pub fn overlap(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let Args { by, of, source, list, held_by, at_least, at_most } = args;
    let question =
        Question { by, of, sources: source, filter: Filter { held_by, at_least, at_most } };
    let filter = &question.filter;
    site.store()?.read(|store| {
        let overlap = Overlap::read(&question, &site, store)?;
        match (list || filter.is_set(), context.json) {
            (true, true) => {
                overlap.describe(&overlap.choose(filter)?, store, |line| output::json(&line))
            }
            (true, false) => {
                overlap.write_csv(filter, store, &mut BufWriter::new(io::stdout().lock()))
            }
            (false, true) => output::json(&overlap.summary()),
            (false, false) => show(&overlap.summary()),
        }
    })?;
    Ok(Exit::Done)
}

fn show(Summary { by, of, total, libraries, pairs }: &Summary) -> Result<()> {
    if libraries.is_empty() {
        return print_line("The catalog has no records to compare.");
    }
    let (holder, unit) = (by.to_string().to_uppercase(), of.to_string().to_uppercase());
    let (few, many) = (format!("HELD BY 2-{FEW}"), format!("HELD BY {}+", FEW + 1));
    let rows = libraries.iter().map(|it| {
        [it.library.clone(), number(it.held), number(it.unique), number(it.few), number(it.many)]
    });
    output::table([&holder, &unit, "ONLY HERE", &few, &many], rows)?;
    print_line(format!("\nDifferent {of} in all: {}", number(*total)))?;
    if !pairs.is_empty() {
        print_line("")?;
        let rows = pairs.iter().map(|pair| [pair.a.clone(), pair.b.clone(), number(pair.shared)]);
        output::table([&holder, "AND", "BOTH HOLD"], rows)?;
    }
    note(format!("\nFor the {of} themselves, add --list, --held-by, --at-least or --at-most."));
    Ok(())
}
