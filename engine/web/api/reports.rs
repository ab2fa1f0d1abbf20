//! What became of each record and item: of one run, or of a pipe's whole day.

use anyhow::{Result, ensure};
use axum::{
    Json,
    extract::{Path, Query, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

use super::{ApiResult, App, Problem, access::Caller};
use crate::{
    catalog::{
        deliveries::{self, Tally},
        outcomes::OutcomeRow,
    },
    model::{Counts, PipeName, Run, RunId},
    run::RunFolder,
    site::{Permission, Site},
    store::Store,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Params {
    #[serde(default)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Format {
    #[default]
    Json,
    Csv,
}

#[derive(Serialize)]
pub struct RunOutcomes {
    #[serde(flatten)]
    run: Run,
    outcomes: Tally,
    records: Vec<Box<RawValue>>,
}

impl RunOutcomes {
    pub fn of(site: &Site, run: Run, store: &mut Store) -> Result<Self> {
        let mut records = Vec::new();
        let outcomes = tally(site, std::slice::from_ref(&run), store, |row| {
            records.push(to_raw_value(&row)?);
            Ok(())
        })?;
        Ok(Self { run, outcomes, records })
    }
}

#[derive(Serialize)]
struct DayReport {
    pipe: PipeName,
    day: Date,
    counts: Counts,
    outcomes: Tally,
    runs: Vec<Run>,
}

fn tally(
    site: &Site,
    runs: &[Run],
    store: &mut Store,
    visit: impl FnMut(OutcomeRow) -> Result<()>,
) -> Result<Tally> {
    for run in runs {
        let files = store.run_detail(run.id)?.files;
        let days = site.settings.keep_files_days;
        for files in files.chunk_by(|a, b| a.harvested_by == b.harvested_by) {
            ensure!(
                RunFolder::of(site, files[0].harvested_by)?.exists()?,
                Problem::new(
                    StatusCode::GONE,
                    format!("the outcomes of run {} were kept for {days} days", run.id)
                )
            );
        }
    }
    deliveries::tally(site, runs, store, visit)
}

fn csv(site: &Site, runs: &[Run], name: &str, store: &mut Store) -> Result<Response> {
    let mut csv = Vec::new();
    OutcomeRow::write_header(&mut csv)?;
    tally(site, runs, store, |row| row.write(&mut csv))?;
    let headers = [
        (header::CONTENT_TYPE, "text/csv; charset=utf-8".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}.csv\"")),
    ];
    Ok((headers, csv).into_response())
}

pub async fn outcomes(
    State(app): State<App>,
    caller: Caller,
    Path(id): Path<RunId>,
    Query(params): Query<Params>,
) -> ApiResult<Response> {
    let response = app.blocking(move |site, store| {
        let run = caller.run(Permission::Read, id, store)?;
        let name = format!("{}-run-{id}", run.pipe);
        match params.format {
            Format::Json => Ok(Json(RunOutcomes::of(site, run, store)?).into_response()),
            Format::Csv => csv(site, &[run], &name, store),
        }
    });
    Ok(response.await?)
}

pub async fn day(
    State(app): State<App>,
    caller: Caller,
    Path((pipe, day)): Path<(String, String)>,
    Query(params): Query<Params>,
) -> ApiResult<Response> {
    let day = day.parse().ok().filter(|day: &Date| (1970..9000).contains(&day.year()));
    let day = day.ok_or(Problem::bad_request("write the day as 2026-03-31"))?;
    let response = app.blocking(move |site, store| {
        let pipe = caller.pipe(Permission::Read, &pipe, site)?;
        let mut runs = deliveries::runs_of_day(site, &pipe, day, store)?;
        runs.retain(|run| caller.access.owns_run(run));
        if params.format == Format::Csv {
            return csv(site, &runs, &format!("{pipe}-{day}"), store);
        }
        let (counts, outcomes) =
            (deliveries::total_counts(&runs), tally(site, &runs, store, |_| Ok(()))?);
        Ok(Json(DayReport { pipe, day, counts, outcomes, runs }).into_response())
    });
    Ok(response.await?)
}
