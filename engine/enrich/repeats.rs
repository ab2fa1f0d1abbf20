//! Removes values that repeat an earlier one.

use crate::record::{Pnx, fold::fold};

/// Keeps the first of values that differ only in case, accents or punctuation, within these
/// fields and across them.
pub fn remove(pnx: &mut Pnx, fields: &[String], separator: Option<&str>) {
    if separator.is_none() && fields.iter().flat_map(|field| pnx.get(field)).nth(1).is_none() {
        return;
    }
    let mut seen = foldhash::HashSet::default();
    // Folding alone would treat "C", "C#" and "C++" as the same.
    let mut is_new = |value: &&str| {
        seen.insert(fold(value) + &value.matches(['#', '+', '♯', '♭']).collect::<String>())
    };
    for field in fields {
        let kept: Vec<String> = match separator {
            None => pnx.get(field).filter(&mut is_new).map(str::to_owned).collect(),
            Some(separator) => {
                let values = pnx
                    .get(field)
                    .map(|value| value.split(separator).filter(&mut is_new).collect::<Vec<_>>());
                values.map(|pieces| pieces.join(separator)).collect()
            }
        };
        if !pnx.get(field).eq(kept.iter().map(String::as_str)) {
            pnx.set(field, kept);
        }
    }
}
