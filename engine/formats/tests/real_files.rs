//! Real exports, and files from other projects' test suites, read from beside the project.

use std::{collections::HashMap, fs, path::PathBuf, process::Command};

use unicode_normalization::UnicodeNormalization;

use super::*;

fn data(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(relative)
}

fn read(relative: &str) -> Vec<u8> {
    fs::read(data(relative)).expect(relative)
}

/// Each file under a folder, with the rough count of records that its listing gives.
fn listed(folder: &str) -> Vec<(String, Option<usize>)> {
    let listing = String::from_utf8(read("SOURCES.tsv")).unwrap();
    let rows: Vec<Vec<_>> = listing.lines().map(|line| line.split('\t').collect()).collect();
    let count = rows[0].iter().position(|name| *name == "records").unwrap();
    let files = rows.iter().filter(|row| row[0].starts_with(folder));
    let files: Vec<_> = files.map(|row| (row[0].to_owned(), row[count].parse().ok())).collect();
    assert!(!files.is_empty());
    files
}

fn settings_for(path: &str) -> ReadSettings {
    match path.split('/').nth(1).unwrap() {
        "kbart" => columns(&["publication_title", "title_url"]),
        "csv" => columns(&["1", "2"]),
        "xlsx" | "unimarc" => ReadSettings::default(),
        _ => marc21(),
    }
}

fn total(loaded: &Loaded) -> usize {
    loaded.raws.len() + loaded.joined as usize
}

