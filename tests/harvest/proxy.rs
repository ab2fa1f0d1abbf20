//! Harvests through an HTTP proxy.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::servers::{
    repository::{page, pipe, repository},
    web::{Answer, Web},
};

#[test]
fn plain_http_is_forwarded_and_not_tunnelled() {
    let behind = repository(|_| Answer::new(400, "asked directly"));
    let (server, login) = (behind.url.clone(), BASE64_STANDARD.encode("ann:p@ss"));
    let proxy = Web::start(move |asked| match asked.method.as_str() {
        "CONNECT" => Answer::new(403, ""),
        _ if asked.header("proxy-authorization") != format!("Basic {login}") => {
            Answer::new(407, "")
        }
        _ if asked.path() != format!("{server}/oai") => Answer::new(400, asked.target.clone()),
        _ if !server.ends_with(asked.header("host")) => Answer::new(400, "wrong host"),
        _ => page(asked),
    });
    pipe(&behind, &format!("proxy: {}", proxy.url)).fails("407");
    pipe(&behind, &format!("proxy: {}", proxy.url.replace("//", "//ann:p%40ss@"))).reads(12);
    assert_eq!(behind.log.count(""), 0);
}
