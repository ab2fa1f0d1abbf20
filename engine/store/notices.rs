//! Notices that wait to be sent. They are few and short-lived, so they lodge among the settings.

use anyhow::Result;
use diesel::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

use super::{Store, schema::settings};

pub struct NoticeId(String);

impl Store {
    pub fn add_notice(&mut self, notice: &impl Serialize) -> Result<()> {
        let id = NoticeId(format!("notice {:015}", self.take_numbers("notice", 1)?));
        self.save_notice(&id, notice)
    }

    pub fn save_notice(&mut self, id: &NoticeId, notice: &impl Serialize) -> Result<()> {
        self.set_setting(&id.0, &serde_json::to_string(notice)?)
    }

    pub fn forget_notice(&mut self, id: &NoticeId) -> Result<()> {
        db!(self, conn => diesel::delete(settings::table.find(&id.0)).execute(conn))?;
        Ok(())
    }

    /// Oldest first.
    pub fn notices<T: DeserializeOwned>(&mut self) -> Result<Vec<(NoticeId, T)>> {
        let query = settings::table.filter(settings::name.like("notice %")).order(settings::name);
        let rows: Vec<(String, String)> =
            db!(self, conn => query.select((settings::name, settings::value)).load(conn))?;
        rows.into_iter()
            .map(|(id, text)| Ok((NoticeId(id), serde_json::from_str(&text)?)))
            .collect()
    }
}
