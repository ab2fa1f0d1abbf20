//! Validates edits, and compiles them into actions.

use std::sync::Arc;

use super::{
    Action, Edit, Edits, FieldTarget,
    new_field::{NewField, indicators, marc_path},
    settings::EditSettings,
};
use crate::{
    model::{
        Located, Mistake, Mistakes, Place, SiteFiles, names,
        yaml::{Node, Value},
    },
    record::Tag,
    rules::{
        block::{Block, Body},
        compile::{Compiler, ReadableFields},
        paths::{MarcPath, Part},
        reads::Reads,
    },
};

const MOVE_001: &str = "move_001_to_035";

/// What [`MOVE_001`] is short for.
const MOVE_001_EDITS: &str = r#"
- copy: {merge: [{from: "003", then: [trim, {prefix: (}, {suffix: )}]}, {from: "001", then: [trim]}], join: "", when: "001"}
  to: 035$a
- {remove: "001"}
- {remove: "003"}
"#;

/// Each action, with the keys that may stand beside it and `when`.
const ACTIONS: [(&str, &[&str]); 8] = [
    ("copy", &["to", "then", "where", "indicators"]),
    ("move", &["to", "where", "indicators"]),
    ("set", &["value", "from", "then", "where", "indicators"]),
    ("add", &["subfields", "value", "from", "then", "indicators"]),
    ("remove", &["where"]),
    ("prefix", &["with", "where"]),
    ("replace", &["pattern", "text", "with", "where"]),
    ("change", &["then", "where"]),
];

/// Builds a YAML mapping for a shorthand edit, located at what the user wrote.
fn settings_node(place: &Place, entries: &[(&str, Option<&Node>)]) -> Node {
    let entry = |(key, node): &(&str, Option<&Node>)| {
        Some((Located { value: Arc::from(*key), place: place.clone() }, (*node)?.clone()))
    };
    Node { place: place.clone(), value: Value::Map(entries.iter().filter_map(entry).collect()) }
}

impl Edits {
    pub fn compile(nodes: &[Node], reads: Reads, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let (mut edits, mut mistakes) = (Vec::new(), Mistakes::default());
        for node in nodes {
            if !reads.is_marc() {
                return Err(node
                    .place
                    .mistake(format!("edits change MARC records, but this set reads {reads}"))
                    .into());
            }
            let spelled_out = match node.text() {
                Ok(name) if names::same(name, MOVE_001) => {
                    Node::parse(MOVE_001, MOVE_001_EDITS.as_bytes())?
                }
                Ok(name) => {
                    return Err(Mistake::unknown("edit", name, [MOVE_001]).at(&node.place).into());
                }
                Err(_) => node.clone(),
            };
            let compiled = spelled_out
                .items()
                .iter()
                .map(|node| edit(node, Compiler::new(reads, ReadableFields::None, files)));
            edits.extend(compiled.filter_map(|edit| mistakes.keep(edit)));
        }
        mistakes.or(Self(edits))
    }
}

fn edit(node: &Node, mut compiler: Compiler) -> Result<Edit, Mistake> {
    let settings: EditSettings = node.read()?;
    let Some((action, allowed)) = ACTIONS.iter().find(|(action, _)| node.get(action).is_some())
    else {
        return Err(node
            .place
            .mistake("this edit has no action")
            .fix(format!("add one of {}", ACTIONS.map(|(action, _)| action).join(", "))));
    };
    for (key, _) in node.entries()? {
        if !allowed.iter().chain(&[action, "when"]).any(|allowed| names::same(allowed, key)) {
            return Err(key
                .place
                .mistake(format!("`{}` has no effect beside `{action}`", key.value))
                .fix("make it an edit of its own"));
        }
    }
    let when = settings.when.as_ref().map(|when| compiler.condition(when)).transpose()?;
    let target = node.get(action).and_then(|target| target.text().ok()).unwrap_or_default();
    let name = format!("edit {action} {target}").trim_end().to_owned();
    let action =
        ActionCompiler { settings: &settings, place: &node.place, action, compiler: &mut compiler }
            .action()?;
    Ok(Edit { name, when, action, tags: compiler.tags })
}

struct ActionCompiler<'r, 'c> {
    settings: &'r EditSettings,
    place: &'r Place,
    action: &'r str,
    compiler: &'r mut Compiler<'c>,
}

