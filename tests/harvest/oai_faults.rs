//! OAI-PMH with a server that misbehaves. No error may be mistaken for the end of the list.

use std::{
    io::Write,
    time::{Duration, Instant},
};

use flate2::{Compression, write::GzEncoder};

use super::servers::{
    listen,
    repository::*,
    web::{Answer, Asked},
};

type Fault = fn(&Asked) -> Answer;

const FAULTS: [(Fault, &str); 9] = [
    (|asked| page(asked).cut_in_half(), "was interrupted"),
    (|asked| Answer::ok(&page(asked).body[..700]), "cut off"),
    (|_| Answer::ok("<html>Down for maintenance</html>"), "Down for maintenance"),
    (|_| Answer::ok(""), "not OAI-PMH"),
    (|_| Answer::ok(reply("")), "not a list of records"),
    (|_| list(&records(4..=4), "<error>disk full</error>"), "disk full"),
    (|_| error("oops"), "oops"),
    (|_| Answer::new(502, "Bad gateway"), "HTTP 502"),
    (|_| Answer::new(503, "").header("Retry-After", "soon"), "HTTP 503"),
];

#[test]
fn a_bad_page_is_asked_for_again_and_then_fails_the_harvest() {
    for (fault, cause) in FAULTS {
        let web = repository(move |asked| match (page_number(asked), asked.time) {
            (2, ..=5) => fault(asked),
            _ => page(asked),
        });
        let pipe = pipe(&web, "");
        pipe.fails(cause).says("after 4 tries");
        pipe.reads(12);
        assert_eq!(web.log.count("from="), 0, "{cause}");
    }
}

#[test]
fn a_harvest_that_gave_up_goes_on_from_its_last_page() {
    let web = repository(|asked| match (page_number(asked), asked.time) {
        (3, 1) => page(asked).hanging(),
        _ => page(asked),
    });
    let pipe = pipe(&web, "retries: 0\ntimeout: 1s");
    pipe.fails("after 1 try");
    pipe.reads(12);
    assert_eq!(web.log.count("ListRecords"), 5);
}

#[test]
fn retry_after_is_obeyed_within_reason() {
    let web = repository(|asked| match (page_number(asked), asked.time) {
        (2, 1) => Answer::new(503, "").header("Retry-After", "1"),
        (3, 1) => Answer::new(429, "")
            .header("Date", "Tue, 10 Mar 2026 12:00:00 GMT")
            .header("Retry-After", "Tue, 10 Mar 2026 12:00:01 GMT"),
        (4, 1) => Answer::new(503, "").header("Retry-After", "86400"),
        _ => page(asked),
    });
    let (pipe, start) = (pipe(&web, "retries: 0"), Instant::now());
    pipe.fails("asks for a wait of 1440 minutes");
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[test]
fn a_rejected_token_starts_the_list_again_with_the_same_dates() {
    let web = repository(|asked| match (page_number(asked), asked.time) {
        (3, 1) => Answer::new(500, error("badResumptionToken").body),
        _ => page(asked),
    });
    pipe(&web, "from: 2020-01-31").reads(12);
    assert_eq!(web.log.count("from=2020-01-31T00"), 2);

    let web = repository(|asked| match page_number(asked) {
        1 => page(asked),
        _ => error("badResumptionToken"),
    });
    pipe(&web, "").fails("encode_resumption_token");
    assert_eq!(web.log.count("metadataPrefix"), 3);
}

#[test]
fn progress_is_measured_in_new_ids() {
    let empty_pages = repository(|asked| match page_number(asked) {
        number @ ..40 => list("", &token(number + 1)),
        40 => list(&records(1..=2), &token(41)),
        _ => error("noRecordsMatch"),
    });
    pipe(&empty_pages, "").reads(2);

    let same_token = repository(|asked| match (page_number(asked), asked.time as u32) {
        (1, _) => list(&records(0..=0), &token(2)),
        (_, time) => list(&records(time..=time), &token(if time < 15 { "2" } else { " " })),
    });
    pipe(&same_token, "").reads(16);

    let endless = repository(|asked| list(&records(1..=2), &token(page_number(asked) + 1)));
    pipe(&endless, "").fails("no progress");
    pipe(&repository(|_| list("", &token(2))), "").fails("no progress");
}

#[test]
fn a_list_far_short_of_its_size_deletes_nothing_and_is_asked_for_again() {
    let sized =
        |text, size| format!("<resumptionToken completeListSize='{size}'>{text}</resumptionToken>");
    let web = repository(move |asked| match (page_number(asked), asked.time) {
        (1, _) => list(&records(1..=3), &sized("2", 6)),
        (_, 2) => list(&records(4..=6), &sized("", 6)),
        _ => list(&records(4..=4), &sized("", 4)),
    });
    let pipe = pipe(&web, "");
    pipe.warns("4 of 6 records");
    pipe.reads(6);
    assert_eq!(web.log.count("from="), 0);
    pipe.holds_deletions();
}

#[test]
fn unstable_paging_keeps_the_later_version_and_deletes_nothing() {
    let web = repository(|asked| match (page_number(asked), asked.time) {
        (1, _) => list(&record(1, "2026-03-05", "Later"), &token(2)),
        (_, 1) => list(&(record(1, "2026-03-04", "Earlier") + &records(2..=2)), ""),
        _ => list(&record(1, "2026-03-04", "Earlier"), ""),
    });
    let pipe = pipe(&web, "");
    pipe.warns("repeated records");
    pipe.holds_deletions();
    assert_eq!(pipe.catalog(), ["1 Later", "2 Atlas 2"]);
}

#[test]
fn the_header_decides_and_a_bad_record_costs_only_itself() {
    let web = repository(|asked| match (asked.argument("from").is_empty(), page_number(asked)) {
        (true, 1) => list(&records(1..=3), ""),
        (_, 1) => {
            let deleted_with_metadata =
                records(1..=1).replace("<header>", "<header status='deleted'>");
            let live_without = deleted(2).replace(" status='deleted'", "");
            let ill_formed = record(3, "2026-03-11 10:00+0200", "A & B <i>\u{1}");
            list(&(deleted_with_metadata + &live_without + &ill_formed + &deleted(99)), &token(2))
        }
        _ => list(&records(4..=4), ""),
    });
    let pipe = pipe(&web, "");
    pipe.reads(3);
    let counts = pipe.counts(&[]);
    assert_eq!([&counts["read"], &counts["deleted"], &counts["skipped"]], [5, 1, 1]);
    let catalog = pipe.catalog();
    assert_eq!((catalog.len(), &*catalog[0], &*catalog[2]), (3, "2 Atlas 2", "4 Atlas 4"));
}

#[test]
fn gzip_is_undone_announced_or_not() {
    let gzip = |bytes: Vec<u8>| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(&bytes).unwrap();
        encoder.finish().unwrap()
    };
    let web = repository(move |asked| match page_number(asked) {
        _ if !asked.header("accept-encoding").contains("gzip") => Answer::new(400, ""),
        1 => Answer::ok(gzip(page(asked).body)).header("Content-Encoding", "gzip"),
        2 => Answer::ok(gzip(page(asked).body)),
        _ => Answer::ok(gzip(gzip(page(asked).body))).header("Content-Encoding", "gzip"),
    });
    pipe(&web, "").reads(12);
}

