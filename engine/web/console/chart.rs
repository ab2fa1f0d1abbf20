//! A pipe's history as a row of bars: height for the records read, colour for how the run ended.

use maud::{Markup, html};

use super::markup::{Severity, counted, number, run_severity, run_state};
use crate::model::Run;

pub const RUNS: usize = 20;
const BAR_SPACING: usize = 8;
const HEIGHT: u64 = 32;
const MIN_BAR_HEIGHT: u64 = 4;

/// `runs` are newest first, and the newest is drawn on the right.
pub fn history(runs: &[Run]) -> Markup {
    let runs = &runs[..runs.len().min(RUNS)];
    // Square roots, so that a first full load doesn't flatten the nightly changes.
    let size = |run: &Run| (run.counts.read * 100).isqrt();
    let largest = runs.iter().map(size).max().unwrap_or(0).max(1);
    let need_attention = runs.iter().filter(|run| run_severity(run) <= Severity::Warning).count();
    let label =
        format!("{} shown, {need_attention} with problems", counted(runs.len() as u64, "run"));
    html! {
        svg.chart role="img" aria-label=(label) viewBox={ "0 0 " (RUNS * BAR_SPACING) " " (HEIGHT) } {
            @for slot in 0..RUNS {
                @let run = runs.get(slot);
                @let height = run.map_or(2, |run| MIN_BAR_HEIGHT + (HEIGHT - MIN_BAR_HEIGHT) * size(run) / largest);
                rect class=[run.map(run_severity)] x=((RUNS - 1 - slot) * BAR_SPACING + 2) y=(HEIGHT - height) width=(BAR_SPACING - 2) height=(height) rx="1" {
                    @if let Some(run) = run { title { "Run " (run.id) ": " (run_state(run)) "; " (number(run.counts.read)) " read" } }
                }
            }
        }
    }
}
