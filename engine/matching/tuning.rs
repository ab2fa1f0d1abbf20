//! Fits the points of a profile's lines to labelled pairs, and writes the profile that results.

use std::fmt::Write;

use serde::Serialize;

use super::settings;
use crate::model::{Located, Mistake, Place, SiteFiles};

/// Ten points make a match three times as likely, so this is one point in log odds.
const POINT: f64 = 0.109_861;
/// How far a line's points are expected to be from the profile's. It keeps a few labels from
/// moving them much.
const LEEWAY: f64 = 8.0;
const MAX_ROUNDS: usize = 200;

/// A labelled pair.
pub struct Example {
    /// The positions of the lines that gave it points.
    pub lines: Vec<usize>,
    pub is_same: bool,
}

impl Example {
    pub fn points(&self, of_lines: &[i32]) -> i32 {
        self.lines.iter().map(|&line| of_lines[line]).sum()
    }
}

#[derive(Clone, Serialize)]
pub struct LinePoints {
    pub comparison: String,
    pub line: String,
    /// The line in a cataloguer's words.
    pub because: String,
    pub before: i32,
    pub after: i32,
    /// The labelled pairs that it gave points to.
    pub pairs: u64,
}

/// Logistic regression with a normal prior around `start`, by Newton steps on one line at a time.
pub fn fit(examples: &[&Example], start: &[i32], threshold: i32) -> Vec<i32> {
    let mut examples_of = vec![Vec::new(); start.len()];
    for (at, example) in examples.iter().enumerate() {
        example.lines.iter().for_each(|&line| examples_of[line].push(at));
    }
    // A pair at the threshold matches, so even odds are half a point below it.
    let lead = |example: &&Example| f64::from(example.points(start) - threshold) + 0.5;
    let mut leads = Vec::from_iter(examples.iter().map(lead));
    let mut shifts = vec![0.0; start.len()];
    for _ in 0..MAX_ROUNDS {
        let mut largest_step: f64 = 0.0;
        for (own, shift) in examples_of.iter().zip(&mut shifts) {
            let (mut slope, mut curve) = (-*shift / LEEWAY.powi(2), LEEWAY.powi(-2));
            for &at in own {
                let chance = 1.0 / (1.0 + (-POINT * leads[at]).exp());
                slope += POINT * (f64::from(examples[at].is_same) - chance);
                curve += POINT.powi(2) * chance * (1.0 - chance);
            }
            // Far from the best value, a full step overshoots.
            let step = (slope / curve).clamp(-5.0, 5.0);
            *shift += step;
            own.iter().for_each(|&at| leads[at] += step);
            largest_step = largest_step.max(step.abs());
        }
        if largest_step < 0.02 {
            break;
        }
    }
    start.iter().zip(shifts).map(|(points, shift)| points + shift.round() as i32).collect()
}

/// A profile that extends `base`. A comparison is replaced whole, so its other lines are repeated.
pub fn profile_text(
    base: &str,
    changes: &[LinePoints],
    files: &dyn SiteFiles,
) -> Result<String, Mistake> {
    let name = Located { value: base.to_owned(), place: Place::whole("bibpipe.yaml") };
    let profile = settings::profile(&settings::layers(&name, files)?)?;
    let comparisons = profile.get("dedup").and_then(|dedup| dedup.get("comparisons"));
    let mut text = format!("extends: {}\n\ndedup:\n  comparisons:\n", scalar(base));
    for (name, lines) in settings::entries(comparisons)? {
        let own = Vec::from_iter(changes.iter().filter(|change| change.comparison == *name.value));
        if own.is_empty() {
            continue;
        }
        let _ = writeln!(text, "    {}:", scalar(name));
        for (line, outcome) in lines.entries()? {
            let outcome = match own.iter().find(|change| change.line == *line.value) {
                Some(change) => format!("{}  # was {}", change.after, change.before),
                // The line's words in parentheses are inherited.
                None => outcome.text()?.split('(').next().unwrap_or_default().trim().to_owned(),
            };
            let _ = writeln!(text, "      {}: {outcome}", scalar(line));
        }
    }
    Ok(text)
}

fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && text.chars().all(|c| c.is_alphanumeric() || " _-/%'.".contains(c));
    if is_plain { text.to_owned() } else { serde_json::Value::from(text).to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn enough_labels_recover_the_points_that_made_them() {
        let (truth, start) = ([30, -25, 10, -5, 7], [20, -5, 10, 5, 7]);
        let mut random = fastrand::Rng::with_seed(1);
        let examples = Vec::from_iter((0..5000).map(|_| {
            let lines = Vec::from_iter((0..4).filter(|_| random.bool()));
            let lead = f64::from(lines.iter().map(|&line| truth[line]).sum::<i32>()) - 14.5;
            Example { lines, is_same: random.f64() < 1.0 / (1.0 + 3f64.powf(-lead / 10.0)) }
        }));
        let fitted = fit(&Vec::from_iter(&examples), &start, 15);
        assert!(
            fitted.iter().zip(truth).all(|(ours, truth)| (ours - truth).abs() <= 2),
            "{fitted:?}"
        );
        assert_eq!(fitted[4], 7, "a line that no pair has must not move");
    }
}
