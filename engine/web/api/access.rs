//! Who is calling, and what their token lets them do.

use std::{net::SocketAddr, sync::Arc};

use anyhow::Result;
use axum::{
    extract::{ConnectInfo, FromRequestParts},
    http::{StatusCode, header, request::Parts},
};
use ring::digest::{SHA256, digest};
use subtle::ConstantTimeEq;

use super::{ApiResult, App, Problem};
use crate::{
    catalog::access::{Access, Scope},
    model::{Actor, Interface, Mistake, Mistakes, PipeName, Run, RunId, SourceCode},
    site::{Permission, Site, Token},
    store::Store,
    web::access_control,
};

const MIN_SECRET_LENGTH: usize = 16;
const WHOLE_SITE: &str = "*";

#[derive(Clone)]
pub struct Caller {
    /// `None` for a local caller on a site that has no access control.
    token: Option<Token>,
    pub access: Arc<Access>,
}

fn secret_of(token: &Token) -> Result<String, Mistake> {
    let secret = token.secret.reveal()?.trim().to_owned();
    if secret.len() < MIN_SECRET_LENGTH || !secret.chars().all(|c| c.is_ascii_graphic()) {
        let cause = format!(
            "a token's secret needs {MIN_SECRET_LENGTH} or more plain characters, and no spaces"
        );
        return Err(token.secret.place().mistake(cause).fix("make one with: openssl rand -hex 24"));
    }
    Ok(secret)
}

/// An invalid token stops the service from starting. One added later just never matches.
pub fn check_tokens(site: &Site) -> Result<(), Mistakes> {
    let (mut mistakes, mut secrets, pipes) = (Mistakes::default(), Vec::new(), site.pipe_names());
    for token in &site.settings.tokens {
        let Some(secret) = mistakes.keep(secret_of(token)) else { continue };
        if secrets.contains(&secret) {
            mistakes.add(
                token
                    .secret
                    .place()
                    .mistake("two tokens have this secret")
                    .fix("give each its own"),
            );
        }
        secrets.push(secret);
        for pipe in token.pipes.iter().filter(|pipe| *pipe != WHOLE_SITE && !pipes.contains(pipe)) {
            let cause = Mistake::unknown("pipe", pipe, pipes.iter().map(String::as_str));
            tracing::warn!(token = %token.name, %cause, "token names no pipe");
        }
    }
    mistakes.or(())
}

fn secret_matches(token: &Token, given: &str) -> bool {
    // Digests are compared, so that the time taken doesn't even tell the secret's length.
    secret_of(token).is_ok_and(|secret| {
        let [ours, theirs] = [secret.as_str(), given].map(|text| digest(&SHA256, text.as_bytes()));
        ours.as_ref().ct_eq(theirs.as_ref()).into()
    })
}

impl FromRequestParts<App> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(request: &mut Parts, app: &App) -> ApiResult<Self> {
        let site = app.service.site();
        let peer = request.extensions.get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        let is_open = !access_control::has_access_control(&site.settings)
            && peer.is_some_and(|peer| access_control::is_local(peer, &request.headers));
        let given = request.headers.get(header::AUTHORIZATION).and_then(|value| {
            let (scheme, secret) = value.to_str().ok()?.split_once(' ')?;
            scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
        });
        let token = given.and_then(|given| {
            site.settings.tokens.iter().find(|token| secret_matches(token, given))
        });
        let (method, path) = (request.method.as_str(), request.uri.path());
        let from = peer.map(tracing::field::display);
        if token.is_none() && !is_open {
            // An invalid token that was added after startup has not been logged yet.
            let unusable = site.settings.tokens.iter().find_map(|token| secret_of(token).err());
            let unusable_token = unusable.map(|mistake| mistake.to_string());
            tracing::warn!(method, path, from, unusable_token, "request without a valid token");
            let cause = "send one of the `tokens` in bibpipe.yaml, as the header Authorization: Bearer SECRET";
            return Err(Problem::new(StatusCode::UNAUTHORIZED, cause));
        }
        if !request.method.is_safe() {
            let token = token.map(|token| token.name.to_string());
            tracing::info!(method, path, from, token, "request");
        }
        let access = match own_pipes(token).map(|pipes| Scope::Pipes(pipes.to_vec())) {
            Some(scope) => app.blocking(|site, store| Access::of(scope, site, store)).await?,
            None => Access::whole_site(),
        };
        Ok(Self { token: token.cloned(), access: Arc::new(access) })
    }
}

fn own_pipes(token: Option<&Token>) -> Option<&[String]> {
    let pipes = token.map(|token| token.pipes.as_slice());
    pipes.filter(|pipes| !pipes.iter().any(|pipe| pipe == WHOLE_SITE))
}

impl Caller {
    /// The site to change things through, so that the audit log names the caller.
    pub fn acting_on(&self, site: &Site) -> Site {
        let name = self.token.as_ref().map(|token| token.name.to_string());
        site.acting_as(Actor { name, via: Interface::Api, owner: None })
    }

    /// `None` for all of them.
    pub fn own_pipes(&self) -> Option<&[String]> {
        own_pipes(self.token.as_ref())
    }

    pub fn needs_whole_site(&self) -> ApiResult<()> {
        match self.own_pipes() {
            None => Ok(()),
            Some(_) => Err(forbidden("this needs a token for the whole site".into())),
        }
    }

    /// Whether a source, and each pipe that loads it, is the caller's.
    pub fn has_whole_source(&self, source: &SourceCode, site: &Site) -> bool {
        self.access.owns_source(source)
            && site.pipes_of(source).iter().all(|(pipe, _)| self.access.owns_pipe(pipe))
    }

    pub fn may(&self, permission: Permission) -> ApiResult<()> {
        match &self.token {
            Some(token) if permission != Permission::Read && !token.may.contains(&permission) => {
                Err(forbidden(format!("token {} has no `may: {permission}`", token.name)))
            }
            _ => Ok(()),
        }
    }

    /// A pipe that the caller may act on. The error doesn't reveal whether other pipes exist.
    pub fn pipe(&self, permission: Permission, name: &str, site: &Site) -> ApiResult<PipeName> {
        self.may(permission)?;
        if !self.access.owns_pipe(name) {
            return Err(forbidden(format!("the token is not for pipe {name:?}")));
        }
        let known = site.pipe_names();
        name.parse().ok().filter(|_| known.iter().any(|known| known == name)).ok_or_else(|| {
            let visible =
                known.iter().map(String::as_str).filter(|pipe| self.access.owns_pipe(pipe));
            Problem::not_found(Mistake::unknown("pipe", name, visible))
        })
    }

    pub fn run(&self, permission: Permission, id: RunId, store: &mut Store) -> Result<Run> {
        self.may(permission)?;
        let id = store.follow_run(id)?;
        let run = store.run(id)?.filter(|run| self.access.owns_run(run));
        Ok(run.ok_or_else(|| Problem::not_found(format!("there is no run {id}")))?)
    }
}

pub fn forbidden(cause: String) -> Problem {
    Problem::new(StatusCode::FORBIDDEN, cause)
}
