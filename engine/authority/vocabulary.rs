//! Which vocabulary a heading or an authority record belongs to, as a MARC source code.

use crate::record::{Field, MarcRecord, Tag};

pub const LCSH: &str = "lcsh";

/// Their names are made for subjects, and may differ from those of a work's authors.
pub const SUBJECTS_ONLY: [&str; 7] = ["aat", "cyac", "fast", "lcgft", "mesh", "nal", "sears"];

/// LC's names and subjects are one vocabulary here, as a 600 with indicator 0 takes either.
fn source_code(text: &str) -> String {
    // A code may be followed by an edition or a language, as in `ddc/23` and `rbgenr/fre`.
    let code = text.split('/').next().unwrap_or(text).trim().trim_end_matches('.').to_lowercase();
    match code.as_str() {
        "naf" | "lcnaf" => LCSH.to_owned(),
        "lcshac" => "cyac".to_owned(),
        "gnd-content" | "gnd-carrier" | "gnd-music" => "gnd".to_owned(),
        _ => code,
    }
}

pub fn of_heading(field: Field, is_subject: bool) -> Option<String> {
    let code = match field.indicators?[1] {
        b'0' if is_subject => LCSH,
        b'1' if is_subject => "cyac",
        b'2' if is_subject => "mesh",
        b'3' if is_subject => "nal",
        b'5' if is_subject => "cash",
        b'6' if is_subject => "rvm",
        _ => field.subfield('2')?,
    };
    Some(source_code(code)).filter(|code| !code.is_empty())
}

/// By 008/11, else by 040 $f, else by who numbered the record.
pub fn of_authority(marc: &MarcRecord, numbers: &[String]) -> Option<String> {
    let coded = marc.control(Tag::of(b"008")).and_then(|text| text.chars().nth(11));
    let by_number = |number: &String| {
        let prefixes = [
            ("dlc:gf", "lcgft"),
            ("dlc:sj", "cyac"),
            ("dlc:sh", LCSH),
            ("dlc:n", LCSH),
            ("de-588:", "gnd"),
            ("dnlm:", "mesh"),
            ("fast:", "fast"),
        ];
        prefixes.into_iter().find(|(prefix, _)| number.starts_with(prefix)).map(|(_, code)| code)
    };
    let named = marc.tagged(Tag::of(b"040")).find_map(|field| field.subfield('f'));
    let code = match coded {
        Some('a') => LCSH,
        Some('b') => "cyac",
        Some('c') => "mesh",
        Some('d') => "nal",
        Some('k') => "cash",
        Some('r') => "aat",
        Some('s') => "sears",
        Some('v') => "rvm",
        _ => named.or_else(|| numbers.iter().find_map(by_number))?,
    };
    Some(source_code(code))
}
