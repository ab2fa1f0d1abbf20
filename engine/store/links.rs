//! What records asked for, and the topics under which they are found.

use anyhow::Result;
use diesel::{dsl, prelude::*};

use super::{Store, key_lists::numbers};
use crate::model::{RecordKey, RecordLinks, SourceCode, Topic};

diesel::table! {
    dependencies (topic, key) {
        topic -> BigInt,
        key -> BigInt,
    }
}

diesel::table! {
    attachments (topic, key) {
        topic -> BigInt,
        key -> BigInt,
        source -> Text,
        may_wait -> Bool,
    }
}

diesel::allow_tables_to_appear_in_same_query!(dependencies, attachments);

#[derive(Insertable, PartialEq, Eq, PartialOrd, Ord)]
#[diesel(table_name = dependencies, treat_none_as_default_value = false)]
struct Dependency {
    topic: i64,
    key: i64,
}

#[derive(Insertable, PartialEq, Eq, PartialOrd, Ord)]
#[diesel(table_name = attachments, treat_none_as_default_value = false)]
struct Attachment<'a> {
    topic: i64,
    key: i64,
    source: &'a str,
    may_wait: bool,
}

fn sorted<T: Ord>(rows: impl Iterator<Item = T>) -> Vec<T> {
    let mut rows = Vec::from_iter(rows);
    rows.sort_unstable();
    rows.dedup();
    rows
}

impl Store {
    /// The records must have none yet.
    pub fn add_links(
        &mut self,
        source: &SourceCode,
        links: &[(RecordKey, &RecordLinks)],
    ) -> Result<()> {
        let asks = sorted(links.iter().flat_map(|(key, links)| {
            links.asks.iter().map(|topic| Dependency { topic: topic.0, key: key.0 })
        }));
        insert_all!(self, dependencies::table, asks)?;
        let answers = sorted(links.iter().flat_map(|(key, links)| {
            links.answers.iter().map(|topic| Attachment {
                topic: topic.0,
                key: key.0,
                source,
                may_wait: true,
            })
        }));
        Ok(insert_all!(self, attachments::table, answers)?)
    }

    pub fn remove_links(&mut self, keys: &[RecordKey]) -> Result<()> {
        if keys.is_empty() {
            return Ok(());
        }
        let asks = || dependencies::table.select(dependencies::key);
        let has_asks = db!(self, conn => asks().first::<i64>(conn)).optional()?.is_some();
        let has_answers = self.has_attachments()?;
        if has_answers {
            for_numbers!(attachments::key, numbers(keys), among => {
                db!(self, conn => diesel::delete(attachments::table.filter(among)).execute(conn))?
            });
            for_numbers!(dependencies::key, numbers(keys), among => {
                let topics = dependencies::table.filter(among).select(dependencies::topic);
                let left = diesel::update(attachments::table.filter(attachments::topic.eq_any(topics)));
                db!(self, conn => left.set(attachments::may_wait.eq(true)).execute(conn))?
            });
        }
        if has_asks {
            for_numbers!(dependencies::key, numbers(keys), among => {
                db!(self, conn => diesel::delete(dependencies::table.filter(among)).execute(conn))?
            });
        }
        Ok(())
    }

    /// Most catalogs have none, which spares them a look-up for each record.
    fn has_attachments(&mut self) -> Result<bool> {
        let any = attachments::table.select(attachments::key);
        Ok(db!(self, conn => any.first::<i64>(conn)).optional()?.is_some())
    }

    /// The records, of any source, that asked for one of the topics. In order of key.
    pub fn dependents(&mut self, topics: &[Topic]) -> Result<Vec<RecordKey>> {
        let mut keys: Vec<i64> = Vec::new();
        let all = dependencies::table.select(dependencies::key);
        for_numbers!(dependencies::topic, topics.iter().map(|topic| topic.0), among => {
            keys.extend(db!(self, conn => all.filter(among).load::<i64>(conn))?)
        });
        Ok(sorted(keys.into_iter().map(RecordKey)))
    }

    /// The records that are found under each of the topics.
    pub fn attached(&mut self, topics: &[Topic]) -> Result<Vec<(Topic, RecordKey)>> {
        let mut found = Vec::new();
        let topics = if self.has_attachments()? { topics } else { &[] };
        let all = attachments::table.select((attachments::topic, attachments::key));
        for_numbers!(attachments::topic, topics.iter().map(|topic| topic.0), among => {
            found.extend(db!(self, conn => all.filter(among).load::<(i64, i64)>(conn))?)
        });
        Ok(found.into_iter().map(|(topic, key)| (Topic(topic), RecordKey(key))).collect())
    }

    /// The topics under which these records are found.
    pub fn answered_by(&mut self, keys: &[RecordKey]) -> Result<Vec<Topic>> {
        let mut topics: Vec<i64> = Vec::new();
        let keys = if self.has_attachments()? { keys } else { &[] };
        let all = attachments::table.select(attachments::topic);
        for_numbers!(attachments::key, numbers(keys), among => {
            topics.extend(db!(self, conn => all.filter(among).load::<i64>(conn))?)
        });
        Ok(topics.into_iter().map(Topic).collect())
    }

    /// Notes which of a source's holdings records have found their bibs.
    pub fn settle_attachments(&mut self, source: &SourceCode) -> Result<()> {
        let asked = dependencies::table.filter(dependencies::topic.eq(attachments::topic));
        let found = attachments::table
            .filter(attachments::may_wait)
            .filter(attachments::source.eq(&**source))
            .filter(dsl::exists(asked));
        let settled = diesel::update(found).set(attachments::may_wait.eq(false));
        db!(self, conn => settled.execute(conn))?;
        Ok(())
    }

    /// A source's holdings records that name a bib which it doesn't have, in order of key.
    pub fn waiting_holdings(&mut self, source: &SourceCode) -> Result<Vec<RecordKey>> {
        let asked = dependencies::table.filter(dependencies::topic.eq(attachments::topic));
        let waiting = attachments::table
            .filter(attachments::may_wait)
            .filter(attachments::source.eq(&**source))
            .filter(dsl::not(dsl::exists(asked)))
            .select(attachments::key);
        Ok(sorted(db!(self, conn => waiting.load::<i64>(conn))?.into_iter().map(RecordKey)))
    }
}
