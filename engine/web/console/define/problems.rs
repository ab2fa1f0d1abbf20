//! Maps errors in a pipe's YAML to the form's fields, as the form shows no line numbers.

use maud::{Markup, html};

use super::fields::{FIELDS, Field};
use crate::{
    model::{Mistake, Mistakes, yaml::Node},
    site::PipeText,
    web::console::markup::{Severity, notice, sentence},
};

pub struct FieldError {
    pub field: Option<&'static Field>,
    pub text: String,
}

/// `None` if the error is not about the YAML.
pub fn problems(error: &anyhow::Error, text: &PipeText) -> Option<Vec<FieldError>> {
    let (Mistakes(mistakes), file) = (error.downcast_ref()?, text.file().yaml().ok()?);
    let problem = |mistake: &Mistake| {
        in_field(mistake, &file)
            .unwrap_or_else(|| FieldError { field: None, text: mistake.to_string() })
    };
    Some(mistakes.iter().map(problem).collect())
}

fn in_field(mistake: &Mistake, file: &Node) -> Option<FieldError> {
    let place = mistake.place.as_ref().filter(|place| place.file == file.place.file)?;
    // A missing key has no line number, so it is taken from the suggested fix.
    if let Some(fix) = mistake.fix.as_ref().filter(|fix| fix.starts_with("add a line")) {
        let key = fix.split(['`', ':']).nth(1)?;
        let key = if key == "harvest" { "method" } else { key };
        let field = FIELDS.iter().find(|field| field.key == key)?;
        return Some(FieldError { field: Some(field), text: mistake.cause.clone() });
    }
    let on_line = FIELDS.iter().filter_map(|field| Some((field, &field.node(file)?.place)));
    let (field, _) = on_line
        .filter(|(_, own)| own.line == place.line)
        .min_by_key(|(_, own)| own.column.abs_diff(place.column))?;
    let text = Mistake { place: None, ..mistake.clone() }.to_string();
    Some(FieldError { field: Some(field), text })
}

pub fn summary(problems: &[FieldError]) -> Markup {
    let lines = html! {
        @for FieldError { field, text } in problems {
            p {
                @if let Some(field) = field { a href={ "#" (field.name()) } { (field.label()) } ": " }
                (sentence(text))
            }
        }
    };
    notice(Severity::Bad, lines)
}
