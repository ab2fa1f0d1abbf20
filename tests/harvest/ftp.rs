//! FTP, and what all remote file methods do when a transfer goes wrong.

use std::{ffi::OsStr, fs, os::unix::ffi::OsStrExt};

use super::{
    Pipe, many, marc,
    servers::ftp::{Act, Ftp},
    set_age,
};

fn settings(ftp: &Ftp, more: &str) -> String {
    let login = "username: ann\npassword: ${SECRET}\nretry_wait: 0.01";
    format!("method: ftp\nserver: 127.0.0.1:{}\ndirectory: /out\n{login}\n{more}", ftp.port)
}

/// A pipe whose server has `a.mrc` and `b.mrc`, of 20 records each.
fn serve(more: &str, quirk: impl Fn(&str, usize) -> Act + Send + Sync + 'static) -> (Pipe, Ftp) {
    let pipe = Pipe::new("");
    let ftp = Ftp::start(pipe.path("ftp"), quirk);
    pipe.set(&settings(&ftp, more), "");
    pipe.deliver("ftp/out/a.mrc", 4, many("a", 20));
    pipe.deliver("ftp/out/b.mrc", 3, many("b", 20));
    (pipe, ftp)
}

#[test]
fn files_come_once_whatever_their_names() {
    let (pipe, ftp) = serve("recursive: true", |_, _| Act::AsUsual);
    pipe.deliver("ftp/out/[new] maps/a b.mrc", 3, marc("1", "One"));
    let latin1 = pipe.path("ftp/out").join(OsStr::from_bytes(b"M\xE4rz.mrc"));
    fs::write(&latin1, marc("2", "Two")).unwrap();
    set_age(&latin1, 3);
    pipe.call(&["validate", "p", "--connect"]).exits(0).says("[new] maps/a b.mrc");
    assert_eq!(ftp.log.count("RETR"), 1);
    pipe.reads(42);
    pipe.reads(0);
    assert_eq!(ftp.log.count("RETR"), 5);
    pipe.stores_no_secret();
}

#[test]
fn a_skipped_file_is_fetched_once_and_stays_at_its_source() {
    let (pipe, ftp) = serve("delete_after_copy: true", |_, _| Act::AsUsual);
    pipe.deliver("ftp/out/c.mrc", 2, "%PDF-1.7");
    pipe.call(&["run", "p"]).exits(1).says("--skip-file c.mrc");
    pipe.call(&["resume", "1", "--skip-file", "c.mrc"]).exits(0);
    pipe.reads(0);
    pipe.deliver("ftp/out/a.mrc", 2, [many("a", 20), many("b", 19)].concat());
    pipe.holds_deletions();
    assert_eq!(ftp.log.count("RETR /out/c"), 1);
    assert!(pipe.path("ftp/out/c.mrc").exists() && !pipe.path("ftp/out/b.mrc").exists());
}

#[test]
fn a_cut_transfer_goes_on_where_it_stopped() {
    for reply in ["426 Aborted", "226 All is well"] {
        let (pipe, ftp) = serve("retries: 1", move |line, time| match line {
            "RETR /out/b.mrc" if time <= 3 => Act::HalfThen(reply),
            _ => Act::AsUsual,
        });
        pipe.reads(40);
        assert_eq!(pipe.kept("b.mrc"), [many("b", 20).len() as u64]);
        assert_eq!((ftp.log.count("RETR /out/a"), ftp.log.count("REST")), (1, 3));
    }
}

#[test]
fn a_server_that_cannot_resume_starts_again() {
    let (pipe, _ftp) = serve("", |line, time| match line {
        "RETR /out/b.mrc" if time == 1 => Act::HalfThen("426 Aborted"),
        _ if line.starts_with("REST") => Act::Reply("502 Not known"),
        _ => Act::AsUsual,
    });
    pipe.reads(40);
}

#[test]
fn a_whole_file_outlives_its_control_connection() {
    let lose =
        |line: &str, _| if line.starts_with("RETR") { Act::NoLastReply } else { Act::AsUsual };
    let (pipe, ftp) = serve("", lose);
    pipe.reads(40);
    assert_eq!(ftp.log.count("RETR"), 2);
}

fn killed_in_second_file() -> (Pipe, Ftp) {
    let (pipe, ftp) = serve("", |line, time| match line {
        "RETR /out/b.mrc" if time == 1 => Act::HalfAndHang,
        _ => Act::AsUsual,
    });
    let half = many("b", 20).len() as u64 / 2;
    pipe.kill_when(|| ftp.log.count("RETR") == 2 && pipe.kept(".part") == [half]);
    (pipe, ftp)
}

#[test]
fn a_killed_run_fetches_only_the_rest() {
    let (pipe, ftp) = killed_in_second_file();
    pipe.reads(40);
    assert_eq!(ftp.log.count("RETR /out/a"), 1);
    assert_eq!(ftp.log.with("REST"), [format!("REST {}", many("b", 20).len() / 2)]);
}

#[test]
fn files_that_change_during_a_break_are_taken_as_they_are_now() {
    let (pipe, ftp) = killed_in_second_file();
    pipe.deliver("ftp/out/b.mrc", 2, many("c", 20));
    pipe.deliver("ftp/out/late.mrc", 9, marc("a0", "Older"));
    pipe.reads(41);
    assert_eq!(ftp.log.count("REST"), 0);
    let catalog = pipe.catalog();
    assert_eq!((catalog[0].as_str(), catalog[20].as_str()), ("a0 Atlas a0", "c0 Atlas c0"));

    let (pipe, _ftp) = killed_in_second_file();
    pipe.deliver("ftp/out/a.mrc", 2, many("d", 1));
    pipe.reads(21);

    let (pipe, _ftp) = killed_in_second_file();
    fs::remove_file(pipe.path("ftp/out/a.mrc")).unwrap();
    pipe.reads(40);
}

