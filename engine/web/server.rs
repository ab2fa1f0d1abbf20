//! Starts the HTTP server, and shuts it down gracefully.

use std::{
    net::{SocketAddr, TcpListener},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use axum::{
    extract::Request,
    middleware::{Next, from_fn},
    response::Response,
};

use super::{App, access_control, api, connections::Connections, console, oai::Offers, router};
use crate::{
    catalog::status::chosen_sources,
    run::kept_files,
    service::{self, Service},
    site::{Ownership, Site},
    store::Store,
};

/// How long requests under way may go on once the service is to end.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// Runs the whole service until its stop flag is set.
pub fn serve(service: &Service, address: SocketAddr) -> Result<()> {
    let site = service.site();
    if site.has_bucket() {
        let store = &mut site.store()?;
        site.sync_files(store)?;
        kept_files::reserve_run_numbers(&site, store)?;
    }
    let site = service.site();
    access_control::check_address(address, &site.settings)?;
    api::check_tokens(&site)?;
    let mut store = site.store()?;
    check_offered_sources(&site, &mut store);
    Ownership::update(&site, &mut store)?;
    console::prepare(&site, &mut store)?;
    if let Some(oai) = &site.settings.oai {
        Offers::settle(oai, &mut store)?;
    }
    drop(store);
    let listener = TcpListener::bind(address)
        .with_context(|| format!("{address} can't be listened on; choose another with --listen"))?;
    listener.set_nonblocking(true)?;
    let url = format!("http://{}", listener.local_addr()?);
    let runtime = tokio::runtime::Runtime::new()?;
    let tasks = service::start(service)?;
    let workers = site.settings.scheduler.workers;
    tracing::info!(url, site = %site.root.display(), workers, "listening");
    let answered = runtime.block_on(answer(listener, service));
    runtime.shutdown_background();
    drop(tasks);
    tracing::info!("stopped");
    answered
}

/// Harvesters would see a misspelt source only as an empty list.
fn check_offered_sources(site: &Site, store: &mut Store) {
    for source in site.settings.oai.iter().flat_map(|oai| oai.sources.iter().flatten()) {
        if let Err(cause) = chosen_sources(&[source.to_string()], site, store) {
            tracing::warn!(%cause, "oai names no source");
        }
    }
}

async fn answer(listener: TcpListener, service: &Service) -> Result<()> {
    let routes = router(App::new(service.clone())?).layer(from_fn(log_request));
    let mut connections = Connections::new(routes);
    let listener = tokio::net::TcpListener::from_std(listener)?;
    tokio::select! {
        () = connections.accept(listener) => {}
        () = stopping(service) => {}
    }
    tracing::info!("stopping; runs under way are suspended until the next start");
    let _ = tokio::time::timeout(SHUTDOWN_GRACE, connections.close()).await;
    Ok(())
}

/// The query, headers and body are left out, since they may contain secrets.
async fn log_request(request: Request, next: Next) -> Response {
    let (method, uri, start) = (request.method().clone(), request.uri().clone(), Instant::now());
    let response = next.run(request).await;
    let (status, milliseconds) = (response.status().as_u16(), start.elapsed().as_millis() as u64);
    tracing::debug!(%method, path = uri.path(), status, milliseconds, "response sent");
    response
}

async fn stopping(service: &Service) {
    while !service.is_stopping() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
