use std::{fs::File, io, path::PathBuf};

use anyhow::{Context as _, Result};

use super::{Context, Exit, named, output::note, summary::finding_lines};
use crate::{
    catalog::status::chosen_sources,
    publish::{Export, ExportFormat},
};

const USUAL_FIELDS: &str = "display.type,display.title,display.creator,display.publisher,\
                            display.creationdate,display.language,addata.isbn,addata.issn";

#[derive(clap::Args)]
pub struct Args {
    /// jsonl, pnx, marc, marcxml or csv
    #[arg(long, default_value = "jsonl", value_parser = named::<ExportFormat>)]
    format: ExportFormat,
    /// Only this source's records. May be repeated
    #[arg(long)]
    source: Vec<String>,
    /// One merged record for each group of duplicates
    #[arg(long)]
    merged: bool,
    /// The PNX fields that are the columns of csv
    #[arg(long, value_delimiter = ',', default_value = USUAL_FIELDS)]
    fields: Vec<String>,
    /// Write to this file, in place of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn export(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let merged_by = args.merged.then(|| site.matching()).transpose()?;
    let mut store = site.store()?;
    let sources = chosen_sources(&args.source, &site, &mut store)?;
    let fields = args.fields.iter().map(|field| field.trim().to_lowercase()).collect();
    let export = Export { format: args.format, sources, merged_by, fields };
    let shortfall = match &args.output {
        Some(path) => {
            let mut file = File::create(path)
                .with_context(|| format!("{} can't be written", path.display()))?;
            export.write(&mut store, &mut file)?
        }
        None => export.write(&mut store, &mut io::stdout().lock())?,
    };
    finding_lines("warning", &shortfall.warnings)
        .chain(finding_lines("left out", &shortfall.left_out))
        .for_each(note);
    Ok(if shortfall.left_out.0.is_empty() { Exit::Done } else { Exit::Stopped })
}
