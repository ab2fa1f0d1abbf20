//! Checks every request: rejects cross-site posts, and remote requests to any part of the service
//! that has no users, tokens or `oai` settings.

use std::net::{IpAddr, SocketAddr};

use axum::{
    extract::{ConnectInfo, Request, State},
    http::{HeaderMap, HeaderValue, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::App;
use crate::{model::Mistake, site::SiteSettings};

/// Whether the console asks for a login.
pub fn has_users(settings: &SiteSettings) -> bool {
    !settings.users.is_empty()
}

pub fn has_access_control(settings: &SiteSettings) -> bool {
    has_users(settings) || !settings.tokens.is_empty()
}

pub fn check_address(address: SocketAddr, settings: &SiteSettings) -> Result<(), Mistake> {
    if address.ip().is_loopback() || has_access_control(settings) || settings.oai.is_some() {
        return Ok(());
    }
    Err(Mistake::new(format!("listening on {address} would open the service to other machines, but it has no access control"))
        .fix("set up `users`, `tokens` or `oai` in bibpipe.yaml first, or listen on 127.0.0.1"))
}

pub async fn check_request(
    State(app): State<App>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Response {
    let (site, headers) = (app.service.site(), request.headers());
    let has_own_checks = match request.uri().path().split('/').nth(1) {
        Some("api" | "metrics" | "health") => has_access_control(&site.settings),
        Some("oai") => site.settings.oai.is_some(),
        _ => has_users(&site.settings),
    };
    let mut response = if !has_own_checks && !is_local(peer.ip(), headers) {
        let why = "This answers only at localhost, on its own machine. To open it to others, set up `users` (for the console), `tokens` (for the API) or `oai` (for harvesters) in bibpipe.yaml.\n";
        (StatusCode::FORBIDDEN, why).into_response()
    } else if !request.method().is_safe() && is_from_another_site(headers) {
        (StatusCode::FORBIDDEN, "Cross-site requests are not allowed.\n").into_response()
    } else {
        next.run(request).await
    };
    let headers = response.headers_mut();
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::X_FRAME_OPTIONS, HeaderValue::from_static("DENY"));
    response
}

fn text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// The name is checked too, as any site can point a name of its own at 127.0.0.1.
pub fn is_local(peer: IpAddr, headers: &HeaderMap) -> bool {
    let is_proxied = ["forwarded", "x-forwarded-for", "x-real-ip"]
        .iter()
        .any(|name| headers.contains_key(*name));
    let host = text(headers, "host").and_then(|host| host.parse::<Authority>().ok());
    let is_loopback_name = host.is_some_and(|host| {
        let address = host.host().trim_matches(['[', ']']).parse::<IpAddr>();
        host.host().eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
    });
    peer.to_canonical().is_loopback() && is_loopback_name && !is_proxied
}

/// Browsers send one of these headers with every post, and pages can't change them.
fn is_from_another_site(headers: &HeaderMap) -> bool {
    match (text(headers, "sec-fetch-site"), text(headers, "origin")) {
        (Some(relation), _) => !matches!(relation, "same-origin" | "none"),
        (None, Some(origin)) => {
            origin.split_once("://").is_none_or(|(_, host)| Some(host) != text(headers, "host"))
        }
        (None, None) => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::yaml::Node;

    #[test]
    fn listening_beyond_loopback_takes_access_control() {
        let allows = |address: &str, yaml: &str| {
            let settings = Node::parse("bibpipe.yaml", yaml.as_bytes()).unwrap().read().unwrap();
            check_address(address.parse().unwrap(), &settings).is_ok()
        };
        assert!(allows("127.0.0.1:80", "") && allows("[::1]:80", ""));
        assert!(!allows("0.0.0.0:80", "") && !allows("[::]:80", "tokens: []"));
        assert!(allows("0.0.0.0:80", "tokens: {name: a, secret: b, pipes: c}"));
        assert!(allows("0.0.0.0:80", "oai: {name: North}"));
    }

    #[test]
    fn another_machine_is_not_local_whatever_name_it_uses() {
        let headers = HeaderMap::from_iter([(header::HOST, HeaderValue::from_static("[::1]:80"))]);
        assert!(is_local("::ffff:127.0.0.1".parse().unwrap(), &headers));
        assert!(!is_local("192.0.2.1".parse().unwrap(), &headers));
    }
}
