//! Who is signed in. Sessions live in memory, so a restart signs everyone out.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard, OnceLock, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, anyhow};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};

use super::context::CurrentUser;
use crate::{
    model::Fingerprint,
    site::{HashedPassword, Site},
};

pub const COOKIE: &str = "bibpipe_session";
const LIFETIME: Duration = Duration::from_hours(12);
/// Sign-in attempts allowed for one user name in `TRIES_WINDOW`.
const MAX_TRIES: u32 = 5;
const TRIES_WINDOW: Duration = Duration::from_mins(1);

struct Session {
    name: String,
    /// A changed password ends the session.
    password: HashedPassword,
    form_token: String,
    began: Instant,
}

#[derive(Default)]
pub struct Sessions {
    open: Mutex<HashMap<String, Session>>,
    tries: Mutex<HashMap<i64, (Instant, u32)>>,
    /// Argon2 takes 19 MB a time, so passwords are checked one by one.
    checking: Mutex<()>,
    shared_form_token: OnceLock<String>,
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

impl Sessions {
    /// For forms shown without a session: signing in, and a site that has no users.
    pub fn shared_form_token(&self) -> Result<String> {
        let fresh = random_token()?;
        Ok(self.shared_form_token.get_or_init(|| fresh).clone())
    }

    /// The role and owner come from the current settings, so a change of `users` needs no new
    /// session.
    pub fn current_user(&self, cookie: &str, site: &Site) -> Option<CurrentUser> {
        let open = locked(&self.open);
        let session = open.get(cookie).filter(|session| session.began.elapsed() < LIFETIME)?;
        let user = site.settings.users.get(&session.name)?;
        (user.password == session.password).then(|| CurrentUser {
            name: Some(session.name.clone()),
            role: Some(user.role),
            owner: user.owner.clone(),
            form_token: session.form_token.clone(),
        })
    }

    pub fn begin(&self, name: &str, password: &str, site: &Site) -> Result<SignInResult> {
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
        let cookie = random_token()?;
        let session = Session {
            name: name.clone(),
            password: user.password.clone(),
            form_token: random_token()?,
            began: Instant::now(),
        };
        let mut open = locked(&self.open);
        open.retain(|_, session| session.began.elapsed() < LIFETIME);
        open.insert(cookie.clone(), session);
        Ok(SignInResult::SignedIn(cookie))
    }

    pub fn end(&self, cookie: &str) {
        locked(&self.open).remove(cookie);
    }

    fn may_try(&self, name: i64) -> bool {
        let mut tries = locked(&self.tries);
        tries.retain(|_, (first, _)| first.elapsed() < TRIES_WINDOW);
        let (_, count) = tries.entry(name).or_insert((Instant::now(), 0));
        *count += 1;
        *count <= MAX_TRIES
    }
}
