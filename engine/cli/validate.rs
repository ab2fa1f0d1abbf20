use anyhow::{Result, anyhow};
use serde::Serialize;

use super::{Context, Exit, output, report_error};
use crate::{
    catalog::connection::{self, ConnectionTest},
    model::Mistakes,
    publish::{Crosswalks, Output},
    site::Site,
};

const CHOICES_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Args {
    /// The pipes to check, by default all
    #[arg(value_name = "PIPE")]
    pipes: Vec<String>,
    /// Also log in to each source, list what a run would harvest, and try its first records
    #[arg(long)]
    connect: bool,
}

#[derive(Serialize)]
struct Validated<'a> {
    pipe: &'a str,
    ok: bool,
    errors: Vec<String>,
    #[serde(flatten)]
    test: ConnectionTest,
}

pub fn validate(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut exit = Exit::Done;
    match site.matching() {
        Ok(matching) => {
            for warning in site.matching_warnings(&matching) {
                output::note(format!("warning: bibpipe.yaml: {warning}"));
            }
        }
        Err(mistakes) => exit = report_error(&mistakes.into()),
    }
    if let Err(mistake) = site.check_database() {
        exit = report_error(&mistake.into());
    }
    if let Err(mistakes) = Crosswalks::load(&site.files()) {
        exit = report_error(&mistakes.into());
    }
    if let Err(mistakes) = site.check_table() {
        exit = report_error(&mistakes.into());
    }
    // Loading an output would report those errors again.
    let is_good = exit == Exit::Done;
    for output in site.settings.outputs.keys().filter(|_| is_good) {
        exit = exit.max(
            Output::load(output, &site).map_or_else(|it| report_error(&it.into()), |_| Exit::Done),
        );
    }
    // Pipes that share a rule set share its mistakes, which are reported once.
    let mut reported = Mistakes::default();
    for name in if args.pipes.is_empty() { site.pipe_names() } else { args.pipes } {
        let (test, error) = match check(&site, &name, args.connect) {
            Ok(test) if test.problems.is_empty() => (test, None),
            Ok(test) => {
                let problems = Vec::from_iter(test.problems.iter().map(|it| it.text.as_str()));
                let error = anyhow!(problems.join("\n"));
                (test, Some(error))
            }
            Err(error) => (ConnectionTest::default(), Some(error)),
        };
        test.warnings.iter().for_each(|it| output::note(format!("warning: {name}: {it}")));
        let errors = error
            .iter()
            .flat_map(|error| Vec::from_iter(format!("{error:#}").lines().map(str::to_owned)));
        let result = Validated { pipe: &name, ok: error.is_none(), errors: errors.collect(), test };
        if context.json {
            output::json(&result)?;
        } else {
            output::print_line(format!("{name}: {}", if result.ok { "ok" } else { "not ok" }))?;
            show_test(&result.test)?;
        }
        match error.map(|error| error.downcast::<Mistakes>()) {
            Some(Ok(mut mistakes)) => {
                mistakes.0.retain(|mistake| !reported.0.contains(mistake));
                reported.add(mistakes.clone());
                exit = exit.max(report_error(&mistakes.into()));
            }
            Some(Err(error)) => exit = exit.max(report_error(&error)),
            None => {}
        }
    }
    Ok(exit)
}

fn check(site: &Site, name: &str, connect: bool) -> Result<ConnectionTest> {
    let pipe = site.pipe(name)?;
    site.warnings(&pipe)
        .iter()
        .for_each(|warning| output::note(format!("warning: {name}: {warning}")));
    if connect {
        return connection::test(site, &pipe);
    }
    for mistake in site.unusable_passwords(&pipe).0 {
        output::note(format!("warning: {mistake}"));
    }
    Ok(ConnectionTest::default())
}

fn show_test(test: &ConnectionTest) -> Result<()> {
    let mut lines = test.would_take.clone();
    for record in &test.first_records {
        let id = record.id.as_ref().map_or("a record", |id| id.as_str());
        let about = record.reason.as_ref().or(record.title.as_ref());
        let about = about.map(|about| format!(": {about}")).unwrap_or_default();
        lines.push(format!("{id} would be {}{about}", record.state));
    }
    for choices in test.choices.iter().filter(|choices| !choices.offered.is_empty()) {
        let values = choices.offered.iter().take(CHOICES_SHOWN).map(|it| it.value.as_str());
        let more =
            if choices.offered.len() > CHOICES_SHOWN { ", and more (see --json)" } else { "" };
        lines.push(format!(
            "choices for {}: {}{more}",
            choices.key,
            Vec::from_iter(values).join(", ")
        ));
    }
    lines.iter().try_for_each(|line| output::print_line(format!("  {line}")))
}
