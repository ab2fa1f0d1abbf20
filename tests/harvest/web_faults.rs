//! What `http`, `sru` and `json_api` all withstand, and how they log in.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::SeqCst},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use super::{
    Pipe, SECRET, many,
    servers::{
        sources::{file, json_page, json_records, json_reply, sru_page},
        web::{Answer, Asked, Web},
    },
};

/// A source of six records, in three files or pages.
#[derive(Clone, Copy)]
struct Source {
    /// With `HOST` for the server.
    settings: &'static str,
    answer: fn(&Asked) -> Answer,
    /// In the requests for the first part, and for the second.
    parts: [&'static str; 2],
}

const SOURCES: [Source; 3] = [
    Source {
        settings: "method: http\nurl:\n- HOST/a.mrc?key=${SECRET}\n- HOST/b.mrc\n- HOST/c.mrc",
        answer: |asked| file(asked, &many(&asked.path()[1..2], 2)),
        parts: ["/a.mrc", "/b.mrc"],
    },
    Source {
        settings: "method: sru\nserver: HOST/sru?key=${SECRET}\nquery: atlas",
        answer: |asked| sru_page(asked, 6),
        parts: ["startRecord=1", "startRecord=3"],
    },
    Source {
        settings: "method: json_api\nurl: HOST/list?at=0&key=${SECRET}\nnext: next",
        answer: |asked| json_page(asked, 6),
        parts: ["at=0", "at=2"],
    },
];

impl Source {
    fn pipe(self, web: &Web, more: &str) -> Pipe {
        let pipe = Pipe::new("");
        let settings = format!("{}\nretry_wait: 0.01\n{more}", self.settings);
        let is_json = settings.contains("json_api");
        pipe.set(
            &settings.replace("HOST", &web.url),
            if is_json { "record_path: items" } else { "" },
        );
        pipe
    }

