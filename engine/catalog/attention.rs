//! What needs a person's attention about each pipe. It follows from what is still open in the
//! catalog and in the site's files, and not from how the pipe's last run ended.

use anyhow::Result;
use indicatif::HumanCount;
use serde::Serialize;

use super::{
    sharing,
    status::{PipeStatus, SourceStatus},
};
use crate::{
    model::{AttentionKind, PipeName, Run, RunId, RunStatus, SourceCode, Stage},
    run::{self, RefusedDelivery, alerts, queue::UNFINISHED},
    site::{Pipe, Site},
    store::Store,
};

#[derive(Clone, Serialize)]
pub struct Attention {
    pub kind: AttentionKind,
    pub run: Option<RunId>,
    pub text: String,
    /// What to do about it on the command line.
    #[serde(skip)]
    pub next_steps: Vec<String>,
}

impl Attention {
    fn new(kind: AttentionKind, text: String) -> Self {
        Self { kind, run: None, text, next_steps: Vec::new() }
    }

    fn of_run(kind: AttentionKind, run: &Run, text: String) -> Self {
        Self { kind, run: Some(run.id), text, next_steps: run.next_steps.clone() }
    }

    fn then(mut self, next_step: String) -> Self {
        self.next_steps.push(next_step);
        self
    }
}

/// The runs whose error or warning is open, and can be dismissed.
pub fn open_alerts(store: &mut Store) -> Result<Vec<(Run, Attention)>> {
    let open = store.alerts()?.into_iter().filter_map(|(kind, run)| {
        let (_, text) = alerts::raised_by(&run).into_iter().find(|(raised, _)| *raised == kind)?;
        let attention = Attention::of_run(kind, &run, text.to_owned())
            .then(format!("To dismiss this: bibpipe dismiss {}", run.id));
        Some((run, attention))
    });
    Ok(open.collect())
}

/// All that is open in a site, read once for all its pipes.
pub(super) struct OpenConditions {
    pub unfinished: Vec<Run>,
    pub refused: Vec<RefusedDelivery>,
    alerts: Vec<(Run, Attention)>,
    matching_mistakes: Vec<String>,
    differing_machines: Vec<String>,
    /// Sorted.
    pipe_names: Vec<String>,
}

impl OpenConditions {
    pub fn read(site: &Site, store: &mut Store) -> Result<Self> {
        let differing = sharing::differing_machines(site, store)?;
        let unfinished = store.runs_with_status(&UNFINISHED)?.into_iter();
        let unfinished = unfinished.map(|run| run::current_status(run, store));
        let mistakes = site.matching().err().unwrap_or_default();
        let mut pipe_names = site.pipe_names();
        pipe_names.sort();
        Ok(Self {
            unfinished: unfinished.collect::<Result<_>>()?,
            refused: run::refused_deliveries(store)?,
            alerts: open_alerts(store)?,
            matching_mistakes: mistakes.0.iter().map(ToString::to_string).collect(),
            differing_machines: differing.iter().map(ToString::to_string).collect(),
            pipe_names,
        })
    }

    /// The run that the pipe's schedule waits for, until a person deals with it.
    pub fn pausing(&self, pipe: &Pipe) -> Option<RunId> {
        let held = || self.refused.iter().find(|it| it.pauses_schedule_of(pipe)).map(|it| &it.run);
        let is_paused = |run: &&Run| {
            let is_by_hand = !run.options.served && !run.options.submitted;
            run.pipe == pipe.name && run.status == RunStatus::Suspended && is_by_hand
        };
        let run = self.unfinished.iter().find(is_paused).or_else(held);
        run.filter(|_| pipe.settings.schedule.is_some() && pipe.settings.enabled).map(|run| run.id)
    }

