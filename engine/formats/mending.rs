//! Puts stored records back into a file.

use super::{TextEncoding, table, xml};
use crate::record::{Format, RawRecord};

/// Records of one format, as they came, in a file that can be mended and delivered again.
pub fn as_file(records: &[RawRecord]) -> Vec<u8> {
    let mut file = Vec::new();
    let Some(first) = records.first() else { return file };
    let separator: &[u8] = match first.format {
        Format::Marcxml | Format::Scsbxml | Format::Xml => {
            xml::write_document(records, &mut file);
            return file;
        }
        Format::Csv | Format::Xlsx => {
            file.extend(header_row(first));
            b"\n"
        }
        Format::Marc | Format::Aleph => b"",
        Format::Mrk | Format::MarcJson | Format::Json => b"\n",
        Format::Warc => b"\r\n\r\n",
    };
    for raw in records {
        file.extend(&raw.bytes);
        // A record that was cut off must not run into the next.
        let last = raw.bytes.last();
        match first.format {
            Format::Marc if last != Some(&0x1D) => file.push(0x1D),
            Format::Mrk | Format::Aleph if last != Some(&b'\n') => file.push(b'\n'),
            _ => {}
        }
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
