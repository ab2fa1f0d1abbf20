//! Records that look alike and are not the same, and the reverse.

use std::collections::BTreeMap;

use super::{atlas, duplicates, groups_by_id, load, record, works};
use crate::support::Site;

const NONE: [&str; 0] = [];

/// Each case is a catalog of two records, written as changes to the river atlas.
#[track_caller]
fn check(cases: &[[&[&str]; 2]], merged: &[&str], joined: &[&str]) {
    for [a, b] in cases {
        let site = Site::new();
        load(&site, "north", &[atlas("a", a), atlas("b", b)]);
        assert_eq!(duplicates(&site), merged, "{a:?} and {b:?}");
        assert_eq!(works(&site), joined, "{a:?} and {b:?}");
    }
}

#[test]
fn another_name_date_or_part_is_another_work() {
    let (house, clocks) = ("110 2_$aHeron Auctions.", "245 10$aFine clocks.");
    let acts = |passed| format!("245 10$aActs of the General Assembly /$cpassed in {passed}.");
    let (laws, state) = ("240 10$aLaws, etc. (Session laws)", "110 1_$aOhio.");
    let set = ["020 __$a0306406152 (set)", "245 10$aRiver tales.", "300 __$a9 volumes"];
    let story = "300 __$a32 pages ;$c22 cm";
    check(
        &[
            [
                &["245 10$aA field guide to the water birds of Fenby"],
                &["245 10$aA field guide to the water birds of Saltcote"],
            ],
            [
                &["245 10$aA field guide to the water birds of North Fenbyshire"],
                &["245 10$aA field guide to the water birds of South Fenbyshire"],
            ],
            [&["245 10$aRiver trade, 1500-1600"], &["245 10$aRiver trade, 1600-1700"]],
            [
                &["245 10$aPip the otter :$bsnowy surprise", story],
                &["245 10$aPip the otter :$bbirthday muddle", story],
            ],
            [
                &["100", house, clocks, "033 0_$a20190607"],
                &["100", house, clocks, "033 0_$a20191206"],
            ],
            [
                &["100", house, clocks, "518 __$aSold 7 June 2019."],
                &["100", house, clocks, "518 __$aSold 7 Dec. 2019."],
            ],
            [&["100", house, clocks, "024 8_$aH101"], &["100", house, clocks, "024 8_$aH188"]],
            [
                &["100", state, laws, &acts(1913), "260 __$aColumbus :$bFaust,$c1914"],
                &["100", state, laws, &acts(1914), "260 __$aColumbus :$bFaust,$c1915"],
            ],
            [
                &[],
                &[
                    "245 14$aThe river atlas :$b[press kit] maps of inland waters",
                    "300 __$a1 portfolio",
                ],
            ],
            [&set, &[set[0], "245 10$aRiver tales.$nVolume 4."]],
        ],
        &NONE,
        &NONE,
    );
}

#[test]
fn one_detail_can_name_another_item() {
    let (few, gallery) = ("300 __$a8 p. ;$c20 cm", "110 2_$aMarsh Gallery.");
    let show = |statement| format!("245 10$aExhibition of water colors /$c{statement}");
    let [january, march] = ["January 5th to 18th", "March 5th to 18th"].map(show);
    let [tate, shown] = ["260 __$aLondon :$bOtter,$c2008", "650 _0$aRivers$vExhibitions."];
    let [first, second] = ["020 __$a0306406152", "020 __$a9781861972712"];
    check(
        &[
            [&["100", gallery, &january, few], &["100", gallery, &march, few]],
            [&[shown], &[shown, tate, "300 __$a120 p."]],
            [&["245 10$aWalks in Iceland", first], &["245 10$aWalks in Ireland", second]],
            [&["245 10$aMolly mole", first], &["245 10$aMolly mole and the storm", second]],
            [
                &["245 10$aRiver art of the XVII century"],
                &["245 10$aRiver art of the 18th century"],
            ],
            [&["245 10$aRivers of the world, A-K"], &["245 10$aRivers of the world, L-Z"]],
            [&["245 10$aRiver tales.$nPart A"], &["245 10$aRiver tales.$nPart B"]],
            [&["245 10$aFen flora", "300 __$a6 v."], &["245 10$aFen flora.$pGrasses"]],
        ],
        &NONE,
        &NONE,
    );
}

