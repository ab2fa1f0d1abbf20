//! The traps that the default profile must not fall into.

use super::{atlas, duplicates, load, record, works};
use crate::support::Site;

fn site_with(records: &[String]) -> Site {
    let site = Site::new();
    load(&site, "north", records);
    site
}

#[test]
fn one_book_catalogued_differently_merges() {
    let site = site_with(&[
        atlas("a", &["250 __$a2nd ed."]),
        atlas(
            "b",
            &["100 1_$aReed, A. J.,$d1961-", "245 10$aRiver atlas", "250 __$aSecond edition"],
        ),
        atlas("c", &["100", "250 __$a2. Aufl.", "300 __$a298 S.", "700 1_$aReed, Alma"]),
    ]);
    assert_eq!(duplicates(&site), ["a b c"]);
}

#[test]
fn editions_volumes_and_carriers_stay_apart_despite_one_isbn() {
    let isbn = "020 __$a0306406152";
    let site = site_with(&[
        atlas("a", &[isbn, "250 __$a2nd ed."]),
        atlas("b", &[isbn, "250 __$a3rd ed."]),
        atlas("c", &[isbn, "250 __$a2nd ed.", "300 __$a1 online resource (298 p.)"]),
        atlas("d", &[isbn, "250 __$a2nd ed.", "300 __$a4 microfiches (298 p.)"]),
        atlas("e", &[isbn, "245 10$aTide tables.$nVolume 1"]),
        atlas("f", &[isbn, "245 10$aTide tables.$nVolume II"]),
    ]);
    assert_eq!(duplicates(&site), [""; 0]);
    assert_eq!(works(&site), ["a b c d"]);
}

#[test]
fn another_author_is_another_book_but_a_pseudonym_is_not() {
    let title = "245 14$aThe river atlas :$bmaps of inland waters /$cby Alma Reed.";
    let site = site_with(&[
        atlas("a", &[]),
        atlas("b", &["100 1_$aOkafor, Alma."]),
        atlas("c", &["100 1_$aLindqvist, Ingrid.", title]),
    ]);
    assert_eq!(duplicates(&site), ["a c"]);
}

#[test]
fn a_link_does_not_make_a_book_online() {
    let site = site_with(&[atlas("a", &[]), atlas("b", &["856 41$uhttps://books.example/1"])]);
    assert_eq!(duplicates(&site), ["a b"]);
}

#[test]
fn a_sparse_record_does_not_bridge_two_editions() {
    let site = site_with(&[
        atlas("a", &["250 __$a1st ed."]),
        atlas("b", &[]),
        atlas("c", &["250 __$a2nd ed."]),
    ]);
    assert_eq!(duplicates(&site), ["a b"]);
    let explained = site.bibpipe(&["explain", "north.b", "north.c", "--json"]).exits(0).json();
    assert_eq!(explained["dedup"]["reason"]["kind"], "blocked");
    assert_eq!(explained["dedup"]["decided_by"][0], "north.a");
}

#[test]
fn map_sheets_and_look_alike_reports_stay_apart() {
    let imprint = "260 __$aReston :$bSurvey,$c1990";
    let sheet = |id, title| {
        record(id, "em", &["035 __$a(OCoLC)77", title, imprint, "300 __$a1 map ;$c58 cm."])
    };
    let report = |id, number| {
        let title = "245 10$aNew deferrals :$bmessage from the Governor";
        record(
            id,
            "am",
            &[
                number,
                "110 1_$aOhio.$bGovernor.",
                title,
                imprint,
                "300 __$a7 p.",
                &format!("490 0_$aDocument ;$v94-{id}"),
            ],
        )
    };
    let site = site_with(&[
        sheet("a", "245 00$aTopographic series, Montana, Ramsay quadrangle"),
        sheet("b", "245 00$aTopographic series, Montana, Toston quadrangle"),
        report("103", "086 0_$a94-1:S.DOC.103"),
        report("105", "086 0_$a94-1:S.DOC.105"),
    ]);
    assert_eq!(works(&site), [""; 0]);
}

#[test]
fn translations_join_their_work_and_a_film_does_not() {
    let french = |id, uniform: &str| {
        let imprint = format!("260 __$aParis :$bHéron,$c202{id}");
        atlas(id, &[uniform, "245 12$aL'atlas des fleuves", &imprint])
    };
    let site = site_with(&[
        atlas("1", &[]),
        french("2", "240 10$aRiver atlas.$lFrench"),
        french("3", "240"),
        record("4", "im", &["100 1_$aReed, Alma.", "245 14$aThe river atlas"]),
        record(
            "5",
            "gm",
            &["245 04$aThe river atlas :$bmaps of inland waters", "700 1_$aReed, Alma."],
        ),
        record("6", "am", &["130 0_$aBeowulf.$lGerman.", "245 10$aDas Beowulflied"]),
        record("7", "am", &["130 0_$aBeowulf.$lFrench.", "245 10$aLe poème de Beowulf"]),
    ]);
    assert_eq!(works(&site), ["1 2 3 4", "6 7"]);
}

