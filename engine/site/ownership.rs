//! Whose each pipe, run and source is: what the pipes' files say today, and what the catalog
//! stored when they ran.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::{AuditEvent, Pipe, Site};
use crate::{
    model::{Mistake, Owner, PipeName, Run, RunType, SiteFile, SiteFiles, SourceCode, yaml::Node},
    store::{Claim, Store},
};

/// What a pipe's file says, as far as it can be read.
pub struct DeclaredPipe {
    pub owner: Option<Owner>,
    pub source: Option<SourceCode>,
    is_broken: bool,
}

#[derive(Default)]
pub struct Ownership {
    pipes: BTreeMap<String, DeclaredPipe>,
    claims: Vec<Claim>,
}

impl DeclaredPipe {
    /// A file with an error keeps its owner and source: those on its own lines, else those that it
    /// last ran with.
    fn broken(site: &Site, name: &str, claims: &[Claim]) -> Self {
        let file = site.files().read(&format!("pipes/{name}.yaml")).ok().flatten();
        let stated = |key| file.as_ref().and_then(|file| stated(key, file));
        let current = claims.iter().filter(|claim| *claim.pipe == *name && claim.is_current);
        let last = current.max_by_key(|claim| (claim.source.is_some(), claim.first_run));
        let source = stated("source").and_then(|source| source.parse().ok());
        Self {
            owner: Owner::of_pipe(stated("owner").as_deref()).or_else(|| last?.owner.clone()),
            source: source.or_else(|| last.map_or(name.parse().ok(), |last| last.source.clone())),
            is_broken: true,
        }
    }
}

/// A top-level setting. Where the file isn't YAML, each line is read by itself.
fn stated(key: &str, file: &SiteFile) -> Option<String> {
    let value = |node: Node| Some(node.get(key)?.text().ok()?.to_owned());
    if let Ok(whole) = file.yaml() {
        return value(whole);
    }
    let lines = file.bytes.split(|byte| *byte == b'\n');
    lines
        .filter(|line| !line.first().is_none_or(u8::is_ascii_whitespace))
        .find_map(|line| value(Node::parse(file.name.clone(), line).ok()?))
}

/// The one value that all the items have.
fn sole<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|other| other == *first))
}

fn claim_of<'a>(run: &Run, claims: &'a [Claim]) -> Option<&'a Claim> {
    claims.iter().rfind(|claim| {
        claim.pipe == run.pipe && claim.source == run.source && claim.first_run <= run.id
    })
}

pub(super) fn owner_of_run(run: &Run, store: &mut Store) -> Result<Option<Owner>> {
    Ok(claim_of(run, &store.claims()?).and_then(|claim| claim.owner.clone()))
}

impl Pipe {
    pub fn owner(&self) -> Option<Owner> {
        Owner::of_pipe(self.settings.owner.as_deref())
    }

    /// Stores whose a new run is. Call it in the transaction that adds the run.
    pub fn claim(&self, run: &Run, store: &mut Store) -> Result<()> {
        let mut claims = store.claims()?;
        self.adopt(&mut claims, store)?;
        // A source is also deleted without its pipe's file.
        let on_source = claims.iter().filter(|claim| claim.source == run.source);
        let deleted = sole(on_source.map(|claim| &claim.owner))
            .filter(|_| run.run_type == RunType::DeleteSource);
        let owner = self.owner().or_else(|| deleted?.clone());
        if let Some(last) = claim_of(run, &claims) {
            // A run that is recovered under its old number must not take the later ones with it.
            let is_old = store.runs(Some(&run.pipe), 1)?.iter().any(|newest| newest.id > run.id);
            if is_old || last.is_current && last.owner == owner {
                return Ok(());
            }
        }
        let (pipe, source) = (run.pipe.clone(), run.source.clone());
        store.save_claim(&Claim { first_run: run.id, pipe, source, owner, is_current: true })
    }

    /// A pipe that is given its first owner takes along what it did without one, which is also how
    /// a catalog from an earlier release gets its owners.
    fn adopt(&self, claims: &mut [Claim], store: &mut Store) -> Result<()> {
        let is_unowned = |claim: &Claim| {
            (claim.pipe == self.name && claim.is_current && claim.owner.is_none())
                && (claim.source.is_none() || claim.source == self.source)
        };
        if self.owner().is_none() || !claims.iter().any(is_unowned) {
            return Ok(());
        }
        let is_same_pipe =
            claims.iter().any(|claim| is_unowned(claim) && claim.source == self.source)
                && self.harvests_as_before(store)?;
        for claim in claims.iter_mut().filter(|claim| is_unowned(claim)) {
            (claim.owner, claim.is_current) = (self.owner().filter(|_| is_same_pipe), is_same_pipe);
            store.save_claim(claim)?;
        }
        Ok(())
    }

    /// The name alone proves nothing, as the file may have been replaced while no service ran.
    fn harvests_as_before(&self, store: &mut Store) -> Result<bool> {
        let (Some(source), Some(harvest)) = (&self.source, &self.harvest) else { return Ok(true) };
        let origins = match store.last_origin(source, &self.name)? {
            Some(last) => vec![last],
            None => store.record_origins(source, &self.name)?,
        };
        Ok(origins.is_empty() || origins.contains(&harvest.origin()))
    }
}

impl Ownership {
    pub fn read(site: &Site, store: &mut Store) -> Result<Self> {
        let claims = store.claims()?;
        let pipes = site.all_pipe_settings().map(|(listed, read)| {
            let declared = match read {
                Ok((name, settings)) => DeclaredPipe {
                    owner: Owner::of_pipe(settings.owner.as_deref()),
                    source: settings.source_of(&name),
                    is_broken: false,
                },
                Err(_) => DeclaredPipe::broken(site, &listed, &claims),
            };
            (listed, declared)
        });
        Ok(Self { pipes: pipes.collect(), claims })
    }

