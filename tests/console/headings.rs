//! Authority control in the console.

use super::*;
use crate::authorities::with_findings;

#[test]
fn a_sources_page_leads_to_its_headings_and_the_form_has_the_setting() {
    let site = with_findings();
    let server = Server::start(&site);
    let client = server.visitor();
    client.get("/sources/north").says("/sources/north/headings");
    client.get("/sources/lc").omits("/sources/lc/headings");
    client.get("/sources/lc/headings").is(404);
    let page = client.get("/sources/north/headings").is(200).says("=Silt &lt;b&gt;");
    page.says("Reed, Anton").omits("Noncitizens");
    client.get("/sources/north/headings?status=changed").says("Noncitizens").omits("Reed");
    client.get("/sources/north/headings.csv?kind=name").says("1,ambiguous,name").omits("Silt");
    client.get("/rules?pipe=north&id=north.1").says("Ambiguous");
    client.get("/pipes/north/edit").says("name=\"authorities\"").says(">lc</textarea>");
}
