//! The table of checks, and what a pipe makes of its problems.

use super::*;

#[test]
fn each_fault_is_found_and_valid_cataloguing_is_not() {
    let added = [
        ("=245  10$aAgain.", "repeated_field 245"),
        ("=110  2\\$aHarbour Board.", "repeated_field 1XX"),
        ("=650  5\\$aRivers.", "invalid_indicator 650^1, invalid_indicator 650^2"),
        ("=250  \\\\$aFirst$aSecond", "repeated_subfield 250$a"),
        ("=250  \\\\$qFirst", "undefined_subfield 250$q"),
        ("=500  \\\\$a", "empty_subfield 500$a"),
        ("=201  \\\\$aWhat", "undefined_field 201"),
        ("=020  \\\\$a0306406153", "invalid_number 020$a"),
        ("=022  \\\\$a0317-8472", "invalid_number 022$a"),
        ("=024  1\\$a036000291453", "invalid_number 024$a"),
        ("=005  20240115", "wrong_length 005"),
        ("=006  m\\\\\\\\\\z\\\\d\\\\\\\\\\\\\\\\", "invalid_code 006/06"),
        ("=007  ta\\x", "wrong_length 007"),
        ("=007  tq", "invalid_code 007/01"),
        ("=880  10$aРека", "missing_subfield 880$6"),
        ("=880  1\\$6245-01$aРека", "invalid_indicator 880^2"),
        ("=880  10$6245-01$aРека", ""),
        ("=020  \\\\$a0-306-40615-2 (pbk.)$z0306406153\n=024  1\\$a036000291452", ""),
        ("=440  \\0$aOld series\n=700  10$aReed, Al.\n=050  0\\$aGB1$b.R4", ""),
        ("=049  \\\\$aMAIN\n=590  xy$QLocal\n=945  \\\\$a\n=650  \\0$aRivers.$9local$0x$1y", ""),
        ("=007  cr\\|n|||||||||\n=852  0\\$bmain$hGB1", ""),
    ];
    let replaced = [
        ("240115s2001\\\\\\\\enk\\\\\\\\\\\\\\\\\\\\\\000\\0\\eng\\d", "24011", "wrong_length 008"),
        ("00000nam", "00000xam", "invalid_code LDR/05"),
        ("\\eng\\d", "\\enx\\d", "invalid_code 008/35-37"),
        ("\\eng\\d", "\\|||\\d", ""),
        ("000\\0\\eng", "0x0\\0\\eng", "invalid_code 008/30"),
        ("=245  10", "=246  30", "missing_field 245"),
        ("2200000\\a", "2200000Ia", ""),
    ];
    let added = added.map(|(more, expected)| (book("1", "Rivers", &format!("{more}\n")), expected));
    let replaced = replaced.map(|(old, new, to)| (book("1", "Rivers", "").replace(old, new), to));
    let cases = Vec::from_iter(added.into_iter().chain(replaced).enumerate());
    let numbered = |(id, (record, _)): &(usize, (String, &str))| {
        record.replace("=001  1", &format!("=001  {id}"))
    };
    let found = inspected("a.mrk", String::from_iter(cases.iter().map(numbered)));
    for (id, (record, expected)) in cases {
        let is_own = |example: &Value| example["id"].as_str() == Some(&id.to_string());
        let mut own = found["problems"].as_array().unwrap().clone();
        own.retain(|problem| problem["examples"].as_array().unwrap().iter().any(is_own));
        assert_eq!(problems(&json!({"problems": own})).join(", "), expected, "{record}");
    }
}

#[test]
fn authority_and_holdings_records_have_their_own_checks() {
    let authority = "=LDR  00000nz\\\\a2200000n\\\\4500\n=001  n1\n\
        =008  240115n|\\azannaabn\\\\\\\\\\\\\\\\\\\\|a\\aaa\\\\\\\\\\\\\n\
        =100  1\\$aReed, Ann\n=400  1\\$wnna$aRiedl, Ann\n=670  \\\\$aRivers, 2001\n\n";
    let holdings =
        "=LDR  00000nx\\\\a22000001n\\4500\n=001  h1\n=004  1\n=852  0\\$bmain\n=245  00$aNo.\n\n";
    let found = inspected("a.mrk", book("1", "Rivers", "") + holdings + authority);
    assert_eq!(listed(&found["types"]), "authority 1, book 1, holdings 1");
    assert_eq!(problems(&found), ["undefined_field 245"]);
    assert_eq!((&found["records"], &found["fields"]["001"]["records"]), (&json!(3), &json!(3)));
}

