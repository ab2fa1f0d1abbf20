//! Holdings and items, separate holdings records, and records that depend on others.

mod history;
mod lookups;
mod published;
mod real_files;
mod separate;

use serde_json::Value;

use crate::support::Site;

fn bib(id: &str, more: &str) -> String {
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=245  10$aBook {id}\n{more}\n\n")
}

/// A holdings record at this location of the main library, for each of the bibs.
fn holdings(id: &str, bibs: &[&str], location: &str) -> String {
    let links = String::from_iter(bibs.iter().map(|bib| format!("=004  {bib}\n")));
    format!("=LDR  00000nx\\\\a22000001i\\4500\n=001  {id}\n{links}=852  0\\$bMAIN$c{location}\n\n")
}

fn deleted(record: &str) -> String {
    record.replacen("00000n", "00000d", 1)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Each title's id, with the locations of its holdings.
fn shelves(site: &Site) -> Vec<String> {
    let line = |record: &Value| {
        let locations = list(&record["holdings"]).map(|holding| &holding["location"]);
        let parts = [&record["source_id"]].into_iter().chain(locations);
        Vec::from_iter(parts.map(|part| part.as_str().unwrap())).join(" ")
    };
    site.export().iter().map(line).collect()
}

fn waiting(site: &Site) -> u64 {
    site.line("status --json").exits(0).json()["sources"][0]["waiting_holdings"].as_u64().unwrap()
}

/// Source `north`, with a pipe `north` for its bibs and a pipe `shelves` for its holdings.
fn with_two_pipes(site: Site) -> Site {
    site.pipe("north", "holdings: marc21");
    site.pipe("shelves", "source: north\nholdings: marc21\ndeletions: {files: '*.csv'}");
    site
}
