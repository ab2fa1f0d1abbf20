//! Starts the HTTP server, and shuts it down gracefully.

use std::{
    net::{SocketAddr, TcpListener},
    time::Duration,
};

use anyhow::{Context, Result};
use serde_json::json;

use super::{App, access_control, api, router};
use crate::{
    catalog::status::chosen_sources,
    service::{self, Service, log},
    site::Site,
    store::Store,
};

/// How long requests under way may go on once the service is to end.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(5);

/// Runs the whole service until its stop flag is set.
pub fn serve(service: &Service, address: SocketAddr) -> Result<()> {
    let site = service.site();
    access_control::check_address(address, &site.settings)?;
    api::check_tokens(&site)?;
    check_offered_sources(&site, &mut site.store()?);
    let listener = TcpListener::bind(address)
        .with_context(|| format!("{address} can't be listened on; choose another with --listen"))?;
    listener.set_nonblocking(true)?;
    let url = format!("http://{}", listener.local_addr()?);
    let runtime = tokio::runtime::Runtime::new()?;
    let duties = service::start(service)?;
    let workers = site.settings.scheduler.workers;
    log::info(
        "listening",
        json!({"url": url, "site": site.root.to_string_lossy(), "workers": workers}),
    );
    let answered = runtime.block_on(answer(listener, service));
    runtime.shutdown_background();
    drop(duties);
    log::info("stopped", json!({}));
    answered
}

/// Harvesters would see a misspelt source only as an empty list.
fn check_offered_sources(site: &Site, store: &mut Store) {
    for source in site.settings.oai.iter().flat_map(|oai| oai.sources.iter().flatten()) {
        if let Err(cause) = chosen_sources(&[source.to_string()], site, store) {
            log::warn("oai names no source", json!({"cause": cause.to_string()}));
        }
    }
}

async fn answer(listener: TcpListener, service: &Service) -> Result<()> {
    let routes =
        router(App::new(service.clone())).into_make_service_with_connect_info::<SocketAddr>();
    let server = axum::serve(tokio::net::TcpListener::from_std(listener)?, routes)
        .with_graceful_shutdown(stopping(service.clone()));
    let overdue = async {
        stopping(service.clone()).await;
        log::info("stopping; runs under way are suspended until the next start", json!({}));
        tokio::time::sleep(SHUTDOWN_GRACE).await;
    };
    tokio::select! {
        biased;
        () = overdue => Ok(()),
        served = server => Ok(served?),
    }
}

async fn stopping(service: Service) {
    while !service.is_stopping() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
