//! Checks what an editor sent, and then tests its connection or saves it.

use anyhow::Result;
use axum::http::StatusCode;
use serde_json::Value as Json;

use super::{
    ensure_idle,
    feedback::FormFeedback,
    problems::{Editor, FieldError, Input},
    version,
};
use crate::{
    catalog::{connection, pipe_change},
    model::{Fingerprint, Mistake, Mistakes, PipeName},
    site::{AuditEvent, Pipe, PipeText, Site},
    store::{LockMode, LockName},
    web::console::{
        context::RequestContext,
        layout::FormResult,
        reply::{Reply, conflict},
    },
};

pub struct Submission {
    pub editor: Editor,
    pub name: PipeName,
    /// With its passwords stored already.
    pub text: PipeText,
    /// The file as it is now. A new pipe has none.
    pub saved: Option<PipeText>,
    pub problems: Vec<FieldError>,
    /// The status to answer with if there are problems.
    pub refusal: StatusCode,
}

pub enum Outcome {
    Saved(Reply),
    NotSaved(FormFeedback),
}

pub fn is_save(context: &RequestContext) -> bool {
    context.field("action") == "save"
}

pub fn saved_reply(name: &PipeName) -> Reply {
    Reply::Redirect(format!("/pipes/{name}?done={}", FormResult::Saved))
}

/// Lets no other save come between reading a pipe's file and replacing it, on any machine.
pub fn one_save_at_a_time(
    context: &mut RequestContext,
    work: fn(&mut RequestContext) -> Result<Reply>,
) -> Result<Reply> {
    if !is_save(context) {
        return work(context);
    }
    context.store.lock_waiting(&LockName::PipeFiles, LockMode::Exclusive, &|| Ok(()))?;
    let reply = context.site.sync_files(context.store).and_then(|_| work(context));
    context.store.unlock(&LockName::PipeFiles).and(reply)
}

impl Submission {
    /// Stores the passwords that `text` has in clear.
    pub fn of_change(
        context: &RequestContext,
        editor: Editor,
        name: &PipeName,
        mut text: PipeText,
        saved: PipeText,
    ) -> Result<Self> {
        context.site.store_passwords(name, &mut text, Some(&saved))?;
        let (name, refusal) = (name.clone(), StatusCode::UNPROCESSABLE_ENTITY);
        Ok(Self { editor, name, text, saved: Some(saved), problems: Vec::new(), refusal })
    }

    /// Tests the connection or saves, as the button that was pressed says.
    pub fn carry_out(self, context: &mut RequestContext) -> Outcome {
        self.test_or_save(context)
            .unwrap_or_else(|error| Outcome::NotSaved(FormFeedback::error(&error)))
    }

    fn test_or_save(mut self, context: &mut RequestContext) -> Result<Outcome> {
        let site = context.site;
        if let Some(saved) =
            self.saved.as_ref().filter(|it| version(it) != context.field("version"))
        {
            // The second click of a double click finds its work done.
            if is_save(context) && saved.text() == self.text.text() {
                return Ok(Outcome::Saved(saved_reply(&self.name)));
            }
            let why = "the pipe's file has changed since this page was opened, so nothing was \
                       saved; open it again, and repeat your change";
            return Err(conflict(why).into());
        }
        let (pipe, checked) = self.compile(site);
        let mut may_connect = !is_save(context) && !self.has_harvest_problem();
        if let Some(pipe) = &pipe {
            if let Some((about, why)) = context.access.objection_to(pipe) {
                self.problems.push(self.editor.locate_objection(about, why, &checked));
                (self.refusal, may_connect) = (StatusCode::FORBIDDEN, false);
            } else {
                let passwords = site.unusable_passwords(pipe);
                may_connect &= passwords.0.is_empty();
                self.add_mistakes(&passwords.0, &checked);
            }
        }
        let feedback = match pipe {
            Some(pipe) if may_connect => self.test(site, &pipe, &checked)?,
            Some(pipe) if self.problems.is_empty() => return self.save(context, &pipe),
            _ => self.refuse(site),
        };
        Ok(Outcome::NotSaved(feedback))
    }

