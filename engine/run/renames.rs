//! Keeps a renamed pipe's ledger and harvest position. Without them it would load its old files
//! again, over what other pipes have corrected since.

use anyhow::Result;

use super::{context::RunReport, delivery::Delivery};
use crate::{
    harvest::Harvest,
    model::{PipeName, Warning},
    site::{Pipe, Site},
    store::Store,
};

/// The name that harvested this pipe's folder or set for its source, and no longer does.
pub fn former_name(site: &Site, pipe: &Pipe, store: &mut Store) -> Result<Option<PipeName>> {
    let (Some(source), Some(harvest)) = (&pipe.source, &pipe.harvest) else { return Ok(None) };
    let origin = harvest.origin();
    let own = store.last_origin(source, &pipe.name)?;
    if own == Some(origin) {
        return Ok(None);
    }
    let names = store.pipes_that_harvested(source)?;
    if own.is_none() && names.contains(&pipe.name) {
        return Ok(None);
    }
    for name in names.into_iter().filter(|name| *name != pipe.name) {
        let is_gone = !site.pipe_names().iter().any(|known| *known == *name);
        let has_moved = |other: Pipe| {
            other.source != pipe.source
                || other.harvest.as_ref().map(Harvest::origin) != Some(origin)
        };
        if !is_gone && !site.pipe(&name).is_ok_and(has_moved) {
            continue;
        }
        let had_this_origin = match store.last_origin(source, &name)? {
            Some(last) => last == origin,
            None if store.harvest_position(source, &name, origin)?.is_some() => true,
            None => {
                let origins = store.record_origins(source, &name)?;
                origins.contains(&origin) || origins.is_empty() && is_gone
            }
        };
        if had_this_origin {
            return Ok(Some(name));
        }
    }
    Ok(None)
}

pub fn follow_rename(
    site: &Site,
    pipe: &Pipe,
    report: &mut RunReport,
    store: &mut Store,
) -> Result<()> {
    let (Some(source), Some(harvest)) = (&pipe.source, &pipe.harvest) else { return Ok(()) };
    for mut delivery in store.deliveries::<Delivery>(source)? {
        let is_gone = !site.pipe_names().iter().any(|known| *known == *delivery.pipe);
        if is_gone && delivery.origin == harvest.origin() {
            delivery.pipe = pipe.name.clone();
            delivery.save(store)?;
        }
    }
    let Some(former) = former_name(site, pipe, store)? else { return Ok(()) };
    report.commit(store, |report, store| {
        let kind = "the pipe was renamed, and carries on where it was under its old name";
        report.warn(&Warning::new(kind, &*former));
        store.exchange_pipe_names(source, &former, &pipe.name)?;
        store.set_last_origin(source, &pipe.name, harvest.origin())?;
        // What was prepared has the old name in it.
        store.next_generation(source)
    })
}
