//! Steps that search with a regular expression.

use regex::{Captures, Regex};
use serde::Deserialize;

use super::definition::{
    Action, Argument, StepDefinition, StepResult, action, several, with, written,
};
use crate::{
    model::{Located, Mistake, yaml::Node},
    rules::{check::pattern, text::composed},
};

pub const STEPS: &[StepDefinition] = &[
    with("replace", "{pattern: '^http:', with: 'https:'}", replace),
    with("extract", r"'\d{4}'", |argument| {
        let pattern = pattern(argument.node)?;
        action(move |value, _| match pattern.captures_len() {
            1 => StepResult::Part(pattern.find(value).map_or("", |found| found.as_str())),
            _ => StepResult::Part(pattern.captures(value).map_or("", wanted)),
        })
    }),
    with("extract_all", r"'\d{4}'", |argument| {
        let pattern = pattern(argument.node)?;
        action(move |value, out| several(out, pattern.captures_iter(value).map(wanted)))
    }),
    with("split_pattern", "'[;,]'", |argument| {
        let pattern = pattern(argument.node)?;
        action(move |value, out| several(out, pattern.split(value)))
    }),
];

/// The first group that took part in the match, or else all of it.
fn wanted(found: Captures<'_>) -> &str {
    found.iter().skip(1).flatten().next().or(found.get(0)).map_or("", |group| group.as_str())
}

fn replace(argument: &Argument) -> Result<Action, Mistake> {
    #[derive(Deserialize)]
    struct Settings {
        text: Option<String>,
        pattern: Option<Node>,
        with: Located<String>,
    }
    let Settings { text, pattern: written_pattern, with } = argument.node.read()?;
    match (text.as_deref().map(composed), written_pattern) {
        (Some(text), None) if !text.is_empty() => action(move |value, out| {
            if value.contains(&text) {
                written(out, [value.replace(&text, &with).as_str()])
            } else {
                StepResult::Part(value)
            }
        }),
        (None, Some(node)) => {
            let pattern = pattern(&node)?;
            let replacement = replacement(&with, &pattern)?;
            action(move |value, out| {
                written(out, [pattern.replace_all(value, &replacement).as_ref()])
            })
        }
        _ => Err(Mistake::new("`replace` needs either `text` or `pattern`")),
    }
}

/// `$1` and `\1` are groups, even before a letter. Any other `$` is itself, as in `$$U`.
fn replacement(with: &Located<String>, pattern: &Regex) -> Result<String, Mistake> {
    let mut template = String::new();
    let mut rest = with.chars().peekable();
    while let Some(c) = rest.next() {
        match (c, rest.peek().and_then(|next| next.to_digit(10))) {
            ('$' | '\\', Some(group)) if (group as usize) < pattern.captures_len() => {
                template.push_str(&format!("${{{group}}}"));
                rest.next();
            }
            ('$' | '\\', Some(group)) => {
                return Err(with
                    .place
                    .mistake(format!("the pattern has no group {group}"))
                    .fix("put that part of the pattern in parentheses"));
            }
            ('$', None) if rest.peek() == Some(&'{') => {
                return Err(with
                    .place
                    .mistake("refer to a group by its number")
                    .fix("write $1 for the first"));
            }
            ('$', None) => {
                template.push_str(if rest.next_if_eq(&'$').is_some() { "$$$$" } else { "$$" });
            }
            _ => template.push(c),
        }
    }
    Ok(template)
}
