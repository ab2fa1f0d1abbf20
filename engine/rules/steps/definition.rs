//! What a step is made of: its name, its argument, and the result that it returns.

use crate::{
    model::{
        Mistake, SiteFiles,
        yaml::{Node, Value},
    },
    record::Field,
    rules::text::{VALUE_SEPARATOR, composed},
};

/// The result of a step. An empty result is no value, and no warning.
pub enum StepResult<'v> {
    Part(&'v str),
    /// The text that the step wrote.
    Written,
    /// Several values, which the step wrote separated by [`VALUE_SEPARATOR`].
    Several,
    /// The text that the step wrote, and a warning with this reason.
    WrittenWithWarning(&'static str),
    /// No value, and a warning with this reason.
    Rejected(&'static str),
    /// The value as it was, and a warning with this reason.
    Unchanged(&'static str),
}

/// Takes the value, the MARC field that it came from, and an empty output string.
pub type Action =
    Box<dyn for<'v> Fn(&'v str, Option<Field>, &mut String) -> StepResult<'v> + Send + Sync>;

/// What is written after a step's name.
pub struct Argument<'a> {
    pub node: &'a Node,
    pub files: &'a dyn SiteFiles,
}

pub struct StepDefinition {
    pub name: &'static str,
    /// The step as it might be written, if it takes an argument.
    pub example: &'static str,
    pub(super) build: Build,
}

pub(super) enum Build {
    Plain(for<'v> fn(&'v str, &mut String) -> StepResult<'v>),
    With(fn(&Argument) -> Result<Action, Mistake>),
}

/// A step that takes no argument.
pub const fn plain(
    name: &'static str,
    run: for<'v> fn(&'v str, &mut String) -> StepResult<'v>,
) -> StepDefinition {
    StepDefinition { name, example: "", build: Build::Plain(run) }
}

/// A step that is built from its argument.
pub const fn with(
    name: &'static str,
    example: &'static str,
    build: fn(&Argument) -> Result<Action, Mistake>,
) -> StepDefinition {
    StepDefinition { name, example, build: Build::With(build) }
}

pub fn action(
    run: impl for<'v> Fn(&'v str, &mut String) -> StepResult<'v> + Send + Sync + 'static,
) -> Result<Action, Mistake> {
    Ok(Box::new(move |value, _, out| run(value, out)))
}

pub fn written<'v, 'p>(
    out: &mut String,
    pieces: impl IntoIterator<Item = &'p str>,
) -> StepResult<'v> {
    out.extend(pieces);
    StepResult::Written
}

pub fn several<'v, 'p>(
    out: &mut String,
    values: impl IntoIterator<Item = &'p str>,
) -> StepResult<'v> {
    for value in values {
        out.push_str(value);
        out.push(VALUE_SEPARATOR);
    }
    StepResult::Several
}

impl Argument<'_> {
    pub fn text(&self) -> Result<String, Mistake> {
        self.node.text().map(composed)
    }

    pub fn texts(&self) -> Result<Vec<String>, Mistake> {
        let texts =
            self.node.items().iter().map(|node| Argument { node, files: self.files }.text());
        match texts.collect::<Result<Vec<_>, _>>()? {
            texts if texts.is_empty() || texts.iter().any(String::is_empty) => {
                Err(self.node.expected("some text"))
            }
            texts => Ok(texts),
        }
    }

    pub fn count(&self) -> Result<usize, Mistake> {
        match self.node.read::<u16>()? {
            0 => Err(self.node.place.mistake("expected a number from 1 up")),
            count => Ok(count.into()),
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self.node.value, Value::Empty)
    }
}
