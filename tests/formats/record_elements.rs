//! A rule set that names its own record elements and its own mark of deletion.

use crate::support::Site;

const SET: &str = "\
reads: xml
extends: described
record_path: [stock/item, item, article]
record_id: number
delete_when: {status: gone}
fields: {display.title: name}
";

fn site() -> Site {
    let site = Site::new();
    site.write("normalization-rules/stock.yaml", SET);
    site.pipe_with_set("shop", "stock", "");
    site
}

fn item(element: &str, number: u32, more: &str) -> String {
    format!("<{element}><number>{number}</number><name>Map {number}</name>{more}</{element}>")
}

fn oai(metadata: &str) -> String {
    let header = "<header><identifier>oai:7</identifier></header>";
    format!("<OAI-PMH><record>{header}<metadata>{metadata}</metadata></record></OAI-PMH>")
}

fn sru(data: &str) -> String {
    let record = format!("<record><recordData>{data}</recordData></record>");
    format!("<searchRetrieveResponse><records>{record}</records></searchRetrieveResponse>")
}

#[test]
fn each_named_element_is_found_bare_or_wrapped() {
    let site = site();
    let (first, second) = (item("item", 1, ""), item("s:Article", 2, ""));
    site.write("in/shop/1.xml", format!("<stock><sender/>{first}{second}</stock>"));
    site.write("in/shop/2.xml", oai(&format!("<box>{}</box>", item("ITEM", 3, ""))));
    site.write("in/shop/3.xml", sru(&format!("<box>{}</box>", item("article", 4, ""))));
    site.write("in/shop/4.xml", "<stock><sender>Nothing new</sender></stock>");
    assert_eq!(site.run("shop")["added"], 4);
    let found = site.line("query display.title").exits(0).stdout;
    assert_eq!(found, "shop.1\tMap 1\nshop.2\tMap 2\nshop.4\tMap 4\nshop.oai:7\tMap 3\n");
}

#[test]
fn a_pipes_record_path_overrides_the_sets() {
    let site = site();
    site.pipe_with_set("shop", "stock", "record_path: thing");
    site.write("in/shop/1.xml", format!("<a>{}{}</a>", item("item", 1, ""), item("thing", 2, "")));
    site.run("shop");
    site.line("query display.title").exits(0).says("shop.2");
    assert_eq!(site.export().len(), 1);
}

#[test]
fn xml_of_another_format_is_named_as_such() {
    for (file, message) in [
        ("<mods><title/></mods>".to_owned(), "the rule set reads <article> or <item>"),
        (sru("<mods><title/></mods>"), "but it has <mods>"),
        (oai("<mods><title/></mods>"), "has no <article> or <item>"),
        ("<html><body>Log in</body></html>".to_owned(), "web page"),
    ] {
        let site = site();
        site.write("in/shop/1.xml", file);
        site.line("run shop").says(message);
        assert!(site.export().is_empty());
    }
}

#[test]
fn the_sets_mark_deletes_in_a_run_a_preview_and_a_test() {
    let site = site();
    site.write("in/shop/1.xml", format!("<a>{}{}</a>", item("item", 1, ""), item("item", 2, "")));
    site.run("shop");
    let gone = item("item", 1, "<status>gone</status>");
    site.write("in/shop/2.xml", &gone);
    assert_eq!(site.line("preview shop in/shop/2.xml --json").json()["state"], "deleted");
    assert_eq!(site.run("shop")["deleted"], 1);
    assert_eq!(site.export().len(), 1);

    let tested = |record: &str, check: &str| {
        let test = format!("tests: [{{name: it, record: '{record}', {check}}}]");
        site.write("normalization-rules/stock.yaml", format!("{SET}{test}"));
        site.line("test")
    };
    tested(&gone, "deletes: true").exits(0);
    tested(&gone, "expect: {display.title: Map 1}").exits(1).says("is a deletion");
    tested(&item("item", 1, ""), "deletes: true").exits(1).says("is not a deletion");
}
