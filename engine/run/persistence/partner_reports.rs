//! Puts a report on each delivered file where its sender can read it.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use foldhash::HashSet;

use super::outcomes::{OutcomeRow, Outcomes};
use crate::{
    disk,
    harvest::Uploader,
    model::{FileReport, RunId, Stop},
    net::Monitor,
    run::{
        context::{RunContext, RunReport},
        delivery::{Delivery, DeliveryState},
    },
    site::{ReportFolder, Site},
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
            let failed = format!("the partner's reports can't be written to {}", folder.describe());
            write_reports(context, files, folder, may_repeat).context(failed)?;
        }
    }
    Ok(())
}

/// That of the pipe that harvested a delivery, which may be another of the source's.
fn reports_folder(
    run: RunId,
    context: RunContext,
    store: &mut Store,
) -> Result<Option<ReportFolder>> {
    let setting = match store.run(run)?.filter(|run| run.pipe != context.pipe.name) {
        None => context.pipe.settings.partner_reports.clone(),
        Some(run) => {
            let other = context.site.pipe_settings(&run.pipe).ok();
            other.and_then(|(_, settings)| settings.partner_reports)
        }
    };
    Ok(setting.map(|node| ReportFolder::load(&node, &context.site.root)).transpose()?)
}

enum Target {
    Local(PathBuf),
    Remote(Box<Uploader>),
}

/// A run that is asked to stop still reports, but waits for no server.
impl Monitor for RunContext<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.monitor.check()
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.monitor.wait_listener().tell(reason, length);
    }
}

/// With `may_repeat`, only the last stays of the reports that say the same, as a schedule meets a
/// refused file at every turn.
fn write_reports(
    mut context: RunContext,
    files: &[FileReport],
    folder: ReportFolder,
    may_repeat: bool,
) -> Result<()> {
    let site = context.site;
    let mut target = match folder {
        ReportFolder::Local(path) => Target::Local(site.root.join(path)),
        ReportFolder::Remote(destination) => Target::Remote(Box::new(destination.open()?)),
    };
    let (mut outcomes, mut stems) = (Outcomes::default(), HashSet::default());
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.kept_as.is_some()) {
        let mut stem = file.name.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "_");
        stem.truncate(stem.floor_char_boundary(MAX_NAME_BYTES));
        if !stems.insert(stem.to_lowercase()) {
            stem = format!("{stem}~{}", index + 1);
        }
        let (start, name) = (format!("{stem}.run"), format!("{stem}.run{}.csv", file.harvested_by));
        let is_earlier = |other: &str| {
            let run = other.strip_prefix(&start).and_then(|rest| rest.strip_suffix(".csv"));
            other != name && run.is_some_and(|run| run.parse::<RunId>().is_ok())
        };
        let mut write = |out: &mut dyn Write| write_rows(site, file, &mut outcomes, out);
        // The new report is there, whether or not the old can be removed.
        match &mut target {
            Target::Local(folder) => {
                fs::create_dir_all(&folder)?;
                disk::write_file(&folder.join(&name), write)?;
                if may_repeat {
                    let _ = remove_copies(folder, &is_earlier, &name);
                }
            }
            Target::Remote(uploader) => {
                let mut content = Vec::new();
                write(&mut content)?;
                uploader.put(&name, &content, &mut context)?;
                if may_repeat {
                    let _ = uploader.remove_copies(&is_earlier, &content);
                }
            }
        }
    }
    Ok(())
}

fn write_rows(
    site: &Site,
    file: &FileReport,
    outcomes: &mut Outcomes,
    out: &mut dyn Write,
) -> Result<()> {
    let mut lines = Vec::new();
    OutcomeRow::write_header(&mut lines)?;
    outcomes.of_file(site, file, &mut |row| {
        out.write_all(&lines)?;
        lines.clear();
        row.write(&mut lines)
    })?;
    Ok(out.write_all(&lines)?)
}

fn remove_copies(folder: &Path, chosen: &dyn Fn(&str) -> bool, latest: &str) -> Result<()> {
    let content = fs::read(folder.join(latest))?;
    for entry in fs::read_dir(folder)?.flatten() {
        if entry.file_name().to_str().is_some_and(chosen) && fs::read(entry.path())? == content {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
