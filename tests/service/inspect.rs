//! Inspecting through the API.

use super::{description::conforming, server::Server, *};
use crate::support::Site;

#[test]
fn a_posted_file_a_run_and_a_source_are_inspected_for_those_who_may_see_them() {
    let site = Site::new();
    for pipe in ["north", "south"] {
        site.pipe(pipe, "");
        site.write(&format!("in/{pipe}/1.mrk"), books(0..2));
        site.run(pipe);
    }
    let tokens = "tokens:\n- {name: staff, secret: abcdefghijklmnop, pipes: '*'}\n\
        - {name: south, secret: ponmlkjihgfedcba, pipes: south}\nmax_submission_mb: 1";
    site.write("bibpipe.yaml", tokens);
    let server = Server::start(&site);
    let [staff, south] = ["Bearer abcdefghijklmnop", "Bearer ponmlkjihgfedcba"];
    let call = |token, method, path, body: &str| {
        server.call(method, path, &[("authorization", token)], body.as_bytes())
    };
    let file = books(1..4) + &book_without_id();
    let reply = call(staff, "POST", "/api/inspect?pipe=north", &file);
    let found = conforming(&server, "post", "/api/inspect", reply, 200);
    assert_eq!(
        [&found["records"], &found["catalog"]["found"], &found["catalog"]["same_id"]],
        [4, 2, 1]
    );
    assert_eq!(found["problems"][0]["kind"], "missing_id");
    assert!(
        call(staff, "POST", "/api/inspect?format=csv", &file).text.contains("\nfield,001,,3,3,")
    );
    for (path, route) in [
        ("/api/runs/2/inspect", "/api/runs/{run}/inspect"),
        ("/api/sources/south/inspect", "/api/sources/{source}/inspect"),
    ] {
        let found = conforming(&server, "get", route, call(south, "GET", path, ""), 200);
        assert!(found["records"] == 2 && found["catalog"].is_null(), "{found}");
    }
    call(south, "GET", "/api/runs/1/inspect", "").refuses(404, "no run 1");
    call(south, "GET", "/api/sources/north/inspect", "").refuses(404, "no such source");
    call(south, "POST", "/api/inspect?pipe=north", &file).refuses(403, "not for pipe");
    call(south, "POST", "/api/inspect?name=a.pdf", "%PDF-1.7").refuses(422, "a.pdf: is a PDF");
    call(south, "POST", "/api/inspect", "").refuses(400, "the body is empty");
    assert_eq!(site.line("runs --json").json_lines().len(), 2);
    assert_eq!(std::fs::read_dir(site.path("var/uploads")).unwrap().count(), 0);
}
