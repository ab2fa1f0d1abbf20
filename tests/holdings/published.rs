//! What a holdings set puts in the catalog, and what it keeps out.

use serde_json::json;

use super::*;

#[test]
fn the_presets_pass_their_own_tests() {
    let site = Site::new();
    site.pipe("north", "");
    let results = site.line("test --json").exits(0).json_lines();
    let presets = "marc21 unimarc koha sierra symphony alma aleph folio evergreen polaris";
    for preset in presets.split(' ') {
        assert!(results.iter().any(|it| it["set"] == format!("holdings/{preset}")), "{preset}");
    }
}

#[test]
fn codes_get_their_names_and_fill_the_pnx() {
    let site = Site::new();
    site.pipe("north", "holdings: ours\nenrichment: full\nowner: NORTH");
    site.write("normalization-rules/tables/branches.csv", "Code;Name\nmain;Main Library\n");
    let names = "names: {library: branches, location: {MAIN/GEN: Stacks, GEN: Elsewhere}}";
    site.write("normalization-rules/holdings/ours.yaml", format!("extends: koha\n{names}"));
    let items =
        "=952  \\\\$aMAIN$cGEN$oTC555 .R44$p1$hv.1$yBK\n=952  \\\\$aEAST$cGEN$p2$q2026-01-05$yBK";
    site.write("in/north/1.mrk", bib("1", items));
    site.line("run north").exits(0).says("unknown library code \"EAST\"").says("items: 2 read");

    let [record] = &site.export()[..] else { panic!("one record") };
    let main = json!({"source": "north", "library": "MAIN", "library_name": "Main Library",
        "location": "GEN", "location_name": "Stacks", "call_number": "TC555 .R44",
        "items": [{"barcode": "1", "volume": "v.1", "type": "BK", "status": "available"}]});
    assert_eq!(record["holdings"][0], main);
    let pnx = &record["pnx"];
    assert_eq!(pnx["facets"]["library"], json!(["Main Library", "EAST"]));
    assert_eq!(pnx["facets"]["location"], json!(["Stacks", "Elsewhere"]));
    assert_eq!(pnx["display"]["availpnx"], json!(["available"]));
    assert_eq!(
        pnx["display"]["availlibrary"][1],
        "$$INORTH$$LEAST$$1Elsewhere$$Sunavailable$$31$$41"
    );
    assert!(list(&pnx["search"]["callnumber"]).any(|value| value == "TC555 .R44"));
    site.line("show north.1").exits(0).says("north: Main Library, Stacks, TC555 .R44 (available)");
    site.line("check").exits(0);
}

#[test]
fn unlisted_subfields_and_suppressed_copies_are_in_no_output() {
    let site = Site::new();
    site.pipe("north", "holdings: folio");
    let fields = "=856  40$uhttps://example.org/open$t0\n=856  40$uhttps://example.org/secret$t1\n\
                  =952  ff$cMain$dStacks$m31234$xsecret patron$t0\n=952  ff$cMain$dsecret room$m2$t1";
    let hidden = holdings("8", &["1"], "secret").replace("=852", "=999  ff$t1\n=852");
    let noted = holdings("9", &["1"], "annex$xsecret donor");
    site.write(
        "in/north/1.mrk",
        bib("1", fields) + &hidden + &noted + &bib("secret", "=999  ff$t1"),
    );
    site.line("run north")
        .exits(0)
        .says("holdings: 2 read, 1 suppressed")
        .says("items: 2 read, 1 suppressed");
    for format in ["jsonl", "pnx", "marc", "marcxml", "solr"] {
        let output = site.line(&format!("export --format {format}")).exits(0);
        let output = output.says("example.org/open").says("annex");
        assert!(!output.stdout.contains("secret"), "{format}: {}", output.stdout);
    }
}

#[test]
fn a_record_that_only_loses_subfields_keeps_its_fields_in_order() {
    let site = Site::new();
    site.pipe("north", "holdings: koha");
    let fields = "=952  \\\\$xsecret\n=500  \\\\$aFirst\n=952  \\\\$aMAIN$xsecret$p1\n\
                  =590  \\\\$aSecond\n=952  \\\\$aEAST$p2\n=999  \\\\$cLast";
    site.write("in/north/1.mrk", bib("1", fields));
    site.run("north");
    let marc = site.line("export --format marc").exits(0).stdout.replace('\u{1F}', "$");
    let fields = marc.replace('\u{1E}', "|");
    let expected = "$aBook 1|  $aFirst|  $aMAIN$p1|  $aSecond|  $aEAST$p2|  $cLast|";
    assert!(fields.contains(expected), "{fields}");
    assert_eq!(site.line("preview north --diff --json").exits(0).json()["changed"], 0);
    site.line("check").exits(0);
}

#[test]
fn a_bib_with_no_001_gets_its_systems_number() {
    let site = Site::new();
    site.pipe("north", "holdings: sierra");
    let fields = |number: u8| format!("=907  \\\\$a.b{number}\n=945  \\\\$lmst$i{number}");
    site.write(
        "in/north/1.mrk",
        bib("1", &fields(7)) + &bib("2", &fields(8)).replace("=001  2\n", ""),
    );
    site.run("north");
    assert_eq!(shelves(&site), [".b8 mst", "1 mst"]);
}

#[test]
fn preview_suggests_the_preset_that_fits() {
    let site = Site::new();
    site.pipe("north", "");
    for (field, preset) in [
        ("=952  \\\\$aMAIN$p1$yBK", "koha"),
        ("=952  ff$aUniversity$cMain$m1", "folio"),
        ("=999  \\\\$i1$lSTACKS$mMAIN", "symphony"),
        ("=852  0\\$bMAIN", "marc21"),
    ] {
        site.write("one.mrk", bib("1", field));
        site.line("preview north one.mrk").exits(0).says(&format!("holdings: {preset}\n"));
    }
    site.pipe("north", "holdings: marc21");
    let output = site.line("preview north one.mrk").exits(0).says("north: MAIN (check holdings)");
    assert!(output.stderr.is_empty(), "{}", output.stderr);
}

#[test]
fn mistakes_in_a_set_stop_before_any_work() {
    let site = Site::new();
    site.pipe("north", "holdings: ours");
    for (set, message) in [
        ("extends: kohha", "did you mean \"koha\""),
        (
            "extends: koha\nfields:\n  952: {barcod: $p}",
            "ours.yaml:3:9: unknown key \"barcod\"; did you mean",
        ),
        ("fields:\n  949: {barcode: $p}", "add `is: item`"),
        ("fields:\n  9490: {is: item}", "not the tag of a data field"),
        ("extends: koha\nnames: {library: branches}", "there is no table"),
        ("extends: sierra\nfields: {989: {like: 954}}", "unknown tag \"954\""),
    ] {
        site.write("normalization-rules/holdings/ours.yaml", set);
        site.line("run north").exits(2).says(message);
    }
}
