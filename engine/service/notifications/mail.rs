//! Sends a message through the site's mail server.

use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use lettre::{
    message::{Attachment, Mailbox, MultiPart, SinglePart, header::ContentType},
    transport::smtp::{
        self,
        authentication::{Credentials, DEFAULT_MECHANISMS},
        client::{Certificate, SmtpConnection, TlsParameters},
        extension::ClientId,
    },
};

use super::Message;
use crate::{
    net::{Host, added_authorities},
    site::{MailSettings, MailTls, Site},
};

/// For connecting and logging in. Some servers delay their greeting on purpose.
const TIMEOUT: Duration = Duration::from_secs(30);
/// RFC 5321, 4.5.3.2.6. A server that is slow to accept a message usually delivers it all the
/// same, so a client that gives up sooner sends copies.
const MESSAGE_TIMEOUT: Duration = Duration::from_mins(10);

pub fn send(site: &Site, to: &Mailbox, message: &Message) -> Result<()> {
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
    let email = email?;
    let mut connection = connect(site, settings, &greeting_name(from))?;
    connection.set_timeout(Some(MESSAGE_TIMEOUT))?;
    connection.send(email.envelope(), &email.formatted()).map_err(server_error)?;
    // The message is accepted, however the server takes its leave.
    let _ = connection.set_timeout(Some(TIMEOUT));
    connection.abort();
    Ok(())
}

/// The error's own text has the whole cause, which its source chain would repeat.
fn server_error(error: smtp::Error) -> anyhow::Error {
    anyhow!("the mail server: {error}")
}

/// This machine's name if it is a full one, and else the sender's domain. Relays refuse a loopback
/// address, `localhost` and names without a domain.
fn greeting_name(from: &Mailbox) -> ClientId {
    let full_name = |name: &str| match url::Host::parse(name) {
        Ok(url::Host::Domain(name)) if name.contains('.') && !name.starts_with("localhost") => {
            Some(name)
        }
        _ => None,
    };
    let own = hostname::get().ok().and_then(|name| full_name(name.to_str()?));
    let domain = from.email.domain();
    ClientId::Domain(own.or_else(|| full_name(domain)).unwrap_or_else(|| domain.into()))
}

fn connect(site: &Site, settings: &MailSettings, name: &ClientId) -> Result<SmtpConnection> {
    let default_port = match settings.tls {
        MailTls::Starttls => 587,
        MailTls::Implicit => 465,
        MailTls::None => 25,
    };
    let host = Host::new(&settings.server, "smtp", default_port)?;
    let mut trust = TlsParameters::builder(host.name.clone());
    let ca_file = settings.ca_file.as_ref().map(|file| site.root.join(file));
    for authority in added_authorities(ca_file.as_deref())? {
        trust = trust.add_root_certificate(Certificate::from_der(authority.to_vec())?);
    }
    let (trust, address) = (trust.build()?, (host.name.as_str(), host.port));
    let implicit = (settings.tls == MailTls::Implicit).then_some(&trust);
    let mut connection = SmtpConnection::connect(address, Some(TIMEOUT), name, implicit, None)
        .map_err(server_error)?;
    if settings.tls == MailTls::Starttls {
        connection.starttls(&trust, name).map_err(server_error)?;
    }
    if let Some(username) = &settings.username {
        let password = settings.password.as_ref().context("`username` needs a `password`")?;
        let credentials = Credentials::new(username.reveal()?, password.reveal()?);
        connection.auth(DEFAULT_MECHANISMS, &credentials).map_err(server_error)?;
    }
    Ok(connection)
}
