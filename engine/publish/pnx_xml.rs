//! A PNX record as Primo writes it: `<record><display><title>…`.

use std::io;

use quick_xml::{Writer, events::BytesText};

use crate::record::Pnx;

/// XML 1.0 has no way to write the other control characters.
pub fn is_xml_char(c: char) -> bool {
    matches!(c, '\t' | '\n' | '\r' | ' '..='\u{FFFD}' | '\u{10000}'..)
}

pub fn write_pnx(pnx: &Pnx, out: &mut Vec<u8>) -> io::Result<()> {
    Writer::new(&mut *out).create_element("record").write_inner_content(|record| {
        for section in pnx.sections() {
            record.create_element(section).write_inner_content(|fields| {
                for (name, values) in pnx.section(section) {
                    for value in values {
                        let value = value.replace(|c| !is_xml_char(c), " ");
                        fields.create_element(name).write_text_content(BytesText::new(&value))?;
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    })?;
    out.push(b'\n');
    Ok(())
}
