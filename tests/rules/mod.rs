//! Rule sets, enrichment and the tools for trying them.

mod common_mistakes;
mod description;
mod enrichment;
mod imports;
pub mod manual;
mod service;
mod solrmarc;
mod tools;

use serde_json::Value;

use crate::support::Site;

/// A book in MarcEdit's notation. `fields` have `|` between them.
fn book(id: &str, fields: &str) -> String {
    let fields = fields.split('|').map(|field| format!("={}  {}\n", &field[..3], &field[4..]));
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n{}\n", String::from_iter(fields))
}

/// A field of each exported record, with `|` between its values.
fn exported(site: &Site, field: &str) -> Vec<String> {
    site.export().iter().map(|record| values(record, field)).collect()
}

fn values(record: &Value, field: &str) -> String {
    let values =
        record.pointer(&format!("/pnx/{}", field.replace('.', "/"))).and_then(Value::as_array);
    Vec::from_iter(values.into_iter().flatten().filter_map(Value::as_str)).join("|")
}
