//! Which files are taken, and in what order. The file methods all share this.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::fs::symlink,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use super::{Pipe, many, marc};

fn copy(more: &str) -> String {
    format!("method: copy\ndirectory: in\n{more}")
}

#[test]
fn a_late_file_is_taken_whatever_its_date() {
    let pipe = Pipe::new(&copy(""));
    pipe.deliver("in/b.mrc", 3, marc("1", "One"));
    pipe.reads(1);
    pipe.reads(0);
    pipe.deliver("in/same.mrc", 3, marc("2", "Two"));
    pipe.deliver("in/older.mrc", 300, marc("3", "Three"));
    pipe.reads(2);
}

#[test]
fn new_content_is_taken_under_the_same_name_size_and_date() {
    let pipe = Pipe::new(&copy(""));
    pipe.deliver("in/a.mrc", 3, marc("1", "Old"));
    pipe.reads(1);
    pipe.deliver("in/a.mrc", 3, marc("1", "New"));
    pipe.reads(1);
    assert_eq!(pipe.catalog(), ["1 New"]);
}

#[test]
fn an_old_file_uploaded_again_is_not_replayed() {
    let pipe = Pipe::new(&copy(""));
    pipe.deliver("in/a.mrc", 9, marc("1", "Old"));
    pipe.deliver("in/b.mrc", 8, marc("1", "New"));
    pipe.reads(2);
    pipe.deliver("in/a.mrc", 2, marc("1", "Old"));
    pipe.deliver("in/copy.mrc", 2, marc("1", "Old"));
    pipe.warns("copy.mrc repeats a.mrc");
    assert_eq!(pipe.catalog(), ["1 New"]);
    assert_eq!(pipe.counts(&["--from", "1 Jan 2000"])["read"], 3);
}

#[test]
fn names_choose_the_files() {
    let pipe = Pipe::new(&copy(""));
    for name in [".hidden", "a.mrc.part", "a.mrc.md5", "README.txt", "~$a.xlsx", "sub/Thumbs.db"] {
        pipe.deliver(&format!("in/{name}"), 3, "not records");
    }
    for (id, name) in ["a.MRC", "b.dat", "c.Tar.GZ", "sub/a.MRC"].iter().enumerate() {
        pipe.deliver(&format!("in/{name}"), 3, marc(&id.to_string(), name));
    }
    symlink("..", pipe.path("in/sub/loop")).unwrap();
    for (settings, expected) in [
        ("", 3),
        ("files: '*.mrc'", 1),
        ("files: ['*.mrc', 'b.*']", 2),
        ("file_format: '*.tar.gz'", 1),
        ("file_format: plain", 2),
        ("recursive: yes", 4),
        ("recursive: yes\nfiles: 'sub/*'", 1),
    ] {
        pipe.set(&copy(settings), "");
        assert_eq!(pipe.counts(&["--dry-run"])["read"], expected, "{settings}");
    }
    pipe.set(&copy("files: '*.xml'"), "");
    pipe.warns("no file matches").says("b.dat");
}

#[test]
fn each_order_has_its_own_last_word() {
    let by_date = r"order: '_(\d{6})'";
    for (order, last) in [("", "time"), ("order: Name", "name"), (by_date, "date")] {
        let pipe = Pipe::new(&copy(order));
        pipe.deliver("in/p1_202601.mrc", 2, marc("1", "time"));
        pipe.deliver("in/p10_202602.mrc", 4, marc("1", "name"));
        pipe.deliver("in/p2_202603.mrc", 3, marc("1", "date"));
        pipe.reads(3);
        assert_eq!(pipe.catalog(), [format!("1 {last}")]);
    }
}

#[test]
fn a_deletion_list_comes_last_within_its_date() {
    let pipe = Pipe::new("");
    pipe.set(&copy("files: '*.mrc'\norder: '(\\d{6})'"), "deletions: {files: '*.txt'}");
    pipe.deliver("in/z202601.mrc", 2, [marc("1", "One"), marc("2", "Two")].concat());
    pipe.deliver("in/a202601.txt", 3, "1\n2\n");
    pipe.deliver("in/b202602.mrc", 4, marc("2", "Back"));
    pipe.reads(5);
    assert_eq!(pipe.catalog(), ["2 Back"]);
    pipe.deliver("in/undated.mrc", 2, marc("3", "Three"));
    pipe.fails("undated.mrc: `order`");
}

#[test]
fn newest_only_leaves_the_old_dumps() {
    for (order, expected) in [("order: name", &["3 c"][..]), (r"order: '(\d{4})'", &["2 b", "3 c"])]
    {
        let pipe = Pipe::new(&copy(&format!("newest_only: true\n{order}")));
        pipe.deliver("in/2025.mrc", 2, marc("1", "a"));
        pipe.deliver("in/2026-part1.mrc", 3, marc("2", "b"));
        pipe.deliver("in/2026-part2.mrc", 3, marc("3", "c"));
        pipe.counts(&[]);
        pipe.reads(0);
        assert_eq!(pipe.catalog(), expected);
    }
}

