//! Steps that use a mapping table.

use serde::Deserialize;

use super::definition::{Action, Argument, StepDefinition, StepResult, action, several, with};
use crate::{
    model::{
        Located, Mistake,
        yaml::{Node, Value},
    },
    record::Field,
    rules::{table::Table, text::write_part},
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
    with("label_by_tag", "{500: Note}", |argument| {
        let table = Table::load(argument.node, None, None, argument.files)?;
        Ok(Box::new(move |value, field, out| {
            if let Some(label) = field.and_then(|field| label_of(field, &table)) {
                write_part(out, 'C', label);
                write_part(out, 'V', value);
            }
            StepResult::Written
        }))
    }),
    with("split_codes", "languages", |argument| {
        let table = Table::load(argument.node, None, None, argument.files)?;
        action(move |value, out| {
            let codes = || (0..value.len()).step_by(3).map(|at| value.get(at..at + 3));
            match codes().all(|code| code.is_some_and(|code| table.get(code).is_some())) {
                true => several(out, codes().flatten()),
                false => StepResult::Rejected("not in the table"),
            }
        })
    }),
];

/// A key with an indicator, as in `561 0_` or `700 _2`, counts before the tag alone. An empty
/// label hides the field.
fn label_of<'t>(field: Field, table: &'t Table) -> Option<&'t str> {
    let ([a, b, c], [first, second]) = (field.tag.bytes(), field.indicators.unwrap_or(*b"  "));
    let with = |first: u8, second: u8| {
        let is_given = first.is_ascii_digit() || second.is_ascii_digit();
        is_given.then(|| table.get(str::from_utf8(&[a, b, c, b' ', first, second]).ok()?))?
    };
    let label = with(first, b'_').or_else(|| with(b'_', second));
    label.or_else(|| table.get(field.tag.as_str())).filter(|label| !label.is_empty())
}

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
    if table.has_no_values() && table.fallbacks.is_empty() && default.is_none() && !keep_others {
        return Err(Mistake::new("this table gives no values")
            .fix("put codes in its first column and their values in the second"));
    }
    // What the rule says of a missing value counts before what the table's file does.
    let (default, keep_others) = match (default, keep_others) {
        (None, false) => (table.fallbacks.default.clone(), table.fallbacks.keep_others),
        own => own,
    };
    action(move |value, out| {
        let found = if by_start { table.by_start(value) } else { table.get(value) };
        if found.is_none() && table.fallbacks.write_matches(value, out) {
            return StepResult::Several;
        }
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
