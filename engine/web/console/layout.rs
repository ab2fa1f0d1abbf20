//! The layout that every page shares.

use std::{sync::LazyLock, time::Duration};

use axum::http::StatusCode;
use maud::{DOCTYPE, Markup, html};
use strum::VariantArray;

use super::{
    context::CurrentUser,
    markup::{Severity, notice},
};
use crate::{model::Fingerprint, site::Role};

/// Each file's address, type and content.
pub const ASSETS: [(&str, &str, &str); 3] = [
    ("/console.css", "text/css; charset=utf-8", include_str!("console.css")),
    ("/console.js", "text/javascript; charset=utf-8", include_str!("console.js")),
    ("/icon.svg", "image/svg+xml", include_str!("icon.svg")),
];

/// Changes with the files, so that browsers may cache them indefinitely.
static ASSETS_VERSION: LazyLock<u64> = LazyLock::new(|| {
    ASSETS
        .iter()
        .map(|(.., content)| content)
        .fold(Fingerprint::default(), Fingerprint::and)
        .0
        .unsigned_abs()
});

#[derive(Clone, Copy, PartialEq, Eq, VariantArray)]
pub enum Section {
    Pipes,
    Sources,
    Catalog,
    Review,
    Overlap,
    Inspect,
    Rules,
    Audit,
}

/// Selects the success message after a form. An enum, as free text in the URL could be forged.
#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum FormResult {
    Saved,
    Deleted,
    Stopping,
    Overruled,
    OverrideWaits,
    Withdrawn,
    Transferred,
}

pub struct Page {
    title: String,
    section: Option<Section>,
    main: Markup,
    pub status: StatusCode,
    /// How soon the script fetches the page again, to renew its `data-live` parts.
    renew: Option<Duration>,
}

#[derive(Default)]
pub struct Layout {
    pub user: CurrentUser,
    pub done: Option<FormResult>,
}

impl Section {
    fn role(self) -> Role {
        if self == Self::Audit { Role::Administrator } else { Role::Viewer }
    }

    fn link(self) -> (&'static str, &'static str) {
        match self {
            Self::Pipes => ("/", "Pipes"),
            Self::Sources => ("/sources", "Sources"),
            Self::Catalog => ("/catalog", "Catalog"),
            Self::Review => ("/review", "Review"),
            Self::Overlap => ("/overlap", "Overlap"),
            Self::Inspect => ("/inspect", "Inspect"),
            Self::Rules => ("/rules", "Try rules"),
            Self::Audit => ("/audit", "Audit log"),
        }
    }
}

impl FormResult {
    fn message(self) -> &'static str {
        match self {
            Self::Saved => "The pipe is saved.",
            Self::Deleted => "The pipe is deleted.",
            Self::Stopping => "The run was asked to stop, which it does at its next checkpoint.",
            Self::Overruled => "The override is saved, and a run was queued to apply it.",
            Self::OverrideWaits => "The override is saved. The next run applies it.",
            Self::Withdrawn => "The decision is withdrawn. A run regroups its records.",
            Self::Transferred => "The source is transferred.",
        }
    }
}

impl Page {
    pub fn new(
        title: impl Into<String>,
        section: impl Into<Option<Section>>,
        main: Markup,
    ) -> Self {
        Self {
            title: title.into(),
            section: section.into(),
            main,
            status: StatusCode::OK,
            renew: None,
        }
    }

    pub fn status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn live(self, is_busy: bool) -> Self {
        Self { renew: Some(Duration::from_secs(if is_busy { 1 } else { 10 })), ..self }
    }
}

impl Layout {
    pub fn around(&self, page: &Page) -> Markup {
        let [style, script, icon] =
            ASSETS.map(|(path, ..)| format!("{path}?{:x}", *ASSETS_VERSION));
        html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (page.title) " · bibpipe" }
                    link rel="stylesheet" href=(style);
                    link rel="icon" href=(icon);
                    script src=(script) defer {}
                }
                body data-renew=[page.renew.map(|wait| wait.as_millis())] {
                    a.skip href="#main" { "Skip to the content" }
                    header.top {
                        .wrap {
                            a.brand href="/" { img src=(icon) alt="" width="26" height="26"; "bibpipe" }
                            @if self.user.role.is_some() { (self.menu(page.section)) }
                        }
                    }
                    main #main .wrap tabindex="-1" {
                        @if let Some(done) = self.done { (notice(Severity::Good, done.message())) }
                        (page.main)
                    }
                    p #announcer .unseen role="status" {}
                    p #offline .offline role="alert" hidden { "bibpipe is not responding, so this page may be out of date." }
                }
            }
        }
    }

    fn menu(&self, current: Option<Section>) -> Markup {
        let CurrentUser { name, role, owner, .. } = &self.user;
        html! {
            nav aria-label="Main" {
                @for section in Section::VARIANTS.iter().filter(|section| self.user.is(section.role())) {
                    @let (address, label) = section.link();
                    a href=(address) aria-current=[(current == Some(*section)).then_some("page")] { (label) }
                }
            }
            @if let (Some(name), Some(role)) = (name, role) {
                .user {
                    span { (name) " " small { (role) @if let Some(owner) = owner { ", " (owner) } } }
                    (self.user.button("Sign out", "plain", "/sign-out", &[]))
                }
            }
        }
    }
}
