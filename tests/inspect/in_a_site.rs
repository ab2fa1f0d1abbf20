//! Deliveries and stored sources, and what the catalog has already.

use super::*;

fn compare(site: Site) {
    site.pipe("north", "");
    site.pipe("south", "deletions: {files: '*.txt'}");
    let titles = ["River atlas of the lowlands", "Salt marsh birds", "Desert railways"];
    site.write("in/north/1.mrk", book("1", titles[0], "") + &book("2", titles[1], ""));
    site.run("north");
    site.write("in/south/1.mrk", book("2", titles[0], "") + &book("7", titles[2], "=245  10$aX\n"));
    site.write("in/south/2.txt", "99\n");
    let inspect = |what: &str| site.line(&format!("inspect {what} --json")).exits(0).json();
    let in_north = json!([{"value": "north", "records": 1}]);
    let catalog =
        |same_id| json!({"compared": 2, "found": 1, "sources": in_north, "same_id": same_id});
    assert_eq!(inspect("in/south/1.mrk")["catalog"], catalog(Value::Null));
    assert_eq!(inspect("in/south/1.mrk --pipe north")["catalog"], catalog(json!(1)));
    assert_eq!(inspect("in/south/1.mrk --no-catalog")["catalog"], Value::Null);

    site.line("inspect --pipe south").exits(2).says("no delivery waiting");
    site.line("run south --last-stage harvest").exits(0);
    let waiting = inspect("--pipe south");
    assert_eq!(
        (&waiting["catalog"], problems(&waiting)),
        (&catalog(json!(0)), vec!["repeated_field 245".into()])
    );
    assert_eq!(inspect("--run 2"), waiting);

    site.run("south");
    for what in ["--run 2", "--run 3", "--source south"] {
        let found = inspect(what);
        assert_eq!(
            (&found["fields"], &found["problems"]),
            (&waiting["fields"], &waiting["problems"])
        );
    }
    assert_eq!(inspect("--source south")["catalog"], catalog(Value::Null));
    site.line("inspect --source suoth").exits(2).says("did you mean \"south\"");
}

#[test]
fn a_file_a_delivery_and_a_source_are_compared_with_the_catalog() {
    compare(Site::new());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn they_are_compared_on_postgres_too() {
    compare(Site::on_postgres());
}
