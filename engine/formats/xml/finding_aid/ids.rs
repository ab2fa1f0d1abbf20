//! Gives components ids that stay the same from one version of a finding aid to the next.
//!
//! They are stored, so the way that they are made never changes.

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::outline::Unit;
use crate::{
    formats::{limits, xml::tree},
    model::{Fingerprint, Reason, Warnings},
};

/// A component without an `id` is known by the first of these groups that has any text.
pub const NAMING_PARTS: [&[&str]; 3] =
    [&["unitid"], &["unittitle", "unitdate", "unitdatestructured"], &["container"]];

/// The id of each unit, as `COLLECTION_KEY`.
pub fn assign(units: &[Unit<'_>], collection: &str) -> Result<Vec<String>, Reason> {
    let mut keys = vec![String::new()];
    let (mut taken, mut twins) = (HashSet::default(), HashMap::<String, u32>::default());
    let mut bytes = 0;
    for unit in &units[1..] {
        let stated = unit.tag.attribute("id").map(|id| id.trim().to_owned());
        let first_choice = match stated.filter(|id| !id.is_empty()) {
            Some(id) => id,
            None => derived_key(unit, &keys[unit.parent.unwrap_or(0)])?,
        };
        let mut key = first_choice.clone();
        while !taken.insert(key.clone()) {
            let count = twins.entry(first_choice.clone()).or_insert(1);
            *count += 1;
            key = format!("{first_choice}-{count}");
        }
        bytes += collection.len() + key.len();
        if bytes > limits::RECORD_BYTES {
            let limit = limits::RECORD_BYTES >> 20;
            return Err(format!("its components' ids are over the limit of {limit} MB").into());
        }
        keys.push(key);
    }
    let of_components = keys[1..].iter().map(|key| format!("{collection}_{key}"));
    Ok([collection.to_owned()].into_iter().chain(of_components).collect())
}

/// Its position plays no part, so that a new sibling changes no other's id.
fn derived_key(unit: &Unit<'_>, parent_key: &str) -> Result<String, Reason> {
    let mut text = String::new();
    for names in NAMING_PARTS {
        for part in names.iter().flat_map(|name| unit.parts_named(name)) {
            let elements = tree::read(part.xml, "", &mut Warnings::default())?;
            elements.iter().for_each(|element| element.write_text(&mut text));
        }
        text = text.nfc().filter(|character| !character.is_whitespace()).collect();
        if !text.is_empty() {
            break;
        }
    }
    Ok(format!("{:016x}", Fingerprint::of(parent_key).and(text).0))
}
