//! Steps that know ISBD punctuation, non-filing characters and the forms of names.

use std::sync::LazyLock;

use unicode_normalization::char::decompose_canonical;

use super::definition::{Action, Argument, StepDefinition, StepResult, plain, with, written};
use crate::{
    model::Mistake,
    record::{Field, fold::fold, is_blank, trim_blanks},
};

pub const STEPS: &[StepDefinition] = &[
    plain("trim_punctuation", |value, out| {
        let value = trim_punctuation(value);
        match marked_article(value) {
            Some(pieces) => written(out, pieces),
            None => StepResult::Part(value),
        }
    }),
    plain("add_period", |value, out| {
        if value.ends_with(['.', '!', '?']) {
            StepResult::Part(value)
        } else {
            written(out, [value, "."])
        }
    }),
    plain("remove_brackets", |value, out| match memchr::memchr2(b'[', b']', value.as_bytes()) {
        Some(_) => written(out, value.split(['[', ']'])),
        None => StepResult::Part(value),
    }),
    with("skip_nonfiling", "ind1", skip_nonfiling),
    plain("surname", |value, _| StepResult::Part(name_parts(value).0)),
    plain("forename", |value, _| StepResult::Part(name_parts(value).1)),
    plain("direct_order", |value, out| match name_parts(value) {
        (name, "", _) => StepResult::Part(name),
        (surname, forename, "") => written(out, [forename, " ", surname]),
        (surname, forename, rest) => written(out, [forename, " ", surname, ", ", rest]),
    }),
    plain("surname_and_initial", |value, out| {
        let (surname, forename, _) = name_parts(value);
        out.push_str(surname);
        if let Some(initial) = forename.chars().find(|c| c.is_alphabetic()) {
            out.extend([',', ' ', initial]);
        }
        StepResult::Written
    }),
    plain("az_list", |value, out| match fold(value).chars().next() {
        Some('0'..='9') => StepResult::Part("0-9"),
        Some(letter @ 'a'..='z') => {
            out.push(letter.to_ascii_uppercase());
            StepResult::Written
        }
        _ => StepResult::Part("others"),
    }),
];

/// Abbreviations that keep their period at the end of a heading or a statement.
static ABBREVIATIONS: LazyLock<foldhash::HashSet<&str>> = LazyLock::new(|| {
    "Assn Bros Co co Corp Dept Div Docs Govt Inc inc Inst Ltd ltd Off Pub Publ Soc Univ Verl \
     Dr Jr Mr Mrs Ms Sr St al etc arr ca cent comp Ed ed eds éd enl Hrsg rev tr Aufl Ausg \
     Abb Bd Beil Bl col Darst diagr diagrs facsim facsims ft Ill ill illus in Kt min no off pl pp pt sec ser \
     Taf vol vols Dak Eng Kans Mex Miss Nebr Oreg \
     Ala Ariz Ark Calif Colo Conn Del Fla Ga Ind Kan Ky La Mass Md Mich Minn Mo Mont Neb Nev \
     Okla Ont Or Pa Tenn Tex Va Vt Wash Wis Wyo"
        .split(' ')
        .collect()
});

/// Removes the punctuation that only introduces the next subfield or ends the field.
pub fn trim_punctuation(value: &str) -> &str {
    if let [b'!'..=b'~', .., b'a'..=b'z' | b'0'..=b'9' | b')'] = value.as_bytes() {
        return value;
    }
    let value = trim_blanks(value);
    let value = value.strip_suffix(" +").or_else(|| value.strip_suffix(" --")).unwrap_or(value);
    let value = value.trim_end_matches(|c| is_blank(c) || is_isbd_separator(c));
    let Some(rest) = value.strip_suffix('.') else {
        return value;
    };
    let word =
        &rest[rest.bytes().rposition(|byte| b" ([-".contains(&byte)).map_or(0, |at| at + 1)..];
    let last = word.rsplit('.').next().unwrap_or(word);
    let is_letters =
        |most| last.chars().take(most + 1).count() <= most && last.chars().all(char::is_alphabetic);
    let is_initial = !last.is_empty()
        && is_letters(1)
        && last.chars().all(|c| c.is_uppercase() || c.is_lowercase());
    let is_dotted = last.len() < word.len() && !last.is_empty() && is_letters(2);
    if is_initial || is_dotted || rest.ends_with("..") || ABBREVIATIONS.contains(word) {
        value
    } else {
        rest.trim_end_matches(is_blank)
    }
}

