use std::path::PathBuf;

use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, number, print_line},
};
use crate::{
    catalog::{evaluate, status::chosen_sources},
    model::Level,
};

#[derive(clap::Args)]
pub struct Args {
    /// A table with the columns id_a, id_b and same, or with id and cluster
    file: PathBuf,
    /// Score works (FRBR) instead of duplicates
    #[arg(long, alias = "frbr")]
    works: bool,
    /// The source of the file's ids, if they have no source prefix and are ambiguous
    #[arg(long)]
    source: Vec<String>,
    /// How many errors of each kind to list
    #[arg(long, default_value_t = 20)]
    limit: usize,
}

pub fn evaluate(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut store = site.store()?;
    let sources = chosen_sources(&args.source, &site, &mut store)?;
    let level = if args.works { Level::Frbr } else { Level::Dedup };
    let found = evaluate::evaluate(&args.file, level, &sources, &site.matching()?, &mut store)?;
    if !found.is_current {
        output::note(
            "warning: these groups are older than the profile or the overrides; run a pipe first",
        );
    }
    if let [first, ..] = &found.unknown_ids[..] {
        let ids = counted(found.unknown_ids.len() as u64, "id");
        output::note(format!(
            "warning: {ids} left out, as no live record has them, such as {first:?}"
        ));
    }
    if found.waiting > 0 {
        output::note(format!(
            "warning: {} of these records still wait for {level}",
            number(found.waiting)
        ));
    }
    if context.json {
        return output::json(&found).map(|()| Exit::Done);
    }
    let [precision, recall, f1] = [found.precision, found.recall, found.f1]
        .map(|share| share.map_or("-".into(), |share| format!("{share:.3}")));
    let kind = if args.works { "Works" } else { "Duplicates" };
    print_line(format!("{kind}: precision {precision}, recall {recall}, F1 {f1}"))?;
    print_line(format!(
        "{} found, {} wrong, {} missed",
        counted(found.found, "pair"),
        number(found.wrong),
        number(found.missed)
    ))?;
    for (heading, count, pairs) in [
        ("Wrongly together", found.wrong, &found.wrong_pairs),
        ("Missed", found.missed, &found.missed_pairs),
    ] {
        let shown = &pairs[..pairs.len().min(args.limit)];
        if !shown.is_empty() {
            print_line(format!("\n{heading} ({} of {}):", shown.len(), number(count)))?;
            shown.iter().try_for_each(|[a, b]| print_line(format!("  {a} {b}")))?;
        }
    }
    Ok(Exit::Done)
}
