//! Settings that can run, but are unlikely to be what was meant.

use super::{Pipe, Site};

impl Site {
    pub fn doubts(&self, pipe: &Pipe) -> Vec<String> {
        let Some(mapping) = &pipe.mapping else { return Vec::new() };
        let mut doubts = Vec::new();
        if !mapping.rules.may_give("display.title") {
            doubts.push(
                "its rule set gives no display.title; to keep the standard fields, \
                 start the set with a line such as `extends: marc21`"
                    .to_owned(),
            );
        }
        for source in mapping.enrichment.iter().flat_map(|set| set.sources()) {
            if self.pipes_of(source).is_empty() {
                doubts.push(format!("its enrichment looks up {source}, which no pipe loads"));
            }
        }
        doubts
    }
}
