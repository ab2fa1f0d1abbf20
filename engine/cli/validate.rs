use anyhow::Result;
use serde::Serialize;

use super::{Context, Exit, output, report_error};
use crate::{
    model::Mistakes,
    publish::{Crosswalks, Output},
    run,
    site::Site,
};

#[derive(clap::Args)]
pub struct Args {
    /// The pipes to check, by default all
    #[arg(value_name = "PIPE")]
    pipes: Vec<String>,
    /// Also log in to each source, and list what a run would harvest
    #[arg(long)]
    connect: bool,
}

#[derive(Serialize)]
struct Validated<'a> {
    pipe: &'a str,
    ok: bool,
    errors: Vec<String>,
    would_take: Vec<String>,
}

pub fn validate(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut exit =
        site.matching().map_or_else(|mistakes| report_error(&mistakes.into()), |_| Exit::Done);
    if let Err(mistakes) = Crosswalks::load(&site.files()) {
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
        let (would_take, error) = match check(&site, &name, args.connect) {
            Ok(lines) => (lines, None),
            Err(error) => (Vec::new(), Some(error)),
        };
        let errors = error
            .iter()
            .flat_map(|error| Vec::from_iter(format!("{error:#}").lines().map(str::to_owned)));
        let result =
            Validated { pipe: &name, ok: error.is_none(), errors: errors.collect(), would_take };
        if context.json {
            output::json(&result)?;
        } else {
            output::print_line(format!("{name}: {}", if result.ok { "ok" } else { "not ok" }))?;
            result
                .would_take
                .iter()
                .try_for_each(|line| output::print_line(format!("  {line}")))?;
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

fn check(site: &Site, name: &str, connect: bool) -> Result<Vec<String>> {
    let pipe = site.pipe(name)?;
    site.warnings(&pipe)
        .iter()
        .for_each(|warning| output::note(format!("warning: {name}: {warning}")));
    if connect { run::preview_harvest(site, &pipe) } else { Ok(Vec::new()) }
}
