//! Checks a pipe's `authorities`.

use super::{PipeSettings, Site};
use crate::model::{Located, Mistake, SourceCode};

/// Built-in sets under which no MARC 21 authority record can be loaded, or is meant to be.
const OTHER_SETS: [&str; 10] =
    ["datacite", "dublin_core", "ead", "html", "kbart", "lido", "marc21", "mods", "pnx", "unimarc"];

impl PipeSettings {
    pub fn authority_sources(&self) -> Vec<SourceCode> {
        self.authorities.iter().map(|source| source.value.clone()).collect()
    }
}

impl Site {
    pub(super) fn check_authorities(
        &self,
        own: &SourceCode,
        named: &Located<SourceCode>,
    ) -> Result<(), Mistake> {
        let (source, place) = (&named.value, &named.place);
        let own_pipe = "load the authority records by a pipe of their own, with \
                        `normalization: marc21_authority`, and name its source here";
        if source == own {
            return Err(place.mistake(format!("{source} is this pipe's own source")).fix(own_pipe));
        }
        let pipes = self.pipes_of(source);
        let mut sets = pipes.iter().filter_map(|(_, settings)| settings.normalization.as_deref());
        if let Some(set) = sets.find(|set| OTHER_SETS.contains(&set.as_str())) {
            let cause = format!("the source {source} is loaded as {set}, not as authority records");
            return Err(place.mistake(cause).fix(own_pipe));
        }
        if !pipes.is_empty() {
            return Ok(());
        }
        let mut known = Vec::new();
        for (name, read) in self.all_pipe_settings() {
            match read.map(|(pipe, settings)| settings.source_of(&pipe)) {
                // A mistake in that pipe's file need not stop this one.
                Err(_) if name == **source => return Ok(()),
                Ok(Some(loaded)) if name == **source => {
                    let mistake = place.mistake(format!("{source} is a pipe, not a source"));
                    return Err(mistake.fix(format!("write the source that it loads, {loaded}")));
                }
                loaded => known.extend(loaded.ok().flatten().filter(|other| other != own)),
            }
        }
        if known.is_empty() {
            return Err(place.mistake(format!("no pipe loads the source {source}")).fix(own_pipe));
        }
        Err(Mistake::unknown("source", source, known.iter().map(|it| &**it)).at(place))
    }
}
