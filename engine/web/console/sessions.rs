//! Who is signed in. Sessions are kept in the catalog, so they outlast a restart and work on every
//! machine that shares it.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jiff::Timestamp;

use super::context::CurrentUser;
use crate::{
    model::{Fingerprint, digest},
    site::Site,
    store::{Setting, Store},
};

pub const COOKIE: &str = "bibpipe_session";
const LIFETIME: Duration = Duration::from_hours(12);
/// Sign-in attempts allowed for one user name in `TRIES_WINDOW`.
const MAX_TRIES: u32 = 5;
const TRIES_WINDOW: Duration = Duration::from_mins(1);

/// Checks passwords, and limits how often.
#[derive(Default)]
pub struct SignIns {
    tries: Mutex<HashMap<i64, (Instant, u32)>>,
    /// Argon2 takes 19 MB a time, so passwords are checked one by one.
    checking: Mutex<()>,
}

pub enum SignInResult {
    /// Holds the session cookie's value.
    SignedIn(String),
    Wrong,
    TooManyTries,
}

fn random_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow!("the system gives no random bytes: {error}"))?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For forms shown without a session: signing in, and a site that has no users.
pub fn shared_form_token(store: &mut Store) -> Result<String> {
    if let Some(token) = store.setting(Setting::FormToken)? {
        return Ok(token);
    }
    store.write(|store| {
        let token = store.setting(Setting::FormToken)?.map_or_else(random_token, Ok)?;
        store.set_setting(Setting::FormToken, &token).map(|()| token)
    })
}

/// The role and owner come from the current settings, so a change of them needs no new session.
pub fn current_user(cookie: &str, site: &Site, store: &mut Store) -> Result<Option<CurrentUser>> {
    site.end_outdated_sessions(store)?;
    let Some(login) = store.session(&digest(cookie))? else { return Ok(None) };
    Ok(site.user_of(&login).map(|user| CurrentUser {
        name: Some(login.0),
        role: Some(user.role),
        owner: user.owner.clone(),
        form_token: digest(&format!("form {cookie}")),
    }))
}

pub fn end(cookie: &str, store: &mut Store) -> Result<()> {
    store.end_session(&digest(cookie))
}

impl SignIns {
    pub fn begin(
        &self,
        name: &str,
        password: &str,
        site: &Site,
        store: &mut Store,
    ) -> Result<SignInResult> {
        let users = &site.settings.users;
        let name = name.trim();
        let key = Fingerprint::of(name.to_lowercase()).0;
        if !self.may_try(key) {
            return Ok(SignInResult::TooManyTries);
        }
        let alike = || users.iter().find(|(known, _)| known.to_lowercase() == name.to_lowercase());
        let found = users.get_key_value(name).or_else(alike);
        // An unknown name takes as long as a known one.
        let compared = found.map(|(_, user)| user).or(users.values().next());
        let is_right = {
            let _turn = locked(&self.checking);
            compared.is_some_and(|user| user.password.accepts(password))
        };
        let Some((name, user)) = found.filter(|_| is_right) else { return Ok(SignInResult::Wrong) };
        locked(&self.tries).remove(&key);
        let (cookie, login) = (random_token()?, (name.clone(), digest(user.password.as_str())));
        store.begin_session(&digest(&cookie), &login, Timestamp::now() + LIFETIME)?;
        Ok(SignInResult::SignedIn(cookie))
    }

    fn may_try(&self, name: i64) -> bool {
        let mut tries = locked(&self.tries);
        tries.retain(|_, (first, _)| first.elapsed() < TRIES_WINDOW);
        let (_, count) = tries.entry(name).or_insert((Instant::now(), 0));
        *count += 1;
        *count <= MAX_TRIES
    }
}
