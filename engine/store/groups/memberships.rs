//! Who is in which group or work, and where retired ids lead.

use std::collections::HashMap;

use anyhow::Result;
use diesel::{dsl::count_star, prelude::*};

use super::{
    numbers,
    schema::{memberships, retired_groups as retired},
};
use crate::{
    model::{DedupId, Level, RecordKey, WorkId},
    store::{FeedKind, Store},
};

/// The number of a `DedupId` or a `WorkId`, for code that serves both levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroupNumber(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Membership {
    pub key: RecordKey,
    pub group: GroupNumber,
    /// There are other duplicates, or other versions of the work. A record that is left without
    /// duplicates keeps its group's number unseen, so that the group can come back under it.
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Placement {
    pub dedup: Option<DedupId>,
    pub work: Option<WorkId>,
    pub work_is_grouped: bool,
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = memberships, treat_none_as_default_value = false)]
struct Row {
    level: i32,
    key: i64,
    group_id: i64,
    is_shared: bool,
}

#[derive(Insertable)]
#[diesel(table_name = retired, treat_none_as_default_value = false)]
struct Retirement {
    level: i32,
    group_id: i64,
    successor: i64,
}

impl From<Row> for Membership {
    fn from(row: Row) -> Self {
        Self { key: RecordKey(row.key), group: GroupNumber(row.group_id), is_shared: row.is_shared }
    }
}

impl Store {
    /// A record that is in no group or work has no entry.
    pub fn placements(&mut self, keys: &[RecordKey]) -> Result<HashMap<RecordKey, Placement>> {
        let mut placements = HashMap::<RecordKey, Placement>::with_capacity(keys.len());
        for member in self.memberships(Level::Dedup, keys)?.into_iter().filter(|m| m.is_shared) {
            placements.entry(member.key).or_default().dedup = Some(DedupId(member.group.0));
        }
        for member in self.memberships(Level::Frbr, keys)? {
            let placement = placements.entry(member.key).or_default();
            placement.work = Some(WorkId(member.group.0));
            placement.work_is_grouped = member.is_shared;
        }
        Ok(placements)
    }

    /// A group that has ended has no entry.
    pub fn group_members(&mut self, ids: &[DedupId]) -> Result<HashMap<DedupId, Vec<RecordKey>>> {
        let groups: Vec<GroupNumber> = ids.iter().map(|id| GroupNumber(id.0)).collect();
        let mut members = HashMap::<DedupId, Vec<RecordKey>>::new();
        for member in self.members(Level::Dedup, &groups)?.into_iter().filter(|m| m.is_shared) {
            members.entry(DedupId(member.group.0)).or_default().push(member.key);
        }
        Ok(members)
    }

    pub fn work_members(&mut self, id: WorkId) -> Result<Vec<RecordKey>> {
        Ok(self.members(Level::Frbr, &[GroupNumber(id.0)])?.iter().map(|m| m.key).collect())
    }

    /// The group itself, or the one that it has become part of.
    pub fn current_group(&mut self, id: DedupId) -> Result<Option<DedupId>> {
        let heir = self.heir(Level::Dedup, GroupNumber(id.0))?;
        Ok(heir.filter(|member| member.is_shared).map(|member| DedupId(member.group.0)))
    }

    pub fn current_work(&mut self, id: WorkId) -> Result<Option<WorkId>> {
        Ok(self.heir(Level::Frbr, GroupNumber(id.0))?.map(|member| WorkId(member.group.0)))
    }

    /// A member of what the group has become, which may be the last record left of it.
    pub fn heir(&mut self, level: Level, mut group: GroupNumber) -> Result<Option<Membership>> {
        loop {
            let query = retired::table.find((level as i32, group.0)).select(retired::successor);
            match db!(self, conn => query.first(conn)).optional()? {
                Some(successor) => group = GroupNumber(successor),
                None => return Ok(self.members(level, &[group])?.into_iter().next()),
            }
        }
    }

    pub fn memberships(&mut self, level: Level, keys: &[RecordKey]) -> Result<Vec<Membership>> {
        let of_level = memberships::table.filter(memberships::level.eq(level as i32));
        let mut rows: Vec<Row> = Vec::new();
        for_numbers!(memberships::key, numbers(keys), among => {
            rows.extend(db!(self, conn => of_level.filter(among).load::<Row>(conn))?)
        });
        Ok(rows.into_iter().map(Membership::from).collect())
    }

    /// In order of group, then of key.
    pub fn members(&mut self, level: Level, groups: &[GroupNumber]) -> Result<Vec<Membership>> {
        let mut rows: Vec<Row> = Vec::new();
        for_numbers!(memberships::group_id, groups.iter().map(|group| group.0), among => {
            rows.extend(db!(self, conn => memberships::table.filter(among).load::<Row>(conn))?)
        });
        // Asked for the level too, SQLite may choose to read all of it by the primary key.
        rows.retain(|row| row.level == level as i32);
        rows.sort_unstable_by_key(|row| (row.group_id, row.key));
        Ok(rows.into_iter().map(Membership::from).collect())
    }

