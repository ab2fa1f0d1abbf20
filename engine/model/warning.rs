//! Things worth telling about a record or file that don't make it fail.

use std::{borrow::Cow, collections::HashMap};

use serde::{Deserialize, Serialize};

/// A record can have a fault in every byte, and a warning is a hundred times that size.
const MAX_WARNINGS: usize = 100_000;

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
        if self.0.len() < MAX_WARNINGS {
            self.0.push(Warning::new(kind, example));
        }
    }

    /// Of the warnings from `start` on, keeps the first `most` of each kind.
    pub fn limit_each_kind(&mut self, start: usize, most: usize) {
        if self.0.len() <= start + most {
            return;
        }
        let mut counts = HashMap::<WarningKind, usize>::new();
        let mut added = self.0.split_off(start);
        added.retain(|warning| {
            let count = counts.entry(warning.kind.clone()).or_default();
            *count += 1;
            *count <= most
        });
        self.0.append(&mut added);
        self.0.shrink_to_fit();
    }
}
