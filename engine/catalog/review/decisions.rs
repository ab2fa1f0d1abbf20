//! Shows what a decision would do, saves it, lists the saved ones, and withdraws one.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{by_preference, replace_group_ids};
use crate::{
    catalog::explain::RecordSummary,
    matching::{DecisionKind, Matching, MatchingSettings, Override},
    model::{Level, Mistake, RecordId, RecordKey, SiteFile, SiteFiles},
    publish::CatalogRecord,
    run::dedup_frbr::{self, trial_groups},
    site::{AuditEvent, FileChange, Site},
    store::Store,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Action {
    Together,
    Apart,
    Alone,
    /// Keeps the records apart from the rest of their group.
    Out,
}

/// What a cataloguer asks for.
pub struct Request {
    pub level: Level,
    pub action: Action,
    /// Of records, or of groups, which stand for their preferred records.
    pub ids: Vec<String>,
    pub note: Option<String>,
}

/// A decision with its effect.
#[derive(Serialize)]
pub struct Proposal {
    pub file: String,
    pub decision: Override,
    /// False if the file says this already. `decision` is then that entry.
    pub is_new: bool,
    /// The groups of its records once a run has applied it, each with its preferred record first.
    pub groups: Vec<Vec<GroupMember>>,
}

#[derive(Serialize)]
pub struct GroupMember {
    #[serde(flatten)]
    pub record: RecordSummary,
    /// Its edition, publisher, date and extent.
    pub imprint: String,
}

#[derive(Serialize)]
pub struct SavedDecision {
    #[serde(flatten)]
    pub decision: Override,
    pub file: String,
    pub line: usize,
    /// No run has applied it yet.
    pub waits: bool,
}

/// Empty if the site has none yet.
pub fn overrides_file(site: &Site) -> Result<SiteFile> {
    let name = MatchingSettings::overrides_file(site.settings.matching.as_ref())?;
    let empty = || SiteFile { name: name.as_str().into(), bytes: Vec::new() };
    Ok(site.files().read(&name)?.unwrap_or_else(empty))
}

fn entries(file: &SiteFile) -> Result<Vec<Override>> {
    Ok(Override::read_all(&file.yaml()?)?)
}

/// Writes nothing. Earlier decisions count, whether or not a run has applied them.
pub fn propose(request: &Request, site: &Site, store: &mut Store) -> Result<Proposal> {
    let (file, level) = (overrides_file(site)?, request.level);
    let (mut matching, mut all) = (site.matching_without_overrides()?, entries(&file)?);
    matching.set_overrides(&all)?;
    store.read(|store| {
        let named = named_records(request, &matching, store)?;
        let keys = Vec::from_iter(named.iter().map(|record| record.key));
        let affected = trial_groups(store, &matching, level, &keys)?.concat();
        let decision = match request.action {
            Action::Out => taking_out(request, &named, &affected, &all, store)?,
            _ => plain(request, &named)?,
        };
        let known = all.iter().find(|entry| entry.covers(&decision)).cloned();
        if known.is_none() {
            decision.check_against(&all)?;
            all.push(decision.clone());
            matching.set_overrides(&all)?;
        }
        let mut groups = Vec::new();
        for keys in trial_groups(store, &matching, level, &affected)? {
            let members = by_preference(&keys, &matching, store)?;
            groups.push(Vec::from_iter(members.iter().map(GroupMember::of)));
        }
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        Ok(Proposal {
            file: file.name.to_string(),
            is_new: known.is_none(),
            decision: known.unwrap_or(decision),
            groups,
        })
    })
}

/// As [`propose`] and then [`save`], but works out the groups only if it needs them.
pub fn decide(request: &Request, site: &Site, store: &mut Store) -> Result<Override> {
    let decision = match request.action {
        Action::Out => propose(request, site, store)?.decision,
        _ => plain(request, &named_records(request, &*site.matching()?, store)?)?,
    };
    save(&decision, site, store).map(|()| decision)
}

fn named_records(
    request: &Request,
    matching: &Matching,
    store: &mut Store,
) -> Result<Vec<RecordSummary>> {
    if request.ids.is_empty() {
        let mistake = Mistake::new(format!("`{}` needs records", request.action));
        return Err(mistake.fix("name them by id, as in north.123").into());
    }
    let mut ids = Vec::from_iter(request.ids.iter().map(|id| id.trim().to_owned()));
    replace_group_ids(&mut ids, matching, store)?;
    ids.iter().map(|id| RecordSummary::find(id, store)).collect()
}

fn plain(request: &Request, named: &[RecordSummary]) -> Result<Override> {
    let ruling = match request.action {
        Action::Together => DecisionKind::Together,
        Action::Apart | Action::Out => DecisionKind::Apart,
        Action::Alone => DecisionKind::Alone,
    };
    let records = named.iter().map(|record| record.id.clone()).collect();
    Ok(Override::new(request.level, ruling, records, Vec::new(), request.note())?)
}

/// A record leaves a work with its duplicates, since keeping them apart as works would unmerge them.
fn taking_out(
    request: &Request,
    named: &[RecordSummary],
    group: &[RecordKey],
    earlier: &[Override],
    store: &mut Store,
) -> Result<Override> {
    let is_work = request.level == Level::Frbr;
    let leaves = |member: &CatalogRecord| {
        named.iter().any(|record| {
            record.key == member.key
                || is_work && record.dedup_id.is_some() && record.dedup_id == member.dedup_id
        })
    };
    let (out, rest): (Vec<_>, Vec<_>) =
        CatalogRecord::by_keys(group, store)?.into_iter().partition(leaves);
    let [out, rest] = [out, rest].map(|side| Vec::from_iter(side.into_iter().map(|r| r.id)));
    if !rest.is_empty() {
        return Ok(Override::new(request.level, DecisionKind::Apart, out, rest, request.note())?);
    }
    let took_it_out = |entry: &&Override| {
        (entry.level, entry.ruling) == (request.level, DecisionKind::Apart)
            && out.iter().all(|id| entry.records.contains(id))
    };
    let nothing_to_leave = || {
        let group = if is_work { "work" } else { "group" };
        Mistake::new(format!("{} has no other record in its {group}", named[0].id))
    };
    Ok(earlier.iter().rfind(took_it_out).cloned().ok_or_else(nothing_to_leave)?)
}

impl Request {
    fn note(&self) -> Option<String> {
        self.note.as_deref().map(str::trim).filter(|note| !note.is_empty()).map(str::to_owned)
    }
}

impl GroupMember {
    fn of(record: &CatalogRecord) -> Self {
        let fields =
            ["display.edition", "display.publisher", "display.creationdate", "display.format"];
        let imprint = Vec::from_iter(fields.iter().filter_map(|field| record.pnx.first(field)));
        Self { record: RecordSummary::of(record), imprint: imprint.join(" · ") }
    }
}

/// Adds it to the overrides file, unless that says so already.
pub fn save(decision: &Override, site: &Site, store: &mut Store) -> Result<()> {
    edit(AuditEvent::Decided(decision), site, store, |file| {
        match entries(file)?.iter().any(|entry| entry.covers(decision)) {
            true => Ok(None),
            false => Ok(Some(decision.add_to(file)?)),
        }
    })
}

pub fn withdraw(decision: &Override, site: &Site, store: &mut Store) -> Result<()> {
    edit(AuditEvent::Withdrew(decision), site, store, |file| Ok(Some(decision.remove_from(file)?)))
}

fn edit(
    event: AuditEvent,
    site: &Site,
    store: &mut Store,
    change: impl FnOnce(&SiteFile) -> Result<Option<String>>,
) -> Result<()> {
    site.edit_files(store, |store| {
        let file = overrides_file(site)?;
        let Some(text) = change(&file)? else { return Ok(Vec::new()) };
        site.audit(event, store)?;
        Ok(vec![FileChange::write(&file.name, text)])
    })
}

/// In the file's order. It works while entries contradict each other, so that one can be withdrawn.
pub fn list(site: &Site, store: &mut Store) -> Result<Vec<SavedDecision>> {
    let mut awaiting: [BTreeSet<RecordId>; 2] = Default::default();
    if let Ok(matching) = site.matching() {
        for level in Level::BOTH {
            awaiting[level as usize] = dedup_frbr::awaiting_decisions(store, &matching, level)?;
        }
    }
    let saved = entries(&overrides_file(site)?)?.into_iter().map(|decision| {
        let waits = decision.named().all(|id| awaiting[decision.level as usize].contains(id));
        let (file, line) = (decision.place.file.to_string(), decision.place.line);
        SavedDecision { decision, file, line, waits }
    });
    Ok(saved.collect())
}

/// The decision that has this id, or the only one that names all these records.
pub fn find(ids: &[String], site: &Site) -> Result<Override> {
    let is_meant = |entry: &Override| match ids {
        [] => false,
        [id] if id.trim().eq_ignore_ascii_case(&entry.id) => true,
        _ => ids.iter().all(|id| entry.named().any(|own| own.as_str() == id.trim())),
    };
    let mut found = entries(&overrides_file(site)?)?;
    found.retain(is_meant);
    let ids_found = BTreeSet::from_iter(found.iter().map(|entry| entry.id.as_str()));
    let mistake = match ids_found.len() {
        1 => return Ok(found.swap_remove(0)),
        0 => Mistake::new(format!("no decision is, or names, {:?}", ids.join(" ")))
            .fix("`bibpipe override list` shows them with their ids"),
        count => Mistake::new(format!("{count} decisions name {}", ids.join(" and ")))
            .fix(format!("choose from {}", Vec::from_iter(ids_found).join(", "))),
    };
    Err(mistake.into())
}
