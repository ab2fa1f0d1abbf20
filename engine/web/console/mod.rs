//! The web console: pages made on the server, with one stylesheet and one script built in.
//!
//! Every request passes through [`answer`], which alone checks the session, the role and the form's
//! token. The pages are plain functions, listed in [`routes::ROUTES`].

mod chart;
mod context;
mod control;
mod define;
mod explain;
mod failed;
mod headings;
mod history;
mod holdings;
mod layout;
mod markup;
mod overlap;
mod pipes;
mod records;
mod reply;
mod review;
mod routes;
mod rules;
mod runs;
mod search;
mod sessions;
mod sign_in;
mod sources;
mod undo;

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
    context::{CurrentUser, Request, RequestContext},
    layout::{ASSETS, Layout},
    reply::{HttpError, Reply, forbidden, not_found},
    routes::{HttpMethod, ROUTES, Route},
    sessions::Sessions,
};
use super::{App, access_control};
use crate::site::Role;

const MAX_FORM_BYTES: usize = 1 << 20;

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
        let method =
            if route.method == HttpMethod::Post { MethodFilter::POST } else { MethodFilter::GET };
        let handler = move |State(app),
                            ConnectInfo(peer),
                            path_params: RawPathParams,
                            uri,
                            headers: HeaderMap,
                            body| {
            let path_params =
                path_params.iter().map(|(name, text)| (name.into(), text.into())).collect();
            answer(
                route,
                app,
                sessions,
                peer,
                Request { uri, headers, path_params, fields: Vec::new() },
                body,
            )
        };
        router = router.route(route.path, on(method, handler));
    }
    router.fallback(async |uri: Uri| {
        let missing = not_found(format!("there is no page at {}", uri.path()));
        (HEADERS, Reply::error(&missing.into()).into_response(&Layout::default()))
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
    let mut layout = Layout::default();
    let reply = async {
        layout.user = identify(&app, &sessions, peer, &request)?;
        let user = layout.user.clone();
        if let Some(role) = route.role {
            if user.role.is_none() {
                let next = request.uri.path_and_query().filter(|_| route.method == HttpMethod::Get);
                return Ok(Reply::Redirect(markup::address(
                    "/sign-in",
                    next.map(|next| ("next", next.as_str())),
                )));
            }
            ensure!(user.is(role), forbidden(format!("only an {role} may do this")));
        }
        request.fields = fields(route.method, &request.uri, body).await?;
        if route.method == HttpMethod::Post {
            let token = request.all("token").next().unwrap_or_default();
            let is_own = bool::from(token.as_bytes().ct_eq(user.form_token.as_bytes()));
            ensure!(
                is_own,
                forbidden("this form is out of date; go back, load its page again, and repeat it")
            );
        }
        layout.done = request.all("done").find_map(|done| done.parse().ok());
        let service = app.service.clone();
        app.blocking(move |site, store| {
            (route.handler)(&mut RequestContext {
                service: &service,
                site,
                store,
                sessions: &sessions,
                user: &user,
                request: &request,
            })
        })
        .await
    };
    let reply = reply.await.unwrap_or_else(|error| Reply::error(&error));
    (HEADERS, reply.into_response(&layout)).into_response()
}

fn identify(
    app: &App,
    sessions: &Sessions,
    peer: SocketAddr,
    request: &Request,
) -> Result<CurrentUser> {
    let site = app.service.site();
    if let Some(user) = sessions.current_user(request.cookie(), &site) {
        return Ok(user);
    }
    // `access_control::check_request` has run already, but `users` may have been emptied since.
    let is_open =
        site.settings.users.is_empty() && access_control::is_local(peer.ip(), &request.headers);
    Ok(CurrentUser {
        role: is_open.then_some(Role::Administrator),
        form_token: sessions.shared_form_token()?,
        ..CurrentUser::default()
    })
}

async fn fields(method: HttpMethod, uri: &Uri, body: Body) -> Result<Vec<(String, String)>> {
    let too_large = |_| {
        HttpError(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("a form may hold up to {} MB", MAX_FORM_BYTES >> 20),
        )
    };
    let encoded = match method {
        HttpMethod::Get => uri.query().unwrap_or_default().to_owned().into(),
        HttpMethod::Post => to_bytes(body, MAX_FORM_BYTES).await.map_err(too_large)?,
    };
    Ok(url::form_urlencoded::parse(&encoded).into_owned().collect())
}
