//! What PostgreSQL does to connections, and what it can't be asked.

use std::{thread, time::Duration};

use diesel::{Connection, PgConnection, connection::SimpleConnection};

use super::{books, server::Server, stand_ins::StandIn};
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
