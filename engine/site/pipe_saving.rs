//! Writes and removes a pipe's file, and keeps its passwords out of it.

use std::fs;

use anyhow::Result;

use super::{
    FileChange, Pipe, PipeSettings, PipeText, Site,
    passwords::{Passwords, Purpose},
};
use crate::{
    model::{
        Mistakes, PASSWORD_KEYS, PipeName, Secret, SiteFile, SiteFiles, names,
        yaml::{Node, Value},
    },
    store::Store,
};

/// Stands in the editors for a password that the file has in clear.
const IN_FILE: &str = "unchanged";

fn written<'a>(pipe: &'a Node, key: &str) -> Option<&'a str> {
    pipe.get("harvest")?.get(key)?.text().ok()
}

fn purpose(pipe: &Node, key: &str) -> Purpose {
    let owner = pipe.get("owner").and_then(|owner| owner.text().ok());
    Purpose::new(key, owner, pipe.get("harvest").unwrap_or(pipe))
}

fn stored_ids(file: &SiteFile) -> Vec<String> {
    let Ok(pipe) = file.yaml() else { return Vec::new() };
    let id = |key| Secret::stored_id(written(&pipe, key)?).map(str::to_owned);
    PASSWORD_KEYS.into_iter().filter_map(id).collect()
}

impl PipeText {
    /// The text as it may be shown. [`Site::store_passwords`] finds the passwords again.
    pub fn without_passwords(&self) -> Self {
        let mut shown = self.clone();
        let Ok(pipe) = self.file().yaml() else { return shown };
        for key in PASSWORD_KEYS {
            if written(&pipe, key).and_then(Secret::literal).is_some() {
                // A password under an anchor can't be replaced, and its file must stay editable.
                let _ = shown.set(Some("harvest"), key, &Secret::stored_reference(IN_FILE).into());
            }
        }
        shown
    }
}

impl Site {
    fn passwords(&self) -> Passwords {
        Passwords::of_site(&self.root)
    }

    /// A pipe's `harvest` with its stored passwords filled in, and the mistakes of those that are
    /// not. Such a pipe can still do all that needs no connection.
    pub(super) fn with_passwords(&self, owner: Option<&str>, harvest: &Node) -> (Node, Mistakes) {
        let (mut filled, mut mistakes) = (harvest.clone(), Mistakes::default());
        let Value::Map(entries) = &harvest.value else { return (filled, mistakes) };
        let mut entries = entries.to_vec();
        for (key, node) in &mut entries {
            if let Some(key) = names::find(key, &PASSWORD_KEYS)
                && let Some(id) = node.text().ok().and_then(Secret::stored_id)
            {
                match self.passwords().read(id, &Purpose::new(key, owner, harvest)) {
                    Ok(password) => node.value = Value::Text(Secret::escaped(&password).into()),
                    Err(why) => mistakes.add(node.place.mistake(why).fix("type it again")),
                }
            }
        }
        filled.value = Value::Map(entries.into());
        (filled, mistakes)
    }

    pub fn unusable_passwords(&self, pipe: &Pipe) -> Mistakes {
        let PipeSettings { owner, harvest, .. } = &pipe.settings;
        let filled = harvest.as_ref().map(|harvest| self.with_passwords(owner.as_deref(), harvest));
        filled.map(|(_, mistakes)| mistakes).unwrap_or_default()
    }

    /// Stores each password that `text` has in clear, and puts its reference there.
    pub fn store_passwords(
        &self,
        name: &PipeName,
        text: &mut PipeText,
        saved: Option<&PipeText>,
    ) -> Result<()> {
        let Ok(own) = text.file().yaml() else { return Ok(()) };
        let pipe = self.inherited(name, &text.file()).unwrap_or_else(|_| own.clone());
        let before = saved.and_then(|saved| {
            self.inherited(name, &saved.file()).or_else(|_| saved.file().yaml()).ok()
        });
        let passwords = self.passwords();
        for key in PASSWORD_KEYS {
            let Some(typed) = written(&own, key) else { continue };
            let old = before.as_ref().and_then(|before| Some((before, written(before, key)?)));
            let reference = match (Secret::literal(typed), old) {
                (Some(password), old) => {
                    let is_same = |old: &&str| {
                        Secret::stored_id(old).is_some_and(|id| {
                            passwords.read(id, &purpose(&pipe, key)).as_ref() == Ok(&password)
                        })
                    };
                    match old.map(|(_, old)| old).filter(is_same) {
                        Some(reference) => reference.to_owned(),
                        None => passwords.store(&password, purpose(&pipe, key))?,
                    }
                }
                // It was not typed now, so it is good only for the server that the file named.
                (None, Some((before, old))) if Secret::stored_id(typed) == Some(IN_FILE) => {
                    match Secret::literal(old) {
                        Some(password) => passwords.store(&password, purpose(before, key))?,
                        None => old.to_owned(),
                    }
                }
                (None, _) => continue,
            };
            text.set(Some("harvest"), key, &reference.into())?;
        }
        Ok(())
    }

    /// Replaces the file in one step, so that the scheduler never reads half of it.
    pub fn save_pipe(&self, pipe: &PipeText, store: &mut Store) -> Result<()> {
        let file = pipe.file();
        let (old, mut changes) = (self.files().read(&file.name)?, Vec::new());
        for id in stored_ids(&file) {
            self.passwords().keep(&id)?;
            let name = Passwords::file_name(&id);
            let for_others = self.has_bucket().then(|| fs::read(self.root.join(&name)).ok());
            changes.extend(for_others.flatten().map(|content| FileChange::write(&name, content)));
        }
        changes.push(FileChange::write(&file.name, file.bytes));
        self.edit_files(store, |_| Ok(changes))?;
        old.iter().for_each(|old| self.remove_unused_passwords(old, store));
        Ok(())
    }

    pub fn remove_pipe(&self, pipe: &PipeText, store: &mut Store) -> Result<()> {
        let file = pipe.file();
        self.edit_files(store, |_| Ok(vec![FileChange::remove(&file.name)]))?;
        self.remove_unused_passwords(&file, store);
        Ok(())
    }

    fn remove_unused_passwords(&self, old: &SiteFile, store: &mut Store) {
        for id in stored_ids(old) {
            let may_use = |name: &String| match self.files().read(&format!("pipes/{name}.yaml")) {
                Ok(Some(file)) => encoding_rs::UTF_8.decode(&file.bytes).0.contains(&id),
                _ => true,
            };
            if !self.pipe_names().iter().any(may_use) {
                // One that is left behind is no worse off than it was, so a failure is not reported.
                let removal = FileChange::remove(&Passwords::file_name(&id));
                let _ = self.edit_files(store, |_| Ok(vec![removal]));
            }
        }
    }
}
