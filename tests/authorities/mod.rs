//! Authority control, its report, and the PNX browse section.

mod browse;
mod headings;
mod history;
mod real_files;
mod setting_up;

use serde_json::Value;

use crate::support::Site;

fn bib(id: &str, fields: &str) -> String {
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=245  10$aBook {id}\n{fields}\n\n")
}

/// `thesaurus` is 008/11: `a` for LCSH and LC's names, `c` for MeSH, `z` for the one in 040 $f.
fn authority(id: &str, thesaurus: char, fields: &str) -> String {
    let fixed = format!("860211n|\\an{thesaurus}nnaabn");
    format!("=LDR  00000nz\\\\a2200000n\\\\4500\n=001  {id}\n=008  {fixed}\n{fields}\n\n")
}

fn deleted(record: &str) -> String {
    record.replacen("00000n", "00000d", 1)
}

fn authority_pipe(site: &Site, name: &str, more: &str) {
    site.pipe(name, more);
    let path = format!("pipes/{name}.yaml");
    let text = std::fs::read_to_string(site.path(&path)).unwrap();
    site.write(&path, text.replace("marc21", "marc21_authority"));
}

/// Source `north`, whose headings the source `lc` controls, with these records loaded.
fn loaded(authorities: &str, bibs: &str) -> Site {
    let site = Site::new();
    authority_pipe(&site, "lc", "");
    site.pipe("north", "authorities: lc");
    site.write("in/lc/1.mrk", authorities);
    site.write("in/north/1.mrk", bibs);
    site.line("run lc north").exits(0);
    site
}

/// Authority records, and three books: all on an outdated subject, two on an unknown one, and one
/// with an ambiguous author.
pub fn findings(unknown: &str) -> (String, String) {
    let authorities = authority("s1", 'a', "=150  \\\\$aNoncitizens\n=450  \\\\$aIllegal aliens")
        + &authority("n1", 'a', "=100  1\\$aReed, Alma,$d1901-\n=400  1\\$aReed, A.")
        + &authority("n2", 'a', "=100  1\\$aReed, Anton\n=400  1\\$aReed, A.");
    let outdated = "=650  \\0$aIllegal aliens$zUnited States.";
    let unknown = format!("=650  \\0$a{unknown}$xHistory.\n=650  \\0$a{unknown}$vMaps.");
    let bibs = bib("1", &format!("=100  1\\$aReed, A.\n{outdated}"))
        + &bib("2", &format!("{outdated}\n{unknown}"))
        + &bib("3", &format!("{outdated}\n{unknown}"));
    (authorities, bibs)
}

pub fn with_findings() -> Site {
    let (authorities, bibs) = findings("=Silt <b>");
    loaded(&authorities, &bibs)
}

fn values<'a>(record: &'a Value, field: &str) -> Vec<&'a str> {
    let (section, name) = field.split_once('.').unwrap();
    let values = record["pnx"][section][name].as_array().into_iter().flatten();
    values.map(|value| value.as_str().unwrap()).collect()
}

/// The ids of the titles that a search finds as it is typed, sorted.
fn found(site: &Site, query: &str) -> Vec<String> {
    let answer = site.bibpipe(&["search", query, "--exact", "--json"]).exits(0).stdout;
    let ids = regex::Regex::new(r#""id":"([^"]+)""#).unwrap();
    let mut ids = Vec::from_iter(ids.captures_iter(&answer).map(|id| id[1].to_owned()));
    ids.sort();
    ids.dedup();
    ids
}
