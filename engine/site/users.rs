//! The people who may sign in to the console.

use std::fmt;

use argon2::{Argon2, PasswordHash, PasswordHasher, PasswordVerifier};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Site;
use crate::{
    model::{Mistake, digest},
    store::{Login, Store},
};

const MIN_PASSWORD_LENGTH: usize = 8;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct User {
    /// The hash that `bibpipe password` prints, and never the password itself.
    pub password: HashedPassword,
    #[serde(default)]
    pub role: Role,
    /// Limits the user to the pipes that have this `owner`.
    pub owner: Option<String>,
}

/// Each role may do all that those before it may.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Deserialize,
    JsonSchema,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Role {
    /// May view, search and download.
    #[default]
    Viewer,
    /// Also starts and stops runs.
    Operator,
    /// Also edits pipes, and overrides matching.
    #[serde(alias = "admin")]
    Administrator,
}

/// An Argon2 hash with its salt and costs, as a PHC string.
#[derive(Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct HashedPassword(String);

impl Site {
    /// None once the user is removed or has another password.
    pub fn user_of(&self, (name, password): &Login) -> Option<&User> {
        self.settings.users.get(name).filter(|user| digest(user.password.as_str()) == *password)
    }

    /// Ends them for good, so that putting the user or the password back revives none.
    pub fn end_outdated_sessions(&self, store: &mut Store) -> anyhow::Result<()> {
        let logins = store.logins()?;
        let mut outdated = logins.iter().filter(|login| self.user_of(login).is_none());
        outdated.try_for_each(|login| store.end_sessions_of(login))
    }
}

impl HashedPassword {
    pub fn of(password: &str) -> Result<Self, Mistake> {
        if password.chars().count() < MIN_PASSWORD_LENGTH {
            let mistake = Mistake::new("the password is too short");
            return Err(mistake.fix(format!("use {MIN_PASSWORD_LENGTH} characters or more")));
        }
        let hash = Argon2::default().hash_password(password.as_bytes()).map_err(Mistake::new)?;
        Ok(Self(hash.to_string()))
    }

    pub fn accepts(&self, password: &str) -> bool {
        Argon2::default().verify_password(password.as_bytes(), self.0.as_str()).is_ok()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for HashedPassword {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_whole = |hash: PasswordHash| hash.hash.is_some() && text.starts_with("$argon2");
        match PasswordHash::new(&text).is_ok_and(is_whole) {
            true => Ok(Self(text)),
            // The text may well be the password, so it is not repeated.
            false => Err(
                "this is not a password's hash; put the whole line that `bibpipe password` prints here, in quotes",
            ),
        }
    }
}

impl fmt::Debug for HashedPassword {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}
