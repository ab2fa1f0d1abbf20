//! Writes the message for a notice.

use anyhow::Result;
use serde::Serialize;

use crate::{
    catalog::{
        deliveries::{self, Tally},
        outcomes::OutcomeRow,
    },
    model::{Counts, PipeName, Run, RunStatus},
    run::notices::{News, Notice},
    site::{Event, Notify, Site},
    store::Store,
};

/// Mail servers commonly refuse more than 10 MB, and an attachment grows by a third.
const MAX_ATTACHMENT_BYTES: usize = 7 << 20;
const MAX_REASONS: usize = 10;

/// As JSON, it is a webhook's body.
#[derive(Serialize)]
pub struct Message {
    pub event: Event,
    pub pipe: PipeName,
    /// One line, with nothing in it that a source wrote. Chat services show this key.
    pub text: String,
    pub details: Vec<String>,
    pub runs: Vec<Run>,
    pub outcomes: Option<Tally>,
    /// A name, and rows in CSV.
    #[serde(skip)]
    pub attachment: Option<(String, Vec<u8>)>,
}

/// The event that a notice is for one entry of `notify`, which gets one message at most.
pub fn event_for(notify: &Notify, notice: &Notice) -> Option<Event> {
    let candidates = match &notice.news {
        News::RunEnded(ended) => {
            let run = &ended.run();
            let is_completed = run.status == RunStatus::Completed;
            vec![
                (Event::Report, deliveries::has_loaded_or_refused(run)),
                (Event::Stopped, !is_completed),
                (Event::LargeChange, run.large_change.is_some()),
                (Event::Warning, run.warning.is_some()),
                (Event::FailedRecords, is_completed && run.counts.failed > 0),
            ]
        }
        News::NotStarted(_) => vec![(Event::Stopped, true)],
        News::Silence { told, reached, .. } => {
            let length = notify.silent_for.map(|length| length.0);
            vec![(
                Event::Silence,
                length.is_some_and(|length| *told < length && length <= *reached),
            )]
        }
        News::DayEnded(_) => vec![(Event::DailyReport, true)],
    };
    candidates
        .into_iter()
        .find(|(event, fits)| *fits && notify.wants(*event))
        .map(|(event, _)| event)
}

fn counts_line(counts: Counts) -> String {
    let named = counts.named().into_iter().filter(|(name, count)| *count > 0 || *name == "read");
    Vec::from_iter(named.map(|(name, count)| format!("{count} {name}"))).join(", ")
}

impl Message {
    /// `None` for a day without deliveries.
    pub fn write(
        site: &Site,
        notice: &Notice,
        event: Event,
        store: &mut Store,
    ) -> Result<Option<Self>> {
        let pipe = &notice.pipe;
        let mut message = Self {
            event,
            pipe: pipe.clone(),
            text: String::new(),
            details: Vec::new(),
            runs: Vec::new(),
            outcomes: None,
            attachment: None,
        };
        match &notice.news {
            News::RunEnded(ended) => {
                let run = &ended.run();
                message.describe_run(run, store)?;
                if event == Event::Report {
                    message.attach_outcomes(site, format!("{pipe}-run-{}.csv", run.id), store);
                }
            }
            News::NotStarted(cause) => {
                message.text = format!("{pipe}: an error in its files keeps it from running");
                message.details.extend(cause.lines().map(str::to_owned));
            }
            News::Silence { since, .. } => {
                let since = since.to_zoned_datetime(site.settings.scheduler.zone());
                message.text = format!(
                    "{pipe}: no records have arrived since {}",
                    since.strftime("%Y-%m-%d %H:%M %Z")
                );
                message
                    .details
                    .push(format!("To see what the source has: bibpipe validate {pipe} --connect"));
            }
            News::DayEnded(day) => {
                message.runs = deliveries::runs_of_day(site, pipe, *day, store)?;
                if message.runs.is_empty() {
                    return Ok(None);
                }
                message.text = format!("{pipe}: report for {day}");
                message.details.push(format!("Deliveries: {}", message.runs.len()));
                message.details.push(format!(
                    "Records: {}",
                    counts_line(deliveries::total_counts(&message.runs))
                ));
                message.attach_outcomes(site, format!("{pipe}-{day}.csv"), store);
            }
        }
        Ok(Some(message))
    }

    fn describe_run(&mut self, run: &Run, store: &mut Store) -> Result<()> {
        let Run { id, pipe, counts, .. } = run;
        self.text = match (run.status, counts.failed) {
            (RunStatus::Completed, _) if let Some(change) = &run.large_change => {
                format!("{pipe}: run {id} completed, and {change}")
            }
            (RunStatus::Completed, _) if let Some(warning) = &run.warning => {
                format!("{pipe}: run {id} completed, with a warning: {}", warning.kind.label())
            }
            (RunStatus::Completed, 0) => format!("{pipe}: run {id} completed"),
            (RunStatus::Completed, failed) => {
                format!(
                    "{pipe}: run {id} completed, and {failed} of {} records failed",
                    counts.read
                )
            }
            (status, _) => format!("{pipe}: run {id} stopped ({status})"),
        };
        self.details.extend(run.cause.clone());
        self.details.extend(run.delivery_note());
        self.details.extend(run.warning.as_ref().map(|warning| warning.text.clone()));
        for harmed in &store.run_detail(*id)?.harmed.0 {
            self.details.push(format!(
                "{} {}, such as {}",
                harmed.count,
                harmed.kind,
                harmed.examples_text()
            ));
        }
        self.details
            .extend((counts.read > 0).then(|| format!("Records: {}", counts_line(*counts))));
        for reason in store.run_detail(*id)?.total(|file| &file.failed).0.iter().take(MAX_REASONS) {
            let (count, examples) = (reason.count, reason.examples_text());
            self.details.push(format!("{count} failed: {} ({examples})", reason.kind));
        }
        // A partner can't act on the site's commands.
        if self.event != Event::Report {
            self.details.extend(run.next_steps.iter().cloned());
            self.details.push(format!("For the whole report: bibpipe report {id}"));
        }
        self.runs.push(run.clone());
        Ok(())
    }

    /// If the rows can't be read, the report is still sent, and says so.
    fn attach_outcomes(&mut self, site: &Site, name: String, store: &mut Store) {
        let mut csv = Vec::new();
        let tally = OutcomeRow::write_header(&mut csv).and_then(|()| {
            deliveries::tally(site, &self.runs, store, |row| match csv.len() {
                ..=MAX_ATTACHMENT_BYTES => row.write(&mut csv),
                _ => Ok(()),
            })
        });
        match tally {
            Err(error) => self.details.push(format!("The list of records is missing: {error}")),
            Ok(tally @ Tally { success, rejection, exception, failure }) => {
                self.outcomes = Some(tally);
                self.details.push(format!(
                    "Outcomes: success {success}, rejection {rejection}, exception {exception}, failure {failure}"
                ));
                if csv.len() <= MAX_ATTACHMENT_BYTES {
                    self.attachment = Some((name, csv));
                } else {
                    self.details.push("The list of records is too long to attach. The API has it, and so has `bibpipe report RUN --records`.".into());
                }
            }
        }
    }
}
