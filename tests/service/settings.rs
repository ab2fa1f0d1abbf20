//! Mistakes in the service's settings, and the ways that people write them.

use super::{eventually, server::Server};
use crate::support::Site;

#[test]
fn mistakes_in_a_schedule_or_in_notify_are_found_when_the_pipe_loads() {
    let site = Site::new();
    for (setting, cause) in [
        ("schedule: nightly", "is not a schedule"),
        ("schedule: 61 4 * * *", "61 is not a valid minute"),
        ("schedule: 4 30 * * *", "30 is not a valid hour"),
        ("schedule: 0 4 * * funday", "funday is not a valid weekday"),
        ("schedule: every day at 04:30", "minute, hour, day, month, weekday"),
        ("schedule: every month", "minute, hour, day, month, weekday"),
        ("schedule: 0 30 4 * * *", "minute, hour, day, month, weekday"),
        ("schedule: 0 0 30 2 *", "no day matches"),
        ("schedule: 30 4 * * * Mars/Olympus", "unknown time zone"),
        ("schedule: every 0s", "is not a length of time"),
        ("schedule: every 5", "is not a length of time"),
        ("schedule: every", "is not a length of time"),
        ("notify: {on: stopped}", "notifies nobody"),
        ("notify: {email: nobody}", "is not an e-mail address"),
        ("notify: {email: a@library.example}", "no mail server"),
        ("notify: {webhook: chat}", "is not a web address"),
        ("notify: {webhook: '${HOOK}', on: stoped}", "did you mean \"stopped\""),
        ("notify: {webhook: '${HOOK}', on: silence}", "silent_for"),
    ] {
        site.pipe("north", setting);
        site.bibpipe(&["validate"]).exits(2).says("pipes/north.yaml:3:").says(cause);
    }
}

#[test]
fn settings_are_read_as_people_write_them() {
    let site = Site::new();
    site.write(
        "bibpipe.yaml",
        "mail: {server: localhost, from: 'Catalog <a@library.example>', tls: STARTTLS}",
    );
    for setting in [
        "schedule: Every 2 Minutes",
        "schedule: every 1h 30m",
        "schedule: every week",
        "schedule: '@daily'",
        "schedule: Weekly",
        "schedule: daily Europe/Oslo",
        "schedule: 0 3 * January,July Monday-Friday",
        "schedule: 30  4 * * mon-fri  America/Chicago",
        "schedule: '*/15 8-18 * * 1-5'",
        "notify:\n  email: a@library.example; b@library.example\n  on: [Stopped, Daily Report]",
    ] {
        site.pipe("north", setting);
        site.bibpipe(&["validate"]).exits(0);
    }
}

#[test]
fn the_service_does_not_start_with_a_weak_token() {
    let site = Site::new();
    site.write("bibpipe.yaml", "tokens: {name: staff, secret: hunter2, pipes: '*'}");
    let refusal = site.bibpipe(&["serve", "--listen", "127.0.0.1:0"]).exits(2).says("16 or more");
    assert!(!refusal.stderr.contains("hunter2"));
}

#[test]
fn the_log_says_why_a_token_that_was_added_later_opens_nothing() {
    let site = Site::new();
    site.pipe("north", "");
    let server = Server::start(&site);
    site.write("bibpipe.yaml", "tokens: {name: east, secret: '${NO_SUCH_TOKEN}', pipes: north}");
    server.get("/api/status").is(401);
    let told = eventually("a line", || server.events("request without a valid token").pop());
    assert!(told["unusable_token"].to_string().contains("NO_SUCH_TOKEN"), "{told}");
    assert!(server.get("/api/").is(200)["openapi"].is_string());
}
