//! Defining, editing and deleting pipes.

use std::fs::File;

use super::*;

const COMMENTED: &str = "# Ask the systems office first.\nharvest:\n  Method: FTP   # the old server\n  \
    server: ftp.north.example\n  password: ${NORTH}\n  tls: yes\n  directory: in/north\n\n\
    # Rules\nnormalization: marc21\nrecord_id: {from: 001}\npriority: HIGH\n";

#[test]
fn the_form_writes_plain_yaml_with_only_the_method_s_keys() {
    let site = Site::new();
    site.write("bibpipe.yaml", "");
    site.write("in/1.mrk", book("1", "River atlas", ""));
    let server = Server::start(&site);
    let client = server.visitor();
    let define = |name, directory, action| {
        let fields = [
            ("name", name),
            ("description", "Maps : sheet #1"),
            ("harvest.method", "copy"),
            ("harvest.server", "left.over.example"),
            ("harvest.directory", directory),
            ("harvest.files", "\"*.mrk\"\r\n*.xml"),
            ("normalization", "marc21"),
            ("enrichment", ""),
            ("schedule", "30 4 * * *"),
            ("action", action),
        ];
        client.post("/define", &fields)
    };
    define("maps", "in", "test").is(200).says("The connection works").says("1.mrk");
    define("maps", "nowhere", "test").is(422).says("value=\"nowhere\"");
    define("maps", "", "save")
        .is(422)
        .says("<a href=\"#harvest.directory\">Directory</a>: The copy method needs")
        .omits("add a line");
    let mistyped = [
        ("name", "maps"),
        ("harvest.method", "copy"),
        ("harvest.directory", "in"),
        ("normalization", "marc21"),
        ("schedule", "now and then"),
        ("priority", ""),
    ];
    client
        .post("/define", &mistyped)
        .is(422)
        .says("<a href=\"#schedule\">Schedule</a>")
        .says("aria-describedby=\"schedule-hint\" aria-invalid")
        .says("Default (medium)")
        .omits("maps.yaml");
    define("../maps", "in", "save").is(422).says("is not a name");
    assert!(!site.path("pipes").exists());

    define("maps", "in", "save").is(303);
    let written = "description: \"Maps : sheet #1\"\nharvest:\n  method: copy\n  directory: in\n  files: [\"*.mrk\", \"*.xml\"]\nnormalization: marc21\nschedule: 30 4 * * *\n";
    assert_eq!(read(&site, "pipes/maps.yaml"), written);
    define("Maps", "in", "save").is(409).says("already");
    client.get("/").omits("Not scheduled").says(":30 UTC</time>");
}

#[test]
fn editing_keeps_comments_and_all_that_was_not_changed() {
    let site = Site::new();
    site.write("pipes/north.yaml", COMMENTED);
    site.write("in/north/1.mrk", "");
    let server = Server::start(&site);
    let client = server.visitor();
    let version = client.get("/pipes/north/edit").says("Edit this one as text").hidden("version");
    let save = |method| {
        let fields = [
            ("version", version.as_str()),
            ("harvest.method", method),
            ("harvest.server", "ftp.north.example"),
            ("harvest.password", "${NORTH}"),
            ("harvest.tls", "yes"),
            ("harvest.directory", "in/north"),
            ("normalization", "marc21"),
            ("priority", "high"),
            ("action", "save"),
        ];
        client.post("/pipes/north/edit", &fields)
    };
    save("ftp").is(303);
    assert_eq!(read(&site, "pipes/north.yaml"), COMMENTED);
    save("copy").is(303);
    let expected = COMMENTED
        .replace("FTP", "copy")
        .replace("  server: ftp.north.example\n  password: ${NORTH}\n  tls: yes\n", "");
    assert_eq!(read(&site, "pipes/north.yaml"), expected);
    save("ftp").is(409).says("has changed since");
}

#[test]
fn a_broken_pipe_is_mended_as_text() {
    let site = Site::new();
    site.pipe("north", "priorty: high");
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(client.get("/pipes/north/edit").header("location"), "/pipes/north/yaml");
    let version = client.get("/pipes/north/yaml").says("did you mean").hidden("version");
    let save = |yaml: &str| {
        client
            .post("/pipes/north/yaml", &[("version", &version), ("yaml", yaml), ("action", "save")])
    };
    let mended = read(&site, "pipes/north.yaml").replace("priorty", "priority") + "\n";
    save("harvest: [").is(422).says("not valid YAML");
    save(&"#".repeat(70_000)).is(422).says("too long");
    save(&mended.replace('\n', "\r\n")).is(303);
    assert_eq!(read(&site, "pipes/north.yaml"), mended);
}

#[test]
fn a_running_pipe_can_t_be_changed_until_it_is_suspended() {
    let site = two_owners();
    // A run waits for this lock before it stores anything.
    let lock = File::create(site.path("var/catalog.locks/groups")).unwrap();
    lock.lock().unwrap();
    site.write("in/north/2.mrk", book("4", "Tide tables", ""));
    let server = Server::start(&site);
    let client = server.visitor();
    client.run("/pipes/north/run", &[], "Running: ").says("<progress").says("data-renew=\"1000\"");
    let version = client.get("/pipes/north/edit").hidden("version");
    let edit = || {
        client.post(
            "/pipes/north/edit",
            &[("version", &version), ("description", "Changed"), ("action", "save")],
        )
    };
    edit().is(409).says("while run 3 is in progress");
    client.post("/pipes/north/delete", &[("records", "keep")]).is(409);
    client.run("/runs/3/suspend", &[], "Suspended");
    edit().is(303);
    drop(lock);
    client.run("/runs/3/resume", &[], "Completed");
    client.get("/record?id=north.4").is(200);
}

#[test]
fn deleting_a_pipe_asks_what_becomes_of_its_records() {
    let site = two_owners();
    site.write("pipes/copy.yaml", "extends: north\nsource: copy");
    let server = Server::start(&site);
    let client = server.visitor();
    client.post("/pipes/north/delete", &[("records", "keep")]).is(409).says("copy extends north");
    client.post("/pipes/copy/delete", &[("records", "keep")]).is(303);
    client.post("/pipes/north/delete", &[]).is(422);
    client.post("/pipes/north/delete", &[("records", "delete"), ("confirm", "south")]).is(422);
    client.post("/pipes/north/delete", &[("records", "delete"), ("confirm", "north")]).is(303);
    client.post("/pipes/south/delete", &[("records", "keep")]).is(303);
    client.wait_until("/runs/3", "data-announce=\"Completed");
    assert_eq!(fs::read_dir(site.path("pipes")).unwrap().count(), 0);
    assert_eq!(
        Vec::from_iter(site.export().iter().map(|record| &record["id"])),
        ["south.1", "south.2"]
    );

    client.get("/runs/1").is(200).omits("href=\"/pipes/north\"");
    client.get("/sources").says("No pipe");
    client.post("/sources/south/delete", &[]).is(422);
    client.run("/sources/south/delete", &[("confirm", "south")], "Completed");
    assert!(site.export().is_empty());
}
