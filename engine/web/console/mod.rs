//! The web console: pages made on the server, with one stylesheet and one script built in.
//!
//! Every request passes through [`answer`], which alone checks the session, the role and the form's
//! token. The pages are plain functions, listed in [`routes::ROUTES`].

mod attention;
mod audit;
mod chart;
mod context;
mod control;
mod define;
mod explain;
mod failed;
mod form_data;
mod headings;
mod history;
mod holdings;
mod inspect;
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
mod stages;
mod transfer;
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
    sessions::SignIns,
};
use super::{App, access_control};
use crate::{
    catalog::access::{Access, Scope},
    model::{Actor, Interface},
    site::{Role, Site},
    store::Store,
};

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

/// Writes now what the first requests would otherwise have to, perhaps waiting behind a run.
pub fn prepare(site: &Site, store: &mut Store) -> Result<()> {
    site.end_outdated_sessions(store)?;
    sessions::shared_form_token(store).map(drop)
}

pub fn routes() -> Router<App> {
    let (mut router, sign_ins) = (Router::new(), Arc::new(SignIns::default()));
    for (path, kind, content) in ASSETS {
        let headers =
            [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
        router = router.route(path, get((headers, content)));
    }
    for route in ROUTES {
        let sign_ins = sign_ins.clone();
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
                sign_ins,
                peer,
                Request { uri, headers, path_params, fields: Vec::new(), file: None },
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
    sign_ins: Arc<SignIns>,
    peer: SocketAddr,
    mut request: Request,
    body: Body,
) -> Response {
    let mut layout = Layout::default();
    let reply = async {
        let is_local = access_control::is_local(peer.ip(), &request.headers);
        let cookie = request.cookie().to_owned();
        let (user, shared_token) =
            app.blocking(move |site, store| identify(&cookie, is_local, site, store)).await?;
        layout.user = user.clone();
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
        match form_data::boundary(&request).filter(|_| route.takes_file) {
            Some(mark) => form_data::read(&mut request, mark, body, &app.service.site()).await?,
            None => request.fields = fields(route.method, &request.uri, body).await?,
        }
        if route.method == HttpMethod::Post {
            let token = request.all("token").next().unwrap_or_default();
            let is = |known: &str| bool::from(token.as_bytes().ct_eq(known.as_bytes()));
            // A sign-in page may have stayed open while its user signed in at another.
            let is_own = is(&user.form_token) || route.role.is_none() && is(&shared_token);
            ensure!(
                is_own,
                forbidden("this form is out of date; go back, load its page again, and repeat it")
            );
        }
        layout.done = request.all("done").find_map(|done| done.parse().ok());
        let service = app.service.clone();
        app.blocking(move |site, store| {
            let owner = user.owner();
            let access =
                Access::of(owner.clone().map_or(Scope::WholeSite, Scope::Owner), site, store)?;
            let actor = Actor { name: user.name.clone(), via: Interface::Console, owner };
            (route.handler)(&mut RequestContext {
                service: &service,
                site: &site.acting_as(actor),
                store,
                sign_ins: &sign_ins,
                access: &access,
                user: &user,
                request: &request,
            })
        })
        .await
    };
    let reply = reply.await.unwrap_or_else(|error| Reply::error(&error));
    (HEADERS, reply.into_response(&layout)).into_response()
}

/// Also gives the token of forms that are shown without a session.
fn identify(
    cookie: &str,
    is_local: bool,
    site: &Site,
    store: &mut Store,
) -> Result<(CurrentUser, String)> {
    let shared_token = sessions::shared_form_token(store)?;
    // `access_control::check_request` has run already, but `users` may have been emptied since.
    let is_open = site.settings.users.is_empty() && is_local;
    let visitor = || CurrentUser {
        role: is_open.then_some(Role::Administrator),
        form_token: shared_token.clone(),
        ..CurrentUser::default()
    };
    Ok((sessions::current_user(cookie, site, store)?.unwrap_or_else(visitor), shared_token))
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
