//! Signing in and out.

use anyhow::Result;
use axum::http::{StatusCode, header::ORIGIN};
use maud::html;

use super::{
    context::RequestContext,
    layout::Page,
    markup::{Severity, notice},
    reply::Reply,
    sessions::{self, COOKIE, SignInResult},
};

pub fn form(context: &mut RequestContext) -> Result<Reply> {
    Ok(match context.user.role {
        Some(_) => Reply::Redirect(destination(context)),
        None => page(context, None).into(),
    })
}

pub fn sign_in(context: &mut RequestContext) -> Result<Reply> {
    let (status, problem) = match context.sign_ins.begin(
        context.field("name"),
        context.raw_field("password").unwrap_or_default(),
        context.site,
        context.store,
    )? {
        SignInResult::SignedIn(value) => {
            return Ok(with_cookie(context, &value, destination(context)));
        }
        SignInResult::Wrong => (StatusCode::FORBIDDEN, "The name or the password is wrong."),
        SignInResult::TooManyTries => {
            (StatusCode::TOO_MANY_REQUESTS, "Too many tries. Wait a minute, then try again.")
        }
    };
    Ok(page(context, Some(problem)).status(status).into())
}

pub fn sign_out(context: &mut RequestContext) -> Result<Reply> {
    sessions::end(context.request.cookie(), context.store)?;
    Ok(with_cookie(context, "; Max-Age=0", "/sign-in".into()))
}

fn with_cookie(context: &RequestContext, value: &str, to: String) -> Reply {
    // bibpipe speaks plain HTTP, so only the browser knows whether a proxy adds TLS.
    let is_secure =
        context.request.header(ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
    let secure = if is_secure { "; Secure" } else { "" };
    Reply::Cookie {
        cookie: format!("{COOKIE}={value}; Path=/; HttpOnly; SameSite=Lax{secure}"),
        to,
    }
}

/// Where to go after signing in. Refuses `//host` and `/\host`, which lead to another site.
fn destination(context: &RequestContext) -> String {
    let next = context.field("next");
    let is_own = next.starts_with('/')
        && !next.starts_with("//")
        && next.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    if is_own { next } else { "/" }.to_owned()
}

fn page(context: &RequestContext, problem: Option<&str>) -> Page {
    let main = html! {
        form.card.sign-in method="post" action="/sign-in" {
            h1 { "Sign in" }
            @if let Some(problem) = problem { (notice(Severity::Bad, problem)) }
            (context.user.token())
            input type="hidden" name="next" value=(destination(context));
            .field {
                label for="name" { "Name" }
                input #name name="name" value=(context.field("name")) autocomplete="username" autocapitalize="none" required autofocus[problem.is_none()];
            }
            .field {
                label for="password" { "Password" }
                input #password name="password" type="password" autocomplete="current-password" required autofocus[problem.is_some()];
            }
            button.primary { "Sign in" }
        }
    };
    Page::new("Sign in", None, main)
}
