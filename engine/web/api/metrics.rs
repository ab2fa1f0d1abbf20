//! The site's figures in Prometheus's text format. They come from the catalog, so every service
//! on it gives the same, and a restart resets none.

use std::fmt::Display;

use anyhow::Result;
use axum::{extract::State, http::header, response::IntoResponse};
use strum::VariantArray;

use super::{
    ApiResult, App,
    access::Caller,
    status::{self, ScheduledPipe},
};
use crate::{
    catalog::{access::Access, report, status::SourceStatus},
    model::{Run, RunStatus},
    run::{self, notices::Notice},
    site::Site,
    store::Store,
};

/// The newest runs of a pipe, among which its last ended one is looked for.
const RECENT_RUNS: u32 = 110;

pub async fn metrics(State(app): State<App>, caller: Caller) -> ApiResult<impl IntoResponse> {
    caller.needs_whole_site()?;
    let content_type = [(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")];
    Ok((content_type, app.blocking(page).await?))
}

#[derive(Default)]
struct MetricsText(String);

impl MetricsText {
    fn gauge<V: Display>(
        &mut self,
        name: &str,
        help: &str,
        samples: impl IntoIterator<Item = (String, V)>,
    ) {
        self.0 += &format!("# HELP bibpipe_{name} {help}\n# TYPE bibpipe_{name} gauge\n");
        for (labels, value) in samples {
            self.0 += &format!("bibpipe_{name}{labels} {value}\n");
        }
    }
}

/// A broken pipe's file may have any name.
fn labels(pairs: &[(&str, &str)]) -> String {
    let pairs = pairs.iter().map(|(name, value)| {
        let value = value.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n");
        format!("{name}=\"{value}\"")
    });
    format!("{{{}}}", Vec::from_iter(pairs).join(","))
}

fn page(site: &Site, store: &mut Store) -> Result<String> {
    let (mut page, status) =
        (MetricsText::default(), status::of_site(&Access::whole_site(), site, store)?);
    let version = labels(&[("version", env!("CARGO_PKG_VERSION"))]);
    page.gauge("build_info", "The version of bibpipe.", [(version, 1)]);
    let is_on = u8::from(status.scheduler_enabled);
    page.gauge("scheduler_enabled", "Whether schedules start runs.", [(String::new(), is_on)]);
    let notices = store.notices::<Notice>()?.len();
    page.gauge("notifications_waiting", "Notifications not yet sent.", [(String::new(), notices)]);
    let active =
        store.runs_with_status(UNFINISHED)?.into_iter().map(|run| run::current_status(run, store));
    let active = active.collect::<Result<Vec<_>>>()?;
    let by_status = UNFINISHED.iter().map(|status| {
        (
            labels(&[("status", &status.to_string())]),
            active.iter().filter(|run| run.status == *status).count(),
        )
    });
    page.gauge("runs", "Runs that have not ended.", by_status);
    add_sources(&mut page, &status.sources);
    add_pipes(&mut page, &status.pipes);
    let mut last_runs = Vec::new();
    for last in status.pipes.into_iter().filter_map(|pipe| pipe.status.last_run) {
        let recent = match UNFINISHED.contains(&last.status) {
            true => report::history(Some(&last.pipe), RECENT_RUNS, store)?,
            false => vec![last],
        };
        last_runs.extend(recent.into_iter().find(|run| !UNFINISHED.contains(&run.status)));
    }
    add_last_runs(&mut page, &last_runs);
    Ok(page.0)
}

const UNFINISHED: &[RunStatus] = &run::queue::UNFINISHED;

fn add_sources(page: &mut MetricsText, sources: &[SourceStatus]) {
    let records = sources.iter().flat_map(|of| {
        [
            ("live", of.live),
            ("suppressed", of.suppressed),
            ("deleted", of.deleted),
            ("failed", of.failed),
        ]
        .map(|(state, count)| (labels(&[("source", &of.source), ("state", state)]), count))
    });
    page.gauge("records", "Records of each source.", records);
    let waiting = sources.iter().flat_map(|of| {
        [("dedup", of.awaiting_dedup), ("frbr", of.awaiting_frbr)]
            .map(|(stage, count)| (labels(&[("source", &of.source), ("stage", stage)]), count))
    });
    page.gauge("records_waiting", "Records that wait to be grouped.", waiting);
    let files =
        sources.iter().map(|of| (labels(&[("source", &of.source)]), of.awaiting_ingest.files));
    page.gauge("files_waiting", "Files that are harvested and not loaded.", files);
}

fn add_pipes(page: &mut MetricsText, pipes: &[ScheduledPipe]) {
    let reasons = pipes.iter().flat_map(|ScheduledPipe { status, .. }| {
        status.attention.chunk_by(|a, b| a.kind == b.kind).map(|same| {
            (labels(&[("pipe", &status.pipe), ("kind", &same[0].kind.to_string())]), same.len())
        })
    });
    page.gauge("pipe_attention", "What needs attention about the pipe, by kind.", reasons);
    let mut gauge = |name, help, value: fn(&ScheduledPipe) -> Option<i64>| {
        let sample =
            |pipe: &ScheduledPipe| Some((labels(&[("pipe", &pipe.status.pipe)]), value(pipe)?));
        page.gauge(name, help, pipes.iter().filter_map(sample));
    };
    gauge("pipe_needs_attention", "Whether anything about the pipe needs attention.", |pipe| {
        Some((!pipe.status.attention.is_empty()).into())
    });
    gauge("pipe_valid", "Whether the pipe's YAML is valid.", |pipe| {
        Some(pipe.status.mistakes.is_empty().into())
    });
    gauge(
        "pipe_last_success_timestamp_seconds",
        "When it last completed a run that harvests, or one of the pipe's own type.",
        |pipe| Some(pipe.status.last_success?.as_second()),
    );
    gauge(
        "pipe_next_run_timestamp_seconds",
        "When it is due. In the past if it is held up.",
        |pipe| Some(pipe.next_run?.as_second()),
    );
}

fn add_last_runs(page: &mut MetricsText, runs: &[Run]) {
    let statuses = runs.iter().flat_map(|run| {
        RunStatus::VARIANTS.iter().filter(|status| !UNFINISHED.contains(status)).map(|status| {
            (
                labels(&[("pipe", &run.pipe), ("status", &status.to_string())]),
                u8::from(run.status == *status),
            )
        })
    });
    page.gauge("pipe_last_run_status", "1 for the way that its last run ended.", statuses);
    let seconds = runs.iter().map(|run| (labels(&[("pipe", &run.pipe)]), run.seconds()));
    page.gauge(
        "pipe_last_run_duration_seconds",
        "How long its last run took, not counting pauses.",
        seconds,
    );
    let counts = runs.iter().flat_map(|run| {
        run.counts
            .named()
            .map(|(outcome, count)| (labels(&[("pipe", &run.pipe), ("outcome", outcome)]), count))
    });
    page.gauge("pipe_last_run_records", "That run's counts.", counts);
}
