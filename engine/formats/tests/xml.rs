use super::*;

const DUBLIN_CORE: &str = "<dc><dc:title xml:lang=\"fr\">Rivie\u{300}re &amp; mer</dc:title></dc>";

#[test]
fn marcxml_is_the_same_in_any_wrapping() {
    let (a, b) = (xml_book("a"), xml_book("b"));
    let prefixed = |text: &str| text.replace('<', "<m:").replace("<m:/", "</m:");
    let sru = |record: &str| {
        format!(
            "<record><recordSchema>marcxml</recordSchema><recordData>{record}</recordData></record>"
        )
    };
    let expected = load([book("a"), book("b")].concat()).fields();
    for file in [
        format!(
            "\u{FEFF}<!DOCTYPE collection [<!ENTITY x \"y\">]><collection>{a}<!-- <record> -->{b}</collection>"
        ),
        prefixed(&format!("<collection>{a}{b}</collection>")),
        format!("Warning: no locale\n<?xml version='1.0'?>{a}\n<?xml version='1.0'?>{b}"),
        format!("<collection>{a}{b}</collection>").replace('"', "'").replace("><", ">\r\n <"),
        oai_page(
            &(oai_record("1", &a) + &oai_record("2", &format!("<collection>{b}</collection>"))),
        ),
        format!(
            "<searchRetrieveResponse><records>{}{}</records></searchRetrieveResponse>",
            sru(&a),
            sru(&b)
        ),
    ] {
        assert_eq!(load(&file).clean().fields(), expected, "{file}");
    }
}

#[test]
fn a_value_keeps_all_its_text() {
    for (written, expected, is_faulty) in [
        ("A &amp; B &#233;&#xE9;", "A & B éé", false),
        ("A<![CDATA[ </record> & ]]><!-- </record> -->B <i>C</i>", "A </record> & B C", false),
        ("A & B; c&eacute; &nosuch;", "A & B; cé &nosuch;", true),
        ("A\u{1F}b&#x1F;c", "A\u{FFFD}b\u{FFFD}c", true),
    ] {
        let loaded = load(xml_book("a").replace("Rivière atlas /", written)).clean();
        assert_eq!(loaded.marc()[0].field(1).unwrap().subfield('a'), Some(expected));
        assert_eq!(!loaded.warnings.0.is_empty(), is_faulty, "{written}");
    }
}

#[test]
fn a_malformed_record_costs_only_itself() {
    let good = xml_book("m");
    for bad in [
        good.replace("</record>", ""),
        good.replace("<record>", ""),
        good.replace("</datafield>", ""),
        good.replace("atlas", "<b>atlas"),
        good.replace("atlas", "1 < 2"),
        good.replace("atlas", "<!-- atlas"),
        good.replace("atlas", "<![CDATA[atlas"),
        good.replace("tag=\"245\"", "tag=\"245"),
        good.replace(" tag=\"245\"", ""),
        good[..90].to_owned(),
    ] {
        for place in 0..3 {
            let mut records = vec![xml_book("a"), xml_book("z")];
            records.insert(place, bad.clone());
            let enveloped: String = records.iter().map(|record| oai_record("1", record)).collect();
            for file in
                [format!("<collection>{}</collection>", records.concat()), oai_page(&enveloped)]
            {
                let loaded = load(&file);
                assert_eq!(
                    (loaded.ids(), loaded.failures.len(), &loaded.damage),
                    (vec!["a", "z"], 1, &None),
                    "{file}"
                );
            }
        }
    }
}

#[test]
fn a_document_cut_anywhere_is_damaged() {
    let collection = format!("<collection>{}{}</collection>", xml_book("a"), xml_book("b"));
    for file in [collection, oai_page(&oai_record("1", &xml_book("a")))] {
        for length in 1..file.len() {
            assert!(load(&file.as_bytes()[..length]).damage.is_some(), "{length}");
        }
    }
}

