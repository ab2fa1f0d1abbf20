//! `force_dedup` and `force_frbr`: matches records again though they have not changed.

use anyhow::Result;

use crate::{
    model::Stage,
    run::context::{RunContext, RunReport},
    store::Store,
};

/// Queues the records once, however often the run is resumed.
pub fn queue_forced(context: RunContext, report: &mut RunReport, store: &mut Store) -> Result<()> {
    let (options, settings) = (&report.run.options, &context.pipe.settings);
    let dedup = options.force_dedup || settings.force_dedup;
    let frbr = options.force_frbr || settings.force_frbr;
    if !dedup && !frbr {
        return Ok(());
    }
    super::wait_for_turn(store, context.monitor)?;
    if report.is_done(Stage::Persistence) {
        return Ok(());
    }
    let mut sources = Vec::from_iter(store.record_counts()?.into_iter().map(|count| count.source));
    sources.dedup();
    sources.retain(|source| report.run.source.as_ref().is_none_or(|own| own == source));
    report.commit_stage(Stage::Persistence, store, |store| {
        sources.iter().try_for_each(|source| store.requeue_source(source, dedup, frbr))
    })
}
