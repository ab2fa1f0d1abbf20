//! Previews, saves, lists and withdraws decisions.

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{Tab, compare_address, named};
use crate::{
    catalog::{
        explain::RecordSummary,
        review::{
            self,
            decisions::{self, Action, GroupMember, Proposal, Request, SavedDecision},
        },
    },
    matching::{DecisionKind, Override},
    model::{Level, PipeName, RecordId, RunId},
    site::Role,
    web::console::{
        context::RequestContext,
        control,
        layout::{FormResult, Page, Section},
        markup::*,
        reply::{Reply, conflict, forbidden, not_found},
    },
};

const DECISIONS_PER_PAGE: usize = 50;
const MEMBERS_SHOWN: usize = 12;
pub(super) const APPLY: &str = "Apply the decisions now";

/// The pipe of one of the records that the user owns, if any.
fn own_pipe(ids: &[String], context: &mut RequestContext) -> Result<Option<PipeName>> {
    for id in ids.iter().filter_map(|id| id.parse().ok()) {
        if let Some(record) = context.store.record(&id)?
            && context.access.owns_records(record.id.source(), &record.pipe)
        {
            return Ok(Some(record.pipe));
        }
    }
    Ok(None)
}

pub fn may_decide(ids: &[String], context: &mut RequestContext) -> Result<bool> {
    Ok(context.user.is(Role::Administrator)
        && (context.user.owner.is_none() || own_pipe(ids, context)?.is_some()))
}

fn named_ids(decision: &Override) -> Vec<String> {
    decision.named().map(RecordId::to_string).collect()
}

/// The decision that a form asks for, about its record `a` and any `b`.
pub(super) fn request(level: Level, context: &mut RequestContext) -> Result<Request> {
    let ids = ["a", "b"].map(|name| context.field(name));
    let ids =
        review::record_ids(ids, &*context.site.matching()?, context.store).map_err(not_found)?;
    let ids = Vec::from_iter(ids.into_iter().filter(|id| !id.is_empty()));
    for id in &ids {
        RecordSummary::find(id, context.store).map_err(not_found)?;
    }
    ensure!(may_decide(&ids, context)?, forbidden("no record here comes from one of your pipes"));
    let action = named(context, "ruling")?;
    // These part a record from others that the form doesn't name.
    for id in ids.chunks(1).filter(|_| matches!(action, Action::Out | Action::Alone)) {
        ensure!(may_decide(id, context)?, forbidden(format!("{} is not from your pipes", id[0])));
    }
    let by = context.user.name.as_ref().map(|name| format!(" (by {name})")).unwrap_or_default();
    let note = Some(format!("{}{by}", context.field("note")));
    Ok(Request { level, action, ids, note })
}

/// Of the page that shows what a decision would do, and asks whether to save it.
pub fn preview_address(level: Level, action: Action, ids: &[&RecordId]) -> String {
    let (level, action) = (level.to_string(), action.to_string());
    let ids = ["a", "b"].into_iter().zip(ids.iter().map(|id| id.as_str()));
    address("/overrule", [("level", level.as_str()), ("ruling", &action)].into_iter().chain(ids))
}

/// The page that the decision is about.
fn origin(request: &Request, more: &[(&str, &str)]) -> String {
    let (path, mut query) = match &request.ids[..] {
        [a, b] => ("/explain", vec![("a", a.as_str()), ("b", b)]),
        ids => ("/record", Vec::from_iter(ids.iter().map(|id| ("id", id.as_str())))),
    };
    query.extend(more);
    address(path, query)
}