#[test]
fn generic_titles_group_nothing_alone() {
    let symphony =
        |id, uniform| record(id, "cm", &["100 1_$aLind, Per.", uniform, "245 10$aSymphonies"]);
    let report = |id, body, extent| {
        record(id, "as", &[body, "245 10$aAnnual report.", "260 __$c1990", extent])
    };
    let site = site_with(&[
        atlas("a", &["245 10$aPoems.", "260 __$c1950", "300 __$a80 p."]),
        atlas("b", &["245 10$aPoems."]),
        atlas("c", &["100 1_$aOkafor, Ben.", "245 10$aPoems.", "260 __$aLagos :$bKola,$c2019"]),
        atlas("d", &["240 10$aPoems.$kSelections", "245 10$aLow water", "300 __$a61 p."]),
        atlas("e", &["240 10$aPoems.$kSelections", "245 10$aThe far bank", "300 __$a90 p."]),
        symphony("f", "240 10$aSymphonies,$nno. 1"),
        symphony("g", "240 10$aSymphonies,$nno. 2"),
        report("h", "110 2_$aHeron Society.", "300 __$av."),
        report("i", "110 2_$aOtter Trust.", "300 __$av."),
        report("j", "110 2_$aOtter Trust.", "300 __$a1 online resource"),
        record("k", "as", &["245 00$aBulletin.", "260 __$c1990"]),
        record("l", "as", &["245 00$aBulletin.", "260 __$c1990"]),
    ]);
    assert_eq!(works(&site), ["i j"]);
}

#[test]
fn titles_in_any_script_match_and_differ() {
    let author = "100 1_$a林, 川子";
    let site = site_with(&[
        atlas("a", &[author, "245 10$a河の地図"]),
        atlas("b", &[author, "245 10$a河の地図."]),
        atlas("c", &[author, "245 10$a山の歴史"]),
        atlas("d", &["245 10$6880-01$aAtlas rek", "880 10$6245-01$aАтлас рек"]),
        atlas("e", &["245 10$aАТЛАС РЕК"]),
        atlas("f", &["245 10$aАтлас рек", "260 __$c1980", "300 __$a90 p."]),
    ]);
    assert_eq!(duplicates(&site), ["a b", "d e"]);
    assert_eq!(works(&site), ["a b", "d e f"]);
}

#[test]
fn articles_of_one_title_in_different_issues_stay_apart() {
    let article = |id, place: &str| {
        let host = format!("773 0_$tEstuary notes$g{place}");
        record(
            id,
            "ab",
            &["100 1_$aReed, Alma.", "245 10$aNotes from the lower river", "260 __$c2019", &host],
        )
    };
    let site = site_with(&[
        article("a", "no. 3, p. 5"),
        article("b", "3, 5"),
        article("c", "no. 4, p. 9"),
    ]);
    assert_eq!(duplicates(&site), ["a b"]);
}

#[test]
fn a_serials_later_record_stays_apart_despite_one_issn() {
    let gauges = |id, more: &[&str]| {
        let usual = ["245 10$aRiver gauges of Vermont", "300 __$avolumes ;$c28 cm"];
        record(id, "as", &[&usual, more].concat())
    };
    let (issn, office) = ("022 __$a0317-8471", "110 2_$aWater Office.");
    let [since_1965, since_1981] =
        ["260 __$aBarre :$bHeron,$c1965", "260 __$aBarre :$bHeron,$c1981"];
    let undated = "264 _1$aBarre :$bHeron";
    for (a, b) in [
        (&[issn, "035 __$a(OCoLC)1", since_1965][..], &[issn, "035 __$a(OCoLC)2", since_1981][..]),
        (&["010 __$a85000001", undated], &["010 __$a85000002", undated]),
        (&[office, undated], &["110 2_$aFlood Commission.", undated]),
        (&[issn, "250 __$aSchool ed.", since_1965], &[issn, "250 __$aPilots' ed.", since_1965]),
    ] {
        let site = site_with(&[gauges("a", a), gauges("b", b), gauges("c", b)]);
        assert_eq!(duplicates(&site), ["b c"], "{a:?}");
    }
}

#[test]
fn sheets_that_are_described_as_their_set_stay_apart() {
    let sheet = |id, oclc, number, extent| {
        let (body, title) = ("110 2_$aForest Survey.", "245 10$aOtter National Forest, Vermont");
        record(id, "em", &[oclc, number, body, title, "260 __$aBarre :$bSurvey,$c1996", extent])
    };
    let (open, three) = ("300 __$a1 map on -- sheets ;$c69 cm", "300 __$a3 maps ;$c69 cm");
    let site = site_with(&[
        sheet("a", "035 __$a(OCoLC)1", "086 0_$aF 1:OT/1", open),
        sheet("b", "035 __$a(OCoLC)2", "086 0_$aF 1:OT/1", open),
        sheet("c", "035 __$a(OCoLC)2", "086 0_$aF 1:OT/1", open),
        sheet("d", "035 __$a(OCoLC)3", "086 0_$aF 1:OT/4-6", three),
        sheet("e", "035 __$a(OCoLC)4", "086 0_$aF 1:OT/7-9", three),
    ]);
    assert_eq!(duplicates(&site), ["b c"]);
    assert_eq!(works(&site), ["a b c"]);
}

