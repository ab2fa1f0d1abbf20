//! Warns of pipe settings that are valid, but probably not what was meant.

use super::{Pipe, Site};

impl Site {
    pub fn warnings(&self, pipe: &Pipe) -> Vec<String> {
        let Some(mapping) = &pipe.mapping else { return Vec::new() };
        let mut warnings = Vec::new();
        if !mapping.rules.may_give("display.title") {
            warnings.push(
                "its rule set has no rule for display.title; to keep the standard fields, \
                 start the set with a line such as `extends: marc21`"
                    .to_owned(),
            );
        }
        for source in mapping.enrichment.iter().flat_map(|set| set.sources()) {
            if self.pipes_of(source).is_empty() {
                warnings.push(format!("its enrichment looks up {source}, which no pipe loads"));
            }
        }
        warnings
    }
}
