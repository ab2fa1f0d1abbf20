//! The review queue, one pair at a time.

use anyhow::Result;
use axum::http::StatusCode;
use maud::{Markup, html};

use super::{Tab, compare_address, comparison, decisions, named};
use crate::{
    catalog::{
        explain,
        review::{
            comparison::side_by_side,
            decisions::{Action, Request, decide, find, propose},
            queue::{self, BorderlinePair, Kind, Queue},
        },
        status::chosen_sources,
    },
    matching::Matching,
    model::{Level, Mistake},
    site::Role,
    web::console::{context::RequestContext, explain::points, markup::*, reply::Reply},
};

const UPCOMING: usize = 5;
const FILTERS: [&str; 3] = ["source", "since", "kind"];

/// Pairs leave the queue as they are decided, so the place in it is the number that were skipped.
fn skipped(context: &RequestContext) -> usize {
    context.field("skip").parse::<u16>().unwrap_or(0).into()
}

fn filters<'a>(context: &RequestContext<'a>) -> Vec<(&'static str, &'a str)> {
    let given = FILTERS.into_iter().map(|name| (name, context.field(name)));
    given.filter(|(_, value)| !value.is_empty()).collect()
}

fn address_at(skip: usize, more: &[(&str, &str)], context: &RequestContext) -> String {
    let skip = (skip > 0).then(|| skip.to_string());
    let mut query: Vec<(&str, &str)> = filters(context);
    query.extend(skip.as_deref().map(|skip| ("skip", skip)));
    query.extend(more);
    address("/review", query)
}

pub fn show(context: &mut RequestContext) -> Result<Reply> {
    let about = "Doubtful merges and near misses, most harmful first.";
    let (matching, form) = (context.site.matching()?, filter_form(context)?);
    let found = match load(&matching, context) {
        Err(error) if error.is::<Mistake>() => {
            let page = Tab::Queue.page(about, html! {}, html! { (form) (error_notice(&error)) });
            return Ok(page.status(StatusCode::UNPROCESSABLE_ENTITY).into());
        }
        found => found?,
    };
    let content = html! {
        @if !found.is_current {
            (notice(Severity::Warning, "The matching profile has changed. The next run updates the groups and this queue."))
        }
        (form)
        (last_decision(context))
        @match found.queue.split_first() {
            Some((pair, upcoming)) => { (current(pair, &found, &matching, context)?) (next_up(upcoming, context)) }
            None if found.total > 0 => {
                (empty("That was the last pair", html! { a href=(address_at(0, &[], context)) { "Go back to the " (counted(found.total, "pair")) " that you skipped" } }))
            }
            None if !found.is_current => {}
            None => { (empty("Nothing to review", "No undecided pair here has points near the threshold.")) }
        }
    };
    let actions = html! {
        @if !found.is_current { (decisions::apply_button("Regroup now", context)) }
        @else if found.decisions_wait { (decisions::apply_button(decisions::APPLY, context)) }
    };
    Ok(Tab::Queue.page(about, actions, content).into())
}

fn load(matching: &Matching, context: &mut RequestContext) -> Result<Queue> {
    let source = Some(context.field("source")).filter(|source| !source.is_empty());
    let sources = Vec::from_iter(source.map(str::to_owned));
    let kind = (!context.field("kind").is_empty()).then(|| named(context, "kind")).transpose()?;
    let (since, skip) = (Some(context.field("since")), skipped(context));
    let filter = queue::filter(&sources, since, kind, context.site, context.store)?;
    queue::queue(&filter, skip, 1 + UPCOMING, matching, context.store)
}

fn filter_form(context: &mut RequestContext) -> Result<Markup> {
    let sources = chosen_sources(&[], context.site, context.store)?;
    let kinds = [(Kind::Merged, "Doubtful merges"), (Kind::NotMerged, "Near misses")];
    Ok(html! {
        details.more open[!filters(context).is_empty()] {
            summary { "Filter" }
            form.card.row action="/review" {
                .field {
                    label for="source" { "Source" }
                    select #source name="source" {
                        option value="" { "All" }
                        @for source in &sources { option selected[**source == *context.field("source")] { (source) } }
                    }
                }
                .field {
                    label for="kind" { "Kind" }
                    select #kind name="kind" {
                        option value="" { "Both" }
                        @for (kind, label) in kinds { option value=(kind) selected[kind.to_string() == context.field("kind")] { (label) } }
                    }
                }
                .field { label for="since" { "New since (a date or a run)" } input #since name="since" value=(context.field("since")) placeholder="2026-03-31"; }
                button { "Show" }
            }
        }
    })
}

