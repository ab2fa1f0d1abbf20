//! When a pipe runs by itself: at cron's times, or at an interval.

use std::{fmt, time::Duration};

use croner::{
    Cron,
    parser::{CronParser, FixedTimeRule, Seconds, Year},
};
use jiff::{Span, SpanRelativeTo, Timestamp, tz::TimeZone};
use schemars::JsonSchema;
use serde::Deserialize;

const CRON_HINT: &str = "write \"30 4 * * *\" (minute, hour, day, month, weekday)";
const FIELDS: [&str; 5] = ["minute", "hour", "day", "month", "weekday"];
const PERIODS: [&str; 5] = ["hourly", "daily", "weekly", "monthly", "yearly"];
const DAY_AND_MONTH_NAMES: &str = "monday tuesday wednesday thursday friday saturday sunday january february \
                     march april june july august september october november december";

/// Cron's five fields, such as `"30 4 * * *"`, with a time zone after them if it isn't the
/// site's; or an interval, such as `every 2m`.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Schedule {
    written: String,
    times: Recurrence,
}

#[derive(Clone, Debug)]
enum Recurrence {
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
                let length = length.join(" ").try_into();
                Recurrence::Every(
                    length.map_err(|why| format!("{why}. For set times, {CRON_HINT}"))?,
                )
            }
            _ => cron(&words).map_err(|why| format!("{written:?} is not a schedule: {why}"))?,
        };
        let schedule = Self { written, times };
        match schedule.after(Timestamp::now(), &TimeZone::UTC) {
            Some(_) => Ok(schedule),
            None => Err(format!("no day matches \"{schedule}\"; {CRON_HINT}")),
        }
    }
}

fn cron(words: &[&str]) -> Result<Recurrence, String> {
    let first = words.first().map(|word| word.trim_start_matches('@').to_lowercase());
    let period = first.filter(|first| PERIODS.contains(&&**first) || words[0].starts_with('@'));
    let length = if period.is_some() { 1 } else { FIELDS.len() };
    let (fields, zone) = match words.split_at_checked(length) {
        Some((fields, [])) => (fields, None),
        Some((fields, [zone])) if zone.starts_with(char::is_alphabetic) => {
            (fields, Some(zone.to_string().try_into()?))
        }
        _ => return Err(format!("{CRON_HINT}, `daily` or `every 2m`")),
    };
    let parser = CronParser::builder()
        .seconds(Seconds::Disallowed)
        .year(Year::Disallowed)
        .sloppy_ranges(true)
        // As in Vixie cron: `30 2,14 * * *` is neither lost nor doubled when the clocks change.
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .build();
    let parse = |pattern: String| {
        let shorten = |pattern: String, name: &str| pattern.replace(name, &name[..3]);
        parser.parse(&DAY_AND_MONTH_NAMES.split(' ').fold(pattern.to_lowercase(), shorten)).ok()
    };
    if let Some(period) = period {
        let cron = parse(format!("@{period}"));
        let cron = cron.ok_or_else(|| format!("write one of {}", PERIODS.join(", ")))?;
        return Ok(Recurrence::Cron(Box::new(cron), zone));
    }
    let cron = parse(fields.join(" ")).ok_or_else(|| {
        let fails_alone = |index: &usize| {
            let mut alone = ["*"; FIELDS.len()];
            alone[*index] = fields[*index];
            parse(alone.join(" ")).is_none()
        };
        match (0..FIELDS.len()).find(fails_alone) {
            Some(index) => {
                format!("{} is not a valid {}; {CRON_HINT}", fields[index], FIELDS[index])
            }
            None => CRON_HINT.into(),
        }
    });
    Ok(Recurrence::Cron(Box::new(cron?), zone))
}

impl Schedule {
    /// The first of its times that is later than `time`.
    pub fn after(&self, time: Timestamp, site_zone: &TimeZone) -> Option<Timestamp> {
        match &self.times {
            Recurrence::Every(interval) => time.checked_add(interval.0).ok(),
            Recurrence::Cron(cron, zone) => {
                let zone = zone.as_ref().map_or(site_zone, |zone| &zone.0);
                let start =
                    Timestamp::from_second(time.as_second()).ok()?.to_zoned_datetime(zone.clone());
                Some(cron.find_next_occurrence(&start, false).ok()?.timestamp())
            }
        }
    }

    pub fn is_interval(&self) -> bool {
        matches!(self.times, Recurrence::Every(_))
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.written)
    }
}
