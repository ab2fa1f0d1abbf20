//! JSON interfaces: each way of paging, and the examples.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{
    Pipe, SECRET,
    servers::{
        sources::{json_page, json_records, json_reply},
        web::{Answer, Asked, Web},
    },
    settings::example,
};

fn pipe(web: &Web, more: &str) -> Pipe {
    let pipe = Pipe::new("");
    let settings =
        format!("method: json_api\nretry_wait: 0.01\n{}", more.replace("HOST", &web.url));
    pipe.set(&settings, "record_path: items");
    pipe
}

/// Two of five records.
fn from(start: usize) -> Value {
    json_records(start.min(5)..5.min(start + 2))
}

fn number(asked: &Asked, name: &str) -> usize {
    asked.argument(name).parse().unwrap_or(0)
}

#[test]
fn each_way_of_paging_brings_all_records() {
    let web = Web::start(|asked| match (asked.path(), number(asked, "n")) {
        ("/offset", n) => json_reply(json!({"items": from(n)})),
        ("/page", n @ 1..4) => json_reply(json!({"items": from(2 * n - 2), "total": "5"})),
        ("/page", _) => Answer::new(404, "no such page"),
        ("/zero", n) => json_reply(json!({"items": from(2 * n)})),
        ("/header", n @ 4..) => json_reply(json!({"items": from(n)})),
        ("/header", n) => json_reply(json!({"items": from(n)}))
            .header("Link", &format!("</x>; rel=\"prev\", <?n={}>; rel=\"next\"", n + 2)),
        // Its links leave the key out, and its second page is empty.
        ("/keyed", n) if asked.argument("key") == SECRET => json_reply(match n {
            0 => json!({"items": from(0), "next": "/keyed?n=1"}),
            1 => json!({"items": [], "next": "/keyed?n=2"}),
            _ => json!({"items": json_records(2..5), "next": null}),
        }),
        _ => {
            let at = asked.argument("c[at]").trim_start_matches("a+b=").parse().unwrap_or(0);
            json_reply(
                json!({"items": from(at), "meta": {"cursor": (at < 4).then(|| format!("a+b={}", at + 2))}}),
            )
        }
    });
    for settings in [
        "url: HOST/offset\noffset_parameter: n",
        "url: HOST/page\npage_parameter: n\ntotal: total",
        "url: HOST/zero?n=0\npage_parameter: n",
        "url: HOST/header",
        "url: HOST/keyed?key=${KEY}\nnext: next",
        "url: HOST/cursor?c[at]=*\nnext: meta.cursor\ncursor_parameter: c[at]",
    ] {
        let run = pipe(&web, settings);
        let output = run.prepare(&["run", "p"]).env("KEY", "pa55%20w%26rd%2F9Zq").output().unwrap();
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            said.contains("5 read: 5 added") && !said.contains("incomplete"),
            "{settings}: {said}"
        );
    }
}

#[test]
fn the_pipe_s_condition_deletes() {
    let web = Web::start(|asked| match asked.time {
        1 => json_reply(json!([{"id": "a", "title": "Silt"}, {"id": "b", "title": "Mud"}])),
        _ => json_reply(json!([{"id": "a", "gone": true}])),
    });
    let pipe = Pipe::new("");
    pipe.write(
        "normalization-rules/own.yaml",
        "reads: json\nrecord_id: id\nfields: {display.title: title}",
    );
    pipe.set(
        &format!("method: json_api\nurl: {}", web.url),
        "normalization: own\ndelete_when: {gone: true}",
    );
    pipe.reads(2);
    assert_eq!(pipe.counts(&[])["deleted"], 1);
    assert_eq!(pipe.catalog(), ["b Mud"]);
}

