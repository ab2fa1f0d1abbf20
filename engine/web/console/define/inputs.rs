//! Draws one field of the form.

use maud::{Markup, html};

use super::{
    feedback::FormFeedback,
    fields::{Field, InputKind},
    problems::Input,
};
use crate::{
    harvest::Choices,
    model::{Secret, SiteFiles},
    web::console::markup::{sentence, with_code},
};

/// What the fields of one page share.
pub struct FormState<'a> {
    pub method: &'a str,
    pub files: &'a dyn SiteFiles,
    pub feedback: &'a FormFeedback,
}

/// What every kind of input says of itself.
struct Attributes {
    name: String,
    hint: String,
    invalid: Option<&'static str>,
}

impl FormState<'_> {
    pub fn problems(&self, field: &'static Field) -> Vec<&str> {
        self.feedback.problems_at(Input::Setting(field))
    }

    /// `value` is `None` for a setting that no form field can hold.
    pub fn field(&self, field: &'static Field, value: Option<&str>) -> Markup {
        let problems = self.problems(field);
        let own = Attributes {
            name: field.name(),
            hint: format!("{}-hint", field.name()),
            invalid: (!problems.is_empty()).then_some("true"),
        };
        let Attributes { name, hint, invalid } = &own;
        let offered = self.feedback.choices.iter().find(|choices| choices.key == field.key);
        let offered = offered.filter(|choices| !choices.offered.is_empty());
        let is_used = field.applies_to(self.method);
        // A field with a problem stays in sight, whatever the method.
        let methods = (!field.methods.is_empty() && (is_used || problems.is_empty()))
            .then(|| field.methods.join(" "));
        html! {
            @if value.is_some() || !matches!(field.kind, InputKind::Nested) || !problems.is_empty() {
                .field data-methods=[methods] hidden[!is_used && problems.is_empty()] {
                    label for=(name) id={ (name) "-label" } { (field.label()) }
                    @match (&field.kind, value, offered) {
                        (_, None, _) => input id=(name) value="Edit this one as text" aria-describedby=(hint) aria-invalid=[invalid] disabled;,
                        (InputKind::List, Some(value), Some(choices)) => (own.checkboxes(choices, value)),
                        (_, Some(value), Some(choices)) => (own.select(field, &Vec::from_iter(choices.offered.iter().map(|it| it.value.clone())), value)),
                        (InputKind::Choice(choices), Some(value), _) => (own.select(field, choices, value)),
                        (InputKind::Set(folder), Some(value), _) => (own.select(field, &self.files.yaml_names(folder), value)),
                        (InputKind::List, Some(value), _) => textarea id=(name) name=(name) rows=(value.lines().count().max(1)) aria-describedby=(hint) aria-invalid=[invalid] { (value) },
                        (InputKind::Secret, Some(value), _) if !is_variable(value) => (own.password(value)),
                        (_, Some(value), _) => input id=(name) name=(name) value=(value) autocomplete="off" aria-describedby=(hint) aria-invalid=[invalid];,
                    }
                    p.hint id=(hint) {
                        (self.causes(&problems))
                        (with_code(&field.hint))
                        @if matches!(field.kind, InputKind::List) && offered.is_none() { " Put each on its own line." }
                    }
                }
            }
        }
    }

    pub fn causes(&self, problems: &[&str]) -> Markup {
        html! { @for problem in problems { span.cause.warning[self.feedback.warned.is_some()] { (sentence(problem)) } } }
    }
}

fn is_variable(value: &str) -> bool {
    !value.is_empty() && Secret::literal(value).is_none() && Secret::stored_id(value).is_none()
}

impl Attributes {
    fn select(&self, field: &Field, choices: &[String], value: &str) -> Markup {
        html! {
            select id=(self.name) name=(self.name) aria-describedby=(self.hint) aria-invalid=[self.invalid] {
                option value="" { (field.unset) }
                @for choice in choices { option selected[choice == value] { (choice) } }
                @if !value.is_empty() && !choices.iter().any(|choice| choice == value) { option selected { (value) } }
            }
        }
    }

    fn checkboxes(&self, choices: &Choices, value: &str) -> Markup {
        let chosen = Vec::from_iter(value.lines().map(str::trim).filter(|line| !line.is_empty()));
        let is_offered = |value: &&str| choices.offered.iter().any(|it| it.value == *value);
        let own = chosen.iter().filter(|value| !is_offered(value)).map(|value| (*value, ""));
        let offered = choices.offered.iter().map(|it| (it.value.as_str(), it.name.as_str()));
        html! {
            // Without it, a list with nothing ticked would not be sent at all.
            input type="hidden" name=(self.name) value="";
            .checklist id=(self.name) role="group" aria-labelledby={ (self.name) "-label" } aria-describedby=(self.hint) aria-invalid=[self.invalid] {
                @for (value, name) in own.chain(offered) {
                    label.tick {
                        input type="checkbox" name=(self.name) value=(value) checked[chosen.contains(&value)];
                        span { (value) @if name != value { " " bdi.muted { (name) } } }
                    }
                }
            }
        }
    }

    /// The page gets a stored password's reference, and never a password.
    fn password(&self, value: &str) -> Markup {
        let is_stored = Secret::stored_id(value).is_some();
        let placeholder = is_stored.then_some("Stored. Type to replace it");
        html! {
            input id=(self.name) name=(self.name) type="password" placeholder=[placeholder] autocomplete="new-password" aria-describedby=(self.hint) aria-invalid=[self.invalid];
            @if is_stored {
                input type="hidden" name={ (self.name) ".stored" } value=(value);
                label.tick { input type="checkbox" name={ (self.name) ".remove" }; span { "Remove it" } }
            }
        }
    }
}
