//! A table's column, by name or by number.

use crate::{model::names, record::Row};

pub enum Column {
    Named(String),
    /// Counted from 0.
    Numbered(usize),
}

impl Column {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        // A leading slash marks a name that would be read as something else, such as `/2024`.
        match (text.strip_prefix('/'), text.parse::<usize>()) {
            (Some(name), _) => Ok(Self::Named(name.into())),
            (None, Ok(0)) => Err("columns are counted from 1"),
            (None, Ok(number)) => Ok(Self::Numbered(number - 1)),
            (None, Err(_)) => Ok(Self::Named(text.into())),
        }
    }

    pub fn cell<'a>(&self, row: &'a Row) -> Option<&'a str> {
        let position = match self {
            Self::Numbered(position) => *position,
            Self::Named(name) => {
                let exact = row.header.iter().position(|heading| heading == name);
                exact
                    .or_else(|| row.header.iter().position(|heading| names::same(heading, name)))?
            }
        };
        row.cells.get(position).map(|cell| cell.trim())
    }
}
