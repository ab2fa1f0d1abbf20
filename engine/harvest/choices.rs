//! The values that a server offers for a pipe's settings.

use serde::Serialize;

use super::{config::Harvest, method::Method, services::oai::Oai};

#[derive(Serialize)]
pub struct Choices {
    /// The key under `harvest`.
    pub key: &'static str,
    pub offered: Vec<Choice>,
    /// The pipe's own values that the server doesn't have.
    #[serde(skip)]
    pub unknown: Vec<String>,
}

#[derive(Serialize)]
pub struct Choice {
    pub value: String,
    /// What the server calls it. May be empty.
    pub name: String,
}

impl Harvest {
    /// Empty if the method has none, or the server doesn't list them.
    pub fn choices(&self) -> Vec<Choices> {
        let oai = (self.settings.method == Method::Oai).then(|| Oai::new(self).ok()).flatten();
        oai.map(|oai| oai.choices()).unwrap_or_default()
    }
}