#[test]
fn records_that_a_cataloguer_told_apart_do_not_merge() {
    let (few, plan) = ("300 __$a24 p. ;$c28 cm", "245 10$aA plan for the inland waters");
    let [one, two] = ["035 __$a(OCoLC)1", "035 __$a(OCoLC)2"];
    let cases: [[&[&str]; 2]; 8] = [
        [&["100", "110 1_$aFenby.", plan, few], &["100", "110 1_$aSaltcote.", plan, few]],
        [&["100", "700 1_$aVesper, Tom", few], &["100", "700 1_$aHolt, Ina", few]],
        [
            &["245 10$aStory hours for children", "300 __$a4 p."],
            &["245 10$aStory hours for blind children", "300 __$a4 p."],
        ],
        [
            &["245 10$aLocks and weirs /$cby the author of Tide tables", "300 __$a164 p. ;$c22 cm"],
            &["245 10$aTide tables", "300 __$a124 p. ;$c22 cm"],
        ],
        [&["088 __$aTR-101"], &["088 __$aTR-102"]],
        [&["490 0_$aLeaflet ;$v11", few], &["490 0_$aLeaflet ;$v12", few]],
        [&[one], &[two, "775 08$w(OCoLC)1"]],
        [&[], &["300 __$a1 folded sheet ;$c28 cm", "245 14$aThe river atlas"]],
    ];
    for [a, b] in cases {
        let site = Site::new();
        load(&site, "north", &[atlas("a", a), atlas("b", b)]);
        assert_eq!(duplicates(&site), NONE, "{a:?} and {b:?}");
    }
}

#[test]
fn another_edition_is_the_same_work() {
    check(
        &[
            [&["260 __$aLeeds :$bHeron,$c1731"], &["260 __$aLeeds :$bHeron,$c1733"]],
            [&["250 __$aal-Ṭabʻah al-ūlá."], &["250 __$aal-Ṭabʻah al-thānīyah."]],
            [&["024 7_$a10.5555/a1$2doi"], &["024 7_$ahttps://doi.org/10.5555/a2$2doi"]],
            [
                &["245 10$aLow water :$ba novel"],
                &["245 10$aLow water :$ba romance", "260 __$aBoston :$bHeron Press,$c1990"],
            ],
        ],
        &NONE,
        &["a b"],
    );
}

#[test]
fn a_slip_or_another_spelling_is_the_same_book() {
    check(
        &[
            [&["250 __$aal-Ṭabʻah al-thānīyah."], &["250 __$aal-Tabʻah 2."]],
            [&["250 __$a4th impression."], &["250 __$a5th impression."]],
            [&[], &["245 14$aThe river atlas :$bmaps of in land watres"]],
            [&["024 7_$a10.5555/a1$2doi"], &["024 7_$ahttps://doi.org/10.5555/A1$2doi"]],
        ],
        &["a b"],
        &["a b"],
    );
}

#[test]
fn a_journals_records_are_one_work_by_issn_or_link() {
    let (lakes, online) = ("245 00$aJournal of lake studies.", "300 __$a1 online resource");
    let (print, other) = ("022 __$a0317-8471", "245 00$aZhurnal ozerovedeniia.");
    for [a, b] in [
        [&[print, lakes][..], &[print, other, online][..]],
        [&[print, lakes], &["022 __$a2049-3630$l0317-8471", other, online]],
        [&[print, lakes], &[other, online, "776 08$iPrint version:$x0317-8471"]],
        [&["035 __$a(OCoLC)71", lakes], &[lakes, online, "776 08$w(OCoLC)71"]],
    ] {
        let site = Site::new();
        load(&site, "north", &[record("a", "as", a), record("b", "as", b)]);
        assert_eq!(duplicates(&site), NONE, "{b:?}");
        assert_eq!(works(&site), ["a b"], "{b:?}");
    }
}

#[test]
fn photographs_and_repository_items_need_a_number_or_link_in_common() {
    let item = |id: &str, kind: &str, address: &str| {
        format!(
            "<record><header><identifier>{id}</identifier></header><metadata><dc>\
             <title>Boathouse from the east bank</title><creator>Reed, Alma</creator><date>1931</date>\
             <type>{kind}</type><identifier>https://{address}</identifier></dc></metadata></record>"
        )
    };
    let items = [
        item("a", "Image", "north.example/1"),
        item("b", "Image", "north.example/1"),
        item("c", "Image", "south.example/2"),
        item("d", "Text", "north.example/3"),
        item("e", "Text", "north.example/4"),
    ];
    let site = Site::new();
    site.write(
        "pipes/north.yaml",
        "harvest: {method: copy, directory: in}\nnormalization: dublin_core",
    );
    site.write(
        "in/1.xml",
        format!("<OAI-PMH><ListRecords>{}</ListRecords></OAI-PMH>", items.concat()),
    );
    site.run("north");
    assert_eq!(duplicates(&site), ["a b"]);
}

