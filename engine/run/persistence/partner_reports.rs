//! Puts a report on each delivered file where its sender can read it.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::outcomes::{OutcomeRow, Outcomes};
use crate::{
    disk,
    model::{FileReport, RunId},
    run::{
        context::{RunContext, RunReport},
        delivery::{Delivery, DeliveryState},
    },
    site::Site,
    store::Store,
};

/// Leaves room for the rest within the 255 bytes that a file's name may have.
const MAX_NAME_BYTES: usize = 200;

/// Safe to do twice, which is how a run that was killed here makes up for it.
pub fn report_to_partners(
    context: RunContext,
    report: &RunReport,
    store: &mut Store,
) -> Result<()> {
    for files in report.detail.files.chunk_by(|a, b| a.harvested_by == b.harvested_by) {
        let run = files[0].harvested_by;
        let Some(folder) = reports_folder(run, context, store)? else { continue };
        // Until a delivery is stored, its successes are not yet true.
        let open = store.delivery::<Delivery>(run)?;
        let may_repeat = open.is_some() && report.run.options.quiet;
        if open.is_none_or(|open| matches!(open.state, DeliveryState::Refused { .. })) {
            write_reports(context.site, files, &context.site.root.join(&folder), may_repeat)
                .with_context(|| format!("the partner's reports can't be written to {folder}"))?;
        }
    }
    Ok(())
}

/// That of the pipe that harvested a delivery, which may be another of the source's.
fn reports_folder(run: RunId, context: RunContext, store: &mut Store) -> Result<Option<String>> {
    let folder = match store.run(run)?.filter(|run| run.pipe != context.pipe.name) {
        None => context.pipe.settings.partner_reports.clone(),
        Some(run) => {
            let other = context.site.pipe_settings(&run.pipe).ok();
            other.and_then(|(_, settings)| settings.partner_reports)
        }
    };
    Ok(folder.map(|folder| folder.value))
}

fn write_reports(site: &Site, files: &[FileReport], folder: &Path, may_repeat: bool) -> Result<()> {
    let (mut outcomes, mut names) = (Outcomes::default(), HashSet::default());
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.kept_as.is_some()) {
        let mut name = file.name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
        name.truncate(name.floor_char_boundary(MAX_NAME_BYTES));
        if !names.insert(name.to_lowercase()) {
            name = format!("{name}~{}", index + 1);
        }
        let path = folder.join(format!("{name}.run{}.csv", file.harvested_by));
        fs::create_dir_all(folder)?;
        disk::write_file(&path, |out| {
            let mut lines = Vec::new();
            OutcomeRow::write_header(&mut lines)?;
            outcomes.of_file(site, file, &mut |row| {
                out.write_all(&lines)?;
                lines.clear();
                row.write(&mut lines)
            })?;
            anyhow::Ok(out.write_all(&lines)?)
        })?;
        if may_repeat {
            // The new report is there, whether or not the old can be removed.
            let _ = remove_repeats(folder, &name, &path);
        }
    }
    Ok(())
}

/// A schedule meets a refused file at every turn. Of reports that say the same, the last stays.
fn remove_repeats(folder: &Path, name: &str, latest: &Path) -> Result<()> {
    let (start, said) = (format!("{name}.run"), fs::read(latest)?);
    for entry in fs::read_dir(folder)?.flatten() {
        let (file, path) = (entry.file_name(), entry.path());
        let run = file.to_str().and_then(|file| file.strip_prefix(&start)?.strip_suffix(".csv"));
        let is_earlier = path != latest && run.is_some_and(|run| run.parse::<RunId>().is_ok());
        if is_earlier && fs::read(&path)? == said {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}