    /// `fault` changes the first so many answers that carry the second part.
    fn with_fault(self, times: usize, fault: fn(Answer) -> Answer) -> (Web, Arc<AtomicUsize>) {
        let count = Arc::new(AtomicUsize::new(0));
        let seen = count.clone();
        let web = Web::start(move |asked| {
            let is_second =
                asked.target.contains(self.parts[1]) && asked.header("range").is_empty();
            let answer = (self.answer)(asked);
            if is_second && seen.fetch_add(1, SeqCst) < times { fault(answer) } else { answer }
        });
        (web, count)
    }
}

#[test]
fn a_cut_reply_a_429_and_a_503_are_retried() {
    let faults: [fn(Answer) -> Answer; 3] = [
        Answer::cut_in_half,
        |_| Answer::new(429, "slow down").header("Retry-After", "0"),
        |_| Answer::new(503, "busy"),
    ];
    for source in SOURCES {
        for fault in faults {
            let (web, count) = source.with_fault(2, fault);
            source.pipe(&web, "").reads(6);
            assert_eq!(count.load(SeqCst), 3, "{}", source.settings);
        }
    }
}

#[test]
fn a_harvest_that_gave_up_changes_nothing_and_goes_on_at_the_next_run() {
    for source in SOURCES {
        let (web, _) = source.with_fault(2, |_| Answer::new(503, format!("no {SECRET}")));
        let pipe = source.pipe(&web, "retries: 1");
        pipe.fails("after 2 tries").says("HTTP 503");
        pipe.reads(6);
    }
}

#[test]
fn a_killed_harvest_goes_on_in_mid_list_and_stores_no_key() {
    for source in SOURCES {
        let (web, count) = source.with_fault(1, Answer::hanging);
        let pipe = source.pipe(&web, "");
        pipe.kill_when(|| count.load(SeqCst) == 1);
        pipe.stores_no_secret();
        let before = web.log.count(source.parts[0]);
        pipe.reads(6);
        // A file is looked at again, but not fetched.
        let looks = usize::from(source.settings.contains("method: http"));
        assert_eq!(web.log.count(source.parts[0]), before + looks, "{}", source.settings);
        assert_eq!(pipe.catalog().len(), 6);
        pipe.stores_no_secret();
    }
}

#[test]
fn an_expired_oauth_token_is_renewed() {
    for source in SOURCES {
        let uses = AtomicUsize::new(0);
        // Each token is good for two calls.
        let web = Web::start(move |asked| {
            let client = BASE64_STANDARD.encode("harvester:pa55%20w%26rd%2F9Zq");
            if asked.path() == "/token"
                && asked.header("authorization") == format!("Basic {client}")
            {
                assert_eq!(asked.body, "grant_type=client_credentials&scope=read%20all");
                uses.store(0, SeqCst);
                json_reply(json!({"access_token": SECRET, "token_type": "Bearer"}))
            } else if asked.header("authorization") == format!("Bearer {SECRET}")
                && uses.fetch_add(1, SeqCst) < 2
            {
                (source.answer)(asked)
            } else {
                Answer::new(401, r#"{"error": "invalid_client"}"#)
            }
        });
        let oauth = "token_url: HOST/token\nscope: read all\nclient_id: harvester\nclient_secret:";
        source.pipe(&web, &format!("{oauth} wrong")).fails("invalid_client); check `token_url`");
        assert_eq!(web.log.count(""), 1);
        let pipe = source.pipe(&web, &format!("{oauth} ${{SECRET}}"));
        pipe.reads(6);
        assert!(web.log.count("POST /token") >= 3);
        pipe.stores_no_secret();
    }
}

#[test]
fn a_refused_token_is_named_and_not_retried() {
    for source in SOURCES {
        let web = Web::start(|asked| Answer::new(401, asked.header("authorization")));
        source.pipe(&web, "token: ${SECRET}").fails("check `token`, which may have expired");
        assert_eq!(web.log.count(""), 1);
    }
}

#[test]
fn connecting_shows_what_a_run_would_take() {
    let shown = ["new or changed files: 3", "records on the first page: 2", "there are more pages"];
    for (source, shown) in SOURCES.into_iter().zip(shown) {
        let pipe = source.pipe(&Web::start(source.answer), "");
        pipe.call(&["validate", "p", "--connect"]).exits(0).says(shown);
    }
}

#[test]
fn credentials_follow_no_link_or_redirect_to_another_server() {
    let other = Web::start(|asked| match (asked.header("authorization"), asked.header("x-key")) {
        ("", "") if asked.path() == "/b.mrc" => file(asked, &many("b", 2)),
        ("", "") => json_reply(json!({"items": json_records(0..2)})),
        _ => Answer::new(500, "credentials came along"),
    });
    let there = other.url.clone();
    let web = Web::start(move |asked| match asked.path() {
        _ if asked.header("authorization").is_empty() => Answer::new(401, ""),
        "/page" => Answer::ok(format!("<html><a href='{there}/b.mrc'>")),
        "/list" => {
            json_reply(json!({"items": json_records(2..4), "next": format!("{there}/more")}))
        }
        path => Answer::new(302, "").header("Location", &format!("{there}{path}")),
    });
    for login in ["token: ${SECRET}", "username: ann\npassword: ${SECRET}"] {
        for (settings, records) in [
            ("method: http\nurl: HOST/page?key=${SECRET}\nfiles: '*.mrc'", 2),
            ("method: http\nurl: HOST/b.mrc?key=${SECRET}", 2),
            ("method: json_api\nurl: HOST/list?key=${SECRET}\nnext: next", 4),
        ] {
            let more = format!("{login}\nheaders: {{X-Key: '${{SECRET}}'}}");
            Source { settings, ..SOURCES[0] }.pipe(&web, &more).reads(records);
        }
    }
    assert_eq!((other.log.count(""), other.log.count("key")), (6, 0));
}
