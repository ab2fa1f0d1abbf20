use std::path::PathBuf;

use anyhow::{Context as _, Result};

use super::{Context, Exit, named, output};
use crate::{catalog::failed, disk, record::Format};

#[derive(clap::Args)]
pub struct Args {
    pipe: String,
    /// Write the records to this file, exactly as they were delivered
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Only the records of this format, where a pipe takes several
    #[arg(long, value_parser = named::<Format>)]
    format: Option<Format>,
}

pub fn failed(args: Args, context: &Context) -> Result<Exit> {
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
            [run, detail.file, detail.position, detail.id.unwrap_or("-".into()), detail.reason]
        });
        output::table(["RUN", "FILE", "POSITION", "ID", "REASON"], rows)?;
    }
    if let Some(file) = args.output.filter(|_| !records.is_empty()) {
        let count = output::counted(records.len() as u64, "record");
        disk::write_bytes(&file, failed::as_file(records)?)
            .with_context(|| format!("{} can't be written", file.display()))?;
        output::note(format!(
            "Wrote {count} to {}. Fix them, and deliver the file to the pipe.",
            file.display()
        ));
    }
    Ok(Exit::Done)
}