/// A booklet of the Rivers Trust, with no author.
fn booklet(id: &str, place: &str, year: u16) -> String {
    let title = format!("245 00$aNorthern Rivers Trust gallery {place}");
    let imprint = format!("260 __$aLeeds :$bHeron,$c{year}");
    record(id, "am", &[&title, &imprint, "710 2_$aNorthern Rivers Trust."])
}

#[test]
fn groups_follow_a_family_as_it_forms_and_dissolves() {
    let site = Site::new();
    let first = [
        booklet("a", "Fenby", 2014),
        booklet("b", "Fenby annex", 2014),
        booklet("c", "Saltcote", 2001),
        booklet("d", "Saltcote", 2019),
        // Copies of one title count once.
        booklet("e", "Otterby", 1990),
        booklet("f", "Otterby", 1990),
    ];
    load(&site, "north", &first);
    let expect = |merged: &[&str], joined: &[&str]| {
        assert_eq!(duplicates(&site), merged);
        assert_eq!(works(&site), joined);
        site.bibpipe(&["check"]).exits(0).says("as a rebuild would");
    };
    expect(&["a b", "e f"], &["a b", "c d", "e f"]);
    let before = groups_by_id(&site, "dedup_id");

    load(&site, "south", &[booklet("g", "Weirside", 1980)]);
    expect(&["e f"], &["e f"]);
    assert!(groups_by_id(&site, "dedup_id").iter().all(|(id, group)| before[id] == *group));
    site.bibpipe(&["explain", "north.a", "north.b"]).exits(0).says("many titles begin like these");
    site.bibpipe(&["explain", "north.c", "north.d"]).exits(0).says("a family of look-alikes");

    load(&site, "south", &[booklet("g", "Weirside", 1980).replacen("00000n", "00000d", 1)]);
    expect(&["a b", "e f"], &["a b", "c d", "e f"]);
}

/// One of few enough booklets that families, duplicates and works all come and go.
fn random_booklet(id: usize, random: &mut fastrand::Rng) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let place = pick(&["Fenby", "Fenby annex", "Saltcote", "Otterby", "Weirside", "Marsh End"]);
    let title = match pick(&["gallery", "story"]) {
        "gallery" => format!("245 00$aNorthern Rivers Trust gallery {place}"),
        _ => format!("245 00$aPip the otter :$b{place}"),
    };
    let name = pick(&["100 1_$aReed, Alma.", "710 2_$aNorthern Rivers Trust."]);
    let imprint = format!("260 __$aLeeds :$bHeron,$c{}", pick(&["2014", "2014", "2019"]));
    record(&id.to_string(), "am", &[name, &title, &imprint])
}

#[test]
fn the_groups_of_look_alikes_do_not_depend_on_the_order_of_loading() {
    for seed in 0..2 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (site, mut live) = (Site::new(), BTreeMap::new());
        for size in [12, 4, 4, 12, 4] {
            let mut delivery = BTreeMap::new();
            for _ in 0..size {
                let id = random.usize(..24);
                delivery.insert(id, random_booklet(id, &mut random));
            }
            live.extend(delivery.clone());
            for (id, record) in delivery.iter_mut().filter(|_| random.u8(..6) == 0) {
                *record = record.replacen("00000n", "00000d", 1);
                live.remove(id);
            }
            load(&site, "north", &Vec::from_iter(delivery.into_values()));
            site.bibpipe(&["check"]).exits(0).says("as a rebuild would");
        }
        let at_once = Site::new();
        load(&at_once, "north", &Vec::from_iter(live.into_values().rev()));
        assert_ne!(works(&site), NONE, "seed {seed} groups too little to prove anything");
        assert_eq!(duplicates(&site), duplicates(&at_once), "seed {seed}");
        assert_eq!(works(&site), works(&at_once), "seed {seed}");
    }
}

#[test]
fn explain_speaks_as_a_cataloguer_and_only_of_what_counted() {
    let site = Site::new();
    load(&site, "north", &[atlas("a", &[]), atlas("b", &["260 __$aBoston :$bOtter,$c2019"])]);
    let explain = || site.bibpipe(&["explain", "north.a", "north.b"]).exits(0);
    assert!(!explain().says("publishers differ").stdout.contains("later title"));
    site.write(
        "normalization-rules/matching/default.yaml",
        "extends: default\ndedup:\n  comparisons:\n    publisher: {publisher on both sides: -19}",
    );
    explain().says("-19").says("publishers differ");
}
