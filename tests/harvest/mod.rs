//! Each harvesting method, against local servers.

mod certificates;
mod connection;
mod copy;
mod ftp;
mod http;
mod items;
mod json_api;
mod library_systems;
mod logs;
mod oai;
mod oai_faults;
mod proxy;
mod real_servers;
mod recorded;
mod s3;
pub mod servers;
mod settings;
mod sru;
mod stopping;
mod stored_passwords;
mod web_faults;

use std::{
    fs::{self, File},
    ops::Deref,
    path::Path,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant, SystemTime},
};

use serde_json::Value;

use crate::support::{Output, Site};

/// Every pipe has it as `${SECRET}`. It must never show in output, or be stored.
pub const SECRET: &str = "pa55 w&rd/9Zq";

/// A site with one pipe, `p`.
pub struct Pipe(Site);

impl Deref for Pipe {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.0
    }
}

impl Pipe {
    /// `harvest` has a setting on each line.
    fn new(harvest: &str) -> Self {
        let pipe = Self(Site::new());
        pipe.set(harvest, "");
        pipe
    }

    fn set(&self, harvest: &str, more: &str) {
        let lines: Vec<String> = harvest.lines().map(|line| format!("  {line}\n")).collect();
        let rules = if more.contains("normalization:") { "" } else { "normalization: marc21\n" };
        self.write("pipes/p.yaml", format!("harvest:\n{}{rules}{more}", lines.concat()));
    }

    fn prepare(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(arguments);
        command.env("SECRET", SECRET).env("HOME", self.path("home"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("AWS_")) {
            command.env_remove(name);
        }
        command
    }

    #[track_caller]
    fn call(&self, arguments: &[&str]) -> Output {
        let output = self.prepare(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        assert!(!reveals_secret(format!("{stdout}{stderr}").as_bytes()), "{stdout}{stderr}");
        Output { code: output.status.code(), stdout, stderr }
    }

    /// The counts of a run that must complete.
    #[track_caller]
    fn counts(&self, options: &[&str]) -> Value {
        self.call(&[&["run", "p", "--json"], options].concat()).exits(0).json()["counts"].take()
    }

    #[track_caller]
    fn reads(&self, expected: u64) {
        let counts = self.counts(&[]);
        assert_eq!((&counts["read"], &counts["failed"]), (&expected.into(), &0.into()), "{counts}");
    }

    /// Runs the pipe, which must complete with a warning.
    #[track_caller]
    fn warns(&self, text: &str) -> Output {
        self.call(&["run", "p"]).exits(0).says(text)
    }

    /// Runs the pipe, whose harvest must fail and change nothing.
    #[track_caller]
    fn fails(&self, cause: &str) -> Output {
        let before = self.export();
        let output = self.call(&["run", "p", "--json"]).exits(1).says(cause);
        assert_eq!(output.json()["status"], "stopped_harvest_error");
        assert_eq!(self.export(), before);
        self.stores_no_secret();
        output
    }

    #[track_caller]
    fn holds_deletions(&self) {
        let output = self.call(&["run", "p", "--json", "--type", "delete_and_reload"]).exits(1);
        assert_eq!(output.json()["status"], "deletions_held", "{}", output.stderr);
    }

    fn start(&self) -> Child {
        self.prepare(&["run", "p"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    }

    fn kill_when(&self, is_time: impl Fn() -> bool) {
        let mut run = self.start();
        wait_until(is_time);
        run.kill().unwrap();
        run.wait().unwrap();
    }

    /// The sizes of the harvested files whose names end this way.
    fn kept(&self, ending: &str) -> Vec<u64> {
        let files = files_below(&self.path("var")).into_iter();
        let files = files.filter(|file| file.to_string_lossy().ends_with(ending));
        files.filter_map(|file| Some(file.metadata().ok()?.len())).collect()
    }

    /// Each live record as `ID TITLE`.
    fn catalog(&self) -> Vec<String> {
        let line = |it: &Value| {
            let [id, title] = [&it["source_id"], &it["pnx"]["display"]["title"][0]];
            format!("{} {}", id.as_str().unwrap(), title.as_str().unwrap_or("-"))
        };
        let mut lines: Vec<String> = self.export().iter().map(line).collect();
        lines.sort();
        lines
    }

    #[track_caller]
    fn stores_no_secret(&self) {
        for file in files_below(&self.path("var")) {
            assert!(!reveals_secret(&fs::read(&file).unwrap()), "{}", file.display());
        }
    }

    /// Writes a file that is so many days old.
    fn deliver(&self, path: &str, days: u64, content: impl AsRef<[u8]>) {
        self.write(path, content);
        set_age(&self.path(path), days);
    }
}

/// Its end is the same however it is encoded.
pub fn reveals_secret(bytes: &[u8]) -> bool {
    memchr::memmem::find_iter(bytes, b"9Zq")
        .any(|at| bytes[..at].ends_with(b"rd/") || bytes[..at].ends_with(b"rd%2F"))
}

fn set_age(file: &Path, days: u64) {
    let today = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() / 86_400;
    let time = SystemTime::UNIX_EPOCH + Duration::from_hours(24 * (today - days));
    File::open(file).unwrap().set_modified(time).unwrap();
}

fn files_below(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    paths.flat_map(|path| if path.is_dir() { files_below(&path) } else { vec![path] }).collect()
}

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_mins(1), "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

const LEADER: &str = "00000nam a2200000 a 4500";

fn marcxml(id: &str, title: &str) -> String {
    format!(
        "<record xmlns='http://www.loc.gov/MARC21/slim'><leader>{LEADER}</leader>\
         <controlfield tag='001'>{id}</controlfield><datafield tag='245' ind1='0' ind2='0'>\
         <subfield code='a'>{title}</subfield></datafield></record>"
    )
}

/// ISO 2709, with line ends and high bytes that a transfer as text would spoil.
fn marc(id: &str, title: &str) -> Vec<u8> {
    let fields = [("001", id), ("245", &format!("00\x1Fa{title}")), ("999", "  \x1Fa\r\n\né\r")];
    let (mut directory, mut data) = (String::new(), String::new());
    for (tag, text) in fields {
        directory += &format!("{tag}{:04}{:05}", text.len() + 1, data.len());
        data += &format!("{text}\x1E");
    }
    let base = 25 + directory.len();
    format!("{:05}nam a22{base:05} a 4500{directory}\x1E{data}\x1D", base + data.len() + 1).into()
}

/// A file of so many records, with ids that start with `prefix`.
fn many(prefix: &str, count: usize) -> Vec<u8> {
    (0..count).flat_map(|n| marc(&format!("{prefix}{n}"), &format!("Atlas {prefix}{n}"))).collect()
}
