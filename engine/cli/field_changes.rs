//! Prints the PNX fields that records gained, lost or had altered.

use anyhow::Result;

use super::output::{self, number, print_line};
use crate::model::FieldChanges;

pub fn quoted<'a>(values: impl IntoIterator<Item = &'a str>) -> String {
    let values = Vec::from_iter(values.into_iter().map(|value| format!("\"{value}\"")));
    if values.is_empty() { "nothing".into() } else { values.join(", ") }
}

/// `labels` stand before the old and the new values of an example.
pub fn print_field_changes(FieldChanges(fields): &FieldChanges, labels: [&str; 2]) -> Result<()> {
    if fields.is_empty() {
        return Ok(());
    }
    print_line("")?;
    let rows = fields.iter().map(|(name, field)| {
        [name.clone(), number(field.gained), number(field.lost), number(field.altered)]
    });
    output::table(["FIELD", "GAINED", "LOST", "ALTERED"], rows)?;
    let [old, new] = labels;
    for (name, field) in fields {
        print_line(format!("\n{name}"))?;
        for change in &field.examples {
            let [before, after] = [&change.before, &change.after]
                .map(|values| quoted(values.iter().map(String::as_str)));
            print_line(format!("  {}\n    {old} {before}\n    {new} {after}", change.id))?;
        }
    }
    Ok(())
}
