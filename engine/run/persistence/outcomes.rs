//! What became of each record and item of a validated delivery. It outlives the spool.

use std::{
    fs::File,
    io::{self, BufReader, ErrorKind, Read, Seek, Write},
    path::Path,
};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{
    entry::{Action, Entry, Provenance, SkipReason},
    validate::Verdict,
};
use crate::{
    disk,
    formats::Position,
    model::{FileReport, Outcome, PartnerOutcome, RunId, spreadsheet},
    run::RunFolder,
    site::Site,
};

/// In the folder of the run that harvested the delivery. It holds pages, each after its length.
pub const FILE: &str = "outcomes";
const NOT_WRITTEN: &str = "the records' outcomes can't be written";

/// One record or item of a delivered file. A row with no position is about the whole file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct OutcomeRow {
    pub file: String,
    pub position: String,
    /// The id that the record was sent with.
    pub record: String,
    /// The item's barcode or other key.
    pub item: Option<String>,
    pub outcome: PartnerOutcome,
    /// How the run counted the record. A refused delivery has none.
    pub counted_as: Option<Outcome>,
    pub reason: String,
}

impl OutcomeRow {
    pub fn write_header(csv: &mut Vec<u8>) -> Result<()> {
        let names = ["file", "position", "record", "item", "outcome", "counted_as", "reason"];
        Ok(spreadsheet::write_row(csv, names)?)
    }

    pub fn write(&self, csv: &mut Vec<u8>) -> Result<()> {
        let Self { file, position, record, reason, .. } = self;
        let item = self.item.as_deref().unwrap_or_default();
        let counted_as = self.counted_as.map(|outcome| outcome.to_string()).unwrap_or_default();
        let cells: [&str; 7] =
            [file, position, record, item, self.outcome.into(), &counted_as, reason];
        Ok(spreadsheet::write_row(csv, cells)?)
    }
}

/// The first page.
#[derive(Serialize, Deserialize)]
struct Head {
    refusal: Option<String>,
    /// For each part of the delivery, its name in the run's folder.
    parts: Vec<String>,
}

/// Each later page is a part's number and some of its lines.
#[derive(Serialize, Deserialize)]
struct Line {
    position: Option<Position>,
    id: Option<String>,
    counted_as: Outcome,
    /// Empty for a plain success.
    remarks: Vec<Remark>,
}

#[derive(Serialize, Deserialize)]
struct Remark {
    item: Option<String>,
    outcome: PartnerOutcome,
    reason: String,
}

fn part_name(file: &FileReport) -> &String {
    file.kept_as.as_ref().unwrap_or(&file.name)
}

/// The pages of lines, which wait in a temporary file for the verdict that heads them.
pub struct OutcomePages(File);

impl OutcomePages {
    pub fn in_folder(folder: &Path) -> Result<Self> {
        tempfile::tempfile_in(folder).map(Self).context(NOT_WRITTEN)
    }

    /// Each entry comes with whether it is superseded.
    pub fn add(&mut self, part: usize, entries: impl Iterator<Item = (Entry, bool)>) -> Result<()> {
        let lines = Vec::from_iter(entries.map(|(entry, superseded)| line(entry, superseded)));
        write_page(&mut self.0, &(part, lines)).context(NOT_WRITTEN)
    }

    /// Writes them wholly or not at all, in place of those of an earlier verdict.
    pub fn keep(mut self, kept: &mut RunFolder, verdict: &Verdict) -> Result<()> {
        let head = Head {
            refusal: verdict.refusal.as_ref().map(ToString::to_string),
            parts: verdict.files.iter().map(|file| part_name(file).clone()).collect(),
        };
        let written = disk::write_file(&kept.path().join(FILE), |out| {
            write_page(out, &head)?;
            self.0.rewind()?;
            anyhow::Ok(io::copy(&mut self.0, out)?)
        });
        written.and_then(|_| kept.keep(FILE)).context(NOT_WRITTEN)
    }
}

fn write_page(out: &mut dyn Write, page: &impl Serialize) -> Result<()> {
    let page = postcard::to_stdvec(page)?;
    Ok(out.write_all(&[&(page.len() as u64).to_le_bytes(), &page[..]].concat())?)
}

