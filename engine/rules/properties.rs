//! SolrMarc's translation maps, which are Java properties files.

use regex::Regex;

use super::text::{VALUE_SEPARATOR, composed};
use crate::model::{Mistake, Place, SiteFile};

/// What a map says besides its pairs.
#[derive(Default)]
pub struct Fallbacks {
    /// The lines `pattern_0 = REGEX=>VALUE`.
    pub patterns: Vec<(Regex, String)>,
    /// `__DEFAULT`, or the empty key.
    pub default: Option<String>,
    /// `displayRawIfMissing`.
    pub keep_others: bool,
}

impl Fallbacks {
    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty() && self.default.is_none() && !self.keep_others
    }

    /// Writes the value of each pattern that is found, and says whether any was. A value that
    /// refers to a group, as `$1` does, replaces the match in the text.
    pub fn write_matches(&self, text: &str, out: &mut String) -> bool {
        let mut found = false;
        for (pattern, value) in self.patterns.iter().filter(|(it, _)| it.is_match(text)) {
            if std::mem::replace(&mut found, true) {
                out.push(VALUE_SEPARATOR);
            }
            match value.contains('$') {
                true => out.push_str(&pattern.replace_all(text, value)),
                false => out.push_str(value),
            }
        }
        found
    }
}

/// The map's pairs, in the file's order. Several values are separated by [`VALUE_SEPARATOR`].
pub fn read(file: &SiteFile) -> Result<(Vec<(String, String)>, Fallbacks), Mistake> {
    // Java reads UTF-8, and else the Latin-1 that the format began with.
    let text = match encoding_rs::UTF_8.decode(&file.bytes) {
        (text, _, false) => text,
        _ => encoding_rs::WINDOWS_1252.decode(&file.bytes).0,
    };
    let (mut pairs, mut fallbacks) = (Vec::new(), Fallbacks::default());
    for (number, line) in logical_lines(&text) {
        let place = Place { line: number, column: 1, ..Place::whole(file.name.clone()) };
        let (key, value) = split_pair(&line);
        let (key, value) = unescape(key).zip(unescape(value)).ok_or_else(|| {
            place.mistake("\\u needs four hexadecimal digits").fix("write \\u00e9, or é itself")
        })?;
        match key.as_str() {
            "" | "__DEFAULT" => fallbacks.default = Some(values(&value)),
            "displayRawIfMissing" => fallbacks.keep_others = value == "true",
            key if is_pattern(key) && value == "keepRaw" => fallbacks.keep_others = true,
            key if is_pattern(key) => fallbacks.patterns.push(pattern(&value, &place)?),
            _ => pairs.push((key, values(&value))),
        }
    }
    Ok((pairs, fallbacks))
}

fn values(text: &str) -> String {
    if text == "null" { String::new() } else { text.replace('|', &VALUE_SEPARATOR.to_string()) }
}

fn is_pattern(key: &str) -> bool {
    key.rsplit_once("pattern_").is_some_and(|(_, number)| number.parse::<u32>().is_ok())
}

fn pattern(text: &str, place: &Place) -> Result<(Regex, String), Mistake> {
    let (pattern, value) = text.split_once("=>").ok_or_else(|| {
        place.mistake("this pattern gives no value").fix("write pattern_0 = ^QA=>Mathematics")
    })?;
    let pattern = Regex::new(pattern).map_err(|error| {
        let error = error.to_string();
        let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
        place.mistake(format!("this pattern can't be used: {cause}"))
    })?;
    // In Java `$1a` is group 1 and then a letter. Here it would name a group.
    let braced = |value: String, n| value.replace(&format!("${n}"), &format!("${{{n}}}"));
    Ok((pattern, (0..10).fold(value.to_owned(), braced)))
}

/// Each line that is no comment, with its number. One that ends in a backslash goes on in the next.
fn logical_lines(text: &str) -> Vec<(usize, String)> {
    let text = text.replace("\r\n", "\n");
    let (mut lines, mut goes_on): (Vec<(usize, String)>, _) = (Vec::new(), false);
    for (number, line) in (1..).zip(text.split(['\n', '\r']).map(str::trim_start)) {
        if !goes_on && (line.is_empty() || line.starts_with(['#', '!'])) {
            continue;
        }
        let backslashes = line.len() - line.trim_end_matches('\\').len();
        let own = &line[..line.len() - backslashes % 2];
        match lines.last_mut().filter(|_| goes_on) {
            Some((_, last)) => last.push_str(own),
            None => lines.push((number, own.into())),
        }
        goes_on = backslashes % 2 == 1;
    }
    lines
}

/// A key ends at the first `=` that has no backslash. Java would end it at a colon or space before
/// that too, and so misread `Main Library = …`; here those count only in a line without one.
fn split_pair(line: &str) -> (&str, &str) {
    let first = |marks: &[char]| {
        let mut is_escaped = false;
        line.find(|c| {
            let is_mark = !is_escaped && marks.contains(&c);
            is_escaped = !is_escaped && c == '\\';
            is_mark
        })
    };
    let end = first(&['=']).or_else(|| first(&[':'])).or_else(|| first(&[' ', '\t']));
    end.map_or((line, ""), |end| (&line[..end], &line[end + 1..]))
}

fn unescape(text: &str) -> Option<String> {
    // A character outside the basic plane is written as two escapes.
    let mut units = Vec::with_capacity(text.len());
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        let character = match (character, (character == '\\').then(|| characters.next()).flatten())
        {
            (_, Some('u')) => {
                let (digits, rest) = characters.as_str().split_at_checked(4)?;
                units.push(u16::from_str_radix(digits, 16).ok()?);
                characters = rest.chars();
                continue;
            }
            (_, Some('t' | 'n' | 'r' | 'f')) => ' ',
            (_, Some(escaped)) | (escaped, None) => escaped,
        };
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    Some(composed(String::from_utf16_lossy(&units).trim()))
}
