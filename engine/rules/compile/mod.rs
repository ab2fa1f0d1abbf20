//! Checks rules as they are written, and turns them into blocks.

mod conditions;
mod paths;

use super::{
    block::{Block, Body, JoinOptions, Selection, Take},
    paths::{Path, TagSet, read_codes},
    reads::Reads,
    rule_settings::RuleSettings,
    steps::{self, Step},
};
use crate::model::{
    Located, Mistake, Place, SiteFiles, names,
    yaml::{Node, Value},
};

/// The PNX fields that a rule may read.
#[derive(Clone, Copy)]
pub enum ReadableFields<'a> {
    /// None, because the rule runs before mapping, as `record_id` does.
    None,
    /// The other fields of its own rule set, sorted.
    InProgress(&'a [String]),
    /// Those of a finished record: the ones named, or any.
    Finished(Option<&'a [String]>),
}

pub struct Compiler<'a> {
    reads: Reads,
    fields: ReadableFields<'a>,
    pub files: &'a dyn SiteFiles,
    /// Whether the rule is inside `where` or `for_each`, and so has a current field, element or
    /// row.
    pub within: bool,
    /// What the rules compiled so far read.
    pub tags: TagSet,
    pub columns: Vec<String>,
    /// The columns that a site's own rules name, unless they say `warn: false`.
    pub expected_columns: Vec<String>,
    pub fields_read: Vec<usize>,
}

impl<'a> Compiler<'a> {
    pub fn new(reads: Reads, fields: ReadableFields<'a>, files: &'a dyn SiteFiles) -> Self {
        Self {
            reads,
            fields,
            files,
            within: false,
            tags: TagSet::default(),
            columns: Vec::new(),
            expected_columns: Vec::new(),
            fields_read: Vec::new(),
        }
    }

    pub fn rule(&mut self, node: &Node) -> Result<Block, Mistake> {
        let block = self.block(node)?;
        match block.joined_by {
            Some(_) => Err(node
                .place
                .mistake("`joined_by` belongs to a rule within `merge`")
                .fix("use `join` for subfields")),
            None => Ok(block),
        }
    }

    fn block(&mut self, node: &Node) -> Result<Block, Mistake> {
        let settings = match &node.value {
            Value::Empty | Value::List(_) => {
                return Ok(Block::new(&node.place, Body::AllOf(self.rules(node)?)));
            }
            Value::Text(_) => RuleSettings { from: Some(node.clone()), ..RuleSettings::default() },
            Value::Map(_) => node.read().map_err(|mistake| misplaced_step(node, mistake))?,
        };
        let expected_before = self.expected_columns.len();
        check_keys(&settings, &node.place)?;
        let when = settings.when.as_ref().map(|when| self.condition(when)).transpose()?;
        let for_each =
            settings.for_each.as_ref().map(|paths| self.selection(paths, &settings)).transpose()?;
        let within = self.within || for_each.is_some();
        let body = self.scoped(within, |compiler| compiler.body(&settings))?;
        if settings.warn == Some(false) {
            self.expected_columns.truncate(expected_before);
        }
        Ok(Block {
            tag_filter: for_each.as_ref().map_or(body.tag_filter(), Selection::tag_filter),
            place: node.place.clone(),
            when: when.map(Box::new),
            for_each: for_each.map(Box::new),
            body,
            steps: self.steps(settings.then.as_ref())?,
            take: settings.take.as_ref().map(take).transpose()?,
            joined_by: settings.joined_by.map(|text| text.value),
            warns: settings.warn.unwrap_or(true),
            written: Some(Box::new(node.clone())),
        })
    }

