//! Things worth telling about a record or file that don't make it fail.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// What reports group warnings by, so it never quotes a record: "leader gives the wrong length".
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct WarningKind(pub Cow<'static, str>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: WarningKind,
    /// The value or field at fault. May be empty.
    pub example: String,
}

impl Warning {
    pub fn new(kind: impl Into<Cow<'static, str>>, example: impl Into<String>) -> Self {
        Self { kind: WarningKind(kind.into()), example: example.into() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warnings(pub Vec<Warning>);

impl Warnings {
    pub fn add(&mut self, kind: impl Into<Cow<'static, str>>, example: impl Into<String>) {
        self.0.push(Warning::new(kind, example));
    }
}
