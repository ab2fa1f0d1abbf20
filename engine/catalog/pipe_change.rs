//! What to warn of before a pipe's file is saved.

use anyhow::Result;

use super::{
    connection::{Problem, unset_variables},
    status::stored_sources,
};
use crate::{
    model::{Mistake, Mistakes, PipeName, Secret, names, yaml::Node},
    site::{Pipe, PipeText, Site},
    store::Store,
};

/// The variables and the local folder that `harvest` names, and this machine lacks.
pub fn missing_here(site: &Site, text: &PipeText) -> Vec<Mistake> {
    let file = text.file().yaml().ok();
    let Some(harvest) = file.as_ref().and_then(|file| file.get("harvest")) else {
        return Vec::new();
    };
    unset_variables(harvest).into_iter().chain(missing_folder(site, harvest)).collect()
}

fn missing_folder(site: &Site, harvest: &Node) -> Option<Mistake> {
    let directory: Secret = harvest.get("directory")?.read().ok()?;
    let is_missing = names::same(harvest.get("method")?.text().ok()?, "copy")
        && !site.root.join(directory.reveal().ok()?).exists();
    let cause = format!("the directory {} does not exist", directory.written());
    is_missing.then(|| directory.place().mistake(cause))
}

/// What saving `text`, which compiles to `pipe`, would do that is probably not meant.
pub fn consequences(
    site: &Site,
    pipe: &Pipe,
    text: &PipeText,
    store: &mut Store,
) -> Result<Vec<Problem>> {
    let (name, after) = (&pipe.name, site.with_unsaved(text));
    let known = site.pipe(name).map(|saved| site.warnings(&saved)).unwrap_or_default();
    let new = after.warnings(pipe).into_iter().filter(|warning| !known.contains(warning));
    let mut problems = Vec::from_iter(new.map(|text| Problem::new(text, &["normalization"])));

    let before = site.pipe_settings(name).ok().and_then(|(_, saved)| saved.source_of(name));
    if let Some((before, now)) = before.zip(pipe.source.as_ref())
        && before != *now
        && stored_sources(store)?.contains(&before)
    {
        let text = format!(
            "the records of source {before} will stay in the catalog, and this pipe will no longer \
             update or delete them. What it loads will get new ids, which start with {now}"
        );
        problems.push(Problem::new(text, &["source"]));
    }

    for (_, other) in site.all_pipe_settings() {
        if let Ok((other, settings)) = other
            && other != *name
            && settings.extends.is_some()
            && mistakes_of(site, &other).0.is_empty()
            && let Some(mistake) = mistakes_of(&after, &other).0.first()
        {
            let cause = &mistake.cause;
            let text = format!("the pipe {other} extends this one, and will stop working: {cause}");
            problems.push(Problem { keys: Vec::new(), text });
        }
    }
    Ok(problems)
}

fn mistakes_of(site: &Site, name: &PipeName) -> Mistakes {
    site.pipe(name).map_or_else(|mistakes| mistakes, |pipe| site.unusable_passwords(&pipe))
}
