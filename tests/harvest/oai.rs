//! OAI-PMH with a server that behaves: what is asked for, and where the next run starts.

use std::{
    process::Command,
    sync::{Arc, Mutex},
    time::Instant,
};

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{
    Pipe, SECRET,
    servers::{
        Log,
        repository::*,
        web::{Answer, Web},
    },
    wait_until,
};

/// The `from` of the last request for a first page.
fn last_from(log: &Log) -> String {
    let last = log.with("metadataPrefix").pop().unwrap().replace("%3A", ":");
    last.split('&').find_map(|argument| argument.strip_prefix("from=")).unwrap_or("").into()
}

#[test]
fn the_next_run_starts_at_the_first_pages_date() {
    let web = repository(|asked| match (asked.argument("from").as_str(), page_number(asked)) {
        ("", 1) => page(asked),
        ("", _) => Answer::ok(String::from_utf8(page(asked).body).unwrap().replace("T12", "T18")),
        (_, _) if asked.time == 1 => list(&(record(1, "2026-03-11", "New") + &deleted(2)), ""),
        _ => error("noRecordsMatch"),
    });
    let pipe = pipe(&web, "");
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("records on the first page: 3");
    pipe.counts(&["--dry-run"]);
    pipe.reads(12);
    assert_eq!(
        web.log.with("metadataPrefix"),
        ["GET /oai?verb=ListRecords&metadataPrefix=marc21"; 4]
    );
    assert_eq!(web.log.with("Token=4")[0], "GET /oai?verb=ListRecords&resumptionToken=4");
    let counts = pipe.counts(&[]);
    assert_eq!((&counts["updated"], &counts["deleted"]), (&1.into(), &1.into()));
    assert_eq!(last_from(&web.log), "2026-03-10T11:55:00Z");
    pipe.reads(0);
}

#[test]
fn dates_and_sets_decide_what_is_asked_for() {
    let web = repository(|asked| match asked.argument("from").as_str() {
        "2026-06-01T00:00:00Z" => Answer::ok(reply("<ListRecords/>").replace("03-10", "07-01")),
        _ => list(&records(1..=2), ""),
    });
    let pipe = pipe(&web, "");
    let asks = |more: &str, options: &[&str], expected: &str| {
        pipe.set(&settings(&web, more), "");
        pipe.counts(options);
        assert_eq!(last_from(&web.log), expected, "{more} {options:?}");
    };
    asks("from: 2020-01-31 14:30", &[], "2020-01-31T14:30:00Z");
    asks("from: 2020-01-31\noverlap: 2 days", &[], "2026-03-08T12:00:00Z");
    asks("from: 2020-01-31\nstatic_date: yes", &[], "2020-01-31T00:00:00Z");
    asks("from: 2020-01-31", &["--type", "delete_and_reload"], "");
    asks("", &["--from", "2026-06-01"], "2026-06-01T00:00:00Z");
    asks("overlap: 0", &[], FIRST_DATE);
    asks("set: 'maps:old'", &[], "");
    assert!(web.log.with("ListRecords").pop().unwrap().ends_with("&set=maps%3Aold"));
}

#[test]
fn a_server_of_whole_days_gets_no_times() {
    for granularity in ["YYYY-MM-DD", "YYYY-MM-DDThh:mm:ssZ"] {
        let web = Web::start(move |asked| match asked.argument("verb").as_str() {
            "Identify" => Answer::ok(reply(&format!("<granularity>{granularity}</granularity>"))),
            _ if asked.argument("from").len() > 10 => Answer::new(400, error("badArgument").body),
            _ => list(&records(1..=2), ""),
        });
        pipe(&web, "from: 2026-01-31 14:30").reads(2);
        assert_eq!(last_from(&web.log), "2026-01-31");
    }
}

#[test]
fn a_token_is_encoded_once() {
    for (written, setting, sent) in [
        ("\n a+b&amp;c=d%/:# e\n", "", "a%2Bb%26c%3Dd%25%2F%3A%23%20e"),
        ("a%2Fb:c", "encode_resumption_token: false", "a%2Fb:c"),
    ] {
        let web = repository(move |asked| match asked.target.split_once("resumptionToken=") {
            None => list(&records(1..=1), &token(written)),
            Some((_, came)) if came == sent => {
                list(&records(2..=2), "<resumptionToken cursor='1'/>")
            }
            Some(_) => error("badResumptionToken"),
        });
        pipe(&web, setting).reads(2);
    }
}

#[test]
fn a_wrong_set_or_format_is_named_with_those_available() {
    let web = repository(|asked| match asked.argument("metadataPrefix").as_str() {
        "marc21" => error("noRecordsMatch"),
        _ => error("cannotDisseminateFormat"),
    });
    let pipe = pipe(&web, "set: boks");
    for _ in 0..2 {
        pipe.warns("no such set").says("\"boks\"").says("did you mean \"books\"");
    }
    pipe.set(&settings(&web, "set: maps"), "");
    pipe.warns("found no records").says("books, maps:old").says("available formats: marc21");
    pipe.set(&settings(&web, "").replace("marc21", "marcxml"), "");
    pipe.fails("\"marcxml\"").says("available formats: marc21");
}

