//! Two records, with the other members of their groups.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use foldhash::HashMap;

use super::{KeyDetail, Reason, RecordSummary, Verdict};
use crate::{
    matching::{Decisions, Families, Keys, MatchKey, Matching, Values},
    model::{DedupId, Level, RecordId},
    run::dedup_frbr::KeyIndex,
    store::{GroupNumber, Store, StoredVector},
};

pub(super) struct Member {
    pub stored: StoredVector,
    pub keys: Keys,
    pub families: Families,
    pub values: Values,
    pub group: Option<GroupNumber>,
    pub duplicates: Option<DedupId>,
}

pub(super) struct PairContext<'a> {
    pub matching: &'a Matching,
    pub level: Level,
    /// The two come first, and the rest in order of id.
    pub members: Vec<Member>,
    index: KeyIndex,
}

impl Member {
    pub fn id(&self) -> &RecordId {
        &self.stored.id
    }

    pub fn compared(&self) -> (&RecordId, &Values) {
        (self.id(), &self.values)
    }
}

impl<'a> PairContext<'a> {
    pub fn of(
        pair: [&RecordSummary; 2],
        level: Level,
        matching: &'a Matching,
        store: &mut Store,
    ) -> Result<Self> {
        let pair = pair.map(|record| record.key);
        let groups = Vec::from_iter(store.memberships(level, &pair)?.iter().map(|m| m.group));
        let groups: HashMap<_, _> =
            store.members(level, &groups)?.iter().map(|m| (m.key, m.group)).collect();
        let keys = Vec::from_iter(groups.keys().copied().chain(pair));
        let placements = store.placements(&keys)?;
        let mut vectors = store.vectors(&keys)?;
        let rank = |v: &StoredVector| pair.iter().position(|key| *key == v.key).unwrap_or(2);
        vectors.sort_by(|a, b| (rank(a), &a.id).cmp(&(rank(b), &b.id)));
        vectors
            .get(1)
            .filter(|second| rank(second) == 1)
            .context("a match vector is missing; run `bibpipe check`")?;
        let mut members = Vec::from_iter(vectors.into_iter().map(|stored| Member {
            keys: matching.keys(level, &stored.vector),
            families: Families::default(),
            values: matching.values(&stored.vector),
            group: groups.get(&stored.key).copied(),
            duplicates: placements.get(&stored.key).and_then(|placement| placement.dedup),
            stored,
        }));
        let mut index = KeyIndex::stored(level);
        index.load(store, members.iter().flat_map(|member| member.keys.indexed()))?;
        for member in &mut members {
            member.families = index.families(matching, &member.keys.family_keys);
        }
        if level == Level::Dedup {
            members.iter_mut().for_each(|member| member.values.families = member.families);
        }
        Ok(Self { matching, level, members, index })
    }

    pub fn pair(&self) -> [&Member; 2] {
        [&self.members[0], &self.members[1]]
    }

    pub fn decisions(&self) -> &Decisions {
        self.matching.decisions(self.level)
    }

    pub fn are_together(&self) -> bool {
        let [a, b] = self.pair();
        a.group.is_some() && a.group == b.group
    }

    /// A record's group, itself first.
    pub fn side<'s>(&'s self, of: &'s Member) -> impl Iterator<Item = &'s Member> {
        let is_mate = |other: &&Member| {
            of.group.is_some() && other.group == of.group && other.id() != of.id()
        };
        std::iter::once(of).chain(self.members.iter().filter(is_mate))
    }

    fn is_too_common(&self, key: MatchKey) -> bool {
        self.index.block(key).len() > self.matching.limit(self.level, key)
    }

    pub fn shared_keys<'s>(a: &'s Member, b: &'s Member) -> impl Iterator<Item = MatchKey> + 's {
        a.keys.keys.iter().copied().filter(|key| b.keys.keys.binary_search(key).is_ok())
    }

    /// The family that keeps one of the two from using a key.
    pub fn barring_family(&self, key: MatchKey, pair: [&Member; 2]) -> Option<&str> {
        pair.iter()
            .find_map(|member| self.matching.barring_family(self.level, key, member.families))
    }

    pub fn share_usable_key(&self, a: &Member, b: &Member) -> bool {
        Self::shared_keys(a, b)
            .any(|key| !self.is_too_common(key) && self.barring_family(key, [a, b]).is_none())
    }

    /// The fewest records that lead from the first of the pair to the second.
    pub fn chain(&self, are_linked: impl Fn(&Member, &Member) -> bool) -> Option<Vec<RecordId>> {
        let mut toward_second = vec![None; self.members.len()];
        let mut unreached = Vec::from_iter((0..self.members.len()).filter(|&at| at != 1));
        let mut queue = VecDeque::from([1]);
        while let Some(from) = queue.pop_front().filter(|_| toward_second[0].is_none()) {
            for at in
                unreached.extract_if(.., |at| are_linked(&self.members[from], &self.members[*at]))
            {
                toward_second[at] = Some(from);
                queue.push_back(at);
            }
        }
        let steps = std::iter::successors(Some(toward_second[0]?), |&at| toward_second[at]);
        Some(steps.filter(|&at| at != 1).map(|at| self.members[at].id().clone()).collect())
    }

    pub fn verdict(&self, reason: Reason) -> Verdict {
        let [a, b] = self.pair();
        let keys = |of: &Member, other: &Member, is_shared: bool| {
            let keys = of.keys.keys.iter().filter(|key| other.keys.keys.contains(key) == is_shared);
            let mut keys = Vec::from_iter(keys.map(|&key| {
                let (name, text) = self.matching.describe_key(self.level, &of.stored.vector, key);
                KeyDetail {
                    name,
                    text,
                    records: self.index.block(key).len(),
                    too_common: self.is_too_common(key),
                }
            }));
            keys.sort_by(|a, b| (&a.name, &a.text).cmp(&(&b.name, &b.text)));
            keys
        };
        let others = reason.records().into_iter().filter(|id| ![a.id(), b.id()].contains(id));
        Verdict {
            together: self.are_together(),
            because: reason.to_string(),
            decided_by: others.cloned().collect(),
            reason,
            shared_keys: keys(a, b, true),
            own_keys: [keys(a, b, false), keys(b, a, false)],
        }
    }
}
