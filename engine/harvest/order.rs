//! The order in which a delivery's files are loaded.

use jiff::Timestamp;
use regex::{Captures, Regex, RegexBuilder};

use crate::{
    harvest::delivery::Kind,
    model::{Located, Mistake, Moment, names},
};

#[derive(Clone, Debug)]
pub enum Order {
    Time,
    Name,
    /// By a date, or a running number, that the regex captures from the name.
    Captured(Located<Regex>),
}

/// A file's place in the order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey {
    time: Option<Timestamp>,
    /// From the year down. Empty unless the order is by a captured date.
    pub date: Vec<u64>,
    is_dated_deletion_list: bool,
    name: Vec<NamePart>,
    exact_name: String,
}

/// Numbers compare by value, so that part 2 comes before part 10.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum NamePart {
    Number { length: usize, digits: String },
    Text(String),
}

impl Order {
    pub fn new(written: &Located<String>) -> Result<Self, Mistake> {
        let place = &written.place;
        let advice = r"write time, name, or a regex with the date in brackets, such as '_(\d{8})'";
        match names::find(written, &["time", "name"]) {
            Some("time") => return Ok(Self::Time),
            Some(_) => return Ok(Self::Name),
            None if written.chars().all(|c| c.is_alphabetic() || " _".contains(c)) => {
                return Err(place
                    .mistake(format!("unknown order {:?}", written.value))
                    .fix(advice));
            }
            None => {}
        }
        let regex = RegexBuilder::new(written).case_insensitive(true).build().map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            place.mistake(format!("`order` is not a valid regex: {cause}")).fix(advice)
        })?;
        Ok(Self::Captured(Located { value: regex, place: place.clone() }))
    }

    pub fn sort_key(
        &self,
        name: &str,
        kind: Kind,
        time: Option<Timestamp>,
    ) -> Result<SortKey, String> {
        let (time, date) = match self {
            Self::Time => (time, Vec::new()),
            Self::Name => (None, Vec::new()),
            Self::Captured(regex) => {
                let date = regex.captures(name).ok_or(NO_DATE).and_then(|found| date(&found));
                let explain = |cause| format!("{name}: `order` ({}) {cause}", regex.place);
                (None, date.map_err(explain)?)
            }
        };
        let is_dated_deletion_list = kind == Kind::DeletionList && !date.is_empty();
        Ok(SortKey {
            time,
            date,
            is_dated_deletion_list,
            name: name_parts(name),
            exact_name: name.into(),
        })
    }
}

const NO_DATE: &str =
    "finds no date in this name; change the regex, or leave the file out with `files`";
const UNCLEAR_DATE: &str = "can't tell the day from the month; \
    name the parts of the regex, as in (?<day>..)(?<month>..)(?<year>....)";

fn runs(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.filter_map(|run| str::from_utf8(run).ok())
}

fn is_number(run: &str) -> bool {
    run.starts_with(|c: char| c.is_ascii_digit())
}

fn name_parts(name: &str) -> Vec<NamePart> {
    let piece = |run: &str| match run.trim_start_matches('0') {
        digits if is_number(run) => {
            NamePart::Number { length: digits.len(), digits: digits.into() }
        }
        _ => NamePart::Text(run.to_lowercase()),
    };
    runs(name).map(piece).collect()
}

fn date(found: &Captures) -> Result<Vec<u64>, &'static str> {
    let parts: Vec<&str> = if found.name("year").is_some() {
        let named = ["year", "month", "day", "time"].map(|part| found.name(part));
        named.into_iter().flatten().map(|part| part.as_str()).collect()
    } else {
        let groups = found.iter().skip(usize::from(found.len() > 1));
        groups.flatten().map(|part| part.as_str()).collect()
    };
    let text = parts.join("-").replace('_', "-");
    let is_year = |digits: &str| digits.starts_with("19") || digits.starts_with("20");
    let numbers: Vec<&str> = runs(&text).filter(|run| is_number(run)).collect();
    let month = text.split(|c: char| !c.is_alphabetic()).find_map(month_number);
    Ok(match (numbers.as_slice(), month) {
        ([], _) => return Err(NO_DATE),
        ([year], Some(month)) => vec![value(year), month],
        ([day, year], Some(month)) if year.len() == 4 => vec![value(year), month, value(day)],
        ([year, rest @ ..], Some(month)) => {
            [value(year), month].into_iter().chain(rest.iter().map(|run| value(run))).collect()
        }
        ([month, year], None) if month.len() <= 2 && year.len() == 4 && is_year(year) => {
            vec![value(year), value(month)]
        }
        ([first, _, year, ..], None) if first.len() <= 2 && year.len() == 4 && is_year(year) => {
            return Err(UNCLEAR_DATE);
        }
        ([all, ..], None) if all.len() == 8 && is_year(&all[4..]) => return Err(UNCLEAR_DATE),
        // 202604 is split as 2026-04 is, so that months and days can be mixed.
        ([all, ..], None) if all.len() >= 6 && all.len() % 2 == 0 && is_year(all) => {
            let pairs = (4..all.len()).step_by(2).map(|at| &all[at..at + 2]);
            let rest = numbers[1..].iter().copied();
            [&all[..4]].into_iter().chain(pairs).chain(rest).map(value).collect()
        }
        (_, None) => numbers.iter().map(|run| value(run)).collect(),
    })
}

fn value(digits: &str) -> u64 {
    digits.parse().unwrap_or(u64::MAX)
}

fn month_number(word: &str) -> Option<u64> {
    let first_day = format!("1 {word} 2000").parse::<Moment>().ok()?;
    first_day.0.strftime("%m").to_string().parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Place;

    fn sort_key(order: &str, name: &str) -> Result<SortKey, String> {
        let order = Order::new(&Located { value: order.into(), place: Place::whole("p.yaml") });
        let kind = if name.contains("del") { Kind::DeletionList } else { Kind::Records };
        order.unwrap().sort_key(name, kind, None)
    }

    #[track_caller]
    fn ascending(order: &str, names: &[&str]) {
        assert!(names.iter().map(|name| sort_key(order, name).unwrap()).is_sorted(), "{names:?}");
    }

    #[test]
    fn numbers_in_names_go_by_value() {
        ascending("Name", &["Part1.mrc", "part02.mrc", "part3.mrc", "PART10.mrc", "é1"]);
        ascending("time", &["p2", "p10", "p99999999999999999999999", "p100000000000000000000000"]);
    }

    #[test]
    fn captured_dates_go_by_the_calendar() {
        ascending(r"_(\d+)", &["new_202604", "del_202604", "a_20260415", "b_202605", "a_202701"]);
        ascending(
            r"_(.*)\.",
            &["z_2026-9-30.x", "y_2026_10_01.x", "x_02-Nov-2026.x", "w_Dec2026.x"],
        );
        ascending(r"(?<day>\d\d)(?<month>\d\d)(?<year>\d{4})", &["31012026", "01022026"]);
        ascending(r"\d+", &["z998", "y1999", "x2000"]);
    }

    #[test]
    fn a_name_without_a_clear_date_is_named() {
        assert!(
            sort_key(r"(\d+)", "notes.txt")
                .unwrap_err()
                .contains("notes.txt: `order` (p.yaml) finds no date")
        );
        for name in ["03-04-2026", "03042026"] {
            assert!(sort_key("(.+)", name).unwrap_err().contains("day from the month"), "{name}");
        }
    }
}
