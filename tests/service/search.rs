//! `GET /api/search`.

use serde_json::json;

use super::{books, description::conforming, eventually, server::Server};
use crate::support::Site;

#[test]
fn the_api_searches_as_the_command_does() {
    let site = Site::new();
    site.pipe("north", "");
    site.write("in/north/1.mrk", books(0..3));
    site.run("north");
    let printed = site.line("search --json --sort title --offset 1 atlsa").exits(0).json_lines();
    let server = Server::start(&site);
    let search = |query: &str| {
        conforming(&server, "get", "/api/search", server.get(&format!("/api/search?{query}")), 200)
    };
    eventually("the index", || (search("")["index_is_behind"] == false).then_some(()));
    let found = search("q=atlsa&sort=title&offset=1&facets=true&language=eng&source=north");
    assert_eq!((&found["total"], &found["fallback"]), (&json!(3), &json!("near_spellings")));
    assert_eq!(found["works"], json!(printed));
    assert_eq!(found["facets"][0], json!({"facet": "type", "values": [["book", 3]]}));
    assert_eq!(search("q=atlsa&exact=true")["total"], 0);
    assert_eq!(search("q=atlas&language=fre")["total"], 0);
    for (query, cause) in [
        ("sort=best", "relevance, date"),
        ("limit=1001", "1000 at most"),
        ("query=atlas", "unknown parameter"),
        ("source=nort", "nort"),
        (&format!("q={}", "a".repeat(1001)), "1000 characters"),
    ] {
        server.get(&format!("/api/search?{query}")).refuses(400, cause);
    }
}
