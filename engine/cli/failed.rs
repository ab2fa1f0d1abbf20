use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::{Context, Exit, confirm::confirm, named, output};
use crate::{
    catalog::{
        access::Access,
        failed::{self, Dismissal},
    },
    disk,
    record::Format,
    store::FailureId,
};

#[derive(clap::Args)]
pub struct Args {
    pipe: String,
    /// Write the records to this file, exactly as they were delivered
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only the records of this format, where a pipe takes several
    #[arg(long, value_parser = named::<Format>)]
    format: Option<Format>,
    /// Drop the records with these numbers for good
    #[arg(long, value_name = "NUMBER", num_args = 1.., conflicts_with_all = ["output", "format"])]
    dismiss: Vec<i64>,
    /// Drop them all for good
    #[arg(long, conflicts_with_all = ["output", "format", "dismiss"])]
    dismiss_all: bool,
    /// Don't ask before --dismiss-all
    #[arg(long, requires = "dismiss_all")]
    yes: bool,
}

pub fn failed(args: Args, context: &Context) -> Result<Exit> {
    if args.dismiss_all || !args.dismiss.is_empty() {
        return dismiss(args, context);
    }
    let site = context.site()?;
    let mut records = failed::failed_records(&site, &args.pipe, &mut site.store()?)?;
    records.retain(|record| args.format.is_none_or(|format| format == record.format));
    if context.json {
        records.iter().try_for_each(output::json)?;
    } else if records.is_empty() {
        output::print_line(format!("{} has no failed records.", args.pipe))?;
    } else {
        let rows = records.iter().map(|record| {
            let detail = record.detail.clone();
            let run = format!("{}{}", record.run, if record.refused { " (refused)" } else { "" });
            let number = record.number.map_or("-".into(), |number| number.0.to_string());
            [
                number,
                run,
                detail.file,
                detail.position,
                detail.id.unwrap_or("-".into()),
                detail.reason,
            ]
        });
        output::table(["NUMBER", "RUN", "FILE", "POSITION", "ID", "REASON"], rows)?;
    }
    if let Some(file) = args.output.filter(|_| !records.is_empty()) {
        let count = output::counted(records.len() as u64, "record");
        let next_step = match records.iter().any(|record| record.refused) {
            true => {
                "Their delivery was refused, so its good records are not loaded either: fix these in the whole file, and deliver that again"
            }
            false => "Fix them, and deliver the file to the pipe",
        };
        disk::write_bytes(&file, failed::as_file(records)?)
            .with_context(|| format!("{} can't be written", file.display()))?;
        output::note(format!("Wrote {count} to {}. {next_step}.", file.display()));
    }
    Ok(Exit::Done)
}

fn dismiss(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    if args.dismiss_all && !args.yes {
        confirm(&format!("this drops every failed record of {} for good", args.pipe), &args.pipe)?;
    }
    let which = match args.dismiss_all {
        true => Dismissal::All,
        false => Dismissal::Numbers(args.dismiss.into_iter().map(FailureId).collect()),
    };
    let count =
        failed::dismiss(&site, &args.pipe, which, &Access::whole_site(), &mut site.store()?)?;
    match context.json {
        true => output::json(&serde_json::json!({"dismissed": count})),
        false => {
            output::print_line(format!("Dismissed {}.", output::counted(count, "failed record")))
        }
    }?;
    Ok(Exit::Done)
}
