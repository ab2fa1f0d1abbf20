//! Tokens, and the open default.

use serde_json::json;

use super::{books, eventually, server::Server, stand_ins::StandIn};
use crate::support::Site;

const TOKENS: &str = "
tokens:
  - {name: staff, secret: staff-0123456789abcdef, pipes: '*', may: [run, submit]}
  - {name: partner, secret: partner-0123456789abcdef, pipes: east, may: submit}
";
const STAFF: &[(&str, &str)] = &[("authorization", "Bearer staff-0123456789abcdef")];
const PARTNER: &[(&str, &str)] = &[("authorization", "bearer partner-0123456789abcdef")];

#[test]
fn a_token_reaches_only_its_own_pipes() {
    let site = Site::new();
    site.write("bibpipe.yaml", TOKENS);
    site.pipe("east", "");
    site.pipe("west", "");
    let server = Server::start(&site);
    let sent = books(0..2);
    let submit = |pipe, token| {
        server.call("POST", &format!("/api/pipes/{pipe}/submissions"), token, sent.as_bytes())
    };
    submit("west", STAFF).is(200);
    submit("east", PARTNER).is(200);
    submit("west", PARTNER).refuses(403, "not for pipe");
    submit("east", &[("authorization", "Bearer partner-0123456789abcde")]).is(401);
    server.call("POST", "/api/pipes/east/runs", PARTNER, b"").refuses(403, "may: run");
    server.call("POST", "/api/runs/2/terminate", PARTNER, b"").refuses(403, "may: run");

    let get = |path: &str| server.call("GET", path, PARTNER, b"");
    let status = get("/api/status").is(200);
    assert!(!status.to_string().contains("west") && status["sources"][0]["live"] == 2, "{status}");
    assert_eq!(get("/api/runs").is(200).as_array().unwrap().len(), 1);
    let group = get("/api/records/east.b0").is(200)["dedup_id"].as_str().unwrap().to_owned();
    for path in ["/api/runs/1", "/api/runs/1/outcomes"] {
        get(path).is(404);
    }
    for path in [
        "/api/records/west.b0",
        "/api/runs?pipe=west",
        "/api/pipes/west/failed",
        "/metrics",
        &format!("/api/groups/{group}"),
    ] {
        get(path).is(403);
    }
    assert!(!server.log().contains("0123456789"));
    assert_eq!(server.events("request")[1]["token"], "partner");

    site.write("bibpipe.yaml", TOKENS.replace("partner-0", "another-0"));
    get("/api/status").is(401);
    // A slip in the file must not leave the site open.
    site.write("bibpipe.yaml", "tokns: []");
    server.get("/api/status").is(401);
    server.call("GET", "/api/status", STAFF, b"").is(200);
}

#[test]
fn the_open_default_is_closed_to_other_sites_pages_and_to_proxies() {
    let site = Site::new();
    site.pipe("north", "");
    let server = Server::start(&site);
    let start = |header| server.call("POST", "/api/pipes/north/runs", &[header], b"").status;
    for header in [
        ("host", "rebound.example"),
        ("host", "localhost.rebound.example"),
        ("origin", "http://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "same-site"),
        ("x-forwarded-for", "192.0.2.1"),
    ] {
        assert_eq!(start(header), 403, "{header:?}");
    }
    assert_eq!(server.get("/api/runs").is(200), json!([]));
    for path in ["/", "/api/status", "/metrics", "/oai", "/health"] {
        server.call("GET", path, &[("host", "rebound.example")], b"").is(403);
    }
    assert_eq!([start(("origin", &server.url)), start(("host", "localhost:8080"))], [202; 2]);
}

#[test]
fn tokens_open_the_api_to_the_network_and_not_the_console() {
    let site = Site::new();
    site.write("bibpipe.yaml", TOKENS);
    let server = Server::start(&site);
    let headers = [STAFF[0], ("host", "catalog.library.example")];
    server.call("GET", "/api/status", &headers, b"").is(200);
    for path in ["/", "/pipes", "//api/status", "/apis"] {
        server.call("GET", path, &headers, b"").is(403);
    }
}

#[test]
fn the_verbose_log_has_each_request_and_no_token_or_webhook_key() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    site.write("bibpipe.yaml", TOKENS);
    let webhook = format!("http://{}/hooks/0123456789?key=x0123456789", hook.address);
    site.pipe("east", &format!("notify: {{webhook: '{webhook}', on: report}}"));
    let server = Server::start_with(&site, &["--verbose"]);
    server.call("POST", "/api/pipes/east/submissions", PARTNER, books(0..2).as_bytes()).is(200);
    server.get("/api/status?token=staff-0123456789abcdef").is(401);
    let failed =
        eventually("a failed call", || server.events("notification not sent").first().cloned());
    assert_eq!([&failed["attempt"], &failed["retry_in_seconds"]], [1, 1]);
    let response = server.events("response sent").pop().unwrap();
    assert_eq!((&response["path"], &response["status"]), (&json!("/api/status"), &json!(401)));
    let ended = eventually("the run's end", || server.events("run ended").pop());
    assert_eq!([&ended["run"], &ended["read"], &ended["added"]], [1, 2, 2]);
    assert!(!server.log().contains("0123456789"));
}