#[test]
fn a_site_extends_the_table_and_hears_of_its_mistakes() {
    let site = Site::new();
    site.pipe("north", "");
    let more = "=250  \\\\$aFirst$qlocal\n=650  5\\$aRivers.\n=945  \\\\$l1$l2\n";
    site.write("a.mrk", book("1", "Rivers", more));
    let table = "normalization-rules/checks/marc21.yaml";
    site.write(
        table,
        "extends: marc21\nbibliographic:\n  required: [245, 040]\n  positions:\n    LDR: {codes: {17: 1}}\n  \
         fields:\n    250: {once: q}\n    650:\n    945: {name: Item, once: il, needs: i}\n",
    );
    let found = site.line("inspect a.mrk --json").exits(0).json();
    let expected = [
        "invalid_code LDR/17",
        "missing_field 040",
        "missing_subfield 945$i",
        "repeated_subfield 945$l",
    ];
    assert_eq!(problems(&found), expected);
    assert_eq!(found["fields"]["945"]["name"], "Item");
    for (entry, cause) in [
        ("fields:\n    24: {once: a}", "\"24\" is not a tag"),
        ("fields:\n    245: {onec: a}", "did you mean \"once\"?"),
        ("fields:\n    245: {ind1: 9-0}", "9-0 is not a range"),
        ("positions:\n    008: {codes: {9-1: a}}", "\"9-1\" is not a position"),
        ("positions:\n    008: {tables: {15-17: none}}", "there is no table \"none\""),
    ] {
        site.write(table, format!("extends: marc21\nbibliographic:\n  {entry}\n"));
        site.line("inspect a.mrk").exits(2).says("checks/marc21.yaml:4:").says(cause);
        site.line("validate").exits(2).says(cause);
    }
}

#[test]
fn a_pipe_turns_chosen_problems_into_warnings_and_failures() {
    let site = Site::new();
    site.pipe("north", "");
    let records = book("1", "Rivers", "=245  10$aAgain.\n")
        + &book("2", "Lakes", "=020  \\\\$a0306406153\n=650  5\\$aLakes.\n")
        + &book("3", "Seas", "=040  \\\\$aA\n=040  \\\\$aB\n");
    site.write("in/north/1.mrk", records);
    assert_eq!(site.run("north")["added"], 3);
    assert!(!site.line("report 1").stdout.contains("is repeated"));

    let checks = "checks: {warn: all, fail: [Repeated field 245], ignore: [6XX^2]}";
    site.pipe("south", checks);
    std::fs::copy(site.path("in/north/1.mrk"), site.path("in/south/1.mrk")).unwrap();
    site.line("preview south in/south/1.mrk").exits(0).says("south.1, failed: 245 is repeated");
    let counts = site.run("south");
    assert_eq!((&counts["added"], &counts["failed"]), (&json!(2), &json!(1)));
    site.line("failed south").says("245 is repeated").says("$aAgain.");
    let report = site.line("report 2").says("040 is repeated").says("020$a has an invalid number");
    assert!(!report.says("650 has an invalid first indicator").stdout.contains("second indicator"));

    // Edits come first, so they can fix what would fail.
    site.write(
        "normalization-rules/marc21.yaml",
        "extends: marc21\nedits:\n  - {remove: 245, where: {$a: Again.}}\n",
    );
    assert_eq!(site.line("retry south --json").exits(0).json()["counts"]["added"], 1);

    site.pipe("south", "checks: {fail: [repeted_field]}");
    site.line("validate south")
        .exits(2)
        .says("south.yaml:3")
        .says("did you mean \"repeated_field\"");
    site.write("pipes/west.yaml", "type: no_harvest\nnormalization: mods\nchecks: {warn: all}");
    site.line("validate west").exits(2).says("`checks` needs MARC 21 records");
}

#[test]
fn new_checks_reach_records_that_have_not_changed() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", book("1", "Rivers", "=245  10$aAgain.\n"));
    site.run("north");
    site.pipe("north", "checks: {warn: repeated_field}");
    site.write(
        "in/north/2.mrk",
        book("1", "Rivers", "=245  10$aAgain.\n") + &book("2", "Seas", ""),
    );
    site.run("north");
    site.line("report 2").says("245 is repeated");
}
