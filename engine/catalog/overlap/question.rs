//! What is asked of the overlap, on the command line or in a URL.

use serde::{Deserialize, Serialize};

use crate::model::{Mistake, Place, yaml::Node};

/// What counts as one library.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    Serialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Holder {
    #[default]
    Source,
    /// A pipe's `owner`, or else its source.
    Owner,
    /// Each library in a source's holdings, or else the source.
    Library,
}

/// What is compared.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Deserialize,
    Serialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Unit {
    #[default]
    Titles,
    Works,
}

/// Chooses the titles or works of a list.
#[derive(Clone, Default)]
pub struct Filter {
    /// All of these hold it.
    pub held_by: Vec<String>,
    pub at_least: Option<usize>,
    pub at_most: Option<usize>,
}

#[derive(Clone, Default)]
pub struct Question {
    pub by: Holder,
    pub of: Unit,
    /// The sources to compare. All, if it is empty.
    pub sources: Vec<String>,
    pub filter: Filter,
}

impl Filter {
    pub fn is_set(&self) -> bool {
        !self.held_by.is_empty() || self.at_least.or(self.at_most).is_some()
    }
}

impl Question {
    /// Reads a URL's query.
    pub fn from_fields<'a>(
        fields: impl IntoIterator<Item = &'a (String, String)>,
    ) -> Result<Self, Mistake> {
        let mut question = Self::default();
        for (name, value) in fields {
            let node = Node::from_text(value, Place::whole(name.as_str()));
            match name.as_str() {
                "by" => question.by = node.read()?,
                "of" => question.of = node.read()?,
                "source" => question.sources.push(value.clone()),
                "held_by" => question.filter.held_by.push(value.clone()),
                "at_least" => question.filter.at_least = Some(node.read()?),
                "at_most" => question.filter.at_most = Some(node.read()?),
                _ => {
                    let known = ["by", "of", "source", "held_by", "at_least", "at_most"];
                    return Err(Mistake::unknown("parameter", name, known));
                }
            }
        }
        Ok(question)
    }

    /// The inverse of `from_fields`.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        let Filter { held_by, at_least, at_most } = &self.filter;
        let mut fields = vec![("by", self.by.to_string()), ("of", self.of.to_string())];
        fields.extend(self.sources.iter().map(|source| ("source", source.clone())));
        fields.extend(held_by.iter().map(|library| ("held_by", library.clone())));
        fields.extend(at_least.map(|count| ("at_least", count.to_string())));
        fields.extend(at_most.map(|count| ("at_most", count.to_string())));
        fields
    }
}
