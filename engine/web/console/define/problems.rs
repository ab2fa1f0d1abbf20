//! Maps errors in a pipe's YAML to the form's fields, as the form shows no line numbers.

use maud::{Markup, html};

use super::fields::{FIELDS, Field, METHOD};
use crate::{
    catalog::{access::Contested, connection::Problem},
    model::{
        Mistake, Place,
        yaml::{Node, Value},
    },
    site::PipeText,
    web::console::markup::sentence,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Editor {
    Form,
    Text,
}

/// Of the form. The name is the one field that is no setting.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Name,
    Setting(&'static Field),
}

pub struct FieldError {
    /// Empty if it concerns no field, and in the text editor.
    pub inputs: Vec<Input>,
    pub text: String,
}

impl Editor {
    pub fn locate_mistake(self, mistake: &Mistake, text: &PipeText) -> FieldError {
        let file = text.file().yaml().ok().filter(|_| self == Self::Form);
        file.and_then(|file| in_field(mistake, &file))
            .unwrap_or_else(|| FieldError { inputs: Vec::new(), text: mistake.to_string() })
    }

    pub fn locate_objection(self, about: Contested, why: String, text: &PipeText) -> FieldError {
        let key = match about {
            Contested::Name if self == Self::Form => {
                return FieldError { inputs: vec![Input::Name], text: why };
            }
            Contested::Source => "source",
            Contested::Name | Contested::Owner => "owner",
        };
        self.locate_problem(Problem::new(why, &[key]), text)
    }

    /// Never at a field that the harvest method hides.
    pub fn locate_problem(self, problem: Problem, text: &PipeText) -> FieldError {
        let file = text.file().yaml().ok().filter(|_| self == Self::Form);
        let fields = problem.keys.iter().filter_map(|key| by_key(key, file.as_ref()?));
        FieldError { inputs: fields.map(Input::Setting).collect(), text: problem.text }
    }
}

fn by_key(key: &str, file: &Node) -> Option<&'static Field> {
    let method = Field::named(METHOD).and_then(|field| field.shown(file)).unwrap_or_default();
    let key = if key == "harvest" { "method" } else { key };
    FIELDS.iter().rev().find(|field| field.key == key && field.applies_to(&method))
}

fn contains(node: &Node, place: &Place) -> bool {
    match &node.value {
        Value::List(items) if items.iter().any(|item| contains(item, place)) => true,
        Value::Map(entries) if entries.iter().any(|(_, inner)| contains(inner, place)) => true,
        _ => node.place == *place,
    }
}

fn in_field(mistake: &Mistake, file: &Node) -> Option<FieldError> {
    let place = mistake.place.as_ref().filter(|place| place.file == file.place.file)?;
    // A missing key has no line number, so it is taken from the suggested fix.
    if let Some(fix) = mistake.fix.as_ref().filter(|fix| fix.starts_with("add a line"))
        && let Some(field) = by_key(fix.split(['`', ':']).nth(1)?, file)
    {
        return Some(FieldError {
            inputs: vec![Input::Setting(field)],
            text: mistake.cause.clone(),
        });
    }
    let set = || FIELDS.iter().filter_map(|field| Some((field, field.node(file)?)));
    // A key's own mistake is placed just before its value.
    let after_key = set()
        .filter(|(_, node)| node.place.line == place.line)
        .min_by_key(|(_, node)| (node.place.column < place.column, node.place.column));
    let field = set().find(|(_, node)| contains(node, place)).or(after_key).map(|(field, _)| field);
    let text = Mistake { place: None, ..mistake.clone() }.to_string();
    Some(FieldError { inputs: vec![Input::Setting(field?)], text })
}

pub fn summary(problems: &[FieldError]) -> Markup {
    html! {
        @for FieldError { inputs, text } in problems {
            p {
                @for (at, input) in inputs.iter().enumerate() {
                    @match input {
                        Input::Name => a href="#name" { "Name" },
                        Input::Setting(field) => a href={ "#" (field.name()) } { (field.label()) },
                    }
                    (if at + 1 == inputs.len() { ": " } else { ", " })
                }
                (sentence(text))
            }
        }
    }
}
