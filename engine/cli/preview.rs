use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Result;

use super::{
    Context, Exit,
    field_changes::{print_field_changes, quoted},
    headings::show_headings,
    output::{self, counted, number, print_line},
    show::{show_holdings, show_pnx},
};
use crate::{
    catalog::preview::{self, Preview, PreviewDiff, Selection},
    model::names,
    record::Pnx,
    rules::{RuleSet, TraceLine},
};

const DEFAULT_LIMIT: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    pipe: String,
    /// A file of records. Without one, the stored records are used, or else the source's first file
    file: Option<PathBuf>,
    /// Only the record with this id. May be repeated
    #[arg(long)]
    id: Vec<String>,
    /// Only this field or section, as in sort.title or facets. May be repeated
    #[arg(long)]
    field: Vec<String>,
    /// How many records to try. The default is 3, and with --diff all
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Show each value after each step
    #[arg(long)]
    trace: bool,
    /// Count what would change in the catalog, by field and with examples
    #[arg(long, conflicts_with = "trace")]
    diff: bool,
}

pub fn preview(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let pipe = site.pipe(&args.pipe)?;
    let default = if args.diff || !args.id.is_empty() { usize::MAX } else { DEFAULT_LIMIT };
    let wanted =
        Selection { file: args.file, ids: args.id, limit: args.limit.map_or(default, usize::from) };
    let fields: Vec<String> =
        args.field.iter().map(|field| field.to_lowercase().replace('/', ".")).collect();
    let is_shown = |name: &str| fields.is_empty() || fields.iter().any(|field| covers(field, name));
    if args.diff {
        let mut difference = preview::difference(&site, &pipe, &wanted)?;
        difference.fields.0.retain(|name, _| is_shown(name));
        if context.json { output::json(&difference) } else { show_difference(&difference) }?;
        if difference.changed > 0 && wanted.file.is_none() {
            output::note(format!(
                "\nTo make these changes: bibpipe run {} --type no_harvest",
                pipe.name
            ));
        }
        return Ok(Exit::Done);
    }
    let previews = preview::preview(&site, &pipe, &wanted, args.trace)?;
    let mut notes = empty_fields(&fields, &previews, &pipe.mapping()?.rules);
    if let Some(set) = previews.iter().find_map(|preview| preview.suggested_holdings.as_ref()) {
        notes.push(format!("These records have holdings. To publish them, add this line to the pipe:\n  holdings: {set}"));
    }
    for mut preview in previews {
        let whole = std::mem::take(&mut preview.pnx);
        whole
            .fields()
            .filter(|(name, _)| is_shown(name))
            .for_each(|(name, values)| preview.pnx.set(name, values));
        preview.trace.iter_mut().for_each(|trace| trace.retain(|line| is_shown(&line.field)));
        preview.headings.retain(|_| is_shown("headings"));
        preview.holdings.retain(|_| is_shown("holdings"));
        preview.edited = preview.edited.filter(|_| fields.is_empty());
        if context.json { output::json(&preview) } else { show_preview(&preview) }?;
    }
    notes.into_iter().for_each(output::note);
    Ok(Exit::Done)
}

/// Whether `--field` names the field in full, or by its section or its own name.
fn covers(asked: &str, field: &str) -> bool {
    asked == field || field.split('.').any(|part| part == asked)
}

/// Why nothing is shown for some of the fields that were asked for.
fn empty_fields(asked: &[String], previews: &[Preview], rules: &RuleSet) -> Vec<String> {
    let known = Vec::from_iter(rules.fields());
    let given = || previews.iter().flat_map(|preview| preview.pnx.fields()).map(|(name, _)| name);
    let is_empty = |asked: &&String| {
        !asked.starts_with("temp")
            && !matches!(asked.as_str(), "headings" | "holdings")
            && !given().any(|name| covers(asked, name))
    };
    let explain = |asked: &String| match names::closest(asked, &known) {
        _ if known.iter().any(|name| covers(asked, name)) => {
            format!("These records have no {asked}. Try others, with --id or --limit.")
        }
        Some(name) => format!("No rule fills {asked}; did you mean {name}?"),
        None => format!("No rule fills {asked}."),
    };
    asked.iter().filter(is_empty).map(explain).collect()
}

fn show_preview(preview: &Preview) -> Result<()> {
    let name = preview
        .id
        .as_ref()
        .map(ToString::to_string)
        .or(preview.position.clone())
        .unwrap_or_default();
    let reason = preview.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    print_line(format!("# {name}, {}{reason}", preview.state))?;
    for warning in &preview.warnings.0 {
        print_line(
            format!("# warning: {}: {}", warning.kind.0, warning.example).trim_end_matches(": "),
        )?;
    }
    preview
        .edited
        .iter()
        .try_for_each(|marc| print_line(format!("{}\n", marc.replace('\r', "").trim_end())))?;
    match &preview.trace {
        Some(trace) => show_trace(trace, &preview.pnx)?,
        None if preview.pnx == Pnx::default() => {}
        None => show_pnx(&preview.pnx)?,
    }
    show_holdings(&preview.holdings)?;
    show_headings(&preview.headings)?;
    print_line("")
}

fn show_trace(trace: &[TraceLine], pnx: &Pnx) -> Result<()> {
    let mut lines = Vec::from_iter(trace);
    lines.sort_by_key(|line| &line.field);
    for field in lines.chunk_by(|a, b| a.field == b.field) {
        let name = &field[0].field;
        print_line(if name.starts_with("temp.") {
            name.clone()
        } else {
            format!("{name}: {}", quoted(pnx.get(name)))
        })?;
        for rule in field.chunk_by(|a, b| a.is_of_same_rule(b)) {
            print_line(format!("  {}  {}", rule[0].rule, rule[0].text).trim_end())?;
            rule[0].conditions.iter().try_for_each(|it| print_line(format!("    {it}")))?;
            for line in rule {
                line.source_field.iter().try_for_each(|it| print_line(format!("    {it}")))?;
                let outcome = line.note.map_or_else(
                    || quoted(line.values.iter().map(String::as_str)),
                    |note| format!("({note})"),
                );
                print_line(format!("    {:<18} {outcome}", line.action))?;
            }
        }
    }
    Ok(())
}

fn show_difference(difference: &PreviewDiff) -> Result<()> {
    let new = if difference.new > 0 {
        format!(", and {} would be new", number(difference.new))
    } else {
        String::new()
    };
    print_line(format!(
        "{} of {} would change{new}.",
        number(difference.changed),
        counted(difference.records, "record")
    ))?;
    for (tally, what) in [
        (&difference.marc_changed, "would have different MARC"),
        (&difference.suppressed, "would be suppressed"),
        (&difference.released, "would no longer be suppressed"),
        (&difference.deleted, "would be deleted"),
    ] {
        if let Some(example) = tally.examples.first() {
            print_line(format!("{} {what}, such as {example}.", number(tally.count)))?;
        }
    }
    if difference.failed.count > 0 {
        print_line(format!(
            "{} would fail:\n  {}",
            number(difference.failed.count),
            difference.failed.examples.join("\n  ")
        ))?;
    }
    print_field_changes(&difference.fields, ["now:     ", "would be:"])
}
