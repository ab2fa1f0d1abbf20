//! Gives fresh clusters their ids, keeping the old ones, or bringing them back, wherever it can.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::{GroupingReport, widening::Clusters};
use crate::{
    model::{Level, RecordKey},
    store::{Counter, GroupNumber, Membership, Store, members_hash},
};

struct Group {
    /// The number that it keeps, if any.
    number: Option<GroupNumber>,
    /// Old numbers that now lead to it.
    absorbs: Vec<GroupNumber>,
    is_shared: bool,
    members: Vec<(RecordKey, Option<Membership>)>,
}

/// How much of an old group is in a new one. The fields are in order of weight.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    members: usize,
    is_shared: bool,
    unchanged_members: usize,
    was_shared: bool,
}

pub(super) struct Numbering {
    level: Level,
    groups: Vec<Group>,
    /// All members of the old groups that do not stay as they were, in order of group.
    changed: Vec<Membership>,
    /// The numbers that groups get back from an earlier time.
    revived: Vec<GroupNumber>,
}

impl Group {
    fn old_number(&self) -> Option<GroupNumber> {
        let number = |(_, old): &(RecordKey, Option<Membership>)| old.map(|old| old.group);
        let first = number(&self.members[0]);
        first.filter(|_| self.members.iter().all(|member| number(member) == first))
    }
}

impl Numbering {
    /// An old number goes to where most of its members went. Where several meet, the one with the
    /// most members stays, and then the oldest.
    pub fn new(level: Level, clusters: &Clusters, store: &mut Store) -> Result<Self> {
        let mut groups = Vec::new();
        let mut claims: HashMap<(GroupNumber, usize), Claim> = HashMap::default();
        for set in &clusters.sets {
            let members = || set.iter().map(|&at| &clusters.members[at]);
            let is_shared = clusters.is_shared(set);
            if level == Level::Dedup && !is_shared && members().all(|member| member.old.is_none()) {
                continue;
            }
            for (member, old) in members().filter_map(|member| Some((member, member.old?))) {
                let claim = claims.entry((old.group, groups.len())).or_default();
                *claim = Claim {
                    members: claim.members + 1,
                    is_shared,
                    unchanged_members: claim.unchanged_members + usize::from(!member.is_changed),
                    was_shared: old.is_shared,
                };
            }
            let members = members().map(|member| (member.key, member.old)).collect();
            groups.push(Group { number: None, absorbs: Vec::new(), is_shared, members });
        }
        let mut claims: Vec<_> = claims.into_iter().collect();
        claims.sort_unstable_by_key(|&((number, at), claim)| (number, Reverse(claim), at));
        claims.dedup_by_key(|((number, _), _)| *number);
        claims.sort_unstable_by_key(|&((number, _), claim)| {
            (Reverse((claim.members, claim.was_shared)), number)
        });
        for ((number, at), _) in claims {
            match groups[at].number {
                None => groups[at].number = Some(number),
                Some(_) => groups[at].absorbs.push(number),
            }
        }
        let mut numbering = Self { level, groups, changed: Vec::new(), revived: Vec::new() };
        numbering.bring_back_numbers(store)?;
        Ok(numbering)
    }

