//! A bad delivery changes nothing.

use std::io::Write;

use super::*;

#[track_caller]
fn assert_refused(site: &Site, line: &str, status: &str, messages: &[&str]) {
    let before = exported(site);
    let output = site.line(&format!("{line} --json")).exits(1);
    assert_eq!(output.json()["status"], status);
    messages.iter().fold(output, |output, message| output.says(message));
    assert_eq!(exported(site), before);
}

#[test]
fn exactly_the_threshold_passes_and_one_more_is_refused() {
    let site = loaded(3, "error_threshold: 5");
    site.write("in/north/2.mrk", books(10..104) + &nameless(0..6));
    assert_refused(
        &site,
        "run north",
        "threshold_exceeded",
        &["6 of 100 records failed", "bibpipe failed north", "bibpipe resume 2"],
    );
    assert_eq!(site.line("failed north --json").exits(0).json_lines().len(), 6);
    site.write("in/north/2.mrk", books(10..105) + &nameless(0..5));
    assert_counts(&site.run("north"), &[("added", 95), ("failed", 5)]);
    site.line("resume 2").exits(2).says("run 3 has taken its place");
}

#[test]
fn resume_judges_the_kept_files_under_todays_settings() {
    let site = loaded(3, "error_threshold: 0");
    site.write("in/north/2.mrk", books(3..6) + &nameless(0..1));
    site.line("run north").exits(1);
    remove(&site, "in/north/2.mrk");
    site.line("resume 2").exits(1);
    site.pipe("north", "error_threshold: 25");
    assert_counts(&counts(&site, "resume 2"), &[("added", 3), ("failed", 1)]);
    site.line("resume 2").exits(2).says("it is completed");
}

#[test]
fn a_cut_archive_is_refused_with_the_good_files_beside_it() {
    let site = loaded(3, "");
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(books(10..300).as_bytes()).unwrap();
    let whole = packer.finish().unwrap();
    site.write("in/north/2.mrk.gz", &whole[..whole.len() / 2]);
    site.write("in/north/3.mrk", books(3..5));
    assert_refused(
        &site,
        "run north",
        "stopped_error",
        &["2.mrk.gz is damaged", "--skip-file 2.mrk.gz"],
    );

    assert_counts(&counts(&site, "resume 2 --skip-file 2.mrk.gz"), &[("added", 2)]);
    assert_counts(&site.run("north"), &[]);
    site.write("in/north/2.mrk.gz", &whole);
    assert_counts(&site.run("north"), &[("added", 290)]);
}

#[test]
fn a_file_that_is_not_records_is_refused_whatever_the_threshold() {
    let site = loaded(3, "error_threshold: 100");
    site.write("in/north/it's.mrc", "<html><body>503 Service unavailable</body></html>");
    assert_refused(
        &site,
        "run north",
        "stopped_error",
        &["it's.mrc is damaged", r"--skip-file='it'\''s.mrc'"],
    );
    site.write("in/north/it's.mrc", nameless(0..11));
    assert_refused(
        &site,
        "run north",
        "threshold_exceeded",
        &["all 11 records of it's.mrc failed"],
    );
}

#[test]
fn a_short_reload_is_held_until_it_is_allowed() {
    let site = loaded(1000, "");
    site.write("in/north/1.mrk", books(0..500));
    let messages = ["remove 500 of the source's 1000", "bibpipe resume 2 --allow-deletions"];
    assert_refused(&site, "run north --type delete_and_reload", "deletions_held", &messages);
    assert_counts(
        &counts(&site, "resume 2 --allow-deletions"),
        &[("unchanged", 500), ("swept", 500)],
    );
    site.line("check").exits(0);
}

#[test]
fn a_sweep_is_held_where_the_reload_may_be_incomplete() {
    let reload = "run north --type delete_and_reload";
    let site = loaded(20, "");
    site.write("in/north/1.mrk", books(0..19) + &nameless(0..1));
    assert_refused(&site, reload, "deletions_held", &["failed with no readable id"]);
    site.line(&format!("{reload} --allow-deletions")).exits(0);
    // The same failure is no news the second time.
    site.write("in/north/1.mrk", books(0..18) + &nameless(0..1));
    assert_counts(&counts(&site, reload), &[("unchanged", 18), ("failed", 1), ("swept", 1)]);

    site.write("in/north/1.mrk", books(0..17));
    site.write("in/north/2.mrk", books(17..18));
    assert_refused(
        &site,
        &format!("{reload} --skip-file 2.mrk"),
        "deletions_held",
        &["may be in 2.mrk"],
    );

    site.pipe("gifts", "source: north");
    site.write("in/gifts/1.mrk", books(50..51));
    site.run("gifts");
    assert_refused(&site, reload, "deletions_held", &["through pipe gifts"]);
}
