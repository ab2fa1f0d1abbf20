//! Makes readable statements of coded holdings: 853's captions with 863's numbers and dates.

use std::collections::BTreeMap;

use crate::record::{Field, Tag};

const MONTHS: [&str; 12] = [
    "Jan.", "Feb.", "Mar.", "Apr.", "May", "June", "July", "Aug.", "Sept.", "Oct.", "Nov.", "Dec.",
];
const SEASONS: [&str; 4] = ["Spring", "Summer", "Autumn", "Winter"];

/// The tag of a captions field, and the link number in its `$8`.
type Link = (Tag, u64);
/// A field's subfields `$a` to `$m`.
type Levels = BTreeMap<char, String>;

/// The coded fields of one holding.
#[derive(Default)]
pub(super) struct Statements {
    captions: BTreeMap<Link, Levels>,
    /// Each with its sequence number and its label.
    numbers: Vec<(Link, u64, String, Levels)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    First,
    Last,
}

fn levels(field: Field) -> Levels {
    let levels = field.subfields().filter(|(code, _)| ('a'..='m').contains(code));
    levels.map(|(code, value)| (code, value.trim().to_owned())).collect()
}

/// `$8 2.14`
fn link_and_sequence(field: Field) -> (u64, u64) {
    let text = field.subfield('8').unwrap_or_default();
    let mut numbers = text.split(['.', '\\']).map(|number| number.trim().parse().unwrap_or(0));
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

impl Statements {
    pub fn add_captions(&mut self, field: Field) {
        self.captions.insert((field.tag, link_and_sequence(field).0), levels(field));
    }

    pub fn add_numbers(&mut self, field: Field, captions: Tag, label: &str) {
        let (link, sequence) = link_and_sequence(field);
        self.numbers.push(((captions, link), sequence, label.to_owned(), levels(field)));
    }

    pub fn finish(mut self) -> impl Iterator<Item = String> {
        self.numbers.sort_by_key(|(link, sequence, ..)| (*link, *sequence));
        self.numbers.into_iter().filter_map(move |(link, _, label, values)| {
            let text = statement(self.captions.get(&link).unwrap_or(&Levels::new()), &values);
            (!text.is_empty()).then(|| label + &text)
        })
    }
}

fn statement(captions: &Levels, values: &Levels) -> String {
    let first = issue(captions, values, End::First);
    if values.values().any(|value| value.ends_with('-')) {
        format!("{first}-")
    } else if values.values().any(|value| value.contains('-')) {
        format!("{first}-{}", issue(captions, values, End::Last))
    } else {
        first
    }
}

/// As in `v.253:no.2 (2006:Jan. 09)`, with any alternative numbering after `=`.
fn issue(captions: &Levels, values: &Levels, end: End) -> String {
    let [mut text, other_numbers, mut dates, other_dates] =
        ['a'..='f', 'g'..='h', 'i'..='l', 'm'..='m'].map(|codes| {
            let mut text = String::new();
            for (code, range) in values.range(codes) {
                let value = match range.split_once('-') {
                    Some((first, _)) if end == End::First => first,
                    Some((_, last)) => last,
                    None => range,
                };
                let usual = match code {
                    'j' => "(month)",
                    'k' => "(day)",
                    _ => "",
                };
                add_level(
                    &mut text,
                    captions.get(code).map_or(usual, String::as_str),
                    value.trim(),
                );
            }
            text
        });
    for (text, other) in [(&mut text, other_numbers), (&mut dates, other_dates)] {
        if !text.is_empty() && !other.is_empty() {
            text.push('=');
        }
        text.push_str(&other);
    }
    match (text.is_empty(), dates.is_empty()) {
        (false, false) => format!("{text} ({dates})"),
        _ => text + &dates,
    }
}

fn add_level(text: &mut String, caption: &str, value: &str) {
    if value.is_empty() {
        return;
    }
    // A caption in parentheses says what the value is, and is not shown.
    let hidden = caption.strip_prefix('(').map(str::to_lowercase);
    let is = |unit: &str| hidden.as_ref().is_some_and(|hidden| hidden.starts_with(unit));
    if !text.is_empty() {
        text.push(if is("day") { ' ' } else { ':' });
    }
    if is("mo") || is("sea") {
        return text.push_str(&Vec::from_iter(value.split('/').map(month_or_season)).join("/"));
    }
    // A plus asks for an ordinal number, which would need the language.
    let caption = if hidden.is_some() { "" } else { caption.trim_start_matches('+') };
    text.push_str(caption);
    if caption.ends_with(char::is_alphanumeric) {
        text.push(' ');
    }
    text.push_str(value);
}

fn month_or_season(code: &str) -> &str {
    match code.parse::<usize>() {
        Ok(month @ 1..=12) => MONTHS[month - 1],
        Ok(season @ 21..=24) => SEASONS[season - 21],
        _ => code,
    }
}
