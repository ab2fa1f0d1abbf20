//! What is saved on one machine reaches the others, and a machine that differs doesn't write.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::*;
use crate::{
    console,
    harvest::{
        reveals_secret,
        servers::ftp::{Act, Ftp},
    },
    service::{books, server::Server},
};

#[test]
#[ignore = "needs PostgreSQL and SeaweedFS"]
fn edits_decisions_and_passwords_reach_every_machine() {
    let shared = Shared::start();
    let machines = shared.machines("");
    let [a, b, c] = &machines;
    shared.add_pipe(a, "south");
    a.line("share").exits(0).says("pipes/south.yaml (added)");
    shared.deliver("south/a.mrk", books(0..4));
    assert_eq!(b.run("south")["added"], 4);

    let server = console::Server::start(a);
    let visitor = server.visitor();
    shared.deliver("north/a.mrk", books(0..4));
    let ftp = Ftp::start(shared.outside.path("in/north"), |_, _| Act::AsUsual);
    let fields = [
        ("name", "north"),
        ("harvest.method", "ftp"),
        ("harvest.server", &format!("127.0.0.1:{}", ftp.port)),
        ("harvest.username", "ann"),
        ("harvest.password", SECRET),
        ("harvest.settle", "0s"),
        ("normalization", "marc21"),
        ("action", "save"),
    ];
    visitor.post("/define", &fields).is(303);
    let run = b.line("run north --json --verbose").exits(0);
    assert_eq!(run.json()["counts"]["added"], 4);
    assert!(!reveals_secret(run.stderr.as_bytes()));
    let pipe = read(b, "pipes/north.yaml");
    let id = console::client::captured(r"stored:(\w+)", &pipe).unwrap();
    let password = b.path(&format!("var/secrets/{id}"));
    assert_eq!(password.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    b.line("backup backup.sqlite").exits(0);
    assert!(!reveals_secret(&fs::read(b.path("backup.sqlite")).unwrap()));

    // Two decisions, each made on a machine that lacks the other.
    let titles = |site: &Site| site.line("export --merged").exits(0).json_lines().len();
    assert_eq!(titles(c), 4);
    b.line("override apart north.b0 south.b0").exits(0);
    let decision = json!({"ruling": "apart", "records": ["north.b1", "south.b1"]});
    let other = Server::start(c);
    other.post("/api/decisions", decision.to_string()).is(201);
    other.stop();
    a.line("run south --type dedup_frbr").exits(0);
    assert_eq!(titles(c), 6);

    // The console overwrites no edit that was made by hand.
    append(a, "pipes/north.yaml", "# by hand");
    let edit = |description| {
        let version = visitor.get("/pipes/north/yaml").hidden("version");
        let yaml = format!("{pipe}description: {description}\n");
        visitor.post(
            "/pipes/north/yaml",
            &[("version", &version), ("yaml", &yaml), ("action", "save")],
        )
    };
    edit("First").says("edited on this machine and not shared");
    visitor.get("/").says("pipes/north.yaml (changed)");
    a.line("share --discard").exits(0);
    edit("Second").is(303);
    b.line("status").exits(0);
    assert!(read(b, "pipes/north.yaml").contains("description: Second"));

    visitor.post("/pipes/north/delete", &[("records", "keep")]).is(303);
    b.line("run north").exits(2);
    assert!(!b.path("pipes/north.yaml").exists() && !password.exists());

    drop(server);
    a_machine_that_differs_takes_no_run(&shared, &machines);
}

fn a_machine_that_differs_takes_no_run(shared: &Shared, [a, b, c]: &[Site; 3]) {
    let rules = "normalization-rules/marc21.yaml";
    b.write(rules, "extends: marc21\n");
    b.line("run south").exits(2).says(&format!("{rules} (added)")).says("bibpipe share");
    let server = Server::start(b);
    eventually("the log line", || server.events("files differ").pop());
    shared.deliver("south/b.mrk", books(10..12));
    let run = server.queue("south");
    // The service that was just killed may be listed too.
    let attention = c.line("status --json").json()["pipes"][0]["attention"].take();
    let folder = b.path("").file_name().unwrap().display().to_string();
    let is_of_b = |it: &&Value| it["text"].as_str().unwrap().contains(&folder);
    let of_b = attention.as_array().unwrap().iter().find(is_of_b).unwrap();
    assert_eq!(of_b["kind"], "files_differ");
    assert!(of_b["text"].as_str().unwrap().contains(rules));
    std::thread::sleep(Duration::from_millis(600));
    server.wait_for(run, "queued");

    b.write(rules, "extends: nothing\n");
    b.line("share").exits(2).says("nothing");
    b.write(rules, "extends: marc21\n# agreed\n");
    b.line("share").exits(0);
    assert_eq!(server.wait_for(run, "completed")["counts"]["added"], 2);
    c.line("audit").exits(0).says(&format!("shared {rules} (added)"));
    assert!(read(c, rules).contains("# agreed"));

    // Two people edit one file.
    append(c, rules, "# from c");
    append(b, rules, "# from b");
    b.line("share").exits(0);
    c.line("share").exits(2).says("in conflict with a newer version");
    assert!(read(c, rules).contains("# from c"));
    c.line("share --force").exits(0);
    eventually("the service to take it", || read(b, rules).contains("# from c").then_some(()));

    a.write(rules, "extends: marc21\n# from a\n");
    a.line("share --discard").exits(0);
    let kept = fs::read_dir(a.path("var/discarded")).unwrap().flatten();
    let mut kept = kept.filter_map(|folder| fs::read_to_string(folder.path().join(rules)).ok());
    assert!(kept.any(|text| text.contains("# from a")));
    assert_eq!(read(a, rules), read(c, rules));
}
