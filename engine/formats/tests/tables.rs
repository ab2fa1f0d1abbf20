use super::*;

fn cells(loaded: &Loaded) -> Vec<String> {
    loaded.rows().iter().map(|row| row.cells.join("|")).collect()
}

fn listed(file: impl AsRef<[u8]>, settings: &ReadSettings) -> Result<Vec<String>, DamagedFile> {
    let mut saved = tempfile::NamedTempFile::new().unwrap();
    saved.write_all(file.as_ref()).unwrap();
    let mut ids = Vec::new();
    read_id_list(saved.path(), settings, &mut |mut listed| {
        ids.extend((!listed.may_be_heading).then(|| listed.row.cells.remove(0)))
    })
    .map(|()| ids)
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let clean = "id,title,year\n020,\"Salt, roads\",1999\nno,Café,\n";
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let tabs = "id\ttitle\tyear\n020\tSalt, roads\t1999\nno\tCafé\t\n";
    for file in [
        clean.as_bytes().to_vec(),
        format!("\u{FEFF}{}", clean.replace('\n', "\r\n")).into(),
        clean.replace('\n', "\r").into(),
        clean.trim_end().into(),
        clean.replace('\n', "\n\n,,\n").into(),
        clean.replace("id,title", "ID , Title").into(),
        format!("Our list,,\nMade on,2026-01-02,\n,,\n{clean}").into(),
        "sep=;\nid;title;year\n020;Salt, roads;1999\nid;title;year\nno;Cafe\u{301};\n".into(),
        tabs.into(),
        tabs.replace("Salt, roads", "\"Salt, roads\"").into(),
        wide(&format!("\u{FEFF}{tabs}")),
    ] {
        let loaded = load_with(&file, &columns(&["id", "title"])).clean();
        assert_eq!(
            cells(&loaded),
            ["020|Salt, roads|1999", "no|Café|"],
            "{}",
            String::from_utf8_lossy(&file)
        );
        assert_eq!(loaded.rows()[0].header[2], "year");
    }
}

#[test]
fn a_stray_quote_or_separator_costs_one_row() {
    for (row, cause) in [("2,\"Open", "never closed"), ("2,Salt, roads", "3 cells for 2 columns")] {
        let file =
            format!("id,title\n1,\"Two\nlines\"\n{row}\n3,\"Heroes\" at sea\n4,\"A \"\"B\"\"\"\n");
        let loaded = load_with(file, &columns(&["id"]));
        assert_eq!(cells(&loaded), ["1|Two\nlines", "3|\"Heroes\" at sea", "4|A \"B\""]);
        assert!(
            loaded.failures.len() == 1 && loaded.failures[0].contains(cause),
            "{:?}",
            loaded.failures
        );
    }
    let tabs = load_with("title\tid\n\"Open\t1\nShut\"\t2\n", &columns(&["id"])).clean();
    assert_eq!(cells(&tabs), ["\"Open|1", "Shut\"|2"]);
}

#[test]
fn what_is_wrong_with_a_table_is_named() {
    let settings = columns(&["id", "isbn"]);
    load_with("key,name\n1,x\n", &settings)
        .is_damaged("no row names a column that the rules read (id, isbn)");
    assert!(load_with(b"id,isbn\n1,Caf\xE9\n", &settings).failures[0].contains("`encoding`"));
    assert!(load_with("id,isbn\n1,9.78031E+12\n", &settings).warns("rounded"));
    assert!(load_with("id,isbn\n1\n", &settings).clean().warns("fewer cells"));
    assert_eq!(load_with("id,isbn\n1,2\n3", &settings).failures, ["the last row is cut off"]);
    let latin =
        load_with(b"ann\xE9e,id\n1999,1\n", &encoded("latin-1", columns(&["Année"]))).clean();
    assert_eq!(latin.rows()[0].header, ["année", "id"]);
}

#[test]
fn rules_by_number_read_tables_with_or_without_a_header() {
    for file in
        ["Title,Number\nSalt,17\nSea,18\n", "Salt,17\nSea,18\n", "Our list\nSalt,17\nSea,18\n"]
    {
        assert_eq!(cells(&load_with(file, &columns(&["1", "2"])).clean()), ["Salt|17", "Sea|18"]);
    }
}

#[test]
fn a_workbook_gives_numbers_in_full_and_plain_dates() {
    let rows = format!(
        "<row r='1'>{}</row><row r='3'>{}{}{}</row>\
         <row r='4'>{}<c r='C4'><v>9780306406157</v></c><c r='D4' s='1'><v>46024</v></c></row><row r='6'>{}</row>",
        text_cell("A1", "Our list"),
        text_cell("B3", "Title"),
        text_cell("C3", "ISBN"),
        text_cell("D3", "Added"),
        text_cell("B4", "\"Salt\"; roads"),
        text_cell("B6", "Sea"),
    );
    let file = workbook(&[
        ("Notes", &format!("<row r='1'>{}</row>", text_cell("A1", "Hello"))),
        ("Books", &rows),
    ]);
    for file in [gzip(&file), file] {
        let loaded = load_with(file, &columns(&["title", "isbn"])).clean();
        assert_eq!(cells(&loaded), ["|\"Salt\"; roads|9780306406157|2026-01-02", "|Sea||"]);
        assert_eq!(loaded.positions[0].member.as_deref(), Some("Books"));
    }
}

#[test]
fn rows_of_one_table_can_be_joined() {
    let loaded = load_with("id,years\n1,\"19\n90\"\n1,2000", &columns(&["id"]));
    let mut first = loaded.raws[0].clone();
    assert!(join_rows(&mut first, &loaded.raws[1]));
    let rows = loaded.rows().into_iter().cloned().collect();
    assert_eq!(parse(&first, &mut Warnings::default()), Ok(SourceRecord::Rows(rows)));
    assert!(!join_rows(&mut first, &load_with("years,id\n2010,1\n", &columns(&["id"])).raws[0]));
    let marc = load(book("a")).raws.remove(0);
    assert!(!join_rows(&mut marc.clone(), &marc));
}

#[test]
fn a_heading_is_not_taken_for_an_id() {
    for file in [
        "0017\nb18",
        "id\n0017\nb18\n",
        "\u{FEFF}Sys. No.,OCLC No.\r\n0017,(OCoLC)1\r\nb18,\r\n",
        "Deleted in March 2026\n\nMMS ID\n0017\n\nb18\n",
        "Withdrawn\n0017\nb18\n",
        "# Exported: 2026-03-01\nMade on,2026-03-01\nSystem Number,OCLC\n0017,1\nb18,2\n",
    ] {
        assert_eq!(listed(file, &marc21()).unwrap(), ["0017", "b18"], "{file}");
        assert_eq!(listed(gzip(file.as_bytes()), &columns(&["1"])).unwrap(), ["0017", "b18"]);
    }
    assert_eq!(listed("Record ID\nsalt\nsea\n", &marc21()).unwrap(), ["salt", "sea"]);
    assert_eq!(listed("salt\nsea\n", &marc21()).unwrap(), ["salt", "sea"]);
    assert_eq!(listed("001\n17\n", &columns(&["001"])).unwrap(), ["17"]);
    assert!(listed("", &marc21()).unwrap().is_empty());
    let sheet = format!(
        "<row r='1'>{}</row><row r='2'><c r='A2'><v>17</v></c></row>",
        text_cell("A1", "id")
    );
    assert_eq!(listed(workbook(&[("Gone", &sheet)]), &marc21()).unwrap(), ["17"]);
    assert!(listed(book("a"), &marc21()).unwrap_err().cause.contains("not a list of ids"));
}
