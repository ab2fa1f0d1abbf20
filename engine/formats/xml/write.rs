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
    write_record::<false>(record, out, warnings);
}

/// The same as a JSON string, which is much quicker than escaping it afterwards.
pub fn write_marcxml_as_json(record: &MarcRecord, out: &mut Vec<u8>) {
    out.push(b'"');
    write_record::<true>(record, out, &mut Warnings::default());
    out.push(b'"');
}

fn write_record<const IN_JSON: bool>(
    record: &MarcRecord,
    out: &mut Vec<u8>,
    warnings: &mut Warnings,
) {
    // A macro, as a closure would not be inlined, and markup is most of what is written.
    macro_rules! put {
        ($($markup:expr),*; $text:expr) => {{
            $(out.extend_from_slice($markup.as_bytes());)*
            push_escaped::<IN_JSON>(out, $text, warnings);
        }};
    }
    let (quote, line_end) = if IN_JSON { (r#"\""#, r"\n") } else { ("\"", "\n") };
    let leader = record.leader();
    put!("<record xmlns=", quote, MARC_NAMESPACE, quote, ">", line_end; "");
    // The length and the base address mean nothing in XML, but its schema asks for digits.
    let digits = |given| if is_number(given) { given } else { "00000" };
    put!("  <leader>", digits(&leader[..5]); &leader[5..9]);
    put!("a22", digits(&leader[12..17]); &leader[17..20]);
    put!(if leader.ends_with("450 ") { "450 " } else { "4500" }, "</leader>", line_end; "");
    for field in record.fields() {
        let Some([first, second]) = field.indicators else {
            put!("  <controlfield tag=", quote; field.tag.as_str());
            put!(quote, ">"; field.text);
            put!("</controlfield>", line_end; "");
            continue;
        };
        put!("  <datafield tag=", quote; field.tag.as_str());
        put!(quote, " ind1=", quote; char::from(first).encode_utf8(&mut [0; 4]));
        put!(quote, " ind2=", quote; char::from(second).encode_utf8(&mut [0; 4]));
        put!(quote, ">", line_end; "");
        for (code, value) in field.subfields() {
            put!("    <subfield code=", quote; code.encode_utf8(&mut [0; 4]));
            put!(quote, ">"; value);
            put!("</subfield>", line_end; "");
        }
        put!("  </datafield>", line_end; "");
    }
    put!("</record>", line_end; "");
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

#[inline(always)]
fn push_escaped<const IN_JSON: bool>(out: &mut Vec<u8>, text: &str, warnings: &mut Warnings) {
    const IS_SPECIAL: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0);
        while byte < table.len() {
            table[byte] = matches!(byte as u8, ..b' ' | b'&' | b'<' | b'>' | b'"' | b'\\' | 0xEF);
            byte += 1;
        }
        table
    };
    match text.as_bytes() {
        bytes if bytes.iter().any(|&byte| IS_SPECIAL[usize::from(byte)]) => {
            push_each_escaped(out, text, IN_JSON, warnings);
        }
        [byte] => out.push(*byte),
        bytes => out.extend_from_slice(bytes),
    }
}

fn push_each_escaped(out: &mut Vec<u8>, text: &str, in_json: bool, warnings: &mut Warnings) {
    for character in text.chars() {
        match character {
            '\\' if in_json => out.extend(br"\\"),
            '\n' if in_json => out.extend(br"\n"),
            '\t' if in_json => out.extend(br"\t"),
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
