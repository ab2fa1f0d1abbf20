//! Identifiers and merging, tried on small records.

use super::*;
use crate::{
    model::{Located, Mistake, Place, SiteFile, SiteFiles, yaml::Node},
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag},
    rules::{PipeInfo, RuleSet},
};

/// A site whose every set is the same small one.
struct OneSet;

impl SiteFiles for OneSet {
    fn read(&self, path: &str) -> Result<Option<SiteFile>, Mistake> {
        Ok(Some(SiteFile { name: path.into(), bytes: b"fields: {display.title: 245$a}".into() }))
    }

    fn built_in(&self, _: &str) -> Option<SiteFile> {
        None
    }

    fn list(&self, _: &str) -> Vec<String> {
        vec!["set.yaml".into()]
    }
}

/// Fields such as `245 14$aThe river` or `590 $aSigned`, with `|` between them.
fn marc(fields: &str) -> MarcRecord {
    let mut record = MarcRecord::new(b"00000nam a2200000 a 4500");
    for field in fields.split('|').filter(|field| !field.is_empty()) {
        let (tag, rest) = (Tag::parse(&field.as_bytes()[..3]).unwrap(), &field[4..]);
        let (start, text) = rest.split_at(rest.find('$').unwrap_or(0));
        let indicators = format!("{start:2}").into_bytes();
        let indicators = (!tag.is_control()).then(|| [indicators[0], indicators[1]]);
        record.push(Field {
            tag,
            indicators,
            text: &text.replace('$', &SUBFIELD_MARK.to_string()),
        });
    }
    record
}

fn node(yaml: &str) -> Node {
    Node::parse("pipe.yaml".to_owned(), yaml.as_bytes()).unwrap()
}

fn meet(match_on: &str, a: &MarcRecord, b: &MarcRecord, source_of_b: &str) -> bool {
    let duplicates: Duplicates = node(&format!("{{match_on: {match_on}}}")).read().unwrap();
    let theirs = duplicates.identifiers(b, source_of_b);
    let ours = duplicates.identifiers(a, "north");
    ours.iter().any(|own| theirs.iter().any(|other| other.hash == own.hash))
}

#[test]
fn identifiers_meet_by_type_and_normal_form() {
    for (match_on, a, b, expected) in [
        ("oclc", "001 ocm00054321", "035 $a(OCoLC)54321", true),
        ("oclc", "001 00054321|003 OCoLC", "035 $a(OCoLC) ocn 054321", true),
        ("oclc", "001 on1234567890", "035 $a(OCoLC)1234567890", true),
        ("oclc", "001 54321", "035 $a(OCoLC)54321", false),
        ("oclc", "001 on54321", "035 $a(OCoLC)54321", false),
        ("oclc", "035 $a(OCoLC)ebs54321", "035 $a(OCoLC)54321", false),
        ("oclc", "001 54321|003 OCoLC|035 $a(OCoLC)7", "035 $a(OCoLC)54321", false),
        ("[oclc, system_number]", "001 54321|003 Vend|035 $a54321", "035 $a(OCoLC)54321", false),
        ("oclc", "035 $a(OCoLC)9$z(OCoLC)5", "035 $a(OCoLC)5", false),
        ("oclc, cancelled: true", "035 $a(OCoLC)9$z(OCoLC)5", "035 $a(OCoLC)5", true),
        ("oclc, cancelled: true", "019 $a5", "001 ocm00000005", true),
        ("system_number", "001 a17|003 Vend", "035 $a(VEND) a17", true),
        ("system_number", "001 ocm00054321", "035 $a(OCoLC)54321", true),
        ("system_number", "035 $a(OCoLC)none", "035 $a(OCoLC)none", false),
        ("system_number", "001 17", "035 $a17", false),
        ("lccn", "010 $a   85-2 //r86", "010 $a85000002", true),
        ("lccn", "010 $z85000002", "010 $a85000002", false),
        ("lccn, cancelled: true", "010 $z85000002", "010 $a85000002", true),
        ("isbn", "020 $a0-306-40615-2 (pbk.)", "020 $a9780306406157", true),
        ("isbn", "020 $a0306406153", "020 $a0306406153", false),
        ("isbn, cancelled: true", "020 $z0306406152", "020 $a0306406152", false),
        ("issn", "022 $a2434561x", "022 $a2434-561X", true),
        ("issn, cancelled: true", "022 $y2434-561X", "022 $a2434-561X", false),
        ("[lccn, issn]", "010 $a03178471", "022 $a0317-8471", false),
        ("publisher_number", "028 02$aHR 1001$bHarbour.", "028 00$ahr-1001$bHARBOUR", true),
        ("publisher_number", "028 02$a1001$bHarbour", "028 02$a1001$bQuay", false),
        ("publisher_number", "028 02$a1001", "028 02$a1001", false),
        ("standard_number", "024 1$a036000291452", "024 3$a0036000291452", true),
        ("standard_number", "024 1$a036000291453", "024 1$a036000291453", false),
        ("standard_number", "024 2$aM-2306-7118-7", "024 2$a979-0-2306-7118-7", true),
        ("standard_number", "024 7$adoi:10.5555/AB$2doi", "024 7$a10.5555/ab$2DOI", true),
        ("standard_number", "024 7$a17$2doi", "024 7$a17$2hdl", false),
    ] {
        assert_eq!(meet(match_on, &marc(a), &marc(b), "north"), expected, "{match_on}: {a}, {b}");
    }
}

