//! Steps that change letters, or add and remove text.

use serde::Deserialize;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::definition::{StepDefinition, StepResult, action, plain, with, written};
use crate::{record::fold::fold_into, rules::text::write_part};

pub const STEPS: &[StepDefinition] = &[
    plain("lowercase", |value, out| {
        if !value.is_ascii() {
            return written(out, [value.to_lowercase().as_str()]);
        }
        out.push_str(value);
        out.make_ascii_lowercase();
        StepResult::Written
    }),
    plain("uppercase", |value, out| written(out, [value.to_uppercase().as_str()])),
    plain("capitalize", |value, out| {
        capitalize(value, out);
        StepResult::Written
    }),
    plain("capitalize_words", |value, out| {
        value.split_inclusive(' ').for_each(|word| capitalize(word, out));
        StepResult::Written
    }),
    plain("fold", |value, out| {
        fold_into(value, out);
        StepResult::Written
    }),
    plain("remove_accents", |value, out| {
        out.extend(
            value
                .nfd()
                .filter(|c| {
                    !(is_combining_mark(*c)
                        && matches!(c, '\u{300}'..='\u{36F}' | '\u{FE20}'..='\u{FE2F}'))
                })
                .nfc(),
        );
        StepResult::Written
    }),
    plain("trim", single_spaced),
    plain("remove_spaces", |value, out| written(out, value.split_whitespace())),
    plain("remove_html", remove_html),
    plain("url_encode", |value, out| {
        // A space as %20 is right in a URL's path as well as in its query.
        written(
            out,
            url::form_urlencoded::byte_serialize(value.as_bytes())
                .map(|piece| if piece == "+" { "%20" } else { piece }),
        )
    }),
    with("prefix", "\"ISBN \"", |argument| {
        let text = argument.text()?;
        action(move |value, out| written(out, [&text, value]))
    }),
    with("suffix", "\" (online)\"", |argument| {
        let text = argument.text()?;
        action(move |value, out| written(out, [value, &text]))
    }),
    with("constant", "Online", |argument| {
        let text = argument.text()?;
        action(move |_, out| written(out, [text.as_str()]))
    }),
    with("label", "ISBN", |argument| {
        let text = argument.text()?;
        action(move |value, out| {
            write_part(out, 'C', &text);
            write_part(out, 'V', value);
            StepResult::Written
        })
    }),
    with("trim_start", "\"[(\"", |argument| {
        let set: Vec<char> = argument.text()?.chars().collect();
        action(move |value, _| StepResult::Part(value.trim_start_matches(&set[..])))
    }),
    with("trim_end", "\" .,\"", |argument| {
        let set: Vec<char> = argument.text()?.chars().collect();
        action(move |value, _| StepResult::Part(value.trim_end_matches(&set[..])))
    }),
    with("remove_prefix", "[\"The \", \"A \"]", |argument| {
        let texts = argument.texts()?;
        action(move |value, _| {
            let rest = |text: &String| {
                value
                    .split_at_checked(text.len())
                    .filter(|(start, _)| start.eq_ignore_ascii_case(text))
            };
            StepResult::Part(texts.iter().find_map(rest).map_or(value, |(_, rest)| rest))
        })
    }),
    with("remove_suffix", "\" (Firm)\"", |argument| {
        let texts = argument.texts()?;
        action(move |value, _| {
            let rest = |text: &String| {
                value
                    .split_at_checked(value.len().checked_sub(text.len())?)
                    .filter(|(_, end)| end.eq_ignore_ascii_case(text))
            };
            StepResult::Part(texts.iter().find_map(rest).map_or(value, |(rest, _)| rest))
        })
    }),
    with("delete_characters", "\"[]\"", |argument| {
        let set: Vec<char> = argument.text()?.chars().collect();
        action(move |value, out| written(out, value.split(&set[..])))
    }),
    with("replace_characters", "{characters: \"u?\", with: \"0\"}", |argument| {
        #[derive(Deserialize)]
        struct Settings {
            characters: String,
            with: String,
        }
        let settings: Settings = argument.node.read()?;
        let set: Vec<char> = settings.characters.chars().collect();
        action(move |value, out| written(out, [value.replace(&set[..], &settings.with).as_str()]))
    }),
    with("remove_punctuation", "\"&+\"", |argument| {
        let kept = if argument.is_absent() { String::new() } else { argument.text()? };
        action(move |value, out| {
            let is_punctuation =
                |c: char| !c.is_alphanumeric() && !is_combining_mark(c) && !kept.contains(c);
            single_spaced(&value.replace(is_punctuation, " "), out)
        })
    }),
];

fn capitalize(text: &str, out: &mut String) {
    let mut letters = text.chars();
    out.extend(letters.next().into_iter().flat_map(char::to_uppercase));
    out.push_str(letters.as_str());
}

fn single_spaced<'v>(value: &str, out: &mut String) -> StepResult<'v> {
    written(out, value.split_whitespace().flat_map(|word| [" ", word]).skip(1))
}

fn remove_html<'v>(value: &'v str, out: &mut String) -> StepResult<'v> {
    const BREAKS: [&[u8]; 10] =
        [b"p", b"br", b"div", b"li", b"td", b"th", b"h1", b"h2", b"h3", b"h4"];
    if !value.contains(['<', '&']) {
        return StepResult::Part(value);
    }
    let mut text = String::new();
    for token in html5gum::Tokenizer::new(value).flatten() {
        match token {
            html5gum::Token::String(piece) => text.push_str(&String::from_utf8_lossy(&piece)),
            html5gum::Token::StartTag(tag) if BREAKS.contains(&tag.name.as_slice()) => {
                text.push(' ')
            }
            html5gum::Token::EndTag(tag) if BREAKS.contains(&tag.name.as_slice()) => text.push(' '),
            // A lone `<`, as in "p<q", would swallow the rest of a text that is not HTML at all.
            html5gum::Token::Error(error) if *error == html5gum::Error::EofInTag => {
                return StepResult::Part(value);
            }
            _ => {}
        }
    }
    single_spaced(&text, out)
}
