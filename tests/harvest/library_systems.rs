//! Sierra and Polaris, against servers written from their documentation.

use std::sync::atomic::{AtomicUsize, Ordering};

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::hmac;
use serde_json::{Value, json};

use super::{
    LEADER, Pipe, SECRET, marcxml,
    servers::web::{Answer, Asked, Web},
};

const NOW: &str = "Tue, 10 Mar 2026 12:00:00 GMT";

/// Serves the bibs that `select` gives for a query, two a page, with tokens good for two calls.
pub fn sierra(select: impl Fn(&Asked) -> Vec<Value> + Send + Sync + 'static) -> Web {
    let (logins, calls) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let key = format!("Basic {}", BASE64_STANDARD.encode(format!("key:{SECRET}")));
    Web::start(move |asked| {
        let authorization = asked.header("authorization");
        if asked.path() == "/iii/sierra-api/v6/token" && authorization == key {
            assert_eq!((&*asked.method, &*asked.body), ("POST", "grant_type=client_credentials"));
            calls.store(0, Ordering::SeqCst);
            let token = format!("{}rd/9Zq", logins.fetch_add(1, Ordering::SeqCst) + 1);
            return Answer::ok(json!({"access_token": token}).to_string());
        }
        let bearer = format!("Bearer {}rd/9Zq", logins.load(Ordering::SeqCst));
        if authorization != bearer || calls.fetch_add(1, Ordering::SeqCst) >= 2 {
            return Answer::new(401, r#"{"code":123}"#);
        }
        let first: u64 = asked.argument("id").trim_matches(['[', ',', ']']).parse().unwrap();
        let is_due = |bib: &Value| bib["id"].as_str().unwrap().parse::<u64>().unwrap() >= first;
        let entries: Vec<Value> = select(asked).into_iter().filter(is_due).take(2).collect();
        let answer = match entries.is_empty() {
            true => Answer::new(404, r#"{"code":107,"name":"Record not found"}"#),
            false => Answer::ok(json!({"entries": entries}).to_string()),
        };
        let is_cut = first == 3 && asked.time == 1;
        if is_cut { answer.cut_in_half() } else { answer.header("Date", NOW) }
    })
}

pub fn sierra_settings(web: &Web) -> String {
    let login = "username: key\npassword: ${SECRET}\nretry_wait: 0.01";
    format!("method: sierra\nserver: {}\nsuppress_codes: [z]\n{login}", web.url)
}

pub fn bib(id: u32, title: &str) -> Value {
    let title = json!({"245": {"ind1": "0", "ind2": "0", "subfields": [{"a": title}]}});
    let marc = json!({"leader": LEADER, "fields": [title, {"001": "same"}]});
    json!({"id": id.to_string(), "updatedDate": "2026-03-01T10:00:00Z", "deleted": false, "marc": marc})
}

fn with(mut bib: Value, key: &str, value: Value) -> Value {
    bib[key] = value;
    bib
}

#[test]
fn sierra_gives_all_bibs_and_then_the_changes() {
    let web =
        sierra(|asked| match (&*asked.argument("deletedDate"), &*asked.argument("updatedDate")) {
            ("", "") => {
                let title =
                    json!({"marcTag": "245", "subfields": [{"tag": "a", "content": "Var"}]});
                let var_fields = json!([{"fieldTag": "_", "content": LEADER}, title]);
                let hidden = json!({"31": {"value": "z "}});
                vec![
                    bib(1, "Salt & <roads>"),
                    bib(2, "Two"),
                    with(bib(3, "Three"), "suppressed", true.into()),
                    with(bib(4, "Four"), "fixedFields", hidden),
                    json!({"id": "5", "varFields": var_fields}),
                    bib(6, "Six"),
                ]
            }
            ("[2026-03-09,]", _) => vec![json!({"id": "2", "deleted": true})],
            (_, range) if range.starts_with("[2026-03-10T11:54") => {
                vec![
                    bib(3, "Shown"),
                    json!({"id": "5"}),
                    with(bib(6, "Six"), "suppressed", true.into()),
                ]
            }
            _ => Vec::new(),
        });
    let pipe = Pipe::new(&sierra_settings(&web).replace("key", "other"));
    pipe.fails("check `username` and `password`");
    pipe.set(&sierra_settings(&web), "");
    assert_eq!(pipe.counts(&[])["suppressed"], 2);
    assert_eq!(pipe.catalog(), ["1 Salt & <roads>", "2 Two", "5 Var", "6 Six"]);
    assert_eq!(pipe.counts(&[])["failed"], 1);
    assert_eq!(pipe.catalog(), ["1 Salt & <roads>", "3 Shown", "5 Var"]);
    pipe.stores_no_secret();
}

#[test]
fn a_404_that_is_not_sierras_empty_result_is_a_failure() {
    let web = Web::start(|asked| match asked.method.as_str() {
        "POST" => Answer::ok(r#"{"access_token":"rd/9Zq"}"#),
        _ => Answer::new(404, format!("nothing here for {}", asked.header("authorization"))),
    });
    Pipe::new(&sierra_settings(&web)).fails("HTTP 404");
}

/// Checks each call's signature, and leaves the calls below `synch/` to `answer`, without any `bibs/`.
pub fn polaris(answer: impl Fn(&str, &Asked) -> Value + Send + Sync + 'static) -> Web {
    Web::start(move |asked| {
        let path = asked.path().strip_prefix("/PAPIService/REST/protected/v1/1033/100/1/").unwrap();
        let call = path.strip_prefix("TOKrd%2F9Zq/synch/").map(|it| it.trim_start_matches("bibs/"));
        let url = format!("http://{}{}", asked.header("host"), asked.target);
        let signed =
            [&*asked.method, &url, asked.header("polarisdate"), call.map_or("", |_| "SEC")];
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, b"the-key");
        let signature = BASE64_STANDARD.encode(hmac::sign(&key, signed.concat().as_bytes()));
        if asked.header("authorization") != format!("PWS the-id:{signature}") {
            return Answer::new(401, "");
        }
        let staff = json!({"Domain": "LIB", "Username": "ann", "Password": SECRET});
        let reply = match call {
            Some(call) => answer(call, asked),
            None if serde_json::from_str::<Value>(&asked.body).unwrap() == staff => {
                json!({"PAPIErrorCode": 0, "AccessToken": "TOKrd/9Zq", "AccessSecret": "SEC"})
            }
            None => json!({"PAPIErrorCode": -8001, "ErrorMessage": asked.body}),
        };
        Answer::ok(reply.to_string()).header("Date", NOW)
    })
}

pub fn polaris_settings(web: &Web) -> String {
    let login = "username: LIB\\ann\npassword: ${SECRET}\naccess_id: the-id\naccess_key: the-key";
    format!("method: polaris\nserver: {}\n{login}", web.url)
}

pub fn polaris_ids(ids: &[u64]) -> Value {
    let rows: Vec<Value> = ids.iter().map(|id| json!({"BibliographicRecordID": id})).collect();
    json!({"PAPIErrorCode": 0, "BibIDListRows": rows})
}

pub fn polaris_bibs(bibs: &[(u64, bool, &str)]) -> Value {
    let row = |(id, is_shown, title): &(u64, bool, &str)| {
        let xml = format!("<?xml version='1.0'?><collection>{}</collection>", marcxml("x", title));
        json!({"BibliographicRecordID": id, "IsDisplayInPAC": is_shown,
            "ModificationDate": "/Date(1736848800000-0600)/", "BibliographicRecordXML": xml})
    };
    let (rows, last): (Vec<_>, _) =
        (bibs.iter().map(row).collect(), bibs.last().map_or(0, |it| it.0));
    json!({"PAPIErrorCode": rows.len(), "LastID": last, "GetBibsPagedRows": rows})
}

#[test]
fn polaris_gives_all_bibs_across_a_gap_and_then_the_changes() {
    let web = polaris(|call, asked| {
        let since = asked.argument("startdatemodified") + &asked.argument("deletedate");
        match (call, since.as_str(), asked.argument("lastid").as_str()) {
            ("maxid", ..) => polaris_ids(&[250]),
            (_, "", "0") => {
                polaris_bibs(&[(1, true, "One"), (2, true, "Two"), (3, false, "Three")])
            }
            (_, "", "203") => polaris_bibs(&[(250, true, "Far")]),
            ("deleted/paged", "2026-03-10T06:55:00", "0") => polaris_ids(&[2]),
            ("MARCXML/paged", "2026-03-10T06:55:00", "0") => {
                polaris_bibs(&[(1, false, "One"), (3, true, "Shown")])
            }
            _ => polaris_bibs(&[]),
        }
    });
    let settings = polaris_settings(&web) + "\ntime_zone: America/Chicago";
    let pipe = Pipe::new(&settings.replace("the-key", "other"));
    pipe.fails("check `access_id`, `access_key`");
    pipe.set(&settings.replace("${", "x${"), "");
    pipe.fails("`username` and `password` (error -8001");
    pipe.set(&settings, "");
    pipe.reads(4);
    assert_eq!(pipe.catalog(), ["1 One", "2 Two", "250 Far"]);
    pipe.reads(3);
    assert_eq!(pipe.catalog(), ["250 Far", "3 Shown"]);
    pipe.stores_no_secret();
}

#[test]
fn polaris_gives_bibs_whose_status_changed_and_may_keep_no_deleted_records() {
    let web = polaris(|call, asked| {
        let is_first = asked.argument("startdatemodified").is_empty();
        match (call, asked.argument("lastid").as_str()) {
            ("maxid", _) => polaris_ids(&[1]),
            ("deleted/paged", _) => json!({"PAPIErrorCode": -1, "ErrorMessage": "Failure"}),
            ("MARCXML/paged", "0") => {
                polaris_bibs(&[(1, true, if is_first { "One" } else { "New" })])
            }
            ("updated/paged", "0") => polaris_ids(&Vec::from_iter(1..=60)),
            ("MARCXML", _) => {
                let ids = asked.argument("bibids");
                let bibs =
                    Vec::from_iter(ids.split(',').map(|id| (id.parse().unwrap(), true, "Final")));
                assert!(bibs.len() <= 50);
                json!({"PAPIErrorCode": 0, "GetBibsByIDRows": polaris_bibs(&bibs)["GetBibsPagedRows"]})
            }
            _ => polaris_ids(&[]),
        }
    });
    let pipe = Pipe::new(&polaris_settings(&web));
    pipe.reads(1);
    pipe.fails("set `keeps_deleted_records: false`");
    pipe.set(&(polaris_settings(&web) + "\nkeeps_deleted_records: false"), "");
    pipe.reads(60);
    assert_eq!(pipe.catalog()[..2], ["1 New", "10 Final"]);
}

#[test]
fn polaris_is_asked_for_all_of_the_hour_that_the_clocks_repeat() {
    let web = polaris(|_, _| polaris_ids(&[]));
    let pipe = Pipe::new(&(polaris_settings(&web) + "\ntime_zone: America/Chicago"));
    for (from, local) in [
        ("2025-11-02T06:50:00Z", "2025-11-02T01:00:00"),
        ("2025-11-02T07:50:00Z", "2025-11-02T01:50:00"),
        ("2025-11-02T05:50:00Z", "2025-11-02T00:50:00"),
        ("2025-03-09T07:50:00Z", "2025-03-09T01:50:00"),
    ] {
        pipe.counts(&["--from", from]);
        assert_eq!(web.log.count(&format!("startdatemodified={local}")), 1, "{from}");
    }
}
