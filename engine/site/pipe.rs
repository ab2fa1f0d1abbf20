//! Finds a site's pipes, and checks and compiles each.

use super::{Limits, Mapping, Notify, PipeSettings, ReportFolder, Site, extends};
use crate::{
    harvest::Harvest,
    model::{
        Fingerprint, Located, Mistake, Mistakes, PipeName, Place, RunType, SiteFile, SiteFiles,
        SourceCode, yaml::Node,
    },
};

/// A pipe as it was when it was read. Editing its files doesn't disturb a run that holds it.
pub struct Pipe {
    pub name: PipeName,
    /// A `dedup_frbr` pipe has none.
    pub source: Option<SourceCode>,
    pub settings: PipeSettings,
    pub harvest: Option<Harvest>,
    pub mapping: Option<Mapping>,
    /// Covers the whole of its YAML, with all that it inherits.
    pub fingerprint: Fingerprint,
    place: Place,
}

impl PipeSettings {
    pub fn source_of(&self, pipe: &PipeName) -> Option<SourceCode> {
        let source = self.source.as_deref().unwrap_or(pipe);
        (self.run_type != RunType::DedupFrbr).then(|| source.clone())
    }

    fn check_file_limit(&self) -> Result<(), Mistake> {
        if let Some(most) = self.max_records_per_file.as_ref().filter(|most| most.value == 0) {
            let mistake = most.place.mistake("`max_records_per_file` can't be 0");
            return Err(mistake.fix("leave it out for no limit"));
        }
        Ok(())
    }
}

impl Pipe {
    /// Stands in for a pipe whose file is gone, so that its source can still be deleted.
    pub fn without_file(name: &PipeName, source: &SourceCode) -> Result<Self, Mistake> {
        let node = Node::parse(format!("pipes/{name}.yaml"), b"type: delete_source")?;
        Ok(Self {
            name: name.clone(),
            source: Some(source.clone()),
            settings: node.read()?,
            harvest: None,
            mapping: None,
            fingerprint: Fingerprint::default(),
            place: node.place,
        })
    }

    pub fn limits(&self) -> Limits {
        Limits::new(self.settings.error_threshold, self.settings.max_deletions)
    }

    pub fn source(&self) -> Result<&SourceCode, Mistake> {
        self.source
            .as_ref()
            .ok_or_else(|| self.place.mistake("a dedup_frbr pipe has no source of its own"))
    }

    pub fn harvest(&self) -> Result<&Harvest, Mistake> {
        self.harvest
            .as_ref()
            .ok_or_else(|| missing(&self.place, "harvest", "{method: copy, directory: FOLDER}"))
    }

    pub fn mapping(&self) -> Result<&Mapping, Mistake> {
        self.source()?;
        self.mapping.as_ref().ok_or_else(|| missing(&self.place, "normalization", "marc21"))
    }

    /// Checks that the pipe has the settings that a type of run needs.
    pub fn can_run(&self, run_type: RunType) -> Result<(), Mistake> {
        match run_type {
            RunType::Regular | RunType::DeleteAndReload => {
                self.harvest().and(self.mapping()).map(drop)
            }
            RunType::NoHarvest => self.mapping().map(drop),
            RunType::DeleteSource => self.source().map(drop),
            RunType::DedupFrbr => Ok(()),
            RunType::Undo => Err(Mistake::new("a pipe can't be run as the type undo")
                .fix("name the run to take back, as in `bibpipe undo 12`")),
        }
    }
}

fn missing(place: &Place, key: &str, example: &str) -> Mistake {
    place
        .mistake(format!("`{key}` is missing"))
        .fix(format!("add a line such as `{key}: {example}`"))
}

impl Site {
    /// The names of the files in `pipes/`, sorted. One that is not a valid name fails when read.
    pub fn pipe_names(&self) -> Vec<String> {
        self.files().yaml_names("pipes")
    }

    /// A pipe's settings, with those that it inherits, before any rule is compiled.
    pub fn pipe_settings(&self, name: &str) -> Result<(PipeName, PipeSettings), Mistake> {
        if let Some(read) = self.snapshot.as_ref().and_then(|snapshot| snapshot.pipes.get(name)) {
            return read.clone();
        }
        let (name, file) = self.pipe_file(name)?;
        let settings = self.inherited(&name, &file)?.read()?;
        Ok((name, settings))
    }

    /// What `pipe_settings` gives for each of `pipe_names`, with the folder listed just once.
    pub fn all_pipe_settings(
        &self,
    ) -> impl Iterator<Item = (String, Result<(PipeName, PipeSettings), Mistake>)> {
        self.pipe_names().into_iter().map(|listed| {
            let read = self.listed_file(&listed).and_then(|(name, file)| {
                self.inherited(&name, &file)?.read().map(|settings| (name, settings))
            });
            (listed, read)
        })
    }

    pub fn pipe(&self, name: &str) -> Result<Pipe, Mistakes> {
        let (name, file) = self.pipe_file(name)?;
        self.compile_pipe(name, &file)
    }