/// One key is easily pressed by mistake, so the decision just made can be undone here.
fn last_decision(context: &RequestContext) -> Markup {
    let id = [context.field("saved").to_owned()];
    let saved = Some(&id).filter(|[id]| !id.is_empty() && context.user.is(Role::Administrator));
    let saved = saved.and_then(|id| find(id, context.site).ok());
    html! {
        @if let Some(decision) = saved {
            form.notice.good.last method="post" action="/review" role="status" {
                (hidden_place(context))
                p { "Saved: " (decision) "." }
                button name="undo" value=(decision.id) data-key="u" aria-keyshortcuts="u" { "Undo " kbd { "U" } }
            }
        }
    }
}

fn hidden_place(context: &RequestContext) -> Markup {
    html! {
        (context.user.token())
        @for (name, value) in filters(context) { input type="hidden" name=(name) value=(value); }
        input type="hidden" name="skip" value=(skipped(context));
    }
}

fn current(
    pair: &BorderlinePair,
    found: &Queue,
    matching: &Matching,
    context: &mut RequestContext,
) -> Result<Markup> {
    let BorderlinePair { a, b, .. } = pair;
    let ids = vec![a.id.to_string(), b.id.to_string()];
    let may_decide = decisions::may_decide(&ids, context)?;
    let rows = side_by_side([a, b], context.store)?;
    let explanation = explain::explain(&ids[0], &ids[1], matching, context.store)?;
    let (severity, state, change, if_so) = match pair.kind {
        Kind::Merged => (Severity::Good, "Merged", Action::Apart, "If they are different"),
        Kind::NotMerged => {
            (Severity::Quiet, "Not merged", Action::Together, "If they are the same")
        }
    };
    let request = Request { level: Level::Dedup, action: change, ids, note: None };
    let proposal = (pair.records > 2 && found.is_current)
        .then(|| propose(&request, context.site, context.store));
    let skip = skipped(context);
    Ok(html! {
        .subheading.current {
            h2 { "Pair " (number(skip as u64 + 1)) " of " (number(found.total)) " " (badge(severity, state)) }
            p.muted { (pair.points) " points, where " (found.threshold) " are needed · " a href=(compare_address(&a.id, &b.id)) { "More choices" } }
        }
        (comparison([&a.id, &b.id], &rows))
        @match &proposal {
            Some(Ok(proposal)) => { h2 { (if_so) } (decisions::resulting_groups(proposal)) }
            Some(Err(error)) => { (error_notice(error)) }
            None => {}
        }
        details.more { summary { "How the points add up" } (points(&explanation)) }
        form.actions.foot method="post" action="/review" {
            @if may_decide {
                (hidden_place(context))
                input type="hidden" name="a" value=(a.id);
                input type="hidden" name="b" value=(b.id);
                button name="ruling" value=(Action::Together) data-key="s" aria-keyshortcuts="s" { "Same " kbd { "S" } }
                button name="ruling" value=(Action::Apart) data-key="d" aria-keyshortcuts="d" { "Different " kbd { "D" } }
            }
            a.button href=(address_at(skip + 1, &[], context)) data-key="k" aria-keyshortcuts="k" { "Skip " kbd { "K" } }
        }
    })
}

fn next_up(pairs: &[BorderlinePair], context: &RequestContext) -> Markup {
    let rows = html! {
        @for (pair, skip) in pairs.iter().zip(skipped(context) + 1..) {
            tr {
                th.prose scope="row" { a href=(address_at(skip, &[], context)) { bdi { (pair.a.title) } } }
                td { @if pair.kind == Kind::Merged { "Merged" } @else { "Not merged" } }
                td.count data-label="Points" { (pair.points) }
                td.count data-label="Records" { (pair.records) }
            }
        }
    };
    html! {
        @if !pairs.is_empty() {
            h2 { "Next" }
            (table("The next pairs", &["Title", "Now", "#Points", "#Records"], rows))
        }
    }
}

/// Queues no run, so that a morning's decisions can be applied by one.
pub fn answer(context: &mut RequestContext) -> Result<Reply> {
    let skip = skipped(context);
    if !context.field("undo").is_empty() {
        decisions::withdraw_own(context.field("undo"), context)?;
        return Ok(Reply::Redirect(address_at(skip, &[], context)));
    }
    let request = decisions::request(Level::Dedup, context)?;
    let saved = decide(&request, context.site, context.store)?;
    Ok(Reply::Redirect(address_at(skip, &[("saved", &saved.id)], context)))
}
