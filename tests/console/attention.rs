//! A pipe needs attention for as long as something about it is open.

use super::{readings::*, *};

const NOTHING: [&str; 0] = [];

/// Renormalize and Group now, which end well whatever else is open.
fn maintain(client: &Client) {
    for run_type in ["no_harvest", "dedup_frbr"] {
        client.run("/pipes/north/run", &[("type", run_type)], "Completed");
    }
}

fn maintenance_hides_no_refusal_error_or_suspension(site: Site) {
    let site = north(site, "error_threshold: 0\nschedule: 0 4 29 2 *");
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(attention(&site, &client), NOTHING);

    site.write("in/north/2.mrk", books(10..14) + &failing(0..1));
    let last_success = || site.line("status --json").json()["pipes"][0]["last_success"].clone();
    let first_load = last_success();
    site.line("run north").exits(1);
    maintain(&client);
    assert!(first_load.is_string() && last_success() == first_load);
    assert_eq!(attention(&site, &client), ["refused 2", "failed_records"]);
    site.line("status").says("delivery refused").says("bibpipe resume 2");
    client.run("/runs/2/terminate", &[("confirm", "yes")], "Terminated");
    assert_eq!(attention(&site, &client), NOTHING);

    fs::remove_dir_all(site.path("in/north")).unwrap();
    site.line("run north").exits(1);
    maintain(&client);
    assert_eq!(attention(&site, &client), ["stopped 5"]);

    site.write("in/north/2.mrk", books(10..14));
    assert!(killed_at(&site, "run north", "file_harvested:1"));
    assert_eq!(attention(&site, &client), ["stopped 5", "interrupted 8"]);
    client.get("/runs/8").says("<strong>Harvest</strong><span>Interrupted<");
    client.run("/runs/8/suspend", &[], "Suspended").says("The schedule is paused");
    maintain(&client);
    assert_eq!(attention(&site, &client), ["stopped 5", "suspended 8"]);
    client.get("/").says("Waits for run 8").says("the schedule waits");
    client.run("/runs/8/resume", &[], "Completed");
    assert_eq!(attention(&site, &client), NOTHING);
}

#[test]
fn maintenance_hides_nothing_on_sqlite() {
    maintenance_hides_no_refusal_error_or_suspension(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn maintenance_hides_nothing_on_postgres() {
    maintenance_hides_no_refusal_error_or_suspension(Site::on_postgres());
}

#[test]
fn a_held_run_pauses_the_schedules_that_would_replace_it() {
    let site = north(Site::new(), "max_deletions: 10\nschedule: every 1s");
    site.write("pipes/reload.yaml", "extends: north\nsource: north\ntype: delete_and_reload");
    site.write("in/north/1.mrk", books(0..2));
    site.line("run reload").exits(1).says("deletions_held");
    let server = Server::start(&site);
    let client = server.visitor();
    wait_for("a turn", || read(&site, "serve.log").contains("run 2 is held").then_some(()));
    assert_eq!(attention(&site, &client), ["held 2"]);
    client.get("/runs/2").says("Allow the deletions").says("The schedule is paused");
    client.run("/runs/2/resume", &[("allow_deletions", "yes"), ("confirm", "yes")], "Completed");
    assert_eq!(site.export().len(), 2);
    wait_for("the schedule", || (api(&client, "/api/runs")[0]["run"] != 2).then_some(()));
}

#[test]
fn a_poll_that_was_queued_before_the_hold_leaves_it_too() {
    let site = north(Site::new(), "hold_when: {deleted: 0}\nschedule: every 1s");
    site.write("bibpipe.yaml", "scheduler: {workers: 0}");
    let server = Server::start(&site);
    server.visitor().wait_until("/api/queue", "queued");
    drop(server);
    site.write("in/north/2.mrk", deletion("1"));
    site.line("run north").exits(1).says("run 3 changes_held");
    site.write("bibpipe.yaml", "");
    let server = Server::start(&site);
    let client = server.visitor();
    client.wait_until("/api/runs/2", "changes_held");
    assert_eq!(attention(&site, &client), ["held 3"]);
    drop(server);
    site.line("run north").exits(1).says("run 4 changes_held");
}

fn the_address_of_a_repeated_refusal_leads_on(site: Site) {
    let site = north(site, "error_threshold: 0\nschedule: every 1s");
    site.write("in/north/2.mrk", books(10..14) + &failing(0..1));
    let server = Server::start(&site);
    let client = server.visitor();
    wait_for("a later run", || (client.get("/runs/2").status == 303).then_some(()));
    assert!(api(&client, "/api/runs/2")["run"].as_u64().unwrap() > 2);
    client.get("/runs/99").is(404);
    drop(server);
    site.line("report 2").exits(0).says("5 read");
}

#[test]
fn old_addresses_lead_on_on_sqlite() {
    the_address_of_a_repeated_refusal_leads_on(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn old_addresses_lead_on_on_postgres() {
    the_address_of_a_repeated_refusal_leads_on(Site::on_postgres());
}

#[test]
fn older_rules_an_empty_reload_and_broken_overrides_need_attention() {
    let site = north(Site::new(), "");
    let server = Server::start(&site);
    let client = server.visitor();
    site.write("normalization-rules/marc21.yaml", format!("{SHORT_RULES}  display.lds01: 300$c"));
    assert_eq!(attention(&site, &client), ["older_rules"]);
    site.line("run north --type no_harvest").exits(0);

    fs::remove_file(site.path("in/north/1.mrk")).unwrap();
    site.line("run north --type delete_and_reload").exits(0);
    site.run("north");
    assert_eq!(attention(&site, &client), ["empty_reload 3"]);
    client.post("/runs/3/dismiss", &[]).is(303);
    site.line("dismiss 3").exits(2).says("no error or warning");
    assert_eq!(attention(&site, &client), NOTHING);

    site.write("in/north/2.mrk", books(10..12));
    site.line("run north --last-stage persistence").exits(0);
    assert_eq!(attention(&site, &client), ["ungrouped"]);
    site.write("matching-overrides.yaml", "- [");
    assert_eq!(attention(&site, &client), ["invalid_matching", "ungrouped"]);
    client.get("/").says("No pipe can run").says("matching-overrides.yaml");
}

#[test]
fn pipes_that_share_a_broken_set_each_get_their_own_place_in_the_error() {
    let site = Site::new();
    site.pipe("north", "enrichment: nonesuch");
    site.pipe("south", "\nenrichment: nonesuch");
    site.line("status").exits(0).says("north.yaml:3:").says("south.yaml:4:");
}