    /// The most serious first.
    pub fn of_pipe(&self, pipe: &PipeStatus, source: Option<&SourceStatus>) -> Vec<Attention> {
        let of_mistakes = |kind, mistakes: &[String]| {
            Vec::from_iter(mistakes.iter().map(|text| Attention::new(kind, text.clone())))
        };
        let mut all = of_mistakes(AttentionKind::InvalidPipe, &pipe.mistakes);
        all.extend(of_mistakes(AttentionKind::InvalidMatching, &self.matching_mistakes));
        all.extend(of_mistakes(AttentionKind::FilesDiffer, &self.differing_machines));
        let is_pausing = |run: &Run| pipe.paused_by == Some(run.id);
        for refused in &self.refused {
            let run = &refused.run;
            let is_own = self.belongs_to(pipe, refused.pipe(), Some(refused.source()));
            let is_new = all.iter().all(|known| known.run != Some(run.id));
            if (is_own || is_pausing(run)) && is_new && !UNFINISHED.contains(&run.status) {
                all.push(of_refused_run(run, is_pausing(run)));
            }
        }
        for run in &self.unfinished {
            if is_pausing(run) || self.belongs_to(pipe, &run.pipe, run.source.as_ref()) {
                all.extend(of_unfinished_run(run, is_pausing(run)));
            }
        }
        for (run, attention) in &self.alerts {
            let is_own =
                *run.pipe == pipe.pipe && self.belongs_to(pipe, &run.pipe, run.source.as_ref());
            // The first release's runs don't tell a damaged file from another error.
            let is_refusal = attention.kind == AttentionKind::Stopped
                && self.refused.iter().any(|refused| refused.run.id == run.id);
            if is_own && !is_refusal {
                all.push(attention.clone());
            }
        }
        // A pipe without rules, as one that deletes its source, can do nothing for the records.
        let has_rules = pipe.settings.as_ref().is_some_and(|own| own.normalization.is_some());
        all.extend(
            source
                .filter(|_| has_rules)
                .into_iter()
                .flat_map(|source| self.of_records(pipe, source)),
        );
        all.sort_by_key(|attention| attention.kind);
        all
    }

    /// What was left under a name that no pipe has any more falls to the pipes of its source.
    fn belongs_to(&self, pipe: &PipeStatus, name: &PipeName, source: Option<&SourceCode>) -> bool {
        let is_same_source = source.zip(pipe.source.as_ref()).map(|(one, other)| one == other);
        if **name == pipe.pipe {
            return is_same_source != Some(false);
        }
        is_same_source == Some(true)
            && self.pipe_names.binary_search_by(|known| known.as_str().cmp(name)).is_err()
    }

    fn of_records(&self, pipe: &PipeStatus, source: &SourceStatus) -> Vec<Attention> {
        let name = &pipe.pipe;
        // A run that is under way, or needs attention itself, may yet see to them.
        let is_idle =
            !self.unfinished.iter().any(|run| run.source.is_none() || run.source == pipe.source);
        let groups =
            |stage| pipe.settings.as_ref().is_some_and(|own| own.last_stage.includes(stage));
        let waiting = [(Stage::Dedup, source.awaiting_dedup), (Stage::Frbr, source.awaiting_frbr)];
        let waiting = waiting.into_iter().filter(|(stage, _)| is_idle && groups(*stage));
        let ungrouped = waiting.map(|(_, count)| count).max().unwrap_or(0);
        let all = [
            of_failures(pipe),
            counted(AttentionKind::OlderRules, source.older_rules, "normalized with older rules")
                .map(|it| it.then(format!("To renormalize: bibpipe run {name} --type no_harvest"))),
            counted(AttentionKind::Ungrouped, ungrouped, "waiting for dedup or FRBR").map(|it| {
                it.then(format!(
                    "To group now: bibpipe run {name} --type dedup_frbr --last-stage frbr"
                ))
            }),
        ];
        all.into_iter().flatten().collect()
    }
}

fn counted(kind: AttentionKind, count: u64, state: &str) -> Option<Attention> {
    let records = if count == 1 { "record" } else { "records" };
    (count > 0).then(|| Attention::new(kind, format!("{} {records} {state}", HumanCount(count))))
}

pub(super) fn of_failures(pipe: &PipeStatus) -> Option<Attention> {
    let failed = counted(AttentionKind::FailedRecords, pipe.failed, "failed")?;
    Some(failed.then(format!("To see why: bibpipe failed {}", pipe.pipe)))
}

fn of_refused_run(run: &Run, is_pausing: bool) -> Attention {
    let kind = if run.status.is_held() { AttentionKind::Held } else { AttentionKind::Refused };
    let cause = run.cause.as_deref().unwrap_or("the delivery was refused");
    let pause =
        if is_pausing { ", and the schedule waits until it is allowed or terminated" } else { "" };
    Attention::of_run(kind, run, format!("{cause}. Nothing of it is loaded{pause}"))
}

fn of_unfinished_run(run: &Run, is_pausing: bool) -> Option<Attention> {
    let (kind, state) = match run.status {
        RunStatus::Suspended => (AttentionKind::Suspended, "is suspended"),
        RunStatus::Interrupted => (AttentionKind::Interrupted, "was interrupted"),
        _ => return None,
    };
    let mut text = format!("run {} {state}", run.id);
    if let Some(left) = run.still_to_store {
        text += &format!(
            " with {} of its records still to store",
            HumanCount(left.read + left.removed)
        );
    }
    if is_pausing {
        text += ", and the schedule waits until it is resumed or terminated";
    }
    let attention = Attention { run: Some(run.id), ..Attention::new(kind, text) };
    Some(attention.then(format!("To continue: bibpipe resume {}", run.id)))
}
