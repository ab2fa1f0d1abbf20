//! Gives a source its compression dictionaries, learned from its first sizeable chunk.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use crate::{
    model::SourceCode,
    record::{Pnx, RawRecord},
    store::{Packer, Packing, Store},
};

const MIN_SAMPLES: usize = 80;

pub struct Packers {
    pub source: Packer,
    pub pnx: Packer,
}

pub struct SourcePackers {
    source: SourceCode,
    /// The packers, and whether it is still worth learning dictionaries.
    state: Mutex<(Arc<Packers>, bool)>,
}

fn load(source: &SourceCode, store: &mut Store) -> Result<Arc<Packers>> {
    Ok(Arc::new(Packers {
        source: store.packer(source, Packing::Source)?,
        pnx: store.packer(source, Packing::Pnx)?,
    }))
}

impl SourcePackers {
    pub fn new(source: &SourceCode, may_learn: bool, store: &mut Store) -> Result<Self> {
        let packers = load(source, store)?;
        let learns = may_learn && !packers.pnx.has_dictionary();
        Ok(Self { source: source.clone(), state: Mutex::new((packers, learns)) })
    }

    pub fn for_records(
        &self,
        records: &[(&RawRecord, &Pnx)],
        store: &mut Store,
    ) -> Result<Arc<Packers>> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.1 && records.len() >= MIN_SAMPLES {
            let (source, pnx) = rayon::join(
                || Packer::train(records.iter().map(|(raw, _)| raw.bytes.as_slice())),
                || Packer::train(records.iter().map(|(_, pnx)| pnx.as_stored().as_bytes())),
            );
            for (packing, dictionary) in [(Packing::Source, source), (Packing::Pnx, pnx)] {
                if let Some(dictionary) = dictionary {
                    store.add_dictionary(&self.source, packing, &dictionary)?;
                }
            }
            *state = (load(&self.source, store)?, false);
        }
        Ok(state.0.clone())
    }
}
