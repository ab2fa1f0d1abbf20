//! Notices that wait to be sent. They are few and short-lived, so they are kept among the settings.

use anyhow::{Context, Result};
use diesel::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{Counter, Setting, Store, schema::settings};

pub struct NoticeId(i64);

impl Store {
    pub fn add_notice(&mut self, notice: &impl Serialize) -> Result<()> {
        let id = NoticeId(self.take_numbers(Counter::Notice, 1)?);
        self.save_notice(&id, notice)
    }

    pub fn save_notice(&mut self, id: &NoticeId, notice: &impl Serialize) -> Result<()> {
        self.set_setting(Setting::Notice(id.0), &serde_json::to_string(notice)?)
    }

    pub fn forget_notice(&mut self, id: &NoticeId) -> Result<()> {
        let name = Setting::Notice(id.0).to_string();
        db!(self, conn => diesel::delete(settings::table.find(&name)).execute(conn))?;
        Ok(())
    }

    /// Oldest first.
    pub fn notices<T: DeserializeOwned>(&mut self) -> Result<Vec<(NoticeId, T)>> {
        let query = settings::table.filter(settings::name.like("notice %")).order(settings::name);
        let rows: Vec<(String, String)> =
            db!(self, conn => query.select((settings::name, settings::value)).load(conn))?;
        rows.into_iter()
            .map(|(name, text)| {
                let number = name.strip_prefix("notice ").context("a stored notice is damaged")?;
                Ok((NoticeId(number.parse()?), serde_json::from_str(&text)?))
            })
            .collect()
    }
}
