use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, number, print_line, shortened},
};
use crate::catalog::review::{self, BorderlinePair, LargeGroup};

#[derive(clap::Args)]
pub struct Args {
    /// How many entries each list has
    #[arg(long, default_value_t = 20)]
    limit: usize,
}

pub fn review(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let found = review::review(args.limit, &site.matching()?, &mut site.store()?)?;
    if context.json {
        return output::json(&found).map(|()| Exit::Done);
    }
    show_groups("The largest groups of duplicates", &found.largest_groups)?;
    show_groups("\nThe largest works", &found.largest_works)?;
    show_calls(
        &format!("\nBarely merged ({} points are needed)", found.threshold),
        &found.barely_merged,
    )?;
    show_calls("\nNearly merged", &found.nearly_merged)?;
    print_line(
        "\n`bibpipe explain A B` shows the points for a pair, and `bibpipe override` changes the result.",
    )?;
    Ok(Exit::Done)
}

fn show_groups(heading: &str, groups: &[LargeGroup]) -> Result<()> {
    let row = |group: &LargeGroup| {
        [group.id.clone(), number(group.records), shortened(&group.example.title, 70)]
    };
    show_list(heading, ["ID", "RECORDS", "TITLE"], groups.iter().map(row).collect())
}

fn show_calls(heading: &str, calls: &[BorderlinePair]) -> Result<()> {
    let row = |BorderlinePair { points, a, b }: &BorderlinePair| {
        [points.to_string(), a.id.to_string(), b.id.to_string(), shortened(&a.title, 60)]
    };
    show_list(heading, ["POINTS", "A", "B", "TITLE"], calls.iter().map(row).collect())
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
