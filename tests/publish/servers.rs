//! The service, stand-ins for search engines, and calls to them, all on loopback.

use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    process::Child,
    thread,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::support::Site;

/// A process that ends with the test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_mins(3), "waited in vain for {what}");
        thread::sleep(Duration::from_millis(100));
    }
}

/// Starts `bibpipe serve`, logging to `serve.log`, and gives its address.
pub fn serve(site: &Site) -> (Running, String) {
    let address = format!("127.0.0.1:{}", free_port());
    let log = File::create(site.path("serve.log")).unwrap();
    let service = site.command(&["serve", "--listen", &address]).stderr(log).spawn().unwrap();
    let (service, url) = (Running(service), format!("http://{address}"));
    eventually("the service", || call("GET", &format!("{url}/oai"), "").is_some());
    (service, url)
}

pub fn logged(site: &Site, text: &str) -> bool {
    fs::read_to_string(site.path("serve.log")).unwrap().contains(text)
}

/// The status and body, or nothing if no server answers.
pub fn call(method: &str, url: &str, body: &str) -> Option<(u16, String)> {
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request = request.header("content-type", "application/json").body(body).unwrap();
    let mut reply = config.build().new_agent().run(request).ok()?;
    let body = reply.body_mut().with_config().limit(1 << 30).read_to_string().ok()?;
    Some((reply.status().as_u16(), body))
}

/// Answers each call's first line and body with a status and JSON. Gives its address.
pub fn stand_in(mut answer: impl FnMut(&str, &str) -> (u16, Value) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let lines = reader.by_ref().lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length =
                head.iter().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok());
            let mut body = String::new();
            reader.take(length.unwrap_or(0)).read_to_string(&mut body).unwrap();
            let (status, json) = answer(&head[0], &body);
            let _ = write!(&stream, "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{json}");
        }
    });
    url
}