pub fn preview(context: &mut RequestContext) -> Result<Reply> {
    let request = request(named(context, "level")?, context)?;
    let proposal = decisions::propose(&request, context.site, context.store)?;
    let title = match (request.action, request.level) {
        (Action::Together, Level::Dedup) => "Merge these records?",
        (Action::Together, Level::Frbr) => "Make these one work?",
        (Action::Apart, Level::Dedup) => "Keep these records apart?",
        (Action::Apart, Level::Frbr) => "Make these separate works?",
        (Action::Out, Level::Dedup) => "Take this record out of its group?",
        (Action::Out, Level::Frbr) => "Take this edition out of its work?",
        (Action::Alone, _) => "Match this with nothing?",
    };
    let about = html! { "To keep " (proposal.decision) "." };
    let main = html! {
        (heading(&[("/review", "Review")], title, about, html! {}))
        h2 { "The result" }
        (resulting_groups(&proposal))
        @if proposal.is_new {
            form.card.row method="post" action="/overrule" {
                (context.user.token())
                @for (name, id) in ["a", "b"].iter().zip(&request.ids) { input type="hidden" name=(name) value=(id); }
                input type="hidden" name="level" value=(request.level);
                input type="hidden" name="ruling" value=(request.action);
                .field { label for="note" { "Your reason, for the overrides file" } input #note name="note" maxlength="500"; }
                a.button href=(origin(&request, &[])) { "Cancel" }
                button.primary { "Save" }
            }
        } @else {
            (notice(Severity::Quiet, html! { "This is " a href="/review/decisions" { "decided already" } "." }))
        }
    };
    Ok(Page::new(title, Section::Review, main).into())
}

pub(super) fn resulting_groups(Proposal { groups, decision, .. }: &Proposal) -> Markup {
    let is_work = decision.level == Level::Frbr;
    html! {
        .side-by-side {
            @for group in groups {
                section.card.outcome {
                    h3 {
                        @if group.len() == 1 { "On its own" }
                        @else { (counted(group.len() as u64, "record")) @if is_work { " in one work" } @else { " merged" } }
                    }
                    ul {
                        @for (at, GroupMember { record, imprint }) in group.iter().take(MEMBERS_SHOWN).enumerate() {
                            li {
                                (record_link(&record.id)) " "
                                @if at == 0 && group.len() > 1 && !is_work { (badge(Severity::Busy, "Preferred")) }
                                p { bdi { (record.title) } } p.muted { bdi { (imprint) } }
                            }
                        }
                        @if group.len() > MEMBERS_SHOWN { li.muted { "And " (group.len() - MEMBERS_SHOWN) " more" } }
                    }
                }
            }
        }
    }
}

pub fn save(context: &mut RequestContext) -> Result<Reply> {
    let request = request(named(context, "level")?, context)?;
    decisions::decide(&request, context.site, context.store)?;
    let done = match regroup(&request.ids, context)? {
        Some(_) => FormResult::Overruled,
        None => FormResult::OverrideWaits,
    };
    Ok(Reply::Redirect(origin(&request, &[("done", &done.to_string())])))
}

/// Queues a run that applies the decisions. Any pipe can do that, but a record's own comes first.
fn regroup(ids: &[String], context: &mut RequestContext) -> Result<Option<RunId>> {
    let own = own_pipe(ids, context)?.map(|name| name.to_string());
    let names = own.into_iter().chain(context.site.pipe_names());
    let pipe = names
        .filter(|name| context.access.owns_pipe(name))
        .find_map(|name| context.site.pipe(&name).ok());
    let pipe = pipe.filter(|_| context.site.matching().is_ok());
    pipe.map(|pipe| control::queue(context, &pipe, control::regroup_options())).transpose()
}

pub(super) fn apply_button(label: &str, context: &RequestContext) -> Markup {
    html! {
        @if context.user.is(Role::Operator) { (context.user.button(label, "", "/review/apply", &[])) }
    }
}

pub fn apply(context: &mut RequestContext) -> Result<Reply> {
    context.site.matching()?;
    let run = regroup(&[], context)?.ok_or_else(|| conflict("you have no pipe that can run"))?;
    Ok(Reply::Redirect(format!("/runs/{run}")))
}

/// Gives the records that it named.
pub(super) fn withdraw_own(id: &str, context: &mut RequestContext) -> Result<Vec<String>> {
    let decision = decisions::find(&[id.to_owned()], context.site)
        .map_err(|_| not_found("there is no such decision; it may have been withdrawn already"))?;
    let ids = named_ids(&decision);
    ensure!(may_decide(&ids, context)?, forbidden("none of its records comes from your pipes"));
    decisions::withdraw(&decision, context.site, context.store).map(|()| ids)
}

pub fn withdraw(context: &mut RequestContext) -> Result<Reply> {
    let ids = withdraw_own(context.field("id"), context)?;
    regroup(&ids, context)?;
    let done = FormResult::Withdrawn.to_string();
    Ok(Reply::Redirect(address("/review/decisions", [("done", done.as_str())])))
}

pub fn list(context: &mut RequestContext) -> Result<Reply> {
    let mut saved = decisions::list(context.site, context.store)?;
    let (record, page) = (context.field("record"), context.page_number());
    let any_waits = saved.iter().any(|saved| saved.waits);
    saved.retain(|saved| {
        record.is_empty() || saved.decision.named().any(|id| id.as_str() == record)
    });
    saved.sort_by_key(|saved| (!saved.waits, std::cmp::Reverse(saved.line)));
    let shown = saved.chunks(DECISIONS_PER_PAGE).nth(page - 1).unwrap_or_default();
    let rows = html! { @for saved in shown { (row(saved, may_decide(&named_ids(&saved.decision), context)?, context)) } };
    let page_address =
        |page: &str| address("/review/decisions", [("record", record), ("page", page)]);
    let content = html! {
        @if let Err(mistakes) = context.site.matching() { (error_notice(&mistakes.into())) }
        form.search action="/review/decisions" {
            input name="record" value=(record) aria-label="A record's id" placeholder="A record's id, such as north.123";
            button { "Find" }
        }
        #decisions data-live {
            @if saved.is_empty() {
                (empty("No decisions", "Decide pairs in the queue, or from a group's page in the catalog."))
            } @else {
                (table("Decisions", &["Decision", "Note", "State", "Action"], rows))
                (numbered_pager(page, saved.len().div_ceil(DECISIONS_PER_PAGE), page_address))
            }
        }
    };
    let actions = html! { @if any_waits { (apply_button(APPLY, context)) } };
    let about = "What overrides matching, as kept in the overrides file.";
    Ok(Tab::Decisions.page(about, actions, content).live(false).into())
}

