//! Files on a web server.

use std::sync::{Arc, Mutex};

use jiff::Timestamp;

use super::{
    Pipe, many, marc,
    servers::{
        sources::{MODIFIED, file},
        web::{Answer, Asked, Web},
    },
};
use crate::support::Site;

fn settings(web: &Web, more: &str) -> String {
    format!("method: http\nretry_wait: 0.01\n{}", more.replace("HOST", &web.url))
}

fn pipe(web: &Web, more: &str) -> Pipe {
    Pipe::new(&settings(web, more))
}

/// A server, and the length of each body that it has sent.
fn counting(
    answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
) -> (Web, impl Fn() -> Vec<usize>) {
    let sent = Arc::new(Mutex::new(Vec::new()));
    let lengths = sent.clone();
    let web = Web::start(move |asked| {
        let answer = answer(asked);
        sent.lock().unwrap().push(answer.body.len());
        answer
    });
    (web, move || lengths.lock().unwrap().clone())
}

fn fetches_only_what_has_changed(pipe: Pipe) {
    let (web, sent) = counting(|asked| file(asked, &many("a", if asked.time < 3 { 2 } else { 3 })));
    pipe.set(&settings(&web, "url: HOST/out/M%C3%A4rz.mrc"), "");
    pipe.call(&["run", "p", "--json"]).exits(0);
    pipe.reads(0);
    pipe.reads(3);
    assert_eq!(sent(), [many("a", 2).len(), 0, many("a", 3).len()]);
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("already harvested: 1");
    pipe.call(&["report", "1"]).exits(0).says("März.mrc");
}

