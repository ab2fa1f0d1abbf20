//! Puts stored records back into a file.

use super::{TextEncoding, registry::FileLayout, table, xml};
use crate::record::RawRecord;

/// Writes records of one format, as received, to a file that can be fixed and delivered again.
pub fn write_records(records: &[RawRecord]) -> Vec<u8> {
    let mut file = Vec::new();
    let Some(first) = records.first() else { return file };
    let (terminator, separator): (_, &[u8]) = match first.format.spec().file_layout {
        FileLayout::XmlDocument => {
            xml::write_document(records, &mut file);
            return file;
        }
        FileLayout::Table => {
            file.extend(header_row(first));
            (None, b"\n")
        }
        FileLayout::Sequence { terminator, separator } => (terminator, separator),
    };
    for raw in records {
        file.extend(&raw.bytes);
        // A record that was cut off must not run into the next.
        file.extend(terminator.filter(|terminator| raw.bytes.last() != Some(terminator)));
        file.extend(separator);
    }
    file
}

/// The header is stored as text, and goes back into the encoding of its rows.
fn header_row(raw: &RawRecord) -> Vec<u8> {
    let (_, header) = table::context(raw);
    let encoding = TextEncoding::of(raw).ok().flatten().unwrap_or(TextEncoding::UTF_8);
    if header.is_empty() { Vec::new() } else { encoding.encode(&format!("{header}\n")) }
}
