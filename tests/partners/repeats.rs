//! A bib that is repeated once for each of its many items.

use std::path::Path;

use super::*;

const ITEMS: &str = "last_stage: persistence
error_threshold: 100
updates:
  items: {key: 876$p, ids: $a, holdings: [852, 866], create: true, withdrawn: {$j: Gone}}
  protect:
    - {field: 876$x, unless: NA}
    - 852$b
    - 590";

fn bytes_below(path: &Path) -> u64 {
    let Ok(entries) = fs::read_dir(path) else { return path.metadata().unwrap().len() };
    entries.map(|entry| bytes_below(&entry.unwrap().path())).sum()
}

#[test]
fn the_work_of_a_repeat_does_not_grow_with_the_items_before_it() {
    let (site, mut random) = (Site::new(), fastrand::Rng::with_seed(1));
    pipe(&site, "v", ITEMS);
    let mut repeat = |n| record("a", &format!("852 $01|876 $01$a{n}$p{}", random.u64(..)));
    put(&site, "v", &Vec::from_iter((0..1500).map(&mut repeat)));
    // A refused delivery keeps all that was prepared. With every version whole, that is over 10 MB.
    put(&site, "v", &["Please find the records attached.".into()]);
    site.line("run v").exits(1);
    let bytes = bytes_below(&site.path("var/runs"));
    assert!(bytes < 2_000_000, "{bytes}");
    assert_eq!(counts(&site, "resume 1 --skip-file 02.mrk"), "1 added, 1499 skipped");
    let exported = site.line("export --format marcxml").exits(0).stdout;
    assert_eq!(exported.matches("tag=\"876\"").count(), 1500);
}

fn random_version(random: &mut fastrand::Rng) -> String {
    let mut fields = format!("590 $aNote {}", random.u8(..3));
    for number in 0..random.u8(..4) {
        let (barcode, holdings) = (random.u8(..150), random.u8(..13) * 3 + number);
        let id = if random.u8(..20) == 0 { 0 } else { barcode };
        let [status, sharing] = [["In", "In", "Gone"], ["NA", "Open", "Shared"]]
            .map(|values| random.choice(values).unwrap());
        fields += &format!("|852 $0{holdings}$b{}|866 $0{holdings}$av.{barcode}", random.u8(..3));
        fields += &format!("|876 $0{holdings}$a{id}$p{barcode}$j{status}$x{sharing}");
    }
    let version = record(["a", "a", "a", "b"][random.usize(..4)], &fields);
    // One in twenty fails, for lack of a title.
    if random.u8(..20) == 0 { version.replace("=245", "=500") } else { version }
}

#[test]
fn repeats_merge_as_they_do_with_the_whole_record() {
    let load = |site: Site, more: &str| {
        pipe(&site, "v", &format!("{ITEMS}{more}"));
        let mut random = fastrand::Rng::with_seed(16);
        [200, 120].map(|count| {
            let versions = Vec::from_iter((0..count).map(|_| random_version(&mut random)));
            (load(&site, "v", &versions), outcomes(&site), marc(&site), site.export().len())
        })
    };
    // This protects nothing, but its condition could read any item.
    let whole = load(Site::new(), "\n    - {field: 599, when: {001: z}}");
    assert_eq!(load(Site::new(), ""), whole);
    assert_eq!(load(Site::new().with_batches_of(7), ""), whole);
}
