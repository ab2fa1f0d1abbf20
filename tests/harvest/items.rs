//! The items of Sierra and Polaris, against servers written from their documentation.

use std::fs;

use serde_json::{Value, json};

use super::{
    Pipe, files_below,
    library_systems::{
        bib, polaris, polaris_bibs, polaris_ids, polaris_settings, sierra, sierra_settings,
    },
};

/// Each published item, after its bib and its holding.
fn copies(pipe: &Pipe) -> Vec<String> {
    let mut lines = Vec::new();
    for record in pipe.export() {
        for holding in record["holdings"].as_array().into_iter().flatten() {
            for item in holding["items"].as_array().unwrap() {
                let shelf = [&record["source_id"], &holding["location"], &holding["call_number"]];
                let parts = shelf.into_iter().chain([&item["barcode"], &item["status"]]);
                lines.push(Vec::from_iter(parts.filter_map(Value::as_str)).join(" "));
            }
        }
    }
    lines
}

fn assert_keeps_no(text: &str, pipe: &Pipe) {
    for file in files_below(&pipe.path("var")) {
        let content = fs::read(&file).unwrap();
        assert!(!String::from_utf8_lossy(&content).contains(text), "{}", file.display());
    }
}

fn sierra_item(id: u32, bibs: &[&str], status: Value) -> Value {
    json!({"id": id.to_string(), "bibIds": bibs, "barcode": format!("B{id}"), "status": status,
        "location": {"code": "mst  ", "name": "Main stacks"}, "callNumber": "|aTC555|b.R44",
        "suppressed": id == 14, "fixedFields": {"66": {"value": "patron 7731"}},
        "varFields": [{"fieldTag": "x", "content": "Lost by patron 7731"}]})
}

#[test]
fn sierras_items_reach_their_bibs_as_they_come_change_move_and_go() {
    let web = sierra(|asked| {
        let (is_in, is_out) = (json!({"code": "-"}), json!({"code": "-", "duedate": "2026-04-01"}));
        let is_first = asked.argument("updatedDate").is_empty();
        match (asked.path().ends_with("/items"), asked.argument("deleted") == "true", is_first) {
            (false, false, true) => vec![bib(1, "One"), bib(2, "Two")],
            (false, ..) => Vec::new(),
            (true, true, _) => vec![json!({"id": "1", "deleted": true})],
            (true, false, true) => vec![
                sierra_item(1, &["1"], is_in.clone()),
                sierra_item(12, &["1", "2"], is_in.clone()),
                sierra_item(13, &["2"], is_in.clone()),
                sierra_item(14, &["2"], is_in),
            ],
            (true, false, false) => {
                vec![sierra_item(12, &["1", "2"], is_out), sierra_item(13, &["1"], is_in)]
            }
        }
    });
    let pipe = Pipe::new("");
    pipe.set(&sierra_settings(&web), "holdings: sierra");
    pipe.reads(6);
    let expected = |items: &[(u8, u8, &str)]| {
        let line =
            |(bib, item, status): &(u8, u8, &str)| format!("{bib} mst TC555 .R44 B{item} {status}");
        Vec::from_iter(items.iter().map(line))
    };
    let (is_in, is_out) = ("available", "checked_out");
    assert_eq!(
        copies(&pipe),
        expected(&[(1, 1, is_in), (1, 12, is_in), (2, 12, is_in), (2, 13, is_in)])
    );
    pipe.reads(3);
    assert_eq!(copies(&pipe), expected(&[(1, 12, is_out), (1, 13, is_in), (2, 12, is_out)]));
    assert_eq!(pipe.catalog(), ["1 One", "2 Two"]);
    assert_keeps_no("patron 7731", &pipe);

    let asked = web.log.count("/items");
    pipe.set(&(sierra_settings(&web) + "\nitems: false"), "holdings: sierra");
    pipe.reads(2);
    assert_eq!(web.log.count("/items"), asked);
}

fn polaris_items(items: &[(u64, u64, &str)]) -> Value {
    let row = |(id, bib, status): &(u64, u64, &str)| {
        json!({"ItemRecordID": id, "BibliographicRecordID": bib, "CircStatus": status,
            "LocationID": 3, "LocationName": "Main", "CollectionName": "Adult", "CallNumber": "627",
            "Barcode": format!("B{id}"), "IsDisplayInPAC": *id != 14, "LastCircDate": "Apr 27 2007"})
    };
    json!({"PAPIErrorCode": items.len(), "ItemGetRows": Vec::from_iter(items.iter().map(row))})
}

#[test]
fn polariss_items_reach_their_bibs_as_they_come_change_move_and_go() {
    let web = polaris(|call, asked| {
        let ids = |ids: &[u64]| {
            let rows = Vec::from_iter(ids.iter().map(|id| json!({"ItemRecordID": id})));
            json!({"PAPIErrorCode": 0, "ItemIDListRows": rows})
        };
        let is_first = asked.argument("startdatemodified").is_empty();
        match (call, asked.argument("lastid").as_str()) {
            ("MARCXML/paged", "0") if is_first => {
                polaris_bibs(&[(1, true, "One"), (2, true, "Two")])
            }
            ("MARCXML/paged", "0") => polaris_bibs(&[(3, true, "Three")]),
            ("items/bibid/1", _) => polaris_items(&[(1, 1, "In"), (12, 1, "In")]),
            ("items/bibid/2", _) => polaris_items(&[(13, 2, "In"), (14, 2, "In")]),
            ("items/bibid/3", _) => polaris_items(&[(15, 3, "On-Order")]),
            ("items/deleted/paged", "0") => ids(&[1]),
            ("items/updated/paged", "0") => ids(&[1, 12]),
            ("items/updated/paged", "12") => ids(&[13, 15]),
            ("item/12", _) => polaris_items(&[(12, 1, "Out")]),
            ("item/13", _) => polaris_items(&[(13, 1, "In")]),
            _ => polaris_ids(&[]),
        }
    });
    let pipe = Pipe::new("");
    pipe.set(&polaris_settings(&web), "holdings: polaris");
    pipe.reads(6);
    let first =
        ["1 Adult 627 B1 available", "1 Adult 627 B12 available", "2 Adult 627 B13 available"];
    assert_eq!(copies(&pipe), first);
    pipe.reads(5);
    let second =
        ["1 Adult 627 B12 checked_out", "1 Adult 627 B13 available", "3 Adult 627 B15 on_order"];
    assert_eq!(copies(&pipe), second);
    assert_eq!(pipe.catalog(), ["1 One", "2 Two", "3 Three"]);
    assert_eq!(web.log.count("item/15"), 0);
    assert_keeps_no("Apr 27", &pipe);
}
