use anyhow::Result;
use serde_json::json;

use super::{Context, Exit, output};
use crate::{model::SourceCode, site::Ownership};

#[derive(clap::Args)]
pub struct Args {
    /// The source's code
    source: SourceCode,
}

pub fn transfer(Args { source }: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let to = Ownership::transfer(&site, &source, &mut site.store()?)?;
    match context.json {
        true => output::json(&json!({"source": source, "to": to})),
        false => output::print_line(format!("Transferred source {source} and its runs to {to}.")),
    }?;
    Ok(Exit::Done)
}
