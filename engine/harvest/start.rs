//! From what time on a run asks for changes.

use std::time::Duration;

use jiff::Timestamp;

use super::{delivery::Request, settings::Settings};
use crate::model::HarvestPosition;

pub const DEFAULT_OVERLAP: Duration = Duration::from_mins(5);

pub struct Start {
    /// `None` for all that the source has.
    pub since: Option<Timestamp>,
    /// Where the last good harvest ended.
    pub position: Option<Timestamp>,
    /// A `--from` later than the position skips changes, so the position must not move.
    pub leaves_gap: bool,
}

impl Start {
    pub fn new(settings: &Settings, request: &Request, default_overlap: Duration) -> Self {
        let overlap = settings.overlap.map_or(default_overlap, |overlap| overlap.0);
        let position = request.position.and_then(|it| it.0.parse::<Timestamp>().ok());
        let incremental_from = position.filter(|_| !settings.static_date);
        let incremental_from = incremental_from.and_then(|it| it.checked_sub(overlap).ok());
        let since = match request.from {
            Some(from) => Some(from.0),
            None if request.everything => None,
            None => incremental_from.max(settings.from.map(|from| from.0)),
        };
        let leaves_gap = request.from.zip(position).is_some_and(|(from, last)| from.0 > last);
        Self { since, position, leaves_gap }
    }
}

pub fn position_at(time: Timestamp) -> HarvestPosition {
    HarvestPosition(format!("{time:.0}"))
}