#[test]
fn wrong_paths_are_named_with_a_likely_fix() {
    let web = Web::start(|asked| match asked.path() {
        "/deeper" => json_reply(json!({"result": {"facets": [], "docs": from(0)}})),
        "/error" => json_reply(json!({"error": "quota used up"})),
        "/cursor" => json_reply(json!({"items": from(0), "next": "AoE"})),
        "/login" => Answer::ok("<html>Sign in</html>"),
        _ => json_page(asked, 5),
    });
    pipe(&web, "url: HOST/deeper").fails("try `record_path: result.docs`");
    pipe(&web, "url: HOST/error").fails("quota used up");
    pipe(&web, "url: HOST/login").fails("is not JSON");
    pipe(&web, "url: HOST/cursor\nnext: next").fails("add `cursor_parameter`");
    pipe(&web, "url: HOST/list\ntotal: count").fails("check `total`");
    pipe(&web, "url: HOST/list\nnext: links.next").warns("try `next: next`");
}

#[test]
fn a_list_that_ends_short_lets_no_reload_remove_records() {
    type LastPage = fn(&Asked) -> Answer;
    let cases: [(&str, LastPage); 4] = [
        ("next: next", |_| Answer::new(400, "result window is too large")),
        ("next: next\ntotal: total", |_| json_reply(json!({"items": [], "total": 5}))),
        ("offset_parameter: at", |_| Answer::new(400, "result window is too large")),
        ("offset_parameter: at", |_| json_reply(json!({"items": from(2)}))),
    ];
    for (paging, last_page) in cases {
        let runs = AtomicUsize::new(0);
        let web = Web::start(move |asked| match number(asked, "at") {
            4 if runs.fetch_add(1, SeqCst) > 0 => last_page(asked),
            _ => json_page(asked, 5),
        });
        let pipe = pipe(&web, &format!("url: HOST/list\n{paging}"));
        pipe.reads(5);
        pipe.warns("the list may be incomplete");
        pipe.holds_deletions();
    }
}

#[test]
fn a_list_of_just_ten_thousand_is_doubted() {
    let items = json_records(0..10_000);
    let web = Web::start(move |_| json_reply(json!({"items": items, "total": 10_000})));
    let pipe = pipe(&web, "url: HOST/list\ntotal: total");
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("that is where many servers stop");
}

#[test]
fn an_expired_link_starts_the_list_again() {
    let web = Web::start(|asked| match (number(asked, "at"), asked.time) {
        (4, 1) => Answer::new(410, "the cursor has expired"),
        _ => json_page(asked, 5),
    });
    pipe(&web, "url: HOST/list\nnext: next").reads(5);
    assert_eq!(web.log.count("at=2"), 2);
}

#[test]
fn a_cursor_that_moves_on_after_a_cut_reply_starts_the_list_again() {
    let place = AtomicUsize::new(0);
    let web = Web::start(move |asked| {
        if asked.argument("cursor") == "*" {
            place.store(0, SeqCst);
        }
        let answer = json_reply(json!({"items": from(place.fetch_add(2, SeqCst)), "next": "same"}));
        if (asked.argument("cursor").as_str(), asked.time) == ("same", 1) {
            answer.cut_in_half()
        } else {
            answer
        }
    });
    pipe(&web, "url: HOST/list?cursor=*\nnext: next\ncursor_parameter: cursor").reads(5);
}

/// An example pipe, pointed at a server whose clock stands at noon on 31 March 2020.
fn example_pipe(name: &str, host: &str, answer: fn(&Asked) -> Value) -> (Pipe, Web) {
    let web = Web::start(move |asked| {
        json_reply(answer(asked)).header("Date", "Tue, 31 Mar 2020 12:00:00 GMT")
    });
    let (pipe, text) = (Pipe::new(""), example(name));
    assert!(text.contains(host));
    pipe.write("pipes/p.yaml", text.replace(host, &web.url));
    (pipe, web)
}

