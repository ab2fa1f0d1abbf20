//! Finds every record that some changes could affect, and clusters them afresh.
//!
//! The set is widened through old groups and through today's links until it is closed. No record
//! outside it then has a link into it, or had one that counted, so their groups stand.

use std::ops::Range;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    EarlyKeys, GroupingReport,
    index::KeyIndex,
    report::CommonKey,
    shard::OverLimit,
    vectors::{KEPT, READ_AT_ONCE, Vectors, keys_of, values_of},
};
use crate::{
    matching::{Keys, Link, MatchKey, Partition},
    model::{Level, RecordId, RecordKey},
    store::{GroupNumber, KeyEntry, Membership, Store, StoredVector},
};

const RECORDS_AT_ONCE: usize = if cfg!(test) { 7 } else { 16_384 };

/// Is told how many records are done, and fails when the run is to stop.
pub(super) type OnProgress<'a> = &'a dyn Fn(usize) -> Result<()>;

pub(super) struct Member {
    pub key: RecordKey,
    pub id: RecordId,
    pub is_changed: bool,
    pub old: Option<Membership>,
    /// For a work's member, its group of duplicates.
    pub duplicates: Option<GroupNumber>,
    keys: Keys,
}

pub(super) struct Clusters {
    /// In order of id.
    pub members: Vec<Member>,
    pub positions: HashMap<RecordKey, usize>,
    /// Positions in `members`, with the sets in order of their first.
    pub sets: Vec<Vec<usize>>,
    /// For the review queue: the members' matches and near misses, with their points.
    pub pairs: Vec<(RecordKey, RecordKey, i32)>,
}

pub(super) struct Widening<'a> {
    store: &'a mut Store,
    keys: &'a EarlyKeys<'a>,
    level: Level,
    index: &'a mut KeyIndex,
    changed: &'a [RecordKey],
    vectors: Vectors<'a>,
    members: Vec<Member>,
    positions: HashMap<RecordKey, usize>,
    followed: HashSet<(Level, GroupNumber)>,
    /// For duplicates: the pairs that match, with their points.
    links: Vec<(RecordKey, RecordKey, i32)>,
    near_misses: Vec<(RecordKey, RecordKey, i32)>,
    /// For works: the keys that join records.
    shared: HashSet<MatchKey>,
    /// The key over its limit that the most records have.
    commonest: Option<OverLimit>,
    /// By record key, some that are known to share no usable key.
    pub loners: &'a [bool],
}

impl<'a> Widening<'a> {
    /// `changed` is sorted.
    pub fn new(
        store: &'a mut Store,
        keys: &'a EarlyKeys<'a>,
        level: Level,
        index: &'a mut KeyIndex,
        changed: &'a [RecordKey],
    ) -> Self {
        Self {
            store,
            keys,
            level,
            index,
            changed,
            vectors: Vectors::new(level, changed),
            members: Vec::with_capacity(changed.len()),
            positions: HashMap::default(),
            followed: HashSet::default(),
            links: Vec::new(),
            near_misses: Vec::new(),
            shared: HashSet::default(),
            commonest: None,
            loners: &[],
        }
    }

    /// Brings the key index up to date, and starts from the changed records and the `unchanged`.
    /// `known` are those of the changed that have keys in the index.
    pub fn add_changes(
        &mut self,
        known: &[RecordKey],
        unchanged: &[RecordKey],
        progress: OnProgress,
    ) -> Result<()> {
        let (matching, level) = (self.keys.matching, self.level);
        self.add_records([self.changed, unchanged].concat(), progress)?;
        let entry = |record| move |key: MatchKey| KeyEntry { key: key.0, record };
        let mut removed = HashSet::default();
        for keys in known.chunks(RECORDS_AT_ONCE).filter(|_| !self.index.is_rebuilding) {
            let previous = self.store.previous_vectors(level, keys)?.into_par_iter();
            let previous = previous.filter_map(|(key, v)| Some((key, matching.keys(level, &v?))));
            removed.par_extend(
                previous
                    .flat_map_iter(|(key, keys)| Vec::from_iter(keys.indexed().map(entry(key)))),
            );
        }
        let indexed = self.members.iter().filter(|m| m.is_changed || self.index.is_rebuilding);
        let added = indexed.flat_map(|member| member.keys.indexed().map(entry(member.key)));
        // Most of a changed record's keys stay, and their shards need not be written.
        let added = added.filter(|entry| removed.is_empty() || !removed.remove(entry)).collect();
        let kind = |key| matching.key_kind(level, key);
        let crossed = self.index.change(self.store, added, removed.into_iter().collect(), kind)?;
        self.add_records(crossed, progress)
    }

