//! A librarian's whole round, in a real browser.

use super::{
    browser::{Browser, ENTER},
    *,
};

#[test]
#[ignore = "needs Chromium and its driver"]
fn define_test_run_retry_search_explain_and_split() {
    let site = Site::new();
    let (atlas, note) = ("River atlas of the lowlands", "=590  \\\\$aA note.\n");
    site.pipe("south", "");
    site.write("in/south/1.mrk", book("1", atlas, ""));
    site.run("south");
    site.write("in/north/1.mrk", book("1", atlas, "") + &book("2", "Salt marsh birds", note));
    site.write(
        "normalization-rules/local.yaml",
        "extends: marc21\nfields:\n  display.lds01: 590$a\nrequired: [display.lds01]",
    );
    set_users(&site, &[("ann", "role: administrator")]);
    let (server, browser) = (Server::start(&site), Browser::start(&site));

    browser.open(&server.url);
    browser.type_into("Name", "ann");
    browser.type_into("Password", &format!("{PASSWORD}{ENTER}"));
    browser.click("Define a pipe");
    browser.click("oai");
    browser.sees("Metadata format");
    assert!(!browser.text().contains("Directory"));
    browser.click("copy");
    assert!(!browser.text().contains("Metadata format"));
    browser.type_into("Name", "north");
    browser.type_into("Directory", "in/north");
    browser.click("local");
    browser.click("Test connection");
    browser.sees("1.mrk");
    browser.click("Save");
    browser.sees("The pipe is saved");
    let written = "harvest:\n  method: copy\n  directory: in/north\nnormalization: local\nenrichment: standard\n\
        hold_when:\n  deleted: 25\n  shrunk: 25\n  older: 25\n";
    assert_eq!(read(&site, "pipes/north.yaml"), written);

    // The run waits for this lock, so its page has to follow it to the end.
    let lock = fs::File::create(site.path("var/catalog.locks/groups")).unwrap();
    lock.lock().unwrap();
    browser.click("Run now");
    browser.sees("Suspend");
    drop(lock);
    browser.sees("Completed, 1 failed");
    browser.click("See the failed records");
    browser.sees("display.lds01");
    site.write("normalization-rules/local.yaml", "extends: marc21");
    browser.click("Retry");
    browser.sees("Completed");
    assert_eq!(site.line("failed north --json").stdout, "");

    browser.click("Catalog");
    browser.type_into("Search the catalog", &format!("lowlands{ENTER}"));
    browser.sees("2 records merged");
    browser.sees("1 work");
    browser.click(atlas);
    browser.click("Why?");
    browser.sees("Merged as duplicates");
    browser.sees("Because they match with");
    browser.click("Keep apart");
    browser.sees("On its own");
    browser.type_into("Your reason", "Another printing");
    browser.click("Save");
    browser.sees("Not merged");
    browser.sees("Another printing (by ann)");
    assert!(site.export().iter().all(|record| record["dedup_id"].is_null()));

    browser.use_phone_with_large_text();
    for page in "/ /runs/2 /pipes/north /define /rules?pipe=north /record?id=north.1".split(' ') {
        browser.open(&format!("{}{page}", server.url));
        assert_eq!(browser.overflow(), 0, "{page}");
    }
    assert_eq!(browser.complaints(), [] as [serde_json::Value; 0]);
}