impl<'r> ActionCompiler<'r, '_> {
    fn action(&mut self) -> Result<Action, Mistake> {
        let settings = self.settings;
        if let Some(from) = &settings.copy {
            self.copy(from)
        } else if let Some(path) = &settings.retag {
            self.retag(path, false)
        } else if let Some(path) = &settings.set {
            let rule = self.value(true)?;
            self.set(path, settings.filter.as_ref(), rule)
        } else if let Some(path) = &settings.add {
            self.add(path)
        } else if let Some(path) = &settings.remove {
            let chosen = self.chosen(path, settings.filter.as_ref())?;
            if chosen.path.is_leader() || chosen.path.part.is_coded() {
                return Err(path
                    .place
                    .mistake("only fields and subfields can be removed")
                    .fix("use `set` with the value \"#\""));
            }
            Ok(Action::Remove(chosen))
        } else if let Some(path) = &settings.prefix {
            self.change(
                path,
                &settings_node(
                    self.place,
                    &[("prefix", Some(self.needed("with", &settings.with)?))],
                ),
            )
        } else if let Some(path) = &settings.replace {
            let keys = [
                ("pattern", settings.pattern.as_ref()),
                ("text", settings.text.as_ref()),
                ("with", settings.with.as_ref()),
            ];
            self.change(
                path,
                &settings_node(self.place, &[("replace", Some(&settings_node(self.place, &keys)))]),
            )
        } else {
            self.change(
                self.needed(self.action, &settings.change)?,
                self.needed("then", &settings.then)?,
            )
        }
    }

    fn needed<T>(&self, key: &str, setting: &'r Option<T>) -> Result<&'r T, Mistake> {
        setting.as_ref().ok_or_else(|| {
            self.place.mistake(format!("this `{}` edit needs a value for `{key}`", self.action))
        })
    }

    fn chosen(
        &mut self,
        path: &Located<String>,
        filter: Option<&Node>,
    ) -> Result<FieldTarget, Mistake> {
        let path = marc_path(path)?;
        let paths = path.clone().alone();
        paths.add_tags_to(&mut self.compiler.tags);
        let filter =
            filter.map(|filter| self.compiler.scoped(true, |compiler| compiler.condition(filter)));
        Ok(FieldTarget { path, paths, filter: filter.transpose()? })
    }

    /// The rule of `value` or `from`, with `then`.
    fn value(&mut self, within: bool) -> Result<Block, Mistake> {
        let body = match (&self.settings.value, &self.settings.from) {
            (Some(value), None) => Body::Value(value.clone()),
            (None, Some(from)) => {
                Body::AllOf(vec![self.compiler.scoped(within, |compiler| compiler.rule(from))?])
            }
            _ => {
                return Err(self.place.mistake(format!(
                    "this `{}` edit needs either `value` or `from`",
                    self.action
                )));
            }
        };
        Ok(Block {
            steps: self.compiler.steps(self.settings.then.as_ref())?,
            ..Block::new(self.place, body)
        })
    }

    fn change(&mut self, path: &Located<String>, steps: &Node) -> Result<Action, Mistake> {
        let chosen = self.chosen(path, self.settings.filter.as_ref())?;
        if let Part::Indicator(_) = chosen.path.part {
            return Err(path.place.mistake("an indicator can only be set").fix("use `set`"));
        }
        Ok(Action::Change(chosen, self.compiler.steps(Some(steps))?))
    }

    fn set(
        &mut self,
        path: &Located<String>,
        filter: Option<&Node>,
        rule: Block,
    ) -> Result<Action, Mistake> {
        let (chosen, new) =
            (self.chosen(path, filter)?, NewField::read(path, self.settings.indicators.as_ref())?);
        if !chosen.path.part.is_coded() {
            new.one_code(path)?;
        }
        Ok(Action::Set(chosen, rule, new))
    }

    fn add(&mut self, path: &Located<String>) -> Result<Action, Mistake> {
        let new = NewField::read(path, self.settings.indicators.as_ref())?;
        if marc_path(path)?.is_leader() {
            return Err(path.place.mistake("a record has one leader").fix("use `set`"));
        }
        let Some(subfields) = &self.settings.subfields else {
            return Ok(Action::AddValues(self.value(false)?, new.one_code(path)?, new));
        };
        let mut rules = Vec::new();
        for (key, node) in subfields.entries()? {
            let rule = match node.text() {
                Ok(text) => Block::new(&node.place, Body::Value(text.into())),
                Err(_) => self.compiler.rule(node)?,
            };
            rules.push((NewField::code(key)?, rule));
        }
        Ok(Action::AddField(rules, new))
    }

    fn copy(&mut self, from: &Node) -> Result<Action, Mistake> {
        let settings = self.settings;
        let to = self.needed("to", &settings.to)?;
        let (target, new) = (marc_path(to)?, NewField::read(to, settings.indicators.as_ref())?);
        if matches!(target.part, Part::Whole) && new.indicators.is_some() && settings.then.is_none()
        {
            return self.retag(&from.read()?, true);
        }
        let key = if from.text().is_ok() { "from" } else { "all_of" };
        let keys = [
            (key, Some(from)),
            ("where", settings.filter.as_ref()),
            ("then", settings.then.as_ref()),
        ];
        let rule = self.compiler.rule(&settings_node(self.place, &keys))?;
        if new.indicators.is_none() || target.part.is_coded() {
            return self.set(to, None, rule);
        }
        Ok(Action::AddValues(rule, new.one_code(to)?, new))
    }

    fn retag(&mut self, path: &Located<String>, keeps: bool) -> Result<Action, Mistake> {
        let to = self.needed("to", &self.settings.to)?;
        let (from, new) =
            (self.chosen(path, self.settings.filter.as_ref())?, NewField::read(to, None)?);
        let is_data_field = |path: &MarcPath| {
            matches!(path.part, Part::Whole)
                && !path.is_leader()
                && !path.tag.is_some_and(Tag::is_control)
        };
        if !is_data_field(&from.path) || !is_data_field(&marc_path(to)?) {
            let mistake =
                to.place.mistake("a whole data field can go only to another, as from 090 to 050");
            return Err(mistake.fix(
                "use `copy` with a subfield after the tag, as in `to: 035$a`, and then `remove`",
            ));
        }
        Ok(Action::Retag {
            from,
            to: new.tag,
            indicators: indicators(self.settings.indicators.as_ref())?,
            keeps,
        })
    }
}
