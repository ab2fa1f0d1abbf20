//! Sends the notices that wait in the catalog, by e-mail and webhook.
//!
//! A notice is deleted only when all its messages are sent, so a crash or an outage loses none.

mod channels;
mod mail;
mod message;
mod timed;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use channels::Recipient;
use jiff::{SignedDuration, Timestamp};
use message::Message;
pub use timed::queue_timed_notices;

use super::{SECOND, Service};
use crate::{
    model::Fingerprint,
    run::notices::Notice,
    site::Site,
    store::{LockMode, LockName, NoticeId, Store},
};

const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(72);
const MAX_BACKOFF: Duration = Duration::from_mins(15);

#[derive(Default)]
pub struct Notifier {
    /// By recipient.
    outages: HashMap<Fingerprint, Outage>,
}

/// A recipient that could not be reached.
struct Outage {
    failed_attempts: u32,
    retry_at: Instant,
}

impl Notifier {
    /// Of several services, one sends; another takes its place when it ends.
    pub fn send_waiting(&mut self, service: &Service, store: &mut Store) -> Result<()> {
        let lock = LockName::Notifications;
        if !store.try_lock(&lock, LockMode::Exclusive)? {
            return Ok(());
        }
        let site = service.site();
        for (id, mut notice) in store.notices::<Notice>()? {
            if service.is_stopping() {
                break;
            }
            if Timestamp::now().duration_since(notice.time) > GIVE_UP_AFTER {
                tracing::error!(pipe = %notice.pipe, from = %notice.time, "notification given up");
            } else if !self.send(&site, &id, &mut notice, store)? {
                continue;
            }
            store.write(|store| store.forget_notice(&id))?;
        }
        Ok(())
    }

    /// Returns whether the notice can be deleted.
    fn send(
        &mut self,
        site: &Site,
        id: &NoticeId,
        notice: &mut Notice,
        store: &mut Store,
    ) -> Result<bool> {
        let Ok((_, settings)) = site.pipe_settings(&notice.pipe) else {
            // The recipients are unknown until the pipe's file is fixed.
            return Ok(!site.pipe_names().iter().any(|name| *name == *notice.pipe));
        };
        let mut is_done = true;
        for notify in &settings.notify {
            let Some(event) = message::event_for(notify, notice) else { continue };
            let mut message = None;
            for recipient in Recipient::all_of(notify) {
                let (address, key) = (recipient.key(), recipient.key().and([event as u8]));
                if notice.sent.contains(&key) {
                    continue;
                }
                if self.outages.get(&address).is_some_and(|it| Instant::now() < it.retry_at) {
                    is_done = false;
                    continue;
                }
                if message.is_none() {
                    message = Message::write(site, notice, event, store)?;
                }
                let Some(message) = &message else { break };
                let (pipe, to) = (notice.pipe.to_string(), recipient.to_string());
                let about = serde_json::to_value(event)?;
                let about = about.as_str();
                if let Err(error) = recipient.send(site, message) {
                    let attempt = self.outages.get(&address).map_or(1, |it| it.failed_attempts + 1);
                    let wait = MAX_BACKOFF.min(SECOND * 2_u32.saturating_pow(attempt - 1));
                    let outage =
                        Outage { failed_attempts: attempt, retry_at: Instant::now() + wait };
                    self.outages.insert(address, outage);
                    tracing::warn!(
                        pipe,
                        about,
                        to,
                        cause = format!("{error:#}"),
                        attempt,
                        retry_in_seconds = wait.as_secs(),
                        "notification not sent; trying again"
                    );
                    is_done = false;
                    continue;
                }
                tracing::info!(pipe, about, to, "notification sent");
                self.outages.remove(&address);
                notice.sent.push(key);
                store.write(|store| store.save_notice(id, notice))?;
            }
        }
        Ok(is_done)
    }
}
