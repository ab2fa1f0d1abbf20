use std::io::{self, BufWriter};

use anyhow::Result;

use super::{
    Context, Exit, named,
    output::{self, note, number, print_line, shortened},
};
use crate::catalog::{
    headings::{CheckedHeading, Filter, HeadingKind, HeadingLine, HeadingReport, HeadingStatus},
    status::chosen_sources,
};

const LINES_SHOWN: usize = 50;
const COLUMN_WIDTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// A source whose pipe has `authorities`
    source: String,
    /// List these, in place of the unmatched and the ambiguous ones
    #[arg(long, value_name = "unmatched|ambiguous|changed|authorized", value_parser = named::<HeadingStatus>)]
    status: Option<HeadingStatus>,
    /// Only headings of this kind
    #[arg(long, value_name = "name|title|series|subject|genre", value_parser = named::<HeadingKind>)]
    kind: Option<HeadingKind>,
    /// Only headings of this vocabulary, such as lcsh or mesh
    #[arg(long, value_name = "CODE")]
    vocabulary: Option<String>,
    /// List at most this many. By default 50, or all with --csv or --json
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Write the list as CSV
    #[arg(long)]
    csv: bool,
}

pub fn headings(args: Args, context: &Context) -> Result<Exit> {
    let Args { source, status, kind, vocabulary, limit, csv } = args;
    let (site, filter) = (context.site()?, Filter { status, kind, vocabulary });
    let mut store = site.store()?;
    for source in chosen_sources(&[source], &site, &mut store)? {
        let mut report = HeadingReport::of(&site, &source, &filter, &mut store)?;
        let all = report.headings.len();
        report.headings.truncate(limit.unwrap_or(if csv || context.json {
            all
        } else {
            LINES_SHOWN
        }));
        match (csv, context.json) {
            (true, _) => report.write_csv(&mut BufWriter::new(io::stdout().lock())),
            (false, true) => output::json(&report),
            (false, false) => show(&report, all),
        }?;
    }
    Ok(Exit::Done)
}

fn show(HeadingReport { totals, headings, .. }: &HeadingReport, all: usize) -> Result<()> {
    let counts = totals.iter().map(|(status, count)| format!("{} {status}", number(*count)));
    let total = output::counted(totals.values().sum(), "heading");
    print_line(format!("{total}: {}", Vec::from_iter(counts).join(", ")))?;
    if headings.is_empty() {
        return Ok(());
    }
    print_line("")?;
    let rows = headings.iter().map(|HeadingLine { records, checked, examples }| {
        [
            number(*records),
            checked.status.to_string(),
            checked.kind.to_string(),
            checked.vocabulary.clone().unwrap_or_default(),
            shortened(&checked.heading, COLUMN_WIDTH),
            examples.first().map(ToString::to_string).unwrap_or_default(),
            checked.authorized_forms(),
        ]
    });
    let header = ["RECORDS", "STATUS", "KIND", "VOCABULARY", "HEADING", "EXAMPLE", "AUTHORIZED"];
    output::table(header, rows)?;
    if all > headings.len() {
        note(format!("\nThere are {} in all. --csv lists them.", number(all as u64)));
    }
    Ok(())
}

/// One record's headings, in a preview.
pub fn show_headings(headings: &[CheckedHeading]) -> Result<()> {
    if !headings.is_empty() {
        print_line("\nHeadings:")?;
    }
    headings.iter().try_for_each(|checked| {
        let meant = match checked.status {
            HeadingStatus::Changed => format!(" to {}", checked.authorized_forms()),
            HeadingStatus::Ambiguous => format!(", between {}", checked.authorized_forms()),
            HeadingStatus::Authorized | HeadingStatus::Unmatched => String::new(),
        };
        print_line(format!("  {}: {}{meant}", checked.heading, checked.status))
    })
}
