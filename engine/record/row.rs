//! One row of a table.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The columns' names as the header gives them. Empty when the table has no header.
    pub header: Vec<String>,
    pub cells: Vec<String>,
}

/// Whether a spreadsheet has made a long number, such as an ISBN or a barcode, into `9.78031E+12`.
pub fn is_rounded_number(cell: &str) -> bool {
    cell.len() < 20 && cell.contains("E+") && cell.replace(',', ".").parse::<f64>().is_ok()
}
