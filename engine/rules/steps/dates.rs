//! Steps that find numbers, years and dates in text.

use std::sync::LazyLock;

use regex::Regex;

use super::definition::{StepDefinition, StepResult, action, plain, several, with, written};
use crate::model::month_named;

pub const STEPS: &[StepDefinition] = &[
    plain("year", |value, _| {
        years(value).next().map_or(StepResult::Rejected("no year"), StepResult::Part)
    }),
    plain("years", |value, out| several(out, years(value))),
    plain("publication_year", |value, _| {
        publication_year(value).map_or(StepResult::Rejected("no year"), StepResult::Part)
    }),
    plain("date", |value, out| write_date(dates(value).next(), None, out)),
    plain("start_date", |value, out| write_date(dates(value).next(), Some(End::Earliest), out)),
    plain("end_date", |value, out| write_date(dates(value).last(), Some(End::Latest), out)),
    plain("highest_number", |value, _| {
        let numbers = numbers(value).map(|(_, number)| number.trim_start_matches('0'));
        StepResult::Part(numbers.max_by_key(|number| (number.len(), *number)).unwrap_or_default())
    }),
    with("pad", "7", |argument| {
        let width = argument.count()?;
        action(move |value, out| {
            written(
                out,
                std::iter::repeat_n("0", width.saturating_sub(value.chars().count()))
                    .chain([value]),
            )
        })
    }),
    with("fill_year", "\"0\"", |argument| {
        let filler = argument.text()?;
        action(move |value, out| {
            let partial = numbers(value).find(|(at, digits)| {
                let unknown = value[at + digits.len()..]
                    .bytes()
                    .take_while(|byte| b"u-?xX".contains(byte))
                    .count();
                (2..=4).contains(&digits.len()) && digits.len() + unknown >= 4 && !is_bc(value, *at)
            });
            match partial {
                Some((_, digits)) => written(
                    out,
                    [digits]
                        .into_iter()
                        .chain(std::iter::repeat_n(filler.as_str(), 4 - digits.len())),
                ),
                None => StepResult::Rejected("no year"),
            }
        })
    }),
];

/// Each run of digits, with its offset.
fn numbers(value: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + value[end..].bytes().position(|byte| byte.is_ascii_digit())?;
        end = start + value[start..].bytes().take_while(u8::is_ascii_digit).count();
        Some((start, &value[start..end]))
    })
}

/// Higher numbers are placeholders such as 9999, or years of other calendars.
fn is_year(digits: &str) -> bool {
    digits.len() == 4 && ("0001".."2200").contains(&digits)
}

fn years(value: &str) -> impl Iterator<Item = &str> {
    numbers(value)
        .filter(|(at, digits)| matches!(digits.len(), 4 | 8 | 14) && !is_bc(value, *at))
        .map(|(_, digits)| &digits[..4])
        .filter(|year| is_year(year))
}

/// A number, perhaps the rest of its range, and "B.C." in one of the usual languages.
static NUMBER_AND_BC: LazyLock<Regex> = LazyLock::new(|| {
    let range =
        r"(?:(?:[-–—/]|to|and|or|bis|und|et|à|y|e)[ \[]*(?:ca?\.? ?|circa )?[0-9]+[ ?\])]*)?";
    let era = r"(?i:b\.? ?c\.?(?: ?e)?\b|v(?:\.|or) ?chr|v\. ?u\. ?z|av(?:\.|ant)? ?(?:j\.?[ -]*c|n\. ?è|notre ère)|f\. ?kr|p\. ?n\. ?e|до н)|a\. ?(?:de )?C\b";
    Regex::new(&format!(r"^[0-9]+[ ?\])]*{range}[\[(]?(?:{era})")).expect("a regex")
});

/// Whether the number at this offset counts years before our era.
fn is_bc(value: &str, at: usize) -> bool {
    let (before, rest) = value.split_at(at);
    // "B.C." before a year is British Columbia, unless it opens the date.
    let is_opening = |era| before.len() < 12 && before.trim_matches(['[', ' ']) == era;
    // Only so much is looked at, which keeps a text of many numbers linear.
    let rest = &rest[..rest.floor_char_boundary(60)];
    (before == "-" && rest.starts_with('0'))
        || before.ends_with('前')
        || ["B.C.", "BC", "B.C.E.", "BCE"].into_iter().any(is_opening)
        || (rest.bytes().any(|byte| byte >= b'a' || byte.is_ascii_uppercase())
            && NUMBER_AND_BC.is_match(rest))
}

/// Whether a year is a slip, or of the Islamic or Persian calendar: it is from before printing, and
/// stands beside one that is centuries later.
fn is_too_early(year: &str, latest: &str) -> bool {
    let number = |year: &str| year.parse::<u16>().unwrap_or_default();
    number(year) < 1450 && number(year) + 500 <= number(latest)
}