fn row(saved: &SavedDecision, may_withdraw: bool, context: &RequestContext) -> Markup {
    let decision = &saved.decision;
    let links = |ids: &[RecordId]| {
        html! {
            @for id in ids.iter().take(MEMBERS_SHOWN) { " " (record_link(id)) }
            @if ids.len() > MEMBERS_SHOWN { " and " (ids.len() - MEMBERS_SHOWN) " more" }
        }
    };
    let kind = match (decision.ruling, decision.level) {
        (DecisionKind::Together, Level::Dedup) => "Same",
        (DecisionKind::Apart, Level::Dedup) => "Different",
        (DecisionKind::Alone, Level::Dedup) => "No duplicates",
        (DecisionKind::Together, Level::Frbr) => "One work",
        (DecisionKind::Apart, Level::Frbr) => "Different works",
        (DecisionKind::Alone, Level::Frbr) => "No other versions",
    };
    let mut named = decision.named();
    html! {
        tr {
            th.prose scope="row" {
                (kind) ":" (links(&decision.records))
                @if !decision.from.is_empty() { " from" (links(&decision.from)) }
                @if let Some((a, b)) = named.next().zip(named.next()) { " · " a href=(compare_address(a, b)) { "Compare" } }
            }
            td.prose { bdi { (decision.note.as_deref().unwrap_or_default()) } }
            td { @if saved.waits { (badge(Severity::Busy, "Waits for a run")) } @else { (badge(Severity::Good, "Applied")) } }
            td { @if may_withdraw { (context.user.button("Withdraw", "", "/review/withdraw", &[("id", &decision.id)])) } }
        }
    }
}
