//! Reads the same figures from the pages, the API, the metrics and `status`.

use serde_json::Value;

use super::{client::captured, *};

pub fn books(ids: std::ops::Range<usize>) -> String {
    ids.map(|id| book(&id.to_string(), &format!("Atlas {id}"), "")).collect()
}

pub fn failing(titles: std::ops::Range<usize>) -> String {
    titles.map(|title| nameless(&format!("Lost {title}"))).collect()
}

pub fn deletion(id: &str) -> String {
    book(id, "Gone", "").replace("00000nam", "00000dam")
}

/// Short, as every command compiles them.
pub const SHORT_RULES: &str = "record_id: 001\nfields:\n  display.title: 245$a\n";

/// Pipe `north`, which has loaded ten books in run 1, four at a time.
pub fn north(site: Site, settings: &str) -> Site {
    let site = site.with_batches_of(4);
    site.write("normalization-rules/marc21.yaml", SHORT_RULES);
    site.pipe("north", settings);
    site.write("in/north/1.mrk", books(0..10));
    site.run("north");
    site
}

/// Runs a command that is killed if it passes the point, and says whether it was.
pub fn killed_at(site: &Site, line: &str, point: &str) -> bool {
    let mut command = site.command(&Vec::from_iter(line.split(' ')));
    command.env("BIBPIPE_TEST_CRASH_AT", point).output().unwrap().status.code().is_none()
}

#[track_caller]
pub fn api(client: &Client, path: &str) -> Value {
    serde_json::from_str(&client.get(path).is(200).body).unwrap()
}

#[track_caller]
fn number(pattern: &str, text: &str) -> u64 {
    let found = captured(pattern, text).unwrap_or_else(|| panic!("{pattern} in {text}"));
    found.replace(',', "").parse().unwrap()
}

/// One of the large figures at the top of a page.
#[track_caller]
pub fn figure(page: &str, label: &str) -> u64 {
    number(&format!("<dt>{label}</dt><dd>([0-9,]+)<"), page)
}

/// The first cell with this label.
#[track_caller]
pub fn cell(rows: &str, label: &str) -> u64 {
    number(&format!("data-label=\"{label}\">(?:<a [^>]*>)?([0-9,]+)<"), rows)
}

#[track_caller]
pub fn metric(metrics: &str, name: &str) -> u64 {
    number(&format!("(?m)^bibpipe_{} ([0-9]+)$", regex::escape(name)), metrics)
}

/// A run's row in its pipe's history, and all that follows it.
#[track_caller]
pub fn history_row(page: &str, run: u64) -> &str {
    page.split_once(&format!("<th scope=\"row\"><a href=\"/runs/{run}\">")).expect(page).1
}

/// What needs attention about the site's first pipe, each as `KIND` or `KIND RUN`, once it is seen
/// that every view agrees on it.
#[track_caller]
pub fn attention(site: &Site, client: &Client) -> Vec<String> {
    let status = site.line("status --json").exits(0).json();
    let (pipe, served) = (&status["pipes"][0], api(client, "/api/status"));
    assert_eq!(pipe["attention"], served["pipes"][0]["attention"]);
    assert_eq!(status["sources"], served["sources"]);
    let (name, open) = (pipe["pipe"].as_str().unwrap(), pipe["attention"].as_array().unwrap());
    let [list, page, metrics] =
        ["/", &format!("/pipes/{name}"), "/metrics"].map(|path| client.get(path).is(200).body);
    let pipes = status["pipes"].as_array().unwrap().iter();
    let in_trouble = pipes.filter(|pipe| pipe["attention"][0].is_object()).count();
    assert_eq!(figure(&list, "Need attention"), in_trouble as u64);
    let flag = metric(&metrics, &format!("pipe_needs_attention{{pipe=\"{name}\"}}"));
    assert_eq!(flag == 1, !open.is_empty());
    let badge = captured(r#"<dt>State</dt><dd><span class="badge (\w+)"#, &page).unwrap();
    assert_eq!(["bad", "warning"].contains(&badge.as_str()), !open.is_empty(), "{page}");
    let describe = |attention: &Value| {
        let kind = attention["kind"].as_str().unwrap();
        assert!(
            metric(&metrics, &format!("pipe_attention{{pipe=\"{name}\",kind=\"{kind}\"}}")) > 0
        );
        let Some(run) = attention["run"].as_u64() else { return kind.to_owned() };
        assert!(page.contains(&format!("See run {run}<")), "{page}");
        format!("{kind} {run}")
    };
    open.iter().map(describe).collect()
}
