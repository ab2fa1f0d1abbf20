use std::{sync::atomic::AtomicBool, thread};

use anyhow::{Context as _, Result, anyhow};
use serde::Serialize;

use super::{
    Context, Exit,
    output::{counted, json, note, print_line},
    report_error,
};
use crate::{
    model::{Mistake, Mistakes},
    publish::{Consent, Output, PublishMode, PublishReport},
    site::Site,
    store::LockMode,
};

#[derive(clap::Args)]
pub struct Args {
    /// The outputs to update, by default all that are enabled
    #[arg(value_name = "OUTPUT")]
    outputs: Vec<String>,
    /// Send every title again, not only the changes
    #[arg(long)]
    rebuild: bool,
    /// Let a rebuild remove over half of the titles in the engine
    #[arg(long)]
    allow_deletions: bool,
    /// Rebuild, and replace what another catalog sent, as after a move to another machine
    #[arg(long)]
    take_over: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    output: &'a str,
    #[serde(flatten)]
    published: Option<&'a PublishReport>,
    error: Option<String>,
}

pub fn publish(args: Args, context: &Context) -> Result<Exit> {
    let site = context.site()?;
    let mut names = args.outputs;
    if names.is_empty() {
        let enabled = site.settings.outputs.iter().filter(|(_, output)| output.is_enabled());
        names.extend(enabled.map(|(name, _)| name.to_string()));
    }
    if names.is_empty() {
        let example = "outputs: {discovery: {type: opensearch, server: \"http://localhost:9200\"}}";
        let mistake = Mistake::new("the site has no output that is enabled");
        return Err(mistake.fix(format!("add one to bibpipe.yaml, as in {example}")).into());
    }
    let mut mistakes = Mistakes::default();
    names.iter().for_each(|name| drop(mistakes.keep(Output::load(name, &site))));
    mistakes.or(())?;
    if let Some(disagreement) = site.sync_files(&mut site.store()?)? {
        return Err(disagreement.mistake().into());
    }
    let mode = if args.rebuild { PublishMode::Rebuild } else { PublishMode::Verify };
    let consent = Consent { allow_deletions: args.allow_deletions, take_over: args.take_over };
    // In parallel, so that an engine that is down delays only itself.
    thread::scope(|scope| {
        let site = &site;
        let threads = Vec::from_iter(names.iter().map(|name| {
            scope.spawn(move || report(name, feed(name, mode, consent, site), context))
        }));
        threads.into_iter().try_fold(Exit::Done, |worst, thread| {
            Ok(worst
                .max(thread.join().map_err(|_| anyhow!("an output ended without its result"))??))
        })
    })
}

fn feed(name: &str, mode: PublishMode, consent: Consent, site: &Site) -> Result<PublishReport> {
    let (output, mut store) = (Output::load(name, site)?, site.store()?);
    let lock = output.lock();
    if !store.try_lock(&lock, LockMode::Exclusive)? {
        note(format!("{name}: waiting for another process that is feeding it"));
    }
    store.locked(&lock, LockMode::Exclusive, &|| Ok(()), |store| {
        output.publish(mode, consent, site, store, &AtomicBool::new(false))
    })
}

fn report(output: &str, fed: Result<PublishReport>, context: &Context) -> Result<Exit> {
    if context.json {
        let error = fed.as_ref().err().map(|error| format!("{error:#}"));
        json(&Report { output, published: fed.as_ref().ok(), error })?;
    }
    let PublishReport { rebuilt, sent, withdrawn, rejected } = match fed.context(output.to_owned())
    {
        Ok(published) => published,
        Err(error) => return Ok(report_error(&error)),
    };
    if !context.json {
        let (titles, ids) = (counted(sent, "title"), counted(withdrawn, "id"));
        print_line(match (rebuilt, sent + withdrawn) {
            (true, _) => format!("{output}: rebuilt with {titles}"),
            (_, 0) => format!("{output}: no changes"),
            _ => format!("{output}: {titles} sent, {ids} withdrawn"),
        })?;
        rejected
            .iter()
            .for_each(|(id, reason)| note(format!("{output}: {id} was rejected: {reason}")));
    }
    Ok(if rejected.is_empty() { Exit::Done } else { Exit::Stopped })
}
