//! What PostgreSQL does to connections, and what it can't be asked.

use std::{thread, time::Duration};

use diesel::{connection::SimpleConnection, prelude::*, sql_types::BigInt};

use super::{books, eventually, server::Server, stand_ins::StandIn};
use crate::support::{Site, empty_postgres};

fn site_on(url: &str) -> Site {
    let site = Site::new();
    site.write("bibpipe.yaml", format!("database: {url}"));
    site
}

#[test]
#[ignore = "needs PostgreSQL"]
fn connections_that_were_cut_while_idle_fail_no_request() {
    let name = format!("cut_{}", fastrand::u64(..));
    let site = site_on(&format!("{}&application_name={name}", empty_postgres()));
    let server = Server::start(&site);
    thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(|| server.get("/health").is(200)))));
    let cut = format!(
        "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = '{name}'"
    );
    PgConnection::establish(&empty_postgres()).unwrap().batch_execute(&cut).unwrap();
    server.get("/health").is(200);
    server.get("/api/status").is(200);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_servers_time_limits_end_no_run() {
    let limits = "%20-cidle_session_timeout%3D500%20-cidle_in_transaction_session_timeout%3D500";
    let site = site_on(&(empty_postgres() + limits));
    let source = StandIn::slow_source(&site, "slow", "");
    let pipe = std::fs::read_to_string(site.path("pipes/slow.yaml")).unwrap();
    site.write("pipes/slow.yaml", pipe.replace("{method", "{pause: 1500ms, method"));
    thread::scope(|scope| {
        scope.spawn(|| {
            source.wait_for(1);
            thread::sleep(Duration::from_millis(100));
            source.get_ready();
        });
        assert_eq!(site.run("slow")["added"], 2);
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_nul_in_an_address_is_the_callers_mistake() {
    let site = Site::on_postgres();
    site.pipe("north", "");
    site.write("in/north/a.mrk", books(0..2));
    site.run("north");
    let server = Server::start(&site);
    server.get("/api/records/north.b%00").refuses(404, "no record has the id");
    for address in [
        "/api/runs?pipe=%00",
        "/api/runs/1/outcomes?file=%00",
        "/api/pipes/%00/failed",
        "/api/pipes/north/days/%00",
        "/record?id=north.%00",
        "/record?id=%00",
        "/explain?a=north.%00&b=north.b1",
        "/catalog?q=%00",
        "/review?source=%00",
        "/overrule?level=dedup&ruling=out&a=north.%00",
        "/sources/%00",
        "/pipes/%00",
        "/runs/1/files/%00",
        "/oai?verb=GetRecord&metadataPrefix=pnx&identifier=oai:bibpipe.local:north.%00",
        "/oai?verb=ListRecords&resumptionToken=pnx.%00.0.9.1.1.",
    ] {
        assert!(server.get(address).status < 500, "{address}");
    }
}

#[derive(QueryableByName)]
struct Count {
    #[diesel(sql_type = BigInt)]
    count: i64,
}

fn count(connection: &mut PgConnection, rows: &str) -> i64 {
    let query = diesel::sql_query(format!("SELECT count(*) FROM {rows}"));
    query.get_result::<Count>(connection).unwrap().count
}

#[test]
fn too_few_connections_are_a_mistake() {
    let site = Site::new();
    site.write("bibpipe.yaml", "max_connections: 20");
    site.line("status").exits(2).says("bibpipe.yaml:1:").says("at least 21 connections");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_busy_service_stays_within_max_connections() {
    let name = format!("capped_{}", fastrand::u64(..));
    let site = Site::new();
    let url = format!("{}&application_name={name}", empty_postgres());
    site.write("bibpipe.yaml", format!("database: {url}\nmax_connections: 21"));
    for pipe in ["north", "south", "east"] {
        site.pipe(pipe, "");
        site.write(&format!("in/{pipe}/a.mrk"), books(0..1500));
    }
    let server = Server::start(&site);
    let mut watcher = PgConnection::establish(&empty_postgres()).unwrap();
    let (own, mut most) = (format!("pg_stat_activity WHERE application_name = '{name}'"), 0);
    thread::scope(|scope| {
        let (server, runs) = (&server, ["north", "south", "east"].map(|pipe| server.queue(pipe)));
        let wait = |run| scope.spawn(move || server.wait_for(run, "completed"));
        let waiting = Vec::from_iter(runs.into_iter().cycle().take(15).map(wait));
        while waiting.iter().any(|thread| !thread.is_finished()) {
            most = most.max(count(&mut watcher, &own));
            thread::sleep(Duration::from_millis(10));
        }
    });
    assert!((9..=21).contains(&most), "{most}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_source_stores_while_another_is_held_up_in_its_batch() {
    let url = empty_postgres();
    let site = site_on(&url);
    for pipe in ["north", "south"] {
        site.pipe(pipe, "");
        site.write(&format!("in/{pipe}/a.mrk"), books(0..3));
    }
    site.run("north");
    site.write("in/north/b.mrk", books(0..3).replace("=245  10$a", "=245  10$aNew "));
    let [mut holder, mut watcher] = [(); 2].map(|()| PgConnection::establish(&url).unwrap());
    holder.batch_execute("BEGIN; SELECT 1 FROM record_sources FOR UPDATE").unwrap();
    thread::scope(|scope| {
        // Dropped on a failure too, which lets the runs end.
        let holder = holder;
        let north = scope.spawn(|| site.run("north"));
        let waiting = "pg_locks WHERE locktype = 'tuple' AND relation = 'record_sources'::regclass";
        eventually("north to wait", || (count(&mut watcher, waiting) > 0).then_some(()));
        let south = scope.spawn(|| site.run("south"));
        eventually("south's records", || (count(&mut watcher, "records") == 6).then_some(()));
        drop(holder);
        assert_eq!([&north.join().unwrap()["updated"], &south.join().unwrap()["added"]], [3, 3]);
    });
    site.line("check").exits(0);
}
