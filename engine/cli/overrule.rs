use anyhow::Result;

use super::{
    Context, Exit, named,
    output::{self, print_line},
};
use crate::{catalog::review, matching::DecisionKind, model::Level};

#[derive(clap::Args)]
pub struct Args {
    /// together, apart or alone
    #[arg(value_parser = named::<DecisionKind>)]
    ruling: DecisionKind,
    /// The records, such as north.123 south.77
    #[arg(required = true)]
    ids: Vec<String>,
    /// Apply to works (FRBR) instead of duplicates
    #[arg(long, alias = "frbr")]
    works: bool,
    /// Your reason, saved in the overrides file
    #[arg(long)]
    note: Option<String>,
}

pub fn overrule(args: Args, context: &Context) -> Result<Exit> {
    let level = if args.works { Level::Frbr } else { Level::Dedup };
    let file =
        review::decide(&context.site()?, level, args.ruling, &args.ids, args.note.as_deref())?;
    match context.json {
        true => output::json(&serde_json::json!({ "file": file })),
        false => print_line(format!(
            "Saved the override in {file}. The next run that reaches {level} applies it."
        )),
    }?;
    Ok(Exit::Done)
}
