use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line},
    progress::Terminal,
    summary,
};
use crate::{
    model::RunId,
    run::{self, kept_files::unknown_folders},
};

#[derive(clap::Args)]
pub struct Args {
    /// The number of the run whose folder is to be loaded. Without it, the folders are listed
    run: Option<RunId>,
}

pub fn recover(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    if let Some(id) = args.run {
        let name = format!("run {id}");
        let run = Terminal::new()?.watching(&name, |observer| run::recover(&site, id, observer))?;
        return summary::print_runs(&[run], context);
    }
    let folders = unknown_folders(&site, &mut site.store()?)?;
    for folder in &folders {
        if context.json {
            output::json(folder)?;
        } else {
            let pipe = folder.pipe.as_deref().unwrap_or("an unknown pipe");
            let files = counted(folder.files.len() as u64, "file");
            print_line(format!(
                "Run {} of {pipe} kept {files}; {}",
                folder.run,
                folder.next_step()
            ))?;
        }
    }
    if folders.is_empty() && !context.json {
        print_line("The catalog has loaded all the files that are kept.")?;
    }
    Ok(Exit::Done)
}
