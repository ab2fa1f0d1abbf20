//! Sends the notices that wait in the catalog, by e-mail and webhook.
//!
//! A notice is forgotten only when all its messages are out, so a crash or an outage loses none.

mod calendar;
mod channels;
mod message;

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use anyhow::Result;
pub use calendar::look_at_calendar;
use channels::Recipient;
use jiff::{SignedDuration, Timestamp};
use message::Message;
use serde_json::json;

use super::{SECOND, Service, log};
use crate::{
    model::{Fingerprint, Mistake},
    run::notices::Notice,
    site::Site,
    store::{LockMode, LockName, NoticeId, Store},
};

const GIVE_UP_AFTER: SignedDuration = SignedDuration::from_hours(72);
const LONGEST_WAIT: Duration = Duration::from_mins(15);

#[derive(Default)]
pub struct Notifier {
    /// For each recipient that couldn't be reached: when it was tried, and how long to leave it.
    outages: HashMap<Fingerprint, (Instant, Duration)>,
}

impl Notifier {
    /// Of several services, one sends; another takes its place when it ends.
    pub fn send_waiting(&mut self, service: &Service, store: &mut Store) -> Result<()> {
        let lock = LockName::Task("service_notifications".parse().map_err(Mistake::new)?);
        if !store.try_lock(&lock, LockMode::Exclusive)? {
            return Ok(());
        }
        let site = service.site();
        for (id, mut notice) in store.notices::<Notice>()? {
            if service.is_stopping() {
                break;
            }
            if Timestamp::now().duration_since(notice.time) > GIVE_UP_AFTER {
                log::error(
                    "notification given up",
                    json!({"pipe": notice.pipe, "from": notice.time}),
                );
            } else if !self.send(&site, &id, &mut notice, store)? {
                continue;
            }
            store.write(|store| store.forget_notice(&id))?;
        }
        Ok(())
    }

    /// Says whether the notice is done with.
    fn send(
        &mut self,
        site: &Site,
        id: &NoticeId,
        notice: &mut Notice,
        store: &mut Store,
    ) -> Result<bool> {
        let Ok((_, settings)) = site.pipe_settings(&notice.pipe) else {
            // Whom to tell is known again once the file is mended.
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
                if self.outages.get(&address).is_some_and(|(tried, wait)| tried.elapsed() < *wait) {
                    is_done = false;
                    continue;
                }
                if message.is_none() {
                    message = Message::write(site, notice, event, store)?;
                }
                let Some(message) = &message else { break };
                let mut fields =
                    json!({"pipe": notice.pipe, "about": event, "to": recipient.to_string()});
                if let Err(error) = recipient.send(site, message) {
                    let wait = self.outages.get(&address).map_or(SECOND, |(_, wait)| *wait * 2);
                    self.outages.insert(address, (Instant::now(), wait.min(LONGEST_WAIT)));
                    fields["cause"] = format!("{error:#}").into();
                    log::warn("notification not sent; trying again", fields);
                    is_done = false;
                    continue;
                }
                log::info("notification sent", fields);
                self.outages.remove(&address);
                notice.sent.push(key);
                store.write(|store| store.save_notice(id, notice))?;
            }
        }
        Ok(is_done)
    }
}
