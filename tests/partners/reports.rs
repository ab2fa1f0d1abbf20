use super::*;

fn report(site: &Site, name: &str) -> String {
    fs::read_to_string(site.path(&format!("out/{name}"))).unwrap()
}

#[test]
fn each_file_gets_a_report_whose_cells_stay_text() {
    let site = Site::new();
    pipe(&site, "v", "partner_reports: out");
    put(&site, "v", &[record("=1+1", "")]);
    load(&site, "v", &[deletion("b"), record("", "")]);
    let first = "file,position,record,item,outcome,counted_as,reason\n\
                 01.mrk,record 1 at byte 0,'=1+1,,success,added,\n";
    assert_eq!(report(&site, "01.mrk.run1.csv"), first);
    let second = report(&site, "02.mrk.run1.csv");
    has(&second, ",b,,exception,skipped,a deletion of an id that is not in the catalog\n");
    has(&second, ",,,failure,failed,it has no id");
    assert_eq!(site.line("report 1 --records --file 02.mrk").exits(0).stdout, second);
    site.line("report 1 --records --file 03.mrk").exits(2).says("unknown file");
}

#[test]
fn a_file_with_too_many_records_is_refused_and_its_report_says_so() {
    let site = Site::new();
    pipe(&site, "v", "partner_reports: out\nmax_records_per_file: 2");
    put(&site, "v", &[record("a", ""), record("b", "")]);
    put(&site, "v", &["c", "d", "e", "f"].map(|id| record(id, "")));
    let cause = "02.mrk holds more than 2 records, which is the pipe's max_records_per_file";
    site.line("run v --dry-run").exits(1).says(cause);
    assert!(!site.path("out").exists());
    site.line("run v").exits(1).says(cause).says("--skip-file 02.mrk");
    assert!(ids(&site).is_empty());
    for name in ["01.mrk.run1.csv", "02.mrk.run1.csv"] {
        has(&report(&site, name), cause);
        assert!(!report(&site, name).contains("success"));
    }
    assert_eq!(counts(&site, "resume 1 --skip-file 02.mrk"), "2 added");
    has(&report(&site, "01.mrk.run1.csv"), ",b,,success,added,");
}

#[test]
fn reports_that_could_not_be_written_follow_on_resume() {
    let site = Site::new();
    pipe(&site, "v", "partner_reports: out");
    site.write("out", "a file in the folder's place");
    put(&site, "v", &[record("a", "")]);
    site.line("run v").exits(1).says("the partner's reports can't be written to out");
    fs::remove_file(site.path("out")).unwrap();
    site.line("resume 1").exits(0);
    has(&report(&site, "01.mrk.run1.csv"), ",a,,success,added,");
}
