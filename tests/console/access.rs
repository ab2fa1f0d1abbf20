//! Who may do what, on every route.

use regex::Regex;

use super::*;

const ROLES: [&str; 3] = ["viewer", "operator", "administrator"];

/// The least role for each route, stated apart from the console's own table.
const ALLOWED: [(&str, &str); 3] = [
    (
        "viewer",
        "get / get /pipes/{pipe} get /pipes/{pipe}/failed get /pipes/{pipe}/failed/download get /runs/{run}
         get /runs/{run}/report.csv get /runs/{run}/files/{file} get /sources get /sources/{source}
         get /catalog get /record get /explain get /rules post /rules post /sign-out
         get /review get /review/decisions get /review/accuracy post /review/accuracy get /review/sample.csv
         get /inspect post /inspect get /runs/{run}/inspect get /sources/{source}/inspect
         get /overlap get /overlap/list get /overlap/list.csv
         get /sources/{source}/headings get /sources/{source}/headings.csv",
    ),
    (
        "operator",
        "post /pipes/{pipe}/run post /pipes/{pipe}/retry post /runs/{run}/suspend post /runs/{run}/resume
         post /runs/{run}/terminate post /sources/{source}/delete post /review/apply
         post /runs/{run}/dismiss post /pipes/{pipe}/failed/dismiss
         post /inspect/submit
         get /runs/{run}/undo post /runs/{run}/undo",
    ),
    (
        "administrator",
        "get /define post /define get /pipes/{pipe}/edit post /pipes/{pipe}/edit get /pipes/{pipe}/yaml
         post /pipes/{pipe}/yaml get /pipes/{pipe}/delete post /pipes/{pipe}/delete post /overrule
         get /overrule post /review post /review/withdraw post /record/purge
         post /sources/{source}/transfer get /audit",
    ),
];

struct Route {
    least: usize,
    verb: &'static str,
    path: &'static str,
}

impl Route {
    /// About the pipe `north`.
    fn ask(&self, client: &Client) -> client::Answer {
        let path = [("{pipe}", "north"), ("{source}", "north"), ("{run}", "1"), ("{file}", "0")]
            .iter()
            .fold(self.path.to_owned(), |path, (part, value)| path.replace(part, value));
        if self.verb == "get" && path.starts_with("/overlap") {
            client.get(&path)
        } else if self.verb == "get" {
            let query = if path == "/overrule" { "level=dedup&ruling=alone&a" } else { "id" };
            client.get(&format!("{path}?{query}=north.1"))
        } else {
            client.post(&path, &[])
        }
    }
}

/// Signing out comes last.
fn routes() -> Vec<Route> {
    let mut routes = Vec::new();
    for (least, (_, list)) in ALLOWED.iter().enumerate() {
        let words = Vec::from_iter(list.split_whitespace());
        routes.extend(words.chunks(2).map(|pair| Route { least, verb: pair[0], path: pair[1] }));
    }
    routes.sort_by_key(|route| route.path == "/sign-out");
    routes
}

fn site_with_users() -> Site {
    let site = two_owners();
    let users = [
        ("viewer", ""),
        ("operator", "role: operator"),
        ("administrator", "role: administrator"),
        ("southern", "role: administrator, owner: South Campus"),
    ];
    set_users(&site, &users);
    site
}

