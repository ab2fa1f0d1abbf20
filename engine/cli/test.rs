use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line},
};
use crate::{catalog::rule_tests, model::Mistakes};

#[derive(clap::Args)]
pub struct Args {
    /// The rule sets to test. The default is the site's own, or the built-in ones if it has none
    #[arg(value_name = "SET")]
    sets: Vec<String>,
}

pub fn test(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let sets = if args.sets.is_empty() { rule_tests::default_sets(&site) } else { args.sets };
    let mut mistakes = Mistakes::default();
    let results = Vec::from_iter(
        sets.iter().filter_map(|set| mistakes.keep(rule_tests::run(&site, set))).flatten(),
    );
    let results = mistakes.or(results)?;
    let failed = results.iter().filter(|result| !result.passed).count();
    for result in &results {
        if context.json {
            output::json(result)?;
            continue;
        }
        print_line(format!(
            "{}  {}: {}",
            if result.passed { "ok    " } else { "FAILED" },
            result.set,
            result.name
        ))?;
        result.faults.iter().try_for_each(|fault| print_line(format!("        {fault}")))?;
    }
    match results.len() {
        0 => output::note(format!("There are no `tests:` in {}.", sets.join(", "))),
        _ if context.json => {}
        all => print_line(format!(
            "\n{}: {} passed, {failed} failed",
            counted(all as u64, "test"),
            all - failed
        ))?,
    }
    Ok(if failed == 0 { Exit::Done } else { Exit::Stopped })
}
