//! Times, the ends of lists, and records that have no title.

use super::*;

#[test]
fn times_name_their_zone() {
    let site = two_owners();
    site.write("bibpipe.yaml", "scheduler: {time_zone: Asia/Tokyo}");
    let server = Server::start(&site);
    for page in ["/", "/pipes/north", "/runs/1", "/record?id=north.1"] {
        server.visitor().get(page).says(" JST</time>");
    }
}

#[test]
fn a_page_past_the_end_leads_to_the_last() {
    let site = two_owners();
    let server = Server::start(&site);
    let client = server.visitor();
    client.wait_until("/catalog?q=atlas", "River atlas");
    for list in ["/catalog?q=atlas&", "/pipes/north/failed?", "/runs/1?"] {
        let page = client.get(&format!("{list}page=999")).is(200).omits("Page 999");
        page.says("page=1\">Go to the last page");
    }
}

#[test]
fn a_deleted_record_is_headed_as_one() {
    let site = two_owners();
    site.write("in/north/2.mrk", book("2", "Salt marsh birds", "").replace("nam", "dam"));
    site.run("north");
    let server = Server::start(&site);
    let page = server.visitor().get("/record?id=north.2");
    page.says("<title>Deleted record north.2").omits("No title");
}
