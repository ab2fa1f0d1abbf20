//! The console over 100,000 real records. The test that loads them for its own sake calls this.

use super::{client::captured, *};

/// No page may grow with the catalog.
const MAX_PAGE_BYTES: usize = 300_000;

/// `site` has the source `gpo`, whose first run was that of the pipe `first`.
pub fn check_pages(site: &Site) {
    let status = site.line("status --json").exits(0).json();
    let count = |name: &str| status["sources"][0][name].as_u64().unwrap();
    assert!(count("live") > 100_000, "{status}");
    let live = format!("{},{:03}", count("live") / 1000, count("live") % 1000);
    let server = Server::start(site);
    let client = server.visitor();
    let get = |path: &str| {
        let page = client.get(path).is(200);
        assert!(page.body.len() < MAX_PAGE_BYTES, "{path}: {} bytes", page.body.len());
        page
    };
    for path in ["/", "/sources", "/pipes/gpo", "/sources/gpo"] {
        get(path).says(&live);
    }
    get("/runs/1").says("100,000");
    for path in ["/pipes/first/failed", "/pipes/first/edit", "/catalog", "/review", "/overlap"] {
        get(path);
    }

    let ids = |page: &Page| {
        let rows = page.body.split("<a class=\"id\" href=\"").skip(1);
        Vec::from_iter(rows.map(|row| row.split('"').next().unwrap().to_owned()))
    };
    let first = get("/sources/gpo");
    let next = captured("rel=\"next\" href=\"([^\"]*)", &first.body).unwrap();
    let (first, second) = (ids(&first), ids(&get(&next.replace("&amp;", "&"))));
    assert!(first.len() == second.len() && !second.iter().any(|id| first.contains(id)));
    get(&second[0]).says("Source record");
    get(&second[0].replace("/record?", "/rules?pipe=gpo&")).says("display.title");
    let deleted = ids(&get("/sources/gpo?show=deleted"));
    assert_eq!(deleted.len() as u64, count("deleted"));
    get(&deleted[0]).says("Deleted record gpo.");
}