fn line(entry: Entry, superseded: bool) -> Line {
    let (counted_as, skipped) = (entry.outcome(superseded), entry.skip_reason(superseded));
    let Entry { provenance, id, action, intake, .. } = entry;
    let intake = intake.map(|intake| *intake).unwrap_or_default();
    let remarks = intake.remarks.into_iter().map(|remark| Remark {
        item: remark.item,
        outcome: remark.outcome,
        reason: remark.reason.to_string(),
    });
    let (mut items, mut own): (Vec<_>, Vec<_>) = remarks.partition(|remark| remark.item.is_some());
    let whole = |outcome, reason| vec![Remark { item: None, outcome, reason }];
    match (action, skipped) {
        (Action::Fail { reason, .. }, _) => {
            own = whole(PartnerOutcome::Failure, reason.to_string())
        }
        // A later version has taken in its items.
        (_, Some(SkipReason::Superseded)) if !items.is_empty() => {}
        (Action::Skip { detail, .. }, Some(skip)) if !detail.is_empty() => {
            own = whole(skip.partner_outcome(), format!("{}: {detail}", <&str>::from(skip)));
        }
        (_, Some(skip)) => own = whole(skip.partner_outcome(), <&str>::from(skip).to_owned()),
        (_, None) => {}
    }
    if items.is_empty() && !own.is_empty() {
        items.push(Remark { item: None, outcome: PartnerOutcome::Success, reason: String::new() });
    }
    // What is said of a record holds for those of its items that were taken.
    for item in items.iter_mut().filter(|item| item.outcome <= PartnerOutcome::Rejection) {
        for remark in &own {
            if remark.outcome > PartnerOutcome::Rejection {
                item.reason.clear();
            }
            item.outcome = item.outcome.max(remark.outcome);
            item.reason.extend((!item.reason.is_empty()).then_some("; "));
            item.reason.push_str(&remark.reason);
        }
    }
    let position = match provenance {
        Provenance::File(position) => Some(position),
        Provenance::Stored | Provenance::Retried(_) | Provenance::Restored(_) => None,
    };
    Line { position, id: intake.sent_as.or(id), counted_as, remarks: items }
}

/// Reads a delivery's outcomes, file by file in their order.
struct Reader {
    file: BufReader<File>,
    head: Head,
    page: Option<(usize, Vec<Line>)>,
}

fn next_page<T: for<'a> Deserialize<'a>>(file: &mut BufReader<File>) -> Result<Option<T>> {
    let (mut length, mut page) = ([0; 8], Vec::new());
    match file.read_exact(&mut length) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(None),
        result => result?,
    }
    file.take(u64::from_le_bytes(length)).read_to_end(&mut page)?;
    Ok(Some(postcard::from_bytes(&page)?))
}

impl Reader {
    fn open(site: &Site, run: RunId) -> Result<Self> {
        let path = RunFolder::of(site, run)?.fetch(FILE)?.context("they are no longer there")?;
        let mut file = BufReader::new(File::open(path)?);
        let head = next_page(&mut file)?.context("the file is empty")?;
        Ok(Self { page: next_page(&mut file)?, file, head })
    }

    fn rows(
        &mut self,
        report: &FileReport,
        visit: &mut dyn FnMut(OutcomeRow) -> Result<()>,
    ) -> Result<()> {
        let Some(part) = self.head.parts.iter().position(|name| name == part_name(report)) else {
            return Ok(());
        };
        let file = || report.name.clone();
        if let Some(refusal) = &self.head.refusal {
            visit(OutcomeRow {
                file: file(),
                position: String::new(),
                record: String::new(),
                item: None,
                outcome: PartnerOutcome::Failure,
                counted_as: None,
                reason: format!("nothing was loaded, as the delivery was refused: {refusal}"),
            })?;
        }
        let is_loaded = self.head.refusal.is_none();
        while let Some((number, lines)) = self.page.take_if(|(number, _)| *number <= part) {
            self.page = next_page(&mut self.file)?;
            for mut line in lines.into_iter().filter(|_| number == part) {
                if line.remarks.is_empty() {
                    let reason = String::new();
                    line.remarks.push(Remark {
                        item: None,
                        outcome: PartnerOutcome::Success,
                        reason,
                    });
                }
                for Remark { item, outcome, reason } in line.remarks {
                    let stands = is_loaded || outcome > PartnerOutcome::Rejection;
                    visit(OutcomeRow {
                        file: file(),
                        position: line.position.iter().map(Position::to_string).collect(),
                        record: line.id.clone().unwrap_or_default(),
                        item,
                        outcome: if stands { outcome } else { PartnerOutcome::Failure },
                        counted_as: is_loaded.then_some(line.counted_as),
                        reason: if stands { reason } else { "its delivery was refused".into() },
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// Gives the rows of some of a run's files, which must be in the order of its report.
#[derive(Default)]
pub struct Outcomes {
    reader: Option<(RunId, Reader)>,
}

impl Outcomes {
    pub fn of_file(
        &mut self,
        site: &Site,
        file: &FileReport,
        visit: &mut dyn FnMut(OutcomeRow) -> Result<()>,
    ) -> Result<()> {
        let run = file.harvested_by;
        let reader = match self.reader.take().filter(|(open, _)| *open == run) {
            Some((_, reader)) => reader,
            None => Reader::open(site, run).with_context(|| {
                let days = site.settings.keep_files_days;
                format!("the outcomes of run {run}, which are kept {days} days, can't be read")
            })?,
        };
        self.reader.insert((run, reader)).1.rows(file, visit)
    }
}
