//! What web services have answered to enrichment's look-ups.

use anyhow::Result;
use diesel::{prelude::*, upsert::excluded};

use super::{KEYS_AT_ONCE, ROWS_AT_ONCE, Store, schema::lookup_cache::dsl::*};
use crate::model::Fingerprint;

impl Store {
    /// Each question that has an answer, with it and its time in seconds since 1970.
    pub fn cached_answers(
        &mut self,
        of: Fingerprint,
        questions: &[String],
    ) -> Result<Vec<(String, String, i64)>> {
        let mut found = Vec::new();
        for questions in questions.chunks(KEYS_AT_ONCE) {
            let query = lookup_cache.filter(service.eq(of.0)).filter(question.eq_any(questions));
            found.extend(db!(self, conn => query.select((question, answer, fetched)).load::<(String, String, i64)>(conn))?);
        }
        Ok(found)
    }

    /// No question may be there twice.
    pub fn cache_answers(
        &mut self,
        of: Fingerprint,
        answers: &[(&str, String)],
        now: i64,
    ) -> Result<()> {
        for answers in answers.chunks(ROWS_AT_ONCE) {
            let rows = Vec::from_iter(answers.iter().map(|(asked, said)| {
                (service.eq(of.0), question.eq(asked), answer.eq(said), fetched.eq(now))
            }));
            db!(self, conn => diesel::insert_into(lookup_cache)
                .values(&rows)
                .on_conflict((service, question))
                .do_update()
                .set((answer.eq(excluded(answer)), fetched.eq(excluded(fetched))))
                .execute(conn))?;
        }
        Ok(())
    }
}
