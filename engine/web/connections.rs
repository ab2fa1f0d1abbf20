//! Accepts connections, within limits that keep slow clients from starving the service.
//! `docs/service.md` states them.

use std::{
    net::SocketAddr,
    pin::pin,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use axum::{
    BoxError, Router,
    body::{Body, HttpBody},
    extract::{ConnectInfo, Request},
    serve::Listener,
};
use futures_util::{StreamExt, stream};
use hyper::{
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::{OwnedSemaphorePermit, Semaphore, watch},
    task::JoinHandle,
    time::{Instant, error::Elapsed, sleep, timeout_at},
};

/// Leaves runs most of the 1,024 open files that a process usually may have.
const MAX_CONNECTIONS: usize = 400;
/// Request bodies that are received at once. Others wait their turn.
const MAX_BODIES: usize = 64;
const MAX_HEADER_BYTES: usize = 128 << 10;
/// For a request's headers, and for each further part of its body.
pub const READ_TIMEOUT: Duration = Duration::from_secs(30);
pub const BODY_TIMEOUT: Duration = Duration::from_mins(5);
/// How long a connection may take to send its request, however many others wait.
const MIN_IDLE: Duration = Duration::from_millis(250);

pub struct Connections {
    routes: Router,
    open: Vec<Connection>,
    bodies: Arc<Semaphore>,
    closing: watch::Sender<()>,
}

struct Connection {
    task: JoinHandle<()>,
    idle_since: IdleSince,
}

/// `None` while a request is being answered.
#[derive(Clone)]
struct IdleSince(Arc<Mutex<Option<Instant>>>);

impl IdleSince {
    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Connections {
    pub fn new(routes: Router) -> Self {
        let bodies = Arc::new(Semaphore::new(MAX_BODIES));
        Self { routes, open: Vec::new(), bodies, closing: watch::Sender::new(()) }
    }

    /// Never ends.
    pub async fn accept(&mut self, mut listener: TcpListener) {
        loop {
            let (stream, peer) = Listener::accept(&mut listener).await;
            self.make_room().await;
            self.open.push(self.serve(stream, peer));
        }
    }

    /// Ends when the requests under way are answered.
    pub async fn close(self) {
        self.closing.send_replace(());
        for connection in self.open {
            let _ = connection.task.await;
        }
    }

    /// At the limit, closes the connection that has been idle longest, so that stalled clients
    /// can't keep a health check out.
    async fn make_room(&mut self) {
        loop {
            self.open.retain(|connection| !connection.task.is_finished());
            if self.open.len() < MAX_CONNECTIONS {
                return;
            }
            let idle = self.open.iter().enumerate();
            let oldest = idle.filter_map(|(at, open)| Some(((*open.idle_since.lock())?, at))).min();
            match oldest.filter(|(since, _)| since.elapsed() >= MIN_IDLE) {
                Some((_, at)) => {
                    let Connection { task, .. } = self.open.swap_remove(at);
                    task.abort();
                    let _ = task.await;
                }
                None => sleep(MIN_IDLE / 10).await,
            }
        }
    }

    fn serve(&self, stream: TcpStream, peer: SocketAddr) -> Connection {
        let idle_since = IdleSince(Arc::new(Mutex::new(Some(Instant::now()))));
        let shared = (self.routes.clone(), self.bodies.clone(), idle_since.clone());
        let answer = service_fn(move |request: Request<Incoming>| {
            let (routes, bodies, idle_since) = shared.clone();
            async move {
                let mut request = request.map(Body::new);
                request.extensions_mut().insert(ConnectInfo(peer));
                if !request.body().is_end_stream()
                    && let Ok(turn) = bodies.acquire_owned().await
                {
                    request = request.map(|body| with_timeouts(body, turn));
                }
                *idle_since.lock() = None;
                let response = TowerToHyperService::new(routes).call(request).await;
                *idle_since.lock() = Some(Instant::now());
                response
            }
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(READ_TIMEOUT)
            .max_buf_size(MAX_HEADER_BYTES)
            .serve_connection(TokioIo::new(stream), answer);
        let mut closing = self.closing.subscribe();
        let task = tokio::spawn(async move {
            let mut connection = pin!(connection);
            tokio::select! {
                _ = connection.as_mut() => return,
                _ = closing.changed() => {}
            }
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        });
        Connection { task, idle_since }
    }
}

/// The body keeps its turn until it ends or is dropped.
fn with_timeouts(body: Body, turn: OwnedSemaphorePermit) -> Body {
    let deadline = Instant::now() + BODY_TIMEOUT;
    let parts = stream::unfold(Some((body.into_data_stream(), turn)), move |state| async move {
        let (mut parts, turn) = state?;
        match timeout_at(deadline.min(Instant::now() + READ_TIMEOUT), parts.next()).await {
            Ok(part) => Some((part?.map_err(BoxError::from), Some((parts, turn)))),
            Err(elapsed) => Some((Err(elapsed.into()), None)),
        }
    });
    Body::from_stream(parts.fuse())
}

/// Whether a body could not be read because it came too slowly.
pub fn is_timeout(error: axum::Error) -> bool {
    anyhow::Error::new(error).chain().any(|cause| cause.is::<Elapsed>())
}