    /// Each group that has several duplicates or versions, with its number of records.
    pub fn group_sizes(&mut self, level: Level) -> Result<Vec<(GroupNumber, u64)>> {
        let query = memberships::table
            .filter(memberships::level.eq(level as i32).and(memberships::is_shared))
            .group_by(memberships::group_id)
            .select((memberships::group_id, count_star()))
            .order(memberships::group_id);
        let rows: Vec<(i64, i64)> = db!(self, conn => query.load(conn))?;
        Ok(rows
            .into_iter()
            .map(|(group, size)| (GroupNumber(group), size.unsigned_abs()))
            .collect())
    }

    pub fn count_memberships(&mut self, level: Level) -> Result<u64> {
        let query = memberships::table.filter(memberships::level.eq(level as i32)).count();
        Ok(db!(self, conn => query.get_result::<i64>(conn))?.unsigned_abs())
    }

    /// Takes the records of `ended` out of their groups, and then puts `begun` in place.
    pub fn replace_memberships(
        &mut self,
        level: Level,
        ended: &[RecordKey],
        begun: &[Membership],
    ) -> Result<()> {
        let of_level = memberships::table.filter(memberships::level.eq(level as i32));
        for_numbers!(memberships::key, numbers(ended), among => {
            db!(self, conn => diesel::delete(of_level.filter(among)).execute(conn))?
        });
        let rows = begun.iter().map(|member| Row {
            level: level as i32,
            key: member.key.0,
            group_id: member.group.0,
            is_shared: member.is_shared,
        });
        let mut rows: Vec<Row> = rows.collect();
        rows.sort_unstable_by_key(|row| row.key);
        Ok(insert_all!(self, memberships::table, rows)?)
    }

    /// Each pair is a number that is no longer used, and its successor.
    pub fn retire(&mut self, level: Level, groups: &[(GroupNumber, GroupNumber)]) -> Result<()> {
        let row = |(old, new): &(GroupNumber, GroupNumber)| Retirement {
            level: level as i32,
            group_id: old.0,
            successor: new.0,
        };
        let rows: Vec<Retirement> = groups.iter().map(row).collect();
        Ok(insert_all!(self, retired::table, rows)?)
    }

    /// Takes numbers that are in use again off the list of retired ones.
    pub fn revive(&mut self, level: Level, groups: &[GroupNumber]) -> Result<()> {
        let of_level = retired::table.filter(retired::level.eq(level as i32));
        for_numbers!(retired::group_id, groups.iter().map(|group| group.0), among => {
            db!(self, conn => diesel::delete(of_level.filter(among)).execute(conn))?
        });
        Ok(())
    }

    pub fn feed_groups(
        &mut self,
        level: Level,
        records: &[RecordKey],
        groups: &[GroupNumber],
    ) -> Result<()> {
        let mut groups: Vec<i64> = groups.iter().map(|group| group.0).collect();
        groups.sort_unstable();
        groups.dedup();
        self.feed(FeedKind::Record, &numbers(records).collect::<Vec<_>>())?;
        self.feed(if level == Level::Dedup { FeedKind::Group } else { FeedKind::Work }, &groups)
    }

    /// Gives the records that are left in the groups.
    pub(super) fn end_memberships(
        &mut self,
        level: Level,
        keys: &[RecordKey],
    ) -> Result<Vec<RecordKey>> {
        let mut ended = self.memberships(level, keys)?;
        let mut moved: Vec<RecordKey> = ended.iter().map(|member| member.key).collect();
        let before =
            self.members(level, &Vec::from_iter(ended.iter().map(|member| member.group)))?;
        self.remember_groups(level, &before)?;
        self.replace_memberships(level, &moved, &[])?;
        ended.retain(|member| member.is_shared || level == Level::Frbr);
        let groups: Vec<GroupNumber> = ended.iter().map(|member| member.group).collect();
        let left = self.members(level, &groups)?;
        let last = left.chunk_by(|a, b| a.group == b.group).filter_map(|group| match group {
            [only] if only.is_shared => Some(Membership { is_shared: false, ..*only }),
            _ => None,
        });
        let last: Vec<Membership> = last.collect();
        let last_keys: Vec<RecordKey> = last.iter().map(|member| member.key).collect();
        self.replace_memberships(level, &last_keys, &last)?;
        moved.extend(last_keys);
        self.feed_groups(level, &moved, &groups)?;
        Ok(left.iter().map(|member| member.key).collect())
    }
}
