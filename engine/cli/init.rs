use std::path::PathBuf;

use anyhow::Result;

use super::{Context, Exit, output};
use crate::catalog::starter;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write it, by default the current folder
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn init(args: Args, context: &Context) -> Result<Exit> {
    let folder = args.folder.as_ref().unwrap_or(&context.site);
    let files = starter::write_site(folder)?;
    if context.json {
        output::json(&serde_json::json!({ "site": folder.to_string_lossy(), "files": files }))?;
    } else {
        let place =
            if folder.as_os_str() == "." { "this folder".into() } else { folder.to_string_lossy() };
        output::print_line(format!(
            "Wrote a site in {place}, with two sample pipes in pipes/.\nIn that folder, try: bibpipe run --all"
        ))?;
    }
    Ok(Exit::Done)
}
