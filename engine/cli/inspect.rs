use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, bail};

use super::{
    Context, Exit,
    output::{self, counted, number, print_line, shortened},
};
use crate::{
    catalog::inspect::{
        DEFAULT_VALUES, FieldReport, Input, InputFile, Inspection, ReadOptions, ValueCount, percent,
    },
    formats::{FormatChoice, TextEncoding},
    model::{Mistake, RunId},
    site::Site,
};

/// What is shown without `--all`.
const LISTED: usize = 12;
const PROBLEMS: usize = 40;
const VALUES_WIDTH: usize = 70;

#[derive(clap::Args)]
pub struct Args {
    /// Files of records in any format, counted together. They need no site or pipe
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Inspect this source's stored records
    #[arg(long, conflicts_with_all = ["files", "run", "ReadArgs"])]
    source: Option<String>,
    /// Inspect the files of this run
    #[arg(long, conflicts_with_all = ["files", "ReadArgs"])]
    run: Option<RunId>,
    /// Show every subfield and every kind of problem
    #[arg(long)]
    all: bool,
    /// Write everything as CSV
    #[arg(long)]
    csv: bool,
    /// How many of each field's common values to give
    #[arg(long, value_name = "N", default_value_t = DEFAULT_VALUES)]
    values: usize,
    /// Don't look for the records in the site's catalog, which takes the most time
    #[arg(long)]
    no_catalog: bool,
    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For reading a file")]
pub struct ReadArgs {
    /// Read as this pipe does. For inspect with no file, read the pipe's waiting delivery
    #[arg(long, conflicts_with_all = ["normalization", "format", "encoding", "record_path"])]
    pipe: Option<String>,
    /// The rule set, where the file's own content doesn't tell
    #[arg(long, value_name = "SET")]
    normalization: Option<String>,
    /// As a pipe's `format`
    #[arg(long, value_parser = super::named::<FormatChoice>)]
    format: Option<FormatChoice>,
    /// As a pipe's `encoding`, such as latin-1
    #[arg(long)]
    encoding: Option<TextEncoding>,
    /// As a pipe's `record_path`: the record element of plain XML or JSON
    #[arg(long, value_name = "PATH")]
    record_path: Option<String>,
}

impl ReadArgs {
    pub fn is_given(&self) -> bool {
        let named = [&self.pipe, &self.normalization, &self.record_path];
        named.iter().any(|name| name.is_some()) || self.format.is_some() || self.encoding.is_some()
    }

