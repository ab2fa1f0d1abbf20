use anyhow::Result;

use super::{Context, Exit, output};
use crate::store::Store;

#[derive(clap::Args)]
pub struct Args {
    /// An empty database: a postgres:// URL, or a new SQLite file
    #[arg(env = "BIBPIPE_NEW_DATABASE", hide_env_values = true)]
    to: String,
}

pub fn move_catalog(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    site.store()?.copy_into(&mut Store::open(&site.database_at(&args.to)?)?)?;
    output::note(
        "The catalog is copied, and the old database is unchanged. Now put the new one under `database:` in bibpipe.yaml.",
    );
    Ok(Exit::Done)
}
