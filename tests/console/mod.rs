//! The console, through HTTP and through a real browser.

mod access;
mod attention;
mod audit;
mod browser;
pub mod client;
mod counts;
mod defining;
mod details;
mod headings;
mod inert;
mod inspect;
pub mod large_catalog;
mod model;
mod owners;
mod pages;
mod readings;
mod review;
mod saving;
mod search;
mod sessions;
mod tour;
mod trying_rules;
mod undo;
mod walk;

use std::{
    fs,
    io::Write,
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use argon2::{Algorithm, Argon2, Params, PasswordHasher, Version};
pub use client::{Answer as Page, Client, Server};

use crate::support::Site;

const PASSWORD: &str = "open sesame";

/// A book in MarcEdit's notation, with any further fields. Those of one title are duplicates.
fn book(id: &str, title: &str, more: &str) -> String {
    format!(
        "=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n\
         =008  240115s2001\\\\\\\\enk\\\\\\\\\\\\\\\\\\\\\\000\\0\\eng\\d\n\
         =100  1\\$aReed, Ann.\n=245  10$a{title}.\n=260  \\\\$aLondon :$bHarbour,$c2001.\n\
         =300  \\\\$a212 p. ;$c22 cm.\n{more}\n"
    )
}

/// A record that fails, as it has no 001.
fn nameless(title: &str) -> String {
    book("", title, "").replace("=001  \n", "")
}

/// `north` (run 1) and `south` (run 2), each with its owner, a failure, and the same atlas.
fn two_owners() -> Site {
    let site = Site::new();
    for (pipe, own) in [("north", "Salt marsh birds"), ("south", "Desert railways")] {
        site.pipe(pipe, &format!("owner: {pipe} campus\nsuppress_when: {{590$a: hidden}}\n"));
        let hidden = book("3", "Staff papers", "=590  \\\\$ahidden\n");
        let records = book("1", "River atlas of the lowlands", "")
            + &book("2", own, "")
            + &hidden
            + &nameless("Lost");
        site.write(&format!("in/{pipe}/1.mrk"), records);
        site.run(pipe);
    }
    site
}

/// Each user is a name and further settings. The hash is a cheap one, for an unoptimized build.
pub fn set_users(site: &Site, users: &[(&str, &str)]) {
    let cheap =
        Argon2::new(Algorithm::Argon2id, Version::V0x13, Params::new(8, 1, 1, None).unwrap());
    let hash = cheap.hash_password_with_salt(PASSWORD.as_bytes(), b"sixteen of bytes").unwrap();
    let lines =
        users.iter().map(|(name, more)| format!("  {name}: {{password: '{hash}', {more}}}\n"));
    let before = fs::read_to_string(site.path("bibpipe.yaml")).unwrap_or_default();
    let database = before.lines().find(|line| line.starts_with("database:")).unwrap_or_default();
    replace_settings(site, &format!("{database}\nusers:\n{}", String::from_iter(lines)));
}

/// In one step, as a service that saw the file empty would end every session.
fn replace_settings(site: &Site, text: &str) {
    site.write("bibpipe.new", text);
    fs::rename(site.path("bibpipe.new"), site.path("bibpipe.yaml")).unwrap();
}

fn read(site: &Site, path: &str) -> String {
    fs::read_to_string(site.path(path)).unwrap()
}

#[track_caller]
fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain for {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

#[test]
fn a_hashed_password_signs_in_and_a_plain_one_is_refused_unrepeated() {
    let site = Site::new();
    let hash = |typed: &str| {
        let mut command = site.command(&["password"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(typed.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(hash("short\n"), (Some(2), String::new()));
    site.write("bibpipe.yaml", format!("users:\n  ann:\n    password: {PASSWORD}\n"));
    let refused = site.line("validate").exits(2).says("bibpipe.yaml:3").says("bibpipe password");
    assert!(!refused.stderr.contains(PASSWORD));

    let (_, line) = hash(&format!("{PASSWORD}\r\n"));
    site.write("bibpipe.yaml", format!("users:\n  ann:\n    role: Admin\n    password: {line}"));
    Server::start(&site).signed_in("Ann").get("/define").is(200);
}
