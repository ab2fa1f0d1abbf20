//! Hands a message to a mail server or a webhook.

use std::{fmt, fs, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use lettre::{
    SmtpTransport, Transport,
    message::{Attachment, Mailbox, MultiPart, SinglePart, header::ContentType},
    transport::smtp::{
        authentication::Credentials,
        client::{Certificate, Tls, TlsParameters},
    },
};

use super::Message;
use crate::{
    model::{Fingerprint, Secret},
    net::{Host, HttpClient, HttpOptions, HttpRequest, RetryPolicy, Unmonitored},
    site::{MailSettings, MailTls, Notify, Site},
};

const TIMEOUT: Duration = Duration::from_secs(10);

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
            Self::Mail(to) => mail(site, to, message),
            Self::Webhook(notify, _) => post(notify, message),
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

fn post(notify: &Notify, message: &Message) -> Result<()> {
    let Some(url) = notify.webhook_url()? else { return Ok(()) };
    let retry_policy = RetryPolicy { retries: 0, timeout: TIMEOUT, ..RetryPolicy::default() };
    let mut client = HttpClient::new(&HttpOptions { retry_policy, ..HttpOptions::default() })?;
    client.hide_secrets_of(&url);
    url.path().split('/').for_each(|part| client.secrets.add(part));
    let body = serde_json::to_vec(message)?;
    let response =
        client.send(&HttpRequest::post(url, "application/json", &body), &mut Unmonitored)?;
    ensure!(response.status.is_success(), "the server answered HTTP {}", response.status);
    Ok(())
}

fn mail(site: &Site, to: &Mailbox, message: &Message) -> Result<()> {
    let settings = site.settings.mail.as_ref().context("bibpipe.yaml has no `mail`")?;
    let from = settings.from.0.first().context("`from` is empty")?;
    let id = format!(
        "<{:016x}@{}>",
        getrandom::u64().map_err(|error| anyhow!("{error}"))?,
        from.email.domain()
    );
    let head = lettre::Message::builder()
        .from(from.clone())
        .to(to.clone())
        .message_id(Some(id))
        .subject(format!("[bibpipe] {}", message.text));
    let text = SinglePart::plain(format!("{}\n\n{}\n", message.text, message.details.join("\n")));
    let email = match message.attachment.clone() {
        None => head.singlepart(text),
        Some((name, csv)) => {
            let rows =
                Attachment::new(name).body(csv, ContentType::parse("text/csv; charset=utf-8")?);
            head.multipart(MultiPart::mixed().singlepart(text).singlepart(rows))
        }
    };
    // The error's own text has the whole cause, which its source chain would repeat.
    let sent = transport(site, settings)?.send(&email?);
    sent.map(drop).map_err(|error| anyhow!("the mail server: {error}"))
}

fn transport(site: &Site, settings: &MailSettings) -> Result<SmtpTransport> {
    let default_port = match settings.tls {
        MailTls::Starttls => 587,
        MailTls::Implicit => 465,
        MailTls::None => 25,
    };
    let host = Host::new(&settings.server, "smtp", default_port)?;
    let mut trust = TlsParameters::builder(host.name.clone());
    if let Some(file) = &settings.ca_file {
        let pem = fs::read(site.root.join(file)).context("`ca_file` can't be read")?;
        trust = trust.add_root_certificate(Certificate::from_pem(&pem)?);
    }
    let tls = match settings.tls {
        MailTls::Starttls => Tls::Required(trust.build()?),
        MailTls::Implicit => Tls::Wrapper(trust.build()?),
        MailTls::None => Tls::None,
    };
    let mut transport =
        SmtpTransport::builder_dangerous(host.name).port(host.port).tls(tls).timeout(Some(TIMEOUT));
    if let Some(username) = &settings.username {
        let password = settings.password.as_ref().context("`username` needs a `password`")?;
        transport = transport.credentials(Credentials::new(username.reveal()?, password.reveal()?));
    }
    Ok(transport.build())
}
