use super::*;
use crate::record::{Content, Element, Row};

#[test]
fn subfields_and_fields_keep_the_records_order() {
    gives("245$a$n$p", "245 00$aMaps.$pAlaska.$n2,$pBays$cReed", "Maps. Alaska. 2, Bays");
    gives("{from: [650$a, 600$a]}", "650  0$aB|600 10$aA|245 00$aT|650  0$aC", "B|A|C");
    gives("[650$a, 600$a]", "650  0$aB|600 10$aA|650  0$aC", "B|C|A");
    gives("6XX", "650  0$aB$xb$2lc|700 1 $aN|651  0$aC|6AB   $aD", "B b|C");
    gives("AVA$b", "FMT   $bno|AVA   $bMain", "Main");
}

#[test]
fn one_subfield_gives_a_value_for_each_repeat() {
    gives("041$a", "041 0 $aeng$afre$aeng", "eng|fre");
    gives("{from: 041$a, join: ', '}", "041 0 $aeng$afre", "eng, fre");
    gives("{from: 041$a$h, separately: true}", "041 1 $aeng$hfre", "eng|fre");
    gives(
        "{from: 650, each: [trim_punctuation], join: {xz: --}}",
        "650  0$aA.$bB,$xX.$zZ.",
        "A. B--X.--Z.",
    );
}

#[test]
fn parts_of_a_field_can_be_chosen() {
    let field = "700 12$aLind,$eauthor.$tSongs$n2$4aut";
    gives("{from: 700, stop_at: $t, except: $e}", field, "Lind,");
    gives("{from: 700$*, start_at: $t}", field, "Songs 2 aut");
    gives(
        "[700^2, 700$t/1-2, LDR/06-07, 008/3-9, 008/20]",
        &format!("008 abcdé|{field}"),
        "2|on|am|dé",
    );
    gives("['650[1]', '650[#]$a']", "650  0$aA|650  0$aB|650  0$aC", "B|C");
    gives("{from: 650, take: last}", "650  0$aA|650  0$aB", "B");
}

#[test]
fn when_tests_the_record_and_where_the_occurrence() {
    let fields = "650  0$aA|650  7$aB$2fast|650   $aC";
    gives("{from: 650$a, where: {ind2: 0}}", fields, "A");
    gives("{from: 650$a, when: {650^2: 0}}", fields, "A|B|C");
    gives("{from: 650$a, where: {ind2: ['#', 7]}}", fields, "B|C");
    gives("{from: 650$a, where: {$2: {not: FAST}}}", fields, "A|C");
    gives("{from: 650$a, where: {none: [$2, {ind2: blank}]}}", fields, "A");
    gives(
        "{value: x, when: {any: {245: {exists: true}, 650$2: {starts_with: f, length: 4}}}}",
        fields,
        "x",
    );
    gives("{value: x, when: [650, 245]}", fields, "");
    gives("{value: x, when: {260$c: {then: [year], at_least: 1990}}}", "260   $cc1998.", "x");
    gives(
        "{value: x, when: {260$c: {then: [year], at_most: 1990}}}",
        "260   $cc1998.|260   $cn.d.",
        "",
    );
}

#[test]
fn rules_combine() {
    gives("{first_of: [100$a, 110$a, 700$a]}", "110 2 $aA|700 1 $aB", "A");
    gives(
        "{merge: [100$a, 245$a, {from: 250$a, joined_by: ' / '}], join: ': '}",
        "245 00$aT|250   $aE",
        "T / E",
    );
    gives("{merge: [{from: 250$a, joined_by: ' / '}]}", "250   $aE", "E");
    gives(
        "{all_of: [245$a, pipe.source, record.id], then: [uppercase], take: 3}",
        "245 00$at",
        "T|NORTH|NORTH.7",
    );
}

#[test]
fn a_link_keeps_its_own_label() {
    let rule = "{for_each: 856, parts: {U: $u, D: {first_of: [$y, $z]}}}";
    gives(rule, "856 40$ua|856 40$zlost|856 40$ub$uc$zB", "$$Ua|$$Ub$$DB|$$Uc$$DB");
}

#[test]
fn data_cannot_open_a_subfield() {
    gives("{parts: {U: {value: 'a$$Db$'}, D: {value: '$$Ux'}}}", "", "$$Ua%24$Db%24$$D$ $Ux");
}

#[test]
fn original_scripts_are_read_through_their_partners() {
    let fields = "100 1 $aOrlova|880 1 $6100-01$aОрлова|880 00$6245-00$aРека|880 00$ano link";
    gives("{from: 100$a, original_script: after}", fields, "Orlova|Орлова");
    gives("{from: 100$a, original_script: before}", fields, "Орлова|Orlova");
    gives("{from: 245$a, original_script: only}", fields, "Река");
}