    /// Records that were a group before get its number again, unless another group needs it.
    fn bring_back_numbers(&mut self, store: &mut Store) -> Result<()> {
        let mut old =
            Vec::from_iter(self.groups.iter().flat_map(|g| &g.members).filter_map(|m| m.1));
        old.sort_unstable_by_key(|member| (member.group, member.key));
        let old_groups = old.chunk_by(|a, b| a.group == b.group);
        let sizes = HashMap::from_iter(old_groups.map(|group| (group[0].group, group.len())));
        let (mut same, mut others, mut hashes) = (HashSet::default(), Vec::new(), Vec::new());
        for (at, group) in self.groups.iter().enumerate() {
            match group.old_number().filter(|number| sizes[number] == group.members.len()) {
                Some(number) => drop(same.insert(number)),
                None => {
                    others.push(at);
                    hashes.push(members_hash(group.members.iter().map(|(key, _)| *key)));
                }
            }
        }
        old.retain(|member| !same.contains(&member.group));
        self.changed = old;

        let past = store.past_groups(self.level, &hashes)?;
        let wishes =
            others.iter().zip(&hashes).filter_map(|(at, hash)| Some((*at, *past.get(hash)?)));
        let mut wishes = Vec::from_iter(wishes);
        if wishes.is_empty() {
            return Ok(());
        }
        // Of several sets that have had one number, the last to have it gets it.
        wishes.sort_unstable_by_key(|(at, past)| (past.number, Reverse(past.ended), *at));
        wishes.dedup_by_key(|(_, past)| past.number);
        let mut wishes = HashMap::from_iter(wishes.iter().map(|(at, past)| (past.number, *at)));
        let unseen = wishes.keys().copied().filter(|number| !sizes.contains_key(number));
        for member in store.members(self.level, &Vec::from_iter(unseen))? {
            wishes.remove(&member.group);
        }
        // A group with no number to go back to keeps the one that it has, which may leave another
        // without its wish in turn.
        let wishing = HashSet::from_iter(wishes.values().copied());
        let mut staying = Vec::from_iter((0..self.groups.len()).filter(|at| !wishing.contains(at)));
        while let Some(at) = staying.pop() {
            staying.extend(self.groups[at].number.and_then(|number| wishes.remove(&number)));
        }
        for (&number, &at) in &wishes {
            let group = &mut self.groups[at];
            group.absorbs.extend(group.number.replace(number));
            self.revived.push(number);
        }
        for group in &mut self.groups {
            group.absorbs.retain(|number| !wishes.contains_key(number));
        }
        Ok(())
    }

    /// Gives the records whose place has changed.
    pub fn save(self, store: &mut Store, report: &mut GroupingReport) -> Result<Vec<RecordKey>> {
        let level = self.level;
        // Every record has a work, but only duplicates have a group.
        let is_seen = |is_shared: bool| is_shared || level == Level::Frbr;
        let is_new = |group: &&Group| group.number.is_none() && is_seen(group.is_shared);
        let count = self.groups.iter().filter(is_new).count();
        let mut new_numbers =
            (store.take_numbers(Counter::Group(level), count)?..).map(GroupNumber);

        let (mut ended, mut begun, mut retired) = (Vec::new(), Vec::new(), Vec::new());
        let (mut moved, mut altered) = (Vec::new(), Vec::new());
        for group in &self.groups {
            let number = if is_new(&group) { new_numbers.next() } else { group.number };
            retired.extend(group.absorbs.iter().filter_map(|&old| Some((old, number?))));
            let was_shared = |old: Membership| old.is_shared && Some(old.group) == number;
            let is_known = group.members.iter().any(|(_, old)| old.is_some_and(was_shared));
            report.new_groups += u64::from(group.is_shared && !is_known);
            for &(key, old) in &group.members {
                let new = number.map(|number| Membership {
                    key,
                    group: number,
                    is_shared: group.is_shared,
                });
                if new == old {
                    continue;
                }
                ended.extend(old.map(|_| key));
                begun.extend(new);
                let shared = |at: Option<Membership>| at.filter(|m| m.is_shared).map(|m| m.group);
                report.joined += u64::from(shared(new).is_some());
                report.left += u64::from(shared(new).is_none() && shared(old).is_some());
                let seen = [old, new].into_iter().flatten().filter(|m| is_seen(m.is_shared));
                let before = altered.len();
                altered.extend(seen.map(|membership| membership.group));
                moved.extend((altered.len() > before).then_some(key));
            }
        }
        moved.sort_unstable();
        store.replace_memberships(level, &ended, &begun)?;
        store.remember_groups(level, &self.changed)?;
        store.revive(level, &self.revived)?;
        store.retire(level, &retired)?;
        store.feed_groups(level, &moved, &altered)?;
        Ok(moved)
    }
}

impl Clusters {
    /// Whether a set has several records, where a work's duplicates count as one.
    pub fn is_shared(&self, set: &[usize]) -> bool {
        let duplicates = |at: usize| self.members[at].duplicates;
        set[1..].iter().any(|&at| duplicates(at).is_none() || duplicates(at) != duplicates(set[0]))
    }
}
