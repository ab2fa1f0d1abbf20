//! Clients that begin a request and never finish it.

use std::{
    io::{ErrorKind, Read, Write},
    net::TcpStream,
};

use super::{books, eventually, server::Server};
use crate::support::Site;

const SUBMIT: &str = "POST /api/pipes/partner/submissions HTTP/1.1\r\nHost: localhost\r\n";

fn served() -> (Site, Server) {
    let site = Site::new();
    site.write("bibpipe.yaml", "max_submission_mb: 1");
    site.write("pipes/partner.yaml", "type: no_harvest\nnormalization: marc21");
    let server = Server::start(&site);
    (site, server)
}

fn send(server: &Server, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

fn status(mut stream: &TcpStream) -> String {
    let mut start = [0; 12];
    stream.read_exact(&mut start).unwrap();
    String::from_utf8_lossy(&start[9..]).into_owned()
}

fn is_closed(mut stream: &TcpStream) -> bool {
    stream.set_nonblocking(true).unwrap();
    stream.read(&mut [0]).map_or_else(|error| error.kind() != ErrorKind::WouldBlock, |n| n == 0)
}

#[test]
fn half_sent_requests_make_way_for_whole_ones() {
    let (_site, server) = served();
    let records = books(0..1);
    let upload = format!("{SUBMIT}Content-Length: {}\r\n\r\n{}", records.len(), &records[..9]);
    let mut upload = send(&server, &upload);
    let stalled = Vec::from_iter((0..420).map(|_| send(&server, "GET /health HTTP/1.1\r\nHo")));
    server.get("/health").is(200);
    eventually("the oldest to be closed", || stalled[..20].iter().all(is_closed).then_some(()));
    upload.write_all(&records.as_bytes()[9..]).unwrap();
    assert_eq!(status(&upload), "200");
}

#[test]
fn an_upload_of_no_stated_length_is_held_to_the_limit() {
    let (_site, server) = served();
    let chunked = |body: &str, end: &str| {
        let head = format!("{SUBMIT}Transfer-Encoding: chunked\r\n\r\n");
        status(&send(&server, &format!("{head}{:x}\r\n{body}{end}", body.len())))
    };
    assert_eq!(chunked(&books(0..1), "\r\n0\r\n\r\n"), "200");
    assert_eq!(chunked(&" ".repeat((1 << 20) + 1), ""), "413");
}

#[test]
#[cfg(target_os = "linux")]
fn a_stalled_upload_waits_on_disk_and_leaves_nothing() {
    use std::fs;

    let (site, server) = served();
    let is_on_disk = || {
        let open = fs::read_dir(format!("/proc/{}/fd", server.process_id())).unwrap();
        open.flatten().any(|file| fs::metadata(file.path()).is_ok_and(|file| file.len() == 900_001))
    };
    let upload = format!("{SUBMIT}Content-Length: 1000000\r\n\r\n{}", " ".repeat(900_001));
    let upload = send(&server, &upload);
    eventually("the upload to be in a file", || is_on_disk().then_some(()));
    drop(upload);
    eventually("the file to be closed", || (!is_on_disk()).then_some(()));
    assert_eq!(fs::read_dir(site.path("var/uploads")).unwrap().count(), 0);
    assert!(!site.path("var/runs").exists());
}

#[test]
#[ignore = "waits out the service's timeout of 30 seconds"]
fn stalled_requests_time_out() {
    let (_site, server) = served();
    let mut headers = send(&server, "GET /health HTTP/1.1\r\nHo");
    let body = send(&server, &format!("{SUBMIT}Content-Length: 100\r\n\r\n=LDR"));
    for stream in [&headers, &body] {
        stream.set_read_timeout(Some(std::time::Duration::from_mins(2))).unwrap();
    }
    assert_eq!(status(&body), "408");
    headers.read_to_end(&mut Vec::new()).unwrap();
}