#[test]
fn a_file_replaced_between_two_tries_is_never_spliced() {
    let pipe = Pipe::new("");
    let file = pipe.path("ftp/out/a.mrc");
    let ftp = Ftp::start(pipe.path("ftp"), move |line, time| match (line, time) {
        ("RETR /out/a.mrc", 1) => Act::HalfThen("426 Aborted"),
        ("USER ann", 2) => {
            fs::write(&file, many("b", 20)).unwrap();
            set_age(&file, 2);
            Act::AsUsual
        }
        _ => Act::AsUsual,
    });
    pipe.set(&settings(&ftp, ""), "");
    pipe.deliver("ftp/out/a.mrc", 3, many("a", 20));
    pipe.warns("still being uploaded");
    assert_eq!(pipe.catalog(), [""; 0]);
    pipe.reads(20);
    assert!(pipe.catalog().iter().all(|line| line.starts_with('b')));
}

#[test]
fn listings_in_other_styles_lose_no_file() {
    let unknown = "A.MRC;1  4/8  5-MAR-2021\r\n-rw-r--r-- 1 ftp ftp 9 Mar 5 2021 other\r\n";
    let (pipe, _ftp) = serve("", move |line, _| match line {
        "LIST" => Act::List(unknown),
        _ => Act::AsUsual,
    });
    pipe.reads(40);

    let more = "server_locale: de_DE\nfrom: 2025-01-01\nsettle: 0";
    let (pipe, _ftp) = serve(more, |line, _| match line {
        "LIST" => Act::List(
            "insgesamt 2\r\n-rw-r--r-- 1 ftp ftp 87  5. Okt 2020  a.mrc\r\n\
             05-31-20  02:30PM   87 b.mrc\r\n",
        ),
        _ if line.starts_with("MDTM") || line.starts_with("SIZE") => Act::Reply("502 Not known"),
        _ => Act::AsUsual,
    });
    pipe.deliver("ftp/out/a.mrc", 4, marc("1", "October"));
    pipe.deliver("ftp/out/b.mrc", 3, marc("1", "Maytime"));
    pipe.reads(2);
    assert_eq!(pipe.catalog(), ["1 October"], "a guessed date orders a file, and excludes none");
    pipe.reads(0);
    pipe.deliver("ftp/out/b.mrc", 3, marc("1", "Changed"));
    pipe.reads(1);
}

#[test]
fn a_server_that_gives_only_names_is_compared_by_content() {
    let (pipe, _ftp) =
        serve("settle: 0\nfrom: 2025-01-01", |line, _| match line.split(' ').next() {
            Some("LIST" | "SIZE" | "MDTM") => Act::Reply("502 Not known"),
            _ => Act::AsUsual,
        });
    pipe.reads(40);
    pipe.reads(0);
    pipe.deliver("ftp/out/a.mrc", 4, many("c", 20));
    pipe.reads(20);
}

#[test]
fn a_refused_listing_is_not_taken_for_an_empty_folder() {
    let (pipe, ftp) = serve("recursive: true", |line, time| match (line, time) {
        ("LIST", 4) | ("NLST", _) => Act::Reply("550 Keine Dateien"),
        _ => Act::AsUsual,
    });
    pipe.deliver("ftp/out/sub/c.mrc", 3, marc("1", "One"));
    pipe.reads(41);
    pipe.holds_deletions();
    pipe.set(&settings(&ftp, "").replace("/out", "/outgoing"), "");
    pipe.fails("could not open the directory /outgoing");
}

#[test]
fn a_wrong_password_is_named_and_not_tried_again() {
    let (pipe, ftp) = serve("", |_, _| Act::AsUsual);
    pipe.set(&settings(&ftp, "").replace("${SECRET}", "x${SECRET}"), "");
    pipe.fails("check `username` and `password`");
    assert_eq!(ftp.log.count("PASS"), 1);
}

#[test]
fn a_refused_removal_stops_the_run_and_loads_nothing_twice() {
    let (pipe, ftp) = serve("delete_after_copy: true", |line, time| match line {
        "DELE /out/b.mrc" if time <= 2 => Act::Reply("550 Permission denied"),
        _ => Act::AsUsual,
    });
    let first = pipe.call(&["run", "p", "--json"]).exits(1).says("could not delete /out/b.mrc");
    assert_eq!(first.json()["status"], "stopped_harvest_error");
    assert_eq!(pipe.catalog().len(), 40);
    pipe.fails("could not delete /out/b.mrc");
    pipe.reads(0);
    assert_eq!(ftp.log.count("RETR"), 2);
    assert_eq!(fs::read_dir(pipe.path("ftp/out")).unwrap().count(), 0);
}

#[test]
fn a_file_that_cannot_be_removed_keeps_no_later_one_out() {
    let deny =
        |line: &str, _| if line == "DELE /out/a.mrc" { Act::Reply("550 No") } else { Act::AsUsual };
    let (pipe, _ftp) = serve("delete_after_copy: true", deny);
    pipe.call(&["run", "p"]).exits(1);
    pipe.deliver("ftp/out/c.mrc", 2, marc("1", "One"));
    pipe.call(&["run", "p"]).exits(1);
    assert_eq!(pipe.catalog().len(), 41);
    assert_eq!(fs::read_dir(pipe.path("ftp/out")).unwrap().count(), 1);
}

#[test]
fn a_silent_server_is_given_up() {
    let (pipe, _ftp) = serve("timeout: 0.5\nretries: 0", |line, _| match line {
        "RETR /out/b.mrc" => Act::HalfAndHang,
        _ => Act::AsUsual,
    });
    pipe.fails("did not answer in time");
}
