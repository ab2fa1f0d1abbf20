//! Keeps the review queue: the pairs whose points are near the threshold.
//!
//! Every pair of a record that a step reaches is compared in that step, so the step can replace
//! those records' part of the queue.

use std::cmp::Reverse;

use anyhow::Result;
use foldhash::HashMap;
use jiff::Timestamp;

use super::widening::Clusters;
use crate::{
    matching::{Matching, Partition},
    model::{Level, RecordId, RecordKey},
    store::{GroupNumber, QueuedPair, Store},
};

/// A wrong merge hides a book, where a missed one only shows it twice.
const WEIGHT_OF_A_WRONG_MERGE: f64 = 3.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Group {
    /// A position in the step's sets.
    Fresh(usize),
    Stored(GroupNumber),
    Lone(RecordKey),
}

/// One record of a pair.
#[derive(Clone, Copy)]
struct Side<'a> {
    key: RecordKey,
    id: &'a RecordId,
    group: Group,
    group_size: usize,
}

/// One step's part of the queue.
#[derive(Default)]
pub(super) struct QueueUpdate {
    /// The records whose pairs these replace.
    checked: Vec<RecordKey>,
    pairs: Vec<QueuedPair>,
}

impl QueueUpdate {
    /// `changed` may have records that are gone, and so are not among the members.
    pub fn new(
        clusters: &Clusters,
        changed: &[RecordKey],
        matching: &Matching,
        store: &mut Store,
    ) -> Result<Self> {
        let Clusters { members, positions, sets, pairs } = clusters;
        let margin = matching.review_margin();
        let mut set_of = vec![0; members.len()];
        for (number, set) in sets.iter().enumerate() {
            set.iter().for_each(|&at| set_of[at] = number);
        }
        let (mut within, mut across) = (Vec::new(), Vec::new());
        let mut sure = Partition::new(members.len());
        for &(a, b, points) in pairs {
            match positions.get(&a).zip(positions.get(&b)) {
                Some((&a, &b)) if set_of[a] == set_of[b] => {
                    if points >= matching.threshold + margin {
                        sure.join(a, b);
                    } else if points >= matching.threshold {
                        within.push((Reverse(points), a.min(b), a.max(b)));
                    }
                }
                _ => across.push(([a, b], points)),
            }
        }
        let member = |at: usize| Side {
            key: members[at].key,
            id: &members[at].id,
            group: Group::Fresh(set_of[at]),
            group_size: sets[set_of[at]].len(),
        };

        let decisions = matching.decisions(Level::Dedup);
        let mut first_of_set = HashMap::default();
        for (at, member) in members.iter().enumerate() {
            if let Some(first) = decisions.together_with(&member.id).first() {
                sure.join(at, *first_of_set.entry(first).or_insert(at));
            }
        }
        // A weak match is no risk if better ones connect its two records anyway.
        within.sort_unstable();
        within.retain(|&(_, a, b)| {
            let is_needed = sure.root(a) != sure.root(b);
            sure.join(a, b);
            is_needed
        });
        let merges = within.into_iter().map(|(Reverse(points), a, b)| ([a, b].map(member), points));

        let outside = across.iter().flat_map(|(pair, _)| *pair);
        let outside = Vec::from_iter(outside.filter(|key| !positions.contains_key(key)));
        let outside = Outside::load(&outside, store)?;
        let side = |key| positions.get(&key).map(|&at| member(at)).or_else(|| outside.side(key));
        let across = across.into_iter().filter_map(|([a, b], points)| {
            let (a, b) = (side(a)?, side(b)?);
            Some((if a.id < b.id { [a, b] } else { [b, a] }, points))
        });
        let misses = near_misses(across.collect(), matching);

        let now = Timestamp::now();
        let queue = merges.chain(misses).map(|(pair, points)| queued(pair, points, matching, now));
        let checked = members.iter().map(|member| member.key).chain(changed.iter().copied());
        Ok(Self { checked: checked.collect(), pairs: queue.collect() })
    }

    pub fn save(self, store: &mut Store) -> Result<()> {
        store.replace_queued_pairs(&self.checked, self.pairs)
    }
}

/// The best pair across each two groups, unless something other than its points keeps them apart.
fn near_misses<'a>(
    mut pairs: Vec<([Side<'a>; 2], i32)>,
    matching: &Matching,
) -> Vec<([Side<'a>; 2], i32)> {
    let decisions = matching.decisions(Level::Dedup);
    let groups = |[a, b]: [Side; 2]| (a.group.min(b.group), a.group.max(b.group));
    pairs.sort_unstable_by_key(|&([a, b], points)| (groups([a, b]), Reverse(points), a.id, b.id));
    let open = pairs.chunk_by(|a, b| groups(a.0) == groups(b.0)).filter(|pairs| {
        pairs[0].1 < matching.threshold
            && !pairs.iter().any(|([a, b], _)| decisions.settles(a.id, b.id))
    });
    open.map(|pairs| pairs[0]).collect()
}

fn queued([a, b]: [Side; 2], points: i32, matching: &Matching, now: Timestamp) -> QueuedPair {
    let is_merged = a.group == b.group;
    let (records, weight) = match is_merged {
        true => (a.group_size, WEIGHT_OF_A_WRONG_MERGE),
        false => (a.group_size + b.group_size, 1.0),
    };
    // Ten points make a match three times as likely.
    let doubt = 1.0 / (1.0 + 3f64.powf(f64::from(points.abs_diff(matching.threshold)) / 10.0));
    QueuedPair {
        a: a.key.0,
        b: b.key.0,
        source_a: a.id.source().to_owned(),
        source_b: b.id.source().to_owned(),
        points,
        is_merged,
        records: records as i64,
        harm: (1000.0 * doubt * weight * records as f64) as i64,
        found: now.as_microsecond(),
    }
}

/// Records that the step compared but did not reach, whose groups stand.
struct Outside {
    ids: HashMap<RecordKey, RecordId>,
    groups: HashMap<RecordKey, (GroupNumber, usize)>,
}

impl Outside {
    fn load(keys: &[RecordKey], store: &mut Store) -> Result<Self> {
        let ids = store.vectors(keys)?.into_iter().map(|vector| (vector.key, vector.id)).collect();
        let numbers = store.memberships(Level::Dedup, keys)?.into_iter().map(|member| member.group);
        let members = store.members(Level::Dedup, &Vec::from_iter(numbers))?;
        let groups = members
            .chunk_by(|a, b| a.group == b.group)
            .flat_map(|group| group.iter().map(|member| (member.key, (member.group, group.len()))));
        Ok(Self { ids, groups: groups.collect() })
    }

    fn side(&self, key: RecordKey) -> Option<Side<'_>> {
        let (group, group_size) = match self.groups.get(&key) {
            Some(&(number, size)) => (Group::Stored(number), size),
            None => (Group::Lone(key), 1),
        };
        Some(Side { key, id: self.ids.get(&key)?, group, group_size })
    }
}
