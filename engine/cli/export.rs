use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::Result;

use super::{Context, Exit, named, output::note, summary::finding_lines};
use crate::{
    catalog::status::chosen_sources,
    disk,
    model::{Located, Mistake, Place},
    publish::{
        Crosswalks, DEFAULT_MAPPING, Export, ExportFormat, MarcOptions, OutputMapping, Since,
    },
};

const DEFAULT_FIELDS: &str = "display.type,display.title,display.creator,display.publisher,\
                            display.creationdate,display.language,addata.isbn,addata.issn";

#[derive(clap::Args)]
pub struct Args {
    /// jsonl, pnx, marc, marcxml, csv or solr. By default jsonl, unless FILE ends in .mrc, .xml or .csv
    #[arg(long, value_parser = named::<ExportFormat>)]
    format: Option<ExportFormat>,
    /// Only this source's records. May be repeated
    #[arg(long)]
    source: Vec<String>,
    /// One merged record for each group of duplicates
    #[arg(long)]
    merged: bool,
    /// For MARC: put the id in the catalog, such as dedupmrg41 or north.123, in the 001
    #[arg(long = "id-in-001")]
    id_in_001: bool,
    /// Only records changed or deleted since the position that the last such export printed, or since a
    /// date and time, in UTC unless it names a zone
    #[arg(long, value_name = "POSITION|DATE")]
    since: Option<Since>,
    /// For --format solr: the mapping in normalization-rules/outputs
    #[arg(long, value_name = "NAME", default_value = DEFAULT_MAPPING)]
    mapping: String,
    /// For --format csv: the PNX fields to use as columns
    #[arg(long, value_delimiter = ',', default_value = DEFAULT_FIELDS)]
    fields: Vec<String>,
    /// Write to this file, not to standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn export(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let format = args.format.unwrap_or_else(|| format_for(args.output.as_deref()));
    if args.merged && args.since.is_some() && format.is_marc() && !args.id_in_001 {
        let mistake =
            Mistake::new("MARC has no id for a merged record, so it can't mark one as deleted");
        return Err(mistake.fix("add `--id-in-001`, or use another format").into());
    }
    if args.id_in_001 && !format.is_marc() {
        let mistake = Mistake::new("`--id-in-001` is for MARC");
        return Err(mistake.fix("add `--format marc` or `--format marcxml`").into());
    }
    let mapping = match format {
        ExportFormat::Solr => {
            let name = Located { value: args.mapping, place: Place::whole("--mapping") };
            OutputMapping::load(&name, &site.files())?
        }
        _ => OutputMapping::default(),
    };
    let mut marc = MarcOptions { id_in_001: args.id_in_001, ..MarcOptions::default() };
    if args.merged && format.is_marc() {
        marc.crosswalks = Crosswalks::load(&site.files())?;
    }
    let merged_by = (args.merged || mapping.has_members())
        .then(|| site.matching_without_overrides())
        .transpose()?;
    let mut store = site.store()?;
    let sources = chosen_sources(&args.source, &site, &mut store)?;
    let fields = args.fields.iter().filter(|_| format == ExportFormat::Csv);
    let fields = fields.map(|field| field.trim().to_lowercase()).collect();
    let since = args.since;
    let next_since = since.map(|_| Since::now(&mut store)).transpose()?;
    let with_authorities = !args.source.is_empty();
    let export =
        Export { format, sources, with_authorities, merged_by, fields, mapping, marc, since };
    let problems = match &args.output {
        Some(path) => {
            disk::write_file(path, |file| export.write(&mut store, file)).map_err(|error| {
                match error.is::<io::Error>() {
                    true => error.context(format!("{} can't be written", path.display())),
                    false => error,
                }
            })?
        }
        None => export.write(&mut store, &mut io::stdout().lock())?,
    };
    finding_lines("warning", &problems.warnings)
        .chain(finding_lines("left out", &problems.left_out))
        .for_each(note);
    // A few changed records may well lack a field.
    for field in problems.empty_fields.iter().filter(|_| since.is_none()) {
        if !DEFAULT_FIELDS.split(',').any(|default| default == field) {
            note(format!(
                "warning: no record has the field {field}; `bibpipe show ID` lists a record's fields"
            ));
        }
    }
    if let Some(position) = next_since {
        note(format!("To miss nothing next time, use --since {position}"));
    }
    Ok(if problems.left_out.0.is_empty() { Exit::Done } else { Exit::Stopped })
}

fn format_for(file: Option<&Path>) -> ExportFormat {
    let ending = file.and_then(Path::extension).map(|ending| ending.to_ascii_lowercase());
    match ending.as_ref().and_then(|ending| ending.to_str()) {
        Some("mrc") => ExportFormat::Marc,
        Some("xml") => ExportFormat::Marcxml,
        Some("csv") => ExportFormat::Csv,
        _ => ExportFormat::Jsonl,
    }
}
