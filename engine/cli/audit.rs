use anyhow::Result;

use super::{Context, Exit, output};
use crate::{model::RunId, store::AuditFilter};

#[derive(clap::Args)]
pub struct Args {
    /// Only what was done to this run
    #[arg(long)]
    run: Option<RunId>,
    /// How many of the latest to list
    #[arg(long, default_value_t = 30)]
    limit: u32,
}

pub fn audit(args: Args, context: &Context) -> Result<Exit> {
    let filter = AuditFilter { run: args.run, ..AuditFilter::default() };
    let entries = context.site()?.store()?.audit_entries(&filter, args.limit)?;
    if context.json {
        entries.iter().try_for_each(output::json)?;
        return Ok(Exit::Done);
    }
    let rows = entries.into_iter().map(|entry| {
        [
            output::time(entry.time),
            entry.user.unwrap_or_default(),
            entry.via.to_string(),
            entry.run.map(|run| run.to_string()).unwrap_or_default(),
            entry.text,
        ]
    });
    output::table(["TIME", "USER", "VIA", "RUN", "ACTION"], rows)?;
    Ok(Exit::Done)
}
