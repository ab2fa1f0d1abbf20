//! What all services share: where to start, a checkpoint at every page, and the next position.

use std::{thread, time::Duration};

use crossbeam_channel::{RecvTimeoutError, Sender};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::pending_page::{Page, PendingPage};
use crate::{
    harvest::{
        config::Harvest,
        delivery::{Finished, HarvestError, Harvester, Receiver, Request},
        settings::Settings,
        start::{DEFAULT_OVERLAP, Start, position_at},
    },
    model::{LedgerEntry, Stop, Warning},
    net::Monitor,
};

const MAX_RESTARTS: u8 = 2;

/// A fresh clone serves each attempt at the list.
pub trait PagedApi: Clone + Send + 'static {
    /// The place in the list. Its default is the start.
    type Cursor: Clone + Default + Send + Serialize + DeserializeOwned;

    /// Asks for the next page, and advances the checkpoint.
    fn next_page(
        &mut self,
        state: &mut Checkpoint<Self::Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError>;
}

pub enum PageOutcome {
    Page(Page),
    /// The response had no records.
    Empty,
    /// The server rejected its own resumption token, for this reason.
    TokenRejected(String),
}

/// How far a harvest has come. Stored with each page, so that it can resume.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Checkpoint<C> {
    /// `None` for all that the service has.
    pub since: Option<Timestamp>,
    /// Where the last good harvest ended.
    pub position: Option<Timestamp>,
    /// The server's time at the first page, which becomes the next position.
    pub started: Option<Timestamp>,
    pub cursor: C,
    pub is_over: bool,
    /// What may have been missed. If there is any, a reload deletes no records.
    pub gaps: Vec<String>,
    /// Whether the next harvest must cover this one's time again.
    pub keeps_position: bool,
    pages: usize,
}

impl<C> Checkpoint<C> {
    /// The server's clock is read at the end of the first call, and the list was made before that.
    pub fn note_start(&mut self, asked_at: Timestamp, server_time: Option<Timestamp>) {
        let took = Timestamp::now().duration_since(asked_at);
        let by_server = server_time.and_then(|time| time.checked_sub(took).ok());
        self.started.get_or_insert(by_server.unwrap_or(asked_at));
    }
}

pub trait WarningSink: Monitor {
    fn warn(&mut self, warning: Warning);
}

enum Event<C> {
    Page(Page, Checkpoint<C>),
    Warning(Warning),
    Restart,
    /// The reason for a wait, and its length.
    Waiting(String, Duration),
    /// Carries nothing. Sending it shows the fetching thread whether the harvest is still wanted.
    Heartbeat,
    End(Result<Checkpoint<C>, HarvestError>),
}

impl<C> Monitor for Sender<Event<C>> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        self.send(Event::Heartbeat).map_err(|_| Stop::Terminate)
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.send(Event::Waiting(reason.into(), length)).ok();
    }
}

impl<C> WarningSink for Sender<Event<C>> {
    fn warn(&mut self, warning: Warning) {
        self.send(Event::Warning(warning)).ok();
    }
}

pub struct Paged<S> {
    service: S,
    settings: Settings,
}

impl<S: PagedApi> Paged<S> {
    pub fn new(harvest: &Harvest, service: S) -> Self {
        Self { service, settings: harvest.settings.clone() }
    }

    fn start(&self, request: &Request) -> Checkpoint<S::Cursor> {
        let Start { since, position, leaves_gap } =
            Start::new(&self.settings, request, DEFAULT_OVERLAP);
        Checkpoint { since, position, keeps_position: leaves_gap, ..Checkpoint::default() }
    }

    /// Fetches on a thread of its own, one request at a time and at most one page ahead. So a page
    /// comes in while the last is stored, and a slow server never keeps a run from stopping.
    fn fetch(
        &self,
        start: Checkpoint<S::Cursor>,
        resumed: Option<Checkpoint<S::Cursor>>,
    ) -> crossbeam_channel::Receiver<Event<S::Cursor>> {
        let (mut sender, events) = crossbeam_channel::bounded(0);
        let service = self.service.clone();
        let pause = self.settings.pause.map_or(Duration::ZERO, |pause| pause.0);
        let span = tracing::Span::current();
        thread::spawn(move || {
            let _span = span.entered();
            let end = fetch_pages(&service, &start, resumed, pause, &mut sender);
            sender.send(Event::End(end)).ok();
        });
        events
    }
}

