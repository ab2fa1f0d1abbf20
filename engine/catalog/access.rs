//! Which pipes, runs, sources and records a console user or an API token may reach. Whatever is not
//! known to be theirs is not.

use anyhow::Result;

use super::{
    attention,
    failed::FailedRecord,
    status::{PipeStatus, Status},
};
use crate::{
    model::{AttentionKind, Owner, PipeName, Run, RunId},
    run,
    site::{Ownership, Pipe, Site},
    store::Store,
};

const RUNS_AT_ONCE: i64 = 200;

#[derive(Clone)]
pub enum Scope {
    WholeSite,
    Owner(Owner),
    /// These pipes, and what they did for the owners that they have today.
    Pipes(Vec<String>),
}

/// The part of a pipe that would take what is another owner's.
pub enum Contested {
    Name,
    Owner,
    Source,
}

pub struct Access {
    scope: Scope,
    ownership: Ownership,
}

impl Access {
    pub fn whole_site() -> Self {
        Self { scope: Scope::WholeSite, ownership: Ownership::default() }
    }

    pub fn of(scope: Scope, site: &Site, store: &mut Store) -> Result<Self> {
        match scope {
            Scope::WholeSite => Ok(Self::whole_site()),
            _ => Ok(Self { scope, ownership: Ownership::update(site, store)? }),
        }
    }

    pub fn is_whole_site(&self) -> bool {
        matches!(self.scope, Scope::WholeSite)
    }

    /// The pipe that has this name today. Its earlier runs may be someone else's.
    pub fn owns_pipe(&self, name: &str) -> bool {
        match &self.scope {
            Scope::WholeSite => true,
            Scope::Owner(own) => {
                self.ownership.pipe(name).is_some_and(|pipe| pipe.owner.as_ref() == Some(own))
            }
            Scope::Pipes(own) => own.iter().any(|own| own == name),
        }
    }

    pub fn owns_run(&self, run: &Run) -> bool {
        let owner = self.ownership.claim_of(run).map(|claim| &claim.owner);
        match &self.scope {
            Scope::WholeSite => true,
            Scope::Owner(own) => owner.is_some_and(|owner| owner.as_ref() == Some(own)),
            Scope::Pipes(_) => {
                let last = self.ownership.claims_by(&run.pipe).last().map(|claim| &claim.owner);
                let today = self.ownership.pipe(&run.pipe).map(|pipe| &pipe.owner).or(last);
                self.owns_pipe(&run.pipe) && owner.is_some() && owner == today
            }
        }
    }

    /// The records and failures that a pipe has brought into a source.
    pub fn owns_records(&self, source: &str, pipe: &str) -> bool {
        let claims = self.ownership.claims_on(source).filter(|claim| *claim.pipe == *pipe);
        self.is_each(claims.map(|claim| &claim.owner), source)
    }

    /// All of a source, so not one that another owner's pipe loads or has loaded.
    pub fn owns_source(&self, source: &str) -> bool {
        self.is_each(self.ownership.owners_of(source), source)
    }

    /// At least a part of a source.
    pub fn loads_source(&self, source: &str) -> bool {
        self.owns_source(source)
            || self.ownership.pipes_of(source).any(|(name, _)| self.owns_pipe(name))
    }

