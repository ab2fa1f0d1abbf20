//! The four ways in which a JSON interface leads to its next page.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::{Position, Url, form_urlencoded};

use crate::{
    model::{Located, Mistake},
    net::{HttpResponse, Secrets, with_query},
};

#[derive(Deserialize, JsonSchema)]
pub struct PagingSettings {
    /// Where a JSON reply has the next page's link or cursor, such as `links.next`.
    next: Option<Located<String>>,
    /// The argument that sends the value at `next` back, if that is a cursor and not a link.
    cursor_parameter: Option<Located<String>>,
    /// The argument that says how many records to skip, for paging by offset.
    offset_parameter: Option<Located<String>>,
    /// The argument that has the page's number, for paging by number.
    page_parameter: Option<Located<String>>,
    /// Where a JSON reply has the number of all records. It shows whether the list came whole.
    pub total: Option<String>,
}

#[derive(Clone)]
pub enum Paging {
    /// In the reply at this path, or else in its `Link` header.
    Link(Option<String>),
    Cursor {
        path: String,
        parameter: String,
    },
    Offset(String),
    PageNumber(String),
}

impl PagingSettings {
    pub fn paging(&self) -> Result<Paging, Mistake> {
        let text = |setting: &Located<String>| setting.trim().to_owned();
        let (cursor, offset, page) =
            (&self.cursor_parameter, &self.offset_parameter, &self.page_parameter);
        match (&self.next, cursor, offset, page) {
            (next, None, None, None) => Ok(Paging::Link(next.as_ref().map(text))),
            (Some(next), Some(cursor), None, None) => {
                Ok(Paging::Cursor { path: text(next), parameter: text(cursor) })
            }
            (None, None, Some(offset), None) => Ok(Paging::Offset(text(offset))),
            (None, None, None, Some(page)) => Ok(Paging::PageNumber(text(page))),
            (None, Some(cursor), None, None) => Err(cursor
                .place
                .mistake("`cursor_parameter` needs `next`")
                .fix("add the path of the cursor in the reply, such as `next: meta.next_cursor`")),
            (_, _, _, Some(extra)) | (_, _, Some(extra), None) => Err(extra
                .place
                .mistake("the pages can follow each other in one way only")
                .fix("keep one of `next`, `offset_parameter` and `page_parameter`")),
        }
    }
}

impl Paging {
    pub fn parameter(&self) -> Option<&str> {
        match self {
            Self::Link(_) => None,
            Self::Cursor { parameter, .. }
            | Self::Offset(parameter)
            | Self::PageNumber(parameter) => Some(parameter),
        }
    }

    /// The offset or page number of the first page, unless the address has one.
    pub fn first_number(&self) -> Option<u64> {
        match self {
            Self::Link(_) | Self::Cursor { .. } => None,
            Self::Offset(_) => Some(0),
            Self::PageNumber(_) => Some(1),
        }
    }
}

/// Each `name=value` as it is written, and decoded.
fn arguments(url: &Url) -> impl Iterator<Item = (&str, (String, String))> {
    let written = url.query().unwrap_or_default().split('&');
    written.filter_map(|it| Some((it, form_urlencoded::parse(it.as_bytes()).into_owned().next()?)))
}

pub fn argument(url: &Url, name: &str) -> Option<String> {
    arguments(url).find(|(_, (own, _))| own == name).map(|(_, (_, value))| value)
}

pub fn with_argument(url: &Url, name: &str, value: &str) -> Url {
    let others = arguments(url).filter(|(_, (own, _))| own != name).map(|(written, _)| written);
    let mut changed = url.clone();
    changed.set_query(Some(&Vec::from_iter(others).join("&")));
    with_query(&changed, &[(name, value)])
}

/// The link whose relation is `next` (RFC 8288).
pub fn link_header(response: &HttpResponse) -> Option<String> {
    static NEXT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)<([^<>]*)>[^<]*?\brel *= *"?[^<";,]*\bnext\b"#).expect("a regex")
    });
    let mut values = response.headers.get_all("link").iter();
    values.find_map(|value| Some(NEXT.captures(value.to_str().ok()?)?[1].to_owned()))
}

/// A link as a checkpoint stores it. What it repeats of the first address, which may be a key, is
/// only referred to.
#[derive(Clone, Serialize, Deserialize)]
pub struct SavedLink {
    /// Up to the query. `None` if it is that of the first address.
    base: Option<String>,
    arguments: Vec<SavedArgument>,
}

#[derive(Clone, Serialize, Deserialize)]
enum SavedArgument {
    Own(String),
    /// The first address's argument at this position.
    Same(usize),
}

impl SavedLink {
    /// `None` if it would hold a secret even so.
    pub fn new(link: &Url, first: &Url, secrets: &Secrets) -> Option<Self> {
        let base = |url: &Url| url.origin().ascii_serialization() + url.path();
        let safe = |text: &str| (secrets.hide(text) == text).then(|| text.to_owned());
        let saved = |(written, decoded): (&str, (String, String))| match arguments(first)
            .position(|(_, other)| other == decoded)
        {
            Some(position) => Some(SavedArgument::Same(position)),
            None => safe(&decoded.1).and(safe(written)).map(SavedArgument::Own),
        };
        Some(Self {
            base: if base(link) == base(first) { None } else { Some(safe(&base(link))?) },
            arguments: arguments(link).map(saved).collect::<Option<_>>()?,
        })
    }

    pub fn url(&self, first: &Url) -> Option<Url> {
        let written = self.arguments.iter().map(|argument| match argument {
            SavedArgument::Own(written) => Some(written.as_str()),
            SavedArgument::Same(position) => Some(arguments(first).nth(*position)?.0),
        });
        let query = written.collect::<Option<Vec<_>>>()?.join("&");
        let mut url =
            Url::parse(self.base.as_deref().unwrap_or(&first[..Position::AfterPath])).ok()?;
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        Some(url)
    }
}