    pub fn cluster(
        mut self,
        progress: OnProgress,
        report: &mut GroupingReport,
    ) -> Result<Clusters> {
        if self.level == Level::Dedup && self.members.len() > KEPT {
            self.order_by_block()?;
        }
        let mut done = 0;
        while done < self.members.len() {
            progress(done)?;
            let next = done..self.members.len().min(done + RECORDS_AT_ONCE);
            done = next.end;
            let mut reached = self.follow_groups(next.clone())?;
            reached.extend(self.follow_keys(next)?);
            self.add_records(reached, &|_| progress(done))?;
            self.vectors.forget_values(|key| self.positions.get(key).is_some_and(|&at| at >= done));
        }
        report.records += done as u64;
        self.report_commonest_key(report)?;

        self.members.par_sort_unstable_by(|a, b| a.id.cmp(&b.id));
        self.note_positions();
        let sets = match self.level {
            Level::Dedup => self.cluster_duplicates()?,
            Level::Frbr => self.cluster_works(),
        };
        self.links.append(&mut self.near_misses);
        Ok(Clusters { members: self.members, positions: self.positions, sets, pairs: self.links })
    }

    /// Gives records that have the same candidates their turns together, so that those are read once.
    fn order_by_block(&mut self) -> Result<()> {
        self.index.load(self.store, self.members.iter().flat_map(|m| &m.keys.keys).copied())?;
        let index = &*self.index;
        self.members.par_sort_by_cached_key(|member| {
            let size = |&key: &MatchKey| Some((index.usable_block(key)?.len(), key));
            member.keys.keys.iter().filter_map(size).max().map(|(_, key)| key)
        });
        self.note_positions();
        Ok(())
    }

    fn note_positions(&mut self) {
        self.positions.extend(self.members.iter().enumerate().map(|(at, member)| (member.key, at)));
    }

    /// Adds records to the set. One chunk's keys are made while the next is read, and so are the
    /// values of those that are known to have candidates.
    fn add_records(&mut self, mut keys: Vec<RecordKey>, progress: OnProgress) -> Result<()> {
        let Self { keys: early, level, loners, .. } = *self;
        let matching = early.matching;
        let is_loner = |key: RecordKey| loners.get(key.0 as usize).copied();
        keys.retain(|key| !self.positions.contains_key(key));
        keys.sort_unstable();
        keys.dedup();
        self.positions.reserve(keys.len());
        let mut vectors: Vec<StoredVector> = Vec::new();
        for next in keys.chunks(READ_AT_ONCE).chain([&[][..]]) {
            progress(0)?;
            let (first, mut made, mut values) = (self.members.len(), Vec::new(), Vec::new());
            let compared = Vec::from_iter(vectors.iter().filter(|vector| {
                level == Level::Dedup
                    && is_loner(vector.key) == Some(false)
                    && self.vectors.values(vector.key).is_none()
            }));
            let next = rayon::in_place_scope(|scope| {
                scope.spawn(|_| {
                    made = early.keys(level, &vectors, |key| is_loner(key) == Some(true));
                    values = values_of(compared.into_par_iter(), matching);
                });
                self.add_members(&vectors)?;
                self.vectors.fetch(self.store, next)
            })?;
            self.members[first..]
                .iter_mut()
                .zip(made)
                .for_each(|(member, keys)| member.keys = keys);
            self.vectors.add_values(self.store, matching, self.index, values)?;
            self.vectors.keep(std::mem::replace(&mut vectors, next));
        }
        Ok(())
    }