    /// The site, if there is one, and the files as input.
    pub fn open(self, files: &[PathBuf], context: &Context) -> Result<(Site, Input)> {
        let site = if self.pipe.is_some() { context.site() } else { context.site_if_any() }?;
        let pipe = self.pipe.map(|name| site.pipe(&name)).transpose()?;
        let files = files.iter().map(|path| InputFile::at(path)).collect::<Result<_, _>>()?;
        let Self { normalization, format, encoding, record_path, .. } = self;
        let format = format.unwrap_or_default();
        let options = ReadOptions { normalization, format, encoding, record_path };
        let input = Input::files(&site, files, pipe, &options)?;
        Ok((site, input))
    }
}

pub fn inspect(args: Args, context: &Context) -> Result<Exit> {
    let (site, input) = if args.files.is_empty() {
        if args.source.is_none() && args.run.is_none() && args.read.pipe.is_none() {
            let fix = "name a file, or use --source, --pipe or --run";
            bail!(Mistake::new("there is nothing to inspect").fix(fix));
        }
        let site = context.site()?;
        let store = &mut site.store()?;
        let input = match (args.source, args.run) {
            (Some(source), _) => Input::source(&site, &source, store),
            (_, Some(run)) => Input::run(&site, run, store),
            _ => Input::waiting(&site, site.pipe(&args.read.pipe.unwrap_or_default())?, store),
        }?;
        (site, input)
    } else {
        args.read.open(&args.files, context)?
    };
    let mut store = (!args.no_catalog && site.has_catalog()?).then(|| site.store()).transpose()?;
    let found = Inspection::of(&site, &input, store.as_mut(), args.values)?;
    if context.json {
        output::json(&found)?;
    } else if args.csv {
        io::stdout().write_all(&found.csv()?)?;
    } else {
        show_summary(&found)?;
        show_fields(&found, args.all)?;
        show_problems(&found, args.all)?;
    }
    let Some(damage) = found.damage() else { return Ok(Exit::Done) };
    output::note(format!("error: {damage}"));
    Ok(Exit::Stopped)
}

fn one_line(text: &str) -> String {
    text.replace(['\n', '\t', '\r'], " ")
}

fn show_summary(found: &Inspection) -> Result<()> {
    let line = |label: &str, text: &str| match text {
        "" => Ok(()),
        _ => print_line(format!("{label:<11}{}", one_line(text))),
    };
    let list = |counts: &[ValueCount], most: usize| {
        let shown =
            counts.iter().take(most).map(|it| format!("{} {}", it.value, number(it.records)));
        let more = (counts.len() > most).then(|| format!("{} more", counts.len() - most));
        Vec::from_iter(shown.chain(more)).join(" · ")
    };
    let brief = |counts: &[ValueCount]| match counts {
        [only] => only.value.clone(),
        _ => list(counts, LISTED),
    };
    let parts = [
        (found.with_problems, "with problems"),
        (found.unreadable, "unreadable"),
        (found.deletions, "marked as deleted"),
    ];
    let parts = parts.iter().filter(|(count, _)| *count > 0);
    let parts =
        String::from_iter(parts.map(|(count, what)| format!(", {} {what}", number(*count))));
    line("Records", &format!("{}{parts}", number(found.records)))?;
    line("Format", &brief(&found.formats))?;
    line("Encoding", &brief(&found.encodings))?;
    line("Rule set", found.normalization.as_deref().unwrap_or("none fits; see --normalization"))?;
    line("Record at", found.record_path.as_deref().unwrap_or_default())?;
    line("Types", &list(&found.types, LISTED))?;
    line("Languages", &list(&found.languages, LISTED))?;
    line("Decades", &list(&found.decades, usize::MAX))?;
    for (at, id) in found.ids.iter().take(3).enumerate() {
        let text = format!("{}, as in {}: {}", id.path, shortened(&id.example, 50), id.text());
        line(if at == 0 { "Id" } else { "  or" }, &text)?;
    }
    if found.makes_ids {
        line("Id", "the rule set makes one for each component")?;
    } else if found.ids.is_empty() && found.readable() > found.deletions {
        line("Id", "no field tells the records apart")?;
    }
    let Some(catalog) = &found.catalog else { return Ok(()) };
    let (share, titles) =
        (percent(catalog.found, catalog.compared), counted(catalog.compared, "title"));
    let has = if catalog.is_of_other_sources { "has in other sources" } else { "has" };
    line("Catalog", &format!("{has} {} of {titles} ({share})", number(catalog.found)))?;
    line("  in", &list(&catalog.sources, LISTED))?;
    let same_id =
        catalog.same_id.map(|count| format!("the pipe's source has {} of the ids", number(count)));
    line("", &same_id.unwrap_or_default())
}

fn common_values(field: &FieldReport) -> String {
    let (mut text, mut is_first) = (String::new(), true);
    for value in &field.values {
        let next = format!("{} {}", shortened(&one_line(&value.value), 40), field.counted(value));
        if !is_first && text.chars().count() + next.chars().count() > VALUES_WIDTH {
            break;
        }
        text.extend([if is_first { "" } else { " · " }, &next]);
        is_first = false;
    }
    text
}

/// Without `--all`, the parts of a field are left out unless one record in a hundred has them.
fn show_fields(found: &Inspection, all: bool) -> Result<()> {
    let is_shown = |field: &&FieldReport| {
        let is_part = field.path.contains(['$', '/']);
        all || (!field.is_indicator() && (!is_part || field.records * 100 >= found.readable()))
    };
    let rows = Vec::from_iter(found.fields.iter().filter(is_shown).map(|field| {
        let about = match (&field.name, common_values(field)) {
            (Some(name), values) if values.is_empty() => format!("[{name}]"),
            (_, values) => values,
        };
        let share = format!("{:>6}", percent(field.records, found.readable()));
        [one_line(&field.path), number(field.records), share, number(field.occurrences), about]
    }));
    let hidden = found.fields.len() - rows.len();
    if !rows.is_empty() {
        print_line("")?;
        output::table(["FIELD", "RECORDS", " SHARE", "TIMES", "COMMON VALUES"], rows)?;
    }
    if hidden > 0 {
        print_line(format!(
            "--all adds {} for indicators and rare parts.",
            counted(hidden as u64, "line")
        ))?;
    }
    if found.fields_left_out {
        print_line("Some fields were too many, or nested too deep, to be counted.")?;
    }
    Ok(())
}

fn show_problems(found: &Inspection, all: bool) -> Result<()> {
    if found.problems.is_empty() {
        return print_line("\nNo problems were found.");
    }
    let shown =
        &found.problems[..found.problems.len().min(if all { usize::MAX } else { PROBLEMS })];
    print_line("\n  RECORDS  PROBLEM")?;
    for problem in shown {
        let records = if problem.records > 0 { number(problem.records) } else { String::new() };
        print_line(format!("{records:>9}  {}  [{}]", one_line(&problem.text), problem.kind))?;
        let examples = problem.examples.iter().take(if all { usize::MAX } else { 2 });
        let examples = examples.map(|example| shortened(&one_line(&example.text()), 70));
        print_line(format!("{:13}{}", "", Vec::from_iter(examples).join(" · ")))?;
    }
    match found.problems.len() - shown.len() {
        0 => Ok(()),
        more => print_line(format!("--all adds {}.", counted(more as u64, "rarer kind"))),
    }
}
