//! Turns matching pairs and shared keys into groups, whatever order the records came in.
//!
//! Members are given in order of id, and are named here by their positions.

use std::{cmp::Reverse, collections::BTreeMap, mem};

use foldhash::{HashMap, HashSet};

use super::{Matching, Partition, overrides::Decisions};
use crate::model::{Level, RecordId};

/// Two records that match.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub a: usize,
    pub b: usize,
    pub points: i32,
}

/// Groups that obey the overrides.
struct Groups {
    sets: Partition,
    /// For a set, the `apart` entries that name one of its members.
    apart: HashMap<usize, Vec<usize>>,
}

impl Groups {
    /// Joins the `given` sets, then those that are to be together.
    fn new(ids: &[&RecordId], decisions: &Decisions, given: &[Vec<usize>]) -> Self {
        let entries = ids.iter().map(|id| decisions.apart_entries(id).to_vec()).enumerate();
        let apart = entries.filter(|(_, entries)| !entries.is_empty()).collect();
        let mut groups = Self { sets: Partition::new(ids.len()), apart };
        given.iter().for_each(|set| groups.join_all(set));
        let mut together: BTreeMap<&RecordId, Vec<usize>> = BTreeMap::new();
        for (at, id) in ids.iter().enumerate() {
            if let Some(first) = decisions.together_with(id).first() {
                together.entry(first).or_default().push(at);
            }
        }
        together.values().for_each(|set| groups.join_all(set));
        groups
    }

    /// Whether the two are in one group afterwards.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.sets.root(a), self.sets.root(b));
        if a == b {
            return true;
        }
        if let (Some(ours), Some(theirs)) = (self.apart.get(&a), self.apart.get(&b))
            && ours.iter().any(|entry| theirs.contains(entry))
        {
            return false;
        }
        if let Some(entries) = self.apart.remove(&a.max(b)) {
            self.apart.entry(a.min(b)).or_default().extend(entries);
        }
        self.sets.join(a, b);
        true
    }

    /// Joins each member to the first earlier group that no `apart` decision keeps it out of.
    fn join_all(&mut self, members: &[usize]) {
        let mut representatives: Vec<usize> = Vec::new();
        for &member in members {
            if !representatives.iter().any(|&representative| self.join(representative, member)) {
                representatives.push(member);
            }
        }
    }
}

impl Matching {
    /// Takes the best pair first, and joins two groups only if every pair across them
    /// `may_share_group` one. So a sparse record that matches two editions can't bridge them.
    pub fn cluster_duplicates(
        &self,
        ids: &[&RecordId],
        mut links: Vec<Link>,
        may_share_group: impl Fn(usize, usize) -> bool,
    ) -> Vec<Vec<usize>> {
        let ordered = |a: usize, b: usize| (a.min(b), a.max(b));
        links.sort_unstable_by_key(|link| (Reverse(link.points), ordered(link.a, link.b)));
        let linked: HashSet<_> = links.iter().map(|link| ordered(link.a, link.b)).collect();
        let mut groups = Groups::new(ids, self.decisions(Level::Dedup), &[]);
        // Vetoes apply among records that matched, not to records added by a `together` decision.
        let mut matched = Partition::new(ids.len());
        let mut members: Vec<Vec<usize>> = (0..ids.len()).map(|member| vec![member]).collect();
        let mut refused = HashSet::default();
        for link in links {
            let (a, b) = ordered(matched.root(link.a), matched.root(link.b));
            if a == b || refused.contains(&(a, b)) {
                continue;
            }
            let fits =
                |x: usize, y: usize| linked.contains(&ordered(x, y)) || may_share_group(x, y);
            let all_fit = members[a].iter().all(|&x| members[b].iter().all(|&y| fits(x, y)));
            if all_fit && groups.join(a, b) {
                matched.join(a, b);
                let moved = mem::take(&mut members[b]);
                members[a].extend(moved);
            } else {
                refused.insert((a, b));
            }
        }
        groups.sets.into_sets()
    }

    /// Joins each set of duplicates, and then the records of each block, in order of key.
    pub fn cluster_works(
        &self,
        ids: &[&RecordId],
        duplicates: &[Vec<usize>],
        blocks: &[Vec<usize>],
        is_excluded: impl Fn(usize) -> bool,
    ) -> Vec<Vec<usize>> {
        let decisions = self.decisions(Level::Frbr);
        let mut groups = Groups::new(ids, decisions, duplicates);
        let mut is_left_out: Vec<bool> = ids
            .iter()
            .enumerate()
            .map(|(at, id)| is_excluded(at) || decisions.is_alone(id))
            .collect();
        // A record can't stay out of a work that its duplicate is in.
        for set in duplicates {
            let any = set.iter().any(|&member| is_left_out[member]);
            set.iter().for_each(|&member| is_left_out[member] = any);
        }
        for block in blocks {
            let members: Vec<usize> =
                block.iter().copied().filter(|&at| !is_left_out[at]).collect();
            groups.join_all(&members);
        }
        groups.sets.into_sets()
    }
}
