//! CSV that a spreadsheet shows as it was written.

use std::{borrow::Cow, io};

/// A spreadsheet runs a cell that starts with one of these as a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

fn as_text(cell: &str) -> Cow<'_, str> {
    let is_formula =
        cell.starts_with(FORMULA_STARTS) || cell.trim_start().starts_with(FORMULA_STARTS);
    if is_formula { format!("'{cell}").into() } else { cell.into() }
}

/// Appends one row.
pub fn write_row<C: AsRef<str>>(
    out: &mut Vec<u8>,
    cells: impl IntoIterator<Item = C>,
) -> io::Result<()> {
    let mut writer = csv::WriterBuilder::new().buffer_capacity(512).from_writer(out);
    for cell in cells {
        writer.write_field(as_text(cell.as_ref()).as_bytes())?;
    }
    writer.write_record(None::<&[u8]>)?;
    writer.flush()
}

#[test]
fn formulas_stay_text() {
    let mut out = Vec::new();
    write_row(&mut out, ["=1+1", " @A1", "a, \"b\"", "3-4"]).unwrap();
    assert_eq!(String::from_utf8(out).unwrap(), "'=1+1,' @A1,\"a, \"\"b\"\"\",3-4\n");
}
