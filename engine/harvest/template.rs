//! Addresses and queries with a date in them, as in `export-{date:%Y%m%d}.mrc`.

use std::sync::LazyLock;

use jiff::{Timestamp, fmt::strtime};
use regex::{Captures, Regex};
use url::Url;

use crate::{
    model::{Mistake, Place, names},
    net::web_address,
};

/// The dollar sign tells a variable from a placeholder.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\$?)\{ *([A-Za-z_-]+) *(?::([^{}]*))?\}").expect("a regex"));

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Placeholder {
    /// The time from which changes are wanted.
    Since,
    /// Each day for which there may be a file.
    Date,
}

impl Placeholder {
    fn is(self, found: &Captures) -> bool {
        found[1].is_empty() && names::same(&found[2], self.into())
    }

    fn default_format(self) -> &'static str {
        match self {
            Self::Since => "%Y-%m-%dT%H:%M:%SZ",
            Self::Date => "%Y-%m-%d",
        }
    }
}

#[derive(Clone)]
pub struct Template {
    text: String,
    place: Place,
}

impl Template {
    pub fn new(text: &str, place: &Place, allowed: &[Placeholder]) -> Result<Self, Mistake> {
        for found in PLACEHOLDER.captures_iter(text).filter(|found| found[1].is_empty()) {
            let Some(known) = allowed.iter().find(|known| known.is(&found)) else {
                let names = allowed.iter().map(|known| format!("{{{}}}", <&str>::from(known)));
                let names = Vec::from_iter(names).join(" or ");
                let mistake = place.mistake(format!("unknown placeholder {{{}}}", &found[2]));
                return Err(mistake.fix(format!("write {names}, or ${{NAME}} for a variable")));
            };
            if let Some(format) = found.get(3).map(|format| format.as_str())
                && (!format.contains('%') || formatted(format, Timestamp::UNIX_EPOCH).is_none())
            {
                let mistake = place.mistake(format!("{format:?} is not a date format"));
                return Err(mistake.fix(format!("write {{{}:%Y%m%d}}", <&str>::from(known))));
            }
        }
        Ok(Self { text: text.trim().into(), place: place.clone() })
    }

    pub fn uses(&self, placeholder: Placeholder) -> bool {
        PLACEHOLDER.captures_iter(&self.text).any(|found| placeholder.is(&found))
    }

    /// With no `since`, all changes are wanted: those since 1970.
    pub fn text(&self, since: Option<Timestamp>) -> String {
        self.fill(since, Timestamp::UNIX_EPOCH, "+")
    }

    pub fn url(&self, since: Option<Timestamp>, date: Timestamp) -> Result<Url, Mistake> {
        web_address(&self.fill(since, date, "%2B")).ok_or_else(|| {
            let mistake = self.place.mistake("`url` is not a web address");
            mistake.fix("write it as https://library.example/path")
        })
    }

    /// `plus` is how the sign of a time zone is written.
    fn fill(&self, since: Option<Timestamp>, date: Timestamp, plus: &str) -> String {
        let times = [(Placeholder::Since, since.unwrap_or_default()), (Placeholder::Date, date)];
        let value = |found: &Captures| {
            let (placeholder, time) = times.into_iter().find(|(known, _)| known.is(found))?;
            let format = found.get(3).map_or(placeholder.default_format(), |it| it.as_str());
            Some(formatted(format, time)?.replace('+', plus))
        };
        let value = |found: &Captures| value(found).unwrap_or_else(|| found[0].into());
        PLACEHOLDER.replace_all(&self.text, value).into_owned()
    }
}

fn formatted(format: &str, time: Timestamp) -> Option<String> {
    strtime::format(format.trim(), time).ok()
}
