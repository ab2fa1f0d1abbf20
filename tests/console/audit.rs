//! The audit log names who did what, through every interface.

use super::*;

#[test]
fn every_interface_is_recorded_and_an_owner_s_administrator_sees_only_their_own() {
    is_recorded(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_interface_is_recorded_on_postgres() {
    is_recorded(Site::on_postgres());
}

fn is_recorded(site: Site) {
    let as_carl = |line: &str| {
        let mut command = site.command(&Vec::from_iter(line.split(' ')));
        command.env_remove("SUDO_USER").env("USER", "carl").output().unwrap().status.code()
    };
    site.pipe("north", "owner: north\nhold_when: {deleted: 0}");
    site.write("in/north/1.mrk", book("1", "River atlas", "") + &book("2", "Sea atlas", ""));
    assert_eq!(as_carl("run north"), Some(0));
    site.write("in/north/2.mrk", book("2", "Sea atlas", "").replace("00000nam", "00000dam"));
    assert_eq!(as_carl("run north"), Some(1));
    site.pipe("south", "owner: south\nschedule: every 1h");
    set_users(&site, &[("ann", "role: admin"), ("sam", "role: admin, owner: South")]);
    let token = "tokens: {name: robot, secret: 0123456789abcdef, pipes: '*', may: [run, submit, decide, administer]}";
    replace_settings(&site, &(read(&site, "bibpipe.yaml") + token));
    let server = Server::start(&site);
    let (ann, sam) = (server.signed_in("ann"), server.signed_in("sam"));
    let api = server.with_token("0123456789abcdef");
    // The scheduled run, which nobody asked for.
    ann.wait_until("/runs/3", "data-announce=\"Completed");

    ann.run("/runs/2/resume", &[("allow_changes", "yes"), ("confirm", "yes")], "Completed");
    api.send("POST", "/api/runs/2/undo", String::new()).is(202);
    ann.wait_until("/runs/4", "data-announce=\"Completed");
    api.send("POST", "/api/pipes/south/submissions", book("1", "River atlas", "")).is(200);
    let decision = r#"{"ruling": "apart", "records": ["north.1", "south.1"]}"#;
    api.send("POST", "/api/decisions", decision.into()).is(201);
    assert_eq!(as_carl("override withdraw north.1 south.1"), Some(0));
    assert_eq!(as_carl("history north.2 --purge --yes"), Some(0));
    assert_eq!(as_carl("run north --last-stage harvest --dry-run"), Some(0));
    site.write("in/north/3.mrk", book("1", "River atlas", "").replace("00000nam", "00000dam"));
    assert_eq!(as_carl("run north"), Some(1));
    ann.post("/runs/6/terminate", &[("confirm", "yes")]).is(303);
    ann.wait_until("/runs/6", "ann</bdi> (console) terminated");
    let version = sam.get("/pipes/south/yaml").hidden("version");
    let yaml =
        read(&site, "pipes/south.yaml").replace("1h", "2h").replace("schedule", "# schedule");
    for action in ["test", "save"] {
        sam.post(
            "/pipes/south/yaml",
            &[("version", &version), ("yaml", &yaml), ("action", action)],
        );
    }
    sam.post("/pipes/south/delete", &[("records", "keep")]).is(303);

    let entries = site.line("audit --json").exits(0).json_lines();
    let lines = entries.iter().rev().map(|entry| {
        ["user", "via", "action", "run"]
            .map(|key| entry[key].to_string())
            .join(" ")
            .replace('"', "")
    });
    let expected = [
        "carl command_line run 1",
        "carl command_line run 2",
        "ann console resume 2",
        "robot api undo 4",
        "robot api submit 5",
        "robot api decide null",
        "carl command_line withdraw null",
        "carl command_line purge null",
        "carl command_line run 6",
        "ann console terminate 6",
        "sam console edit_pipe null",
        "sam console delete_pipe null",
    ];
    assert_eq!(Vec::from_iter(lines), expected);
    let served: serde_json::Value = serde_json::from_str(&api.get("/api/audit").body).unwrap();
    assert_eq!(served.as_array(), Some(&entries));
    api.get("/api/audit?before=2").says("ran north").omits("resume");
    site.line("audit --run 2").says("resumed a run of north, allowing its changes");
    ann.get("/audit").says("Asked to undo run 2 of north").says("Deleted the pipe south");
    sam.get("/audit").says("Submitted records to south").says("Deleted the pipe").omits("north");
}
