//! A file that bibpipe writes holds its old content or its new, and never a part.

use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
    process::Command,
};

use super::*;
use crate::support::binary;

/// Runs a shell script in the site, in which `$0` is bibpipe.
fn shell(site: &Site, script: &str) -> bool {
    let mut command = Command::new("sh");
    command.args(["-c", script]).arg(binary()).current_dir(site.path(""));
    command.env_remove("BIBPIPE_DATABASE").output().unwrap().status.success()
}

fn text(site: &Site, path: &str) -> String {
    fs::read_to_string(site.path(path)).unwrap()
}

#[test]
fn a_command_that_is_killed_as_it_writes_leaves_the_last_good_file() {
    let site = loaded(200, "error_threshold: 100%");
    let note = format!("=500  \\\\$a{}\n=300", "Long. ".repeat(20_000));
    site.write("in/north/2.mrk", books(0..1) + &nameless(0..2).replace("=300", &note));
    site.run("north");
    for command in ["export", "failed north"] {
        site.write("out/file", "the last good one");
        // The system kills a process that writes past this size.
        assert!(!shell(&site, &format!("ulimit -c 0; ulimit -f 80; $0 {command} -o out/file")));
        assert!(text(&site, "out/file") == "the last good one", "{command} replaced the file");
        site.line(&format!("{command} -o out/file")).exits(0);
        assert!(text(&site, "out/file").len() > 100_000);
        assert_eq!(fs::read_dir(site.path("out")).unwrap().count(), 1, "a draft is left");
    }
}

#[test]
fn links_permissions_and_streams_stay_as_they_are() {
    let site = loaded(2, "");
    let expected = exported(&site);
    site.write("out/file", "old");
    fs::set_permissions(site.path("out/file"), PermissionsExt::from_mode(0o640)).unwrap();
    for (link, target) in [("out/link", "file"), ("out/dangling", "new")] {
        symlink(target, site.path(link)).unwrap();
        site.line(&format!("export -o {link}")).exits(0);
        assert!(site.path(link).is_symlink());
        assert_eq!(text(&site, &format!("out/{target}")), expected);
    }
    assert_eq!(fs::metadata(site.path("out/file")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(site.line("export -o /dev/stdout").exits(0).stdout, expected);
    assert!(shell(&site, "echo first > log; $0 export -o /dev/stdout >> log"));
    assert_eq!(text(&site, "log"), format!("first\n{expected}"));
    assert!(shell(&site, "mkfifo pipe; cat pipe > piped & $0 export -o pipe && wait"));
    assert_eq!(text(&site, "piped"), expected);
    site.line("export -o nowhere/file").exits(1).says("nowhere/file can't be written");
}
