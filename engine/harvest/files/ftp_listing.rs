//! Reads the lines of FTP's listings: MLSD (RFC 3659), and LIST in Unix and Windows style.

use std::sync::LazyLock;

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, DateTime},
    tz::Offset,
};
use regex::Regex;

use super::folder::{EntryKind, FileInfo};
use crate::harvest::locale::Locale;

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Entry(&'a str, EntryKind),
    /// Only asking for it tells what it leads to.
    Link(&'a str),
    /// Of a file or a folder.
    Name(&'a str),
    /// A total, or the folder itself.
    Nothing,
}

/// The time of MDTM and MLSD, to the second.
pub fn exact_time(text: &str) -> Option<Timestamp> {
    in_utc(DateTime::strptime("%Y%m%d%H%M%S", text.trim().split('.').next()?).ok()?)
}

fn in_utc(time: DateTime) -> Option<Timestamp> {
    Offset::UTC.to_timestamp(time).ok()
}

pub fn facts(line: &str) -> Option<Line<'_>> {
    let (facts, name) = line.split_once("; ").or_else(|| line.split_once(' '))?;
    let fact = |wanted: &str| {
        let mut pairs = facts.split(';').filter_map(|fact| fact.split_once('='));
        pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case(wanted)).map(|(_, value)| value)
    };
    let size = fact("size").and_then(|size| size.parse().ok());
    let info = FileInfo::exact(size, fact("modify").and_then(exact_time));
    Some(match fact("type").map(str::to_lowercase).as_deref() {
        Some("file") => Line::Entry(name, EntryKind::File(info)),
        Some("dir") => Line::Entry(name, EntryKind::Folder),
        Some("cdir" | "pdir") => Line::Nothing,
        None if !facts.is_empty() && !facts.contains('=') => return None,
        None => Line::Name(name),
        Some(_) => Line::Link(name),
    })
}

static UNIX: LazyLock<Regex> = LazyLock::new(|| {
    let day = r"[0-9]{1,2}";
    let date = format!(
        r"(?:(?<iso>[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}})|(?<month>[0-9]*[^\s0-9]\S*) +(?<day>{day})\S?|(?<day2>{day})\.? +(?<month2>[^\s0-9]\S*))"
    );
    let clock = r"(?:(?<hour>[0-9]{1,2}):(?<minute>[0-9]{2})(?::[0-9]{2})?|(?<year>[0-9]{4}) ?)";
    // An owner or group may be missing, a number, or two words.
    let start = r"^(?<kind>[-dlbcps])\S{9,10}(?: +\S+){1,4}? +(?<size>[0-9]+)";
    Regex::new(&format!(r"{start} +{date} +{clock} (?<name>.+)$")).expect("a regex")
});

static WINDOWS: LazyLock<Regex> = LazyLock::new(|| {
    let when = r"^(?<date>[0-9]{2}-[0-9]{2}-[0-9]{2,4}) +(?<time>[0-9]{2}:[0-9]{2}(?:[AP]M)?)";
    Regex::new(&format!(r"{when} +(?:<DIR>|(?<size>[0-9,]+)) +(?<name>.+)$")).expect("a regex")
});

/// `None` for a line that is not understood. Times are guesses, with no zone and often no year.
pub fn list_line(line: &str, locale: Locale, now: Timestamp) -> Option<Line<'_>> {
    let file = |size: &str, time| {
        EntryKind::File(FileInfo { size: size.replace(',', "").parse().ok(), time, changed: None })
    };
    if let Some(found) = UNIX.captures(line) {
        let name = found.name("name")?.as_str();
        return Some(match &found["kind"] {
            "-" => Line::Entry(name, file(&found["size"], unix_time(&found, locale, now))),
            "d" => Line::Entry(name, EntryKind::Folder),
            "l" => Line::Link(name.split(" -> ").next()?),
            _ => Line::Nothing,
        });
    }
    if let Some(found) = WINDOWS.captures(line) {
        let year = if found["date"].len() == 8 { "%y" } else { "%Y" };
        let clock = if found["time"].ends_with('M') { "%I:%M%p" } else { "%H:%M" };
        let written = format!("{} {}", &found["date"], &found["time"]);
        let time = DateTime::strptime(format!("%m-%d-{year} {clock}"), written).ok();
        let item = found.name("size").map(|size| file(size.as_str(), time.and_then(in_utc)));
        return Some(Line::Entry(found.name("name")?.as_str(), item.unwrap_or(EntryKind::Folder)));
    }
    let is_total = matches!(line.split_once(' '), Some((word, count))
        if word.chars().all(char::is_alphabetic) && count.trim().parse::<u64>().is_ok());
    is_total.then_some(Line::Nothing)
}

