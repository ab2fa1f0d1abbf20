use std::path::PathBuf;

use anyhow::Result;

use super::{
    Context, Exit,
    evaluate::warn_of_unknown,
    output::{self, counted, number, print_line, shortened},
};
use crate::{
    catalog::{
        evaluate::{LabelFile, Score, tune},
        status::chosen_sources,
    },
    matching::LinePoints,
    model::Name,
};

const CHANGES_SHOWN: usize = 15;

#[derive(clap::Args)]
pub struct Args {
    /// A table of labels or an overrides file, as for `evaluate`. By default, the site's overrides
    labels: Option<PathBuf>,
    /// The new profile's name. By default tuned, then tuned_2 and so on
    #[arg(long)]
    name: Option<Name>,
    /// The source of the file's ids, if they have no source prefix and are ambiguous
    #[arg(long)]
    source: Vec<String>,
    /// Report the scores and changes, but write no profile
    #[arg(long)]
    dry_run: bool,
}

pub fn tune(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut store = site.store()?;
    let sources = chosen_sources(&args.source, &site, &mut store)?;
    let file = args.labels.as_deref().map_or(LabelFile::Overrides, LabelFile::At);
    let mut tuning = tune::tune(file, &sources, &site, &mut store)?;
    warn_of_unknown(&tuning.unknown_ids);
    if !args.dry_run {
        tuning.write_profile(args.name, &site, &mut store)?;
    }
    if context.json {
        return output::json(&tuning).map(|()| Exit::Done);
    }
    print_line(format!(
        "Fitted the profile {} to {}. Scores by {}-fold cross-validation:\n",
        tuning.extends,
        counted(tuning.pairs, "labelled pair"),
        tuning.folds
    ))?;
    let row = |name: &str, score: Score| {
        let [precision, recall, f1] = score.shown();
        [name.to_owned(), precision, recall, f1, number(score.wrong), number(score.missed)]
    };
    output::table(
        ["", "PRECISION", "RECALL", "F1", "WRONG", "MISSED"],
        [row("before", tuning.before), row("after", tuning.after)],
    )?;
    if tuning.out_of_reach > 0 {
        let pairs = counted(tuning.out_of_reach, "missed pair");
        print_line(format!("No points can merge {pairs} with a veto or without a shared key."))?;
    }
    if tuning.changes.is_empty() {
        return print_line("\nThe labels change no points.").map(|()| Exit::Done);
    }
    let shown = &tuning.changes[..tuning.changes.len().min(CHANGES_SHOWN)];
    print_line(format!("\nThe largest changes ({} of {}):", shown.len(), tuning.changes.len()))?;
    let row = |LinePoints { comparison, because, before, after, pairs, .. }: &LinePoints| {
        [
            comparison.clone(),
            shortened(because, 60),
            format!("{before:+}"),
            format!("{after:+}"),
            number(*pairs),
        ]
    };
    output::table(["COMPARISON", "LINE", "BEFORE", "AFTER", "PAIRS"], shown.iter().map(row))?;
    if let Some((profile, file)) = tuning.profile.as_ref().zip(tuning.file.as_ref()) {
        print_line(format!(
            "\nWrote {file}. To use it, set `profile: {profile}` under `matching` in bibpipe.yaml, and run a pipe."
        ))?;
    }
    if !tuning.is_better() {
        print_line(format!(
            "The fitted points score no better, so keep {} or label more pairs.",
            tuning.extends
        ))?;
    }
    Ok(Exit::Done)
}
