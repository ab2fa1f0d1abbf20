//! Builds the tree from the YAML parser's events.

use std::sync::Arc;

use foldhash::HashMap;
use saphyr_parser::{Event, Marker, Parser, ScalarStyle, ScanError, StrInput};

use super::{Entry, Node, Value};
use crate::model::{Located, Mistake, PASSWORD_KEYS, Place, names};

const MAX_DEPTH: usize = 64;
/// Aliases count each time that they are used, so a small file can't unfold into a huge one.
const MAX_VALUES: usize = 2_000_000;

const SETTINGS_WITH_A_LOGIN: [&str; 5] =
    ["harvest", "mail", "partner_reports", "run_files", "tokens"];

impl Node {
    pub fn parse(file: impl Into<Arc<str>>, bytes: &[u8]) -> Result<Self, Mistake> {
        let file = file.into();
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains('\u{FFFD}')).unwrap_or(0) + 1;
            let place = Place { file, line, column: 1 };
            return Err(place.mistake("this line is not UTF-8").fix("save the file as UTF-8"));
        }
        let mut tree = Tree {
            parser: Parser::new_from_str(&text),
            text: &text,
            file,
            anchors: HashMap::default(),
            values: 0,
            deepest: 0,
            keys: Vec::new(),
        };
        tree.document()
    }
}

struct Anchor {
    node: Node,
    values: usize,
    height: usize,
}

struct Tree<'a> {
    parser: Parser<'a, StrInput<'a>>,
    text: &'a str,
    file: Arc<str>,
    anchors: HashMap<usize, Anchor>,
    values: usize,
    deepest: usize,
    /// The keys that lead to the value being read.
    keys: Vec<Arc<str>>,
}

