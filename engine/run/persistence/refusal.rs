//! Why a delivery is refused, and what the user can do next.

use crate::model::{Run, RunDetail, RunStatus, RunType};

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("{file} is damaged: {damage}")]
    Damaged { file: String, damage: String },
    #[error("{file} can't be loaded: {cause}")]
    Unsupported { file: String, cause: String },
    #[error("{file} holds more than {most} records, which is the pipe's max_records_per_file")]
    TooManyRecords { file: String, most: u64 },
    #[error("all {records} records of {file} failed")]
    AllFailed { file: String, records: u64 },
    #[error("{failed} of the first {read} records of {file} failed, so no more were read")]
    Hopeless { file: String, failed: u64, read: u64 },
    #[error("{failed} of {read} records failed, which is over the error_threshold of {limit}")]
    TooManyFailures { failed: u64, read: u64, limit: String },
    #[error("the reload would remove {removed} of the source's {present} records, and {why}")]
    DeletionsHeld { removed: u64, present: u64, why: String },
    #[error("the delivery is held, as {harm}; that is over hold_when ({limits})")]
    ChangesHeld { harm: String, limits: String },
}

/// A file's name as one word of a command that the user may paste.
fn quoted(name: &str) -> String {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
    match (is_plain, name.starts_with('-')) {
        (true, false) => format!(" {name}"),
        _ => format!("='{}'", name.replace('\'', r"'\''")),
    }
}

impl Refusal {
    pub fn describe(&self, run: &mut Run, detail: &RunDetail, is_submitted: bool) {
        let (id, pipe) = (run.id, &run.pipe);
        let again = match run.run_type {
            _ if is_submitted => "post it again".into(),
            RunType::Undo if let Some(target) = run.undoes => format!("bibpipe undo {target}"),
            RunType::Regular => format!("bibpipe run {pipe}"),
            other => format!("bibpipe run {pipe} --type {other}"),
        };
        let see = format!("See the records and their reasons: bibpipe failed {pipe}");
        let fix = format!(
            "Or fix the pipe or its rules, and validate the same delivery again: bibpipe resume {id}"
        );
        let replace = format!("Have the file replaced at the source, then: {again}");
        let skip = |file| {
            format!(
                "Or load the rest and skip this file for good: bibpipe resume {id} --skip-file{}",
                quoted(file)
            )
        };
        (run.status, run.next_steps) = match self {
            Self::Damaged { file, .. } | Self::Unsupported { file, .. } => {
                (RunStatus::StoppedError, vec![replace, skip(file), fix])
            }
            Self::TooManyRecords { file, .. } => {
                let split = format!("Have it replaced by smaller files, then: {again}");
                (RunStatus::ThresholdExceeded, vec![split, skip(file), fix])
            }
            Self::AllFailed { file, .. } | Self::Hopeless { file, .. } => {
                (RunStatus::ThresholdExceeded, vec![see, replace, skip(file), fix])
            }
            Self::TooManyFailures { .. } => (
                RunStatus::ThresholdExceeded,
                vec![
                    see,
                    format!(
                        "Have them fixed, and the whole delivery sent again with its good records, then: {again}"
                    ),
                    format!(
                        "Or fix the rules or raise error_threshold, and validate the same delivery again: bibpipe resume {id}"
                    ),
                ],
            ),
            Self::ChangesHeld { .. } => (
                RunStatus::ChangesHeld,
                vec![
                    format!("If that is meant: bibpipe resume {id} --allow-changes"),
                    format!("If not, have the file replaced at the source, then: {again}"),
                ],
            ),
            Self::DeletionsHeld { .. } => (
                RunStatus::DeletionsHeld,
                vec![
                    format!("If those records should go: bibpipe resume {id} --allow-deletions"),
                    format!("If the export is incomplete, have it sent again, then: {again}"),
                ],
            ),
        };
        let commonest = detail.total(|file| &file.failed).0.into_iter().next();
        run.cause = Some(match (self, commonest) {
            (
                Self::AllFailed { .. } | Self::Hopeless { .. } | Self::TooManyFailures { .. },
                Some(reason),
            ) => {
                format!("{self} (most often: {})", reason.kind)
            }
            _ => self.to_string(),
        });
    }
}