#[test]
fn a_record_goes_only_when_it_has_left_all_sets() {
    let web = repository(|asked| {
        let [set, from, id] = ["set", "from", "identifier"].map(|name| asked.argument(name));
        let got = |record: &str| Answer::ok(reply(&format!("<GetRecord>{record}</GetRecord>")));
        match (set.as_str(), from.is_empty(), id.as_str()) {
            (_, _, "2") => {
                got(&records(2..=2).replace("</header>", "<setSpec>maps:old</setSpec></header>"))
            }
            (_, _, "1") => got(&deleted(1)),
            ("books", true, _) => list(&records(1..=2), ""),
            ("maps", true, _) => list(&records(2..=3), ""),
            ("books", false, _) => list(&(deleted(1) + &deleted(2)), ""),
            _ => error("noRecordsMatch"),
        }
    });
    let pipe = pipe(&web, "set: [books, maps]");
    assert_eq!(pipe.counts(&[])["added"], 3);
    pipe.reads(1);
    assert_eq!(pipe.catalog(), ["2 Atlas 2", "3 Atlas 3"]);
}

#[test]
fn credentials_reach_their_own_server_and_nothing_else() {
    let other = repository(|asked| {
        let is_clean = asked.header("authorization").is_empty() && asked.header("x-key").is_empty();
        if is_clean { list(&records(2..=2), "") } else { Answer::new(400, "leaked") }
    });
    let elsewhere = format!("{}/oai?verb=ListRecords&resumptionToken=2", other.url);
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("ann:{SECRET}")));
    let web = repository(move |asked| match (asked.path(), page_number(asked)) {
        _ if asked.header("authorization") != basic => Answer::new(401, SECRET),
        _ if asked.header("x-key") != SECRET => Answer::new(400, asked.header("x-key")),
        _ if asked.argument("apikey") != "pa55rd/9Zq" => Answer::new(404, asked.target.clone()),
        ("/oai", _) => Answer::new(301, "").header("Location", "/moved"),
        (_, 1) => {
            let page = String::from_utf8(list(&records(1..=1), &token(2)).body).unwrap();
            Answer::ok(page.replace("<request>x", "<request>/oai?apikey=pa55rd/9Zq"))
        }
        _ => Answer::new(302, "").header("Location", &elsewhere),
    });
    let right = settings(&web, "username: ann\npassword: ${SECRET}\nheaders: {X-Key: '${SECRET}'}")
        .replace("/oai", "/oai?verb=Identify&apikey=pa55rd/9Zq");
    let pipe = Pipe::new(&right.replace("ann", "bob"));
    pipe.fails("check `username` and `password`");
    assert_eq!(web.log.count(""), 1);
    pipe.set(&right.replace("'${", "'x${"), "");
    pipe.fails("HTTP 400");
    pipe.set(&right.replace("apikey=", "apikey=x"), "");
    pipe.fails("HTTP 404");
    pipe.set(&right, "");
    pipe.reads(2);
    for command in
        [&["status"][..], &["runs", "--json"], &["report", "3"], &["validate", "--connect"]]
    {
        pipe.call(command).exits(0);
    }
    pipe.stores_no_secret();
}

#[test]
fn a_proxy_carries_the_requests() {
    let web = repository(page);
    let wanted = web.url.replace("http://", "");
    // The tunnel ends in the proxy itself, which then answers as the repository would.
    let proxy = Web::start(move |asked| match asked.method.as_str() {
        "CONNECT" => Answer::new(if asked.target == wanted { 200 } else { 403 }, ""),
        _ => page(asked),
    });
    pipe(&web, &format!("proxy: {}", proxy.url)).reads(12);
    assert_eq!((web.log.count(""), proxy.log.count("ListRecords")), (0, 4));
}

fn hanging_at_third_page() -> Web {
    repository(|asked| match (page_number(asked), asked.time) {
        (3, 1) => page(asked).hanging(),
        _ => page(asked),
    })
}

#[test]
fn a_stopped_run_goes_on_from_its_last_page() {
    let web = hanging_at_third_page();
    let pipe = pipe(&web, "");
    let mut run = pipe.start();
    wait_until(|| web.log.count("Token=3") == 1);
    assert!(Command::new("kill").arg(run.id().to_string()).status().unwrap().success());
    assert_eq!(run.wait().unwrap().code(), Some(1));
    pipe.reads(12);
    assert_eq!(web.log.count("ListRecords"), 5);
}

#[test]
fn a_killed_run_fetches_no_finished_page_again() {
    let web = hanging_at_third_page();
    let pipe = pipe(&web, "");
    pipe.kill_when(|| web.log.count("Token=3") == 1);
    pipe.reads(12);
    assert_eq!(web.log.count("ListRecords"), 5);
    pipe.counts(&[]);
    assert_eq!(last_from(&web.log), "2026-03-10T11:55:00Z");
}

#[test]
fn pages_keep_to_the_pace_that_is_set() {
    let times = Arc::new(Mutex::new(Vec::new()));
    let noted = times.clone();
    let web = repository(move |asked| {
        noted.lock().unwrap().push(Instant::now());
        page(asked)
    });
    pipe(&web, "pause: 200ms").reads(12);
    assert!(times.lock().unwrap().windows(2).all(|two| (two[1] - two[0]).as_millis() >= 200));
}
