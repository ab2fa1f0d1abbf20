//! The deciding reason why two records are or are not grouped.

use std::fmt;

use serde::Serialize;

use super::pair_context::{Member, PairContext};
use crate::{
    matching::{Decision, DecisionKind, Outcome},
    model::{Level, RecordId},
};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reason {
    Override(Decision),
    Match {
        points: i32,
        threshold: i32,
    },
    Duplicates,
    SharedKey,
    /// Each is linked to the next.
    Through {
        records: Vec<RecordId>,
    },
    WithoutDedup {
        record: RecordId,
    },
    Excluded {
        record: RecordId,
        level: Level,
    },
    SameSource,
    Veto {
        comparisons: Vec<String>,
    },
    TooFewPoints {
        points: i32,
        threshold: i32,
    },
    KeysTooCommon,
    /// The keys that they share are not used within this family.
    LookAlikes {
        family: String,
    },
    NoSharedKey,
    /// The two match, but these members of their groups can't be in one.
    Blocked {
        records: [RecordId; 2],
        why: String,
    },
    NotGroupedYet,
}

impl Reason {
    pub(super) fn records(&self) -> Vec<&RecordId> {
        match self {
            Self::Override(decision) if decision.ruling != DecisionKind::Alone => {
                decision.records.iter().collect()
            }
            Self::Through { records } => records.iter().collect(),
            Self::Blocked { records, .. } => records.iter().collect(),
            Self::Excluded { record, .. } => vec![record],
            _ => Vec::new(),
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |ids: &[RecordId]| Vec::from_iter(ids.iter().map(RecordId::as_str)).join(", ");
        match self {
            Self::Override(Decision { ruling, records, note, place }) => {
                write!(f, "an override in {place} keeps {} {ruling}", list(records))?;
                note.iter().try_for_each(|note| write!(f, " ({note})"))
            }
            Self::Match { points, threshold } => {
                write!(f, "they match with {points} points, where {threshold} are needed")
            }
            Self::Duplicates => f.write_str("they are duplicates"),
            Self::SharedKey => f.write_str("they share a key"),
            Self::Through { records } => write!(f, "they are linked through {}", list(records)),
            Self::WithoutDedup { record } => {
                write!(f, "{record} came through a frbr_without_dedup pipe")
            }
            Self::Excluded { record, level } => {
                write!(f, "a rule sets {level}.exclude for {record}")
            }
            Self::SameSource => {
                f.write_str("they come from the same source, and `within_source` is false")
            }
            Self::Veto { comparisons } => {
                write!(f, "a difference in {} rules out a merge", comparisons.join(" and "))
            }
            Self::TooFewPoints { points, threshold } => {
                write!(f, "they have {points} points, where {threshold} are needed")
            }
            Self::KeysTooCommon => {
                f.write_str("the only match keys that they share are too common to be used")
            }
            Self::LookAlikes { family } => {
                write!(
                    f,
                    "the catalog has a family of look-alikes ({family}), so what they share is not enough"
                )
            }
            Self::NoSharedKey => f.write_str("they share no key"),
            Self::Blocked { records: [a, b], why } => {
                write!(f, "they match, but that would put {a} with {b}, and {why}")
            }
            Self::NotGroupedYet => f.write_str(
                "the groups are older than the records or settings; the next run will update them",
            ),
        }
    }
}

impl PairContext<'_> {
    pub(super) fn dedup_reason(&self, points: i32, vetoes: &[String]) -> Reason {
        let ([a, b], matching) = (self.pair(), self.matching);
        let threshold = matching.threshold;
        let are_linked = |a: &Member, b: &Member| {
            self.share_usable_key(a, b) && matching.link(a.compared(), b.compared()).is_some()
        };
        if self.are_together() {
            let matched = are_linked(a, b).then_some(Reason::Match { points, threshold });
            return self.why_together(matched, are_linked);
        }
        if let Some(outside) = [a, b].into_iter().find(|member| !member.stored.in_dedup) {
            return Reason::WithoutDedup { record: outside.id().clone() };
        }
        if let Some(reason) =
            self.override_apart(a, b).or_else(|| self.excluded([a, b].into_iter()))
        {
            reason
        } else if !matching.sources_allow(a.id(), b.id()) {
            Reason::SameSource
        } else if !vetoes.is_empty() {
            Reason::Veto { comparisons: vetoes.to_vec() }
        } else if points < threshold {
            Reason::TooFewPoints { points, threshold }
        } else {
            self.why_apart(|a, b| self.override_apart(a, b).or_else(|| self.blocked(a, b)))
        }
    }

