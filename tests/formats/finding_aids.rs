//! Finding aids: their components as records, and what a new version does to them.

use serde_json::Value;

use crate::support::Site;

fn component(id: &str, title: &str, inner: &str) -> String {
    let id = if id.is_empty() { String::new() } else { format!(" id=\"{id}\"") };
    format!("<c{id}><did><unittitle>{title}</unittitle></did>{inner}</c>")
}

/// A series `s` that holds a file for each letter.
fn series(files: &str) -> String {
    let files = files.chars().map(|id| component(&id.to_string(), "Correspondence", ""));
    component("s", "Letters", &String::from_iter(files))
}

fn finding_aid(id: &str, components: &str) -> String {
    format!(
        "<ead><eadheader><eadid>{id}</eadid></eadheader><archdesc level=\"collection\"><did>\
         <unittitle>Rivière papers</unittitle><unitid>MS-{id}</unitid>\
         <origination>Rivière, Anne</origination></did><dsc>{components}</dsc></archdesc></ead>"
    )
}

/// With no metadata, a deletion.
fn oai(day: u32, metadata: &str) -> String {
    let (status, metadata) = match metadata {
        "" => (" status=\"deleted\"", String::new()),
        _ => ("", format!("<metadata>{metadata}</metadata>")),
    };
    format!(
        "<OAI-PMH><ListRecords><record><header{status}><identifier>oai:7</identifier>\
         <datestamp>2026-03-{day:02}</datestamp></header>{metadata}</record></ListRecords></OAI-PMH>"
    )
}

fn with_pipe(site: Site, more: &str) -> Site {
    site.pipe_with_set("arc", "ead", more);
    site
}

fn site() -> Site {
    with_pipe(Site::new(), "")
}

fn deliver(site: &Site, name: &str, file: impl AsRef<[u8]>) -> Value {
    site.write(&format!("in/arc/{name}"), file);
    site.run("arc")
}

/// The live records' ids, sorted and without their source.
fn ids(site: &Site) -> String {
    let records = site.export();
    let mut ids = Vec::from_iter(records.iter().map(|it| &it["id"].as_str().unwrap()[4..]));
    ids.sort_unstable();
    ids.join(" ")
}

fn values(site: &Site, field: &str) -> String {
    site.bibpipe(&["query", field]).exits(0).stdout
}

#[test]
fn components_know_their_place_and_never_merge() {
    let site = site();
    assert_eq!(deliver(&site, "1.xml", finding_aid("m", &series("ba")))["added"], 4);
    assert_eq!(deliver(&site, "2.xml", finding_aid("n", &series("a")))["added"], 3);
    let pnx = |id: &str| {
        site.export().into_iter().find(|record| record["id"] == id).unwrap()["pnx"].take()
    };
    let file = pnx("arc.m_a");
    assert_eq!(file["control"]["parentid"][0], "arc.m_s");
    assert_eq!(file["display"]["ispartof"][0], "Rivière papers > Letters");
    assert_eq!(file["display"]["creator"][0], "Rivière, Anne");
    assert_eq!(pnx("arc.m_s")["control"]["childid"], serde_json::json!(["arc.m_b", "arc.m_a"]));
    assert_eq!(site.line("export --merged").exits(0).json_lines().len(), 7);
    assert_eq!(site.line("run arc --type no_harvest --json").json()["counts"]["unchanged"], 7);
}

fn new_versions_remove_components(site: Site) {
    let site = with_pipe(site, "");
    site.write("in/arc/other.xml", finding_aid("m_x", &series("b")));
    deliver(&site, "1.xml", finding_aid("m", &series("abc")));
    let before = ids(&site);
    site.write("in/arc/2.xml", finding_aid("m", &series("ad")));
    site.line("run arc --dry-run").exits(0).says("2 removed");
    let run = site.line("run arc --json").exits(0).json();
    let counts = ["added", "updated", "unchanged", "swept"].map(|name| run["counts"][name].clone());
    assert_eq!(counts, [1, 1, 2, 2]);
    assert_eq!(ids(&site), "m m_a m_d m_s m_x m_x_b m_x_s");

    site.line(&format!("undo {} --yes", run["run"])).exits(0);
    assert_eq!(ids(&site), before);
    assert_eq!(deliver(&site, "3.xml", finding_aid("m", ""))["swept"], 4);
    site.line("check").exits(0);
}

