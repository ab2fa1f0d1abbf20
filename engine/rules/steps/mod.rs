//! Steps, which each turn one value into none, one or several.
//!
//! Each file lists its steps in a `STEPS` table, and [`kinds`] lists the files.

mod browse;
mod cataloguing;
mod dates;
mod definition;
mod identifiers;
mod lookup;
mod patterns;
mod substrings;
mod text;

pub use browse::{browse_call_number, browse_heading};
pub use cataloguing::trim_punctuation;
pub use definition::{StepDefinition, StepResult};

use self::definition::{Action, Argument, Build, action};
use crate::{
    model::{
        Mistake, SiteFiles, names,
        yaml::{Node, Value},
    },
    record::Field,
};

pub fn kinds() -> impl Iterator<Item = &'static StepDefinition> {
    [
        browse::STEPS,
        cataloguing::STEPS,
        substrings::STEPS,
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

    pub fn apply<'v>(
        &self,
        value: &'v str,
        field: Option<Field>,
        out: &mut String,
    ) -> StepResult<'v> {
        (self.action)(value, field, out)
    }
}