    fn is_each<'a>(&self, owners: impl Iterator<Item = &'a Option<Owner>>, source: &str) -> bool {
        let mut owners = owners.peekable();
        match &self.scope {
            Scope::WholeSite => true,
            _ if owners.peek().is_none() => false,
            Scope::Owner(own) => owners.all(|owner| owner.as_ref() == Some(own)),
            Scope::Pipes(_) => owners.all(|owner| {
                let mut pipes = self.ownership.pipes_of(source);
                pipes.any(|(name, pipe)| self.owns_pipe(name) && pipe.owner == *owner)
            }),
        }
    }

    /// Why a pipe may not be saved like this, if it would take what is another owner's.
    pub fn objection_to(&self, pipe: &Pipe) -> Option<(Contested, String)> {
        let Scope::Owner(own) = &self.scope else { return None };
        let saved = self.ownership.pipe(&pipe.name);
        let is_name_taken = saved.is_none()
            && (self.ownership.claims_by(&pipe.name).last())
                .is_some_and(|last| last.owner.as_ref() != Some(own));
        let base = pipe.settings.extends.as_ref().filter(|base| !self.owns_pipe(base));
        let source = pipe.source.as_ref().filter(|source| {
            saved.is_none_or(|saved| saved.source != pipe.source)
                && self.ownership.owners_of(source).any(|owner| owner.as_ref() != Some(own))
        });
        if pipe.owner().as_ref() != Some(own) {
            Some((Contested::Owner, format!("your pipes must have the owner {own}")))
        } else if is_name_taken {
            let why = format!("the name {} belongs to another owner; choose another", pipe.name);
            Some((Contested::Name, why))
        } else if let Some(base) = base {
            Some((Contested::Owner, format!("the pipe {} belongs to another owner", base.value)))
        } else {
            Some((Contested::Source, format!("the source {} belongs to another owner", source?)))
        }
    }

    /// A pipe's history, newest first.
    pub fn runs(&self, pipe: &PipeName, limit: u32, store: &mut Store) -> Result<Vec<Run>> {
        let (mut runs, mut before) = (Vec::new(), RunId(i64::MAX));
        while runs.len() < limit as usize {
            let wanted = if before.0 == i64::MAX { limit.into() } else { RUNS_AT_ONCE };
            let page = store.runs_before(pipe, before, wanted)?;
            let Some(last) = page.last() else { break };
            before = last.id;
            let is_all = (page.len() as i64) < wanted;
            runs.extend(page.into_iter().filter(|run| self.owns_run(run)));
            if is_all {
                break;
            }
        }
        runs.into_iter().take(limit as usize).map(|run| run::current_status(run, store)).collect()
    }

    pub fn failed_records(
        &self,
        site: &Site,
        pipe: &PipeName,
        store: &mut Store,
    ) -> Result<Vec<FailedRecord>> {
        let mut records = super::failed::failed_records(site, pipe, store)?;
        records.retain(|record| self.owns_records(&record.source, &record.pipe));
        Ok(records)
    }

    fn limit_attention(
        &self,
        name: &PipeName,
        pipe: &mut PipeStatus,
        site: &Site,
        store: &mut Store,
    ) -> Result<()> {
        if pipe.failed > 0 && !pipe.source.as_ref().is_some_and(|source| self.owns_source(source)) {
            pipe.failed = self.failed_records(site, name, store)?.len() as u64;
        }
        for open in std::mem::take(&mut pipe.attention) {
            let own = match open.run {
                Some(run) => store.run(run)?.is_some_and(|run| self.owns_run(&run)).then_some(open),
                None if open.kind == AttentionKind::FailedRecords => attention::of_failures(pipe),
                // Its text may name other owners' pipes.
                None if open.kind == AttentionKind::FilesDiffer => {
                    let text = "a machine takes no run until the site's administrator sees to it";
                    Some(attention::Attention { text: text.into(), ..open })
                }
                None => Some(open),
            };
            pipe.attention.extend(own);
        }
        Ok(())
    }

    /// The site's status, without what is someone else's.
    pub fn status(&self, site: &Site, store: &mut Store) -> Result<Status> {
        let mut status = super::status::status(site, store)?;
        if self.is_whole_site() {
            return Ok(status);
        }
        status.pipes.retain(|pipe| self.owns_pipe(&pipe.pipe));
        for pipe in &mut status.pipes {
            let Ok(name) = pipe.pipe.parse() else { continue };
            self.limit_attention(&name, pipe, site, store)?;
            if pipe.last_run.take_if(|run| !self.owns_run(run)).is_some() {
                (pipe.last_run, pipe.progress) = (self.runs(&name, 1, store)?.pop(), None);
            }
            if store.last_success(&name, pipe.run_type)?.is_some_and(|run| !self.owns_run(&run)) {
                (pipe.last_success, pipe.harvest_position) = (None, None);
            }
            // The position may name a file that the pipe harvested for an earlier owner.
            if !pipe.source.as_ref().is_some_and(|source| self.owns_records(source, &name)) {
                pipe.harvest_position = None;
            }
        }
        status.sources.retain(|source| self.loads_source(&source.source));
        for source in &mut status.sources {
            source.pipes.retain(|pipe| self.owns_pipe(pipe));
            if !self.owns_source(&source.source) {
                source.harvest_position = None;
            }
        }
        Ok(status)
    }
}
