//! Steps that use a mapping table.

use serde::Deserialize;

use super::definition::{Action, Argument, StepDefinition, StepResult, action, with};
use crate::{
    model::{
        Located, Mistake,
        yaml::{Node, Value},
    },
    rules::table::Table,
};

pub const STEPS: &[StepDefinition] = &[
    with("lookup", "languages", lookup),
    with("convert_characters", "{ä: ae, ö: oe}", |argument| {
        let table = Table::load(argument.node, None, None, argument.files)?;
        action(move |value, out| {
            for (at, c) in value.char_indices() {
                let own = &value[at..at + c.len_utf8()];
                out.push_str(table.get(own).unwrap_or(own));
            }
            StepResult::Written
        })
    }),
];

#[derive(Deserialize)]
struct Settings {
    table: Node,
    key: Option<Located<String>>,
    column: Option<Located<String>>,
    /// Takes the longest key that the value starts with.
    #[serde(default)]
    by_start: bool,
    /// What a value that is not in the table becomes.
    default: Option<String>,
    /// Lets such a value pass as it is.
    #[serde(default)]
    keep_others: bool,
}

fn lookup(argument: &Argument) -> Result<Action, Mistake> {
    let node = argument.node;
    let settings = match node.value {
        Value::Map(_) if node.get("table").is_some() => node.read()?,
        _ => Settings {
            table: node.clone(),
            key: None,
            column: None,
            by_start: false,
            default: None,
            keep_others: false,
        },
    };
    let Settings { table, key, column, by_start, default, keep_others } = settings;
    if default.is_some() && keep_others {
        return Err(Mistake::new(
            "`default` and `keep_others` both say what a missing value becomes",
        )
        .fix("keep one of the two"));
    }
    let table = Table::load(&table, key.as_ref(), column.as_ref(), argument.files)?;
    if table.has_no_values() && default.is_none() && !keep_others {
        return Err(Mistake::new("this table gives no values")
            .fix("put codes in its first column and their values in the second"));
    }
    action(move |value, out| {
        let found = if by_start { table.by_start(value) } else { table.get(value) };
        match found.or(default.as_deref()) {
            Some(values) => {
                out.push_str(values);
                StepResult::Several
            }
            None if keep_others => StepResult::Part(value),
            None => StepResult::Rejected("not in the table"),
        }
    })
}
