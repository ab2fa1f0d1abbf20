//! Machines that each have a folder of their own, and share only PostgreSQL and a bucket.

mod run_files;
mod site_files;
mod takeovers;

use std::{fs, time::Duration};

use rusty_s3::{Bucket, Credentials, S3Action, UrlStyle};

use super::eventually;
use crate::{
    harvest::{
        SECRET,
        servers::installed::{Running, free_port, seaweedfs},
    },
    support::{Site, empty_postgres},
};

/// What the machines have in common.
struct Shared {
    _server: Running,
    /// Has the server's data, and the sources' files in `in`.
    outside: Site,
    url: String,
    database: String,
}

impl Shared {
    fn start() -> Self {
        let (outside, port) = (Site::new(), free_port());
        let _server = seaweedfs(&outside, port);
        let url = format!("http://127.0.0.1:{port}");
        let shared = Self { _server, outside, url, database: empty_postgres() };
        let (bucket, key, agent) = shared.client();
        let create = bucket.create_bucket(&key).sign(Duration::from_hours(1));
        eventually("the bucket", || agent.put(create.as_str()).send_empty().ok());
        let put = bucket.put_object(Some(&key), "ready").sign(Duration::from_hours(1));
        eventually("room in the bucket", || agent.put(put.as_str()).send("yes").ok());
        shared
    }

    fn client(&self) -> (Bucket, Credentials, ureq::Agent) {
        let bucket = Bucket::new(self.url.parse().unwrap(), UrlStyle::Path, "library", "us-east-1");
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        (bucket.unwrap(), Credentials::new("AKIA1", SECRET), agent)
    }

    fn bucket_has(&self, name: &str) -> bool {
        let ((bucket, key, agent), name) = (self.client(), format!("site/{name}"));
        let url = bucket.get_object(Some(&key), &name).sign(Duration::from_hours(1));
        agent.get(url.as_str()).call().is_ok()
    }

    fn settings(&self, more: &str) -> String {
        format!(
            "database: {}\nrun_files:\n  server: {}\n  bucket: library\n  directory: site\n  \
             username: AKIA1\n  password: {SECRET}\n{more}\n",
            self.database, self.url
        )
    }

    /// Each has nothing but `bibpipe.yaml`. They cut a delivery into chunks of different sizes.
    fn machines(&self, more: &str) -> [Site; 3] {
        [5, 7, 11].map(|records| {
            let machine = Site::new().with_batches_of(records);
            machine.write("bibpipe.yaml", self.settings(more));
            machine
        })
    }

    /// Its source keeps no copy of what is loaded.
    fn add_pipe(&self, machine: &Site, name: &str) {
        let folder = self.outside.path(&format!("in/{name}"));
        fs::create_dir_all(&folder).unwrap();
        let harvest = "method: copy, settle: 0s, order: name, delete_after_copy: true";
        machine.write(
            &format!("pipes/{name}.yaml"),
            format!("harvest: {{{harvest}, directory: {folder:?}}}\nnormalization: marc21\n"),
        );
    }

    fn deliver(&self, file: &str, content: impl AsRef<[u8]>) {
        self.outside.write(&format!("in/{file}"), content);
    }
}

fn read(machine: &Site, file: &str) -> String {
    fs::read_to_string(machine.path(file)).unwrap_or_default()
}

fn append(machine: &Site, file: &str, line: &str) {
    machine.write(file, format!("{}{line}\n", read(machine, file)));
}

#[test]
fn a_mistake_in_run_files_is_told_with_its_line() {
    let site = Site::new();
    site.pipe("north", "");
    for (setting, cause) in [
        ("s3://library/site", "bibpipe.yaml:1:12: `run_files` needs a PostgreSQL `database`"),
        ("/mnt/runs", "bibpipe.yaml:1:12: this must name a bucket on S3"),
        ("{method: sftp, server: a}", "this must name a bucket on S3"),
        ("{buket: library}", "did you mean \"bucket\""),
        ("{region: eu-north-1}", "bucket"),
    ] {
        site.write("bibpipe.yaml", format!("run_files: {setting}"));
        for command in ["validate", "run north", "share"] {
            site.line(command).exits(2).says(cause);
        }
    }
    site.write("bibpipe.yaml", "");
    site.line("share").exits(2).says("has no `run_files`");
    assert_eq!(site.line("runs --json").exits(0).stdout, "");
}
