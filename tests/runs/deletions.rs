//! The ways in which a source says that a record is gone or hidden.

use super::*;

fn oai(records: &[(&str, Option<&str>)]) -> String {
    let records = records.iter().map(|(identifier, number)| match number {
        None => format!(r#"<record><header status="deleted"><identifier>{identifier}</identifier></header></record>"#),
        Some(number) => format!(
            r#"<record><header><identifier>{identifier}</identifier></header><metadata>
            <record xmlns="http://www.loc.gov/MARC21/slim"><leader>00000nam a2200000 a 4500</leader>
            <controlfield tag="001">{number}</controlfield>
            <datafield tag="245" ind1="0" ind2="0"><subfield code="a">Title {number}</subfield></datafield>
            </record></metadata></record>"#
        ),
    });
    format!(
        r#"<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/"><ListRecords>{}</ListRecords></OAI-PMH>"#,
        String::from_iter(records)
    )
}

#[test]
fn the_leader_deletes_unless_the_pipe_says_otherwise() {
    let site = loaded(2, "");
    site.write("in/north/2.mrk", deleted("0") + &deleted("77"));
    assert_counts(&site.run("north"), &[("deleted", 1), ("skipped", 1)]);
    site.line("show north.0").exits(0).says("north.0: deleted");
    site.pipe("north", "deletions: {by_leader: false}");
    site.write("in/north/3.mrk", deleted("0") + "\n");
    assert_counts(&site.run("north"), &[("added", 1)]);
}

#[test]
fn an_oai_deletion_finds_a_record_that_is_keyed_by_its_001() {
    let site = Site::new();
    site.pipe("north", "record_id: 001");
    site.write("in/north/1.xml", oai(&[("oai:n:a", Some("1")), ("oai:n:b", Some("2"))]));
    site.run("north");
    site.write(
        "in/north/2.xml",
        oai(&[("oai:n:a", None), ("oai:n:c", Some("3")), ("oai:n:c", None), ("oai:n:z", None)]),
    );
    assert_counts(&site.run("north"), &[("deleted", 1), ("skipped", 3)]);
    assert_eq!(ids(&site), ["north.2"]);
}

#[test]
fn lists_delete_and_warn_when_they_match_nothing() {
    let site = loaded(5, "deletions: {files: ['*.txt', '*.csv']}");
    site.write("in/north/2.txt", "0\r\n\r\n1\r\n");
    site.write("in/north/3.csv", "\u{FEFF}System Number;Title\n2;A title\n99;Another\n");
    assert_counts(&site.run("north"), &[("deleted", 3), ("skipped", 1)]);
    site.write("in/north/4.txt", "b0003\n");
    site.line("run north")
        .exits(0)
        .says("matches no record")
        .says("it lists \"b0003\", and a stored id is \"0\"");
}

#[test]
fn a_suppressed_record_is_kept_and_returns() {
    let site = loaded(2, "suppress_when: {942$n: '1'}");
    site.write(
        "in/north/2.mrk",
        book("0", &title(0), "=942  \\\\$n1\n") + &book("1", &title(1), "=942  \\\\$n1\n"),
    );
    assert_counts(&site.run("north"), &[("suppressed", 2)]);
    assert_eq!(exported(&site), "");
    site.write("in/north/3.mrk", books(0..1));
    assert_counts(&site.run("north"), &[("updated", 1)]);
    site.pipe("north", "");
    assert_counts(
        &counts(&site, "run north --type no_harvest"),
        &[("updated", 1), ("unchanged", 1)],
    );
    assert!(site.export().iter().all(|record| record["work_id"].is_string()));
    assert_eq!(ids(&site).len(), 2);
}

#[test]
fn a_line_that_looks_like_a_heading_deletes_the_record_that_has_it_as_its_id() {
    let site = Site::new();
    site.pipe("north", "deletions: {files: '*.txt'}");
    let records = ["nature", "JRIV", "103", "104", "105"].map(|id| book(id, "A journal", ""));
    site.write("in/north/1.mrk", records.concat());
    site.run("north");
    site.write("in/north/2.txt", "nature\nJRIV\n103\n");
    assert_counts(&site.run("north"), &[("deleted", 3)]);
    // The record may have come earlier in the same delivery.
    site.write("in/north/3.mrk", book("lancet", "A journal", ""));
    site.write("in/north/4.txt", "Journal code\nlancet\n104\n");
    assert_counts(&site.run("north"), &[("deleted", 1), ("skipped", 2)]);
    assert_eq!(ids(&site), ["north.105"]);
}

#[test]
fn an_authority_record_that_is_split_or_replaced_is_a_deletion() {
    let heading = |id: &str, status: &str| {
        book(id, "A heading", "").replace("00000nam", &format!("00000{status}z\\"))
    };
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", ["a", "b", "c"].map(|id| heading(id, "n")).concat());
    assert_counts(&site.run("north"), &[("added", 3)]);
    // In a bibliographic record, these codes mean nothing.
    let bib = book("d", "A book", "").replace("00000nam", "00000sam");
    site.write("in/north/2.mrk", heading("a", "s") + &heading("b", "x") + &bib);
    assert_counts(&site.run("north"), &[("deleted", 2), ("added", 1)]);
    let kept = site.line("export --source north").exits(0).json_lines();
    assert_eq!(Vec::from_iter(kept.iter().map(|line| &line["id"])), ["north.c", "north.d"]);
}

#[test]
fn a_list_with_a_heading_is_counted_once_after_a_kill() {
    let site = loaded(9, "deletions: {files: '*.txt'}").with_batches_of(2);
    site.write("in/north/2.txt", "System Number\n0\n1\n2\n3\n4\n");
    crashes::crash(&site, "run north", "chunk_prepared:2", None);
    assert_counts(&site.run("north"), &[("deleted", 5)]);
}
