//! What a harvest writes to standard error. `Pipe::call` fails if the secret shows there.

use serde_json::Value;

use super::{
    Pipe, SECRET,
    library_systems::{sierra, sierra_settings},
    many,
    servers::{
        ftp::{Act, Ftp},
        repository::*,
        web::{Answer, Web},
    },
};

/// Fails twice at the second page, and repeats the request's secrets in its error.
fn flaky_repository() -> Web {
    repository(|asked| match (page_number(asked), asked.time) {
        (2, ..=2) => {
            let (login, key) = (asked.header("authorization"), asked.header("x-key"));
            Answer::new(502, format!("no route for {} {login} {key}", asked.target))
        }
        _ => page(asked),
    })
}

fn verbose_log(pipe: &Pipe) -> Vec<Value> {
    let output = pipe.call(&["run", "p", "--json", "-v"]).exits(0);
    output.stderr.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

fn count(log: &[Value], start: &str) -> usize {
    log.iter().filter(|line| line["event"].as_str().unwrap().starts_with(start)).count()
}

#[test]
fn each_retry_is_one_sentence_and_nothing_else_is_logged() {
    let web = flaky_repository();
    let output = pipe(&web, "").call(&["run", "p", "--json"]).exits(0);
    let lines = Vec::from_iter(output.stderr.lines());
    assert_eq!(lines.len(), 2, "{lines:?}");
    for (line, (wait, number)) in lines.iter().zip([("0.01s", 1), ("0.02s", 2)]) {
        let expected = format!(
            "waiting {wait} to retry {}/oai (retry {number} of 3): the server answered HTTP 502",
            web.url
        );
        assert!(line.starts_with(&expected), "{line}");
    }
}

#[test]
fn verbose_logs_requests_and_retries_without_passwords_headers_or_url_keys() {
    let web = flaky_repository();
    let secrets = "username: ann\npassword: ${SECRET}\nheaders: {x-key: header-key-123}";
    let pipe = Pipe::new(&settings(&web, secrets).replace("/oai", "/oai?apikey=url-key-456"));
    let log = verbose_log(&pipe);
    assert_eq!([count(&log, "HTTP response"), count(&log, "waiting")], [6, 2], "{log:?}");
    assert_eq!(count(&log, "page fetched"), 4);
    let text = Value::from(log).to_string();
    let login = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, format!("ann:{SECRET}"));
    assert!(text.contains("no route for /oai?apikey=(hidden)"), "{text}");
    for secret in ["header-key-123", "url-key-456", &login] {
        assert!(!text.contains(secret), "{secret} in {text}");
    }
}

#[test]
fn verbose_logs_no_session_token() {
    let web = sierra(|_| Vec::new());
    assert!(count(&verbose_log(&Pipe::new(&sierra_settings(&web))), "HTTP response") >= 2);
}

#[test]
fn verbose_logs_files_as_key_value_pairs_without_the_ftp_password() {
    let pipe = Pipe::new("");
    let ftp = Ftp::start(pipe.path("ftp"), |line, time| match line {
        "RETR /out/a.mrc" if time == 1 => Act::Reply("421 Too busy"),
        _ => Act::AsUsual,
    });
    let login = "username: ann\npassword: ${SECRET}\nretry_wait: 0.01";
    pipe.set(&format!("method: ftp\nserver: 127.0.0.1:{}\ndirectory: /out\n{login}", ftp.port), "");
    pipe.deliver("ftp/out/a.mrc", 4, many("a", 2));
    let output = pipe.call(&["--verbose", "run", "p"]).exits(0);
    output.says(r#" level=debug event="fetching file" file=a.mrc bytes="#).says("(retry 1 of 3)");
}
