//! Takes in the files that other machines have saved, and tells them when this one's differ.

use anyhow::Result;

use super::{BackgroundTasks, SECOND, Service};
use crate::{site::Disagreement, store::Store};

pub fn start(tasks: &mut BackgroundTasks) -> Result<()> {
    if !tasks.service.site().has_bucket() {
        return Ok(());
    }
    tasks.service.set_has_agreed_files(false);
    let mut logged = None;
    tasks.repeat("shared files", SECOND, move |service, store| {
        let synced = sync(service, store);
        service.set_has_agreed_files(matches!(synced, Ok(None)));
        let disagreement = synced?;
        match &disagreement {
            _ if disagreement == logged => {}
            Some(new) => tracing::error!(cause = %new.mistake(), "files differ"),
            None => tracing::info!("files agree again"),
        }
        logged = disagreement;
        Ok(())
    })
}

fn sync(service: &Service, store: &mut Store) -> Result<Option<Disagreement>> {
    let site = service.site();
    let disagreement = site.sync_files(store)?;
    match &disagreement {
        Some(disagreement) => store.save_differing_machine(&site.machine_name(), disagreement)?,
        None => store.forget_differing_machine(&site.machine_name())?,
    }
    Ok(disagreement)
}