fn unix_time(found: &regex::Captures, locale: Locale, now: Timestamp) -> Option<Timestamp> {
    let part = |names: &[&str]| names.iter().find_map(|name| Some(found.name(name)?.as_str()));
    let number = |name| part(&[name]).map_or(Some(0), |digits| digits.parse().ok());
    let at =
        |date: Date| {
            in_utc(date.to_datetime(
                jiff::civil::Time::new(number("hour")?, number("minute")?, 0, 0).ok()?,
            ))
        };
    if let Some(date) = part(&["iso"]) {
        return at(date.parse().ok()?);
    }
    let month = locale.month(part(&["month", "month2"])?)?;
    let day = part(&["day", "day2"])?.parse().ok()?;
    let in_year = |year| at(Date::new(year, month, day).ok()?);
    if let Some(year) = part(&["year"]) {
        return in_year(year.parse().ok()?);
    }
    // The latest such day that is not in the future in every zone.
    let latest = now.checked_add(SignedDuration::from_hours(24)).ok()?;
    let this_year = Offset::UTC.to_datetime(latest).year();
    (0..8).filter_map(|back| in_year(this_year - back)).find(|time| *time <= latest)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Located, Place};

    /// The name, size and time of a file's line, read on 2 January 2029.
    fn read(locale: &str, line: &str) -> String {
        let locale = Located { value: locale.into(), place: Place::whole("p.yaml") };
        let now = "2029-01-02T10:00:00Z".parse().unwrap();
        match list_line(line, Locale::new(Some(&locale)).unwrap(), now) {
            Some(Line::Entry(name, EntryKind::File(info))) => {
                assert_eq!(info.changed, None, "a guessed time must not pass for exact");
                let time = info.time.map(|time| time.strftime("%F %R").to_string());
                format!("{name}|{}|{}", info.size.unwrap(), time.unwrap_or_default())
            }
            other => format!("{other:?}"),
        }
    }

    #[test]
    fn unix_listings_are_read_in_any_language() {
        for (locale, rest, expected) in [
            ("en", "Dec 31 23:59 a b [1].mrc", "a b [1].mrc|42|2028-12-31 23:59"),
            ("en", "Jan  2 21:00 ahead", "ahead|42|2029-01-02 21:00"),
            ("en", "Feb 29 08:00 leap", "leap|42|2028-02-29 08:00"),
            ("en", "Mar  5  2021 7 May 12 2020 x", "7 May 12 2020 x|42|2021-03-05 00:00"),
            ("de_DE.UTF-8", " 5. Okt 09:30 x", "x|42|2028-10-05 09:30"),
            ("French", "juil. 14  2020 x", "x|42|2020-07-14 00:00"),
            ("fr", "14 juin   2020 x", "x|42|2020-06-14 00:00"),
            ("ja", "10月  5 09:30 x", "x|42|2028-10-05 09:30"),
            ("en", "paź  5 09:30 x", "x|42|"),
            ("en", "2026-03-31 14:30 x", "x|42|2026-03-31 14:30"),
        ] {
            for owners in ["ftp ftp", "1000 100", "ftp", "ann domain users"] {
                let line = format!("-rw-r--r--  1 {owners}   42 {rest}");
                assert_eq!(read(locale, &line), expected, "{line}");
            }
        }
    }

    #[test]
    fn other_lines_are_told_apart() {
        assert_eq!(
            read("en", "03-31-26  02:30PM   1,200 a b.mrc"),
            "a b.mrc|1200|2026-03-31 14:30"
        );
        assert_eq!(read("en", "03-31-2026  14:30  <DIR>  old"), r#"Some(Entry("old", Folder))"#);
        assert_eq!(
            read("en", "lrwxrwxrwx 1 0 0 9 Mar 5 2021 new -> a.mrc"),
            r#"Some(Link("new"))"#
        );
        assert_eq!(read("en", "insgesamt 12"), "Some(Nothing)");
        assert_eq!(read("en", "A.MRC;1  4/8  5-MAR-2021 10:00"), "None");
    }

    #[test]
    fn facts_may_be_missing_or_in_any_case() {
        let time = "2026-03-31T14:30:05Z".parse().ok();
        let line = facts("Type=File;Modify=20260331143005.25;Size=7; a; b.mrc");
        assert_eq!(
            line,
            Some(Line::Entry("a; b.mrc", EntryKind::File(FileInfo::exact(Some(7), time))))
        );
        assert_eq!(
            facts("type=file; a"),
            Some(Line::Entry("a", EntryKind::File(FileInfo::default())))
        );
        assert_eq!(facts("type=cdir; /out"), Some(Line::Nothing));
        assert_eq!(facts("not facts"), None);
    }
}
