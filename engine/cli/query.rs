use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    Context, Exit,
    inspect::ReadArgs,
    output::{self, counted, number, print_line},
};
use crate::{
    catalog::query::{CompiledQuery, Query},
    model::Mistake,
};

#[derive(clap::Args)]
pub struct Args {
    /// Paths such as '072$2' or display.type, or rules in YAML. Quote them, or the shell expands
    /// the $. A file's name before them is taken as --file
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Only records that meet this condition, as in '{LDR/06: e}'. May be repeated
    #[arg(long, visible_alias = "where", value_name = "CONDITION")]
    when: Vec<String>,
    /// Only this source. May be repeated
    #[arg(long)]
    source: Vec<String>,
    /// Read this file, not the stored records. It needs no site or pipe. May be repeated
    #[arg(long)]
    file: Vec<PathBuf>,
    /// Give each value with the number of records that have it; with no path, count the records
    #[arg(long)]
    count: bool,
    /// Read MARC as edits and enrichment left it, not as it was delivered
    #[arg(long)]
    edited: bool,
    /// Stop after this many records or values
    #[arg(long, value_name = "N")]
    limit: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    read: ReadArgs,
}

pub fn query(mut args: Args, context: &Context) -> Result<Exit> {
    // A column may have a file's name, but hardly with an ending or a folder.
    let is_file = |text: &&String| text.contains(['.', '/']) && Path::new(text).is_file();
    let named = args.paths.iter().take_while(is_file).count();
    args.file.extend(args.paths.drain(..named).map(PathBuf::from));
    let (site, input) = if args.file.is_empty() {
        let fix = "name a file, or choose stored records with --source";
        ensure!(
            !args.read.is_given(),
            Mistake::new("these options are for reading a file").fix(fix)
        );
        (context.site()?, None)
    } else {
        ensure!(args.source.is_empty(), Mistake::new("name a file or --source, not both"));
        args.read.open(&args.file, context).map(|(site, input)| (site, Some(input)))?
    };
    let limit = args.limit.map_or(usize::MAX, usize::from);
    let mut query = Query {
        sources: args.source,
        paths: args.paths,
        conditions: args.when,
        edited: args.edited,
    };
    let has_no_path = query.paths.is_empty();
    query.paths.extend((has_no_path && !args.count).then(|| "display.title".into()));
    let mut search = match input {
        Some(input) => query.compile_for_files(&site, input),
        None => query.compile(&site),
    }?;
    for (source, mistakes) in &search.left_out {
        output::note(format!("The source {source} is left out: {mistakes}"));
    }
    match (args.count, has_no_path) {
        (true, true) => count_records(&mut search, context.json)?,
        (true, false) => count_values(&mut search, limit, context.json)?,
        (false, _) => list(&mut search, limit, has_no_path, context.json)?,
    }
    if let count @ 1.. = search.unreadable() {
        output::note(format!(
            "{} can't be read; `bibpipe inspect` tells why",
            counted(count, "record")
        ));
    }
    Ok(Exit::Done)
}

fn count_records(search: &mut CompiledQuery, as_json: bool) -> Result<()> {
    let mut records = 0;
    search.each_match(|_| {
        records += 1;
        Ok(ControlFlow::Continue(()))
    })?;
    if as_json {
        output::json(&json!({"records": records}))
    } else {
        print_line(counted(records, "record"))
    }
}

fn count_values(search: &mut CompiledQuery, limit: usize, as_json: bool) -> Result<()> {
    for (path, counts) in search.query.paths.iter().zip(search.value_counts()?) {
        let mut shown = counts.iter().take(limit);
        if as_json {
            shown.try_for_each(output::json)?;
        } else {
            output::table(
                ["RECORDS", path],
                shown.map(|count| [number(count.records), count.value.clone()]),
            )?;
        }
        output::note(format!("{path}: {}", counted(counts.len() as u64, "different value")));
    }
    Ok(())
}

/// One line for each record, with tabs between the paths.
fn list(search: &mut CompiledQuery, limit: usize, lists_empty: bool, as_json: bool) -> Result<()> {
    let (query, mut listed) = (search.query, 0);
    search.each_match(|found| {
        if !lists_empty && query.conditions.is_empty() && found.values.iter().all(Vec::is_empty) {
            return Ok(ControlFlow::Continue(()));
        }
        if as_json {
            let values: serde_json::Map<_, _> =
                query.paths.iter().cloned().zip(found.values.into_iter().map(Into::into)).collect();
            output::json(&json!({"id": found.id, "values": values}))?;
        } else {
            let cells =
                found.values.iter().map(|values| values.join(" | ").replace(['\t', '\n'], " "));
            print_line(format!("{}\t{}", found.id, Vec::from_iter(cells).join("\t")))?;
        }
        listed += 1;
        Ok(if listed == limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    })?;
    output::note(format!("{} listed", counted(listed as u64, "record")));
    Ok(())
}
