//! SolrMarc's translation maps as tables.

use super::{book, exported};
use crate::support::{Site, shared};

fn site(map: impl AsRef<[u8]>, lookup: &str, codes: &[&str]) -> Site {
    let site = Site::new();
    site.pipe("north", "");
    site.write("normalization-rules/tables/own_map.properties", map);
    let rule = format!("{{from: 999$l, then: [{{lookup: {lookup}}}]}}");
    let rules = format!("extends: marc21\nfields: {{display.lds01: {rule}}}");
    site.write("normalization-rules/marc21.yaml", rules);
    site.write("in/north/1.mrk", book("1", &format!("245 00$aMud|999 \\\\$l{}", codes.join("$l"))));
    site
}

fn looked_up(map: impl AsRef<[u8]>, lookup: &str, codes: &[&str]) -> String {
    let site = site(map, lookup, codes);
    site.run("north");
    exported(&site, "display.lds01").remove(0)
}

#[test]
fn a_map_is_read_as_java_reads_it() {
    let map =
        b"# Codes\r\n! Old\r\nmain = Old name\r\n  main = Main, \\\r\n    east\r\nb:Caf\\u00e9\r\n\
                c M\xFCnster\r\nx\\=y\\ z = One|Two\r\nA = Capital\r\na = Small\r\ngone = null\r\n";
    let codes = ["MAIN", "b", "c", "x=y z", "A", "a", "gone", "other"];
    assert_eq!(looked_up(map, "own_map", &codes), "Main, east|Café|Münster|One|Two|Capital|Small");
}

#[test]
fn a_map_says_what_a_missing_code_becomes_unless_the_rule_does() {
    for (line, lookup, expected) in [
        ("__DEFAULT = Other", "own_map", "Main|Other"),
        (" = Other", "own_map.properties", "Main|Other"),
        ("displayRawIfMissing = true", "own_map", "Main|x"),
        ("__DEFAULT = Other", "{table: own_map, keep_others: true}", "Main|x"),
    ] {
        assert_eq!(looked_up(format!("m = Main\n{line}"), lookup, &["m", "x"]), expected);
    }
}

#[test]
fn each_pattern_that_is_found_gives_its_value() {
    let map =
        "pattern_0 = ^QA=>Mathematics\npattern_1 = ^Q=>Science\npattern_2 = ^ocm0*(\\\\d+)=>$1x";
    assert_eq!(looked_up(map, "own_map", &["QA76", "ocm0012", "B"]), "Mathematics|Science|12x");
    for (line, cause) in [
        ("pattern_0 = (?<=a)b=>c", "look-around"),
        ("pattern_0 = a", "gives no value"),
        ("b = \\u00", "four hexadecimal digits"),
    ] {
        let site = site(format!("a = A\n{line}"), "own_map", &["a"]);
        site.line("validate").exits(2).says("own_map.properties:2").says(cause);
    }
}

#[test]
fn each_rule_of_the_manuals_table_gives_a_value() {
    let page = include_str!("../../docs/primo.md");
    let section = page.split("\n## ").find(|it| it.starts_with("Rules from SolrMarc")).unwrap();
    let rows = section.lines().filter_map(|line| line.strip_suffix("` |")?.rsplit_once('`'));
    let rules =
        rows.enumerate().map(|(number, (_, rule))| format!("  display.r{number}: {rule}\n"));
    let rules = Vec::from_iter(rules);
    let fields = format!(
        "008 {:x<35}eng d|020 00$a1|035 00$aocm1|100 10$aReed|245 00$6880-01$aMud.|260 00$aYork\
         |490 00$v4|650 00$aSilt|700 10$aLind|773 00$tHost|880 00$6245-01$a泥|999 00$lm",
        ""
    );
    let site = Site::new();
    site.pipe("north", "");
    site.write("normalization-rules/tables/places.properties", "m = Main");
    site.write(
        "normalization-rules/marc21.yaml",
        format!("record_id: 001\nfields:\n{}", rules.concat()),
    );
    site.write("in/north/1.mrk", book("1", &fields));
    site.run("north");
    assert!(rules.len() > 10);
    assert_eq!(site.export()[0]["pnx"]["display"].as_object().unwrap().len(), rules.len());
}

#[test]
#[ignore = "needs the reference data"]
fn a_librarys_real_maps_give_each_of_their_values() {
    for file in std::fs::read_dir(shared("data/more-formats/properties")).unwrap() {
        let map = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let lines = map.lines().filter(|line| !line.starts_with('#'));
        let pairs = lines.filter_map(|line| line.split_once('='));
        let pairs =
            std::collections::BTreeMap::from_iter(pairs.map(|it| (it.0.trim(), it.1.trim())));
        let mut seen = std::collections::HashSet::new();
        let values = pairs.values().copied().filter(|it| !it.is_empty() && seen.insert(*it));
        let codes = Vec::from_iter(pairs.keys().copied());
        assert_eq!(looked_up(&map, "own_map", &codes), Vec::from_iter(values).join("|"));
    }
}