/// ISBD's marks, with their Arabic and full-width forms.
fn is_isbd_separator(c: char) -> bool {
    matches!(c, ',' | ':' | ';' | '/' | '=' | '،' | '؛' | '，' | '：' | '；' | '／' | '＝')
}

/// The text before, inside and after `<<The>>`, which is how Alma and Aleph mark what is not filed.
fn marked_article(value: &str) -> Option<[&str; 3]> {
    let (before, rest) = value.split_at(memchr::memchr(b'<', value.as_bytes())?);
    let (article, after) = rest.strip_prefix("<<")?.split_once(">>")?;
    (article.len() <= 12 && !article.starts_with(' ')).then_some([before, article, after])
}

/// The surname, the forenames and whatever follows them, as in "King, Martin Luther, Jr."
fn name_parts(value: &str) -> (&str, &str, &str) {
    let mut parts = trim_punctuation(value).splitn(3, ',').map(str::trim);
    let mut next = || parts.next().unwrap_or_default();
    (next(), next(), next())
}

fn skip_nonfiling(argument: &Argument) -> Result<Action, Mistake> {
    let chosen = match argument.node.text().map(str::to_lowercase).as_deref() {
        _ if argument.is_absent() => None,
        Ok("ind1" | "1") => Some(0),
        Ok("ind2" | "2") => Some(1),
        _ => return Err(Mistake::new("expected ind1 or ind2")),
    };
    Ok(Box::new(move |value, field, _| {
        match (after_marks(value), field.and_then(|field| nonfiling_count(field, chosen))) {
            (Some(rest), _) => StepResult::Part(rest),
            (None, Some(count)) => skip(value, count).map_or(
                StepResult::Unchanged("the indicator does not fit the title"),
                StepResult::Part,
            ),
            (None, None) => StepResult::Part(value),
        }
    }))
}

/// Some formats put marks around the article, in place of a count.
fn after_marks(value: &str) -> Option<&str> {
    let marks = [("\u{98}", "\u{9C}"), ("\u{88}", "\u{89}"), ("<<", ">>")];
    let rest = marks.iter().find_map(|(open, close)| value.strip_prefix(open)?.split_once(close));
    rest.map(|(_, rest)| rest.trim_start()).filter(|rest| !rest.is_empty())
}

fn nonfiling_count(field: Field, chosen: Option<usize>) -> Option<usize> {
    let which = chosen.or(match &field.tag.bytes() {
        b"130" | b"630" | b"730" | b"740" => Some(0),
        b"222" | b"240" | b"242" | b"243" | b"245" | b"440" | b"830" => Some(1),
        _ => None,
    })?;
    let indicator = field.indicators?[which];
    (b'1'..=b'9').contains(&indicator).then(|| usize::from(indicator - b'0'))
}

/// MARC 21 counts a diacritic as a character, but not every cataloguer does. A count that ends
/// inside a word is wrong, except in scripts that join the article to it.
fn skip(value: &str, count: usize) -> Option<&str> {
    [true, false].into_iter().find_map(|counts_diacritics| {
        let mut counted = 0;
        let (at, next) = value.char_indices().find(|(_, c)| {
            let is_past = counted >= count;
            if counts_diacritics {
                decompose_canonical(*c, |_| counted += 1)
            } else {
                counted += 1
            }
            is_past
        })?;
        let is_cased = |c: char| c.is_lowercase() || c.is_uppercase();
        let is_inside_word = is_cased(next) && value[..at].ends_with(is_cased);
        Some(value[at..].trim_start())
            .filter(|rest| !is_inside_word && rest.contains(char::is_alphanumeric))
    })
}
