//! Steps, which each turn one value into none, one or several.
//!
//! Each file lists its steps in a `STEPS` table, and [`kinds`] lists the files.

mod cataloguing;
mod cutting;
mod dates;
mod identifiers;
mod lookup;
mod patterns;
mod text;

use crate::{
    model::{
        Mistake, SiteFiles, names,
        yaml::{Node, Value},
    },
    record::Field,
};

/// Separates the values of [`Made::Several`]. No value can hold it, as PNX uses it in the same way.
pub const SEVERAL: char = '\u{1F}';

/// What a step made of a value. An empty result is no value, and no warning.
pub enum Made<'v> {
    Part(&'v str),
    /// The text that the step wrote.
    Written,
    /// The text that the step wrote, divided by [`SEVERAL`].
    Several,
    /// The text that the step wrote, and a warning with this reason.
    Doubtful(&'static str),
    /// No value, and a warning with this reason.
    Rejected(&'static str),
    /// The value as it was, and a warning with this reason.
    Unchanged(&'static str),
}

/// Takes the value, the MARC field that it came from, and an empty text to write in.
type Action = Box<dyn for<'v> Fn(&'v str, Option<Field>, &mut String) -> Made<'v> + Send + Sync>;

/// What is written after a step's name.
pub struct Argument<'a> {
    pub node: &'a Node,
    pub files: &'a dyn SiteFiles,
}

pub struct Kind {
    pub name: &'static str,
    /// The step as it might be written, if it takes an argument.
    pub example: &'static str,
    build: Build,
}

enum Build {
    Plain(for<'v> fn(&'v str, &mut String) -> Made<'v>),
    With(fn(&Argument) -> Result<Action, Mistake>),
}

/// A step that takes no argument.
const fn plain(name: &'static str, run: for<'v> fn(&'v str, &mut String) -> Made<'v>) -> Kind {
    Kind { name, example: "", build: Build::Plain(run) }
}

/// A step that is built from its argument.
const fn with(
    name: &'static str,
    example: &'static str,
    build: fn(&Argument) -> Result<Action, Mistake>,
) -> Kind {
    Kind { name, example, build: Build::With(build) }
}

fn action(
    run: impl for<'v> Fn(&'v str, &mut String) -> Made<'v> + Send + Sync + 'static,
) -> Result<Action, Mistake> {
    Ok(Box::new(move |value, _, out| run(value, out)))
}

fn written<'v, 'p>(out: &mut String, pieces: impl IntoIterator<Item = &'p str>) -> Made<'v> {
    out.extend(pieces);
    Made::Written
}

fn several<'v, 'p>(out: &mut String, values: impl IntoIterator<Item = &'p str>) -> Made<'v> {
    for value in values {
        out.push_str(value);
        out.push(SEVERAL);
    }
    Made::Several
}

pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    [
        cataloguing::STEPS,
        cutting::STEPS,
        dates::STEPS,
        identifiers::STEPS,
        lookup::STEPS,
        patterns::STEPS,
        text::STEPS,
    ]
    .into_iter()
    .flatten()
}

pub struct Step {
    pub name: &'static str,
    /// What warnings call it.
    pub label: String,
    action: Action,
}

impl Argument<'_> {
    fn text(&self) -> Result<String, Mistake> {
        self.node.text().map(super::condition::composed)
    }

    fn texts(&self) -> Result<Vec<String>, Mistake> {
        let texts =
            self.node.items().iter().map(|node| Argument { node, files: self.files }.text());
        match texts.collect::<Result<Vec<_>, _>>()? {
            texts if texts.is_empty() || texts.iter().any(String::is_empty) => {
                Err(self.node.expected("some text"))
            }
            texts => Ok(texts),
        }
    }

    fn count(&self) -> Result<usize, Mistake> {
        match self.node.read::<u16>()? {
            0 => Err(self.node.place.mistake("expected a number from 1 up")),
            count => Ok(count.into()),
        }
    }

    fn is_absent(&self) -> bool {
        matches!(self.node.value, Value::Empty)
    }
}

impl Step {
    /// A list may hold lists, so that a YAML anchor can name a chain of steps.
    pub fn read_all(node: &Node, files: &dyn SiteFiles) -> Result<Vec<Self>, Mistake> {
        let mut steps = Vec::new();
        for item in node.items() {
            match &item.value {
                Value::List(_) => steps.extend(Self::read_all(item, files)?),
                Value::Text(name) => steps.push(Self::read(
                    name,
                    &Node { place: item.place.clone(), value: Value::Empty },
                    item,
                    files,
                )?),
                Value::Map(entries) if entries.len() == 1 => {
                    steps.push(Self::read(&entries[0].0, &entries[0].1, item, files)?)
                }
                _ => {
                    return Err(item
                        .place
                        .mistake("expected one step here")
                        .fix("write steps as in [trim_punctuation, {prefix: \"ISBN \"}]"));
                }
            }
        }
        Ok(steps)
    }

    fn read(name: &str, node: &Node, item: &Node, files: &dyn SiteFiles) -> Result<Self, Mistake> {
        let Some(kind) = kinds().find(|kind| names::same(kind.name, name)) else {
            return Err(
                Mistake::unknown("step", name, kinds().map(|kind| kind.name)).at(&item.place)
            );
        };
        let (name, argument) = (kind.name, Argument { node, files });
        let action = match kind.build {
            Build::Plain(run) if argument.is_absent() => action(run),
            Build::Plain(_) => Err(node
                .place
                .mistake(format!("the step {name} takes no value"))
                .fix("write its name alone")),
            Build::With(build) => build(&argument).map_err(|mistake| match mistake.fix {
                Some(_) => mistake.at(&node.place),
                None => mistake
                    .at(&node.place)
                    .fix(format!("write it as in {{{name}: {}}}", kind.example)),
            }),
        }?;
        let table = node.get("table").unwrap_or(node).text().ok().filter(|_| name == "lookup");
        Ok(Self {
            name,
            label: table.map_or(name.into(), |table| format!("{name} {table}")),
            action,
        })
    }

    pub fn apply<'v>(&self, value: &'v str, field: Option<Field>, out: &mut String) -> Made<'v> {
        (self.action)(value, field, out)
    }
}