    /// Reading stops at a bad value, so each field at fault is left out in turn, to find the rest.
    /// Gives the text that was compiled last.
    fn compile(&mut self, site: &Site) -> (Option<Pipe>, PipeText) {
        let mut text = self.text.clone();
        loop {
            let compiled = site.with_unsaved(&text).compile_pipe(self.name.clone(), &text.file());
            let known = self.problems.len();
            match compiled {
                Ok(pipe) => return (Some(pipe), text),
                Err(mistakes) => self.add_mistakes(&mistakes.0, &text),
            }
            let before = text.text();
            for input in self.problems[known..].iter().flat_map(|problem| &problem.inputs) {
                if let Input::Setting(field) = input {
                    let _ = text.set(field.block, &field.key, &Json::Null);
                }
            }
            if text.text() == before {
                return (None, text);
            }
        }
    }

    /// A field's first mistake is the one to show, as later ones follow from it.
    fn add_mistakes(&mut self, mistakes: &[Mistake], text: &PipeText) {
        for problem in mistakes.iter().map(|mistake| self.editor.locate_mistake(mistake, text)) {
            let is_known = |known: &FieldError| {
                known.inputs == problem.inputs
                    && (!known.inputs.is_empty() || known.text == problem.text)
            };
            if !self.problems.iter().any(is_known) {
                self.problems.push(problem);
            }
        }
    }

    /// Without such a field, the connection would not be the one that was meant.
    fn has_harvest_problem(&self) -> bool {
        let mut inputs = self.problems.iter().flat_map(|problem| &problem.inputs);
        inputs.any(|input| matches!(input, Input::Setting(field) if field.block == Some("harvest")))
    }

    fn refuse(mut self, site: &Site) -> FormFeedback {
        let text = self.text.clone();
        self.add_mistakes(&pipe_change::missing_here(site, &text), &text);
        FormFeedback::of_problems(self.refusal, self.problems)
    }

    fn test(mut self, site: &Site, pipe: &Pipe, checked: &PipeText) -> Result<FormFeedback> {
        let mut test = match connection::test(site, pipe) {
            Ok(test) => test,
            Err(error) => {
                let mistakes: Mistakes =
                    error.downcast().or_else(|it| it.downcast::<Mistake>().map(Into::into))?;
                self.add_mistakes(&mistakes.0, checked);
                return Ok(self.refuse(site));
            }
        };
        let found = test.problems.drain(..).map(|it| self.editor.locate_problem(it, checked));
        self.problems.extend(found);
        let verdict = match pipe.settings.run_type.harvests() {
            true => "The connection works.",
            false => "The settings are valid.",
        };
        Ok(FormFeedback::of_test(test, verdict, self.problems))
    }

    fn save(self, context: &mut RequestContext, pipe: &Pipe) -> Result<Outcome> {
        let Self { editor, name, text, saved, .. } = &self;
        let site = context.site;
        ensure_idle(context, name)?;
        let known = Vec::from_iter(saved.iter().flat_map(|it| pipe_change::missing_here(site, it)));
        let mut missing = pipe_change::missing_here(site, text);
        missing.retain(|mistake| known.iter().all(|known| known.cause != mistake.cause));
        let consequences = pipe_change::consequences(site, pipe, text, context.store)?;
        let warnings = Vec::from_iter(
            (missing.iter().map(|mistake| editor.locate_mistake(mistake, text)))
                .chain(consequences.into_iter().map(|it| editor.locate_problem(it, text))),
        );
        let warned = warnings.iter().fold(Fingerprint::default(), |all, it| all.and(&it.text));
        let warned = format!("{:x}", warned.0);
        if !warnings.is_empty() && context.field("warned") != warned {
            return Ok(Outcome::NotSaved(FormFeedback::of_warnings(warnings, warned)));
        }
        site.save_pipe(text, context.store)?;
        site.audit(AuditEvent::PipeSaved { pipe, is_new: saved.is_none() }, context.store)?;
        Ok(Outcome::Saved(saved_reply(name)))
    }
}