#[test]
fn from_leaves_older_files_and_a_static_date_takes_the_rest_each_time() {
    let from = (jiff::Timestamp::now() - Duration::from_hours(24 * 10)).strftime("from: %e %B %Y");
    let pipe = Pipe::new(&copy(&from.to_string()));
    pipe.deliver("in/old.mrc", 20, marc("1", "Old"));
    pipe.deliver("in/new.mrc", 3, marc("2", "New"));
    pipe.reads(1);
    pipe.reads(0);
    pipe.set(&copy(&format!("{from}\nstatic_date: true")), "");
    assert_eq!(pipe.counts(&[])["unchanged"], 1);
    assert_eq!(pipe.counts(&["--type", "delete_and_reload"])["added"], 1);
}

#[test]
fn a_growing_file_waits_and_a_fresh_whole_one_is_taken() {
    let pipe = Pipe::new(&copy("delete_after_copy: true"));
    pipe.write("in/whole.mrc", marc("w", "Whole"));
    let mut growing = File::create(pipe.path("in/growing.mrc")).unwrap();
    let is_over = AtomicBool::new(false);
    let (output, written) = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let ids = (0..).take_while(|_| !is_over.load(Ordering::SeqCst));
            let write = |id: &u64| {
                growing.write_all(&marc(&id.to_string(), "Part")).unwrap();
                thread::sleep(Duration::from_millis(20));
            };
            ids.inspect(write).count()
        });
        let output = pipe.bibpipe(&["run", "p"]);
        is_over.store(true, Ordering::SeqCst);
        (output, writer.join().unwrap())
    });
    output.exits(0).says("still being uploaded").says("growing.mrc");
    assert_eq!(pipe.catalog(), ["w Whole"]);
    pipe.reads(written as u64);
}

#[test]
fn a_missing_or_empty_delivery_never_empties_the_catalog() {
    let pipe = Pipe::new("");
    pipe.set(&copy(""), "max_deletions: 100");
    pipe.fails("the directory in does not exist");
    pipe.deliver("in/1.mrc", 3, many("a", 2));
    pipe.deliver("in/2.mrc", 3, many("b", 2));
    pipe.reads(4);
    pipe.deliver("in/2.mrc", 2, "");
    pipe.warns("a file is empty");
    pipe.holds_deletions();
    fs::remove_file(pipe.path("in/2.mrc")).unwrap();
    pipe.write("in/2.mrc.part", many("b", 1));
    pipe.holds_deletions();
    fs::remove_file(pipe.path("in/2.mrc.part")).unwrap();
    symlink("gone", pipe.path("in/2.mrc")).unwrap();
    pipe.warns("a listed file is not there");
    pipe.holds_deletions();
    assert_eq!(pipe.catalog().len(), 4);
}

#[test]
fn a_file_is_deleted_only_when_stored_and_still_the_same() {
    let pipe = Pipe::new(&copy("delete_after_copy: true"));
    pipe.deliver("in/a.mrc", 3, marc("1", "One"));
    pipe.deliver("in/b.mrc", 3, "not records at all");
    pipe.call(&["run", "p"]).exits(1);
    pipe.deliver("in/b.mrc", 3, marc("2", "Old"));
    pipe.counts(&["--dry-run"]);
    assert!(pipe.path("in/a.mrc").exists());
    pipe.counts(&["--last-stage", "harvest"]);
    assert!(pipe.path("in/a.mrc").exists());
    pipe.deliver("in/b.mrc", 3, marc("2", "New"));
    pipe.counts(&[]);
    assert_eq!(pipe.catalog(), ["1 One", "2 New"]);
    assert_eq!(fs::read_dir(pipe.path("in")).unwrap().count(), 0);
}

#[test]
fn an_upload_that_has_only_begun_is_not_deleted() {
    let pipe = Pipe::new(&copy("delete_after_copy: true"));
    pipe.write("in/begun.mrc", "");
    pipe.deliver("in/no-changes.mrc", 3, "");
    pipe.warns("a file is empty");
    assert!(pipe.path("in/begun.mrc").exists() && !pipe.path("in/no-changes.mrc").exists());
}

#[test]
fn a_moved_file_replaces_none_and_is_not_harvested_again() {
    let pipe = Pipe::new(&copy("move_to: ./in/done/\nrecursive: true"));
    for title in ["First", "Second"] {
        pipe.deliver("in/sub/a.mrc", 3, marc("1", title));
        pipe.reads(1);
    }
    assert!(!pipe.path("in/sub/a.mrc").exists());
    assert_eq!(fs::read(pipe.path("in/done/sub/a.mrc")).unwrap(), marc("1", "First"));
    assert_eq!(fs::read_dir(pipe.path("in/done/sub")).unwrap().count(), 2);
    assert_eq!(pipe.counts(&["--from", "2000-01-01"])["read"], 0);
}
