//! A date, or a date and time, as people type it.

use std::{borrow::Cow, fmt, str::FromStr, sync::LazyLock};

use jiff::{
    Timestamp,
    civil::{Date, Time},
    tz::Offset,
};
use regex::Regex;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::Mistake;

/// Without a zone it is in UTC, so that a site means the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment(pub Timestamp);

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

static DATE_AND_TIME: LazyLock<Regex> = LazyLock::new(|| {
    let time = r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:\.[0-9]+)?)?\s*([ap]\.?m\.?)?";
    let zone = r"(?:z|utc|gmt|([+-])([0-9]{2}):?([0-9]{2})?)?";
    Regex::new(&format!(r"^(.+?)(?:(?:t|,?\s+(?:at\s+)?){time}\s*{zone})?$")).expect("a regex")
});

impl FromStr for Moment {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        let text = text.trim();
        if let Ok(timestamp) = text.parse().or_else(|_| rfc2822(text)) {
            return Ok(Self(timestamp));
        }
        let not_a_date = || {
            Mistake::new(format!("{text:?} is not a date"))
                .fix("write it as 2026-03-31, or 2026-03-31 14:30")
        };
        let lowercase = text.to_lowercase();
        let parts = DATE_AND_TIME.captures(&lowercase).ok_or_else(not_a_date)?;
        let date = match readings(&parts[1])[..] {
            [date] => date,
            [one, other] => {
                let cause = format!("{text:?} could have the day or the month first");
                return Err(Mistake::new(cause).fix(format!("write {one} or {other}")));
            }
            _ => return Err(not_a_date()),
        };
        let (time, offset) = time_and_offset(&parts).ok_or_else(not_a_date)?;
        offset.to_timestamp(date.to_datetime(time)).map(Self).map_err(|_| not_a_date())
    }
}

fn rfc2822(text: &str) -> Result<Timestamp, jiff::Error> {
    jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text)
}

/// The dates that the text could mean.
fn readings(text: &str) -> Vec<Date> {
    let words: Vec<&str> =
        text.split([' ', '-', '/', '.', ',']).filter(|word| !word.is_empty()).collect();
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let orders = match words[..] {
        [all] if all.len() == 8 && is_number(all) => vec![(&all[..4], &all[4..6], &all[6..])],
        [year, month, day] if year.len() == 4 && is_number(year) => {
            vec![(year, month, day)]
        }
        // Those who write dates with full stops put the day first.
        [day, month, year] if text.contains('.') && is_number(day) => vec![(year, month, day)],
        [first, second, year] => vec![(year, second, first), (year, first, second)],
        _ => Vec::new(),
    };
    let mut dates: Vec<Date> = orders.into_iter().filter_map(date).collect();
    dates.dedup();
    dates
}

/// The number of the month with this English name in lower case, or with three or more of its letters.
pub fn month_named(name: &str) -> Option<i8> {
    let named = (1..).zip(MONTHS).find(|(_, month)| name.len() >= 3 && month.starts_with(name));
    named.map(|(number, _)| number)
}

fn date((year, month, day): (&str, &str, &str)) -> Option<Date> {
    let month = month_named(month).or_else(|| month.parse().ok())?;
    let day = ["st", "nd", "rd", "th"].iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month, day.parse().ok()?).ok()
}

fn time_and_offset(parts: &regex::Captures) -> Option<(Time, Offset)> {
    let number = |at| parts.get(at).map_or(Some(0), |part| part.as_str().parse::<i8>().ok());
    let hour = match (parts.get(5).map(|half| half.as_str().starts_with('p')), number(2)?) {
        (None, hour) => hour,
        (Some(is_pm), hour @ 1..=12) => hour % 12 + if is_pm { 12 } else { 0 },
        _ => return None,
    };
    let sign = if parts.get(6).is_some_and(|sign| sign.as_str() == "-") { -1 } else { 1 };
    let minutes = i32::from(number(7)?) * 60 + i32::from(number(8)?);
    let time = Time::new(hour, number(3)?, number(4)?, 0).ok()?;
    Some((time, Offset::from_seconds(sign * minutes * 60).ok()?))
}

impl fmt::Display for Moment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Serialize for Moment {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Moment {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        String::deserialize(from)?.parse().map_err(de::Error::custom)
    }
}

impl JsonSchema for Moment {
    fn schema_name() -> Cow<'static, str> {
        "Moment".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "examples": ["2026-03-31", "2026-03-31 14:30"]})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> String {
        text.parse::<Moment>().map_or_else(|mistake| mistake.to_string(), |at| at.to_string())
    }

    #[test]
    fn dates_are_read_as_people_type_them() {
        for text in [
            "2026-03-31",
            "2026/3/31",
            "20260331",
            "31/03/2026",
            "3/31/2026",
            "31.3.2026",
            "31-Mar-2026",
            "31st March 2026",
            " March 31, 2026 ",
            "Mar. 31, 2026",
            "2026-03-31 12:00 AM",
            "2026-03-31T02:00:00+02:00",
            "2026-03-30 19:00 -0500",
            "Tue, 31 Mar 2026 00:00:00 GMT",
        ] {
            assert_eq!(read(text), "2026-03-31T00:00:00Z", "{text}");
        }
        assert_eq!(read("04.03.2026 2:30 pm"), "2026-03-04T14:30:00Z");
        assert_eq!(read("03/03/2026 14:30:05 UTC"), "2026-03-03T14:30:05Z");
    }

    #[test]
    fn doubtful_dates_are_refused() {
        assert!(read("03/04/2026").ends_with("write 2026-04-03 or 2026-03-04"));
        for text in ["", "2026", "2026-02-30", "3/31/26", "soon", "2026-03-31 25:00", "éééé"] {
            assert!(read(text).contains("is not a date"), "{text}");
        }
    }
}
