use anyhow::Result;

use super::{
    Context, Exit,
    output::{self, counted, print_line},
};
use crate::{catalog::sharing, site::OnConflict};

#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Also replace files that another machine has changed in the meantime
    #[arg(long)]
    force: bool,
    /// Take the shared files instead. This machine's are put in var/discarded
    #[arg(long)]
    discard: bool,
    /// Stop sharing, and fetch the runs' files, so that the site can go without `run_files`
    #[arg(long)]
    stop: bool,
}

pub fn share(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let store = &mut site.store()?;
    if args.stop {
        sharing::stop(&site, store)?;
        output::note(
            "The site's files are no longer shared. Now take `run_files` out of bibpipe.yaml, and restart any service.",
        );
        return Ok(Exit::Done);
    }
    let (files, done) = if args.discard {
        let (files, folder) = site.discard_files(store)?;
        let count = counted(files.len() as u64, "file");
        (files, format!("Discarded the edits to {count}. This machine's versions are in {folder}."))
    } else {
        let on_conflict = if args.force { OnConflict::Overwrite } else { OnConflict::Refuse };
        let files = sharing::share(&site, on_conflict, store)?;
        let count = counted(files.len() as u64, "file");
        (files, format!("Shared {count}."))
    };
    if context.json {
        files.iter().try_for_each(output::json)?;
    } else if files.is_empty() {
        print_line("This machine has the shared files.")?;
    } else {
        files.iter().map(ToString::to_string).chain([done]).try_for_each(print_line)?;
    }
    Ok(Exit::Done)
}