fn fetch_pages<S: PagedApi>(
    fresh: &S,
    start: &Checkpoint<S::Cursor>,
    resumed: Option<Checkpoint<S::Cursor>>,
    pause: Duration,
    sender: &mut Sender<Event<S::Cursor>>,
) -> Result<Checkpoint<S::Cursor>, HarvestError> {
    let (mut service, mut state) = (fresh.clone(), resumed.unwrap_or_else(|| start.clone()));
    let mut restarts = 0;
    while !state.is_over {
        let event = match service.next_page(&mut state, sender)? {
            PageOutcome::Page(page) => {
                state.pages += 1;
                tracing::debug!(page = state.pages, records = page.records, "page fetched");
                Event::Page(page, state.clone())
            }
            PageOutcome::Empty => Event::Heartbeat,
            PageOutcome::TokenRejected(cause) if restarts == MAX_RESTARTS => {
                let tries = restarts + 1;
                let text =
                    format!("gave up after asking for the whole list {tries} times: {cause}");
                return Err(HarvestError::Failed(text));
            }
            PageOutcome::TokenRejected(cause) => {
                let count = format!("restart {} of {MAX_RESTARTS}", restarts + 1);
                tracing::info!(target: "wait", "asking for the list again from its first page ({count}): {cause}");
                sender.warn(Warning::new("the list had to be started again", cause));
                (service, state, restarts) = (fresh.clone(), start.clone(), restarts + 1);
                Event::Restart
            }
        };
        sender.send(event).map_err(|_| Stop::Terminate)?;
        sender.check_stop()?;
        if !state.is_over {
            sender.pause("before the next page (`pause`)", pause)?;
        }
    }
    Ok(state)
}

impl<S: PagedApi> Harvester for Paged<S> {
    fn harvest(
        &mut self,
        request: &Request,
        receiver: &mut dyn Receiver,
    ) -> Result<Finished, HarvestError> {
        let mut checkpoint = request.checkpoint.map(String::from);
        let mut sizes: Vec<u64> = request.done.iter().map(|item| item.size).collect();
        if let Some(pending) = PendingPage::recover(request.folder, sizes.len() + 1) {
            checkpoint = Some(pending.checkpoint.clone());
            sizes.push(pending.item.size);
            pending.commit(request.folder, receiver)?;
        }
        let resumed = checkpoint.and_then(|json| serde_json::from_str(&json).ok());
        let resumed = resumed.filter(|state: &Checkpoint<_>| state.pages == sizes.len());
        if resumed.is_none() && !std::mem::take(&mut sizes).is_empty() {
            receiver.restart()?;
        }
        let mut bytes = sizes.iter().sum();
        let events = self.fetch(self.start(request), resumed);
        let state = loop {
            match events.recv_timeout(Duration::from_millis(100)) {
                Ok(Event::Page(page, state)) => {
                    let checkpoint = serde_json::to_string(&state).map_err(anyhow::Error::new)?;
                    let pending =
                        PendingPage::write(request.folder, state.pages, &page, checkpoint)?;
                    bytes += pending.item.size;
                    // Takes the `Heartbeat` that follows each page, which lets the next request go.
                    events.recv().ok();
                    pending.commit(request.folder, receiver)?;
                }
                Ok(Event::Warning(warning)) => receiver.warn(warning),
                Ok(Event::Waiting(reason, length)) => receiver.waiting(&reason, length),
                Ok(Event::Restart) => {
                    receiver.restart()?;
                    bytes = 0;
                }
                Ok(Event::End(end)) => break end?,
                Ok(Event::Heartbeat) | Err(RecvTimeoutError::Timeout) => {}
                Err(error) => return Err(anyhow::Error::new(error).into()),
            }
            receiver.progress(bytes, None)?;
        };
        let position = state.started.filter(|_| !state.keeps_position).or(state.position);
        let position = position.map(position_at);
        Ok(Finished { position, passed_over: state.gaps, ..Finished::default() })
    }

    fn release(&mut self, _: &[LedgerEntry]) -> Result<(), HarvestError> {
        Ok(())
    }

    fn preview(&mut self, request: &Request) -> Result<Vec<String>, HarvestError> {
        let start = self.start(request);
        let mut lines = vec![match start.since {
            Some(since) => format!("a run would ask for the changes since {since:.0}"),
            None => "a run would ask for all records".into(),
        }];
        for event in self.fetch(start, None) {
            match event {
                Event::Page(page, state) => {
                    let more = if state.is_over { "" } else { ", and there are more pages" };
                    lines.push(format!("records on the first page: {}{more}", page.records));
                    break;
                }
                Event::Warning(it) => lines.push(format!("{}: {}", it.kind.0, it.example)),
                Event::End(end) => end.map(|_| lines.push("there are none".into()))?,
                Event::Restart | Event::Waiting(..) | Event::Heartbeat => {}
            }
        }
        Ok(lines)
    }
}