#[test]
fn these_tests_know_every_route() {
    let (table, route) = (
        include_str!("../../engine/web/console/routes.rs"),
        Regex::new(r#"\b(get|post)\(\s*"([^"]+)""#).unwrap(),
    );
    let mut served = Vec::from_iter(
        route.captures_iter(table).map(|found| format!("{} {}", &found[1], &found[2])),
    );
    let mut known =
        Vec::from_iter(routes().iter().map(|route| format!("{} {}", route.verb, route.path)));
    known.extend(["get /sign-in".into(), "post /sign-in".into()]);
    served.sort();
    known.sort();
    assert_eq!(served, known);
}

#[test]
fn each_role_is_refused_just_what_it_may_not_do() {
    let site = site_with_users();
    let server = Server::start(&site);
    let stranger = server.visitor();
    for route in routes() {
        assert!(
            route.ask(&stranger).is(303).header("location").starts_with("/sign-in"),
            "{}",
            route.path
        );
    }
    for (rank, role) in ROLES.iter().enumerate() {
        let client = server.signed_in(role);
        for route in routes() {
            let answer = route.ask(&client);
            let about = format!("{role}: {} {} gave {}", route.verb, route.path, answer.status);
            assert_eq!(answer.status == 403, rank < route.least, "{about}");
            // These pipes have no authorities, and so no headings to show.
            let page = if route.path.contains("/headings") { 404 } else { 200 };
            assert!(
                answer.status < 500
                    && (route.verb == "post" || rank < route.least || answer.status == page),
                "{about}"
            );
        }
        client.get("/").is(303);
        if *role == "viewer" {
            assert_eq!(site.line("runs --json").json_lines().len(), 2);
        }
    }
}

#[test]
fn an_owner_s_user_finds_nothing_of_another_s_pipes() {
    let site = site_with_users();
    let server = Server::start(&site);
    let client = server.signed_in("southern");
    for route in routes().iter().filter(|route| route.path.contains('{')) {
        assert_eq!(route.ask(&client).status, 404, "{} {}", route.verb, route.path);
    }
    for page in ["/", "/sources", "/rules", "/pipes/south", "/runs/2", "/sources/south"] {
        client.get(page).is(200).says("south").omits("north");
    }
    client.get("/record?id=north.2").is(200).says("Salt marsh").omits("LDR");
    client.get("/record?id=north.3").is(404).omits("Staff papers");
    client.get("/record?id=south.3").is(200).says("Staff papers").says("LDR");
    client.get("/rules?pipe=north&id=3").omits("Staff papers").says("no such pipe");
    client
        .post(
            "/overrule",
            &[("a", "north.1"), ("b", "north.2"), ("level", "dedup"), ("ruling", "together")],
        )
        .is(403);

    let version = client.get("/pipes/south/yaml").hidden("version");
    let rest = "harvest: {method: copy, directory: in/south}\nnormalization: marc21\n";
    for grab in [
        "owner: north campus",
        "owner: south campus\nsource: north",
        "owner: south campus\nsource: south\nextends: north",
    ] {
        let yaml = format!("{rest}{grab}");
        client
            .post(
                "/pipes/south/yaml",
                &[("version", &version), ("yaml", &yaml), ("action", "save")],
            )
            .is(403);
    }
    let yaml = format!("{rest}owner: south campus");
    client
        .post("/pipes/south/yaml", &[("version", &version), ("yaml", &yaml), ("action", "save")])
        .is(303);
}

#[test]
fn a_form_needs_its_session_s_token_and_the_console_s_own_page() {
    let site = site_with_users();
    let server = Server::start(&site);
    let mut client = server.signed_in("administrator");
    let own = client.token.clone();
    let posts = Vec::from_iter(
        routes()
            .into_iter()
            .chain([Route { least: 0, verb: "post", path: "/sign-in" }])
            .filter(|route| route.verb == "post"),
    );
    for token in [String::new(), server.signed_in("operator").token, server.visitor().token] {
        let is_of_sign_in = token == server.visitor().token;
        client.token = token;
        for route in posts.iter().filter(|route| !is_of_sign_in || route.path != "/sign-in") {
            route.ask(&client).is(403).says("form is out of date");
        }
    }
    client.token = own;
    for (name, value) in [("origin", "https://elsewhere.example"), ("sec-fetch-site", "same-site")]
    {
        client.headers.push((name, value.into()));
        posts.iter().for_each(|route| drop(route.ask(&client).is(403).says("Cross-site")));
        client.headers.pop();
    }
    assert_eq!(site.line("runs --json").json_lines().len(), 2);
}

#[test]
fn without_users_the_console_answers_only_its_own_machine() {
    for settings in ["", "tokens: [{name: feed, secret: a-long-enough-token, pipes: north}]"] {
        let site = Site::new();
        site.write("bibpipe.yaml", settings);
        let server = Server::start(&site);
        let mut client = server.visitor();
        client.get("/").is(200);
        for (name, value) in [("host", "elsewhere.example"), ("x-forwarded-for", "192.0.2.7")] {
            client.headers = vec![(name, value.into())];
            routes().iter().for_each(|route| drop(route.ask(&client).is(403)));
        }
        (client.headers, client.token) = (Vec::new(), String::new());
        client.post("/define", &[]).is(403);
    }
}

#[test]
fn signing_in_is_rationed_and_sessions_follow_the_settings() {
    let site = site_with_users();
    let server = Server::start(&site);
    let stranger = server.visitor();
    let sign_in = |name, password, next| {
        stranger.post("/sign-in", &[("name", name), ("password", password), ("next", next)])
    };
    sign_in("nobody", PASSWORD, "/").is(403);
    (0..5).for_each(|_| drop(sign_in("viewer", "a guess", "/").is(403)));
    sign_in("viewer", PASSWORD, "/").is(429);
    for (next, to) in [
        ("/runs/1", "/runs/1"),
        ("//elsewhere.example", "/"),
        ("/\\elsewhere.example", "/"),
        ("https://elsewhere.example", "/"),
    ] {
        let answer = sign_in("operator", PASSWORD, next).is(303);
        assert_eq!(answer.header("location"), to);
        assert!(answer.header("set-cookie").contains("HttpOnly; SameSite=Lax"));
    }
    let client = server.signed_in("administrator");
    set_users(&site, &[("administrator", "role: viewer")]);
    client.get("/define").is(403);
    set_users(&site, &[("another", "")]);
    client.get("/").is(303);
}
