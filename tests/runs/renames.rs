//! A renamed pipe carries on where it was.

use std::fs;

use super::*;

fn corrected_site() -> Site {
    let site = Site::new();
    site.pipe("a", "source: north");
    site.pipe("u", "source: north");
    site.write("in/a/full.mrk", books(0..5));
    site.write("in/u/fix.mrk", book("1", "Corrected title", "") + &deleted("2"));
    site.line("run a u").exits(0);
    site
}

fn rename(site: &Site, from: &str, to: &str) {
    let [from, to] = [from, to].map(|name| site.path(&format!("pipes/{name}.yaml")));
    fs::rename(from, to).unwrap();
}

#[test]
fn a_rename_loads_no_old_file_again() {
    let site = corrected_site();
    let before = exported(&site);
    for (from, to) in [("a", "b"), ("b", "a")] {
        rename(&site, from, to);
        assert_counts(&counts(&site, &format!("run {to} --dry-run")), &[]);
        site.line(&format!("run {to}")).exits(0).says("nothing read").says("was renamed");
        assert!(exported(&site) == before);
    }
    site.write("in/a/new.mrk", books(5..6));
    assert_counts(&site.run("a"), &[("added", 1)]);
}

#[test]
fn two_pipes_can_swap_their_names() {
    let site = corrected_site();
    for (from, to) in [("a", "aside"), ("u", "a"), ("aside", "u")] {
        rename(&site, from, to);
    }
    assert_counts(&site.run("a"), &[]);
    assert_counts(&site.run("u"), &[]);
}

#[test]
fn a_new_pipe_for_another_folder_takes_over_nothing() {
    let site = corrected_site();
    remove(&site, "pipes/a.yaml");
    site.pipe("b", "source: north");
    site.write("in/b/full.mrk", books(0..5));
    assert_counts(&site.run("b"), &[("added", 1), ("updated", 1), ("unchanged", 3)]);
}
