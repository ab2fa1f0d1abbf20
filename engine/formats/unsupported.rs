//! Files that bibpipe recognizes and doesn't read. Each message says what to do instead.

use memchr::memmem;

use super::ReadSettings;

/// Files that people send by mistake, by their first bytes.
const FILE_TYPES: [(&[u8], &str); 4] = [
    (b"%PDF-", "is a PDF document, not records"),
    (b"7z\xBC\xAF", "is packed with 7-Zip; unpack it, or pack it with gzip or zip"),
    (b"Rar!\x1A", "is packed with RAR; unpack it, or pack it with gzip or zip"),
    (b"\xD0\xCF\x11\xE0", "is an old or password-protected Office file; save it as xlsx or CSV"),
];

const RIS: &str = "holds RIS, which bibpipe doesn't read; export the references as MODS or CSV";
const BIBTEX: &str =
    "holds BibTeX, which bibpipe doesn't read; export the references as MODS or CSV";
const BIBFRAME: &str = "holds BIBFRAME, which bibpipe doesn't read; ask for the records in MARC";

pub fn file_type(start: &[u8]) -> Option<&'static str> {
    FILE_TYPES.iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, cause)| *cause)
}

/// `is_known` says whether the text looks like a syntax that bibpipe reads, such as XML.
pub fn records(sample: &[u8], is_known: bool, settings: &ReadSettings) -> Option<&'static str> {
    if is_bibframe(sample, settings) {
        return Some(BIBFRAME);
    }
    let lines = sample.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii);
    // Both formats allow remarks above the first reference.
    let mut lines = lines.filter(|line| !is_known && !line.is_empty()).take(50);
    lines.find_map(|line| match line {
        [b'T', b'Y', b' ', rest @ ..] if rest.trim_ascii_start().starts_with(b"- ") => Some(RIS),
        [b'@', rest @ ..] => {
            let kind = rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            (kind > 0 && rest[kind..].trim_ascii_start().starts_with(b"{")).then_some(BIBTEX)
        }
        _ => None,
    })
}

/// MARC records cite the vocabulary too, so the file must also be RDF. A site's own rules for its
/// XML or JSON are left to read it.
fn is_bibframe(sample: &[u8], settings: &ReadSettings) -> bool {
    let has = |text: &str| memmem::find(sample, text.as_bytes()).is_some();
    has("id.loc.gov/ontologies/bibframe")
        && match sample {
            [b'{' | b'[', ..] => {
                !settings.reads_elements && (has("\"@id\"") || has("\"@context\""))
            }
            // N-Triples.
            [b'<', b'h', b't', b't', b'p', ..] | [b'_', b':', ..] => true,
            [b'<', ..] => {
                settings.record_path.is_none()
                    && settings.set_record_paths.is_empty()
                    && has(":RDF")
                    && (has(":Work") || has(":Instance"))
            }
            _ => has("@prefix ") || has("PREFIX "),
        }
}
