//! Tests a pipe against its source: the login, what is there, and its first records.

use anyhow::Result;
use serde::Serialize;

use super::{
    preview::{self, FirstFile, Preview, PreviewState},
    status::stored_sources,
};
use crate::{
    harvest::Choices,
    model::{
        Mistake, Mistakes, RecordId, Secret, Warning, names,
        yaml::{Node, Value},
    },
    run,
    site::{Pipe, Site},
};

const RECORDS_TRIED: usize = 20;
const RECORDS_SHOWN: usize = 5;
/// A full export may take an hour to fetch, and its first records are near its start.
const MAX_SAMPLE_BYTES: u64 = 8 << 20;

#[derive(Default, Serialize)]
pub struct ConnectionTest {
    /// What the next run would harvest.
    pub would_take: Vec<String>,
    pub first_records: Vec<TriedRecord>,
    pub choices: Vec<Choices>,
    /// Why a run would load nothing, or not what was meant. The test passed if there are none.
    #[serde(skip)]
    pub problems: Vec<Problem>,
    /// Why a test that passed leaves some doubt.
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub struct TriedRecord {
    pub id: Option<RecordId>,
    pub state: PreviewState,
    pub title: Option<String>,
    /// Why it fails.
    pub reason: Option<String>,
}

pub struct Problem {
    /// The keys to look at, of the pipe or of its `harvest`. It may not use them all.
    pub keys: Vec<String>,
    pub text: String,
}

impl Problem {
    /// Messages name settings in backticks. `otherwise` is for one that names none.
    pub fn new(text: impl Into<String>, otherwise: &[&str]) -> Self {
        let text = text.into();
        let named = Vec::from_iter(text.split('`').skip(1).step_by(2));
        let keys = if named.is_empty() { otherwise } else { &named };
        let key = |key: &&str| key.split(':').next().unwrap_or_default().to_owned();
        Self { keys: keys.iter().map(key).collect(), text }
    }

    fn of_harvest(error: &anyhow::Error) -> Self {
        let text = format!("{error:#}");
        let is_of_folder = text.contains("the directory ");
        Self::new(text, if is_of_folder { &["directory", "bucket"] } else { &["server", "url"] })
    }
}

/// Each `${NAME}` in a pipe's `harvest` that the environment lacks.
pub fn unset_variables(node: &Node) -> Vec<Mistake> {
    match &node.value {
        Value::Empty => Vec::new(),
        Value::Text(text) if Secret::stored_id(text).is_some() => Vec::new(),
        Value::Text(_) => Vec::from_iter(node.read::<Secret>().and_then(|it| it.reveal()).err()),
        Value::List(items) => items.iter().flat_map(unset_variables).collect(),
        Value::Map(entries) => entries.iter().flat_map(|(_, it)| unset_variables(it)).collect(),
    }
}

/// Stores nothing, and changes nothing at the source. A mistake in the settings is an error.
pub fn test(site: &Site, pipe: &Pipe) -> Result<ConnectionTest> {
    let (mut test, settings) = (ConnectionTest::default(), &pipe.settings);
    let Some(written) = settings.harvest.as_ref().filter(|_| settings.run_type.harvests()) else {
        return Ok(test);
    };
    let mut mistakes = site.unusable_passwords(pipe);
    mistakes.add(Mistakes(unset_variables(written)));
    mistakes.or(())?;

    test.choices = pipe.harvest()?.choices();
    test.problems.extend(test.choices.iter().flat_map(unknown_values));
    if !test.problems.is_empty() {
        return Ok(test);
    }
    let tried = run::preview_harvest(site, pipe).and_then(|lines| {
        test.would_take = lines;
        test.try_first_file(site, pipe)
    });
    match tried {
        Err(error) if error.is::<Mistake>() || error.is::<Mistakes>() => return Err(error),
        Err(error) => test.problems.push(Problem::of_harvest(&error)),
        Ok(()) => {}
    }
    Ok(test)
}

fn unknown_values(Choices { key, offered, unknown }: &Choices) -> Vec<Problem> {
    let known = Vec::from_iter(offered.iter().map(|choice| choice.value.as_str()));
    let problem = |value: &String| {
        let hint = names::closest(value, &known).map(|it| format!("; did you mean {it:?}?"));
        let text = format!("the server has no {key} {value:?}{}", hint.unwrap_or_default());
        Problem { keys: vec![(*key).to_owned()], text }
    };
    unknown.iter().map(problem).collect()
}

impl ConnectionTest {
    fn try_first_file(&mut self, site: &Site, pipe: &Pipe) -> Result<()> {
        let folder = tempfile::tempdir()?;
        let (path, name) = match preview::first_file(pipe, folder.path(), MAX_SAMPLE_BYTES)? {
            FirstFile::Whole { path, name } => (path, Some(name)),
            FirstFile::Start(path) => (path, None),
            FirstFile::None(warnings) => return self.found_nothing(site, pipe, &warnings),
        };
        let shown = name.as_deref().unwrap_or("the first file");
        match (preview::of_file(site, pipe, &path, shown, RECORDS_TRIED), name) {
            (Ok(previews), _) => self.add_records(previews),
            (Err(error), Some(_)) => {
                self.problems.push(Problem::new(format!("{error:#}"), &["files", "url"]));
            }
            (Err(_), None) => self.warnings.push(format!(
                "no record was tried, as none could be read from the first file's first {} MB",
                MAX_SAMPLE_BYTES >> 20
            )),
        }
        Ok(())
    }

    fn found_nothing(&mut self, site: &Site, pipe: &Pipe, warnings: &[Warning]) -> Result<()> {
        // Such a folder is empty between deliveries.
        if pipe.harvest()?.removes_files()
            && stored_sources(&mut site.store()?)?.contains(pipe.source()?)
        {
            self.warnings.push("no file is waiting, so no record was tried".into());
            return Ok(());
        }
        let text = match warnings.first() {
            Some(warning) => format!("{}: {}", warning.kind.0, warning.example),
            None => "the source has no records for these settings".into(),
        };
        self.would_take.retain(|line| *line != text);
        self.problems.push(Problem::new(text, &["files", "set", "query"]));
        Ok(())
    }

    fn add_records(&mut self, mut previews: Vec<Preview>) {
        previews.retain(|preview| preview.state != PreviewState::Deleted);
        let reasons = Vec::from_iter(previews.iter().filter_map(|it| it.reason.as_deref()));
        let (failed, tried) = (reasons.len(), previews.len());
        match reasons.first() {
            Some(reason) if failed == tried => {
                let mut problem =
                    Problem::new(format!("every record that was tried fails: {reason}"), &[]);
                match problem.keys.iter().any(|key| key == "normalization") {
                    true => problem.keys.push("metadata_format".into()),
                    false => problem.keys.push("normalization".into()),
                }
                self.problems.push(problem);
            }
            Some(reason) => {
                self.warnings
                    .push(format!("{failed} of the first {tried} records would fail: {reason}"));
            }
            None if tried == 0 => {
                self.warnings
                    .push("the first records are deletions, so the rules were not tried".into());
            }
            None => {}
        }
        let tried = previews.into_iter().take(RECORDS_SHOWN).map(|preview| TriedRecord {
            title: preview.pnx.first("display.title").map(str::to_owned),
            id: preview.id,
            state: preview.state,
            reason: preview.reason,
        });
        self.first_records = tried.collect();
    }
}
