use std::{
    io::{self, Write},
    num::NonZeroUsize,
};

use anyhow::Result;

use super::{
    Context, Exit, named,
    output::{self, counted, number, print_line, shortened},
    review_prompt,
};
use crate::{
    catalog::{
        explain::RecordSummary,
        review::{
            self, LargeGroup,
            queue::{self, BorderlinePair, Kind},
            sample::{self, Sample},
        },
    },
    model::Level,
    run::dedup_frbr,
};

#[derive(clap::Args)]
pub struct Args {
    /// How many entries each list has
    #[arg(long, default_value_t = 20)]
    limit: usize,
    /// Only pairs with a record from this source
    #[arg(long)]
    source: Vec<String>,
    /// Only pairs that are new since this date, or since the start of this run
    #[arg(long, value_name = "DATE|RUN")]
    since: Option<String>,
    /// Only merged or only not_merged pairs
    #[arg(long, value_parser = named::<Kind>)]
    kind: Option<Kind>,
    /// Show each pair side by side, and take one key for same, different or skip
    #[arg(long, short, conflicts_with = "json")]
    interactive: bool,
    /// Write N random merges as CSV, to label for `evaluate` and `tune`
    #[arg(long, value_name = "N", conflicts_with_all = ["interactive", "since", "kind"])]
    sample: Option<NonZeroUsize>,
    /// Draw the same sample each time
    #[arg(long, requires = "sample")]
    seed: Option<u64>,
}

pub fn review(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let (matching, mut store) = (site.matching()?, site.store()?);
    let filter = queue::filter(&args.source, args.since.as_deref(), args.kind, &site, &mut store)?;
    if !dedup_frbr::has_current_profile(&mut store, &matching, Level::Dedup)? {
        output::note(
            "warning: the matching profile has changed; run a pipe first, to update the groups and the queue",
        );
    }
    if let Some(size) = args.sample {
        let sources = (!args.source.is_empty()).then_some(&filter.sources[..]);
        let sample = sample::sample(size.get(), sources, args.seed, &matching, &mut store)?;
        return show_sample(&sample, context).map(|()| Exit::Done);
    }
    if args.interactive {
        return review_prompt::work_through(&filter, &site, &mut store).map(|()| Exit::Done);
    }
    if context.json {
        let found = review::review(&filter, args.limit, &matching, &mut store)?;
        return output::json(&found).map(|()| Exit::Done);
    }
    let found = queue::queue(&filter, 0, args.limit, &matching, &mut store)?;
    let heading = format!(
        "{} to review, most harmful first ({} points make a match)",
        counted(found.total, "pair"),
        found.threshold
    );
    show_pairs(&heading, &found.queue)?;
    if args.source.is_empty() && args.since.is_none() && args.kind.is_none() {
        for (level, name) in [(Level::Dedup, "groups of duplicates"), (Level::Frbr, "works")] {
            let largest = review::largest(level, args.limit, &mut store)?;
            show_groups(&format!("\nThe largest {name}"), &largest)?;
        }
    }
    print_line(
        "\n`bibpipe review --interactive` goes through the pairs, and `bibpipe explain A B` shows a pair's points.",
    )?;
    Ok(Exit::Done)
}

fn show_sample(sample: &Sample, context: &Context) -> Result<()> {
    if context.json {
        return sample.pairs.iter().try_for_each(|pair| {
            let [a, b] = pair.each_ref().map(RecordSummary::of);
            output::json(&serde_json::json!({ "a": a, "b": b }))
        });
    }
    io::stdout().write_all(&sample.csv()?)?;
    output::note(format!(
        "Drew {} of the catalog's {}. Write yes or no under `same`, then run `bibpipe evaluate FILE`.",
        number(sample.pairs.len() as u64),
        counted(sample.merges, "merge")
    ));
    Ok(())
}

fn show_groups(heading: &str, groups: &[LargeGroup]) -> Result<()> {
    let row = |group: &LargeGroup| {
        [group.id.clone(), number(group.records), shortened(&group.example.title, 70)]
    };
    show_list(heading, ["ID", "RECORDS", "TITLE"], groups.iter().map(row).collect())
}

fn show_pairs(heading: &str, pairs: &[BorderlinePair]) -> Result<()> {
    let row = |BorderlinePair { kind, points, records, a, b, .. }: &BorderlinePair| {
        [
            kind.to_string().replace('_', " "),
            points.to_string(),
            records.to_string(),
            a.id.to_string(),
            b.id.to_string(),
            shortened(&a.title, 60),
        ]
    };
    let header = ["NOW", "POINTS", "RECORDS", "A", "B", "TITLE"];
    show_list(heading, header, pairs.iter().map(row).collect())
}

fn show_list<const N: usize>(
    heading: &str,
    header: [&str; N],
    rows: Vec<[String; N]>,
) -> Result<()> {
    if rows.is_empty() {
        return print_line(format!("{heading}: none"));
    }
    print_line(format!("{heading}:"))?;
    output::table(header, rows)
}