#[test]
fn a_dead_host_gets_its_tries_and_the_other_pipes_go_on() {
    let (web, dead) = (repository(page), listen(drop));
    let pipe = pipe(&web, "");
    for method in ["oai", "ftp", "sftp", "s3", "sierra"] {
        let server = if method.ends_with("ftp") { "127.0.0.1" } else { "http://127.0.0.1" };
        let bucket = if method == "s3" { ", bucket: b" } else { "" };
        let more =
            format!("username: ann, password: '${{SECRET}}', retries: 2, retry_wait: 0{bucket}");
        let harvest = format!("harvest: {{method: {method}, server: '{server}:{dead}', {more}}}");
        pipe.write(&format!("pipes/a_{method}.yaml"), format!("{harvest}\nnormalization: marc21"));
    }
    let output = pipe.call(&["run", "--all"]).exits(1);
    let lines = output.stdout.lines().chain(output.stderr.lines());
    let lines =
        lines.filter(|line| line.contains("gave up on") && line.contains("after 3 tries: "));
    assert_eq!(lines.count(), 5, "{output:?}");
    assert_eq!(pipe.catalog().len(), 12);
}

#[test]
fn a_deletion_that_cannot_be_checked_waits() {
    let web = repository(|asked| {
        let [set, from, id] = ["set", "from", "identifier"].map(|name| asked.argument(name));
        let in_maps = records(1..=1).replace("</header>", "<setSpec>maps</setSpec></header>");
        match (id.as_str(), asked.time) {
            ("1", 1) | ("2", ..=4) => Answer::new(502, "Bad gateway"),
            ("1", _) => Answer::ok(reply(&format!("<GetRecord>{in_maps}</GetRecord>"))),
            ("2", _) => error("idDoesNotExist"),
            _ if from.is_empty() => list(&records(1..=3), ""),
            _ if set == "books" && from.starts_with("2026-03-10") => {
                let later = list(&(deleted(2) + &deleted(1)), "").body;
                Answer::ok(String::from_utf8(later).unwrap().replace("03-10", "03-20"))
            }
            _ => error("noRecordsMatch"),
        }
    });
    let pipe = pipe(&web, "set: [books, maps]");
    pipe.reads(6);
    pipe.warns("a deletion could not be checked");
    assert_eq!(pipe.catalog().len(), 3);
    pipe.reads(1);
    assert_eq!(pipe.catalog(), ["1 Atlas 1", "3 Atlas 3"]);
}

#[test]
fn no_records_match_in_reply_to_a_token_deletes_nothing_and_is_asked_for_again() {
    let web = repository(|asked| match (page_number(asked), asked.time) {
        (4, 1 | 3) => error("noRecordsMatch"),
        _ => page(asked),
    });
    let pipe = pipe(&web, "");
    pipe.warns("answered its own token with noRecordsMatch");
    pipe.reads(12);
    assert_eq!(web.log.count("from="), 0);
    pipe.holds_deletions();
    assert_eq!(pipe.catalog().len(), 12);
}
