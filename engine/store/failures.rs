//! Records that failed, kept with their bytes until a later version or a retry closes them.

use anyhow::Result;
use diesel::prelude::*;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Counter, KEYS_AT_ONCE, Store, schema::failures};
use crate::{
    model::{Fingerprint, PipeName, RunId, SourceCode},
    record::RawRecord,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureId(pub i64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FailureKind {
    /// Its bytes are not a whole record, so no change of rules can help.
    Broken,
    /// A delivered record that couldn't be read, identified or normalized.
    Delivered,
    /// A stored record that couldn't be normalized again.
    Stored,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailureDetail {
    pub kind: FailureKind,
    pub file: String,
    pub position: String,
    pub id: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub struct Failure {
    /// Given by the store.
    pub id: FailureId,
    pub pipe: PipeName,
    pub run: RunId,
    pub detail: FailureDetail,
    pub raw: RawRecord,
}

/// How many open failures a pipe has brought to a source.
pub struct FailureCount {
    pub source: SourceCode,
    pub pipe: PipeName,
    pub total: u64,
}

/// A source has one open failure for each id, and one for each content that has no id.
fn subject(failure: &Failure) -> String {
    failure.detail.id.as_deref().map_or_else(|| subject_of_content(&failure.raw), subject_of_id)
}

fn subject_of_content(raw: &RawRecord) -> String {
    let identifier = raw.envelope.as_ref().and_then(|envelope| envelope.identifier.as_deref());
    format!("bytes {:x}", Fingerprint::of(&raw.bytes).and(identifier.unwrap_or("")).0)
}

fn subject_of_id(id: &str) -> String {
    format!("id {id}")
}

#[derive(Insertable, Queryable)]
#[diesel(table_name = failures, treat_none_as_default_value = false)]
struct Row {
    id: i64,
    source: String,
    subject: String,
    pipe: String,
    run: i64,
    detail: String,
    format: String,
    encoding: Option<String>,
    envelope: Option<String>,
    bytes: Vec<u8>,
}

impl Row {
    fn failure(self) -> Result<Failure> {
        Ok(Failure {
            id: FailureId(self.id),
            pipe: self.pipe.parse().map_err(anyhow::Error::msg)?,
            run: RunId(self.run),
            detail: serde_json::from_str(&self.detail)?,
            raw: RawRecord {
                format: self.format.parse()?,
                encoding: self.encoding,
                envelope: self.envelope.as_deref().map(serde_json::from_str).transpose()?,
                bytes: self.bytes,
            },
        })
    }
}

impl Store {
    /// A page of a source's open failures, oldest first. The first is after the default id.
    pub fn failures_after(
        &mut self,
        source: &str,
        after: FailureId,
        limit: i64,
    ) -> Result<Vec<Failure>> {
        let page = failures::table
            .filter(failures::source.eq(source))
            .filter(failures::id.gt(after.0))
            .order(failures::id)
            .limit(limit);
        db!(self, conn => page.load::<Row>(conn))?.into_iter().map(Row::failure).collect()
    }

    pub fn count_failures(&mut self, source: &str) -> Result<u64> {
        let query = failures::table.filter(failures::source.eq(source)).count();
        Ok(u64::try_from(db!(self, conn => query.get_result::<i64>(conn))?)?)
    }

    pub fn failure_counts(&mut self) -> Result<Vec<FailureCount>> {
        let query = failures::table.group_by((failures::source, failures::pipe));
        let query = query.select((failures::source, failures::pipe, diesel::dsl::count_star()));
        let rows: Vec<(String, String, i64)> = db!(self, conn => query.load(conn))?;
        let count = |(source, pipe, total): (String, String, i64)| -> Result<_, String> {
            let total = total.unsigned_abs();
            Ok(FailureCount { source: source.parse()?, pipe: pipe.parse()?, total })
        };
        rows.into_iter().map(count).collect::<Result<_, _>>().map_err(anyhow::Error::msg)
    }

    /// Whether any open failure of the source came in one of these runs.
    pub fn has_failures_from(&mut self, source: &str, runs: &[RunId]) -> Result<bool> {
        let query = failures::table
            .filter(failures::source.eq(source))
            .filter(failures::run.eq_any(Vec::from_iter(runs.iter().map(|run| run.0))))
            .select(failures::id);
        Ok(db!(self, conn => query.first::<i64>(conn)).optional()?.is_some())
    }

    /// Whether this content, with no id, is an open failure.
    pub fn has_failed(&mut self, source: &str, raw: &RawRecord) -> Result<bool> {
        let same = failures::table
            .filter(failures::source.eq(source))
            .filter(failures::subject.eq(subject_of_content(raw)));
        Ok(db!(self, conn => same.count().get_result::<i64>(conn))? > 0)
    }

    /// Each replaces any earlier failure of the same record.
    pub fn add_failures(&mut self, source: &SourceCode, failed: &[Failure]) -> Result<()> {
        if failed.is_empty() {
            return Ok(());
        }
        let first = self.take_numbers(Counter::Failure, failed.len())?;
        let mut rows = Vec::new();
        let mut subjects = HashSet::default();
        for (offset, failure) in failed.iter().enumerate().rev() {
            let subject = subject(failure);
            if subjects.insert(subject.clone()) {
                rows.push(Row {
                    id: first + i64::try_from(offset)?,
                    source: source.to_string(),
                    subject,
                    pipe: failure.pipe.to_string(),
                    run: failure.run.0,
                    detail: serde_json::to_string(&failure.detail)?,
                    format: failure.raw.format.to_string(),
                    encoding: failure.raw.encoding.clone(),
                    envelope: failure
                        .raw
                        .envelope
                        .as_ref()
                        .map(serde_json::to_string)
                        .transpose()?,
                    bytes: failure.raw.bytes.clone(),
                });
            }
        }
        self.close_subjects(source, &Vec::from_iter(subjects))?;
        Ok(insert_all!(self, failures::table, rows)?)
    }

    pub fn close_failures_of(&mut self, source: &SourceCode, ids: &[&str]) -> Result<()> {
        let any = failures::table.filter(failures::source.eq(&**source)).select(failures::id);
        if db!(self, conn => any.first::<i64>(conn)).optional()?.is_none() {
            return Ok(());
        }
        self.close_subjects(source, &Vec::from_iter(ids.iter().map(|id| subject_of_id(id))))
    }

    pub fn close_failures(&mut self, ids: &[FailureId]) -> Result<()> {
        for ids in ids.chunks(KEYS_AT_ONCE) {
            let rows = failures::table
                .filter(failures::id.eq_any(Vec::from_iter(ids.iter().map(|id| id.0))));
            db!(self, conn => diesel::delete(rows).execute(conn))?;
        }
        Ok(())
    }

    pub fn close_failures_before(&mut self, source: &SourceCode, run: RunId) -> Result<()> {
        let rows =
            failures::table.filter(failures::source.eq(&**source)).filter(failures::run.lt(run.0));
        db!(self, conn => diesel::delete(rows).execute(conn))?;
        Ok(())
    }

    pub fn close_failures_from(&mut self, source: &SourceCode, run: RunId) -> Result<()> {
        let rows =
            failures::table.filter(failures::source.eq(&**source)).filter(failures::run.eq(run.0));
        db!(self, conn => diesel::delete(rows).execute(conn))?;
        Ok(())
    }

    fn close_subjects(&mut self, source: &str, subjects: &[String]) -> Result<()> {
        for subjects in subjects.chunks(KEYS_AT_ONCE) {
            let rows = failures::table
                .filter(failures::source.eq(source))
                .filter(failures::subject.eq_any(subjects));
            db!(self, conn => diesel::delete(rows).execute(conn))?;
        }
        Ok(())
    }
}
