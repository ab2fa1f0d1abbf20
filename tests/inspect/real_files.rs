//! Real records, counted by another program.

use std::{collections::BTreeMap, fs, io::Read, process::Command};

use super::*;
use crate::support::shared;

/// The records and occurrences of each field and subfield, from yaz's MARC-in-JSON.
fn counted_by_yaz(site: &Site, file: &str) -> (u64, BTreeMap<String, [u64; 2]>) {
    let mut yaz = Command::new("yaz-marcdump");
    let output = yaz.args(["-o", "json"]).arg(site.path(file)).output().unwrap();
    let (mut records, mut counts) = (0, BTreeMap::<String, [u64; 2]>::new());
    let text = String::from_utf8_lossy(&output.stdout);
    for record in serde_json::Deserializer::from_str(&text).into_iter::<Value>() {
        let (record, mut own) = (record.unwrap(), BTreeMap::<String, u64>::new());
        for (tag, field) in
            record["fields"].as_array().unwrap().iter().flat_map(|it| it.as_object().unwrap())
        {
            *own.entry(tag.clone()).or_default() += 1;
            let subfields = field["subfields"].as_array().into_iter().flatten();
            for code in subfields.flat_map(|subfield| subfield.as_object().unwrap().keys()) {
                *own.entry(format!("{tag}${code}")).or_default() += 1;
            }
        }
        records += 1;
        for (path, times) in own {
            let count = counts.entry(path).or_default();
            *count = [count[0] + 1, count[1] + times];
        }
    }
    (records, counts)
}

#[test]
#[ignore = "needs ../shared and yaz"]
fn field_counts_equal_those_from_yaz() {
    for name in ["libraries/gpo-2026-03.mrc.gz", "holdings/voyager_bibs_mfhd_T0.mrc"] {
        let (site, packed) = (Site::new(), shared(&format!("data/{name}")));
        let mut bytes = fs::read(&packed).unwrap();
        if name.ends_with(".gz") {
            let gzip = std::mem::take(&mut bytes);
            flate2::read::MultiGzDecoder::new(&gzip[..]).read_to_end(&mut bytes).unwrap();
        }
        site.write("a.mrc", bytes);
        let found = site.bibpipe(&["inspect", packed.to_str().unwrap(), "--json"]).exits(0).json();
        let fields = found["fields"].as_object().unwrap().iter();
        let fields = fields.filter(|(path, _)| !path.starts_with("LDR/") && !path.contains('^'));
        let ours = BTreeMap::from_iter(fields.map(|(path, field)| {
            (path.clone(), ["records", "occurrences"].map(|key| field[key].as_u64().unwrap()))
        }));
        let (records, theirs) = counted_by_yaz(&site, "a.mrc");
        assert!(records > 300 && theirs.len() > 100);
        assert_eq!((found["records"].as_u64().unwrap(), ours), (records, theirs), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_library_of_congress_s_authority_records_have_no_problems() {
    for name in ["lc_names_100.mrc", "lc_subjects_genres_64.mrc"] {
        let file = shared(&format!("data/authorities/{name}"));
        let found = Site::new().bibpipe(&["inspect", file.to_str().unwrap(), "--json"]).json();
        assert_eq!(problems(&found), [""; 0], "{name}");
    }
}
