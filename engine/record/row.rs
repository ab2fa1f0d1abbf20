//! One row of a table.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// The columns' names as the header gives them. Empty when the table has no header.
    pub header: Vec<String>,
    pub cells: Vec<String>,
}
