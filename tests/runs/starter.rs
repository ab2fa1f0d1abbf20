//! What a new user meets first.

use super::*;

#[test]
fn the_starter_site_merges_duplicates_and_groups_editions() {
    let site = Site::new();
    site.line("status").exits(2).says("bibpipe init");
    site.line("init").exits(0);
    site.line("init").exits(2).says("is a site already");
    site.line("validate").exits(0).says("north: ok");
    site.line("run --all").exits(0).says("18 read: 18 added").says("14 read: 14 added");

    let show = |id: &str| site.bibpipe(&["show", id, "--json"]).exits(0).json();
    let [first, copy, second, french, film] =
        ["north.101", "south.b2001", "north.102", "south.b2002", "north.103"].map(show);
    assert_eq!(first["dedup_id"], copy["dedup_id"]);
    assert!(first["dedup_id"].is_string() && second["dedup_id"].is_null());
    assert!(first["work_id"] == second["work_id"] && first["work_id"] == french["work_id"]);
    assert_ne!(first["work_id"], film["work_id"]);
    assert_ne!(show("north.110")["work_id"], show("south.b2010")["work_id"]);

    assert_eq!(
        show(first["dedup_id"].as_str().unwrap())["members"],
        serde_json::json!(["north.101", "south.b2001"])
    );
    assert_eq!(show(first["work_id"].as_str().unwrap())["titles"].as_array().unwrap().len(), 3);
    site.line("show 101").exits(1).says("did you mean \"north.101\"?");

    let merged = site.line("export --merged").exits(0).json_lines();
    let members: usize =
        merged.iter().map(|title| title["members"].as_array().unwrap().len()).sum();
    assert_eq!((merged.len(), members), (26, 32));
    assert_eq!(site.line("export --source south").exits(0).json_lines().len(), 14);
    site.line("export --source suoth").exits(2).says("did you mean \"south\"?");
    site.line("export --format pnx").exits(0).says("<title>Pride and prejudice</title>");
    site.line("run --all").exits(0).says("nothing read");
    site.line("check").exits(0);
}

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    let site = Site::new();
    site.line("completions bash").exits(0).says("--allow-deletions");
    site.line("completions --man").exits(0).says(".SH \"BIBPIPE RUN\"");
}