/// The year of `CODED = IMPRINT`, or of an imprint's date alone. The imprint decides.
fn publication_year(value: &str) -> Option<&str> {
    let (coded, imprint) = match value.split_once(" = ") {
        Some((coded, imprint)) => (years(coded).next(), imprint),
        None => (None, value),
    };
    let corrected = imprint.split_once("i.e.").map(|(_, corrected)| corrected);
    // A correction may be short, as in 1976 [i.e. 77], and then only the code has the year.
    let imprint =
        corrected.filter(|it| coded.is_some() || years(it).next().is_some()).unwrap_or(imprint);
    let latest = years(imprint).chain(coded).max()?;
    let printed = || years(imprint).filter(|year| !is_too_early(year, latest));
    let is_ancient = || numbers(imprint).any(|(at, _)| is_bc(imprint, at));
    printed()
        .find(|year| Some(*year) == coded)
        .or_else(|| printed().next())
        .or_else(|| coded.filter(|_| !is_ancient()))
}

struct Date<'v> {
    year: &'v str,
    month: Option<i8>,
    day: Option<i8>,
    /// It has a day and a month, but their order is ambiguous, as in 3/4/1998.
    is_ambiguous: bool,
}

/// The day and the month in the text that stands before a year.
static BEFORE_YEAR: LazyLock<Regex> = LazyLock::new(|| {
    let named = r"(?:(?<day>[0-9]{1,2})(?:st|nd|rd|th)?[ .-]*)?(?<name>[a-z]{3,9})[ .-]*(?:(?<late_day>[0-9]{1,2})(?:st|nd|rd|th)?)?[ ,-]*";
    let numbered = r"(?<a>[0-9]{1,2})(?<sign>[./-])(?:(?<b>[0-9]{1,2})[./-])?";
    Regex::new(&format!(r"(?i-u)(?:\b{named}|(?:^|[ (\[,:;]){numbered})$")).expect("a regex")
});

/// The month and the day, or `None` if their order is ambiguous.
fn before_year(text: &str) -> Option<(Option<i8>, Option<i8>)> {
    let Some(found) = BEFORE_YEAR.captures(text) else { return Some((None, None)) };
    let number = |name| found.name(name).and_then(|number| number.as_str().parse::<i8>().ok());
    if let Some(name) = found.name("name").map(|name| name.as_str().to_lowercase()) {
        return Some((month_named(&name), number("day").or(number("late_day"))));
    }
    match (number("a"), number("b")) {
        (month, None) => Some((month, None)),
        (day, month) if &found["sign"] == "." || day > Some(12) || day == month => {
            Some((month, day))
        }
        (month, day) => (day > Some(12)).then_some((month, day)),
    }
}

/// Dates such as 1998, 1998-03, 19980321, 21 March 1998 and 21.3.1998.
fn dates(value: &str) -> impl Iterator<Item = Date<'_>> {
    numbers(value).filter_map(move |(at, digits)| {
        let year = digits.get(..4).filter(|year| is_year(year) && !is_bc(value, at))?;
        let (month, day) = match digits.len() {
            4 => {
                let rest = value[at + 4..].strip_prefix(['-', '/', '.']).unwrap_or_default();
                let mut pieces = rest.splitn(3, |c: char| !c.is_ascii_digit());
                (pieces.next(), pieces.next())
            }
            6 | 8 | 14 => (digits.get(4..6), digits.get(6..8)),
            _ => return None,
        };
        let number = |text: Option<&str>| text?.parse::<i8>().ok();
        let month_and_day = match number(month) {
            None => before_year(&value[value.floor_char_boundary(at.saturating_sub(30))..at]),
            month => Some((month, number(day))),
        };
        let (month, day) = month_and_day.unwrap_or_default();
        let month = month.filter(|month| (1..=12).contains(month));
        let day =
            month.and_then(|month| day.filter(|day| (1..=last_day(year, month)).contains(day)));
        Some(Date { year, month, day, is_ambiguous: month_and_day.is_none() })
    })
}

fn last_day(year: &str, month: i8) -> i8 {
    jiff::civil::Date::new(year.parse().unwrap_or(1), month, 1)
        .map_or(31, |date| date.days_in_month())
}

enum End {
    Earliest,
    Latest,
}

fn write_date<'v>(date: Option<Date>, end: Option<End>, out: &mut String) -> StepResult<'v> {
    let Some(Date { year, month, day, is_ambiguous }) = date else {
        return StepResult::Rejected("no date");
    };
    let (month, day) = match end {
        None => (month, day),
        Some(End::Earliest) => (month.or(Some(1)), day.or(Some(1))),
        Some(End::Latest) => {
            (month.or(Some(12)), day.or(Some(last_day(year, month.unwrap_or(12)))))
        }
    };
    out.push_str(year);
    out.extend(
        month
            .into_iter()
            .chain(day)
            .flat_map(|number| [number / 10, number % 10])
            .map(|digit| char::from(b'0' + digit as u8)),
    );
    match is_ambiguous {
        true => StepResult::WrittenWithWarning(
            "the order of day and month is ambiguous, so only the year is used",
        ),
        false => StepResult::Written,
    }
}
