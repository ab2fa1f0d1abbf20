//! A site's pipes as they are at one moment, for work that goes through all of them.

use std::{collections::BTreeMap, sync::Arc};

use super::{PipeSettings, Site, compiled::CompiledSets};
use crate::model::{Mistake, PipeName, SourceCode};

pub(super) struct Snapshot {
    /// By the name of each file.
    pub pipes: BTreeMap<String, Result<(PipeName, PipeSettings), Mistake>>,
    by_source: BTreeMap<SourceCode, Vec<String>>,
    pub sets: Arc<CompiledSets>,
}

impl Snapshot {
    pub fn pipes_of(&self, source: &SourceCode) -> Vec<(PipeName, PipeSettings)> {
        let names = self.by_source.get(source).into_iter().flatten();
        names.filter_map(|name| self.pipes[name].clone().ok()).collect()
    }
}

impl Site {
    /// A copy that lists the pipes just once, and compiles each set that they name just once. It
    /// misses later edits, so don't keep it.
    pub fn snapshot(&self) -> Self {
        let pipes = BTreeMap::from_iter(self.all_pipe_settings());
        let mut by_source: BTreeMap<SourceCode, Vec<String>> = BTreeMap::new();
        for (name, settings) in pipes.values().flatten() {
            if let Some(source) = settings.source_of(name) {
                by_source.entry(source).or_default().push(name.to_string());
            }
        }
        let snapshot = Some(Arc::new(Snapshot { pipes, by_source, sets: Arc::default() }));
        Self { snapshot, ..self.clone() }
    }
}