#[test]
fn a_number_means_something_only_among_its_own_kind_of_record() {
    let of_type = |letter: char, fields: &str| {
        let mut record = marc(fields);
        record.set_leader(format!("00000n{letter}  a2200000n  4500").as_bytes());
        record
    };
    let name = of_type('z', "010 $an  78-890351");
    assert!(meet("lccn", &name, &of_type('z', "010 $an78890351"), "north"));
    assert!(!meet("lccn", &name, &marc("010 $an78890351"), "north"));
    let holdings = of_type('x', "020 $a0306406152|035 $a(Vend)7");
    assert!(meet("system_number", &holdings, &of_type('y', "035 $a(Vend)7"), "north"));
    assert!(!meet("isbn", &holdings, &holdings, "north"));
    let bare = marc("035 $a17");
    assert!(meet("system_number", &bare, &bare, "north"));
    assert!(!meet("system_number", &bare, &bare, "south"));
}

fn updates(yaml: &str) -> Updates {
    let name = Located { value: "set".into(), place: Place::whole("pipe.yaml") };
    let rules = RuleSet::load(&name, &OneSet).unwrap();
    Updates::compile(&node(yaml).read().unwrap(), &rules, &PipeInfo::default(), &OneSet).unwrap()
}

/// What is stored after an update.
fn merged(updates: &Updates, stored: &MarcRecord, sent: &MarcRecord) -> MarcRecord {
    let known = Known { stored: Some(Version { id: "1", marc: stored }), ..Known::default() };
    match updates.merge(Version { id: "1", marc: sent }, &known).decision {
        Decision::Keep(merged) => merged.unwrap_or(sent.clone()),
        Decision::Unknown | Decision::Fail(_) => stored.clone(),
    }
}

#[test]
fn protected_values_survive() {
    let local = "{field: 856, where: {$z: Local}}";
    for (protect, stored, sent, expected) in [
        ("590", "590 $aOurs|590 $aToo", "500 $aNew|590 $aTheirs", "500 $aNew|590 $aOurs|590 $aToo"),
        ("590", "500 $aOld", "590 $aTheirs", "590 $aTheirs"),
        ("9XX", "901 $aOurs", "901 $aTheirs|902 $aNew", "901 $aOurs|902 $aNew"),
        ("{field: 590, unless: NA}", "590 $ana", "590 $aTheirs", "590 $aTheirs"),
        ("{field: 590, when: {040$a: Ours}}", "040 $aOurs|590 $aA", "590 $aB", "590 $aA"),
        ("{field: 590, when: {040$a: Ours}}", "040 $aElse|590 $aA", "590 $aB", "590 $aB"),
        (local, "856 $u1$zLocal|856 $u2", "856 $u3", "856 $u3|856 $u1$zLocal"),
        ("245$h", "245 $aOld$h[map]$cBy", "245 $aNew$cBy", "245 $aNew$h[map]$cBy"),
        ("856$z", "856 $u1$zOne|856 $u2$zTwo", "856 $u2|856 $u9", "856 $u2$zTwo|856 $u9$zOne"),
        ("856$z", "856 $u1$zOne", "856 $u8|856 $u9", "856 $u8|856 $u9|856 $u1$zOne"),
        ("856$z", "856 $u1", "856 $u8$zNew", "856 $u8$zNew"),
        ("{field: 856$z, reject: true}", "856 $u1", "856 $u8$zNew", "856 $u8"),
        ("{field: 583$a, gives_way_to: Kept}", "583 $aOld", "583 $aKept", "583 $aKept"),
        ("{field: 583$a, gives_way_to: Kept}", "583 $aOld", "583 $aOdd", "583 $aOld"),
    ] {
        let updates = updates(&format!("protect: [{protect}]"));
        assert_eq!(merged(&updates, &marc(stored), &marc(sent)), marc(expected), "{protect}");
    }
}

const ITEMS: &str = "items: {key: 876$p, ids: $0, holdings: [852, 866]}";

#[test]
fn items_that_an_update_leaves_out_stay_in_their_order() {
    let stored = marc("245 $aOld|852 $0a$hA|876 $0a$p1|876 $0a$p2|852 $0b$hB|876 $0b$p3");
    let sent = marc("245 $aNew|852 $0A$hA2|866 $0a$av.2|876 $0a$p2$t2|852 $0c$hC|876 $0c$p4");
    let expected =
        "245 $aNew|852 $0A$hA2|866 $0a$av.2|876 $0a$p1|876 $0a$p2$t2|852 $0b$hB|876 $0b$p3";
    assert_eq!(merged(&updates(ITEMS), &stored, &sent), marc(expected));
}

#[test]
fn no_stored_item_is_lost_or_doubled_and_an_update_sent_twice_changes_nothing_more() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut record = || {
        let mut fields = Vec::from_iter((0..random.usize(..12)).map(|_| {
            let (a, b) = (random.u8(..3), random.u8(..3));
            match random.u8(..6) {
                0 => format!("590 $a{a}"),
                1 => format!("856 $u{a}$z{b}"),
                2 | 3 => format!("852 $0{a}$b{b}"),
                _ => format!("876 $0{a}$p{}$x{b}", random.u8(..4)),
            }
        }));
        fields.sort_by_key(|field| field[..3].to_owned());
        marc(&fields.join("|"))
    };
    let barcodes = |record: &MarcRecord| {
        let items = record.tagged(Tag::of(b"876"));
        Vec::from_iter(
            items
                .map(|item| [item.subfield('p'), item.subfield('x')].map(Option::unwrap).join(" ")),
        )
    };
    let updates = updates(&format!("{ITEMS}\nprotect: [590, 856$z, 876$x]"));
    for _ in 0..3000 {
        let (stored, sent) = (record(), record());
        let once = merged(&updates, &stored, &sent);
        let [mut before, mut after] = [&stored, &once].map(barcodes);
        before.sort();
        after.sort();
        assert_eq!(before, after, "{stored:?}\n{sent:?}");
        assert_eq!(merged(&updates, &once, &sent), once, "{stored:?}\n{sent:?}");
    }
}