    /// As `read`, and stores which pipes have been deleted or given an owner since.
    pub fn update(site: &Site, store: &mut Store) -> Result<Self> {
        let read = Self::read(site, store)?;
        if read.ended().next().is_none() && read.newly_owned(site).next().is_none() {
            return Ok(read);
        }
        store.write(|store| {
            // A pipe that this machine lacks may be one that the others have.
            let has_agreed_files = site.sync_files(store)?.is_none();
            let read = Self::read(site, store)?;
            if !has_agreed_files {
                return Ok(read);
            }
            for claim in read.ended() {
                store.save_claim(&Claim { is_current: false, ..claim.clone() })?;
            }
            for pipe in read.newly_owned(site) {
                pipe.adopt(&mut store.claims()?, store)?;
            }
            Ok(Self { claims: store.claims()?, ..read })
        })
    }

    fn ended(&self) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(|claim| {
            let is_another = |pipe: &DeclaredPipe| {
                !pipe.is_broken
                    && (claim.source.is_some() && claim.source != pipe.source
                        || claim.owner.is_some() && claim.owner != pipe.owner)
            };
            claim.is_current && self.pipe(&claim.pipe).is_none_or(is_another)
        })
    }

    fn newly_owned(&self, site: &Site) -> impl Iterator<Item = Pipe> {
        let unowned = self.claims.iter().filter(|claim| claim.is_current && claim.owner.is_none());
        unowned
            .filter(|claim| self.pipe(&claim.pipe).is_some_and(|pipe| pipe.owner.is_some()))
            .filter_map(|claim| site.pipe(&claim.pipe).ok())
    }

    /// None if it has no file.
    pub fn pipe(&self, name: &str) -> Option<&DeclaredPipe> {
        self.pipes.get(name)
    }

    /// Unlike `Site::pipes_of`, with those whose files have errors.
    pub fn pipes_of(&self, source: &str) -> impl Iterator<Item = (&str, &DeclaredPipe)> {
        let all = self.pipes.iter().map(|(name, pipe)| (name.as_str(), pipe));
        all.filter(move |(_, pipe)| pipe.source.as_deref() == Some(source))
    }

    pub fn claim_of(&self, run: &Run) -> Option<&Claim> {
        claim_of(run, &self.claims)
    }

    /// Of every pipe that has had this name, oldest first.
    pub fn claims_by(&self, pipe: &str) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| *claim.pipe == *pipe)
    }

    pub fn claims_on(&self, source: &str) -> impl Iterator<Item = &Claim> {
        self.claims.iter().filter(move |claim| claim.source.as_deref() == Some(source))
    }

    /// Of every pipe that loads the source, or ever has.
    pub fn owners_of(&self, source: &str) -> impl Iterator<Item = &Option<Owner>> {
        let declared = self.pipes_of(source).map(|(_, pipe)| &pipe.owner);
        declared.chain(self.claims_on(source).map(|claim| &claim.owner))
    }

    /// The pipe's source, unless another pipe loads it too or another owner has.
    pub fn source_of_its_own(&self, pipe: &PipeName) -> Option<&SourceCode> {
        let pipe = self.pipe(pipe).filter(|pipe| !pipe.is_broken)?;
        pipe.source.as_ref().filter(|source| {
            self.pipes_of(source).count() == 1 && sole(self.owners_of(source)).is_some()
        })
    }

    /// The claims on a source that differ from what its pipes say today, each with its new owner.
    pub fn transfers(&self, source: &str) -> Vec<(&Claim, Option<Owner>)> {
        if self.pipes_of(source).any(|(_, pipe)| pipe.is_broken) {
            return Vec::new();
        }
        let only = sole(self.pipes_of(source).map(|(_, pipe)| &pipe.owner));
        let changes = self.claims_on(source).filter_map(|claim| {
            let pipe = self.pipe(&claim.pipe).filter(|pipe| pipe.source == claim.source);
            let owner = pipe.map(|pipe| &pipe.owner).or(only)?;
            (*owner != claim.owner).then(|| (claim, owner.clone()))
        });
        changes.collect()
    }

    /// Gives a source's records and runs to the owners that its pipes name today, and says who
    /// they are.
    pub fn transfer(site: &Site, source: &SourceCode, store: &mut Store) -> Result<String> {
        store.write(|store| {
            let ownership = Self::read(site, store)?;
            let transfers = ownership.transfers(source);
            let nothing = Mistake::new(format!("source {source} has nothing to transfer"))
                .fix("first name the new `owner` in its pipes, and fix any error in them");
            ensure!(!transfers.is_empty(), nothing);
            for (old, owner) in &transfers {
                let grouping = ownership.claims_by(&old.pipe);
                let grouping = grouping.filter(|it| it.source.is_none() && it.owner == old.owner);
                for claim in grouping.chain([*old]) {
                    store.save_claim(&Claim { owner: owner.clone(), ..claim.clone() })?;
                }
            }
            let to = Self::names(transfers.iter().map(|(_, owner)| owner));
            site.audit(AuditEvent::Transferred { source, to: &to }, store).map(|()| to)
        })
    }

    /// As in "North and South".
    pub fn names<'a>(owners: impl Iterator<Item = &'a Option<Owner>>) -> String {
        let mut names =
            Vec::from_iter(owners.map(|owner| owner.as_ref().map_or("no owner", Owner::as_str)));
        names.sort_unstable();
        names.dedup();
        names.join(" and ")
    }
}
