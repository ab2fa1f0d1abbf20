//! Paths into XML, JSON and HTML: `titleInfo/title`, `name[@type=personal]`, `//meta/@content`.

use crate::record::{Content, Element};

pub struct TreePath {
    /// Starts at the record even inside `for_each` or `where`.
    pub from_record: bool,
    levels: Vec<Level>,
    pub attribute: Option<String>,
}

struct Level {
    /// `None` for `*`.
    name: Option<String>,
    any_depth: bool,
    /// Attributes that must be there, with this value if one is given.
    attributes: Vec<(String, Option<String>)>,
}

/// Namespace prefixes differ from file to file, so they are not compared.
fn local(name: &str) -> Result<String, &'static str> {
    let name = name.trim();
    if name.is_empty() || name == ".." || name.contains(['$', '(', ')', '[', ']', '=', '|']) {
        return Err("write element names between slashes, as in titleInfo/title or name/@type");
    }
    Ok(name.to_owned())
}

impl TreePath {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let from_record = text.starts_with('/');
        let mut path = Self { from_record, levels: Vec::new(), attribute: None };
        let mut in_brackets = false;
        let pieces = text.strip_prefix('/').unwrap_or(text).split(|c| {
            in_brackets = (in_brackets || c == '[') && c != ']';
            c == '/' && !in_brackets
        });
        let mut any_depth = false;
        for piece in pieces {
            match piece.trim() {
                _ if path.attribute.is_some() => return Err("an attribute must come last"),
                "" => any_depth = true,
                "." => {}
                piece => match piece.strip_prefix('@') {
                    Some(name) => path.attribute = Some(local(name)?),
                    None => path.levels.push(Level::parse(piece, std::mem::take(&mut any_depth))?),
                },
            }
        }
        if any_depth { Err("an element's name must follow the slash") } else { Ok(path) }
    }

    /// Visits the elements that the path leads to, in the record's order.
    pub fn visit<'a>(&self, start: &'a Element, visit: &mut dyn FnMut(&'a Element)) {
        descend(&self.levels, start, visit);
    }
}

fn descend<'a>(levels: &[Level], element: &'a Element, visit: &mut dyn FnMut(&'a Element)) {
    let Some((level, deeper)) = levels.split_first() else {
        return visit(element);
    };
    for child in element.children() {
        if level.fits(child) {
            descend(deeper, child, visit);
        } else if level.any_depth {
            descend(levels, child, visit);
        }
    }
}

impl Level {
    fn parse(text: &str, any_depth: bool) -> Result<Self, &'static str> {
        let mut pieces = text.split('[');
        let name = local(pieces.next().unwrap_or_default())?;
        let attribute = |piece: &str| {
            let test = piece.strip_suffix(']').and_then(|test| test.trim().strip_prefix('@'));
            let test = test.ok_or("only an attribute goes in brackets, as in name[@type=personal]; use `where` or `take` for the rest")?;
            Ok(match test.split_once('=') {
                Some((name, value)) => {
                    (local(name)?, Some(value.trim().trim_matches(['"', '\'']).into()))
                }
                None => (local(test)?, None),
            })
        };
        let attributes = pieces.map(attribute).collect::<Result<_, &str>>()?;
        Ok(Self { name: (name != "*").then_some(name), any_depth, attributes })
    }

    fn fits(&self, element: &Element) -> bool {
        let is_named = |name: &String| {
            let unprefixed = name.rsplit(':').next().unwrap_or(name);
            element.name.eq_ignore_ascii_case(unprefixed) || element.name == *name
        };
        self.name.as_ref().is_none_or(is_named)
            && self.attributes.iter().all(|(name, wanted)| {
                let is_wanted =
                    |found: &str| wanted.as_ref().is_none_or(|w| w.eq_ignore_ascii_case(found));
                element.attribute(name).is_some_and(is_wanted)
            })
    }
}

/// Appends an element's text with single spaces. Children with no text between them are joined.
pub fn element_text(element: &Element, join: &str, text: &mut String) {
    let is_text = |content: &Content| matches!(content, Content::Text(t) if !t.trim().is_empty());
    if !element.content.iter().any(is_text) {
        return element.children().for_each(|child| element_text(child, join, text));
    }
    let mut whole = String::new();
    element.write_text(&mut whole);
    for (position, word) in whole.split_ascii_whitespace().enumerate() {
        if !text.is_empty() {
            text.push_str(if position == 0 { join } else { " " });
        }
        text.push_str(word);
    }
}