#[test]
fn sets_extend_replace_add_and_remove() {
    let base =
        ("base.yaml", "fields: {display.a: [temp.b, display.c], temp.b: 100$a, display.c: 245$a}");
    let record = marc("100 1 $aN|245 00$aT|250   $aE");
    for (own, expected) in [
        ("", "N|T"),
        ("fields: {temp.b: 250$a}", "E|T"),
        ("add_to: {display/a: 250$a}", "N|T|E"),
        ("fields: {display.c: ~}", "N"),
    ] {
        assert_eq!(
            outcome(&[base, ("set.yaml", &format!("extends: base\n{own}"))], &record),
            expected
        );
    }
    let pnx = normalize(&load(&[base, ("set.yaml", "extends: base")]).unwrap(), &record).0.unwrap();
    let names: Vec<&str> = pnx.fields().map(|(name, _)| name).collect();
    assert_eq!(
        names,
        [
            "control.recordid",
            "control.sourceformat",
            "control.sourceid",
            "control.sourcerecordid",
            "display.a",
            "display.c"
        ]
    );
}

#[test]
fn a_record_fails_without_a_required_field_or_of_the_wrong_kind() {
    let set = load(&[("set.yaml", "required: display.a\nfields: {display.a: 245$a}")]).unwrap();
    assert!(normalize(&set, &marc("100 1 $aN")).0.unwrap_err().contains("(display.a)"));
    assert!(
        normalize(&set, &SourceRecord::Rows(Vec::new()))
            .0
            .unwrap_err()
            .contains("set `normalization`")
    );
}

#[test]
fn tables_are_read_as_people_save_them() {
    let record = marc("852   $bMAIN|852   $bno|852   $bzz");
    let expected = "Main, upstairs|North!display.a: lookup places: not in the table";
    for table in [
        ("tables/places.yaml", "\u{FEFF}main: Main, upstairs\r\nno: North\r\n"),
        ("tables/places.csv", "main,\"Main, upstairs\"\nno,North"),
        (
            "tables/Places.CSV",
            "\u{FEFF}Our places;\r\n;\r\nCode;Name\r\nmain ;Main, upstairs\r\n\r\nno;North\r\n",
        ),
        ("tables/places.tsv", "main\tMain, upstairs\nno\tNorth\n"),
    ] {
        let set = ("set.yaml", "fields: {display.a: {from: 852$b, then: [{lookup: places}]}}");
        assert_eq!(outcome(&[set, table], &record), expected, "{table:?}");
    }
    let set = (
        "set.yaml",
        "fields: {display.a: {from: 852$b, then: {lookup: {table: t, key: code, column: label, default: '?'}}}}",
    );
    assert_eq!(
        outcome(
            &[set, ("tables/t.csv", "Places\nLABEL,Floor,Code\nMain,1,main\nHall,2,main")],
            &record
        ),
        "Main|Hall|?"
    );
}

fn element(name: &str, attributes: &[(&str, &str)], content: Vec<Content>) -> Content {
    let attributes =
        attributes.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    Content::Element(Element { name: name.into(), namespace: String::new(), attributes, content })
}

#[test]
fn tree_paths_find_elements_and_attributes() {
    let part = |text: &str| element("part", &[], vec![Content::Text(text.into())]);
    let names = vec![
        element("name", &[("type", "a/b")], vec![part(" Reed,\n A. "), part("1961-")]),
        element("name", &[], vec![part("Lind")]),
    ];
    let record = SourceRecord::Tree(Element { content: names, ..Element::default() });
    for (rule, expected) in [
        ("mods:name/part", "Reed, A.|1961-|Lind"),
        ("//part", "Reed, A.|1961-|Lind"),
        ("{from: 'name[@type=\"a/b\"]', join: ', '}", "Reed, A., 1961-"),
        ("'*/@type'", "a/b"),
        ("{from: name, where: {not: '@type'}}", "Lind"),
        (
            "{for_each: name, merge: [{from: part, take: first}, /name/@type]}",
            "Reed, A. a/b|Lind a/b",
        ),
    ] {
        assert_eq!(
            outcome(&[("set.yaml", &format!("reads: xml\nfields:\n  display.a: {rule}"))], &record),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn columns_go_by_name_or_number_and_rows_stay_apart() {
    let row = |cells: [&str; 2]| Row {
        header: vec!["First Year".into(), "last_year".into()],
        cells: cells.map(String::from).into(),
    };
    let record = SourceRecord::Rows(vec![row(["1990", "1995"]), row(["2001", ""])]);
    for (rule, expected) in [
        ("first_year", "1990|2001"),
        ("2", "1995"),
        ("{for_each: row, merge: [1, Last year], join: '-'}", "1990-1995|2001"),
    ] {
        assert_eq!(
            outcome(
                &[("set.yaml", &format!("reads: table\nfields:\n  display.a: {rule}"))],
                &record
            ),
            expected,
            "{rule}"
        );
    }
}

#[test]
fn blanks_around_a_control_number_do_not_count() {
    gives("{value: yes, when: {001: 23}}", "001   23 ", "yes");
    gives("{from: 001, then: [{prefix: (DLC)}]}", "001   23 ", "(DLC)23");
    gives("{from: 008, then: [{positions: 2-3}]}", "008   23 ", "23");
}
