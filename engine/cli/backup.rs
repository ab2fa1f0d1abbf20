use std::{
    fs::{self, File},
    path::PathBuf,
};

use anyhow::{Context as _, Result, ensure};

use super::{Context, Exit, output};
use crate::{disk, model::Mistake};

#[derive(clap::Args)]
pub struct Args {
    /// The file to create. It is a SQLite database, even if the site uses PostgreSQL
    file: PathBuf,
}

pub fn backup(args: Args, context: &Context) -> Result<Exit> {
    let name = args.file.display();
    let file = std::path::absolute(&args.file)?;
    ensure!(
        !file.exists(),
        Mistake::new(format!("{name} exists already")).fix("give the backup a new name")
    );
    let mut store = context.site()?.store()?;
    // The file gets its name only when it is complete.
    let folder = tempfile::tempdir_in(file.parent().unwrap_or(&file))
        .with_context(|| format!("{name} can't be written"))?;
    let copy = folder.path().join("catalog.sqlite");
    store.back_up(&copy)?;
    File::open(&copy)?.sync_all()?;
    fs::rename(&copy, &file)?;
    disk::sync_folder_of(&file)?;
    let bytes = fs::metadata(&file)?.len();
    match context.json {
        true => output::json(&serde_json::json!({ "file": name.to_string(), "bytes": bytes })),
        false => output::print_line(format!("Wrote {name}, {}.", indicatif::DecimalBytes(bytes))),
    }?;
    Ok(Exit::Done)
}
