//! The `server` setting, as a host or as a URL.

use std::{
    io,
    net::{SocketAddr, TcpStream, ToSocketAddrs},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use super::RetryPolicy;
use crate::model::{Mistake, Secret};

/// All but RFC 3986's unreserved characters.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn encode(value: &str) -> String {
    utf8_percent_encode(value, RESERVED).to_string()
}

/// The URL with further arguments after those that it has.
pub fn with_query(url: &Url, arguments: &[(&str, &str)]) -> Url {
    let added = arguments.iter().map(|(name, value)| format!("{name}={}", encode(value)));
    let had = url.query().filter(|query| !query.is_empty()).map(String::from);
    let mut url = url.clone();
    let query = had.into_iter().chain(added).collect::<Vec<_>>().join("&");
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    url
}

/// Without a scheme, it is HTTPS.
pub fn web_address(text: &str) -> Option<Url> {
    // One slash is enough, so that a mistyped `htp:/x` isn't taken for a host.
    let has_scheme = text.split('?').next().is_some_and(|start| start.contains(":/"));
    let url = Url::parse(&format!("{}{}", if has_scheme { "" } else { "https://" }, text.trim()));
    url.ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

pub fn base_url(server: &Secret) -> Result<Url, Mistake> {
    web_address(&server.reveal()?).ok_or_else(|| {
        let mistake = server.place().mistake("`server` is not a web address");
        mistake.fix("write it as https://library.example/path")
    })
}

#[derive(Clone, Debug)]
pub struct Host {
    pub name: String,
    pub port: u16,
}

impl Host {
    /// Takes `host` or `host:port`, also after `scheme://`.
    pub fn new(server: &Secret, scheme: &str, default_port: u16) -> Result<Self, Mistake> {
        let mistake = |cause: &str, fix: &str| Err(server.place().mistake(cause).fix(fix));
        let text = server.reveal()?;
        let (given, rest) = text.trim().split_once("://").unwrap_or((scheme, text.trim()));
        if !given.eq_ignore_ascii_case(scheme) {
            let cause = format!("`server` starts with {given}://, but the method is {scheme}");
            return mistake(&cause, "leave that out, and check `method` and `tls`");
        }
        // With a scheme that it knows, the parser would drop that scheme's default port.
        let Some(url) = Url::parse(&format!("host://{rest}")).ok().filter(Url::has_host) else {
            return mistake("`server` is not a host", "write it as host or host:port");
        };
        if !url.username().is_empty() || url.password().is_some() {
            return mistake("`server` contains a login", "use `username` and `password` for that");
        }
        if !matches!(url.path(), "" | "/") {
            return mistake("`server` contains a path", "give the path as `directory`");
        }
        let name = url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
        Ok(Self { name, port: url.port().unwrap_or(default_port) })
    }

    pub fn connect(&self, retry_policy: &RetryPolicy) -> io::Result<TcpStream> {
        tracing::debug!(host = self.name, port = self.port, "connecting");
        let mut result = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in (self.name.as_str(), self.port).to_socket_addrs()? {
            result = result.or_else(|_| Self::connect_to(address, retry_policy));
        }
        result
    }

    pub fn connect_to(address: SocketAddr, retry_policy: &RetryPolicy) -> io::Result<TcpStream> {
        let socket = TcpStream::connect_timeout(&address, retry_policy.connect_timeout())?;
        socket.set_read_timeout(Some(retry_policy.timeout))?;
        socket.set_write_timeout(Some(retry_policy.timeout))?;
        socket.set_nodelay(true)?;
        Ok(socket)
    }
}
