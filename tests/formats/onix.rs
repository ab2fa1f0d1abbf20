//! ONIX messages, and a book that comes from the trade and from libraries.

use super::{pnx, with_set};

const PRODUCT: &str = "<product><a001>heron.7</a001><a002>03</a002>\
    <productidentifier><b221>15</b221><b244>9780306406157</b244></productidentifier>\
    <descriptivedetail><b012>BB</b012><titledetail><b202>01</b202><titleelement><x409>01</x409>\
    <b030>Der</b030><b031>Flussatlas</b031><b029>Karten der Mündungen</b029></titleelement></titledetail>\
    <contributor><b035>A01</b035><b039>Alma</b039><b040>Reed</b040></contributor><b057>2</b057>\
    <language><b253>01</b253><b252>ger</b252></language>\
    <extent><b218>00</b218><b219>304</b219><b220>03</b220></extent></descriptivedetail>\
    <publishingdetail><publisher><b291>01</b291><b081>Reiher Verlag GmbH</b081></publisher>\
    <publishingdate><x448>01</x448><b306>20190301</b306></publishingdate></publishingdetail></product>";

const MARC: &str = "\
=LDR  00000nam\\a2200000\\i\\4500
=001  m1
=008  190301s2019\\\\\\\\gw\\\\\\\\\\\\\\\\\\\\\\\\000\\0\\ger\\d
=020  \\\\$a0306406152
=100  1\\$aReed, Alma,$d1961-
=245  14$aDer Flussatlas :$bKarten der Mündungen /$cAlma Reed.
=250  \\\\$a2. Auflage.
=264  \\1$aBerlin :$bReiher,$c2019.
=300  \\\\$axi, 298 pages ;$c24 cm
";

const PICA: &str = "\
002@ $0Aau
003@ $0123
004A $0978-0-306-40615-7
010@ $ager
011@ $a2019
021A $aDer @Flussatlas$dKarten der Mündungen$hAlma Reed
028A $dAlma$aReed
032@ $a2. Aufl.
033A $pBerlin$nReiher
034D $aXI, 298 S.
101@ $a20
203@/01 $0901
";

fn message(products: &str) -> String {
    format!(
        "<ONIXmessage release='3.0'><header><x307>20260101</x307></header>{products}</ONIXmessage>"
    )
}

#[test]
fn a_book_in_marc_pica_and_onix_is_one_title_and_its_e_book_another() {
    let e_book = PRODUCT.replace("heron.7", "heron.8").replace(">BB<", ">ED<");
    let site = with_set("onix", message(&format!("{PRODUCT}{e_book}")));
    for (pipe, set, record) in [("east", "marc21", MARC), ("west", "pica", PICA)] {
        let harvest = format!("harvest: {{method: copy, directory: in/{pipe}, settle: 0s}}");
        site.write(&format!("pipes/{pipe}.yaml"), format!("{harvest}\nnormalization: {set}"));
        site.write(&format!("in/{pipe}/delivery"), record);
    }
    site.line("run --all").exits(0);
    let records = site.export();
    let group = |id: &str| &records.iter().find(|record| record["id"] == id).unwrap()["dedup_id"];
    assert!(group("east.m1").is_string());
    assert_eq!([group("west.123"), group("north.heron.7")], [group("east.m1"); 2]);
    assert_ne!(group("north.heron.8"), group("east.m1"));
    assert_eq!(site.line("export --merged").exits(0).json_lines().len(), 2);
}

#[test]
fn a_partial_update_keeps_the_record_and_notification_type_05_deletes_it() {
    let site = with_set("onix\nerror_threshold: 100", message(PRODUCT));
    site.run("north");
    let loaded = pnx(&site);
    let notice =
        |code| message(&format!("<product><a001>heron.7</a001><a002>{code}</a002></product>"));
    site.write("in/north/later1", notice("04"));
    site.write("in/north/later2", message("<x507/>"));
    assert_eq!(site.run("north")["failed"], 1);
    site.line("run north --type no_harvest").exits(0);
    assert_eq!(pnx(&site), loaded);
    site.write("in/north/later3", notice("05"));
    assert_eq!(site.run("north")["deleted"], 1);
    assert!(site.export().is_empty());
}

#[test]
fn a_pipes_own_rules_use_reference_names_for_short_tags() {
    let site = with_set("onix\nrecord_id: ProductIdentifier/IDValue", message(PRODUCT));
    site.run("north");
    assert_eq!(site.export()[0]["id"], "north.9780306406157");
}
