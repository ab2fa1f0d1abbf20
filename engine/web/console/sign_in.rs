//! Signing in and out.

use anyhow::Result;
use axum::http::{StatusCode, header::ORIGIN};
use maud::html;

use super::{
    layout::Page,
    markup::{Tone, notice},
    reply::Reply,
    sessions::{COOKIE, Entry},
    visit::Visit,
};

pub fn form(visit: &mut Visit) -> Result<Reply> {
    Ok(match visit.visitor.role {
        Some(_) => Reply::Redirect(destination(visit)),
        None => page(visit, None).into(),
    })
}

pub fn sign_in(visit: &mut Visit) -> Result<Reply> {
    let (status, problem) = match visit.sessions.begin(
        visit.field("name"),
        visit.typed("password").unwrap_or_default(),
        visit.site,
    )? {
        Entry::Admitted(value) => return Ok(with_cookie(visit, &value, destination(visit))),
        Entry::Wrong => (StatusCode::FORBIDDEN, "The name or the password is wrong."),
        Entry::TooManyTries => {
            (StatusCode::TOO_MANY_REQUESTS, "Too many tries. Wait a minute, then try again.")
        }
    };
    Ok(page(visit, Some(problem)).status(status).into())
}

pub fn sign_out(visit: &mut Visit) -> Result<Reply> {
    visit.sessions.end(visit.request.cookie());
    Ok(with_cookie(visit, "; Max-Age=0", "/sign-in".into()))
}

fn with_cookie(visit: &Visit, value: &str, to: String) -> Reply {
    // bibpipe speaks plain HTTP, so only the browser knows whether a proxy adds TLS.
    let is_secure = visit.request.header(ORIGIN).is_some_and(|origin| origin.starts_with("https:"));
    let secure = if is_secure { "; Secure" } else { "" };
    Reply::Cookie {
        cookie: format!("{COOKIE}={value}; Path=/; HttpOnly; SameSite=Lax{secure}"),
        to,
    }
}

/// Never another site, which browsers would take `//host` and `/\host` for.
fn destination(visit: &Visit) -> String {
    let next = visit.field("next");
    let is_own = next.starts_with('/')
        && !next.starts_with("//")
        && next.chars().all(|c| c.is_ascii_graphic() && c != '\\');
    if is_own { next } else { "/" }.to_owned()
}

fn page(visit: &Visit, problem: Option<&str>) -> Page {
    let main = html! {
        form.card.sign-in method="post" action="/sign-in" {
            h1 { "Sign in" }
            @if let Some(problem) = problem { (notice(Tone::Bad, problem)) }
            (visit.visitor.token())
            input type="hidden" name="next" value=(destination(visit));
            .field {
                label for="name" { "Name" }
                input #name name="name" value=(visit.field("name")) autocomplete="username" autocapitalize="none" required autofocus[problem.is_none()];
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
