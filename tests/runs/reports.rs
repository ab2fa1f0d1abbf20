//! `status`, `runs` and `report`.

use super::*;

#[test]
fn a_report_gives_each_file_with_its_findings_grouped() {
    let site = loaded(4, "");
    site.write("in/north/=2.mrk", books(3..6) + &nameless(0..5) + &deleted("0") + &deleted("x"));
    site.run("north");
    let report = site.line("report 2 --json").exits(0).json();
    assert_eq!(report["files"][0]["counts"], report["counts"]);
    let failed = &report["files"][0]["failed"][0];
    assert!(failed["count"] == 5 && failed["examples"].as_array().unwrap().len() == 3, "{failed}");
    site.line("report 2").exits(0).says("kept as var/runs/2/files/").says("not in the catalog: x");
    site.line("report 2 --csv").exits(0).says("2,'=2.mrk,count,failed,5,");
    site.line("report 9").exits(2).says("there is no run 9");
    assert_eq!(site.line("runs north --json").exits(0).json_lines().len(), 2);

    let status = source_status(&site);
    for (name, count) in
        [("harvested", 11), ("failed", 5), ("ingested", 6), ("live", 5), ("difference", 6)]
    {
        assert_eq!(status[name], count, "{name}");
    }
    assert!(status["harvest_enabled"] == true && status["last_success"].is_string());
    assert_eq!(status["harvest_position"], "=2.mrk");
}

#[test]
fn files_expire_unless_their_delivery_still_waits() {
    let site = loaded(1, "");
    assert!(site.path("var/runs/1/files").exists());
    site.write("bibpipe.yaml", "keep_files_days: 0");
    site.write("in/north/2.mrk", books(1..2));
    site.line("run north --last-stage harvest").exits(0);
    assert!(!site.path("var/runs/1").exists() && site.path("var/runs/2/files").exists());
    assert_counts(&site.run("north"), &[("added", 1)]);
    assert!(!site.path("var/runs/2").exists());
}
