//! Steps that take a part of a value, or divide it.

use super::definition::{
    Action, Argument, StepDefinition, StepResult, action, several, with, written,
};
use crate::{
    model::Mistake,
    rules::{check::Check, paths::Positions},
};

pub const STEPS: &[StepDefinition] = &[
    with("positions", "35-37", |argument| {
        let positions = Positions::parse(argument.node.text()?).map_err(Mistake::new)?;
        action(move |value, _| StepResult::Part(positions.of(value)))
    }),
    with("first_characters", "20", |argument| {
        let count = argument.count()?;
        action(move |value, _| StepResult::Part(head(value, count)))
    }),
    with("last_characters", "10", |argument| {
        let count = argument.count()?;
        action(move |value, _| StepResult::Part(tail(value, count)))
    }),
    with("head_and_tail", "[20, 10]", |argument| {
        let (first, last): (u16, u16) = argument.node.read()?;
        action(move |value, out| {
            let head = head(value, first.into());
            written(out, [head, tail(&value[head.len()..], last.into())])
        })
    }),
    with("first_words", "3", |argument| {
        let count = argument.count()?;
        action(move |value, out| {
            written(out, value.split_whitespace().take(count).flat_map(|word| [" ", word]).skip(1))
        })
    }),
    with("before", "\" : \"", |argument| {
        let texts = argument.texts()?;
        action(move |value, _| {
            StepResult::Part(
                texts
                    .iter()
                    .fold(value, |value, text| value.find(text).map_or(value, |at| &value[..at]))
                    .trim_end(),
            )
        })
    }),
    with("before_last", "\"/\"", |argument| {
        let text = argument.text()?;
        action(move |value, _| {
            StepResult::Part(
                value.rsplit_once(&text).map_or(value, |(before, _)| before.trim_end()),
            )
        })
    }),
    with("after", "\")\"", |argument| {
        let text = argument.text()?;
        action(move |value, _| {
            StepResult::Part(value.split_once(&text).map_or("", |(_, after)| after.trim_start()))
        })
    }),
    with("after_last", "\"/\"", |argument| {
        let text = argument.text()?;
        action(move |value, _| {
            StepResult::Part(value.rsplit_once(&text).map_or("", |(_, after)| after.trim_start()))
        })
    }),
    with("split", "\";\"", |argument| {
        let texts = argument.texts()?;
        action(move |value, out| match &texts[..] {
            [text] => several(out, value.split(text)),
            _ => several(
                out,
                [texts
                    .iter()
                    .fold(value.to_owned(), |value, text| value.replace(text, "\u{1F}"))
                    .as_str()],
            ),
        })
    }),
    with("split_every", "3", |argument| {
        let count = argument.count()?;
        action(move |mut value, out| {
            let pieces = std::iter::from_fn(|| {
                let piece;
                (piece, value) = value.split_at(head(value, count).len());
                Some(piece).filter(|piece| !piece.is_empty())
            });
            several(out, pieces)
        })
    }),
    with("keep", "{starts_with: (OCoLC)}", |argument| keep_or_drop(argument, true)),
    with("drop", "[s.n., unknown]", |argument| keep_or_drop(argument, false)),
];

fn head(value: &str, count: usize) -> &str {
    Positions { first: 0, last: count.saturating_sub(1) }.of(if count == 0 { "" } else { value })
}

fn tail(value: &str, count: usize) -> &str {
    &value[value.char_indices().rev().take(count).last().map_or(value.len(), |(at, _)| at)..]
}

fn keep_or_drop(argument: &Argument, keeps: bool) -> Result<Action, Mistake> {
    let checks = Check::read_all(argument.node, argument.files)?;
    action(move |value, _| {
        StepResult::Part(if checks.iter().all(|check| check.passes(value)) == keeps {
            value
        } else {
            ""
        })
    })
}
