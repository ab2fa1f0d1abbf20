//! Writes MARCXML, and stored XML records as a document.

use quick_xml::escape::escape;

use super::{scan::Markup, text::is_forbidden};
use crate::{
    model::Warnings,
    record::{Envelope, Format, MarcRecord, RawRecord},
};

const MARC_NAMESPACE: &str = "http://www.loc.gov/MARC21/slim";

/// Appends one `<record>`, which declares its namespace, so that it can stand anywhere.
pub fn write_marcxml(record: &MarcRecord, out: &mut Vec<u8>, warnings: &mut Warnings) {
    // A macro, as a closure would not be inlined, and markup is most of what is written.
    macro_rules! put {
        ($markup:expr, $text:expr) => {{
            out.extend_from_slice($markup.as_bytes());
            push_escaped(out, $text, warnings);
        }};
    }
    let leader = record.leader();
    put!("<record xmlns=\"", MARC_NAMESPACE);
    // The length and the base address mean nothing in XML, but its schema asks for digits.
    let digits = |given| if is_number(given) { given } else { "00000" };
    put!("\">\n  <leader>", digits(&leader[..5]));
    put!("", &leader[5..9]);
    put!("a22", digits(&leader[12..17]));
    put!("", &leader[17..20]);
    put!(if leader.ends_with("450 ") { "450 " } else { "4500" }, "");
    put!("</leader>\n", "");
    for field in record.fields() {
        let Some([first, second]) = field.indicators else {
            put!("  <controlfield tag=\"", field.tag.as_str());
            put!("\">", field.text);
            put!("</controlfield>\n", "");
            continue;
        };
        put!("  <datafield tag=\"", field.tag.as_str());
        put!("\" ind1=\"", char::from(first).encode_utf8(&mut [0; 4]));
        put!("\" ind2=\"", char::from(second).encode_utf8(&mut [0; 4]));
        put!("\">\n", "");
        for (code, value) in field.subfields() {
            put!("    <subfield code=\"", code.encode_utf8(&mut [0; 4]));
            put!("\">", value);
            put!("</subfield>\n", "");
        }
        put!("  </datafield>\n", "");
    }
    put!("</record>\n", "");
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline]
fn push_escaped(out: &mut Vec<u8>, text: &str, warnings: &mut Warnings) {
    let is_special = |byte: u8| {
        (byte < b' ') | (byte == b'&') | (byte | 2 == b'>') | (byte == b'"') | (byte == 0xEF)
    };
    // With no early exit, the compiler can vectorize the loop. `| 2` turns `<` into `>`.
    match text.bytes().fold(false, |found, byte| found | is_special(byte)) {
        true => push_each_escaped(out, text, warnings),
        false => out.extend_from_slice(text.as_bytes()),
    }
}

fn push_each_escaped(out: &mut Vec<u8>, text: &str, warnings: &mut Warnings) {
    for character in text.chars() {
        match character {
            '&' => out.extend(b"&amp;"),
            '<' => out.extend(b"&lt;"),
            '>' => out.extend(b"&gt;"),
            '"' => out.extend(b"&quot;"),
            '\r' => out.extend(b"&#13;"),
            _ if is_forbidden(character) => {
                let example = format!("U+{:04X}", u32::from(character));
                warnings.add("a character that XML can't hold was written as \u{FFFD}", example);
                out.extend("\u{FFFD}".as_bytes());
            }
            _ => out.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
}

/// Writes stored records as received, each in its envelope and with its namespaces.
pub fn write_document(records: &[RawRecord], out: &mut Vec<u8>) {
    let encoding = records.iter().find_map(|raw| raw.encoding.as_deref()).unwrap_or("UTF-8");
    let has_header =
        |raw: &RawRecord| raw.envelope.as_ref().is_some_and(|it| it.identifier.is_some());
    let (start, end) = match records.first().map(|raw| raw.format) {
        _ if records.iter().any(has_header) => (
            "<OAI-PMH xmlns=\"http://www.openarchives.org/OAI/2.0/\"><ListRecords>".into(),
            "</ListRecords></OAI-PMH>",
        ),
        Some(Format::Scsbxml) => ("<bibRecords>".into(), "</bibRecords>"),
        Some(Format::Marcxml) => {
            (format!("<collection xmlns=\"{MARC_NAMESPACE}\">"), "</collection>")
        }
        _ => ("<records>".into(), "</records>"),
    };
    out.extend(format!("<?xml version=\"1.0\" encoding=\"{encoding}\"?>\n{start}\n").bytes());
    for raw in records {
        let envelope = raw.envelope.as_deref().filter(|_| has_header(raw));
        out.extend(envelope.map(header).unwrap_or_default().bytes());
        push_declared(raw, out);
        out.extend(if envelope.is_some() { "\n</metadata></record>\n" } else { "\n" }.bytes());
    }
    out.extend(end.bytes().chain(*b"\n"));
}

fn header(envelope: &Envelope) -> String {
    let status = match (envelope.deleted, envelope.suppressed) {
        (true, _) => " status=\"deleted\"",
        (_, true) => " status=\"suppressed\"",
        _ => "",
    };
    let values = envelope.identifier.iter().map(|value| ("identifier", value));
    let values = values.chain(envelope.datestamp.iter().map(|value| ("datestamp", value)));
    let values = values.chain(envelope.sets.iter().map(|value| ("setSpec", value)));
    let elements: String =
        values.map(|(name, value)| format!("<{name}>{}</{name}>", escape(value))).collect();
    format!("<record><header{status}>{elements}</header><metadata>\n")
}

/// Adds to the record's first tag the namespaces that its file declared outside it.
fn push_declared(raw: &RawRecord, out: &mut Vec<u8>) {
    let Some(root) = Markup::next_tag(&raw.bytes, 0).filter(Markup::opens) else {
        return out.extend(&raw.bytes);
    };
    let context = raw.envelope.as_ref().and_then(|envelope| envelope.context.as_deref());
    let context = format!("<x{}>", context.unwrap_or_default());
    let mut outer =
        Markup::next(context.as_bytes(), 0).map(|tag| tag.attributes()).unwrap_or_default();
    if let (Format::Marcxml, Some(prefix)) = (raw.format, root.name().strip_suffix(b":record")) {
        outer.push((format!("xmlns:{}", String::from_utf8_lossy(prefix)), MARC_NAMESPACE.into()));
    }
    let (name, rest) = raw.bytes.split_at(root.start + 1 + root.name().len());
    out.extend(name);
    for (name, uri) in outer.iter().filter(|(name, _)| root.attribute(name).is_none()) {
        out.extend(format!(" {name}=\"{uri}\"").bytes());
    }
    out.extend(rest);
}
