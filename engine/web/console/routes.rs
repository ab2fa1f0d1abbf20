//! The console's routes, each with the lowest role that may use it.

use anyhow::Result;

use super::{
    audit, context::RequestContext, control, define, explain, failed, headings, history, inspect,
    overlap, pipes, records, reply::Reply, review, rules, runs, search, sign_in, sources, transfer,
    undo,
};
use crate::site::Role::{self, Administrator, Operator, Viewer};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HttpMethod {
    Get,
    /// Must come from one of the console's own forms.
    Post,
}

#[derive(Clone, Copy)]
pub struct Route {
    pub method: HttpMethod,
    pub path: &'static str,
    /// `None` if the route needs no sign-in.
    pub role: Option<Role>,
    pub handler: Handler,
    /// Whether its form may bring a file.
    pub takes_file: bool,
}

type Handler = fn(&mut RequestContext) -> Result<Reply>;

const fn get(path: &'static str, role: Role, handler: Handler) -> Route {
    Route { method: HttpMethod::Get, path, role: Some(role), handler, takes_file: false }
}

const fn post(path: &'static str, role: Role, handler: Handler) -> Route {
    Route { method: HttpMethod::Post, ..get(path, role, handler) }
}

pub const ROUTES: &[Route] = &[
    Route { role: None, ..get("/sign-in", Viewer, sign_in::form) },
    Route { role: None, ..post("/sign-in", Viewer, sign_in::sign_in) },
    post("/sign-out", Viewer, sign_in::sign_out),
    get("/", Viewer, pipes::list),
    get("/pipes/{pipe}", Viewer, pipes::one),
    post("/pipes/{pipe}/run", Operator, control::start),
    get("/pipes/{pipe}/failed", Viewer, failed::list),
    get("/pipes/{pipe}/failed/download", Viewer, failed::download),
    post("/pipes/{pipe}/retry", Operator, control::retry),
    post("/pipes/{pipe}/failed/dismiss", Operator, failed::dismiss),
    get("/define", Administrator, define::form::show),
    post("/define", Administrator, define::form::submit),
    get("/pipes/{pipe}/edit", Administrator, define::form::show),
    post("/pipes/{pipe}/edit", Administrator, define::form::submit),
    get("/pipes/{pipe}/yaml", Administrator, define::text::show),
    post("/pipes/{pipe}/yaml", Administrator, define::text::submit),
    get("/pipes/{pipe}/delete", Administrator, define::delete::ask),
    post("/pipes/{pipe}/delete", Administrator, define::delete::delete),
    get("/runs/{run}", Viewer, runs::show),
    get("/runs/{run}/report.csv", Viewer, runs::report_csv),
    get("/runs/{run}/files/{file}", Viewer, runs::harvested_file),
    post("/runs/{run}/suspend", Operator, control::suspend),
    post("/runs/{run}/resume", Operator, control::resume),
    post("/runs/{run}/terminate", Operator, control::terminate),
    post("/runs/{run}/dismiss", Operator, control::dismiss),
    get("/runs/{run}/undo", Operator, undo::ask),
    post("/runs/{run}/undo", Operator, undo::undo),
    get("/sources", Viewer, sources::list),
    get("/sources/{source}", Viewer, sources::records),
    get("/sources/{source}/headings", Viewer, headings::show),
    get("/sources/{source}/headings.csv", Viewer, headings::download),
    post("/sources/{source}/delete", Operator, control::delete_source),
    post("/sources/{source}/transfer", Administrator, transfer::transfer),
    get("/audit", Administrator, audit::show),
    get("/catalog", Viewer, search::search),
    get("/record", Viewer, records::show),
    get("/overlap", Viewer, overlap::show),
    get("/overlap/list", Viewer, overlap::list),
    get("/overlap/list.csv", Viewer, overlap::download),
    post("/record/purge", Administrator, history::purge),
    get("/explain", Viewer, explain::show),
    get("/overrule", Administrator, review::decisions::preview),
    post("/overrule", Administrator, review::decisions::save),
    get("/review", Viewer, review::queue::show),
    post("/review", Administrator, review::queue::answer),
    get("/review/decisions", Viewer, review::decisions::list),
    post("/review/withdraw", Administrator, review::decisions::withdraw),
    post("/review/apply", Operator, review::decisions::apply),
    get("/review/accuracy", Viewer, review::accuracy::show),
    post("/review/accuracy", Viewer, review::accuracy::measure),
    get("/review/sample.csv", Viewer, review::accuracy::download_sample),
    get("/inspect", Viewer, inspect::show),
    Route { takes_file: true, ..post("/inspect", Viewer, inspect::upload) },
    post("/inspect/submit", Operator, inspect::submit),
    get("/runs/{run}/inspect", Viewer, inspect::run),
    get("/sources/{source}/inspect", Viewer, inspect::source),
    get("/rules", Viewer, rules::try_rules),
    post("/rules", Viewer, rules::try_rules),
];
