//! How much of a delivery may fail, and how much of a source it may remove or harm.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

/// A percentage from 0 to 100, with or without the % sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(!try_from, extend("type" = ["number", "string"]))]
pub struct Percent(#[schemars(with = "f64")] PartsPerBillion);

/// Whole numbers, so that a delivery exactly at its limit passes.
type PartsPerBillion = u64;

const ONE_PERCENT: u64 = 10_000_000;
const SMALL_SOURCE_FLOOR: u64 = 100;
/// Each failed record is kept with its reason, so millions cost minutes and gigabytes.
const HOPELESS_FAILURES: u64 = 50_000;

impl TryFrom<String> for Percent {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.trim().trim_end_matches('%').trim_end().replace(',', ".").parse::<f64>() {
            Ok(percent) if (0.0..=100.0).contains(&percent) => {
                Ok(Self((percent * ONE_PERCENT as f64).round() as u64))
            }
            _ => {
                Err(format!("{text:?} is not a percentage; write a number from 0 to 100, as in 5%"))
            }
        }
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}%", self.0 as f64 / ONE_PERCENT as f64)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub share: Percent,
    /// This many records are allowed whatever the percentage, unless they are all the records.
    allowance: u64,
}

impl Limit {
    fn new(stated: Option<Percent>, default: u64, allowance: u64) -> Self {
        match stated {
            Some(share) => Self { share, allowance: 0 },
            None => Self { share: Percent(default * ONE_PERCENT), allowance },
        }
    }

    pub fn allows(&self, part: u64, whole: u64) -> bool {
        let within = u128::from(part) * u128::from(100 * ONE_PERCENT)
            <= u128::from(self.share.0) * u128::from(whole);
        within || part <= self.allowance && part < whole
    }
}

/// Holds a delivery that would harm more than this percent of the source's live records.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HoldWhen {
    /// Hold a delivery that would delete or suppress more than this percent of the source.
    pub deleted: Option<Percent>,
    /// Hold one that would replace more than this percent by much briefer records.
    pub shrunk: Option<Percent>,
    /// Hold one that would replace more than this percent by older versions.
    pub older: Option<Percent>,
}

/// What a delivery can do to a live record that `hold_when` counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Harm {
    Deleted,
    Shrunk,
    Older,
}

impl HoldWhen {
    /// Takes what it leaves out from the site's setting.
    pub fn or(self, site: Self) -> Self {
        Self {
            deleted: self.deleted.or(site.deleted),
            shrunk: self.shrunk.or(site.shrunk),
            older: self.older.or(site.older),
        }
    }

    /// `None` if the pipe is only warned. A limit of 0 has no floor.
    pub fn limit(&self, harm: Harm) -> Option<Limit> {
        let share = match harm {
            Harm::Deleted => self.deleted,
            Harm::Shrunk => self.shrunk,
            Harm::Older => self.older,
        }?;
        Some(Limit { share, allowance: if share.0 == 0 { 0 } else { SMALL_SOURCE_FLOOR } })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub failures: Limit,
    pub deletions: Limit,
}

impl Limits {
    pub fn new(error_threshold: Option<Percent>, max_deletions: Option<Percent>) -> Self {
        Self {
            failures: Limit::new(error_threshold, 10, 10),
            deletions: Limit::new(max_deletions, 25, SMALL_SOURCE_FLOOR),
        }
    }

    /// Whether a file that begins so is refused without reading the rest.
    pub fn is_hopeless(&self, failed: u64, read: u64) -> bool {
        failed >= HOPELESS_FAILURES && failed * 2 > read && !self.failures.allows(failed, read)
    }

    /// Past this, a delivery that no `hold_when` holds is loaded with a warning.
    pub fn warning(&self, harm: Harm) -> Limit {
        match harm {
            Harm::Deleted => self.deletions,
            Harm::Shrunk | Harm::Older => Limit::new(None, 25, SMALL_SOURCE_FLOOR),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exactly_the_stated_share_passes() {
        for (text, part, whole) in [("5%", 5, 100), ("0,7 %", 7, 1000), ("0", 0, 3), ("100", 9, 9)]
        {
            let limit = Limits::new(Some(text.to_owned().try_into().unwrap()), None).failures;
            assert!(limit.allows(part, whole), "{text}");
            assert!(!limit.allows(part + 1, whole), "{text}");
        }
    }

    #[test]
    fn the_defaults_spare_small_deliveries_unless_all_is_lost() {
        let Limits { failures, deletions } = Limits::new(None, None);
        assert!(failures.allows(10, 11) && !failures.allows(11, 100) && !failures.allows(3, 3));
        assert!(
            deletions.allows(100, 101) && !deletions.allows(101, 400) && !deletions.allows(5, 5)
        );
    }
}
