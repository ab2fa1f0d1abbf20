//! What the pages show, and what their buttons do.

use regex::Regex;

use super::*;

fn listed(client: &Client, path: &str) -> Vec<String> {
    let (page, link) =
        (client.get(path).is(200), Regex::new(r#"href="/record\?id=([^"]+)""#).unwrap());
    link.captures_iter(&page.body).map(|found| found[1].to_owned()).collect()
}

#[test]
fn an_empty_site_says_what_to_do_and_odd_addresses_get_an_answer() {
    let site = Site::new();
    site.write("bibpipe.yaml", "");
    let server = Server::start(&site);
    let client = server.visitor();
    for (path, text) in [
        ("/", "No pipes yet"),
        ("/sources", "No sources yet"),
        ("/catalog?page=0", "is empty"),
        ("/rules", "No pipe has rules"),
    ] {
        client.get(path).is(200).says(text);
    }
    for path in [
        "/nothing",
        "/pipes/..%2Fbibpipe/yaml",
        "/runs/x",
        "/runs/7/files/0",
        "/sources/a",
        "/record",
        "/explain?a=a.1&b=b.1",
    ] {
        client.get(path).is(404);
    }
    client.get(&format!("/catalog?q={}", "a".repeat(2000))).is(422).says("up to 1000 characters");
    site.write("bibpipe.yaml", "usres: {}");
    client.get("/").is(200).says("the last valid ones are still in use").says("bibpipe.yaml:1");
}

#[test]
fn pipes_in_trouble_come_first() {
    let site = Site::new();
    for pipe in ["a_fine", "b_idle", "c_failing", "d_broken"] {
        site.pipe(pipe, if pipe == "d_broken" { "priority: urgent" } else { "" });
    }
    site.write("in/c_failing/1.mrk", book("1", "River atlas", "") + &nameless("Lost"));
    site.line("run a_fine c_failing").exits(0);
    let page = Server::start(&site).visitor().get("/");
    let places =
        ["d_broken", "c_failing", "a_fine", "b_idle"].map(|pipe| page.body.find(pipe).unwrap());
    assert!(places.is_sorted(), "{}", page.body);
}

fn each_count_leads_to_its_records(site: &Site) {
    site.pipe("north", "suppress_when: {590$a: hidden}");
    let books =
        String::from_iter((1..=52).map(|id| book(&id.to_string(), &format!("Title {id}"), "")));
    site.write("in/north/1.mrk", books + &book("hid", "Staff papers", "=590  \\\\$ahidden\n"));
    site.run("north");
    site.write(
        "in/north/2.mrk",
        book("1", "Gone", "").replace("00000nam", "00000dam") + &book("new", "Tide tables", ""),
    );
    site.pipe("north", "suppress_when: {590$a: secret}");
    site.line("run north --last-stage persistence").exits(0);
    let server = Server::start(site);
    let client = server.visitor();
    let shown = |count: &str| listed(&client, &format!("/sources/north?show={count}"));
    assert_eq!(shown("suppressed"), ["north.hid"]);
    assert_eq!(shown("deleted"), ["north.1"]);
    assert_eq!(shown("difference"), ["north.1", "north.hid"]);
    assert_eq!(
        (shown("awaiting_dedup"), shown("awaiting_frbr")),
        (vec!["north.new".into()], vec!["north.new".into()])
    );
    for (count, second_page) in
        [("live", ["north.52", "north.new"]), ("older_rules", ["north.52", "north.hid"])]
    {
        let first = client.get(&format!("/sources/north?show={count}"));
        let next = client::captured(r#"rel="next" href="([^"]+)""#, &first.body)
            .unwrap()
            .replace("&amp;", "&");
        assert_eq!(
            (shown(count).len(), listed(&client, &next)),
            (50, second_page.map(String::from).to_vec())
        );
        client.get("/sources").says(&format!("?show={count}\">52</a>"));
    }
}

#[test]
fn each_count_leads_to_its_records_on_sqlite() {
    each_count_leads_to_its_records(&Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn each_count_leads_to_its_records_on_postgres() {
    each_count_leads_to_its_records(&Site::on_postgres());
}

#[test]
fn files_reports_and_failed_records_download() {
    let site = two_owners();
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(client.get("/runs/1/files/0").body, read(&site, "in/north/1.mrk"));
    assert_eq!(client.get("/runs/1/report.csv").body, site.line("report 1 --csv").stdout);
    let failed =
        client.get("/pipes/north/failed/download?format=mrk").says("$aLost").omits("River");
    assert!(failed.header("content-disposition").ends_with("failed%2Emrk"));
}

#[test]
fn a_refused_delivery_of_binary_marc_shows_its_records_with_their_tags() {
    let site = Site::new();
    site.pipe("north", "error_threshold: 0");
    site.write("in/north/1.mrc", "00047nam a2200037 a 4500245000900000\x1E10\x1FaLost\x1E\x1D");
    site.line("run north").exits(1);
    let server = Server::start(&site);
    server.visitor().get("/pipes/north/failed").says("=245  10$aLost").says("resume run 1");
}

#[test]
fn destructive_runs_are_confirmed_and_a_refusal_has_its_way_out() {
    let site = two_owners();
    site.pipe("north", "max_deletions: 10");
    site.write("pipes/purge.yaml", "source: south\ntype: delete_source");
    let server = Server::start(&site);
    let client = server.visitor();
    for (pipe, run_type) in
        [("north", "delete_source"), ("north", "Delete and Reload"), ("purge", "")]
    {
        client
            .post(&format!("/pipes/{pipe}/run"), &[("type", run_type), ("confirm", "yes")])
            .is(422)
            .says("not confirmed");
    }
    site.write("in/north/1.mrk", book("1", "River atlas of the lowlands", ""));
    client
        .run(
            "/pipes/north/run",
            &[("type", "delete_and_reload"), ("confirm", "north")],
            "Deletions held",
        )
        .says("<b>Allow the deletions</b>")
        .says("reload the source")
        .omits("bibpipe resume");
    client
        .get("/pipes/north")
        .says("<td class=\"count zero\" data-label=\"Deleted\">")
        .omits("<td class=\"count\" data-label=\"Deleted\">");
    client.post("/runs/3/resume", &[("allow_deletions", "yes")]).is(422);
    client.run("/runs/3/resume", &[("allow_deletions", "yes"), ("confirm", "yes")], "Completed");
    assert_eq!(listed(&client, "/sources/north"), ["north.1"]);

    site.write("in/north/2.zip", "PK\x03\x04 cut short");
    client.run("/pipes/north/run", &[], "Stopped").says("Skip 2.zip").omits("--skip-file");
    client.post("/runs/4/terminate", &[]).is(422);
    client.run("/runs/4/terminate", &[("confirm", "yes")], "Terminated");
    client.run("/pipes/north/run", &[], "Stopped");
    client.run("/runs/5/resume", &[("skip_file", "2.zip"), ("confirm", "yes")], "Completed");
}

#[test]
fn facets_narrow_a_search_and_a_decision_merges_two_records() {
    let site = two_owners();
    let server = Server::start(&site);
    let client = server.visitor();
    client.wait_until("/catalog", "3 works").says("href=\"/catalog?source=south\"");
    let mut southern = listed(&client, "/catalog?source=south");
    southern.sort();
    assert_eq!(southern, ["dedupmrg1", "south.2"]);
    let decision = [
        ("a", "north.2"),
        ("b", "south.2"),
        ("level", "dedup"),
        ("ruling", "together"),
        ("note", "One: book"),
    ];
    let answer = client.post("/overrule", &decision).is(303);
    client.wait_until(answer.header("location"), "Merged as duplicates").says("(One: book)");
    client.wait_until("/catalog", "2 works");
}

#[test]
fn rules_are_tried_on_a_pasted_or_stored_record() {
    let site = two_owners();
    let server = Server::start(&site);
    let client = server.visitor();
    let paste = |record: &str| client.post("/rules", &[("pipe", "north"), ("record", record)]);
    paste(&book("9", "Tide tables", "").replace('\n', "\r\n"))
        .is(200)
        .says("north.9")
        .says("<bdi>tide tables</bdi>")
        .says("marc21.yaml");
    paste(&nameless("Lost")).is(200).says("Failed");
    paste("not a record").is(422).says("pasted text");
    client.get("/rules?pipe=north&id=north.3").is(200).says("Suppressed");
    client.get("/record?id=north.9").is(404);
}