    pub fn scoped<T>(&mut self, within: bool, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.within, within);
        let compiled = compile(self);
        self.within = outer;
        compiled
    }

    pub fn steps(&self, node: Option<&Node>) -> Result<Vec<Step>, Mistake> {
        node.map_or(Ok(Vec::new()), |node| Step::read_all(node, self.files))
    }

    fn rules(&mut self, node: &Node) -> Result<Vec<Block>, Mistake> {
        node.items().iter().map(|item| self.rule(item)).collect()
    }

    fn body(&mut self, settings: &RuleSettings) -> Result<Body, Mistake> {
        if let Some(from) = &settings.from {
            let selection = match settings.for_each {
                Some(_) => Selection { paths: self.paths(from, None)?, filter: None },
                None => self.selection(from, settings)?,
            };
            Ok(Body::Read(selection, Box::new(self.join_options(settings)?)))
        } else if let Some(rules) = &settings.all_of {
            self.rules(rules).map(Body::AllOf)
        } else if let Some(rules) = &settings.first_of {
            self.rules(rules).map(Body::FirstOf)
        } else if let Some(rules) = &settings.merge {
            let blocks =
                rules.items().iter().map(|item| self.block(item)).collect::<Result<_, _>>()?;
            Ok(Body::Merge(blocks, settings.join.as_ref().map_or(Ok(" "), Node::text)?.into()))
        } else if let Some(parts) = &settings.parts {
            let parts = parts
                .entries()?
                .iter()
                .map(|(code, rule)| Ok((part_code(code)?, self.rule(rule)?)));
            parts.collect::<Result<_, _>>().map(Body::Parts)
        } else {
            Ok(Body::Value(settings.value.clone().unwrap_or_default()))
        }
    }

    fn selection(&mut self, node: &Node, settings: &RuleSettings) -> Result<Selection, Mistake> {
        let is_rows = self.reads == Reads::Table
            && settings.for_each.is_some()
            && matches!(node.text(), Ok("row" | "rows"));
        let script = settings.original_script.as_ref().map(|script| script.value);
        let paths = if is_rows { vec![Path::Rows] } else { self.paths(node, script)? };
        let is_outside_record =
            |path: &Path| matches!(path, Path::SetField(_) | Path::Pnx(_) | Path::Metadata(_));
        if (settings.filter.is_some() || settings.for_each.is_some())
            && paths.iter().any(is_outside_record)
        {
            let mistake =
                node.place.mistake("`where` and `for_each` need a path into the source record");
            return Err(mistake.fix("use `when`, or the steps `keep` and `drop`"));
        }
        let filter = settings
            .filter
            .as_ref()
            .map(|filter| self.scoped(true, |compiler| compiler.condition(filter)));
        Ok(Selection { paths, filter: filter.transpose()?.map(Box::new) })
    }

    fn join_options(&self, settings: &RuleSettings) -> Result<JoinOptions, Mistake> {
        let codes = |text: &str, place: &Place| {
            read_codes(text)
                .map_err(|fix| place.mistake(format!("{text:?} names no subfields")).fix(fix))
        };
        let optional = |text: &Option<Located<String>>| {
            text.as_ref().map_or(Ok(0), |text| codes(text, &text.place))
        };
        let by_code = |node: &Node| -> Result<Vec<_>, Mistake> {
            node.entries()?
                .iter()
                .map(|(key, text)| Ok((codes(key, &key.place)?, text.text()?.into())))
                .collect()
        };
        let mut join_options = JoinOptions {
            punctuate: settings.punctuate.as_ref().map_or(Ok(Vec::new()), by_code)?,
            punctuation_of: optional(&settings.punctuation_of)?,
            except: optional(&settings.except)?,
            start_at: optional(&settings.start_at)?,
            stop_at: optional(&settings.stop_at)?,
            separately: settings.separately.as_ref().map(|separately| separately.value),
            each: self.steps(settings.each.as_ref())?,
            ..JoinOptions::default()
        };
        match &settings.join {
            Some(node @ Node { value: Value::Map(_), .. }) => join_options.by_code = by_code(node)?,
            Some(text) => join_options.join = Some(text.text()?.into()),
            None => {}
        }
        let for_marc = subfield_keys(settings)
            .into_iter()
            .filter(|_| !self.reads.has_subfields())
            .chain([("original_script", settings.original_script.is_some())]);
        match (for_marc.filter(|(_, is_set)| *is_set).map(|(key, _)| key).next(), &settings.from) {
            (Some(key), Some(from)) if !self.reads.is_marc() => Err(from
                .place
                .mistake(format!("`{key}` is for MARC, but this set reads {}", self.reads))),
            _ => Ok(join_options),
        }
    }
}

