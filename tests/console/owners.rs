//! Runs and records stay with their owner, whatever becomes of a pipe's file.

use super::*;
use crate::runs::released::{copy_to_postgres, lay_out_0_1_0};

const USERS: [(&str, &str); 3] = [
    ("systems", "role: administrator"),
    ("northern", "role: administrator, owner: North Campus"),
    ("southern", "role: administrator, owner: South Campus"),
];

fn define(client: &Client, name: &str, owner: &str, source: &str) -> client::Answer {
    let fields = [
        ("name", name),
        ("owner", owner),
        ("source", source),
        ("harvest.method", "copy"),
        ("harvest.directory", "in/south"),
        ("normalization", "marc21"),
        ("action", "save"),
    ];
    client.post("/define", &fields)
}

fn add_line(site: &Site, pipe: &str, line: &str) {
    let file = format!("pipes/{pipe}.yaml");
    site.write(&file, format!("{}\n{line}\n", read(site, &file)));
}

#[test]
fn a_typo_in_one_pipe_does_not_hand_a_shared_source_to_the_other() {
    let site = Site::new();
    for pipe in ["north", "south"] {
        site.pipe(pipe, &format!("owner: {pipe} campus\nsource: union"));
        site.write(&format!("in/{pipe}/1.mrk"), book(pipe, pipe, ""));
        site.run(pipe);
    }
    set_users(&site, &USERS);
    let (server, good) = (Server::start(&site), read(&site, "pipes/south.yaml"));
    let [systems, north, south] = USERS.map(|(name, _)| server.signed_in(name));
    for broken in [
        format!("{good}\nshedule: daily"),
        format!("{good}\nschedule: [daily"),
        good.replace("owner", "onwer").replace("source", "sorce"),
        "\t{".to_owned(),
    ] {
        site.write("pipes/south.yaml", &broken);
        for client in [&north, &systems] {
            client.get("/pipes/north/delete").is(200).omits("Delete them too");
            client
                .post("/pipes/north/delete", &[("records", "delete"), ("confirm", "union")])
                .is(409);
        }
        for run_type in ["delete_source", "delete_and_reload"] {
            north.post("/pipes/north/run", &[("type", run_type), ("confirm", "union")]).is(403);
        }
        north.get("/pipes/south").is(404);
        systems.get("/sources/union").says("/pipes/south").omits("Delete the records");
        south.get("/").says("/pipes/south").omits("/pipes/north");
        for page in ["/pipes/south", "/pipes/south/yaml", "/runs/2", "/runs/2/files/0"] {
            south.get(page).is(200);
        }
    }
    fs::remove_file(site.path("pipes/south.yaml")).unwrap();
    north.post("/pipes/north/delete", &[("records", "delete"), ("confirm", "union")]).is(409);
    assert_eq!(site.export().len(), 2);
}

#[test]
fn a_source_whose_only_pipe_has_a_typo_still_has_that_pipe() {
    let site = two_owners();
    add_line(&site, "south", "shedule: daily");
    site.pipe("new", "owner: south campus\nschedule: [");
    set_users(&site, &USERS);
    let server = Server::start(&site);
    for client in ["systems", "southern"].map(|name| server.signed_in(name)) {
        client.get("/").says("/pipes/south").says("/pipes/new");
        client.get("/sources").says("/sources/south").omits("No pipe");
        client.get("/sources/south").is(200).omits("No pipe").omits("Delete the records");
        client.post("/sources/south/delete", &[("confirm", "south")]).is(409);
    }
    let status = site.line("status --json").json();
    assert_eq!(status["pipes"][2]["owner"], "south campus");
    assert_eq!(status["sources"][2]["pipes"][0], "south");
}

#[test]
fn a_deleted_pipe_s_name_runs_and_records_stay_its_owner_s() {
    let site = two_owners();
    set_users(&site, &USERS);
    let server = Server::start(&site);
    let [_, north, south] = USERS.map(|(name, _)| server.signed_in(name));
    let delete_pipe = || south.post("/pipes/south/delete", &[("records", "keep")]).is(303);
    delete_pipe();
    define(&north, "south", "North Campus", "fresh").is(403).says("belongs to another owner");
    define(&north, "fresh", "North Campus", "south").is(403).says("belongs to another owner");
    south.get("/runs/2/files/0").is(200);
    south.get("/record?id=south.3").is(200).says("LDR");
    define(&south, "south", "South Campus", "").is(303);
    south.get("/pipes/south").says("/runs/2");
    delete_pipe();

    // Someone with access to the files can still reuse the name.
    site.pipe("south", "owner: north campus\nsource: fresh");
    north.get("/pipes/south").is(200).omits("/runs/2");
    north.run("/pipes/south/run", &[], "Completed");
    for page in ["/runs/2", "/runs/2/files/0", "/sources/south", "/record?id=south.3"] {
        north.get(page).is(404);
    }
    south.get("/runs/3").is(404);
    south.run("/sources/south/delete", &[("confirm", "south")], "Completed");
    assert!(site.export().iter().all(|record| record["source"] != "south"));
}