impl<'a> Tree<'a> {
    fn document(&mut self) -> Result<Node, Mistake> {
        let place = Place { file: self.file.clone(), line: 1, column: 1 };
        let mut root = Node { place, value: Value::Empty };
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(root),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, place) => {
                    let node = self.node(event, place, 0)?;
                    match (&root.value, &node.value) {
                        (_, Value::Empty) => {}
                        (Value::Empty, _) => root = node,
                        _ => {
                            let mistake = node.place.mistake("a second document starts here");
                            return Err(mistake.fix("remove the --- above it, or use two files"));
                        }
                    }
                }
            }
        }
    }

    fn next(&mut self) -> Result<(Event<'a>, Place), Mistake> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.place(span.start))),
            Some(Err(error)) => Err(self.explain(&error)),
            None => Err(Place::whole(self.file.clone()).mistake("the file ends too early")),
        }
    }

    fn place(&self, marker: Marker) -> Place {
        Place { file: self.file.clone(), line: marker.line(), column: marker.col() + 1 }
    }

    fn node(&mut self, event: Event<'a>, place: Place, depth: usize) -> Result<Node, Mistake> {
        let (values_before, deepest_before) = (self.values, self.deepest);
        self.deepest = 0;
        self.spend(1, depth, &place)?;
        let (value, anchor) = match event {
            // YAML reads `!a b` as a tag, and would drop the first word without a sign.
            Event::Scalar(_, _, _, Some(tag)) if !tag.is_yaml_core_schema() => {
                return Err(place.mistake("a value starts with !").fix("put it in quotes"));
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, _)
                if text.is_empty() || text == "~" =>
            {
                (Value::Empty, anchor)
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) if is_in_curly_quotes(&text) => {
                let mistake = place.mistake("a value is in curly quotes, as word processors type");
                return Err(mistake.fix("use straight ones, or put those around it to keep these"));
            }
            // As a key, or as the end of the value above, it would be quoted in messages.
            Event::Scalar(text, ScalarStyle::Plain, ..) if self.hides_password(&text) => {
                let mistake = place.mistake("a password here or just below is not read as one");
                return Err(mistake.fix("put a space after its colon, and check its indentation"));
            }
            Event::Scalar(text, _, anchor, _) => (Value::Text(text.as_ref().into()), anchor),
            Event::SequenceStart(anchor, _) => (self.list(depth)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth)?, anchor),
            Event::Alias(anchor) => {
                let Some(Anchor { node, values, height }) = self.anchors.get(&anchor) else {
                    return Err(place.mistake("an alias is used inside its own anchor"));
                };
                let value = node.value.clone();
                self.spend(*values, depth + height, &place)?;
                (value, 0)
            }
            _ => return Err(place.mistake("a value is missing")),
        };
        let node = Node { place, value };
        if anchor != 0 {
            let (values, height) = (self.values - values_before, self.deepest - depth);
            self.anchors.insert(anchor, Anchor { node: node.clone(), values, height });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn spend(&mut self, values: usize, depth: usize, place: &Place) -> Result<(), Mistake> {
        self.values += values;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            return Err(place.mistake(format!("values are nested over {MAX_DEPTH} deep")));
        }
        if self.values > MAX_VALUES {
            return Err(place.mistake(format!("the file holds over {MAX_VALUES} values")));
        }
        Ok(())
    }

    fn list(&mut self, depth: usize) -> Result<Value, Mistake> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd, _) => return Ok(Value::List(items.into())),
                (event, place) => items.push(self.node(event, place, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value, Mistake> {
        let mut entries: Vec<Entry> = Vec::new();
        let mut merged: Vec<Entry> = Vec::new();
        let mut lines: HashMap<Arc<str>, usize> = HashMap::default();
        loop {
            let key = match self.next()? {
                (Event::MappingEnd, _) => break,
                (event, place) => self.node(event, place, depth + 1)?,
            };
            let Value::Text(name) = key.value else {
                return Err(key.expected("a key"));
            };
            let (event, place) = self.next()?;
            self.keys.push(name.clone());
            let mut node = self.node(event, place, depth + 1)?;
            self.keys.pop();
            if matches!(node.value, Value::Empty) {
                node.place = key.place.clone();
                if !entries.is_empty() && self.has_no_colon(&name, &key.place) {
                    let mistake = key.place.mistake("a comma ends the value before these words");
                    return Err(
                        mistake.fix("put a value with a comma in quotes, and a list in […]")
                    );
                }
            }
            if &*name == "<<" {
                for map in node.items() {
                    merged.extend_from_slice(map.entries()?);
                }
            } else if let Some(line) = lines.insert(name.clone(), key.place.line) {
                let mistake = key.place.mistake(format!("{name:?} is already set on line {line}"));
                return Err(mistake.fix("keep one of the two"));
            } else {
                entries.push((Located { value: name, place: key.place }, node));
            }
        }
        merged.retain(|(key, _)| lines.insert(key.value.clone(), 0).is_none());
        entries.append(&mut merged);
        Ok(Value::Map(entries.into()))
    }

    /// As in `password:Hunter2`, among settings that have a password. Elsewhere, or as the start of
    /// a value, such a word is ordinary text.
    fn hides_password(&self, text: &str) -> bool {
        let has_login = |key: &str| names::find(key, &SETTINGS_WITH_A_LOGIN).is_some();
        let first_word = match &self.keys[..] {
            [.., own] if has_login(own) => 0,
            [.., outer, own] if has_login(outer) && !names::same(own, "query") => 1,
            _ => return false,
        };
        text.split_whitespace().skip(first_word).any(is_unspaced_password)
    }

    /// YAML reads `{name: Reed, Alma}` as two keys, and would cut the name short without a sign.
    fn has_no_colon(&self, key: &str, place: &Place) -> bool {
        let line = self.text.lines().nth(place.line.saturating_sub(1)).unwrap_or("");
        let rest = String::from_iter(line.chars().skip(place.column - 1));
        // With a colon in it, the key lacks only the space after that.
        !key.contains(':')
            && rest.strip_prefix(key).is_some_and(|rest| rest.trim_start().starts_with([',', '}']))
    }

    /// Turns the parser's complaint into what a person most likely has to change.
    fn explain(&self, error: &ScanError) -> Mistake {
        let place = self.place(*error.marker());
        let line = self.text.lines().nth(place.line.saturating_sub(1)).unwrap_or("");
        let content = line.trim_start();
        let indent = &line[..line.len() - content.len()];
        let value = content.split_once(": ").map_or(content, |(_, value)| value);
        let value = value.trim_start_matches(['-', ' ', '[']);
        let info = error.info();
        let fix = if indent.contains('\t') {
            "indent with spaces, not tabs"
        } else if self.text.lines().take(place.line).any(|line| line.starts_with("```")) {
            "remove the lines of ``` around the settings"
        } else if self
            .text
            .lines()
            .take(place.line)
            .any(|line| line.contains(":\u{A0}") || line.starts_with('\u{A0}'))
        {
            "this line or one above has a no-break space, as pasted text often does; type a plain one"
        } else if self.text.lines().take(place.line).any(has_bare_number_sign) {
            "# starts a comment, so put it in quotes, as in {ind1: \"#\"}"
        } else if info.contains("anchor") || info.contains("alias") {
            "put a value that starts with * or & in quotes, as in \"*.gz\""
        } else if info.contains("escape") {
            "put a value with backslashes in single quotes"
        } else if value.starts_with(['*', '&', '%', '@', '`', '!', '|', '>']) {
            "put a value that starts with a sign in quotes"
        } else if info.contains("mapping values") && (value.contains(": ") || value.ends_with(':'))
        {
            "put a value that contains a colon in quotes, as in \"Atlas : maps\""
        } else if info.contains("flow") && line.chars().nth(place.column - 1) == Some(':') {
            "put a value that contains a colon in quotes, and a comma between settings"
        } else if info.contains("quoted") || info.contains("flow") {
            "check that each quote and bracket is closed, here and above"
        } else {
            "check the indentation, and the colon and space after each key, here and just above"
        };
        place.mistake(format!("this is not valid YAML ({info})")).fix(fix)
    }
}

fn is_unspaced_password(word: &str) -> bool {
    word.split_once(':').is_some_and(|(key, value)| {
        let is_secret = names::find(key, &PASSWORD_KEYS).is_some() || names::same(key, "secret");
        !value.is_empty() && key.starts_with(char::is_alphabetic) && is_secret
    })
}

fn is_in_curly_quotes(text: &str) -> bool {
    [('“', '”'), ('„', '“'), ('‘', '’')].into_iter().any(|(open, close)| {
        let inner = text.strip_prefix(open).and_then(|text| text.strip_suffix(close));
        inner.is_some_and(|inner| !inner.contains([open, close]))
    })
}

/// As in `{ind1: #}`, where a cataloguer means a blank.
fn has_bare_number_sign(line: &str) -> bool {
    [" #}", " #]", " #,"].iter().any(|ending| line.contains(ending))
}
