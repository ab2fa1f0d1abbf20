//! A throwaway site, and the binary to run in it.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;

pub struct Site {
    folder: tempfile::TempDir,
    batch_size: Option<usize>,
}

#[derive(Debug)]
pub struct Output {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the text is in the standard output or error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert!(all.contains(text), "expected {text:?} in:\n{all}");
        self
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    /// The last line of JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        self.json_lines().pop().expect("a line of JSON")
    }
}

impl Site {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), batch_size: None }
    }

    /// Its runs pass a checkpoint after every few records.
    pub fn with_batches_of(self, records: usize) -> Self {
        Self { batch_size: Some(records), ..self }
    }

    /// A site whose catalog is a schema of its own on the server that `BIBPIPE_TEST_POSTGRES` names.
    pub fn on_postgres() -> Self {
        let site = Self::new();
        site.write("bibpipe.yaml", format!("database: {}\n", empty_postgres()));
        site
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// A MARC 21 pipe that copies from `in/NAME`, with any further settings.
    pub fn pipe(&self, name: &str, more: &str) {
        self.pipe_with_set(name, "marc21", more);
    }

    /// The same for any rule set.
    pub fn pipe_with_set(&self, name: &str, set: &str, more: &str) {
        fs::create_dir_all(self.path(&format!("in/{name}"))).unwrap();
        let harvest = format!("harvest: {{method: copy, directory: in/{name}, settle: 0s}}");
        self.write(
            &format!("pipes/{name}.yaml"),
            format!("{harvest}\nnormalization: {set}\n{more}"),
        );
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(arguments).current_dir(self.folder.path()).env_remove("BIBPIPE_DATABASE");
        command.envs(self.batch_size.map(|size| ("BIBPIPE_TEST_BATCH_SIZE", size.to_string())));
        command
    }

    pub fn bibpipe(&self, arguments: &[&str]) -> Output {
        let output = self.command(arguments).output().unwrap();
        Output {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    /// As `bibpipe`, for arguments that hold no spaces.
    pub fn line(&self, line: &str) -> Output {
        self.bibpipe(&Vec::from_iter(line.split_whitespace()))
    }

    /// Runs a pipe that must complete, and gives the run's counts.
    #[track_caller]
    pub fn run(&self, pipe: &str) -> Value {
        self.bibpipe(&["run", pipe, "--json"]).exits(0).json()["counts"].take()
    }

    #[track_caller]
    pub fn export(&self) -> Vec<Value> {
        self.bibpipe(&["export"]).exits(0).json_lines()
    }
}

/// A file or folder of the reference data beside the project, for tests marked `#[ignore]`.
pub fn shared(relative: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// The URL of a new, empty schema.
pub fn empty_postgres() -> String {
    use diesel::{Connection, PgConnection, connection::SimpleConnection};

    let url = std::env::var("BIBPIPE_TEST_POSTGRES").expect("BIBPIPE_TEST_POSTGRES must be set");
    let schema = format!("test_{}", fastrand::u64(..));
    let mut connection = PgConnection::establish(&url).unwrap();
    connection.batch_execute(&format!("CREATE SCHEMA {schema}")).unwrap();
    format!("{url}?options=-csearch_path%3D{schema}")
}

/// `BIBPIPE_TEST_BINARY` puts another build, such as a release, under test.
pub fn binary() -> PathBuf {
    std::env::var_os("BIBPIPE_TEST_BINARY")
        .map_or(env!("CARGO_BIN_EXE_bibpipe").into(), PathBuf::from)
}
