//! Writes to the terminal: results to standard output, notes to standard error.

use std::{
    fmt::Display,
    io::{self, Write},
};

use anyhow::Result;
use jiff::{Timestamp, tz::TimeZone};
use serde::Serialize;

/// Records and file names may hold escapes, which a terminal would obey.
fn strip_control_chars(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && !matches!(c, '\n' | '\t'), "\u{FFFD}")
}

pub fn print_line(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", strip_control_chars(text))?)
}

pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", strip_control_chars(text));
}

pub fn json(value: &impl Serialize) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(value)?)?)
}

/// With thousands marked: `100,000`.
pub fn number(count: u64) -> String {
    indicatif::HumanCount(count).to_string()
}

/// `1 record`, `2 records`.
pub fn counted(count: u64, thing: &str) -> String {
    format!("{} {thing}{}", number(count), if count == 1 { "" } else { "s" })
}

/// At most `width` characters, the last of them … if some are left out.
pub fn shortened(text: &str, width: usize) -> String {
    match text.chars().nth(width) {
        Some(_) => text.chars().take(width - 1).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

/// In the machine's time zone.
pub fn time(time: Timestamp) -> String {
    TimeZone::system().to_datetime(time).strftime("%Y-%m-%d %H:%M").to_string()
}

/// Lines up the rows under their header. A column of numbers is set to the right.
pub fn table<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Result<()> {
    let rows: Vec<[String; N]> = std::iter::once(header.map(str::to_owned)).chain(rows).collect();
    let layout: [(usize, bool); N] = std::array::from_fn(|column| {
        let cells = || rows.iter().map(|row| &row[column]);
        let is_count = |cell: &String| cell.chars().all(|c| c.is_ascii_digit() || ",.".contains(c));
        (cells().map(|cell| cell.chars().count()).max().unwrap_or(0), cells().skip(1).all(is_count))
    });
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(layout).map(|(cell, (width, is_count))| match is_count {
            true => format!("{cell:>width$}"),
            false => format!("{cell:<width$}"),
        });
        print_line(Vec::from_iter(cells).join("  ").trim_end())
    })
}
