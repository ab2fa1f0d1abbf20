//! Every route of the console and the API, as every role and owner, aimed at what is South's.
//!
//! The routes come from the console's table and the API's description, so a new one is walked too.

use regex::Regex;
use serde_json::{Value, json};

use super::*;

const ROLES: [&str; 3] = ["viewer", "operator", "administrator"];
/// In all that only South may see: its pipe's file, delivered file, source records and failures.
const PRIVATE: &str = "southsecret";
const OWNERS: [&str; 3] = ["north", "south", "site"];
/// Path parameters, query parameters and form fields alike.
const TARGETS: [(&str, &str); 6] = [
    ("pipe", "south"),
    ("source", "south"),
    ("run", "2"),
    ("file", "0"),
    ("id", "south.3"),
    ("q", "atlas"),
];

struct Route {
    verb: String,
    path: String,
    /// The lowest role that may use a page, or the description of an API operation.
    about: Value,
}

fn console_routes() -> Vec<Route> {
    let table = include_str!("../../engine/web/console/routes.rs");
    let table = table.split_once("const ROUTES").unwrap().1;
    let route = Regex::new(r#"\b(get|post)\(\s*"([^"]+)",\s*(\w+),"#).unwrap();
    let routes = Vec::from_iter(route.captures_iter(table).map(|found| Route {
        verb: found[1].to_uppercase(),
        path: found[2].to_owned(),
        about: found[3].to_lowercase().into(),
    }));
    assert_eq!(routes.len(), table.matches("\"/").count());
    routes.into_iter().filter(|route| !route.path.starts_with("/sign-")).collect()
}

fn api_routes() -> Vec<Route> {
    let all: Value =
        serde_yaml::from_str(include_str!("../../engine/web/api/openapi.yaml")).unwrap();
    let mut routes = Vec::new();
    for (path, operations) in all["paths"].as_object().unwrap() {
        routes.extend(operations.as_object().unwrap().iter().map(|(verb, about)| Route {
            verb: verb.to_uppercase(),
            path: path.clone(),
            about: about.clone(),
        }));
    }
    routes
}

#[test]
fn the_api_s_description_has_every_route() {
    let route = Regex::new(r#"\.route\(\s*"([^"]+)",((?s:.)*?)\)\n"#).unwrap();
    let verb = Regex::new(r"\b(get|post|put|patch|delete)\(").unwrap();
    let mut served = Vec::new();
    for found in route.captures_iter(include_str!("../../engine/web/api/mod.rs")) {
        let verbs = verb.captures_iter(&found[2]).filter(|_| !found[2].contains("(description)"));
        served.extend(verbs.map(|verb| (found[1].replace('*', ""), verb[1].to_uppercase())));
    }
    let mut described = Vec::from_iter(api_routes().into_iter().map(|it| (it.path, it.verb)));
    served.sort();
    described.sort();
    assert_eq!(served, described);
}

impl Route {
    /// With `is_meant`, it carries the confirmations that would make it destroy something.
    fn ask(&self, client: &Client, is_meant: bool) -> client::Answer {
        let day = jiff::Timestamp::now().strftime("%F").to_string();
        let targets = TARGETS.into_iter().chain([("day", day.as_str())]);
        let path = targets.fold(self.path.clone(), |path, (name, value)| {
            path.replace(&format!("{{{name}}}"), value)
        });
        assert!(!path.contains('{'), "add a target for {path}");
        let query = |fields: &[(&str, &str)]| {
            let mut query = url::form_urlencoded::Serializer::new(String::new());
            format!("{path}?{}", query.extend_pairs(fields).finish())
        };
        if !self.about.is_string() {
            let takes = |(name, _): &(&str, &str)| {
                let mut known = self.about["parameters"].as_array().into_iter().flatten();
                known.any(|known| known["name"] == *name && known["in"] == "query")
            };
            let body = match self.path.rsplit('/').next() {
                Some("runs") if is_meant => json!({"type": "delete_source", "confirm": "south"}),
                _ => json!({}),
            };
            let fields = Vec::from_iter(TARGETS.into_iter().filter(takes));
            return client.send(&self.verb, &query(&fields), body.to_string());
        }
        let mut fields = Vec::from(TARGETS);
        fields.extend([
            ("a", "south.1"),
            ("b", "south.2"),
            ("level", "dedup"),
            ("ruling", "together"),
        ]);
        if is_meant {
            let asks_for_code = path.ends_with("/delete") || path.ends_with("/run");
            let confirm = if asks_for_code { "south" } else { "yes" };
            fields.extend([("confirm", confirm), ("type", "delete_source"), ("records", "delete")]);
        }
        if self.verb == "GET" { client.get(&query(&fields)) } else { client.post(&path, &fields) }
    }

    fn is_about(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.path.contains(part))
    }
}

/// North's run is 1, and South's is 2.
fn site_with_everyone(site: Site) -> Site {
    for (pipe, mark) in [("north", "northern"), ("south", PRIVATE)] {
        let settings =
            format!("owner: {pipe}\ndescription: {mark}\nsuppress_when: {{590$a: hidden}}\n");
        site.pipe(pipe, &settings);
        let records = book("1", "River atlas", &format!("=999  \\\\$a{mark}\n"))
            + &book("2", pipe, "")
            + &book("3", mark, "=590  \\\\$ahidden\n")
            + &nameless(mark);
        site.write(&format!("in/{pipe}/{mark}.mrk"), records);
        site.run(pipe);
    }
    let (mut users, mut tokens) = (Vec::new(), String::from("tokens:\n"));
    for owner in OWNERS {
        let (limit, pipes) = match owner {
            "site" => (String::new(), "'*'"),
            _ => (format!(", owner: {owner}"), owner),
        };
        users.extend(ROLES.map(|role| (format!("{owner}_{role}"), format!("role: {role}{limit}"))));
        for (name, may) in [("reader", "read"), ("writer", "run, submit, decide, administer")] {
            tokens += &format!(
                "  - {{name: {owner}_{name}, secret: {owner}-{name}-0123456789, pipes: [{pipes}], may: [{may}]}}\n"
            );
        }
    }
    set_users(&site, &Vec::from_iter(users.iter().map(|(name, more)| (&**name, &**more))));
    replace_settings(&site, &(read(&site, "bibpipe.yaml") + &tokens));
    site
}

/// What no stranger may change.
fn south_s_state(site: &Site) -> [String; 4] {
    let mut records = site.export();
    records.retain(|record| record["source"] == "south");
    let ids = Vec::from_iter(records.iter().map(|record| record["id"].to_string())).join(" ");
    let [report, history, decisions] =
        ["report 2 --json", "history south.3 --json", "override list"]
            .map(|line| site.line(line).exits(0).stdout);
    [ids, report, history, decisions]
}

#[derive(Clone, Copy, PartialEq)]
enum PipeName {
    StillSouth,
    TakenByNorth,
}

fn walk(site: &Site, name: PipeName) {
    let is_taken = name == PipeName::TakenByNorth;
    if is_taken {
        let settings =
            read(site, "bibpipe.yaml").replace("pipes: [north]", "pipes: [north, south]");
        replace_settings(site, &settings.replace("pipes: [south]", "pipes: []"));
    }
    let (before, file) = (south_s_state(site), read(site, "pipes/south.yaml"));
    let server = Server::start(site);
    let (pages, operations) = (console_routes(), api_routes());
    let south_s: &[&str] = if is_taken { &["{run}", "{source}"] } else { &["{"] };
    let visitor = server.visitor();
    for route in &pages {
        assert!(route.ask(&visitor, true).is(303).header("location").starts_with("/sign-in"));
    }
    for route in operations.iter().filter(|route| route.path != "/health") {
        route.ask(&visitor, true).is(401);
    }
    for owner in OWNERS {
        let (is_stranger, mut private_pages) = (owner == "north", 0);
        let mut check = |route: &Route, client: &Client, who: &str, is_refused: bool| {
            let answer = route.ask(client, is_stranger || is_refused);
            let about =
                format!("{owner} {who}: {} {} gave {}", route.verb, route.path, answer.status);
            let (status, is_private) = (answer.status, answer.body.contains(PRIVATE));
            assert!(status < 500 && status != 401, "{about}");
            assert!(!is_refused || status == 403, "{about}");
            assert!(!is_stranger || !is_private, "{about}: {}", answer.body);
            if is_stranger && route.is_about(south_s) {
                assert!([403, 404].contains(&status), "{about}");
            }
            if owner == "site" && !is_refused && route.about.is_string() {
                assert_ne!(status, 403, "{about}");
            }
            if !is_stranger
                && !is_refused
                && route.path.ends_with("{run}")
                && route.about.is_string()
            {
                assert_eq!(status, 200, "{about}");
            }
            private_pages += usize::from(is_private);
            if !fs::read_to_string(site.path("pipes/south.yaml")).is_ok_and(|now| now == file) {
                assert!(is_stranger && is_taken, "{about}");
                site.write("pipes/south.yaml", &file);
            }
        };
        for (rank, role) in ROLES.iter().enumerate() {
            let client = server.signed_in(&format!("{owner}_{role}"));
            for route in &pages {
                let least = ROLES.iter().position(|role| route.about == *role).unwrap();
                check(route, &client, role, rank < least);
            }
        }
        for token in ["reader", "writer"] {
            let client = server.with_token(&format!("{owner}-{token}-0123456789"));
            for route in &operations {
                let changes = route.verb != "GET" && route.path.contains('{');
                check(route, &client, token, token == "reader" && changes);
            }
        }
        if is_stranger {
            let api = server.with_token("site-reader-0123456789");
            wait_for("North's runs", || (api.get("/api/queue").body == "[]").then_some(()));
            assert_eq!(south_s_state(site), before);
        } else {
            // So the mark is one that a leak would show.
            assert!(private_pages >= 9, "{owner} saw it on {private_pages} pages");
        }
    }
}

#[test]
fn every_route_keeps_owners_apart() {
    walk(&site_with_everyone(Site::new()), PipeName::StillSouth);
}

#[test]
fn every_route_keeps_owners_apart_with_a_broken_file() {
    let site = site_with_everyone(Site::new());
    // Not even its owner can be read, and North has a pipe on the same source.
    site.write("pipes/south.yaml", format!("description: [{PRIVATE}\nonwer: south"));
    site.pipe("guest", "owner: north\nsource: south");
    walk(&site, PipeName::StillSouth);
}

#[test]
fn every_route_keeps_owners_apart_with_a_reused_name() {
    walk_with_reused_name(Site::new(), "fresh");
}

#[test]
fn every_route_keeps_owners_apart_with_a_reused_name_and_source() {
    walk_with_reused_name(Site::new(), "south");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_route_keeps_owners_apart_on_postgres() {
    walk_with_reused_name(Site::on_postgres(), "fresh");
}

fn walk_with_reused_name(site: Site, source: &str) {
    let site = site_with_everyone(site);
    site.write("pipes/south.yaml", format!("{}source: {source}", read(&site, "pipes/north.yaml")));
    walk(&site, PipeName::TakenByNorth);
}
