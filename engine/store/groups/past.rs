//! Remembers the id that a set of records had, so that it comes back when they do.

use anyhow::Result;
use diesel::{dsl::exists, prelude::*};
use foldhash::HashMap;

use super::{GroupNumber, Membership, schema::past_groups as past};
use crate::{
    model::{Fingerprint, Level, RecordKey},
    store::{Counter, KEYS_AT_ONCE, Store},
};

/// Enough to lead an old id somewhere.
const MEMBERS_KEPT: usize = 50;

#[derive(Clone, Copy)]
pub struct PastGroup {
    pub number: GroupNumber,
    /// Higher for one that ended later.
    pub ended: i64,
}

#[derive(Insertable)]
#[diesel(table_name = past, treat_none_as_default_value = false)]
struct Row {
    level: i32,
    members_hash: i64,
    group_id: i64,
    ended: i64,
    members: Vec<u8>,
}

/// The same for the same records, in any order.
pub fn members_hash(members: impl Iterator<Item = RecordKey>) -> Fingerprint {
    let hashes = members.map(|key| Fingerprint::of(key.0.to_le_bytes()).0);
    Fingerprint(hashes.fold(0, i64::wrapping_add))
}

impl Store {
    /// Call it with all the members of groups that are about to change, in order of group.
    pub fn remember_groups(&mut self, level: Level, members: &[Membership]) -> Result<()> {
        if members.is_empty() {
            return Ok(());
        }
        let ended = self.take_numbers(Counter::PastGroup, 1)?;
        let rows = members.chunk_by(|a, b| a.group == b.group).map(|group| {
            let keys = group.iter().map(|member| member.key);
            Ok(Row {
                level: level as i32,
                members_hash: members_hash(keys.clone()).0,
                group_id: group[0].group.0,
                ended,
                members: postcard::to_stdvec(&Vec::from_iter(keys.take(MEMBERS_KEPT)))?,
            })
        });
        let mut rows: Vec<Row> = rows.collect::<Result<_>>()?;
        rows.sort_unstable_by_key(|row| row.members_hash);
        rows.dedup_by_key(|row| row.members_hash);
        for rows in rows.chunks(KEYS_AT_ONCE) {
            let hashes = Vec::from_iter(rows.iter().map(|row| row.members_hash));
            let earlier = past::level.eq(level as i32).and(past::members_hash.eq_any(hashes));
            db!(self, conn => diesel::delete(past::table.filter(earlier)).execute(conn))?;
        }
        Ok(insert_all!(self, past::table, rows)?)
    }

    pub fn past_groups(
        &mut self,
        level: Level,
        hashes: &[Fingerprint],
    ) -> Result<HashMap<Fingerprint, PastGroup>> {
        let mut found = HashMap::default();
        if !db!(self, conn => diesel::select(exists(past::table.select(past::level))).get_result::<bool>(conn))?
        {
            return Ok(found);
        }
        for hashes in hashes.chunks(KEYS_AT_ONCE) {
            let hashes = Vec::from_iter(hashes.iter().map(|hash| hash.0));
            let query = past::table
                .filter(past::level.eq(level as i32).and(past::members_hash.eq_any(hashes)))
                .select((past::members_hash, past::group_id, past::ended));
            for (hash, number, ended) in db!(self, conn => query.load::<(i64, i64, i64)>(conn))? {
                found.insert(Fingerprint(hash), PastGroup { number: GroupNumber(number), ended });
            }
        }
        Ok(found)
    }

    /// The records that a group or work has had, those of its latest form first.
    pub fn former_members(&mut self, level: Level, group: GroupNumber) -> Result<Vec<RecordKey>> {
        let query = past::table
            .filter(past::group_id.eq(group.0).and(past::level.eq(level as i32)))
            .order(past::ended.desc())
            .select(past::members);
        let mut members = Vec::new();
        for bytes in db!(self, conn => query.load::<Vec<u8>>(conn))? {
            for key in postcard::from_bytes::<Vec<RecordKey>>(&bytes)? {
                if members.len() < MEMBERS_KEPT && !members.contains(&key) {
                    members.push(key);
                }
            }
        }
        Ok(members)
    }
}
