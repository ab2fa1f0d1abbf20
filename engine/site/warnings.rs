//! Warns of settings that are valid, but probably not what was meant.

use url::Url;

use super::{Pipe, Site};
use crate::{harvest::Harvest, matching::Matching, model::yaml::Node};

fn has_password(address: &Node) -> bool {
    let written = address.text().ok().filter(|text| !text.contains("${"));
    written.and_then(|text| Url::parse(text).ok()).is_some_and(|url| url.password().is_some())
}

impl Site {
    pub fn matching_warnings(&self, matching: &Matching) -> Vec<String> {
        let unknown = matching.prefer_sources.iter().filter(|it| self.pipes_of(it).is_empty());
        unknown.map(|it| format!("`prefer_sources` names {it}, which no pipe loads")).collect()
    }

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
        if mapping.rules.reads().is_marc() && pipe.harvest.iter().any(Harvest::is_dublin_core) {
            warnings.push(
                "it harvests Dublin Core (oai_dc), but its rule set reads MARC, so every record \
                 will fail; set `metadata_format` to the server's MARC format, or `normalization` \
                 to dublin_core"
                    .to_owned(),
            );
        }
        for key in ["server", "url", "proxy"] {
            let addresses = pipe.settings.harvest.iter().filter_map(|harvest| harvest.get(key));
            if addresses.flat_map(Node::items).any(has_password) {
                warnings.push(format!(
                    "`{key}` has a password in clear, which anyone who reads the file can see"
                ));
            }
        }
        for source in mapping.enrichment.iter().flat_map(|set| set.sources()) {
            if self.pipes_of(source).is_empty() {
                warnings.push(format!("its enrichment looks up {source}, which no pipe loads"));
            }
        }
        warnings
    }
}
