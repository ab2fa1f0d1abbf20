//! The elements that a pipe or its rule set names as records.

use crate::formats::ReadSettings;

pub struct RecordPaths<'a> {
    /// The steps of each path, without their prefixes.
    paths: Vec<Vec<&'a str>>,
    /// A rule set's paths describe a whole format, so XML without them is of another format.
    pub are_of_set: bool,
}

fn is_named(step: &str, name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(step.as_bytes())
}

impl<'a> RecordPaths<'a> {
    pub fn new(settings: &'a ReadSettings) -> Self {
        let parse = |written: &'a [String]| {
            let paths = written.iter().map(|path| {
                let steps = path.split('/').filter_map(|step| step.trim().rsplit(':').next());
                Vec::from_iter(steps.filter(|step| !step.is_empty()))
            });
            Vec::from_iter(paths.filter(|steps| !steps.is_empty()))
        };
        let own = parse(settings.record_path.as_slice());
        if !own.is_empty() {
            return Self { paths: own, are_of_set: false };
        }
        let paths = parse(&settings.set_record_paths);
        Self { are_of_set: !paths.is_empty(), paths }
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    /// Whether a path leads to an element, given its name and those around it, innermost first.
    pub fn lead_to<'n>(&self, names: impl Iterator<Item = &'n [u8]> + Clone) -> bool {
        self.paths.iter().any(|steps| {
            let mut names = names.clone();
            steps
                .iter()
                .rev()
                .all(|step| names.next().is_some_and(|name| *step == "*" || is_named(step, name)))
        })
    }

    pub fn end_in(&self, name: &[u8]) -> bool {
        self.last_steps().any(|step| is_named(step, name))
    }

    pub fn have_step(&self, name: &[u8]) -> bool {
        self.paths.iter().flatten().any(|step| is_named(step, name))
    }

    /// For messages, as in `<Product> or <product>`.
    pub fn names(&self) -> String {
        let mut names = Vec::from_iter(self.last_steps().map(|step| format!("<{step}>")));
        names.sort();
        names.dedup();
        names.join(" or ")
    }

    fn last_steps(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().filter_map(|steps| steps.last().copied())
    }
}
