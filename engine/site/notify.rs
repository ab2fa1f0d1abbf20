//! Notification settings, and the mail server that sends them.

use std::path::PathBuf;

use lettre::message::Mailbox;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::{SiteSettings, schedule::Interval};
use crate::model::{Located, Mistake, Secret};

/// E-mail addresses or a webhook, and the events that they are notified of. `bibpipe serve` sends
/// the messages.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Notify {
    /// Addresses to write to, through the site's `mail` server.
    #[serde(default)]
    pub email: Vec<Addresses>,
    /// A URL to post JSON to.
    pub webhook: Option<Secret>,
    /// A PEM file with the webhook's own certificate, or that of the authority that signed it.
    pub ca_file: Option<PathBuf>,
    /// By default, `stopped` and `failed_records`.
    #[serde(default = "default_events")]
    pub on: Vec<Event>,
    /// Also notify when no record has arrived for this long, such as `3 days`.
    pub silent_for: Option<Interval>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// A run was refused or stopped by an error, or invalid YAML kept it from starting.
    Stopped,
    /// A run completed, and some of its records failed.
    FailedRecords,
    /// A run deleted or harmed much of its source. Those who get `stopped` get this too.
    LargeChange,
    /// No record has arrived for the time in `silent_for`.
    Silence,
    /// After each delivery: what became of every record.
    Report,
    /// The same for all of a day's deliveries, after midnight.
    DailyReport,
    /// A reload found nothing, or a refused file was replaced with its good records never loaded.
    /// Those who get `stopped` get this too.
    Warning,
}

fn default_events() -> Vec<Event> {
    vec![Event::Stopped, Event::FailedRecords]
}

/// One e-mail address, or several with commas between.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String")]
pub struct Addresses(pub Vec<Mailbox>);

impl TryFrom<String> for Addresses {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let all =
            text.replace(';', ",").trim_matches([' ', ',']).parse::<lettre::message::Mailboxes>();
        let all = all.map(Vec::from_iter).ok().filter(|all| !all.is_empty());
        all.map(Self).ok_or_else(|| {
            format!("{text:?} is not an e-mail address; write it as name@library.example")
        })
    }
}

/// The server that sends notifications by e-mail.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MailSettings {
    /// `host` or `host:port`.
    pub server: Secret,
    /// The sender's address.
    pub from: Addresses,
    pub username: Option<Secret>,
    pub password: Option<Secret>,
    #[serde(default)]
    pub tls: MailTls,
    /// A PEM file with the certificate of your own authority.
    pub ca_file: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MailTls {
    /// The connection is secured before anything is sent, usually on port 587.
    #[default]
    #[serde(alias = "true", alias = "yes")]
    Starttls,
    /// TLS from the first byte, usually on port 465.
    Implicit,
    /// For a relay on your own network, usually on port 25.
    #[serde(alias = "false", alias = "no", alias = "off")]
    None,
}

impl Notify {
    pub fn wants(&self, event: Event) -> bool {
        self.on.contains(&event)
            || matches!(event, Event::LargeChange | Event::Warning)
                && self.on.contains(&Event::Stopped)
            || event == Event::Silence && self.silent_for.is_some()
    }

    pub fn webhook_url(&self) -> Result<Option<Url>, Mistake> {
        let Some(webhook) = &self.webhook else { return Ok(None) };
        match Url::parse(webhook.reveal()?.trim()) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Some(url)),
            _ => Err(webhook
                .place()
                .mistake("`webhook` is not a web address")
                .fix("write it as https://chat.example/hooks/…")),
        }
    }

    pub(super) fn check(notify: &Located<Self>, site: &SiteSettings) -> Result<(), Mistake> {
        let mistake = |cause: &str, fix: &str| Err(notify.place.mistake(cause).fix(fix));
        if notify.email.is_empty() && notify.webhook.is_none() {
            return mistake("this notifies nobody", "add `email` or `webhook`");
        }
        if !notify.email.is_empty() && site.mail.is_none() {
            let fix = "add `mail: {server: HOST, from: ADDRESS}` to bibpipe.yaml";
            return mistake("the site has no mail server", fix);
        }
        if notify.wants(Event::Silence) && notify.silent_for.is_none() {
            return mistake("`silence` needs a length of time", "add a line `silent_for: 3 days`");
        }
        match &notify.webhook {
            Some(webhook) if !webhook.written().contains("${") => notify.webhook_url().map(drop),
            _ => Ok(()),
        }
    }
}
