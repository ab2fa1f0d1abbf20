//! The console's open sessions.

use anyhow::Result;
use diesel::prelude::*;
use jiff::Timestamp;

use super::Store;

diesel::table! {
    sessions (id) {
        id -> Text,
        name -> Text,
        password -> Text,
        expires -> BigInt,
    }
}

/// A user's name, and a digest of the password hash that they signed in under.
pub type Login = (String, String);

impl Store {
    pub fn begin_session(&mut self, id: &str, login: &Login, expires: Timestamp) -> Result<()> {
        let expired = sessions::table.filter(sessions::expires.le(Timestamp::now().as_second()));
        let values = (
            sessions::id.eq(id),
            sessions::name.eq(&login.0),
            sessions::password.eq(&login.1),
            sessions::expires.eq(expires.as_second()),
        );
        db!(self, conn => {
            diesel::delete(expired).execute(conn)?;
            diesel::insert_into(sessions::table).values(values).execute(conn)?;
        });
        Ok(())
    }

    /// None once it has ended or expired.
    pub fn session(&mut self, id: &str) -> Result<Option<Login>> {
        let open =
            sessions::table.find(id).filter(sessions::expires.gt(Timestamp::now().as_second()));
        let query = open.select((sessions::name, sessions::password));
        Ok(db!(self, conn => query.first(conn)).optional()?)
    }

    pub fn end_session(&mut self, id: &str) -> Result<()> {
        db!(self, conn => diesel::delete(sessions::table.find(id)).execute(conn))?;
        Ok(())
    }

    /// Those that have a session.
    pub fn logins(&mut self) -> Result<Vec<Login>> {
        let query = sessions::table.select((sessions::name, sessions::password)).distinct();
        Ok(db!(self, conn => query.load(conn))?)
    }

    pub fn end_sessions_of(&mut self, (name, password): &Login) -> Result<()> {
        let own =
            sessions::table.filter(sessions::name.eq(name).and(sessions::password.eq(password)));
        db!(self, conn => diesel::delete(own).execute(conn))?;
        Ok(())
    }

    pub(super) fn end_all_sessions(&mut self) -> Result<()> {
        db!(self, conn => diesel::delete(sessions::table).execute(conn))?;
        Ok(())
    }
}
