//! Look-ups in a web service, which is a small server of the test's own.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use serde_json::json;

use super::{book, exported};
use crate::support::Site;

/// Knows a summary for each key that doesn't start with `x`.
#[derive(Clone)]
struct Service {
    port: u16,
    /// The head of each request.
    calls: Arc<Mutex<Vec<String>>>,
    is_down: Arc<AtomicBool>,
}

impl Service {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let service = Self {
            port: listener.local_addr().unwrap().port(),
            calls: Arc::default(),
            is_down: Arc::default(),
        };
        let serving = service.clone();
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                let (status, body) = serving.answer(&head);
                serving.calls.lock().unwrap().push(head);
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                    body.len()
                );
            }
        });
        service
    }

    fn answer(&self, head: &str) -> (u16, String) {
        let target = head.split(' ').nth(1).unwrap();
        let summary = |key: &str| {
            (!key.starts_with('x')).then(|| json!({"id": key, "summary": format!("About {key}")}))
        };
        match (target.strip_prefix("/books?ids="), target.strip_prefix("/book/")) {
            _ if self.is_down.load(Ordering::SeqCst) => (500, format!("failed: {head}")),
            (Some(keys), _) => (
                200,
                json!({"books": Vec::from_iter(keys.split(',').filter_map(summary))}).to_string(),
            ),
            (_, key) => {
                key.and_then(summary).map_or((404, "no".into()), |book| (200, book.to_string()))
            }
        }
    }

    fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    fn configure(&self, site: &Site, path: &str, more: &str) {
        let service = format!(
            "url: 'http://127.0.0.1:{}{path}', headers: {{X-Key: sesame77}}, retries: 0, {more}",
            self.port
        );
        let matching = if path.contains("{keys}") { "match: id," } else { "" };
        site.pipe("north", "enrichment: web");
        site.write("enrichment/web.yaml", format!("steps:\n  - lookup: {{key: 024$a, {matching} add: {{display.lds01: summary}}, service: {{{service}}}}}"));
    }
}

fn deliver(site: &Site, file: &str, keys: &[impl AsRef<str>]) {
    let books = keys.iter().enumerate().map(|(at, key)| {
        book(&format!("{file}{at:03}"), &format!(r"024 8\$a{}|245 00$aT", key.as_ref()))
    });
    site.write(&format!("in/north/{file}.mrk"), String::from_iter(books));
}

const RENORMALIZE: [&str; 4] = ["run", "north", "--type", "no_harvest"];

fn asks_in_batches_and_once(site: Site) {
    let service = Service::start();
    service.configure(&site, "/books?ids={keys}", "record_path: books, batch: 40");
    deliver(
        &site,
        "a",
        &Vec::from_iter(
            (0..120).map(|number| format!("{}{number}", if number < 80 { "k" } else { "x" })),
        ),
    );
    site.bibpipe(&["run", "north"]).exits(0).says("not found (40 times)");
    let calls = service.take_calls();
    assert!((3..=6).contains(&calls.len()) && calls[0].contains("sesame77"), "{calls:?}");
    assert_eq!(exported(&site, "display.lds01")[79..81], ["About k79", ""]);
    site.bibpipe(&RENORMALIZE).exits(0);
    assert_eq!(service.take_calls(), [""; 0]);
    service.configure(&site, "/books?ids={keys}", "record_path: books, batch: 40, cache: 0");
    site.bibpipe(&RENORMALIZE).exits(0);
    assert!(!service.take_calls().is_empty());
}

#[test]
fn keys_are_asked_in_batches_and_only_once_in_their_lifetime() {
    asks_in_batches_and_once(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_cache_works_on_postgres() {
    asks_in_batches_and_once(Site::on_postgres());
}

#[test]
fn a_service_that_is_down_leaves_old_answers_or_fails_the_record() {
    let (site, service) = (Site::new(), Service::start());
    service.configure(&site, "/books?ids={keys}", "record_path: books, cache: 0");
    deliver(&site, "a", &["k1"]);
    site.run("north");
    service.is_down.store(true, Ordering::SeqCst);
    deliver(&site, "b", &["k1", "k2"]);
    let output = site
        .bibpipe(&["run", "north"])
        .exits(0)
        .says("an old answer was used")
        .says("nothing was added");
    assert!(!format!("{output:?}").contains("sesame77"), "{output:?}");
    assert_eq!(exported(&site, "display.lds01"), ["About k1", "About k1", ""]);

    service.configure(&site, "/books?ids={keys}", "record_path: books, when_down: fail");
    deliver(&site, "c", &["k1", "k3"]);
    assert_eq!(site.run("north")["failed"], 1);
    service.is_down.store(false, Ordering::SeqCst);
    site.bibpipe(&["retry", "north"]).exits(0);
    assert_eq!(exported(&site, "display.lds01")[3..], ["About k1", "About k3"]);
}

#[test]
fn a_single_key_stays_text_in_the_url() {
    let (site, service) = (Site::new(), Service::start());
    service.configure(&site, "/book/{key}", "");
    deliver(&site, "a", &["a/b?c d", "x1", ".."]);
    site.run("north");
    assert_eq!(exported(&site, "display.lds01"), ["About a%2Fb%3Fc%20d", "", "About %20.."]);
}
