//! Brings the many ways of citing an authority record to one: `agency:number`.

use crate::record::{MarcRecord, Tag};

/// What follows the last slash of such a URI is the agency's control number.
const URIS: [(&str, &str); 6] = [
    ("id.loc.gov/", "dlc"),
    ("lccn.loc.gov/", "dlc"),
    ("d-nb.info/gnd/", "de-588"),
    ("id.worldcat.org/fast/", "fast"),
    ("id.nlm.nih.gov/mesh/", "dnlm"),
    ("vocab.getty.edu/aat/", "aat"),
];

/// Reads a `$0`: a URI, `(DLC)n  79021164`, or a number alone, whose agency is then empty.
pub fn cited(text: &str) -> Option<String> {
    let text = text.trim().trim_end_matches(['.', '/']).to_lowercase();
    let text = text.strip_prefix("(uri)").unwrap_or(&text).trim_start();
    if let Some(("http" | "https", address)) = text.split_once("://") {
        let known = URIS.iter().find(|(start, _)| address.starts_with(start));
        let last = address.rsplit('/').next().and_then(|last| last.split(['.', '#']).next());
        return match known.zip(last) {
            Some(((_, agency), last)) => number(agency, last),
            None => number("uri", address),
        };
    }
    let (agency, own) =
        text.strip_prefix('(').and_then(|it| it.split_once(')')).unwrap_or(("", text));
    number(agency, own)
}

fn number(agency: &str, text: &str) -> Option<String> {
    let text = text.replace([' ', '^'], "").to_lowercase();
    let agency = agency.trim().to_lowercase();
    let fast = text.strip_prefix("fst").or((agency == "fast").then_some(text.as_str()));
    match fast {
        _ if text.is_empty() => None,
        Some(digits) => Some(format!("fast:{}", digits.trim_start_matches('0'))),
        None if agency.is_empty() && is_lccn(&text) => Some(format!("dlc:{text}")),
        None => Some(format!("{agency}:{text}")),
    }
}

fn is_lccn(text: &str) -> bool {
    let prefix = text.trim_end_matches(|c: char| c.is_ascii_digit());
    matches!(text.len() - prefix.len(), 8 | 10)
        && matches!(prefix, "n" | "nb" | "no" | "nr" | "ns" | "sh" | "sj" | "gf" | "dg" | "mp")
}

/// Whether any system might have given this number to some record of its own.
pub fn is_local(number: &str) -> bool {
    number.starts_with(':')
}

/// Whether a shared file gave it, so that two records with different ones are about two things.
pub fn is_shared(number: &str) -> bool {
    number.split_once(':').is_some_and(|(agency, _)| URIS.iter().any(|(_, known)| *known == agency))
}

/// An authority record's own numbers.
pub fn current(marc: &MarcRecord) -> Vec<String> {
    let mut numbers = in_subfield(marc, 'a');
    if let Some(own) = marc.control(Tag::of(b"001")) {
        let cataloguer = || marc.tagged(Tag::of(b"040")).find_map(|field| field.subfield('a'));
        let agency = marc.control(Tag::of(b"003")).or_else(cataloguer);
        numbers.extend(cited(own).into_iter().chain(agency.and_then(|it| number(it, own))));
    }
    numbers
}

/// The numbers of the records that it has replaced.
pub fn cancelled(marc: &MarcRecord) -> Vec<String> {
    in_subfield(marc, 'z')
}

fn in_subfield(marc: &MarcRecord, code: char) -> Vec<String> {
    let mut numbers = Vec::new();
    for field in marc.fields() {
        let values = field.subfields().filter(|(own, _)| *own == code).map(|(_, value)| value);
        match &field.tag.bytes() {
            b"010" => numbers.extend(values.filter_map(|value| number("dlc", value))),
            b"016" => {
                let agency = field.subfield('2').unwrap_or("CaOONL");
                numbers.extend(values.filter_map(|value| number(agency, value)));
            }
            b"024" => {
                numbers.extend(values.filter(|value| value.contains("://")).filter_map(cited))
            }
            b"035" => numbers.extend(values.filter_map(cited)),
            _ => {}
        }
    }
    numbers
}
