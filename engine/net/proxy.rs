//! Chooses the proxy for a request, and sends plain HTTP through it.

use std::net::IpAddr;

use base64::{Engine, prelude::BASE64_STANDARD};
use ureq::{
    Proxy, ProxyProtocol,
    config::Config,
    unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport},
};
use url::{Host, Url};

use crate::model::Mistake;

#[derive(Clone)]
pub enum Proxies {
    /// The `proxy` setting, for every request.
    Fixed(Proxy),
    Environment {
        http: Option<Proxy>,
        https: Option<Proxy>,
        exceptions: String,
    },
}

impl Proxies {
    pub fn new(setting: Option<&str>) -> Result<Self, Mistake> {
        if let Some(setting) = setting {
            return Proxy::new(setting).map(Self::Fixed).map_err(|_| {
                Mistake::new("`proxy` is not a proxy's address").fix("write it as http://host:3128")
            });
        }
        let values = |name: &str| [name.into(), name.to_lowercase()].map(std::env::var);
        let first = |names: [&str; 3]| {
            names.into_iter().flat_map(values).find_map(|value| Proxy::new(&value.ok()?).ok())
        };
        Ok(Self::Environment {
            http: first(["HTTP_PROXY", "ALL_PROXY", "HTTPS_PROXY"]),
            https: first(["HTTPS_PROXY", "ALL_PROXY", "HTTP_PROXY"]),
            exceptions: Vec::from_iter(values("NO_PROXY").into_iter().flatten()).join(","),
        })
    }

    pub fn for_url(&self, url: &Url) -> Option<Proxy> {
        match self {
            Self::Fixed(proxy) => Some(proxy.clone()),
            Self::Environment { exceptions, .. } if is_direct(url, exceptions) => None,
            Self::Environment { http, .. } if url.scheme() == "http" => http.clone(),
            Self::Environment { https, .. } => https.clone(),
        }
    }
}

/// Whether the host is this machine, or is in a list as `NO_PROXY` has it.
fn is_direct(url: &Url, exceptions: &str) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
        Some(Host::Ipv6(address)) => Some(IpAddr::from(address)),
        _ => None,
    };
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let covers = |entry: &str| {
        let domain = entry.trim_start_matches('*').trim_matches('.');
        let is_within = |name: &str| {
            let below = name.strip_suffix(domain).filter(|_| !domain.is_empty());
            below.is_some_and(|below| below.is_empty() || address.is_none() && below.ends_with('.'))
        };
        let start = entry.strip_suffix('*').or(entry.ends_with('.').then_some(entry));
        is_within(host)
            || is_within(&with_port)
            || start.is_some_and(|start| host.starts_with(start))
            || address.is_some_and(|address| is_in_network(address, entry))
    };
    host == "localhost"
        || address.is_some_and(|address| address.is_loopback())
        || exceptions.to_lowercase().split([',', ' ']).any(covers)
}

/// `network` is an address, perhaps with the length of its prefix, as in `10.0.0.0/8`.
fn is_in_network(address: IpAddr, network: &str) -> bool {
    let (start, length) = network.split_once('/').unwrap_or((network, "128"));
    let (same_bits, all) = match (address, start.parse()) {
        (IpAddr::V4(a), Ok(IpAddr::V4(b))) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 32),
        (IpAddr::V6(a), Ok(IpAddr::V6(b))) => ((a.to_bits() ^ b.to_bits()).leading_zeros(), 128),
        _ => return false,
    };
    length.parse::<u32>().is_ok_and(|length| same_bits >= length.min(all))
}

/// ureq opens a CONNECT tunnel even for plain HTTP, and proxies commonly allow those only to port
/// 443. This connects to the proxy instead, with the configuration that it holds, which has none.
#[derive(Debug)]
pub struct ForwardingConnector(pub Config);

impl Connector for ForwardingConnector {
    type Out = Forwarding;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<Forwarding>, ureq::Error> {
        let is_http =
            |proxy: &&Proxy| matches!(proxy.protocol(), ProxyProtocol::Http | ProxyProtocol::Https);
        let proxy = details.config.proxy().filter(is_http).filter(|_| !details.needs_tls());
        let Some((proxy, server)) = proxy.zip(details.uri.authority()) else { return Ok(None) };
        let connection = (details.run_connector)(&ConnectionDetails {
            uri: proxy.uri(),
            addrs: details.resolver.resolve(proxy.uri(), &self.0, details.timeout)?,
            config: &self.0,
            current_time: details.current_time.clone(),
            run_connector: details.run_connector.clone(),
            register_shutdown: details.register_shutdown.clone(),
            ..*details
        })?;
        let login = proxy.username().map(|username| {
            let login = format!("{username}:{}", proxy.password().unwrap_or_default());
            format!("Proxy-Authorization: Basic {}\r\n", BASE64_STANDARD.encode(login))
        });
        Ok(Some(Forwarding {
            connection,
            origin: format!("http://{server}"),
            login_header: login.unwrap_or_default(),
            is_at_start: true,
        }))
    }
}

/// Puts the whole URL in each request's first line, as a proxy needs it (RFC 9112, section 3.2.2).
pub struct Forwarding {
    connection: Box<dyn Transport>,
    origin: String,
    login_header: String,
    /// Whatever is written after a response has been awaited starts the next request.
    is_at_start: bool,
}

impl std::fmt::Debug for Forwarding {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.connection.fmt(f)
    }
}

impl Transport for Forwarding {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.connection.buffers()
    }

    fn transmit_output(&mut self, length: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        if length == 0 || !std::mem::take(&mut self.is_at_start) {
            return self.connection.transmit_output(length, timeout);
        }
        let output = self.connection.buffers().output();
        let after = |byte| memchr::memchr(byte, &output[..length]).map_or(length, |at| at + 1);
        let (path, headers) = (after(b' '), after(b'\n'));
        let (origin, login) = (self.origin.as_bytes(), self.login_header.as_bytes());
        let head =
            [&output[..path], origin, &output[path..headers], login, &output[headers..length]]
                .concat();
        for part in head.chunks(output.len()) {
            self.connection.buffers().output()[..part.len()].copy_from_slice(part);
            self.connection.transmit_output(part.len(), timeout)?;
        }
        Ok(())
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.is_at_start = true;
        self.connection.await_input(timeout)
    }

    fn is_open(&mut self) -> bool {
        self.connection.is_open()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_curl_and_go_read_it() {
        for (url, exceptions, expected) in [
            ("https://oai.example.edu", "example.edu", true),
            ("https://example.edu", "other.example, .Example.EDU", true),
            ("https://a.b.example.edu", "*.example.edu", true),
            ("https://notexample.edu", "example.edu", false),
            ("https://example.edu", "example.edu:443", true),
            ("http://example.edu", "example.edu:443", false),
            ("https://example.edu", "*", true),
            ("https://example.edu", ",", false),
            ("http://192.0.2.7", "192.0.2.0/24", true),
            ("http://192.0.2.7", "192.0.2.*", true),
            ("http://192.0.2.7", "192.0.2.8,2.7,192.0.3.0/24", false),
            ("http://[2001:db8::1]", "2001:db8::1", true),
            ("http://localhost", "", true),
        ] {
            assert_eq!(
                is_direct(&url.parse().unwrap(), exceptions),
                expected,
                "{url} {exceptions}"
            );
        }
    }
}
