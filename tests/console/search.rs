//! The Catalog page.

use super::*;

#[test]
fn results_show_scripts_languages_fallbacks_and_longer_facets() {
    let site = Site::new();
    site.pipe("north", "");
    let dated = |number: usize| {
        let fields = format!("=650  \\0$aTopic {number:02}.\n");
        let year = (1850 + number % 3 * 50).to_string();
        book(&number.to_string(), &format!("Survey {number}"), &fields).replace("2001", &year)
    };
    let hebrew = book("h", "Nahar", "=880  10$6245-00$aהנהר\n").replace("eng", "heb");
    site.write("in/north/1.mrk", String::from_iter((0..14).map(dated)) + &hebrew);
    site.run("north");
    let server = Server::start(&site);
    let client = server.visitor();

    let page = client.wait_until("/catalog", "15 works").says("<bdi>Hebrew</bdi>");
    let decades = ["2000s", "1950s", "1900s", "1850s"].map(|it| page.body.find(it).unwrap());
    assert!(decades.is_sorted(), "{}", page.body);
    assert_eq!(page.body.matches("<bdi>Topic ").count(), 12);
    page.says("href=\"/catalog?more=topic#facet-topic\"");
    assert_eq!(client.get("/catalog?more=topic").body.matches("<bdi>Topic ").count(), 14);

    client.get("/catalog?q=nahra").says("near spellings").says("<bdi>הנהר</bdi>");
    client.get("/catalog?q=nahra&exact=true").says("Nothing found");
    let by_title = client.get("/catalog?sort=title").body;
    assert!(by_title.find("Nahar").unwrap() < by_title.find("Survey").unwrap());
    let oldest = client.get("/catalog?sort=oldest").body;
    assert!(oldest.find("Nahar").unwrap() > oldest.rfind("Survey").unwrap());
}

#[test]
fn a_library_or_a_location_narrows_the_results() {
    let site = Site::new();
    site.pipe("north", "holdings: marc21");
    let held = |id, title, place| book(id, title, &format!("=852  0\\{place}\n"));
    let records = held("1", "Weirs", "$bMAIN$cstacks") + &held("2", "Locks", "$bEAST$cannex");
    site.write("in/north/1.mrk", records);
    site.run("north");
    let server = Server::start(&site);
    let client = server.visitor();
    let page = client.wait_until("/catalog", "2 works");
    page.says("href=\"/catalog?library=EAST\"").says("href=\"/catalog?location=stacks\"");
    client.get("/catalog?library=EAST").says("Locks").omits("Weirs");
    client.get("/catalog?q=location:stacks").says("Weirs").omits("Locks");
}