    fn add_members(&mut self, vectors: &[StoredVector]) -> Result<()> {
        let keys: Vec<RecordKey> = vectors.iter().map(|vector| vector.key).collect();
        let mut by_key = |level| -> Result<HashMap<RecordKey, Membership>> {
            Ok(self.store.memberships(level, &keys)?.into_iter().map(|m| (m.key, m)).collect())
        };
        let old = by_key(self.level)?;
        let below =
            if self.level == Level::Frbr { by_key(Level::Dedup)? } else { HashMap::default() };
        for StoredVector { key, id, .. } in vectors {
            self.positions.insert(*key, self.members.len());
            self.members.push(Member {
                key: *key,
                id: id.clone(),
                is_changed: self.vectors.is_in_step(*key),
                old: old.get(key).copied(),
                duplicates: below.get(key).filter(|m| m.is_shared).map(|m| m.group),
                keys: Keys::default(),
            });
        }
        Ok(())
    }

    /// The records that these were grouped with, are duplicates of, or are to be together with.
    fn follow_groups(&mut self, range: Range<usize>) -> Result<Vec<RecordKey>> {
        let members = &self.members[range];
        let decisions = self.keys.matching.decisions(self.level);
        let together = members.iter().map(|member| decisions.together_with(&member.id));
        let together: HashMap<_, _> =
            together.filter_map(|set| Some((set.first()?, set))).collect();
        let mut reached = keys_of(self.store, together.into_values().flatten())?;
        let old: Vec<_> = members.iter().filter_map(|member| Some(member.old?.group)).collect();
        let duplicates: Vec<_> = members.iter().filter_map(|member| member.duplicates).collect();
        for (level, mut groups) in [(self.level, old), (Level::Dedup, duplicates)] {
            groups.retain(|&group| self.followed.insert((level, group)));
            reached.extend(self.store.members(level, &groups)?.iter().map(|member| member.key));
        }
        Ok(reached)
    }

    /// The records that these match, or share a work's key with.
    fn follow_keys(&mut self, range: Range<usize>) -> Result<Vec<RecordKey>> {
        let members = &mut self.members[range.clone()];
        self.index.load(self.store, members.iter().flat_map(|member| member.keys.indexed()))?;
        let (index, matching, level) = (&*self.index, self.keys.matching, self.level);
        if level == Level::Frbr {
            members
                .par_iter_mut()
                .for_each(|member| index.remove_barred(matching, &mut member.keys));
        }
        let blocks = members.par_iter().zip(range).flat_map_iter(|(member, at)| {
            member
                .keys
                .keys
                .iter()
                .filter_map(move |&key| Some((at, key, index.usable_block(key)?)))
        });
        let mut blocks: Vec<(usize, MatchKey, &[KeyEntry])> = blocks.collect();
        let keys = members.par_iter().flat_map_iter(|member| &member.keys.keys);
        self.commonest = keys.filter_map(|&key| index.over_limit(key)).max().max(self.commonest);
        if level == Level::Frbr {
            blocks.retain(|&(_, key, _)| self.shared.insert(key));
            return Ok(blocks
                .iter()
                .flat_map(|(_, _, block)| *block)
                .map(|entry| entry.record)
                .collect());
        }

        // A pair is compared once, when the earlier of the two has its turn.
        let pairs = blocks.par_chunk_by(|a, b| a.0 == b.0).map(|blocks| {
            let at = blocks[0].0;
            let others = blocks.iter().flat_map(|(_, _, block)| *block).map(|entry| entry.record);
            let mut others: Vec<RecordKey> = others.collect();
            others.sort_unstable();
            others.dedup();
            others.retain(|other| self.positions.get(other).is_none_or(|&position| position > at));
            (self.members[at].key, others)
        });
        let pairs: Vec<_> = pairs.filter(|(_, others)| !others.is_empty()).collect();
        let compared: HashSet<RecordKey> =
            pairs.iter().flat_map(|(key, others)| others.iter().chain([key])).copied().collect();
        self.vectors.read_values(
            self.store,
            matching,
            self.index,
            compared.into_iter().collect(),
        )?;
        let vectors = &self.vectors;
        let links = pairs.par_iter().flat_map_iter(|(key, others)| {
            let own = vectors.values(*key);
            let link = move |&other| {
                Some((*key, other, matching.link_or_near_miss(own?, vectors.values(other)?)?))
            };
            others.iter().filter_map(link)
        });
        let known = self.links.len();
        self.links.par_extend(links);
        self.near_misses.extend(self.links.extract_if(known.., |link| link.2 < matching.threshold));
        Ok(self.links[known..].iter().map(|&(_, other, _)| other).collect())
    }