#[test]
fn a_bill_is_not_the_report_on_it() {
    let leaflet = |id, start| {
        let title =
            format!("245 00$a{start} to let the Heron Railway Company bridge the Otter River");
        record(id, "am", &[&title, "260 __$aAlbany,$c1898", "300 __$a2 p."])
    };
    let site = site_with(&[leaflet("a", "Act"), leaflet("b", "Report favoring bill 47,")]);
    assert_eq!(works(&site), [""; 0]);
}

#[test]
fn a_corrected_print_is_another_edition() {
    let site = site_with(&[atlas("a", &[]), atlas("b", &["250 __$a[Corrected printing]"])]);
    assert_eq!(duplicates(&site), [""; 0]);
    assert_eq!(works(&site), ["a b"]);
}

#[test]
fn a_printed_copy_that_is_coded_as_online_stays_apart() {
    let code = "338 __$aonline resource$bcr";
    let site = site_with(&[
        atlas("a", &["035 __$a(OCoLC)1", code]),
        atlas("b", &["035 __$a(OCoLC)2", "300 __$a1 online resource (xi, 298 p.)", code]),
    ]);
    assert_eq!(duplicates(&site), [""; 0]);
}

#[test]
fn titles_that_begin_and_end_differently_meet_by_year_and_pages() {
    let conference = |id, title| atlas(id, &["100", title]).replace("xx\\", "mau");
    let site = site_with(&[
        conference("a", "245 00$aProceedings of the Inland Waters Conference"),
        conference("b", "245 00$aInland Waters Conference :$bproceedings"),
    ]);
    assert_eq!(duplicates(&site), ["a b"]);
}

/// A document of the Water Office from 1990, with no count of pages.
fn document(id: &str, kind: &str, number: &str, title: &str, more: &[&str]) -> String {
    let (number, title) = (format!("086 0_$a{number}"), format!("245 10$a{title}"));
    let body =
        more.iter().all(|field| !field.starts_with("110")).then_some("110 2_$aWater Office.");
    let fields = [&*number, &title, "260 __$c1990"].into_iter().chain(body);
    record(id, kind, &Vec::from_iter(fields.chain(more.iter().copied())))
}

#[test]
fn supplements_and_parts_of_one_year_are_separate_works() {
    let part = |id, title| {
        let title = format!("Sediment transport in regulated northern rivers and lakes, {title}");
        document(id, "am", "W 3:SE 2", &title, &[&format!("300 __$a{id}0 p.")])
    };
    let site = site_with(&[
        document("a", "am", "W 2:797/SUPP.1", "Safety of the Otter Dam", &[]),
        document("b", "am", "W 2:797/SUPP.2", "Safety of the Otter Dam", &[]),
        part("5", "part 1"),
        part("9", "part 2"),
    ]);
    assert_eq!(works(&site), [""; 0]);
}

#[test]
fn a_shared_document_number_alone_makes_no_work() {
    let senate = "110 2_$aSenate.";
    let site = site_with(&[
        document("a", "em", "W 4:41075", "Clifford quadrangle", &[]),
        document("b", "em", "W 4:41075", "Hawley quadrangle", &[]),
        document("c", "as", "W 5:", "Ice conditions", &[]),
        document("d", "as", "W 5:", "Canal tolls", &[senate]),
        document("e", "am", "X", "Ferry accounts", &[]),
        document("f", "am", "X", "Lighthouse keepers", &[]),
    ]);
    assert_eq!(works(&site), [""; 0]);
}

#[test]
fn a_serials_editions_are_works_but_its_forms_are_not() {
    let news =
        |id, number, edition: &[&str]| document(id, "as", number, "River news today", edition);
    let to_congress = |id, number, body| {
        document(id, "as", number, "Report to Congress", &[body, "710 2_$aCommittee on Rivers."])
    };
    let site = site_with(&[
        news("a", "W 6:1", &[]),
        news("b", "W 7:1", &["250 __$aBraille edition"]),
        news("c", "W 6:2", &["250 __$aEnergy edition"]),
        to_congress("d", "W 8:1", "110 2_$aCanal Board."),
        to_congress("e", "W 9:1", "110 2_$aFerry Board."),
    ]);
    assert_eq!(works(&site), ["a b"]);
}

#[test]
fn a_documents_versions_are_one_work() {
    let series = "490 0_$aWater paper ;$v12";
    let site = site_with(&[
        document("a", "am", "W 2:FL 6", "After a flood", &[]),
        document("b", "am", "W 2:FL 6/POLISH", "Po powodzi", &[]),
        document("c", "am", "W 3:12", "Spring thaw", &[series, "300 __$a40 p."]),
        document("d", "am", "W 3/2:12", "Spring thaw", &[series, "300 __$a1 online resource"]),
    ]);
    assert_eq!(works(&site), ["a b", "c d"]);
}
