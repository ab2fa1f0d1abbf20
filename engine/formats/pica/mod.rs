//! PICA+, the format of OCLC's CBS and so of K10plus, hebis, the DNB, the ZDB and the GND.
//!
//! `text` reads its plain and normalized forms, and `xml/pica.rs` the two kinds of XML.

mod text;

pub use text::{parse, split, starts_records};

use super::{nfc, outcome::excerpt};
use crate::{
    model::Reason,
    record::{PicaField, PicaRecord, PicaTag},
};

/// A field that has no subfields yet. The occurrence may be empty.
pub fn field(tag: &str, occurrence: &str) -> Result<PicaField, Reason> {
    let is_number = occurrence.len() <= 3 && occurrence.bytes().all(|byte| byte.is_ascii_digit());
    let Some(tag) = PicaTag::parse(tag.as_bytes()).filter(|_| is_number) else {
        let slash = if occurrence.is_empty() { "" } else { "/" };
        let name = excerpt(format!("{tag}{slash}{occurrence}").as_bytes());
        return Err(Reason::new("not a PICA tag, such as 021A or 028C/01", format!("{name:?}")));
    };
    Ok(PicaField { tag, occurrence: occurrence.parse().unwrap_or(0), subfields: Vec::new() })
}

pub fn add_subfield(field: &mut PicaField, code: &str, value: String) -> Result<(), Reason> {
    match code.as_bytes() {
        [code] if code.is_ascii_alphanumeric() => {
            field.subfields.push((*code, nfc::composed(value)));
            Ok(())
        }
        _ => Err(Reason::new(
            "a subfield's code is not a letter or digit",
            format!("{:?} in {}", excerpt(code.as_bytes()), field.name()),
        )),
    }
}

pub fn record(fields: Vec<PicaField>) -> Result<PicaRecord, Reason> {
    if fields.is_empty() {
        return Err("there are no PICA fields here".into());
    }
    // Read as one, two records would lose the second and mix up their copies.
    if fields.iter().filter(|field| field.tag == PicaTag::NUMBER).count() > 1 {
        return Err("it has two numbers (003@), so records have run together".into());
    }
    Ok(PicaRecord { fields })
}
