//! Builds the merged record for a group of duplicates, in Primo's layout.

use std::{cmp::Reverse, collections::BTreeMap};

use foldhash::HashSet;

use super::Matching;
use crate::{
    model::{DedupId, Fingerprint, RecordId, WorkId, names},
    record::Pnx,
};

/// Raise this when the same members merge to something else, so that indexes are made again.
const MERGE_VERSION: &str = "2";

/// How the members' values of a field come together.
#[derive(Clone, Copy)]
enum MergeRule {
    /// Only the preferred member's values.
    Preferred,
    /// The values of the first member that has any. Values with a label, such as a series among
    /// other relations, are chosen for each label by itself.
    FirstThatHas,
    /// All members' values, without repeats.
    Union,
    /// All members' values, as `$$Vvalue$$Omember`.
    WrappedWithOrigin,
    /// All members' values, which have `$$` subfields already, with `$$Omember` added.
    WithOrigin,
}

fn merge_rule(name: &str) -> MergeRule {
    match name.split_once('.').unwrap_or_default() {
        ("control" | "delivery", _) | ("display", "source") => MergeRule::WrappedWithOrigin,
        ("links", "openurl" | "openurlfulltext" | "backlink" | "linktorsrc" | "linktoholdings") => {
            MergeRule::WrappedWithOrigin
        }
        ("display", "availlibrary") => MergeRule::WithOrigin,
        ("display", field) if field.starts_with("avail") || field.starts_with("lds") => {
            MergeRule::Union
        }
        ("display" | "sort", _) => MergeRule::FirstThatHas,
        ("dedup" | "frbr" | "ranking", _) => MergeRule::Preferred,
        _ => MergeRule::Union,
    }
}

/// The `Series` of `$$CSeries$$VWaterways`.
fn label(value: &str) -> Option<&str> {
    value.strip_prefix("$$C")?.split("$$").next()
}

impl Matching {
    /// The members with the preferred one first: by source, by delivery category, by the number of
    /// display fields, and then by id.
    pub fn by_preference<'a>(
        &self,
        members: &[(&'a RecordId, &'a Pnx)],
    ) -> Vec<(&'a RecordId, &'a Pnx)> {
        let mut members = members.to_vec();
        members.sort_by_cached_key(|&(id, pnx)| {
            let source = self.prefer_sources.iter().position(|source| **source == *id.source());
            let delivery = self.prefer_delivery.iter().position(|category| {
                pnx.get("delivery.delcategory").any(|own| names::same(own, category))
            });
            let ranks = [source, delivery].map(|rank| rank.unwrap_or(usize::MAX));
            (ranks, Reverse(pnx.section("display").count()), id)
        });
        members
    }

    /// Changes with any setting that could change what the same members merge to.
    pub fn merge_fingerprint(&self) -> Fingerprint {
        let sources = Vec::from_iter(self.prefer_sources.iter().map(|source| &**source));
        Fingerprint::of(sources.join(" ")).and(self.prefer_delivery.join("\n")).and(MERGE_VERSION)
    }

    pub fn merge(&self, id: DedupId, members: &[(&RecordId, &Pnx)]) -> Pnx {
        let mut fields: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for (rank, (member, pnx)) in self.by_preference(members).into_iter().enumerate() {
            for (name, values) in pnx.fields() {
                let all = fields.entry(name).or_default();
                match merge_rule(name) {
                    MergeRule::Preferred if rank > 0 => {}
                    MergeRule::Preferred | MergeRule::Union => {
                        all.extend(values.map(str::to_owned))
                    }
                    MergeRule::FirstThatHas => {
                        let labels = HashSet::from_iter(all.iter().map(|value| label(value)));
                        let new = values.filter(|value| !labels.contains(&label(value)));
                        let new = Vec::from_iter(new.map(str::to_owned));
                        drop(labels);
                        all.extend(new);
                    }
                    MergeRule::WrappedWithOrigin => {
                        all.extend(values.map(|value| format!("$$V{value}$$O{member}")))
                    }
                    MergeRule::WithOrigin => {
                        all.extend(values.map(|value| format!("{value}$$O{member}")))
                    }
                }
            }
            fields.entry("search.recordid").or_default().push(member.to_string());
        }
        fields.insert("control.recordid", vec![id.to_string()]);
        let mut merged = Pnx::default();
        for (name, values) in &fields {
            let mut seen = HashSet::default();
            merged.set(name, values.iter().filter(|value| seen.insert(*value)));
        }
        merged
    }
}

/// Names the record's work. Primo's type 5 has other versions, and its type 6 has none.
pub fn set_work_fields(pnx: &mut Pnx, work: WorkId, is_grouped: bool) {
    pnx.set("facets.frbrgroupid", [work.to_string()]);
    pnx.set("facets.frbrtype", [if is_grouped { "5" } else { "6" }]);
}

/// Whether [`set_work_fields`] has marked the record as having other versions.
pub fn shares_work(pnx: &Pnx) -> bool {
    pnx.first("facets.frbrtype") == Some("5")
}