    fn report_commonest_key(&mut self, report: &mut GroupingReport) -> Result<()> {
        let Some(OverLimit { records, key, example }) = self.commonest else { return Ok(()) };
        for example in self.vectors.fetch(self.store, &[example])? {
            let (name, text) = self.keys.matching.describe_key(self.level, &example.vector, key);
            let found = Some(CommonKey { records, name, text });
            report.commonest_key = report.commonest_key.take().max(found);
        }
        Ok(())
    }

    fn ids(&self) -> Vec<&RecordId> {
        self.members.iter().map(|member| &member.id).collect()
    }

    fn cluster_duplicates(&mut self) -> Result<Vec<Vec<usize>>> {
        let link = |(a, b, points)| Link { a: self.positions[&a], b: self.positions[&b], points };
        let links: Vec<Link> = self.links.iter().copied().map(link).collect();
        let mut linked = Partition::new(self.members.len());
        let mut degrees = vec![0; self.members.len()];
        for link in &links {
            linked.join(link.a, link.b);
            degrees[link.a] += 1;
            degrees[link.b] += 1;
        }
        // Where all match all, there is nothing more to compare.
        let mut doubtful = linked.into_sets();
        doubtful.retain(|set| set.iter().any(|&at| degrees[at] + 1 < set.len()));
        let keys = doubtful.iter().flatten().map(|&at| self.members[at].key).collect();
        self.vectors.read_values(self.store, self.keys.matching, self.index, keys)?;
        let values = |at: usize| self.vectors.values(self.members[at].key);
        let may_share_group = |a, b| {
            values(a).zip(values(b)).is_some_and(|(a, b)| self.keys.matching.may_share_group(a, b))
        };
        Ok(self.keys.matching.cluster_duplicates(&self.ids(), links, may_share_group))
    }

    fn cluster_works(&self) -> Vec<Vec<usize>> {
        let mut duplicates: HashMap<GroupNumber, Vec<usize>> = HashMap::default();
        for (at, member) in self.members.iter().enumerate() {
            if let Some(group) = member.duplicates {
                duplicates.entry(group).or_default().push(at);
            }
        }
        let mut duplicates: Vec<Vec<usize>> = duplicates.into_values().collect();
        duplicates.sort_unstable();
        let mut keys: Vec<MatchKey> = self.shared.iter().copied().collect();
        keys.sort_unstable();
        let blocks = keys.iter().map(|&key| {
            let block = self.index.block(key).iter();
            let mut block: Vec<usize> =
                block.filter_map(|e| self.positions.get(&e.record)).copied().collect();
            // A family may keep a record from using a key that the index has for it.
            block.retain(|&at| self.members[at].keys.keys.binary_search(&key).is_ok());
            block.sort_unstable();
            block
        });
        let is_excluded = |at: usize| self.members[at].keys.is_excluded;
        self.keys.matching.cluster_works(
            &self.ids(),
            &duplicates,
            &blocks.collect::<Vec<_>>(),
            is_excluded,
        )
    }
}
