use std::path::PathBuf;

use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, number, print_line},
};
use crate::{
    catalog::{
        evaluate::{self, LabelFile},
        status::chosen_sources,
    },
    model::Level,
};

#[derive(clap::Args)]
pub struct Args {
    /// A table with the columns id_a, id_b and same, or with id and cluster; or an overrides file,
    /// which is then switched off for scoring. By default, the site's overrides
    file: Option<PathBuf>,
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
    let file = args.file.as_deref().map_or(LabelFile::Overrides, LabelFile::At);
    let found = evaluate::evaluate(file, level, &sources, &site, &mut store)?;
    if !found.is_current {
        output::note(
            "warning: these groups are older than the profile or the overrides; run a pipe first",
        );
    }
    warn_of_unknown(&found.unknown_ids);
    if found.unlabelled > 0 {
        output::note(format!(
            "warning: {} left out, with no label",
            counted(found.unlabelled, "row")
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
    let score = found.score;
    let [precision, recall, f1] = score.shown();
    let kind = if args.works { "Works" } else { "Duplicates" };
    print_line(format!("{kind}: precision {precision}, recall {recall}, F1 {f1}"))?;
    print_line(format!(
        "{} found, {} wrong, {} missed",
        counted(score.found, "pair"),
        number(score.wrong),
        number(score.missed)
    ))?;
    if found.without_overrides {
        print_line(
            "Scored with the overrides switched off. They are hard cases, so the whole catalog scores higher.",
        )?;
    } else if let Some([low, high]) = found.precision_interval {
        print_line(format!(
            "95% interval for precision, if the pairs were drawn at random: {low:.3} to {high:.3}"
        ))?;
        if found.is_sample_of_merges {
            print_line("Every labelled pair is grouped, so recall and F1 say nothing here.")?;
        }
    }
    for (heading, count, pairs) in [
        ("Wrongly together", score.wrong, &found.wrong_pairs),
        ("Missed", score.missed, &found.missed_pairs),
    ] {
        let shown = &pairs[..pairs.len().min(args.limit)];
        if !shown.is_empty() {
            print_line(format!("\n{heading} ({} of {}):", shown.len(), number(count)))?;
            shown.iter().try_for_each(|[a, b]| print_line(format!("  {a} {b}")))?;
        }
    }
    Ok(Exit::Done)
}

pub fn warn_of_unknown(ids: &[String]) {
    if let [first, ..] = ids {
        let ids = counted(ids.len() as u64, "id");
        output::note(format!(
            "warning: {ids} left out, as no live record has them, such as {first:?}"
        ));
    }
}
