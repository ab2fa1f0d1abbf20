//! Reads a site's YAML into checked, compiled settings.

mod audit;
mod authorities;
mod compiled;
mod connections;
mod extends;
mod files;
mod finding_aids;
mod inspecting;
mod limits;
mod mapping;
mod notify;
mod output_settings;
mod ownership;
mod passwords;
mod pipe;
mod pipe_editing;
mod pipe_saving;
mod pipe_settings;
mod report_folder;
mod schedule;
mod service_settings;
mod sharing;
mod site_settings;
mod snapshot;
mod used_catalog;
mod users;
mod warnings;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

pub use audit::AuditEvent;
pub use files::Files;
pub use limits::{Harm, HoldWhen, Limits};
pub use mapping::{Mapping, read_settings};
pub use notify::{Event, MailSettings, MailTls, Notify};
pub use output_settings::{EngineKind, OaiSettings, OutputSettings};
pub use ownership::Ownership;
pub use pipe::Pipe;
pub use pipe_editing::PipeText;
pub use pipe_settings::PipeSettings;
pub use report_folder::ReportFolder;
pub use schedule::Schedule;
pub use service_settings::{Permission, SchedulerSettings, Token};
pub use sharing::{Difference, Disagreement, FileChange, OnConflict};
pub use site_settings::SiteSettings;
pub use users::{HashedPassword, Role, User};

use crate::{
    harvest::Bucket,
    matching::Matching,
    model::{Actor, Mistake, Mistakes, RunId, SiteFile, SiteFiles},
    store::Database,
};

/// A folder of pipes and rules, with its catalog.
#[derive(Clone)]
pub struct Site {
    pub root: PathBuf,
    pub settings: SiteSettings,
    /// Who the audit log names for what is done through this value.
    actor: Option<Actor>,
    snapshot: Option<Arc<snapshot::Snapshot>>,
    unsaved: Option<Arc<SiteFile>>,
    /// Opened on first use.
    bucket: Arc<OnceLock<Bucket>>,
}

impl Site {
    pub fn open(folder: &Path) -> Result<Self, Mistake> {
        let not_a_site = |why: &str| {
            Mistake::new(format!("{} is not a bibpipe site: {why}", folder.display())).fix(
                "go to the site's folder, name it with --site, or start one with `bibpipe init`",
            )
        };
        let root = folder.canonicalize().map_err(|_| not_a_site("there is no such folder"))?;
        let file = Files::new(&root).read("bibpipe.yaml")?;
        if file.is_none()
            && !root.join("pipes").is_dir()
            && !root.join("var/catalog.sqlite").exists()
        {
            return Err(not_a_site("it has no pipes folder"));
        }
        let settings: SiteSettings = match file {
            Some(file) => file.yaml()?.read()?,
            None => SiteSettings::default(),
        };
        settings.connections()?;
        let checked = settings.run_files.as_ref().map(|bucket| Bucket::check(bucket, &root));
        match checked.and_then(|checked| checked.err()?.0.into_iter().next()) {
            Some(mistake) => Err(mistake),
            None => Ok(Self::at(root, settings)),
        }
    }

    fn at(root: PathBuf, settings: SiteSettings) -> Self {
        Self { root, settings, actor: None, snapshot: None, unsaved: None, bucket: Arc::default() }
    }

    /// Today's settings, with the database and the bucket that runs under way are in.
    pub fn with_storage_of(mut self, earlier: &Self) -> Self {
        self.settings.database.clone_from(&earlier.settings.database);
        self.settings.run_files.clone_from(&earlier.settings.run_files);
        Self { bucket: earlier.bucket.clone(), ..self }
    }

    /// The site as it would be once a pipe's text is saved.
    pub fn with_unsaved(&self, pipe: &PipeText) -> Self {
        Self { unsaved: Some(Arc::new(pipe.file())), snapshot: None, ..self.clone() }
    }

    pub fn files(&self) -> Files {
        let sets = self.snapshot.as_ref().map(|snapshot| snapshot.sets.clone());
        Files { sets, unsaved: self.unsaved.clone(), ..Files::new(&self.root) }
    }

    pub fn database(&self) -> Result<Database, Mistake> {
        let from_environment = std::env::var("BIBPIPE_DATABASE").ok().filter(|url| !url.is_empty());
        let setting = match (from_environment, &self.settings.database) {
            (Some(url), _) => url,
            (None, Some(setting)) => setting.reveal()?,
            (None, None) => "var/catalog.sqlite".to_owned(),
        };
        self.database_at(&setting)
    }

    /// A `postgres://` URL, or the path of a SQLite file.
    pub fn database_at(&self, setting: &str) -> Result<Database, Mistake> {
        match setting.split_once("://") {
            Some(("postgres" | "postgresql", _)) => Ok(Database::Postgres(setting.to_owned())),
            None if !setting.contains(['=', '@']) => Ok(Database::Sqlite(self.root.join(setting))),
            _ => Err(Mistake::new("the database is neither a PostgreSQL URL nor a file")
                .fix("write postgres://USER:PASSWORD@HOST/NAME, or the path of a SQLite file")),
        }
    }

    pub fn matching(&self) -> Result<Arc<Matching>, Mistakes> {
        compiled::matching(self.settings.matching.as_ref(), &self.files())
    }

    /// Enough to show the stored groups, so that a mistake in the overrides hides no record.
    pub fn matching_without_overrides(&self) -> Result<Matching, Mistakes> {
        Matching::without_overrides(self.settings.matching.as_ref(), &self.files())
    }

    pub fn runs_folder(&self) -> PathBuf {
        self.root.join("var/runs")
    }

    pub fn run_folder(&self, run: RunId) -> PathBuf {
        self.runs_folder().join(run.to_string())
    }
}