#[test]
#[ignore = "needs the reference data"]
fn every_ordinary_file_loads_or_names_the_setting_that_loads_it() {
    let needs = HashMap::from([
        ("pymarc_1251.dat", ("encoding", "cp1251")),
        ("rubymarc_cp866_multirecord.marc", ("encoding", "cp866")),
        ("rubymarc_cp866_unimarc.marc", ("encoding", "cp866")),
        ("yaz_marc1.marc", ("encoding", "latin-1")),
        ("gokb_brill_master_2013_2013.csv", ("encoding", "latin-1")),
        ("ingestion3_orbis-cascade.xml", ("record_path", "Aggregation")),
    ]);
    let true_counts = HashMap::from([
        // The listing counts ten lines above the header.
        ("gokb_brill_master_2013_2013.csv", 169),
        ("gokb_wiley_Full_Collection_2012_2014_Nesli2.csv", 1370),
        // It leaves out a deleted record, and one with a bad byte.
        ("recordmanager2_ListRecordsKNAVALL.xml", 3),
        ("reservoir_oai-response-1.xml", 4),
        ("reservoir_pennstate-bad-rec-20221216.xml.gz", 300),
        // It counts the description of the item's collection.
        ("ingestion3_orbis-cascade.xml", 1),
        // It gives no count for workbooks.
        ("gokb_Brill_primary_source_collection_prices_2018.xlsx", 91),
        ("gokb_Pharma_Front.xlsx", 56),
    ]);
    let mut faults = Vec::new();
    for (path, count) in [listed("formats/"), listed("libraries/")].concat() {
        let name = path.rsplit('/').next().unwrap();
        if path.contains("marc-broken") || name.starts_with("pymarc_test_") {
            continue;
        }
        let (file, settings) = (read(&path), settings_for(&path));
        let mut loaded = load_with(&file, &settings);
        let refusal =
            loaded.damage.clone().or(loaded.failures.first().cloned()).unwrap_or_default();
        if refusal.contains("OAI-PMH") && path.contains("oai-pmh") {
            // Errors, and answers to the verbs that give no metadata.
            assert!(!String::from_utf8_lossy(&file).contains("<metadata>"), "{path}");
            continue;
        }
        if let Some((setting, value)) = needs.get(name) {
            // One accented letter is too little to refuse a record for, so that only warns.
            let setting_named = match *setting {
                "record_path" => format!("`record_path: {value}`"),
                _ => format!("`{setting}`"),
            };
            if !(refusal.contains(&setting_named)
                || (name == "yaz_marc1.marc" && loaded.warns(&setting_named)))
            {
                faults.push(format!("{path} is not refused for its {setting}: {refusal}"));
            }
            loaded = load_with(
                &file,
                &if *setting == "encoding" { encoded(value, settings) } else { at_path(value) },
            );
        }
        // Each web archive has one page, beside requests and the crawler's notes.
        let expected = if path.contains("/warc/") {
            Some(1)
        } else {
            true_counts.get(name).copied().or(count)
        };
        if (Some(total(&loaded)), loaded.failures.len(), &loaded.damage) != (expected, 0, &None) {
            faults.push(format!(
                "{path}: {} of {expected:?}, {:?} {:?}",
                total(&loaded),
                loaded.failures,
                loaded.damage
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
#[ignore = "needs the reference data"]
fn a_broken_file_loses_no_good_record() {
    let failing = HashMap::from([
        ("marc4j_chabon-missing-controlfield-tag.xml", 1),
        ("marc4j_chabon-missing-datafield-tag.xml", 1),
        ("marc4j_chabon-missing-subfield-code.xml", 1),
        // One directory has a tag that isn't ASCII, and one record has no fields.
        ("pymarc_bad_records.mrc", 2),
    ]);
    for (path, count) in listed("formats/marc-broken/") {
        let file = read(&path);
        let loaded = load(&file);
        let failures = failing.get(path.rsplit('/').next().unwrap()).copied().unwrap_or(0);
        assert_eq!(
            (loaded.failures.len(), &loaded.damage),
            (failures, &None),
            "{path}: {:?}",
            loaded.failures
        );
        // The one file with no count holds three records.
        assert_eq!(total(&loaded) + failures, count.unwrap_or(3), "{path}");
        if loaded.raws.first().is_some_and(|raw| raw.format == Format::Marc)
            && !path.ends_with(".gz")
        {
            let framed = load([book("first"), file, book("last")].concat());
            let ids = framed.ids();
            assert_eq!(
                (ids[0], ids[ids.len() - 1], ids.len()),
                ("first", "last", loaded.records.len() + 2),
                "{path}"
            );
        }
    }
}

#[test]
#[ignore = "needs the reference data"]
fn marc8_lines_decode_as_expected() {
    let (given, expected) =
        (read("formats/marc8/pymarc_test_marc8.txt"), read("formats/marc8/pymarc_test_utf8.txt"));
    let expected = String::from_utf8(expected).unwrap();
    // The expected text of the last line, the 1,515th, is itself wrong.
    let pairs: Vec<_> =
        given.split(|byte| *byte == b'\n').zip(expected.lines()).take(1_514).collect();
    assert_eq!(pairs.len(), 1_514);
    for (given, expected) in pairs {
        let text = TextEncoding::MARC_8.decode(given.trim_ascii_end(), &mut Warnings::default());
        assert_eq!(nfc::composed(text.into()), expected.trim_ascii_end().nfc().collect::<String>());
    }
}

#[test]
#[ignore = "needs the reference data"]
fn twins_have_the_same_fields() {
    let fields = |name: &str| load(read(&format!("formats/{name}"))).clean().fields();
    let mut twins = vec![
        (
            "marc8/solrmarc_specTestRecs.mrc".to_owned(),
            "marc8/solrmarc_specTestRecs.xml.gz".to_owned(),
        ),
        (
            "marc8/cataloging_basic_coll_el_marc8.mrc".into(),
            "marc8/cataloging_basic_coll_el_utf8.mrc".into(),
        ),
        ("marc8/pymarc_marc8.dat".into(), "marc8/pymarc_utf8_with_leader_flag.dat".into()),
        ("marc8/marc4j_brkrtest_UTF8.mrc".into(), "mrk/marc4j_brkrtest.mrk8".into()),
        ("marc8/marc4j_brkrtest_UTF8.mrc".into(), "mrk/marc4j_brkrtest.mrk".into()),
        ("mrk/catmandu_camel.mrc".into(), "mrk/catmandu_camel.mrk".into()),
        (
            "marc-utf8/traject_test_data.utf8.mrc".into(),
            "marc-json/traject_test_data.utf8.json".into(),
        ),
        (
            "marc-utf8/traject_test_data.utf8.mrc".into(),
            "marcxml/traject_test_data.utf8.marc.xml".into(),
        ),
    ];
    for (number, ending) in (6..=9).flat_map(|number| [(number, "xml"), (number, "json")]) {
        twins.push((
            format!("marc8/yaz_marc{number}.marc"),
            format!("marc8/yaz_marc{number}.{ending}"),
        ));
    }
    for (one, other) in twins {
        assert_eq!(fields(&one), fields(&other), "{one} and {other}");
    }
    // These pairs differ in their notes: the 500s were edited, and the 880s have stray bytes.
    for (one, other, notes) in [
        ("marc4j_brkrtest.mrc", "marc4j_brkrtest_UTF8.mrc", "=500  "),
        ("yaz_marc12.marc", "yaz_marc12.xml", "=880  \\\\$65"),
    ] {
        let rest = |name: &str| -> Vec<String> {
            let all = fields(&format!("marc8/{name}")).join("\n");
            all.lines().filter(|line| !line.starts_with(notes)).map(String::from).collect()
        };
        assert_eq!(rest(one), rest(other));
    }
}

/// What `yaz-marcdump` makes of a file, which it must read without a warning.
fn yaz(arguments: &str, file: &[u8]) -> Vec<u8> {
    let mut saved = tempfile::NamedTempFile::new().unwrap();
    saved.write_all(file).unwrap();
    let output =
        Command::new("yaz-marcdump").args(arguments.split(' ')).arg(saved.path()).output().unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

#[test]
#[ignore = "needs the reference data and yaz-marcdump"]
fn yaz_reads_real_records_and_our_own_as_we_do() {
    for (name, conversion) in
        [("gpo-2026-03", "-o marcxml"), ("virginia-marc8", "-f marc8 -t utf8 -o marcxml")]
    {
        let loaded = load(read(&format!("libraries/{name}.mrc.gz"))).clean();
        let expected = loaded.fields();
        assert!(
            load(yaz(conversion, &write_records(&loaded.raws))).clean().fields() == expected,
            "{name}"
        );
        let (mut binary, mut xml) = (Vec::new(), b"<collection>".to_vec());
        for record in loaded.marc() {
            write_marc(record, &mut binary, &mut Warnings::default()).unwrap();
            write_marcxml(record, &mut xml, &mut Warnings::default());
        }
        xml.extend(b"</collection>");
        assert_eq!(String::from_utf8_lossy(&yaz("-n", &binary)), "");
        assert!(yaz("-i marcxml -o marc", &xml) == binary, "{name}");
        assert!(load(binary).clean().fields() == expected, "{name}");
    }
}
