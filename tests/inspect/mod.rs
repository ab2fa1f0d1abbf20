//! `inspect`, a pipe's `checks`, and `query` on a file.

mod checks;
mod files;
mod in_a_site;
mod limits;
mod real_files;

use serde_json::{Value, json};

use crate::support::Site;

/// A valid book in MarcEdit's notation, with any further fields. Those of one title are duplicates.
fn book(id: &str, title: &str, more: &str) -> String {
    format!(
        "=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n\
         =008  240115s2001\\\\\\\\enk\\\\\\\\\\\\\\\\\\\\\\000\\0\\eng\\d\n\
         =100  1\\$aReed, Ann.\n=245  10$a{title}.\n=260  \\\\$aLondon :$bHarbour,$c2001.\n\
         =300  \\\\$a212 p. ;$c22 cm.\n{more}\n"
    )
}

/// Inspects a file in a folder that is no site.
#[track_caller]
fn inspected(name: &str, content: impl AsRef<[u8]>) -> Value {
    let site = Site::new();
    site.write(name, content);
    site.bibpipe(&["inspect", name, "--json"]).exits(0).json()
}

/// As in `book 2, map 1`.
fn listed(counts: &Value) -> String {
    let one = |count: &Value| format!("{} {}", count["value"].as_str().unwrap(), count["records"]);
    Vec::from_iter(counts.as_array().unwrap().iter().map(one)).join(", ")
}

/// Each problem's kind and path, sorted.
fn problems(found: &Value) -> Vec<String> {
    let one = |problem: &Value| {
        let [kind, path] = ["kind", "path"].map(|key| problem[key].as_str().unwrap_or_default());
        format!("{kind} {path}").trim().to_owned()
    };
    let mut all = Vec::from_iter(found["problems"].as_array().unwrap().iter().map(one));
    all.sort();
    all
}
