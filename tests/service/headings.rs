//! The report on headings, through the API.

use super::{description::conforming, server::Server};
use crate::authorities::with_findings;

#[test]
fn the_report_is_that_of_the_command_and_only_for_those_who_see_the_source() {
    let site = with_findings();
    let server = Server::start(&site);
    let reply = server.get("/api/sources/north/headings");
    let report = conforming(&server, "get", "/api/sources/{source}/headings", reply, 200);
    assert_eq!(report, site.line("headings north --json").exits(0).json());
    let csv = server.get("/api/sources/north/headings?status=changed&format=csv");
    assert!(csv.text.contains("3,changed,subject,lcsh,Illegal aliens,Noncitizens"), "{}", csv.text);
    server.get("/api/sources/north/headings?status=odd").refuses(400, "status");
    server.get("/api/sources/lc/headings").refuses(404, "authorities");
    drop(server);

    site.write("bibpipe.yaml", "tokens: {name: lc, secret: abcdefghijklmnop, pipes: lc}");
    let token = [("Authorization", "Bearer abcdefghijklmnop")];
    Server::start(&site).call("GET", "/api/sources/north/headings", &token, b"").is(404);
}
