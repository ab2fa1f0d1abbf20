//! The state of every route: the site, and connections to its catalog.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use tokio::sync::Semaphore;

use crate::{
    service::Service,
    site::Site,
    store::{Counter, Store},
};

#[derive(Clone)]
pub struct App {
    pub service: Service,
    idle: Arc<Mutex<Vec<Store>>>,
    permits: Arc<Semaphore>,
}

impl App {
    pub fn new(service: Service) -> Result<Self> {
        let requests = service.site().settings.connections()?.requests;
        Ok(Self { service, idle: Arc::default(), permits: Arc::new(Semaphore::new(requests)) })
    }

    /// Does work that may block, with the site's current settings and a store of its own.
    pub async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Site, &mut Store) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (app, permit) = (self.clone(), self.permits.clone().acquire_owned().await?);
        tokio::task::spawn_blocking(move || {
            let (_permit, site) = (permit, app.service.site());
            let idle = || app.idle.lock().unwrap_or_else(PoisonError::into_inner);
            // A connection may have been cut while it was idle, as when PostgreSQL restarts.
            let kept = std::iter::from_fn(|| idle().pop())
                .find_map(|mut store| store.counter(Counter::Run).is_ok().then_some(store));
            let mut store = kept.map_or_else(|| site.store(), Ok)?;
            // After an error the connection may be broken, or hold a lock.
            let value = work(&site, &mut store)?;
            idle().push(store);
            Ok(value)
        })
        .await?
    }
}
