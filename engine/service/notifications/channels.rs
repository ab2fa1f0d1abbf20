//! Hands a message to a mail server or a webhook.

use std::{fmt, time::Duration};

use anyhow::{Result, ensure};
use lettre::message::Mailbox;

use super::{Message, mail};
use crate::{
    model::{Fingerprint, Secret},
    net::{HttpClient, HttpOptions, HttpRequest, RetryPolicy, Unmonitored},
    site::{Notify, Site},
};

const WEBHOOK_TIMEOUT: Duration = Duration::from_secs(10);

/// Each address gets a message of its own, so that a wrong one keeps nothing from the others.
pub enum Recipient<'a> {
    Mail(&'a Mailbox),
    Webhook(&'a Notify, &'a Secret),
}

impl<'a> Recipient<'a> {
    pub fn all_of(notify: &'a Notify) -> impl Iterator<Item = Self> {
        let mailboxes = notify.email.iter().flat_map(|addresses| &addresses.0);
        mailboxes.map(Self::Mail).chain(notify.webhook.iter().map(|url| Self::Webhook(notify, url)))
    }

    pub fn key(&self) -> Fingerprint {
        match self {
            Self::Mail(mailbox) => Fingerprint::of(mailbox.email.to_string()),
            Self::Webhook(_, url) => Fingerprint::of(url.written()),
        }
    }

    pub fn send(&self, site: &Site, message: &Message) -> Result<()> {
        match self {
            Self::Mail(to) => mail::send(site, to, message),
            Self::Webhook(notify, _) => post(site, notify, message),
        }
    }
}

/// A webhook's URL is a secret, so it is identified by its file and line.
impl fmt::Display for Recipient<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mail(mailbox) => mailbox.email.fmt(f),
            Self::Webhook(_, url) => write!(f, "the webhook at {}", url.place()),
        }
    }
}

fn post(site: &Site, notify: &Notify, message: &Message) -> Result<()> {
    let Some(url) = notify.webhook_url()? else { return Ok(()) };
    let retry_policy =
        RetryPolicy { retries: 0, timeout: WEBHOOK_TIMEOUT, ..RetryPolicy::default() };
    let ca_file = notify.ca_file.as_ref().map(|file| site.root.join(file));
    let mut client =
        HttpClient::new(&HttpOptions { retry_policy, ca_file, ..HttpOptions::default() })?;
    client.hide_secrets_of(&url);
    url.path().split('/').for_each(|part| client.secrets.add(part));
    let body = serde_json::to_vec(message)?;
    let response =
        client.send(&HttpRequest::post(url, "application/json", &body), &mut Unmonitored)?;
    ensure!(response.status.is_success(), "the server answered HTTP {}", response.status);
    Ok(())
}