#[test]
fn a_source_changes_owner_only_when_it_is_transferred() {
    let site = two_owners();
    set_users(&site, &USERS);
    site.line("transfer south").exits(2).says("nothing to transfer");
    site.pipe("south", "owner: north campus");
    let server = Server::start(&site);
    let [systems, north, south] = USERS.map(|(name, _)| server.signed_in(name));
    let readers = || [&north, &south].map(|client| client.get("/runs/2/files/0").status);
    assert_eq!(readers(), [404, 200]);
    north.post("/sources/north/transfer", &[("confirm", "yes")]).is(403);
    systems.get("/sources").says("was loaded for south campus").says("/sources/south/transfer");
    systems.post("/sources/south/transfer", &[("confirm", "yes")]).is(303);
    assert_eq!(readers(), [200, 404]);
    north.get("/sources/south").is(200);
    systems.get("/sources").omits("/transfer");

    site.pipe("south", "owner: south campus");
    site.line("transfer south").exits(0).says("to south campus");
    assert_eq!(readers(), [404, 200]);
}

#[test]
fn a_pipe_s_first_owner_gets_what_it_loaded_before() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", book("1", "River atlas", ""));
    site.run("north");
    set_users(&site, &USERS);
    let server = Server::start(&site);
    let north = server.signed_in("northern");
    north.get("/runs/1").is(404);
    add_line(&site, "north", "owner: north campus");
    north.get("/runs/1/files/0").is(200);
    north.get("/sources/north").is(200);
}

#[test]
fn the_catalog_of_0_1_0_gets_only_the_owners_that_its_pipes_prove() {
    gets_its_owners(|_| {});
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_catalog_of_0_1_0_gets_its_owners_on_postgres() {
    gets_its_owners(copy_to_postgres);
}

fn gets_its_owners(choose_database: fn(&Site)) {
    let site = Site::new();
    lay_out_0_1_0(&site);
    choose_database(&site);
    add_line(&site, "north", "owner: north campus");
    // Before the upgrade, one name was reused for another folder, and one pipe was deleted.
    site.pipe("south", "owner: north campus");
    let gifts = read(&site, "pipes/gifts.yaml");
    fs::remove_file(site.path("pipes/gifts.yaml")).unwrap();
    set_users(&site, &USERS);
    let server = Server::start(&site);
    site.write("pipes/gifts.yaml", gifts + "owner: north campus");
    let [systems, north, south] = USERS.map(|(name, _)| server.signed_in(name));
    for run in site.line("runs --json").json_lines() {
        let status = if run["pipe"] == "north" { 200 } else { 404 };
        let source = format!("/sources/{}", run["source"].as_str().unwrap());
        for page in [format!("/runs/{}", run["run"]), source] {
            north.get(&page).is(status);
            south.get(&page).is(404);
            systems.get(&page).is(200);
        }
    }
    north.get("/pipes/gifts/failed/download").is(404);
    site.line("transfer gifts").exits(0);
    north.get("/pipes/gifts/failed/download").is(200);
}

#[test]
fn deleting_a_scheduled_pipe_s_records_says_that_they_will_come_back() {
    let site = Site::new();
    site.pipe("north", "schedule: 0 3 1 1 *");
    site.pipe("south", "schedule: 0 3 1 1 *\nenabled: false");
    let server = Server::start(&site);
    let (client, warning) = (server.visitor(), "will bring the records back");
    client.get("/pipes/north").says(warning);
    client.get("/pipes/south").says("Delete the records").omits(warning);
    client
        .send("POST", "/api/pipes/north/runs", r#"{"type": "delete_source"}"#.into())
        .says(warning);
    site.line("run north --type delete_source").exits(2).says(warning);
}
