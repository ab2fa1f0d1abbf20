//! The review queue, decisions and tuning through the API.

use serde_json::json;

use super::{description::conforming, server::Server};
use crate::{
    matching::{
        review::{pairs_in, to_review, with_simple_profile},
        tuning::misleading_publishers,
    },
    support::Site,
};

fn a_pair_is_decided_scored_and_withdrawn(site: Site) {
    let site = to_review(site);
    let server = Server::start(&site);
    let queue = |query: &str| {
        let reply = server.get(&format!("/api/review?{query}"));
        pairs_in(&conforming(&server, "get", "/api/review", reply, 200))
    };
    assert_eq!(queue("source=south&skip=1&limit=1"), ["north.birds south.birds2"]);
    for query in ["source=west", "since=soon", "kind=odd", "limit=5000", "source=%00"] {
        server.get(&format!("/api/review?{query}")).is(400);
    }

    let decide = |dry_run: bool, status| {
        let body = json!({"ruling": "out", "records": ["south.odd"], "dry_run": dry_run});
        let reply = server.post("/api/decisions", body.to_string());
        conforming(&server, "post", "/api/decisions", reply, status)
    };
    assert_eq!(decide(true, 200)["groups"][1][0]["id"], "south.odd");
    assert_eq!(queue("").len(), 3);
    let id = decide(false, 201)["decision"]["id"].take();
    assert_eq!(decide(false, 200)["is_new"], false);
    assert_eq!(queue("").len(), 2);
    for (records, status, cause) in [
        (json!(["north.a1", "south.odd"]), 409, "both apart and together"),
        (json!(["north.a1", "south.zz"]), 404, "south.zz"),
        (json!([]), 400, "`records` is empty"),
    ] {
        let body = json!({"ruling": "together", "records": records});
        server.post("/api/decisions", body.to_string()).refuses(status, cause);
    }

    let evaluate = |labels: &str| {
        conforming(&server, "post", "/api/evaluate", server.post("/api/evaluate", labels), 200)
    };
    assert_eq!(evaluate("")["wrong"], 4);
    let sample = server.get("/api/review/sample?size=2&source=south").is(200);
    assert_eq!(
        evaluate(&sample.as_str().unwrap().replacen("odd,,", "odd,no,", 1))["unlabelled"],
        1
    );
    server.post("/api/evaluate", "a,b\nc,d\n").refuses(400, "id_a, id_b and same");

    let list = || conforming(&server, "get", "/api/decisions", server.get("/api/decisions"), 200);
    assert_eq!(json!([list()[0]["id"], list()[0]["waits"]]), json!([id, true]));
    let withdraw =
        || server.call("DELETE", &format!("/api/decisions/{}", id.as_str().unwrap()), &[], b"");
    conforming(&server, "delete", "/api/decisions/{id}", withdraw(), 200);
    withdraw().is(404);
    assert_eq!((list(), queue("").len()), (json!([]), 3));
}

#[test]
fn a_pair_is_decided_scored_and_withdrawn_on_sqlite() {
    a_pair_is_decided_scored_and_withdrawn(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_pair_is_decided_scored_and_withdrawn_on_postgres() {
    a_pair_is_decided_scored_and_withdrawn(Site::on_postgres());
}

#[test]
fn decisions_made_at_once_are_all_kept() {
    let site = with_simple_profile(Site::new());
    misleading_publishers(&site);
    let server = &Server::start(&site);
    std::thread::scope(|scope| {
        for at in 0..8 {
            let records = [format!("north.a{at}"), format!("north.b{at}")];
            let body = json!({"ruling": "apart", "records": records}).to_string();
            scope.spawn(move || server.post("/api/decisions", body).is(201));
        }
    });
    assert_eq!(server.get("/api/decisions").is(200).as_array().unwrap().len(), 8);
}

#[test]
fn reading_needs_the_whole_site_and_writing_needs_may_decide() {
    let site = with_simple_profile(Site::new());
    let labels = &misleading_publishers(&site)[..];
    let tokens = [("north", "decide"), ("'*'", "run"), ("'*'", "decide")].iter().enumerate();
    let tokens = tokens.map(|(rank, (pipes, may))| {
        format!("- {{name: t{rank}, secret: sixteen-letters-{rank}, pipes: {pipes}, may: {may}}}\n")
    });
    site.write("bibpipe.yaml", format!("tokens:\n{}", String::from_iter(tokens)));
    let server = Server::start(&site);
    let alone = r#"{"ruling": "alone", "records": ["north.a1"]}"#;
    for (least, method, path, body, status) in [
        (1, "GET", "/api/review", "", 200),
        (1, "GET", "/api/review/sample", "", 200),
        (1, "GET", "/api/decisions", "", 200),
        (1, "POST", "/api/evaluate", labels, 200),
        (1, "POST", "/api/tune", labels, 200),
        (2, "POST", "/api/tune?name=ours", labels, 200),
        (2, "POST", "/api/tune?name=..%2Fours", labels, 400),
        (2, "POST", "/api/decisions", alone, 201),
        (2, "DELETE", "/api/decisions/0", "", 404),
    ] {
        for rank in 0..3 {
            let token = format!("Bearer sixteen-letters-{rank}");
            let reply = server.call(method, path, &[("authorization", &token)], body.as_bytes());
            if path == "/api/tune" && rank >= least {
                assert_eq!(conforming(&server, "post", path, reply, 200)["file"], json!(null));
            } else {
                reply.is(if rank < least { 403 } else { status });
            }
        }
    }
    assert!(site.path("normalization-rules/matching/ours.yaml").exists());
}
