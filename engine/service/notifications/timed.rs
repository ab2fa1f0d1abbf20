//! Notices that the clock triggers: a source has sent nothing for too long, or a day has ended.

use anyhow::Result;
use jiff::{Timestamp, ToSpan, civil::Date};

use crate::{
    run::notices::{News, NotificationState},
    site::{Event, PipeSettings, Site},
    store::Store,
};

/// After a long stop, only the last days are still reported.
const MAX_DAYS_BEHIND: i64 = 7;

pub fn queue_timed_notices(site: &Site, now: Timestamp, store: &mut Store) -> Result<()> {
    let yesterday = site.settings.scheduler.zone().to_datetime(now).date().yesterday()?;
    let pipes = site.all_pipe_settings().filter_map(|(_, read)| read.ok());
    for (pipe, settings) in pipes.filter(|(_, pipe)| pipe.enabled && !pipe.notify.is_empty()) {
        let advance = |state: &mut NotificationState| {
            let mut news = days_ended(state, &settings, yesterday);
            news.extend(silence(state, &settings, now));
            news
        };
        // Writing waits for the catalog's one writer, so look first.
        let before = NotificationState::of(&pipe, store)?;
        let mut after = before.clone();
        advance(&mut after);
        if after != before {
            NotificationState::update(&pipe, now, store, advance)?;
        }
    }
    Ok(())
}

/// Each length in `silent_for` is reported once, when the silence reaches it.
fn silence(state: &mut NotificationState, settings: &PipeSettings, now: Timestamp) -> Option<News> {
    let since = *state.heard.get_or_insert(now);
    let lengths = settings.notify.iter().filter_map(|notify| notify.silent_for);
    let reached = lengths.map(|length| length.0).filter(|length| since + *length <= now).max()?;
    let told = state.silence_told;
    state.silence_told = told.max(reached);
    (reached > told).then_some(News::Silence { since, told, reached })
}

fn days_ended(
    state: &mut NotificationState,
    settings: &PipeSettings,
    yesterday: Date,
) -> Vec<News> {
    let told = state.day_told.unwrap_or(yesterday);
    state.day_told = Some(told.max(yesterday));
    let is_wanted = settings.notify.iter().any(|notify| notify.wants(Event::DailyReport));
    let days = told.max(yesterday.saturating_sub(MAX_DAYS_BEHIND.days())).series(1.day()).skip(1);
    days.take_while(|day| is_wanted && *day <= yesterday).map(News::DayEnded).collect()
}
