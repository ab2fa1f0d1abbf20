//! Holds, undo and a record's history.

use super::*;

#[test]
fn a_held_delivery_is_allowed_and_then_undone() {
    let site = Site::new();
    site.pipe("north", "hold_when: {deleted: 0}");
    site.write("in/north/1.mrk", book("1", "River atlas", "") + &book("2", "Sea atlas", ""));
    site.run("north");
    let deletion = book("2", "Sea atlas", "").replace("00000nam", "00000dam");
    site.write("in/north/2.mrk", book("1", "Lake atlas", "") + &deletion);
    site.line("run north").exits(1);
    let server = Server::start(&site);
    let client = server.visitor();
    client.get("/runs/2").is(200).says("Changes held").says("Allow the changes");
    client.run("/runs/2/resume", &[("allow_changes", "yes"), ("confirm", "yes")], "Completed");
    client.get("/runs/2").says("/runs/2/undo").says("display.title").says("Lake atlas");
    client.get("/record?id=north.1&from=2&to=1").is(200).says("History").says("River atlas");

    client.get("/runs/2/undo").is(200).says("What the undo would do");
    client.post("/runs/2/undo", &[]).is(422);
    client.run("/runs/2/undo", &[("confirm", "yes")], "Completed");
    client.get("/runs/2").says("took this run back").omits("/runs/2/undo");
    assert_eq!(site.export().len(), 2);
    client.post("/record/purge", &[("id", "north.1"), ("confirm", "yes")]).is(303);
    client.get("/record?id=north.1").says("Purged").omits("Lake atlas");
    client.get("/define").says(r#"name="hold_when.deleted""#);
}

#[test]
fn a_new_pipe_is_offered_only_the_holds_that_the_site_lacks() {
    let site = Site::new();
    site.write("bibpipe.yaml", "hold_when: {deleted: 5}");
    let page = Server::start(&site).visitor().get("/define").is(200).body;
    let is_filled = |harm: &str| {
        let name = format!("name=\"hold_when.{harm}\"");
        page.split('<').find(|tag| tag.contains(&name)).unwrap().contains("value=\"25\"")
    };
    assert_eq!(["deleted", "shrunk", "older"].map(is_filled), [false, true, true]);
}