    pub(super) fn work_reason(&self) -> Reason {
        let [a, b] = self.pair();
        let are_duplicates =
            |a: &Member, b: &Member| a.duplicates.is_some() && a.duplicates == b.duplicates;
        let are_linked =
            |a: &Member, b: &Member| are_duplicates(a, b) || self.share_usable_key(a, b);
        if self.are_together() {
            let plain = if are_duplicates(a, b) { Reason::Duplicates } else { Reason::SharedKey };
            return self.why_together(are_linked(a, b).then_some(plain), are_linked);
        }
        let copies = self
            .members
            .iter()
            .filter(|member| are_duplicates(member, a) || are_duplicates(member, b));
        let reason =
            self.override_apart(a, b).or_else(|| self.excluded([a, b].into_iter().chain(copies)));
        reason.unwrap_or_else(|| self.why_apart(|a, b| self.override_apart(a, b)))
    }

    fn why_together(
        &self,
        plain: Option<Reason>,
        are_linked: impl Fn(&Member, &Member) -> bool,
    ) -> Reason {
        let [a, b] = self.pair();
        let by_hand = |a: &Member, b: &Member| {
            self.decisions().find(DecisionKind::Together, &[a.id(), b.id()])
        };
        let through = || {
            self.chain(|a, b| {
                are_linked(a, b) || self.decisions().together_with(a.id()).contains(b.id())
            })
        };
        let reason = plain.or_else(|| by_hand(a, b).cloned().map(Reason::Override));
        let reason = reason.or_else(|| match through()? {
            records if records.is_empty() => by_hand(a, a).cloned().map(Reason::Override),
            records => Some(Reason::Through { records }),
        });
        reason.filter(|_| self.override_apart(a, b).is_none()).unwrap_or(Reason::NotGroupedYet)
    }

    /// For two records that could match, but share no usable key or have conflicting groups.
    fn why_apart(&self, obstacle: impl Fn(&Member, &Member) -> Option<Reason>) -> Reason {
        let [a, b] = self.pair();
        if self.share_usable_key(a, b) {
            let across = self.side(a).find_map(|a| self.side(b).find_map(|b| obstacle(a, b)));
            across.unwrap_or(Reason::NotGroupedYet)
        } else if let Some(family) =
            Self::shared_keys(a, b).find_map(|key| self.barring_family(key, [a, b]))
        {
            Reason::LookAlikes { family: family.to_owned() }
        } else if Self::shared_keys(a, b).next().is_some() {
            Reason::KeysTooCommon
        } else {
            Reason::NoSharedKey
        }
    }

    fn override_apart(&self, a: &Member, b: &Member) -> Option<Reason> {
        self.decisions().apart_decision(a.id(), b.id()).cloned().map(Reason::Override)
    }

    fn excluded<'m>(&self, mut members: impl Iterator<Item = &'m Member>) -> Option<Reason> {
        members.find_map(|member| {
            let alone = self.decisions().find(DecisionKind::Alone, &[member.id()]);
            let excluded = || Reason::Excluded { record: member.id().clone(), level: self.level };
            alone.cloned().map(Reason::Override).or_else(|| member.keys.is_excluded.then(excluded))
        })
    }

    fn blocked(&self, a: &Member, b: &Member) -> Option<Reason> {
        let matching = self.matching;
        if matching.may_share_group(a.compared(), b.compared()) {
            return None;
        }
        let findings = matching.findings(&a.values, &b.values);
        let veto = findings.iter().find(|finding| finding.outcome == Outcome::Veto);
        let why = match (veto, matching.points(&a.values, &b.values, i32::MIN).zip(matching.floor))
        {
            (Some(veto), _) => format!("a difference in {} rules that out", veto.comparison),
            (_, Some((points, floor))) if points < floor => {
                format!(
                    "those have {points} points, below the minimum of {floor} within a group (`floor`)"
                )
            }
            _ => "those come from the same source".to_owned(),
        };
        Some(Reason::Blocked { records: [a.id().clone(), b.id().clone()], why })
    }
}