#[test]
fn a_file_is_sent_again_only_when_it_has_changed() {
    fetches_only_what_has_changed(Pipe::new(""));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_remembers_a_file_s_version() {
    fetches_only_what_has_changed(Pipe(Site::on_postgres()));
}

#[test]
fn without_a_tag_the_date_or_else_the_content_decides() {
    let (web, sent) = counting(|asked| match (asked.path(), asked.header("if-modified-since")) {
        ("/dated", MODIFIED) => Answer::new(304, ""),
        ("/dated", _) => Answer::ok(marc("1", "One")).header("Last-Modified", MODIFIED),
        _ => Answer::ok(marc("2", if asked.time < 3 { "Two" } else { "Too" }))
            .header("Content-Type", "text/html"),
    });
    let dated = pipe(&web, "url: HOST/dated");
    dated.reads(1);
    dated.reads(0);
    assert_eq!(sent()[1..], [0]);
    let made_anew = pipe(&web, "url: HOST/export.php?all=1");
    [1, 0, 1].into_iter().for_each(|read| made_anew.reads(read));
}

#[test]
fn a_cut_or_killed_download_goes_on_from_its_last_byte() {
    let size = many("a", 500).len();
    let (web, sent) = counting(|asked| match (asked.time, file(asked, &many("a", 500))) {
        (1, answer) => answer.cut_in_half(),
        (2, answer) => answer.hanging(),
        (_, answer) => answer,
    });
    let pipe = pipe(&web, "url: HOST/a.mrc");
    let arrived = size / 2 + (size - size / 2) / 2;
    pipe.kill_when(|| pipe.kept(".part") == [arrived as u64]);
    pipe.reads(500);
    assert_eq!((sent()[1], sent()[3]), (size - size / 2, size - arrived));
}

#[test]
fn parts_of_two_versions_are_never_joined() {
    for obeys_if_range in [true, false] {
        let web = Web::start(move |asked| match (asked.time, many("new", 500)) {
            (1, _) => file(asked, &many("a", 500)).cut_in_half(),
            (2, new) if !obeys_if_range => {
                let start = many("a", 500).len() / 2;
                let range = format!("bytes {start}-{}/{}", new.len() - 1, new.len());
                Answer::new(206, &new[start..])
                    .header("Content-Range", &range)
                    .header("ETag", "\"new\"")
            }
            (_, new) => file(asked, &new),
        });
        let pipe = pipe(&web, "url: HOST/a.mrc");
        pipe.warns("waits for the next run");
        pipe.reads(500);
        assert!(pipe.catalog().iter().all(|line| line.starts_with("new")));
    }
}

#[test]
fn a_page_s_links_are_taken_if_they_match() {
    let web = Web::start(|asked| match asked.path() {
        "/out" => Answer::new(301, "").header("Location", "/out/"),
        "/out/" => Answer::ok(
            "<!DOCTYPE html><a href='../'>up</a><A HREF=a.MRC#top>a</A><a href='a.MRC'>again</a>\
             <a href='/get.php?id=1&amp;file=b.mrc'>b</a><a href='notes.pdf'></a><a href='gone.mrc'></a>\
             <a href='2025/c.mrc'></a><a href='2026/c.mrc'></a><a href='mailto:a@b.mrc'></a>",
        ),
        "/out/gone.mrc" => Answer::new(404, ""),
        path => file(asked, &marc(path, "Atlas")),
    });
    let pipe = pipe(&web, "url: HOST/out\nfiles: '*.mrc'");
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("out/2025/c.mrc").says("b.mrc");
    pipe.warns("a listed file is not there");
    let ids = ["/get.php", "/out/2025/c.mrc", "/out/2026/c.mrc", "/out/a.MRC"];
    assert_eq!(pipe.catalog(), ids.map(|id| format!("{id} Atlas")));
    pipe.reads(0);
    assert_eq!(web.log.count("notes.pdf"), 0);
}

#[test]
fn a_login_page_or_a_missing_file_is_an_error() {
    let web = Web::start(|asked| match asked.path() {
        "/login" => Answer::ok("\r\n<html><form><input type=password></form></html>"),
        "/page" => Answer::ok("<html><a href=a.mrc>"),
        "/gone.mrc" => Answer::new(404, ""),
        _ => Answer::new(302, "").header("Location", "/login"),
    });
    pipe(&web, "url: HOST/a.mrc").fails("a.mrc is a web page, perhaps a login page");
    pipe(&web, "url: HOST/page\nfiles: '*.mrc'").fails("a.mrc is a web page");
    pipe(&web, "url: HOST/out/\nfiles: '*.mrc'").fails("may be a login page");
    pipe(&web, "url: HOST/gone.mrc").fails("the server has no gone.mrc");
}

#[test]
fn dates_in_the_address_bring_each_day_s_file_in_order() {
    let day = |ago: i64| {
        (Timestamp::now() - jiff::SignedDuration::from_hours(24 * ago))
            .strftime("%d%m%Y")
            .to_string()
    };
    let days = [40, 20, 3, 1].map(|ago| (format!("/{}/new.mrc", day(ago)), ago));
    let web = Web::start(move |asked| match days.iter().find(|(path, _)| path == asked.path()) {
        // This one is posted late.
        Some((_, 1)) if asked.time == 1 => Answer::new(404, ""),
        Some((_, ago)) => file(asked, &marc("1", &format!("From {ago} days ago"))),
        None => Answer::new(404, ""),
    });
    let pipe = pipe(&web, "url: HOST/{date:%d%m%Y}/new.mrc");
    pipe.reads(2);
    assert_eq!(pipe.catalog(), ["1 From 3 days ago"]);
    pipe.reads(1);
    pipe.reads(0);
    assert_eq!(pipe.catalog(), ["1 From 1 days ago"]);
    pipe.set(&settings(&web, "url: HOST/{date}/renamed.mrc"), "");
    pipe.warns("no file was found");
}

#[test]
fn a_reload_of_dated_files_removes_nothing_that_older_ones_brought() {
    let old = format!(
        "/{}.mrc",
        (Timestamp::now() - jiff::SignedDuration::from_hours(72)).strftime("%F")
    );
    let web =
        Web::start(move |asked| file(asked, &many("a", if asked.path() == old { 9 } else { 8 })));
    let pipe = pipe(&web, "url: HOST/{date}.mrc\noverlap: 5d");
    pipe.call(&["run", "p"]).exits(0);
    pipe.set(&settings(&web, "url: HOST/{date}.mrc\noverlap: 1d"), "");
    pipe.holds_deletions();
}

#[test]
fn since_in_the_address_is_the_time_of_the_last_run() {
    let web = Web::start(|asked| Answer::ok(marc(&asked.argument("after"), "Atlas")));
    let pipe = pipe(&web, "url: HOST/export?after={since:%s}");
    let start = Timestamp::now().as_second();
    pipe.reads(1);
    pipe.reads(1);
    let asked = Vec::from_iter(
        pipe.catalog().iter().map(|it| it.replace(" Atlas", "").parse::<i64>().unwrap()),
    );
    assert_eq!(asked[0], 0);
    assert!((start..=Timestamp::now().as_second()).contains(&(asked[1] + 300)), "{asked:?}");
}

#[test]
fn a_skipped_file_is_not_sent_again_until_it_changes() {
    let (web, sent) = counting(|asked| match asked.time {
        ..4 => file(asked, b"%PDF-1.7"),
        _ => file(asked, &many("a", 2)),
    });
    let pipe = pipe(&web, "url: HOST/a.mrc");
    pipe.call(&["run", "p"]).exits(1).says("--skip-file a.mrc");
    pipe.call(&["resume", "1", "--skip-file", "a.mrc"]).exits(0);
    pipe.reads(0);
    pipe.call(&["run", "p", "--from", "2020-01-01"]).exits(0);
    pipe.reads(2);
    assert_eq!(sent()[..3], [8, 0, 0]);
}