    /// Checks and compiles a pipe's text, which needn't have been saved yet.
    pub fn compile_pipe(&self, name: PipeName, file: &SiteFile) -> Result<Pipe, Mistakes> {
        let node = self.inherited(&name, file)?;
        let settings: PipeSettings = node.read()?;
        let source = settings.source_of(&name);
        let mut mistakes = Mistakes::default();
        let harvest = settings.harvest.as_ref().and_then(|harvest| {
            let (harvest, _) = self.with_passwords(settings.owner.as_deref(), harvest);
            let harvest = Harvest::load(&harvest, &self.root, &settings.deletions.files);
            Some(mistakes.keep(harvest)?.for_holdings(settings.holdings.is_some()))
        });
        let mapping =
            source.as_ref().zip(settings.normalization.as_ref()).and_then(|(source, set)| {
                mistakes.keep(self.check_shared_source(&name, source, set, &settings));
                for named in &settings.authorities {
                    mistakes.keep(self.check_authorities(source, named));
                }
                mistakes.keep(Mapping::compile(&name, source, set, &settings, &self.files()))
            });
        let record_path = mapping.as_ref().and_then(|mapping| mapping.read.record_path.clone());
        let harvest = harvest.map(|harvest| harvest.with_record_path(record_path));
        mistakes.keep(settings.check_file_limit());
        if let Some(reports) = &settings.partner_reports {
            mistakes.keep(ReportFolder::check(reports, harvest.as_ref(), &self.root));
        }
        for notify in &settings.notify {
            mistakes.keep(Notify::check(notify, &self.settings));
        }
        let fingerprint = Fingerprint::of(node.to_json().to_string());
        let pipe =
            Pipe { name, source, settings, harvest, mapping, fingerprint, place: node.place };
        let pipe = mistakes.or(pipe)?;
        pipe.can_run(pipe.settings.run_type)?;
        Ok(pipe)
    }

    /// The first of a source's pipes that has rules, and so says what kind of records it has.
    pub fn pipe_with_rules(&self, source: &SourceCode) -> Result<Pipe, Mistakes> {
        let mut pipes = self.pipes_of(source).into_iter();
        let Some((name, _)) = pipes.find(|(_, settings)| settings.normalization.is_some()) else {
            let cause = format!("no pipe says what kind of records the source {source} has");
            return Err(Mistake::new(cause).into());
        };
        self.pipe(&name)
    }

    /// The readable pipes of a source, with their settings.
    pub fn pipes_of(&self, source: &SourceCode) -> Vec<(PipeName, PipeSettings)> {
        if let Some(snapshot) = &self.snapshot {
            return snapshot.pipes_of(source);
        }
        // Only a file that mentions the source can name it, which spares parsing all the others.
        let mentions =
            |file: SiteFile| encoding_rs::UTF_8.decode(&file.bytes).0.contains(&**source);
        let may_load = |name: &String| {
            **name == **source
                || self
                    .files()
                    .read(&format!("pipes/{name}.yaml"))
                    .ok()
                    .flatten()
                    .is_some_and(mentions)
        };
        let all = self
            .pipe_names()
            .into_iter()
            .filter(may_load)
            .filter_map(|name| self.pipe_settings(&name).ok());
        all.filter(|(name, settings)| settings.source_of(name).as_ref() == Some(source)).collect()
    }

    /// Whether any of a source's pipes names a holdings set.
    pub fn has_holdings(&self, source: &SourceCode) -> bool {
        self.pipes_of(source).iter().any(|(_, settings)| settings.holdings.is_some())
    }

    pub fn pipe_file(&self, given: &str) -> Result<(PipeName, SiteFile), Mistake> {
        if self.snapshot.as_ref().is_some_and(|snapshot| snapshot.pipes.contains_key(given)) {
            return self.listed_file(given);
        }
        // The shell completes a pipe's path more readily than its name.
        let name = given.trim_start_matches("./").trim_start_matches("pipes/");
        let name = name.trim_end_matches(".yaml").trim_end_matches(".yml");
        let known = self.pipe_names();
        if !known.iter().any(|known| known == name) {
            return Err(Mistake::unknown("pipe", name, known.iter().map(String::as_str)));
        }
        self.listed_file(name)
    }

    fn listed_file(&self, name: &str) -> Result<(PipeName, SiteFile), Mistake> {
        let unknown = || Mistake::unknown("pipe", name, []);
        let path = format!("pipes/{name}.yaml");
        let name = name.parse().map_err(|_| {
            let valid = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            Place::whole(path.as_str())
                .mistake("a pipe's name can have only letters, digits and underscores, up to 100")
                .fix(format!("rename the file to {valid:.100}.yaml"))
        })?;
        Ok((name, self.files().read(&path)?.ok_or_else(unknown)?))
    }

    pub(super) fn inherited(&self, name: &PipeName, file: &SiteFile) -> Result<Node, Mistake> {
        extends::inherit(file.yaml()?, &self.files(), &mut vec![name.to_string()])
    }

    /// A source's records are renormalized together, so its pipes must agree on how.
    fn check_shared_source(
        &self,
        name: &PipeName,
        source: &SourceCode,
        normalization: &Located<String>,
        settings: &PipeSettings,
    ) -> Result<(), Mistake> {
        let sets = |settings: &PipeSettings| {
            [&settings.normalization, &settings.enrichment].map(|set| set.as_deref().cloned())
        };
        let differs = |(other, theirs): &(PipeName, PipeSettings)| {
            other != name && theirs.normalization.is_some() && sets(theirs) != sets(settings)
        };
        match self.pipes_of(source).into_iter().find(differs) {
            None => Ok(()),
            Some((other, _)) => Err(normalization
                .place
                .mistake(format!("pipe {other} loads the same source, {source}, with different rule or enrichment sets"))
                .fix("name the same normalization and enrichment in both, or give each its own source")),
        }
    }
}
