//! Lists of ids to delete: a table, or one id a line.

use std::{
    ops::{ControlFlow, Range},
    path::Path,
};

use super::{
    SAMPLE,
    cells::Line,
    layout::{Layout, likeliest_rows},
};
use crate::{
    formats::{
        FormatChoice, ReadSettings, archive, detect,
        emitter::Emitter,
        input::Input,
        outcome::{DamagedFile, Position, ReadItem, ReadResult, damaged},
        registry::Syntax,
    },
    model::{Warnings, names},
    record::{Format, Row},
};

/// Words that end a column heading. They identify the header when the ids have no digits.
const HEADINGS: [&str; 9] =
    ["id", "ids", "identifier", "identifiers", "no", "number", "numbers", "key", "url"];

/// Marks a line that [`split`] passes on although it looks like a heading.
const LIKE_A_HEADING: &str = "a heading";

pub struct ListRow {
    pub row: Row,
    pub position: Position,
    /// It comes first and differs from the ids below. Only the catalog can tell if it is an id.
    pub may_be_heading: bool,
}

/// Hands each row to `sink`. An unreadable row fails the whole list, since it could name any
/// record.
pub fn read_id_list(
    path: &Path,
    settings: &ReadSettings,
    sink: &mut dyn FnMut(ListRow),
) -> Result<(), DamagedFile> {
    // The pipe's format is that of its records.
    let settings = ReadSettings { format: FormatChoice::Named(Format::Csv), ..settings.clone() };
    let mut damage = None;
    archive::walk(archive::open(path)?, &settings, split, &mut |piece| {
        let may_be_heading =
            matches!(&piece, ReadItem::Broken { reason, .. } if reason.kind == LIKE_A_HEADING);
        let (ReadItem::Record { raw, position, .. } | ReadItem::Broken { raw, position, .. }) =
            piece
        else {
            return ControlFlow::Continue(());
        };
        match super::parse(&raw, &mut Warnings::default()) {
            Ok(rows) => rows
                .into_iter()
                .for_each(|row| sink(ListRow { row, position: position.clone(), may_be_heading })),
            Err(_) if may_be_heading => {}
            Err(reason) => {
                let cause = format!("row {} of the list: {reason}", position.number);
                damage = Some(DamagedFile::new(position.member, cause));
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    })?;
    damage.map_or(Ok(()), Err)
}

fn split(input: &mut Input<'_>, settings: &ReadSettings, emitter: &mut Emitter<'_>) -> ReadResult {
    detect::after_byte_order_mark(input, settings, emitter, |input, settings, emitter| {
        let sample = input.peek(SAMPLE)?;
        if let Some(Syntax { name, .. }) = Syntax::detect(sample.trim_ascii_start()) {
            return damaged(format!("holds {name}, not a list of ids; check `deletions.files`"));
        }
        if detect::is_binary(sample) {
            return damaged("is binary data, not a list of ids; check `deletions.files`");
        }
        if is_one_row_of_ids(sample, settings) {
            return damaged("has all its ids in one row; put each on a line of its own");
        }
        if let Some(layout) = Layout::by_names(sample, settings) {
            return super::split_rows(input, &layout, settings, emitter);
        }
        let (layout, headings) = below_headings(sample, settings);
        for place in headings {
            let (offset, bytes) = (input.offset() + place.start as u64, &input.window()[place]);
            let raw = super::raw_row(bytes.to_vec(), layout.separator, "", settings);
            emitter.broken(raw, offset, LIKE_A_HEADING)?;
        }
        super::split_rows(input, &layout, settings, emitter)
    })
}

/// Only a row's first cell is its id, so the others would be silently ignored.
fn is_one_row_of_ids(sample: &[u8], settings: &ReadSettings) -> bool {
    let (_, lines) = likeliest_rows(sample, settings);
    let [line] = &lines[..] else { return false };
    let shape = |cell: &String| cell.replace(|c: char| c.is_ascii_digit(), "0");
    let shapes = Vec::from_iter(line.filled().map(shape));
    shapes.len() > 2 && shapes.iter().all(|shape| shape.contains('0') && *shape == shapes[0])
}

/// Also gives the places of the headings.
fn below_headings(sample: &[u8], settings: &ReadSettings) -> (Layout, Vec<Range<usize>>) {
    let (separator, lines) = likeliest_rows(sample, settings);
    let first = |line: &Line| line.filled().next().cloned().unwrap_or_default();
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    let has_words = |cell: &str| {
        cell.contains(' ') && cell.split(' ').any(|word| word.len() > 3 && !has_digit(word))
    };
    // A heading is recognized by how it differs from the ids further down.
    let later: Vec<_> = lines[lines.len() * 2 / 3..].iter().map(first).collect();
    let ids_have_digits = later.iter().filter(|cell| has_digit(cell)).count() * 3 > later.len() * 2;
    let ids_have_words = later.iter().any(|cell| has_words(cell));
    let is_heading = |line: &&Line| {
        let cell = first(line);
        let last_word = cell.rsplit([' ', '_']).next().unwrap_or_default();
        HEADINGS.iter().any(|known| names::same(known, last_word))
            || cell.starts_with("# ")
            || (ids_have_digits && !has_digit(&cell))
            || (!ids_have_words && has_words(&cell))
    };
    let headings =
        Vec::from_iter(lines.iter().take_while(is_heading).map(|line| line.place.clone()));
    let start = headings.last().map_or(0, |place| place.end);
    (Layout { separator, header: None, start, width: 0 }, headings)
}
