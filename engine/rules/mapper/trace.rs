//! Notes what each rule and step does, with the rule as it is written.

use serde::Serialize;

use super::{DOES_NOT_HOLD, Mapper, Scope};
use crate::{
    model::{
        names,
        yaml::{Node, Value},
    },
    record::SUBFIELD_MARK,
    rules::paths::Path,
};

/// The keys that decide whether a rule runs, and on what.
const CONDITIONS: [&str; 3] = ["when", "for_each", "where"];
/// The keys that hold further rules, which have lines of their own.
const INNER_RULES: [&str; 4] = ["all_of", "first_of", "merge", "parts"];

/// One line of a trace: what one rule or step did while computing a field.
#[derive(Debug, Default, Serialize)]
pub struct TraceLine {
    pub field: String,
    /// The file and line of the rule.
    pub rule: String,
    /// The rule as it is written, without its conditions.
    pub text: String,
    /// Its conditions as they are written, after those of the rules that it is part of.
    pub conditions: Vec<String>,
    /// `read`, `value`, `when`, `where`, `merge` or a step's name.
    pub action: &'static str,
    /// The field or element that was read or skipped.
    pub source_field: Option<String>,
    pub values: Vec<String>,
    /// Why a value was rejected or a rule was skipped.
    pub note: Option<&'static str>,
}

impl TraceLine {
    pub fn is_of_same_rule(&self, other: &Self) -> bool {
        (&self.rule, &self.text, &self.conditions) == (&other.rule, &other.text, &other.conditions)
    }
}

fn rule_text(rule: &Node) -> String {
    let Value::Map(entries) = &rule.value else { return rule.one_line() };
    let own = entries.iter().filter(|(key, _)| names::find(key, &CONDITIONS).is_none());
    let own = own.map(|(key, node)| match names::find(key, &INNER_RULES) {
        Some(key) => format!("{key}: …"),
        None => format!("{}: {}", key.value, node.one_line()),
    });
    Vec::from_iter(own).join(", ")
}

fn conditions(rule: &Node) -> impl Iterator<Item = String> {
    CONDITIONS.into_iter().filter_map(|key| Some(format!("{key}: {}", rule.get(key)?.one_line())))
}

/// A MARC field is written as in MarcEdit.
fn source_field(occurrence: Scope) -> Option<String> {
    match occurrence {
        Scope::Field(indexed) => {
            let field = indexed.field;
            let indicators = field.indicators.into_iter().flatten().map(char::from);
            let indicators = String::from_iter(indicators).replace(' ', "\\");
            Some(format!("{}  {indicators}{}", field.tag, field.text.replace(SUBFIELD_MARK, "$")))
        }
        Scope::PicaField(field) => Some(format!("{} {}", field.name(), field.content())),
        Scope::Element(element) => Some(format!("<{}>", element.name)),
        Scope::Record | Scope::Row(_) => None,
    }
}

impl Mapper<'_> {
    #[inline]
    pub(super) fn note<'v>(
        &mut self,
        action: &'static str,
        values: impl IntoIterator<Item = &'v str>,
        note: Option<&'static str>,
    ) {
        if self.trace.is_some() {
            self.write_note(action, &mut values.into_iter(), note, Scope::Record);
        }
    }

    #[inline]
    pub(super) fn note_read(&mut self, value: &str, path: &Path, occurrence: Scope) {
        if self.trace.is_some() {
            let is_outside = matches!(path, Path::SetField(_) | Path::Pnx(_) | Path::Metadata(_));
            let from = if is_outside { Scope::Record } else { occurrence };
            self.write_note("read", &mut std::iter::once(value), None, from);
        }
    }

    #[inline]
    pub(super) fn note_skipped(&mut self, occurrence: Scope) {
        if self.trace.is_some() {
            self.write_note("where", &mut std::iter::empty(), Some(DOES_NOT_HOLD), occurrence);
        }
    }

    #[cold]
    fn write_note(
        &mut self,
        action: &'static str,
        values: &mut dyn Iterator<Item = &str>,
        note: Option<&'static str>,
        from: Scope,
    ) {
        let rule = self.open_rules.last();
        let written = self.open_rules.iter().filter_map(|rule| rule.written.as_deref());
        let line = TraceLine {
            field: self.field.into(),
            rule: rule.map_or_else(String::new, |it| match it.place.line {
                0 => it.place.to_string(),
                line => format!("{}:{line}", it.place.file),
            }),
            text: rule.and_then(|it| it.written.as_deref()).map(rule_text).unwrap_or_default(),
            conditions: written.flat_map(conditions).collect(),
            action,
            source_field: source_field(from),
            values: values.filter(|value| !value.is_empty()).map(str::to_owned).collect(),
            note,
        };
        self.trace.get_or_insert_default().push(line);
    }
}
