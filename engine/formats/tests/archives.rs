use super::*;

#[test]
fn every_packing_and_nesting_gives_the_same_records() {
    let (a, b) = (book("a"), book("b"));
    let both = [a.clone(), b.clone()].concat();
    let tar = tarred(&[("x/a.mrc", &a), ("x/b.txt", &gzip(&b))]);
    for file in [
        gzip(&both),
        [gzip(&a), gzip(&b), vec![0; 700]].concat(),
        gzip(&tar),
        [tarred(&[("a", &a)]), tarred(&[("b", &b)])].concat(),
        zipped(&[("a", &a), ("b", &b)]),
        gzip(&zipped(&[("inner.tar.gz", &gzip(&tar))])),
    ] {
        assert_eq!(load(file).clean().ids(), ["a", "b"]);
    }
}

#[test]
fn a_position_names_the_member() {
    let inner = tarred(&[("b.mrc", &[book("a"), book("b")].concat())]);
    let loaded = load(zipped(&[("day/one.tar", &inner)]));
    let expected = format!("day/one.tar/b.mrc, record 2 at byte {}", book("a").len());
    assert_eq!(loaded.positions[1].to_string(), expected);
}

#[test]
fn an_archive_cut_anywhere_is_damaged() {
    let tar = tarred(&[("a", &book("a")), ("b", &book("b"))]);
    for file in [gzip(&tar), gzip(&book("a")), zipped(&[("a", &book("a"))]), tar] {
        for length in 1..file.len() {
            assert!(load(&file[..length]).damage.is_some(), "{length} of {}", file.len());
        }
    }
}

#[test]
fn a_wrong_checksum_or_trailing_junk_is_damage() {
    let mut file = gzip(&tarred(&[("a", &book("a"))]));
    load([&file[..], b"more than zeros"].concat()).is_damaged("can't be read");
    let checksum = file.len() - 6;
    file[checksum] ^= 1;
    load(file).is_damaged("checksum");
}

#[test]
fn readme_files_are_skipped_but_other_unknown_members_fail_the_file() {
    let a = book("a");
    let loaded =
        load(zipped(&[("__MACOSX/._a", b"\0\x05"), ("README.txt", b"Hello"), ("a", &a)])).clean();
    assert_eq!(loaded.ids(), ["a"]);
    assert_eq!(loaded.warnings.0.iter().map(|it| &it.example).collect::<Vec<_>>(), ["README.txt"]);
    load(zipped(&[("README.txt", b"Hello")])).is_damaged("only README.txt");
    load(zipped(&[("a", &a), ("b.mrc", b"Disk full")]))
        .is_damaged("member b.mrc: holds no records");
}

#[test]
fn what_is_not_records_says_what_it_is() {
    for (file, cause) in [
        ("%PDF-1.7", "PDF"),
        ("<!DOCTYPE html><html><body>502</body></html>", "web page"),
        ("00123\n00456\n", "text that begins"),
        ("<error>No such file</error>", "no records were found"),
    ] {
        load(file).is_damaged(cause);
    }
    let settings = ReadSettings { format: FormatChoice::Named(Format::Marc), ..marc21() };
    load_with(xml_book("a"), &settings).is_damaged("holds XML, but the pipe's `format`");
    assert!(load("").clean().warns("empty"));
}

#[test]
fn reading_stops_when_asked() {
    let mut count = 0;
    let result = read_bytes(&book("a").repeat(5), &marc21(), &mut |_| {
        count += 1;
        ControlFlow::Break(())
    });
    assert_eq!((result, count), (Ok(()), 1));
}