#[test]
fn the_crossref_example_loads_works() {
    let (pipe, web) = example_pipe("crossref.yaml", "https://api.crossref.org", |asked| {
        let work = |doi: &str, title: &str| {
            json!({"DOI": doi, "type": "journal-article", "title": [title], "publisher": "Heron",
                "author": [{"given": "Alma", "family": "Reed", "sequence": "first"}],
                "issued": {"date-parts": [[2019, 3]]}, "URL": format!("https://doi.org/{doi}")})
        };
        let items = match (asked.argument("cursor").as_str(), asked.time) {
            ("*", _) => vec![work("10.5555/A", "Silt")],
            ("Dn+F==", 1) => vec![work("10.5555/b", "Mud")],
            _ => vec![],
        };
        json!({"status": "ok", "message-type": "work-list", "message": {"facets": {},
            "next-cursor": "Dn+F==", "total-results": 2, "items": items, "items-per-page": 500}})
    });
    pipe.reads(2);
    assert_eq!(pipe.catalog(), ["10.5555/a Silt", "10.5555/b Mud"]);
    assert_eq!(pipe.export()[0]["pnx"]["facets"]["creationdate"], json!(["2019"]));
    pipe.reads(2);
    assert_eq!(web.log.count("from-index-date:2020-03-30"), 3);
}

#[test]
fn the_datacite_example_loads_dois_and_deletes_a_withdrawn_one() {
    let (pipe, _web) = example_pipe("datacite_api.yaml", "https://api.datacite.org", |asked| {
        let doi = |doi: &str, title: &str, state: &str| {
            json!({"id": doi, "type": "dois", "attributes": {"doi": doi, "state": state,
                "titles": [{"title": title}], "creators": [{"name": "Reed, Alma"}],
                "publicationYear": 2019, "types": {"resourceTypeGeneral": "Dataset"}}})
        };
        let next =
            format!("http://{}/dois?page%5Bcursor%5D=MTU&page%5Bsize%5D=500", asked.header("host"));
        if asked.argument("query").starts_with("updated:[2020-03-31T") {
            json!({"data": [doi("10.5555/a", "Silt", "registered")], "meta": {"total": 1}, "links": {}})
        } else if asked.argument("page[cursor]") == "1" {
            json!({"data": [doi("10.5555/a", "Silt", "findable")], "meta": {"total": 2}, "links": {"next": next}})
        } else {
            json!({"data": [doi("10.5555/b", "Mud", "findable")], "meta": {"total": 2}, "links": {}})
        }
    });
    pipe.reads(2);
    assert_eq!(pipe.counts(&[])["deleted"], 1);
    assert_eq!(pipe.catalog(), ["10.5555/b Mud"]);
}

#[test]
fn the_inveniordm_example_keeps_the_latest_version_of_each_record() {
    let (pipe, _web) = example_pipe("inveniordm.yaml", "https://data.library.example", |asked| {
        assert_eq!(asked.header("accept"), "application/vnd.inveniordm.v1+json");
        let hits = |id: &str, parent: &str, title: &str, total: usize| {
            json!({"total": total, "hits": [{"id": id, "parent": {"id": parent},
                "access": {"record": "public", "files": "public"},
                "metadata": {"title": title, "resource_type": {"id": "dataset"}}}]})
        };
        let next =
            format!("http://{}/api/records?page=2&size=25&sort=oldest", asked.header("host"));
        if asked.argument("q").starts_with("updated:[2020-03-31 ") {
            json!({"hits": hits("a-2", "a", "Silt, revised", 1), "links": {}})
        } else if asked.argument("page") == "2" {
            json!({"hits": hits("b-1", "b", "Mud", 2), "links": {}, "sortBy": "oldest"})
        } else {
            json!({"hits": hits("a-1", "a", "Silt", 2), "links": {"next": next}, "sortBy": "oldest"})
        }
    });
    pipe.reads(2);
    pipe.reads(1);
    assert_eq!(pipe.catalog(), ["a Silt, revised", "b Mud"]);
}
