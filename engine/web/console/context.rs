//! What a handler gets: the current user, the submitted fields, the site and the store.

use std::str::FromStr;

use anyhow::Result;
use axum::http::{HeaderMap, Uri, header};
use maud::{Markup, html};

use super::{
    form_data::SentFile,
    reply::not_found,
    sessions::{COOKIE, SignIns},
};
use crate::{
    catalog::access::Access,
    model::{Owner, PipeName, Run, SourceCode},
    service::Service,
    site::{Role, Site},
    store::Store,
};

#[derive(Clone, Default)]
pub struct CurrentUser {
    /// None on a site that has no users.
    pub name: Option<String>,
    /// None before signing in.
    pub role: Option<Role>,
    pub owner: Option<String>,
    /// Proves that a form came from one of this user's own pages.
    pub form_token: String,
}

pub struct Request {
    pub uri: Uri,
    pub headers: HeaderMap,
    /// The variable parts of the path.
    pub path_params: Vec<(String, String)>,
    /// A posted form's fields, else the query's.
    pub fields: Vec<(String, String)>,
    pub file: Option<SentFile>,
}

pub struct RequestContext<'a> {
    pub service: &'a Service,
    pub site: &'a Site,
    pub store: &'a mut Store,
    pub sign_ins: &'a SignIns,
    pub access: &'a Access,
    pub user: &'a CurrentUser,
    pub request: &'a Request,
}

impl CurrentUser {
    pub fn is(&self, role: Role) -> bool {
        self.role >= Some(role)
    }

    pub fn owner(&self) -> Option<Owner> {
        self.owner.as_deref().map(Owner::new)
    }

    pub fn token(&self) -> Markup {
        html! { input type="hidden" name="token" value=(self.form_token); }
    }

    /// A form that is just a button.
    pub fn button(
        &self,
        label: &str,
        class: &str,
        action: &str,
        fields: &[(&str, &str)],
    ) -> Markup {
        html! {
            form method="post" action=(action) {
                (self.token())
                @for (name, value) in fields { input type="hidden" name=(name) value=(value); }
                button class=(class) { (label) }
            }
        }
    }
}

impl Request {
    pub fn header(&self, name: impl header::AsHeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn cookie(&self) -> &str {
        let lines =
            self.headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines.flat_map(|line| line.split(';'));
        cookies
            .find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))
            .unwrap_or_default()
    }

    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(own, _)| own == name).map(|(_, value)| value.as_str())
    }
}

impl<'a> RequestContext<'a> {
    /// Exactly as it was sent.
    pub fn raw_field(&self, name: &str) -> Option<&'a str> {
        self.request.all(name).next()
    }

    /// Trimmed, and empty if it was not sent.
    pub fn field(&self, name: &str) -> &'a str {
        self.raw_field(name).unwrap_or_default().trim()
    }

    /// Counted from 1.
    pub fn page_number(&self) -> usize {
        self.field("page").parse::<u16>().unwrap_or(1).max(1).into()
    }

    pub fn has_path_param(&self, name: &str) -> bool {
        self.request.path_params.iter().any(|(own, _)| own == name)
    }

    pub fn path_param<T: FromStr>(&self, name: &str) -> Result<T> {
        let text =
            self.request.path_params.iter().find(|(own, _)| own == name).map(|(_, text)| text);
        Ok(text
            .and_then(|text| text.parse().ok())
            .ok_or_else(|| not_found(format!("there is no such {name}")))?)
    }

    /// The pipe in the path. Another owner's is answered as if it were not there.
    pub fn pipe(&self) -> Result<PipeName> {
        self.own_pipe(self.path_param("pipe")?)
    }

    pub fn own_pipe(&self, name: PipeName) -> Result<PipeName> {
        match self.site.pipe_names().iter().any(|known| **known == *name)
            && self.access.owns_pipe(&name)
        {
            true => Ok(name),
            false => Err(not_found("there is no such pipe").into()),
        }
    }

    pub fn run(&mut self) -> Result<Run> {
        let id = self.store.follow_run(self.path_param("run")?)?;
        let run = self.store.run(id)?.filter(|run| self.access.owns_run(run));
        Ok(run.ok_or_else(|| not_found("there is no such run"))?)
    }

    pub fn source(&self) -> Result<SourceCode> {
        let source = Some(self.path_param::<SourceCode>("source")?)
            .filter(|source| self.access.owns_source(source));
        Ok(source.ok_or_else(|| not_found("there is no such source"))?)
    }
}
