//! The merged record, and `explain`, `review`, `override` and `evaluate`.

use serde_json::json;

use super::{atlas, duplicates, load};
use crate::support::Site;

/// `a`, `b` and `c` merge, `c` barely. `d` just fails to, and `e` is online.
fn site() -> Site {
    let site = Site::new();
    load(
        &site,
        "north",
        &[
            atlas("a", &["650 _0$aRivers."]),
            atlas("c", &["260 __$aBoston :$bHeron,$c2022", "300 __$a298 p."]),
        ],
    );
    let b = ["650 _0$aCanals.", "520 __$aMaps.", "856 41$uhttps://books.example/b"];
    let d = ["260 __$aLeeds :$bHeron,$c2024", "300 __$a298 p."];
    load(
        &site,
        "south",
        &[atlas("b", &b), atlas("d", &d), atlas("e", &["300 __$a1 online resource (298 p.)"])],
    );
    assert_eq!(duplicates(&site), ["a b c"]);
    site
}

#[test]
fn the_merged_record_describes_one_member_and_finds_all() {
    let site = site();
    let merged = || site.bibpipe(&["show", "dedupmrg1", "--json"]).exits(0).json()["pnx"].take();
    let pnx = merged();
    assert_eq!(pnx["control"]["recordid"], json!(["dedupmrg1"]));
    assert_eq!(pnx["control"]["sourceid"][0], "$$Vsouth$$Osouth.b");
    assert_eq!(pnx["display"]["subject"], json!(["Canals"]));
    assert_eq!(pnx["search"]["subject"], json!(["Canals", "Rivers"]));
    assert_eq!(pnx["search"]["recordid"], json!(["south.b", "north.a", "north.c"]));
    assert_eq!(pnx["links"]["linktorsrc"], json!(["$$V$$Uhttps://books.example/b$$Osouth.b"]));
    assert_eq!(pnx["facets"]["frbrtype"], json!(["5"]));
    site.write("bibpipe.yaml", "matching: {prefer_sources: [north]}");
    assert_eq!(merged()["display"]["subject"], json!(["Rivers"]));
}

#[test]
fn explain_gives_keys_values_points_and_the_verdict() {
    let site = site();
    let explain = |a, b| site.bibpipe(&["explain", a, b]).exits(0);
    explain("north.a", "south.b")
        .says("Merged as dedupmrg1: they match with")
        .says("shared key, title: river atlas");
    explain("north.a", "south.e")
        .says("Not merged: a difference in carrier rules out a merge")
        .says("online")
        .says("One work");
    let found = site.bibpipe(&["explain", "north.a", "south.d", "--json"]).exits(0).json();
    assert_eq!(found["dedup"]["reason"]["kind"], "too_few_points");
    let comparisons = found["comparisons"].as_array().unwrap();
    assert_eq!(
        found["points"],
        comparisons.iter().map(|c| c["outcome"].as_i64().unwrap()).sum::<i64>()
    );
    let year = comparisons.iter().find(|found| found["comparison"] == "year").unwrap();
    assert_eq!(year["values"][0], json!({"name": "year", "a": ["2019"], "b": ["2024"]}));
    site.bibpipe(&["explain", "a", "south.b"]).exits(1).says(r#"did you mean "north.a""#);
}

#[test]
fn review_lists_close_calls_until_an_override_settles_them() {
    let site = site();
    let review = || site.bibpipe(&["review", "--json"]).exits(0).json();
    let before = review();
    assert_eq!(
        (&before["largest_groups"][0]["records"], &before["largest_works"][0]["records"]),
        (&json!(3), &json!(5))
    );
    assert_eq!(before["barely_merged"][0]["b"]["id"], "north.c");
    assert_eq!(before["nearly_merged"][0]["b"]["id"], "south.d");

    site.bibpipe(&["override", "alone", "north.c", "--note", "a reprint: 2022"]).exits(0);
    site.bibpipe(&["override", "together", "south.d", "north.a"]).exits(0);
    site.bibpipe(&["override", "apart", "south.d", "north.a"])
        .exits(2)
        .says("both apart and together");
    site.bibpipe(&["override", "apart", "south.zz", "north.a"])
        .exits(1)
        .says("no record, group or work has the id");
    site.bibpipe(&["run", "north"]).exits(0);
    assert_eq!(duplicates(&site), ["a b d"]);
    assert_eq!(review()["barely_merged"], json!([]));
    site.bibpipe(&["explain", "north.a", "north.c"])
        .says("overrides.yaml:3 keeps north.c alone (a reprint: 2022)");
    site.bibpipe(&["explain", "south.b", "south.d"]).says("linked through north.a");
}

#[test]
fn an_override_is_written_once_and_evaluate_says_that_it_still_waits() {
    let site = site();
    site.bibpipe(&["override", "apart", "north.a"]).exits(2).says("two different records");
    site.bibpipe(&["override", "apart", "north.a", "north.c"]).exits(0);
    site.bibpipe(&["override", "apart", "north.c", "north.a"]).exits(0);
    let written = std::fs::read_to_string(site.path("matching-overrides.yaml")).unwrap();
    assert_eq!(written.matches("apart").count(), 1);

    site.write("labels.csv", "id_a,id_b,same\na,c,0\n");
    site.bibpipe(&["evaluate", "labels.csv"]).says("run a pipe first").says("1 wrong");
    site.bibpipe(&["run", "north"]).exits(0);
    let found = site.bibpipe(&["evaluate", "labels.csv", "--json"]).exits(0).json();
    assert_eq!((&found["is_current"], &found["wrong"]), (&json!(true), &json!(0)));
}

#[test]
fn evaluate_scores_pairs_and_clusters_and_lists_the_errors() {
    let site = site();
    let evaluate = |text: &str, more: &[&str]| {
        site.write("labels.csv", text);
        site.bibpipe(&[&["evaluate", "labels.csv", "--json"], more].concat())
    };
    let pairs = evaluate("Checked in May\n\nID_A;ID_B;Same\r\na;b;yes\r\na;north.c;No\r\n;;\r\na;d;1\r\nd;e;0\r\na;zz;1\r\n", &[]).exits(0).json();
    assert_eq!(
        (&pairs["precision"], &pairs["recall"], &pairs["f1"]),
        (&json!(0.5), &json!(0.5), &json!(0.5))
    );
    assert_eq!(pairs["wrong_pairs"], json!([["north.a", "north.c"]]));
    assert_eq!(pairs["missed_pairs"], json!([["north.a", "south.d"]]));
    assert_eq!(pairs["unknown_ids"], json!(["zz"]));

    let clusters = "id\tcluster\na\t1\nb\t1\nc\t2\nd\t1\ne\t1\n";
    for (more, expected) in [(&[][..], [1, 2, 5]), (&["--works"], [6, 4, 0])] {
        let found = evaluate(clusters, more).exits(0).json();
        assert_eq!(
            ["found", "wrong", "missed"].map(|count| found[count].as_u64().unwrap()),
            expected
        );
    }
    evaluate("a,b\nc,d\n", &[]).exits(1).says("id and cluster");
    evaluate("id,cluster\na,1\nb,\n", &[])
        .exits(1)
        .says("row 2 under the header")
        .says("no duplicate");
    evaluate("id_a,id_b,same\na,b,maybe\n", &[]).exits(1).says(r#"`same` is "maybe""#);
}