#[test]
fn a_new_version_removes_what_it_lacks_and_can_be_undone() {
    new_versions_remove_components(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_new_version_does_the_same_on_postgres() {
    new_versions_remove_components(Site::on_postgres());
}

#[test]
fn oai_versions_and_deletions_reach_the_components() {
    for (more, id) in [("", "oai:7"), ("record_id: archdesc/did/unitid", "MS-m")] {
        let site = with_pipe(Site::new(), more);
        deliver(&site, "1.xml", oai(1, &finding_aid("m", &series("ab"))));
        assert_eq!(deliver(&site, "2.xml", oai(2, &finding_aid("m", &series("a"))))["swept"], 1);
        assert_eq!(ids(&site), format!("{id} {id}_a {id}_s"));
        let counts = deliver(&site, "3.xml", oai(3, ""));
        assert_eq!([&counts["deleted"], &counts["swept"]], [1, 2]);
        assert_eq!(ids(&site), "");
    }
}

#[test]
fn a_deletion_list_takes_a_collection_with_its_components() {
    let site = with_pipe(Site::new(), "deletions: {files: gone.txt}");
    deliver(&site, "1.xml", finding_aid("m", &series("a")) + &finding_aid("n", &series("ab")));
    assert_eq!(deliver(&site, "gone.txt", "m\nn_a\n")["swept"], 2);
    assert_eq!(ids(&site), "n n_b n_s");
}

#[test]
fn of_several_versions_in_one_delivery_only_the_newest_counts() {
    let version = |day, files| oai(day, &finding_aid("m", &series(files)));
    for (first, second, left) in [
        (version(2, "bc"), version(3, "cd"), "oai:7 oai:7_c oai:7_d oai:7_s"),
        (version(3, "bc"), version(2, "ad"), "oai:7 oai:7_b oai:7_c oai:7_s"),
        (version(2, "bc"), oai(3, ""), ""),
        (oai(2, ""), version(3, "b"), "oai:7 oai:7_b oai:7_s"),
    ] {
        let site = site();
        deliver(&site, "1.xml", version(1, "ab"));
        site.write("in/arc/2.xml", first);
        deliver(&site, "3.xml", second);
        assert_eq!(ids(&site), left);
    }
}

#[test]
fn components_without_ids_keep_theirs_when_siblings_come_and_go() {
    let files = |titles: &[&str]| {
        let files = String::from_iter(titles.iter().map(|title| component("", title, "")));
        finding_aid("m", &component("", "Letters", &files))
    };
    let site = site();
    assert_eq!(deliver(&site, "1.xml", files(&["Bills", "Maps", "Maps"]))["added"], 5);
    let counts = deliver(&site, "2.xml", files(&["Deeds", "Maps", "Maps", "Wills"]));
    assert_eq!([&counts["added"], &counts["unchanged"], &counts["swept"]], [2, 3, 1]);
    // These are stored, so no release may change them.
    assert_eq!(
        values(&site, "display.title").lines().find(|it| it.ends_with("Wills")),
        Some("arc.m_dacc2f807f6f343a\tWills")
    );
}

#[test]
fn a_broken_version_fails_whole_and_removes_nothing() {
    let site = with_pipe(Site::new(), "error_threshold: 100");
    let other = finding_aid("n", "");
    deliver(&site, "1.xml", oai(1, &finding_aid("m", &series("ab"))) + &other);
    let before = ids(&site);
    let broken = finding_aid("m", &series("a").replacen("</c>", "", 1));
    site.write("in/arc/1.xml", oai(2, &broken) + &other);
    assert_eq!(site.run("arc")["failed"], 1);
    site.line("failed arc").says("</dsc> doesn't close");
    site.line("run arc --type delete_and_reload").exits(0);
    assert_eq!(ids(&site), before);

    site.write("in/arc/1.xml", oai(3, &finding_aid("m", &series("a"))) + &other);
    assert_eq!(site.line("run arc --type delete_and_reload --json").json()["counts"]["swept"], 1);
}

#[test]
fn a_version_that_loses_most_components_is_held() {
    let site = with_pipe(Site::new(), "hold_when: {deleted: 0}");
    deliver(&site, "1.xml", finding_aid("m", &series("ab")));
    site.write("in/arc/2.xml", finding_aid("m", ""));
    let run = site.line("run arc --json").json();
    assert_eq!((&run["status"], ids(&site)), (&"changes_held".into(), "m m_a m_b m_s".into()));
    let resumed = site.line(&format!("resume {} --allow-changes --json", run["run"])).exits(0);
    assert_eq!((&resumed.json()["counts"]["swept"], ids(&site)), (&3.into(), "m".into()));
}

#[test]
fn a_killed_run_goes_on_to_the_same_removals() {
    let site = with_pipe(Site::new().with_batches_of(2), "");
    deliver(&site, "1.xml", finding_aid("m", &series("abcdefgh")));
    site.write("in/arc/2.xml", finding_aid("m", &series("ahi")));
    for point in ["chunk_prepared:1", "decided:1", "batch_stored:1", "removals_stored:1"] {
        let killed = site.command(&["run", "arc"]).env("BIBPIPE_TEST_CRASH_AT", point).output();
        assert_eq!(killed.unwrap().status.code(), None, "{point}");
    }
    assert_eq!(site.run("arc")["swept"], 6);
    assert_eq!(ids(&site), "m m_a m_h m_i m_s");
}

#[test]
fn a_finding_aid_is_the_same_however_it_was_saved() {
    let clean = finding_aid("m", &component("", "Été à Lyon", &component("", "Notes", "")));
    let declared = |encoding: &str| {
        let doctype = "<!DOCTYPE ead PUBLIC \"+//ISBN 1-931666-00-8//DTD ead.dtd\" \"ead.dtd\" []>";
        format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\r\n{doctype}\r\n{clean}")
    };
    let utf16 = format!("\u{FEFF}{}", declared("UTF-16"));
    let site = site();
    deliver(&site, "0.xml", &clean);
    let expected = values(&site, "display.ispartof");
    assert!(expected.contains("Rivière papers > Été à Lyon"));
    for (number, file) in [
        encoding_rs::WINDOWS_1252.encode(&declared("ISO-8859-1")).0.into_owned(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace("><", ">\r\n  <").replace(" à ", "\r\n  a\u{300} ").into(),
        clean.replace('<', "<e:").replace("<e:/", "</e:").replace('É', "&#201;").into(),
        clean.replace("<dsc>", "<dsc><!-- <c><did/></c> -->").into(),
    ]
    .iter()
    .enumerate()
    {
        let counts = deliver(&site, &format!("{}.xml", number + 1), file);
        assert_eq!([&counts["read"], &counts["added"], &counts["swept"]], [3, 0, 0], "{number}");
        assert_eq!(values(&site, "display.ispartof"), expected, "{number}");
    }
}

#[test]
fn finding_aids_past_a_limit_or_without_an_id_fail_with_the_cause() {
    let note = format!("<userestrict>{}</userestrict><dsc>", "x".repeat(100_000));
    for (file, cause) in [
        (finding_aid("m", &("<c>".repeat(100) + &"</c>".repeat(100))), "limit of 100 levels"),
        (finding_aid("m", &"<c/>".repeat(200_001)), "limit of 200000 components"),
        (finding_aid("m", &"<c/>".repeat(2_000)).replace("<dsc>", &note), "400 times its size"),
        (finding_aid("", &series("a")).replace("MS-", ""), "fill in its <eadid>"),
    ] {
        let site = site();
        site.write("in/arc/1.xml", file);
        site.line("run arc").says(cause);
        assert_eq!(ids(&site), "");
    }
}

#[test]
fn record_path_c_says_what_it_leaves_out() {
    let site = with_pipe(Site::new(), "record_path: c");
    site.line("validate").exits(2).says("remove `record_path`");
    site.pipe_with_set("arc", "mods", "record_path: c\nrecord_id: \"@id\"");
    site.write("in/arc/1.xml", finding_aid("m", &series("ab")));
    site.line("run arc").exits(0).says("use `normalization: ead`");
}
