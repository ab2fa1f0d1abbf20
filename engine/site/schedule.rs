//! When a pipe runs by itself: at cron's times, or at an interval.

use std::{fmt, time::Duration};

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use jiff::{Span, SpanRelativeTo, Timestamp, tz::TimeZone};
use schemars::JsonSchema;
use serde::Deserialize;

const EXAMPLES: &str = "write \"30 4 * * *\" (minute, hour, day, month, weekday) or `every 2m`";

/// Cron's five fields, such as `"30 4 * * *"`, with a time zone after them if it isn't the
/// site's; or an interval, such as `every 2m`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Schedule {
    written: String,
    times: Times,
}

#[derive(Clone, Debug)]
enum Times {
    Cron(Box<Cron>, Option<Zone>),
    Every(Interval),
}

/// A length of time, such as `90s`, `2m`, `12 hours` or `3 days`.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Interval(pub Duration);

/// A time zone's name, such as `America/Chicago`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Zone(pub TimeZone);

impl TryFrom<String> for Interval {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let lower = text.trim().to_lowercase();
        let span = lower.parse::<Span>().or_else(|_| format!("1 {lower}").parse());
        span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()))
            .and_then(Duration::try_from)
            .ok()
            .filter(|length| (1..=366 * 24 * 3600).contains(&length.as_secs()))
            .map(Self)
            .ok_or_else(|| {
                format!(
                    "{text:?} is not a length of time from a second to 366 days; write 90s, 2m, 12h or 3 days"
                )
            })
    }
}

impl TryFrom<String> for Zone {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        TimeZone::get(&name.trim().replace(' ', "_")).map(Self).map_err(|_| {
            format!("unknown time zone {name:?}; write a name such as America/Chicago, or UTC")
        })
    }
}

impl TryFrom<String> for Schedule {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let words = Vec::from_iter(text.split_whitespace());
        let written = words.join(" ");
        let times = match words.split_first() {
            Some((first, length)) if first.eq_ignore_ascii_case("every") => {
                Times::Every(length.join(" ").try_into()?)
            }
            _ => cron(&words).map_err(|why| format!("{written:?} is not a schedule: {why}"))?,
        };
        let schedule = Self { written, times };
        match schedule.after(Timestamp::now(), &TimeZone::UTC) {
            Some(_) => Ok(schedule),
            None => Err(format!("no day matches \"{schedule}\"; {EXAMPLES}")),
        }
    }
}

fn cron(words: &[&str]) -> Result<Times, String> {
    let length = if words.first().is_some_and(|word| word.starts_with('@')) { 1 } else { 5 };
    let (fields, zone) = match words.split_at_checked(length) {
        Some((fields, [])) => (fields, None),
        Some((fields, [zone])) if zone.starts_with(char::is_alphabetic) => {
            (fields, Some(zone.to_string().try_into()?))
        }
        _ => return Err(EXAMPLES.into()),
    };
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        .sloppy_ranges(true)
        // As in Vixie cron: `30 2,14 * * *` is neither lost nor doubled when the clocks change.
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build();
    let cron = parser.parse(&fields.join(" "));
    let cron = cron.map_err(|why| format!("{}; {EXAMPLES}", why.to_string().trim_end_matches('.')));
    Ok(Times::Cron(Box::new(cron?), zone))
}

impl Schedule {
    /// The first of its times that is later than `time`.
    pub fn after(&self, time: Timestamp, site_zone: &TimeZone) -> Option<Timestamp> {
        match &self.times {
            Times::Every(interval) => time.checked_add(interval.0).ok(),
            Times::Cron(cron, zone) => {
                let zone = zone.as_ref().map_or(site_zone, |zone| &zone.0);
                let start =
                    Timestamp::from_second(time.as_second()).ok()?.to_zoned_datetime(zone.clone());
                Some(cron.find_next_occurrence(&start, false).ok()?.timestamp())
            }
        }
    }

    pub fn is_interval(&self) -> bool {
        matches!(self.times, Times::Every(_))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}
