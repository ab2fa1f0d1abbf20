//! Gives a source to the owner that its pipes now name.

use anyhow::{Result, ensure};
use maud::{Markup, html};

use super::{
    context::RequestContext,
    control,
    layout::FormResult,
    markup::{Severity, notice},
    reply::{Reply, forbidden},
};
use crate::{
    model::SourceCode,
    site::{Ownership, Role},
};

/// For an administrator of the whole site: those of the sources that wait to be transferred.
pub fn notices<'a>(
    sources: impl IntoIterator<Item = &'a SourceCode>,
    context: &mut RequestContext,
) -> Result<Markup> {
    if !context.user.is(Role::Administrator) || !context.access.is_whole_site() {
        return Ok(html! {});
    }
    let ownership = Ownership::update(context.site, context.store)?;
    Ok(html! {
        @for source in sources {
            @let transfers = ownership.transfers(source);
            @if !transfers.is_empty() {
                @let from = Ownership::names(transfers.iter().map(|(claim, _)| &claim.owner));
                @let to = Ownership::names(transfers.iter().map(|(_, owner)| owner));
                @let form = context.user.button("Transfer the source", "danger", &format!("/sources/{source}/transfer"), &[("confirm", "yes")]);
                (notice(Severity::Warning, html! {
                    p { "Source " strong { (source) } " was loaded for " (from) ", and its pipes now name " (to) ". Its earlier runs and records have not changed hands." }
                    .actions { (control::confirm_button("Transfer", &format!("Its runs, harvested files and source records go to {to}."), form)) }
                }))
            }
        }
    })
}

pub fn transfer(context: &mut RequestContext) -> Result<Reply> {
    let source = context.source()?;
    let why = "only an administrator of the whole site may transfer a source";
    ensure!(context.access.is_whole_site(), forbidden(why));
    control::confirm(context)?;
    Ownership::transfer(context.site, &source, context.store)?;
    Ok(Reply::Redirect(format!("/sources?done={}", FormResult::Transferred)))
}