#[test]
fn the_header_fills_the_envelope() {
    let marked = |status: &str| {
        oai_record("oai:x:2", DUBLIN_CORE)
            .replace("<header>", &format!("<header status=\"{status}\">"))
    };
    let loaded = load(oai_page(
        &[oai_record("oai:x:1", DUBLIN_CORE), marked("deleted"), marked("suppressed")].concat(),
    ))
    .clean();
    let envelopes: Vec<_> =
        loaded.raws.iter().map(|raw| raw.envelope.as_deref().unwrap()).collect();
    assert_eq!(envelopes[0].identifier.as_deref(), Some("oai:x:1"));
    assert_eq!(
        (envelopes[0].datestamp.as_deref(), &envelopes[0].sets),
        (Some("2026-01-02"), &vec!["maps".into()])
    );
    let states: Vec<_> =
        envelopes.iter().map(|envelope| (envelope.deleted, envelope.suppressed)).collect();
    assert_eq!(states, [(false, false), (true, false), (false, true)]);
    assert!(loaded.raws[1].bytes.is_empty());
    let title = loaded.tree(0).children().next().unwrap();
    assert_eq!(
        (title.name.as_str(), title.namespace.as_str()),
        ("title", "http://purl.org/dc/elements/1.1/")
    );
    assert_eq!((text(title).as_str(), title.attribute("lang")), ("Rivière & mer", Some("fr")));
}

#[test]
fn an_empty_answer_is_no_damage_but_an_error_is() {
    let error =
        |code: &str| format!("<OAI-PMH><request/><error code=\"{code}\">Sorry</error></OAI-PMH>");
    for file in [
        error("noRecordsMatch"),
        oai_page(""),
        "<collection/>".into(),
        "<m:collection>\n</m:collection>".into(),
    ] {
        assert!(load(file).clean().raws.is_empty());
    }
    load(error("badArgument")).is_damaged("badArgument (Sorry)");
}

#[test]
fn other_xml_needs_its_record_path() {
    let file = "<shop><name>Maps</name><item><id>1</id><item>part</item></item><item><id>2</id></item></shop>";
    load(file).is_damaged("`record_path: item`");
    load_with(file, &at_path("book")).is_damaged("`record_path: item`");
    for path in ["item", "/shop/item", "//s:Item"] {
        let loaded = load_with(file, &at_path(path)).clean();
        assert_eq!([text(loaded.tree(0)), text(loaded.tree(1))], ["1part", "2"]);
    }
    let unclosed = load_with("<shop><item>1<item>2</item><item>3</item></shop>", &at_path("item"));
    assert_eq!((unclosed.records.len(), unclosed.failures.len(), unclosed.damage), (2, 1, None));
    let mets = oai_page(&oai_record(
        "1",
        "<mets xmlns:m=\"urn:m\"><note>x</note><m:mods>y</m:mods></mets>",
    ));
    let loaded = load_with(mets, &at_path("mods"));
    assert_eq!((text(loaded.tree(0)).as_str(), loaded.tree(0).namespace.as_str()), ("y", "urn:m"));
}

#[test]
fn scsbxml_embeds_holdings_and_items() {
    let content = |fields: &str| {
        format!("<content><collection><record>{fields}</record></collection></content>")
    };
    let field = |tag: &str, code: char, value: &str| {
        format!(
            "<datafield tag='{tag}' ind1='0' ind2='0'><subfield code='{code}'>{value}</subfield></datafield>"
        )
    };
    let file = format!(
        "<bibRecords><bibRecord><bib><owningInstitutionBibId>b7</owningInstitutionBibId>\
         <content><collection>{}</collection></content></bib><holdings><holding>\
         <owningInstitutionHoldingsId>h8</owningInstitutionHoldingsId>{}<items>{}</items>\
         </holding></holdings></bibRecord></bibRecords>",
        xml_book("old"),
        content(&field("852", 'b', "annex")),
        content(&(field("876", 'p', "3001") + &field("900", 'a', "Shared"))),
    );
    let expected = "=001  b7\n=035  \\\\$aold\n=245  10$aRivière atlas /$cA. Reed.\n\
                    =852  00$0h8$bannex\n=876  00$0h8$p3001$xShared";
    assert_eq!(load(file).clean().fields(), [expected]);
}
