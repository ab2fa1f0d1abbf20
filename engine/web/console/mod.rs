//! The web console: pages made on the server, with one stylesheet and one script built in.
//!
//! Every request passes through [`answer`], which alone checks the session, the role and the form's
//! token. The pages are plain functions, listed in [`routes::ROUTES`].

mod chart;
mod control;
mod define;
mod explain;
mod failed;
mod layout;
mod markup;
mod pipes;
mod records;
mod reply;
mod routes;
mod rules;
mod runs;
mod search;
mod sessions;
mod sign_in;
mod sources;
mod visit;

use std::{net::SocketAddr, sync::Arc};

use anyhow::{Result, ensure};
use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{ConnectInfo, RawPathParams, State},
    http::{HeaderMap, HeaderName, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::{MethodFilter, get, on},
};
use subtle::ConstantTimeEq;

use self::{
    layout::{ASSETS, Frame},
    reply::{Refusal, Reply, forbidden, not_found},
    routes::{ROUTES, Route, Verb},
    sessions::Sessions,
    visit::{Request, Visit, Visitor},
};
use super::{App, gate};
use crate::site::Role;

const LARGEST_FORM: usize = 1 << 20;

const HEADERS: [(HeaderName, &str); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub fn routes() -> Router<App> {
    let (mut router, sessions) = (Router::new(), Arc::new(Sessions::default()));
    for (path, kind, content) in ASSETS {
        let headers =
            [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
        router = router.route(path, get((headers, content)));
    }
    for route in ROUTES {
        let sessions = sessions.clone();
        let method = if route.verb == Verb::Post { MethodFilter::POST } else { MethodFilter::GET };
        let handler = move |State(app),
                            ConnectInfo(peer),
                            parts: RawPathParams,
                            uri,
                            headers: HeaderMap,
                            body| {
            let parts = parts.iter().map(|(name, text)| (name.into(), text.into())).collect();
            answer(
                route,
                app,
                sessions,
                peer,
                Request { uri, headers, parts, fields: Vec::new() },
                body,
            )
        };
        router = router.route(route.path, on(method, handler));
    }
    router.fallback(async |uri: Uri| {
        let missing = not_found(format!("there is no page at {}", uri.path()));
        (HEADERS, Reply::error(&missing.into()).into_response(&Frame::default()))
    })
}

async fn answer(
    route: &'static Route,
    app: App,
    sessions: Arc<Sessions>,
    peer: SocketAddr,
    mut request: Request,
    body: Body,
) -> Response {
    let mut frame = Frame::default();
    let reply = async {
        frame.visitor = identify(&app, &sessions, peer, &request)?;
        let visitor = frame.visitor.clone();
        if let Some(role) = route.role {
            if visitor.role.is_none() {
                let next = request.uri.path_and_query().filter(|_| route.verb == Verb::Get);
                return Ok(Reply::Redirect(markup::address(
                    "/sign-in",
                    next.map(|next| ("next", next.as_str())),
                )));
            }
            ensure!(visitor.is(role), forbidden(format!("only an {role} may do this")));
        }
        request.fields = fields(route.verb, &request.uri, body).await?;
        if route.verb == Verb::Post {
            let token = request.all("token").next().unwrap_or_default();
            let is_own = bool::from(token.as_bytes().ct_eq(visitor.form_token.as_bytes()));
            ensure!(
                is_own,
                forbidden("this form is out of date; go back, load its page again, and repeat it")
            );
        }
        frame.done = request.all("done").find_map(|done| done.parse().ok());
        let service = app.service.clone();
        app.blocking(move |site, store| {
            (route.answer)(&mut Visit {
                service: &service,
                site,
                store,
                sessions: &sessions,
                visitor: &visitor,
                request: &request,
            })
        })
        .await
    };
    let reply = reply.await.unwrap_or_else(|error| Reply::error(&error));
    (HEADERS, reply.into_response(&frame)).into_response()
}

fn identify(
    app: &App,
    sessions: &Sessions,
    peer: SocketAddr,
    request: &Request,
) -> Result<Visitor> {
    let site = app.service.site();
    if let Some(visitor) = sessions.visitor(request.cookie(), &site) {
        return Ok(visitor);
    }
    // The gate has looked already, but `users` may have been emptied since.
    let is_open = site.settings.users.is_empty() && gate::is_local(peer.ip(), &request.headers);
    Ok(Visitor {
        role: is_open.then_some(Role::Administrator),
        form_token: sessions.shared_form_token()?,
        ..Visitor::default()
    })
}

async fn fields(verb: Verb, uri: &Uri, body: Body) -> Result<Vec<(String, String)>> {
    let too_large = |_| {
        Refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a form may hold up to {} MB", LARGEST_FORM >> 20),
        )
    };
    let encoded = match verb {
        Verb::Get => uri.query().unwrap_or_default().to_owned().into(),
        Verb::Post => to_bytes(body, LARGEST_FORM).await.map_err(too_large)?,
    };
    Ok(url::form_urlencoded::parse(&encoded).into_owned().collect())
}
