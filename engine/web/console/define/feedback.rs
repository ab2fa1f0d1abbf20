//! What is shown on a form that was submitted and not saved: errors, warnings or a test's result.

use axum::http::StatusCode;
use maud::{Markup, html};

use super::problems::{FieldError, Input, summary};
use crate::{
    catalog::{connection::ConnectionTest, preview::PreviewState},
    harvest::Choices,
    web::console::{
        markup::{Severity, error_notice, notice, sentence},
        reply::status_of,
    },
};

const LINES_SHOWN: usize = 10;

#[derive(Default)]
pub struct FormFeedback {
    pub status: StatusCode,
    pub message: Markup,
    pub problems: Vec<FieldError>,
    pub choices: Vec<Choices>,
    /// Stands for the warnings that are shown, so that the next Save accepts those and no others.
    pub warned: Option<String>,
}

impl FormFeedback {
    pub fn error(error: &anyhow::Error) -> Self {
        Self { status: status_of(error), message: error_notice(error), ..Self::default() }
    }

    pub fn of_problems(status: StatusCode, problems: Vec<FieldError>) -> Self {
        let message = notice(Severity::Bad, summary(&problems));
        Self { status, message, problems, ..Self::default() }
    }

    pub fn of_warnings(warnings: Vec<FieldError>, warned: String) -> Self {
        let message =
            html! { p { strong { "Not saved yet. Check this first:" } } (summary(&warnings)) };
        Self {
            status: StatusCode::CONFLICT,
            message: notice(Severity::Warning, message),
            problems: warnings,
            warned: Some(warned),
            ..Self::default()
        }
    }

    /// `problems` has the test's own, and any others.
    pub fn of_test(test: ConnectionTest, verdict: &str, problems: Vec<FieldError>) -> Self {
        let (status, severity) = match (&problems[..], &test.warnings[..]) {
            ([], []) => (StatusCode::OK, Severity::Good),
            ([], _) => (StatusCode::OK, Severity::Warning),
            _ => (StatusCode::UNPROCESSABLE_ENTITY, Severity::Bad),
        };
        let lines = &test.would_take;
        let message = html! {
            @if problems.is_empty() { p { strong { (verdict) } " Nothing is saved yet." } }
            (summary(&problems))
            @for warning in &test.warnings { p { (sentence(warning)) } }
            @if !lines.is_empty() {
                ul {
                    @for line in lines.iter().take(LINES_SHOWN) { li { (line) } }
                    @if lines.len() > LINES_SHOWN { li { "and " (lines.len() - LINES_SHOWN) " more" } }
                }
            }
            @if !test.first_records.is_empty() {
                p { "The first records, through the rules:" }
                ul { @for record in &test.first_records { li {
                    @if let Some(id) = &record.id { span.id { (id) } " " }
                    @if record.state != PreviewState::Live { strong { (record.state) } " " }
                    bdi.title { (record.title.as_deref().unwrap_or_default()) }
                } } }
            }
            @if !test.choices.is_empty() { p.muted { "The form now offers the server's formats and sets." } }
        };
        let message = notice(severity, message);
        Self { status, message, problems, choices: test.choices, warned: None }
    }

    pub fn problems_at(&self, input: Input) -> Vec<&str> {
        let own = self.problems.iter().filter(|problem| problem.inputs.contains(&input));
        own.map(|problem| problem.text.as_str()).collect()
    }

    /// The first button is the one that Enter presses, so it is the harmless one.
    pub fn buttons(&self) -> Markup {
        html! {
            @if let Some(warned) = &self.warned { input type="hidden" name="warned" value=(warned); }
            .actions.foot {
                button name="action" value="test" data-busy="Testing…" { "Test connection" }
                button.primary name="action" value="save" { "Save" @if self.warned.is_some() { " anyway" } }
            }
        }
    }
}
