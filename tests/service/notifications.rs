//! Which notifications are sent, and to whom.

use super::{book_without_id, books, eventually, server::Server, stand_ins::StandIn};
use crate::support::Site;

#[test]
fn a_stop_is_reported_once_though_the_webhook_is_down_and_the_service_restarts() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    let notify = format!("notify: {{webhook: 'http://{}/hooks/s3cr3t-path'}}", hook.address);
    site.pipe("north", &format!("schedule: every 1s\nerror_threshold: 40\n{notify}"));
    site.write("in/north/a.mrk", book_without_id());
    let server = Server::start(&site);
    eventually("a third poll", || (server.events("run ended").len() >= 3).then_some(()));
    eventually("a failed call", || server.events("notification not sent").pop());
    assert!(!server.log().contains("s3cr3t"));
    server.stop();

    hook.get_ready();
    site.write("in/north/a.mrk", books(0..3) + &book_without_id());
    let _server = Server::start(&site);
    let calls = hook.wait_for_json(2);
    assert_eq!([&calls[0]["event"], &calls[1]["event"]], ["stopped", "failed_records"]);
    assert_eq!(calls[0]["text"], "north: run 1 stopped (threshold_exceeded)");
    assert!(calls[0]["details"].to_string().contains("Nothing of the delivery was loaded"));
    assert_eq!(calls[1]["runs"][0]["counts"]["failed"], 1);
}

#[test]
fn a_partner_is_told_of_a_file_that_was_refused_before_any_record_was_read() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    hook.get_ready();
    site.pipe("north", &format!("notify: {{webhook: 'http://{}', on: report}}", hook.address));
    site.write("in/north/a.mrc", "Please find the records attached.");
    site.bibpipe(&["run", "north"]).exits(1);
    let server = Server::start(&site);
    server.post("/api/pipes/north/submissions?name=b.mrc", "Sorry, here they are.").is(422);
    for (told, file) in hook.wait_for_json(2).iter().zip(["a.mrc", "b.mrc"]) {
        assert_eq!(told["event"], "report");
        assert!(told["details"].to_string().contains(&format!("{file} is damaged")), "{told}");
    }
}

#[test]
fn a_partner_is_mailed_the_report_of_a_commands_run_and_a_wrong_address_holds_up_nobody() {
    let (site, mail) = (Site::new(), StandIn::mail_server());
    site.write(
        "bibpipe.yaml",
        format!("mail: {{server: '{}', from: catalog@library.example, tls: none}}", mail.address),
    );
    let notify = "notify:
  - {email: [gone@library.example, partner@library.example], on: report}
  - {email: staff@library.example}";
    site.pipe("north", notify);
    site.write("in/north/a.mrk", books(0..2) + &book_without_id());
    site.run("north");
    let server = Server::start(&site);
    let letters = mail.wait_for(2);
    for part in [
        "To: partner@library.example",
        "north-run-1.csv",
        "success 2, rejection 0, exception 0, failure 1",
    ] {
        assert!(letters[0].contains(part), "{part} in {}", letters[0]);
    }
    for part in [
        "To: staff@library.example",
        "Subject: [bibpipe] north: run 1 completed, and 1 of 3 records failed",
    ] {
        assert!(letters[1].contains(part), "{part} in {}", letters[1]);
    }
    eventually("a second try", || server.events("notification not sent").get(1).cloned());
    assert_eq!(mail.heard().len(), 2);
}

/// Waits until the service has sent one letter, at its first try.
fn mails_once(to: &str) {
    let (site, mail) = (Site::new(), StandIn::mail_server());
    site.write(
        "bibpipe.yaml",
        format!("mail: {{server: '{}', from: catalog@library.example, tls: none}}", mail.address),
    );
    site.pipe("north", &format!("notify: {{email: {to}, silent_for: 1s}}"));
    let server = Server::start(&site);
    let first = eventually("a try", || server.events("notification").into_iter().next());
    assert_eq!(first["event"], "notification sent", "{first}");
    assert_eq!(mail.heard().len(), 1);
}

#[test]
fn the_mail_server_is_greeted_with_a_full_name() {
    mails_once("staff@library.example");
}

#[test]
#[ignore = "waits twelve seconds for a slow mail server"]
fn a_mail_server_that_is_slow_to_accept_gets_one_copy() {
    mails_once("slow@library.example");
}

#[test]
fn mail_is_not_sent_in_the_clear_unless_the_site_says_so() {
    let (site, mail) = (Site::new(), StandIn::mail_server());
    site.write(
        "bibpipe.yaml",
        format!("mail: {{server: '{}', from: catalog@library.example}}", mail.address),
    );
    site.pipe("north", "notify: {email: staff@library.example, silent_for: 1s}");
    let server = Server::start(&site);
    let refusal = eventually("a try", || server.events("notification not sent").pop());
    assert!(refusal["cause"].as_str().unwrap().contains("STARTTLS"), "{refusal}");
    assert!(mail.heard().is_empty());
}

#[test]
fn each_silence_is_reported_and_so_is_a_mistake_that_keeps_a_pipe_from_being_scheduled() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    hook.get_ready();
    let notify = format!("notify: {{webhook: 'http://{}', silent_for: 1s}}", hook.address);
    site.pipe("north", &notify);
    let server = Server::start(&site);
    assert_eq!(hook.wait_for_json(1)[0]["event"], "silence");
    server.post("/api/pipes/north/submissions", books(0..1)).is(200);
    assert_eq!(hook.wait_for_json(2)[1]["event"], "silence");
    site.pipe("north", &format!("{notify}\nschedule: every 1s\nenrichment: nonesuch"));
    let told = hook.wait_for_json(3).remove(2);
    assert!(
        told["event"] == "stopped" && told["details"].to_string().contains("nonesuch"),
        "{told}"
    );
}

#[test]
fn a_file_that_is_refused_by_every_run_leaves_the_partner_one_report() {
    let site = Site::new();
    site.pipe("north", "schedule: every 1s\npartner_reports: out");
    site.write("in/north/a.mrc", "Please find the records attached.");
    site.write("out/a.mrc.run0.csv", "on an earlier file of that name");
    let server = Server::start(&site);
    eventually("a third poll", || (server.events("run ended").len() >= 3).then_some(()));
    server.stop();
    assert!(site.path("out/a.mrc.run0.csv").exists());
    assert_eq!(site.path("out").read_dir().unwrap().count(), 2);
}

#[test]
fn a_reload_that_finds_nothing_is_reported() {
    let (site, hook) = (Site::new(), StandIn::webhook());
    hook.get_ready();
    site.pipe("north", &format!("notify: {{webhook: 'http://{}'}}", hook.address));
    site.line("run north --type delete_and_reload").exits(0);
    let server = Server::start(&site);
    let told = hook.wait_for_json(1).remove(0);
    assert_eq!(told["event"], "warning");
    let status = || server.get("/api/status").is(200)["pipes"][0]["attention"].take();
    assert_eq!(told["details"][0], status()[0]["text"]);
    server.post("/api/runs/1/dismiss", "").is(200);
    assert!(status()[0].is_null());
}
