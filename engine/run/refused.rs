//! The deliveries that were refused or held, and wait for a person.

use anyhow::Result;

use super::delivery::{Delivery, DeliveryKind, DeliveryState};
use crate::{
    harvest::Harvest,
    model::{PipeName, Run, RunType, SourceCode},
    site::Pipe,
    store::Store,
};

pub struct RefusedDelivery {
    /// The run that refused it.
    pub run: Run,
    /// Its failed records, of which the catalog has none.
    pub failed: u64,
    delivery: Delivery,
}

/// Of every source, oldest first. Those that wait behind a refused one are among them.
pub fn refused_deliveries(store: &mut Store) -> Result<Vec<RefusedDelivery>> {
    let mut refused = Vec::new();
    for delivery in store.all_deliveries::<Delivery>()? {
        if let DeliveryState::Refused { by, failed } = delivery.state {
            refused.extend(store.run(by)?.map(|run| RefusedDelivery { run, failed, delivery }));
        }
    }
    Ok(refused)
}

impl RefusedDelivery {
    pub fn source(&self) -> &SourceCode {
        &self.delivery.source
    }

    pub fn pipe(&self) -> &PipeName {
        &self.delivery.pipe
    }

    /// Whether it is held, and a run of this pipe would take its place before anyone has answered.
    pub fn pauses_schedule_of(&self, pipe: &Pipe) -> bool {
        let Delivery { source, kind, origin, .. } = &self.delivery;
        let is_same_stream = *self.pipe() == pipe.name
            || pipe.harvest.as_ref().map(Harvest::origin) == Some(*origin);
        let would_be_replaced = match pipe.settings.run_type {
            RunType::Regular | RunType::DeleteAndReload => kind.is_harvested() && is_same_stream,
            RunType::NoHarvest => {
                matches!(kind, DeliveryKind::Renormalization | DeliveryKind::Retry)
            }
            _ => false,
        };
        self.run.status.is_held() && pipe.source.as_ref() == Some(source) && would_be_replaced
    }
}
