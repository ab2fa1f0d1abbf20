//! The history of runs, and the full report of one.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::{
    model::{Counts, FileReport, Findings, PipeName, Run, RunDetail, RunId, spreadsheet},
    run::{self, RunFolder, harvested_name},
    site::Site,
    store::Store,
};

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub run: Run,
    #[serde(flatten)]
    pub detail: RunDetail,
}

/// Newest first.
pub fn history(pipe: Option<&PipeName>, limit: u32, store: &mut Store) -> Result<Vec<Run>> {
    let runs = store.runs(pipe, limit.into())?;
    runs.into_iter().map(|run| run::current_status(run, store)).collect()
}

pub fn report(id: RunId, store: &mut Store) -> Result<Report> {
    let id = store.follow_run(id)?;
    let run = run::current_status(store.known_run(id)?, store)?;
    let mut detail = store.run_detail(id)?;
    detail.limit_to_stored(&run);
    Ok(Report { run, detail })
}

/// Finds a report's harvested files, for as long as they are kept.
pub struct KeptFiles<'a> {
    site: &'a Site,
    /// That of the last file, as a run's files come together. `None` once it can't be reached.
    folder: Option<(RunId, Option<RunFolder<'a>>)>,
}

impl<'a> KeptFiles<'a> {
    pub fn of(site: &'a Site) -> Self {
        Self { site, folder: None }
    }

    /// Where the file is. A report is still shown while the bucket can't be reached.
    pub fn place(&mut self, file: &FileReport) -> Option<String> {
        let (run, name) = (file.harvested_by, harvested_name(file.kept_as.as_ref()?));
        self.folder.take_if(|(last, _)| *last != run);
        let (_, folder) =
            self.folder.get_or_insert_with(|| (run, RunFolder::of(self.site, run).ok()));
        let mut reached = folder.take()?;
        let place = reached.has(&name).ok()?.then(|| reached.describe(&name));
        *folder = Some(reached);
        place
    }

    /// Where the file can be read on this machine.
    pub fn fetch(&self, file: &FileReport) -> Result<Option<PathBuf>> {
        let Some(kept_as) = &file.kept_as else { return Ok(None) };
        RunFolder::of(self.site, file.harvested_by)?.fetch(&harvested_name(kept_as))
    }
}

impl Report {
    /// One row for each count and each kind of finding, of each file and then of the whole run.
    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut csv = Vec::new();
        spreadsheet::write_row(&mut csv, ["run", "file", "about", "kind", "count", "examples"])?;
        for file in &self.detail.files {
            if let Some(damage) = &file.damage {
                let kind = if file.unsupported { "unsupported" } else { "damage" };
                self.row(&mut csv, [&file.name, kind, damage, "1", ""])?;
            }
            self.count_rows(&mut csv, &file.name, "count", file.counts)?;
            for (about, findings) in
                [("failed", &file.failed), ("skipped", &file.skipped), ("warning", &file.warnings)]
            {
                self.finding_rows(&mut csv, &file.name, about, findings)?;
            }
        }
        let totals = [
            ("count", Some(self.run.counts)),
            ("would have", self.run.would_have),
            ("still to store", self.run.still_to_store),
        ];
        for (about, counts) in totals {
            counts.map(|counts| self.count_rows(&mut csv, "", about, counts)).transpose()?;
        }
        self.finding_rows(&mut csv, "", "warning", &self.detail.warnings)?;
        self.finding_rows(&mut csv, "", "large change", &self.detail.harmed)?;
        for (name, field) in &self.detail.fields.0 {
            let counts =
                [("gained", field.gained), ("lost", field.lost), ("altered", field.altered)];
            for (about, count) in counts.into_iter().filter(|(_, count)| *count > 0) {
                self.row(&mut csv, ["", about, name, &count.to_string(), ""])?;
            }
        }
        Ok(csv)
    }

    fn row(&self, csv: &mut Vec<u8>, cells: [&str; 5]) -> Result<()> {
        Ok(spreadsheet::write_row(
            csv,
            [self.run.id.to_string().as_str()].into_iter().chain(cells),
        )?)
    }

    fn count_rows(&self, csv: &mut Vec<u8>, file: &str, about: &str, counts: Counts) -> Result<()> {
        counts.named().iter().try_for_each(|(kind, count)| {
            self.row(csv, [file, about, kind, &count.to_string(), ""])
        })
    }

    fn finding_rows(
        &self,
        csv: &mut Vec<u8>,
        file: &str,
        about: &str,
        findings: &Findings,
    ) -> Result<()> {
        findings.0.iter().try_for_each(|finding| {
            self.row(
                csv,
                [file, about, &finding.kind, &finding.count.to_string(), &finding.examples_text()],
            )
        })
    }
}
