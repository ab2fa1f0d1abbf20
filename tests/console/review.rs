//! The review queue, decisions and accuracy pages.

use super::{browser::Browser, client::captured, *};
use crate::matching::{
    review::{to_review, with_simple_profile},
    tuning::misleading_publishers,
};

fn decisions(site: &Site) -> Vec<serde_json::Value> {
    site.line("override list --json").exits(0).json_lines()
}

#[test]
fn the_queue_is_worked_through_without_a_run_and_then_applied() {
    let site = to_review(Site::new());
    let server = Server::start(&site);
    let client = server.visitor();
    let first = client.get("/review").is(200).says("Pair 1 of 3").says("<mark>Otter</mark>");
    let first = first.says("If they are different").says("4 records merged").omits("<mark>River");
    client.get("/review?source=south&skip=1").says("Pair 2 of 2").says("Marsh birds");
    client.get("/review?kind=not_merged&since=2").says("Nothing to review");
    client.get("/review?skip=3").says("3 pairs that you skipped");
    client.get("/review?since=soon").is(422).says("soon");

    let (a, b) = (first.hidden("a"), first.hidden("b"));
    let different = || {
        let answer = client.post("/review", &[("a", &a), ("b", &b), ("ruling", "apart")]).is(303);
        client.get(answer.header("location")).says("Pair 1 of 2").says("Saved: north.a1")
    };
    client.post("/review", &[("undo", &different().hidden("undo"))]).is(303);
    client.get("/review").says("Pair 1 of 3").omits("/review/apply");
    different();
    different().says("/review/apply");
    assert_eq!((decisions(&site).len(), site.line("runs --json").json_lines().len()), (1, 2));

    client.get("/review/decisions").says("Waits for a run");
    client.run("/review/apply", &[], "Completed");
    let listed = client.get("/review/decisions?record=south.odd").says("Applied");
    client.get("/record?id=dedupmrg1").says("4 records merged");
    client.post("/review/withdraw", &[("id", &listed.hidden("id"))]).is(303);
    client.post("/review/withdraw", &[("id", &listed.hidden("id"))]).is(404);
    client.wait_until("/record?id=dedupmrg1", "5 records merged");
}

#[test]
fn a_record_is_taken_out_after_a_preview_and_the_old_address_leads_to_both() {
    let site = to_review(Site::new());
    let server = Server::start(&site);
    let client = server.visitor();
    let record = client.get("/record?id=south.birds2");
    let group = captured(r#"href="(/record\?id=dedupmrg\d+)""#, &record.body).unwrap();
    let preview = "/overrule?level=dedup&amp;ruling=out&amp;a=south.birds2";
    client.get(&group).says(preview);
    client.get(&preview.replace("&amp;", "&")).is(200).says("On its own").says("north.birds");
    assert_eq!(decisions(&site).len(), 0);
    let out = [("level", "dedup"), ("ruling", "out"), ("a", "south.birds2"), ("note", "<i>2005")];
    client.post("/overrule", &out).is(303);
    client.wait_until(&group, "no longer in use").says("north.birds").says("south.birds2");
    client.get("/review/decisions").says("&lt;i&gt;2005");
    client.get("/explain?a=dedupmrg1&b=south.birds2").is(200).says("north.a1");

    site.write("matching-overrides.yaml", "duplicates: [");
    client.get("/record?id=dedupmrg1").is(200);
    client.get("/review").is(422).says("matching-overrides.yaml");
}

#[test]
fn an_owner_decides_only_about_their_own_records() {
    let site = to_review(Site::new());
    site.line("override together north.tides1 north.tides2").exits(0);
    set_users(&site, &[("sue", "role: administrator, owner: south campus"), ("vic", "")]);
    let server = Server::start(&site);
    let (sue, vic) = (server.signed_in("sue"), server.signed_in("vic"));
    vic.get("/review").is(200).says("Skip").omits(r#"name="ruling""#);
    vic.get("/record?id=dedupmrg1").omits("/overrule");
    sue.get("/record?id=dedupmrg1").says("a=south.odd").omits("out&amp;a=north");
    sue.get("/explain?a=north.a1&b=south.odd").says("Take B out").omits("Take A out");
    sue.get("/review/decisions").says("north.tides1").omits("Withdraw");

    let others = decisions(&site)[0]["id"].as_str().unwrap().to_owned();
    sue.post("/review/withdraw", &[("id", &others)]).is(403);
    sue.post("/review", &[("undo", &others)]).is(403);
    sue.post("/review/accuracy", &[("task", "save_profile")]).is(403);
    for (ruling, b, status) in [
        ("apart", "north.a2", 403),
        ("out", "south.odd", 403),
        ("alone", "south.odd", 403),
        ("apart", "south.odd", 303),
    ] {
        sue.post("/review", &[("ruling", ruling), ("a", "north.a1"), ("b", b)]).is(status);
    }
    assert_eq!(decisions(&site)[1]["note"], "(by sue)");
}

#[test]
fn pasted_labels_are_scored_and_tune_a_profile() {
    let site = with_simple_profile(Site::new());
    let labels = misleading_publishers(&site).replace(',', "\t").replace('\n', "\r\n");
    let server = Server::start(&site);
    let client = server.visitor();
    assert_eq!(client.get("/review/sample.csv?size=7").is(200).body.lines().count(), 1 + 7);
    client.get("/review/sample.csv?size=0").is(422);
    let measure =
        |task, labels: &str| client.post("/review/accuracy", &[("task", task), ("labels", labels)]);
    measure("evaluate", &labels).is(200).says("0.352 to 0.648").says("Wrongly together: 20");
    measure("evaluate", "").is(422).says("review some pairs first");
    measure("tune", &labels).is(200).says("Write this as a new profile");
    assert!(!site.path("normalization-rules/matching/tuned.yaml").exists());
    measure("save_profile", &labels).is(200).says("tuned.yaml");
    site.write("bibpipe.yaml", "matching: tuned");
    client.get("/review").says("Regroup now");
    client.run("/review/apply", &[], "Completed");
    measure("evaluate", &labels).omits("Wrongly together");
}

#[test]
#[ignore = "needs Chromium and its driver"]
fn one_key_decides_skips_or_undoes() {
    let site = to_review(Site::new());
    let (server, browser) = (Server::start(&site), Browser::start(&site));
    browser.open(&format!("{}/review", server.url));
    for (key, then) in
        [("d", "Pair 1 of 2"), ("u", "Pair 1 of 3"), ("k", "Pair 2 of 3"), ("s", "Pair 2 of 2")]
    {
        browser.press(key);
        browser.sees(then);
    }
    let saved = decisions(&site);
    assert_eq!((saved.len(), &saved[0]["records"][0]), (1, &"north.birds".into()));
    assert_eq!(browser.complaints(), [] as [serde_json::Value; 0]);
}