fn subfield_keys(settings: &RuleSettings) -> [(&'static str, bool); 7] {
    [
        ("except", settings.except.is_some()),
        ("start_at", settings.start_at.is_some()),
        ("stop_at", settings.stop_at.is_some()),
        ("separately", settings.separately.is_some()),
        ("punctuate", settings.punctuate.is_some()),
        ("punctuation_of", settings.punctuation_of.is_some()),
        ("each", settings.each.is_some()),
    ]
}

/// Rejects keys that would have no effect, since the author must have expected one.
fn check_keys(settings: &RuleSettings, place: &Place) -> Result<(), Mistake> {
    let bodies = [
        ("from", settings.from.is_some()),
        ("value", settings.value.is_some()),
        ("all_of", settings.all_of.is_some()),
        ("first_of", settings.first_of.is_some()),
        ("merge", settings.merge.is_some()),
        ("parts", settings.parts.is_some()),
    ];
    let set = |keys: &[(&'static str, bool)]| -> Vec<&str> {
        keys.iter().filter(|(_, is_set)| *is_set).map(|(key, _)| *key).collect()
    };
    let body = match set(&bodies)[..] {
        [body] => body,
        [] => {
            return Err(place
                .mistake("this rule has no source of values")
                .fix("add one of from, value, all_of, first_of, merge and parts"));
        }
        [one, other, ..] => {
            return Err(place
                .mistake(format!("this rule has both `{one}` and `{other}`"))
                .fix("make them two rules in a list"));
        }
    };
    if body == "from" {
        return Ok(());
    }
    let selects = settings.for_each.is_some();
    let others = [
        ("where", settings.filter.is_some() && !selects),
        ("original_script", settings.original_script.is_some() && !selects),
        ("join", settings.join.is_some() && body != "merge"),
    ];
    match set(&others).into_iter().chain(set(&subfield_keys(settings))).next() {
        Some("where") => Err(place
            .mistake("`where` needs `from` or `for_each`")
            .fix("use `when` to test the record")),
        Some(key) => Err(place
            .mistake(format!("`{key}` has no effect beside `{body}`"))
            .fix("move it to a rule that has `from`")),
        None => Ok(()),
    }
}

fn take(text: &Located<String>) -> Result<Take, Mistake> {
    match (text.trim().to_lowercase().as_str(), text.trim().parse()) {
        ("first", _) => Ok(Take::First(1)),
        ("last", _) => Ok(Take::Last),
        (_, Ok(count @ 1..)) => Ok(Take::First(count)),
        _ => Err(text
            .place
            .mistake(format!("can't take {:?}", text.value))
            .fix("write first, last or a number")),
    }
}

fn part_code(key: &Located<std::sync::Arc<str>>) -> Result<char, Mistake> {
    match key.trim_start_matches('$').as_bytes() {
        [code] if code.is_ascii_alphanumeric() => Ok(char::from(*code)),
        _ => Err(key
            .place
            .mistake(format!("{:?} is not a PNX subfield code", key.value))
            .fix("write one letter or digit, as in U")),
    }
}

/// If an unknown key is the name of a step, adds a hint that steps go under `then`.
fn misplaced_step(rule: &Node, mistake: Mistake) -> Mistake {
    let entries = rule.entries().unwrap_or_default();
    let key = entries.iter().find(|(key, _)| Some(&key.place) == mistake.place.as_ref());
    let is_unknown = mistake.cause.starts_with("unknown key");
    match key.and_then(|(key, _)| steps::kinds().find(|kind| names::same(kind.name, key))) {
        Some(step) if is_unknown && step.example.is_empty() => {
            mistake.fix(format!("it is a step, so write `then: [{}]`", step.name))
        }
        Some(step) if is_unknown => mistake
            .fix(format!("it is a step, so write `then: [{{{}: {}}}]`", step.name, step.example)),
        _ => mistake,
    }
}
