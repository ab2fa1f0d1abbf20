//! Finds out what a delivery would do, leaving the catalog's records as they are.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow};

use super::{
    manifest::Manifest,
    outcomes::OutcomePages,
    prepare::{Input, Mappings, Mode, prepare},
    spool::Spool,
    validate::{Validator, Verdict},
    winners::Winners,
};
use crate::{
    model::{Counts, Findings, Fingerprint, Mistakes, Warning},
    run::{
        Activity,
        context::RunContext,
        delivery::{Delivery, DeliveryKind, is_named},
        ending::EarlyEnd,
    },
    site::Pipe,
    store::Store,
};

pub const EMPTY_RELOAD: &str = "the source offers nothing, so the reload changed nothing";

/// A delivery that is neither accepted nor refused yet.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub delivery: &'a Delivery,
    pub manifest: &'a Manifest,
    /// Where its spool goes.
    pub folder: &'a Path,
    pub mode: Mode,
}

pub struct Validated {
    pub verdict: Verdict,
    pub winners: Winners,
    /// Covers the files, settings and rules that the spool was prepared from.
    pub basis: Fingerprint,
    /// A delivery without records has none.
    pub outcomes: Option<OutcomePages>,
}

pub fn prepare_and_validate(
    context: RunContext,
    Candidate { delivery, manifest, folder, mode }: Candidate,
    warnings: &mut Findings,
    store: &mut Store,
) -> Result<Validated, EarlyEnd> {
    let RunContext { pipe, monitor, .. } = context;
    warn_of_files(delivery, manifest, warnings);
    if manifest.parts.is_empty() {
        return Ok(without_records(delivery, store)?);
    }
    let (siblings, mapping) = (siblings(context, delivery)?, pipe.mapping()?);
    let mut basis = manifest.fingerprint().and(store.generation(&delivery.source)?.to_le_bytes());
    for pipe in siblings.iter().chain([pipe]) {
        let rules = pipe.mapping.as_ref().map_or(0, |mapping| mapping.fingerprint.0);
        basis = basis.and(pipe.fingerprint.0.to_le_bytes()).and(rules.to_le_bytes());
    }
    // Two machines' spools of one delivery may be cut into other chunks, so a checkpoint in one
    // means nothing in the other. Each attempt then has a basis of its own.
    if context.site.has_bucket() {
        basis = basis.and(getrandom::u64().map_err(|error| anyhow!("{error}"))?.to_le_bytes());
    }

    monitor.begin(Activity::Preparing);
    fs::create_dir_all(folder).with_context(|| format!("{} can't be made", folder.display()))?;
    let mappings = &Mappings::new(&delivery.source, mapping, &siblings, delivery.allows_dedup);
    let (parts, estimate) = (&manifest.parts, &manifest.estimator());
    let (site, limits) = (&context.site.root, pipe.limits());
    let census = prepare(
        Input { site, parts, mappings, folder, basis, mode, limits, estimate },
        store,
        monitor,
    )?;

    let spool = Spool::in_folder(folder);
    let winners = Winners::of(&spool, census)?;
    let skipped = manifest.skipped.iter().map(|file| &file.name);
    let validator = Validator {
        delivery,
        limits,
        hold_when: pipe.settings.hold_when.or(context.site.settings.hold_when),
        max_records_per_file: mapping.max_records_per_file,
        winners: &winners,
        passed_over: skipped.chain(&delivery.harvest.passed_over).next().map(String::as_str),
    };
    let mut outcomes = OutcomePages::in_folder(folder)?;
    let reports = manifest.reports.clone();
    let verdict = validator.validate(&spool, parts, reports, &mut outcomes, store)?;
    Ok(Validated { verdict, winners, basis, outcomes: Some(outcomes) })
}

/// The source's other pipes, where records that they brought are prepared again.
fn siblings(context: RunContext, delivery: &Delivery) -> Result<Vec<Pipe>, Mistakes> {
    if delivery.kind.is_harvested() {
        return Ok(Vec::new());
    }
    let pipes = context.site.pipes_of(&delivery.source).into_iter();
    let others = pipes.filter(|(name, _)| *name != context.pipe.name);
    others.map(|(name, _)| context.site.pipe(&name)).collect()
}

fn without_records(delivery: &Delivery, store: &mut Store) -> Result<Validated> {
    let mut counts = Counts::default();
    if delivery.kind == DeliveryKind::Removal {
        let totals = store.record_counts()?.into_iter();
        let present =
            totals.filter(|count| count.source == delivery.source && count.state.is_present());
        counts.removed = present.map(|count| count.total).sum();
    }
    let verdict = Verdict { counts, ..Verdict::default() };
    Ok(Validated {
        verdict,
        winners: Winners::default(),
        basis: Fingerprint::default(),
        outcomes: None,
    })
}

fn warn_of_files(delivery: &Delivery, manifest: &Manifest, warnings: &mut Findings) {
    for name in &delivery.skip_files {
        let kind = match manifest.skipped.iter().any(|file| is_named(file, name)) {
            true => "a file was skipped, as asked",
            false => "--skip-file names no file of the delivery",
        };
        warnings.warn(&Warning::new(kind, name));
    }
    if delivery.kind == DeliveryKind::Reload && manifest.parts.is_empty() {
        warnings.warn(&Warning::new(EMPTY_RELOAD, ""));
    }
}
