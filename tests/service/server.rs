//! A running `bibpipe serve`.

use std::{
    fs,
    process::{Child, Command},
};

use serde_json::Value;
use tempfile::NamedTempFile;

use super::eventually;
use crate::support::Site;

pub struct Server {
    child: Child,
    log: NamedTempFile,
    pub url: String,
}

pub struct Reply {
    pub status: u16,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap_or(Value::String(self.text))
    }

    #[track_caller]
    pub fn refuses(self, status: u16, cause: &str) {
        let answer = self.is(status);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(cause)), "{answer}");
    }
}

impl Server {
    pub fn start(site: &Site) -> Self {
        Self::start_with(site, &[])
    }

    pub fn start_with(site: &Site, options: &[&str]) -> Self {
        let log = NamedTempFile::new().unwrap();
        let mut command = site.command(&["serve", "--listen", "127.0.0.1:0", "--json"]);
        let child = command.args(options).stderr(log.reopen().unwrap()).spawn().unwrap();
        let mut server = Self { child, log, url: String::new() };
        let listening = eventually("the service to listen", || {
            assert!(server.child.try_wait().unwrap().is_none(), "the service ended");
            server.events("listening").pop()
        });
        server.url = listening["url"].as_str().unwrap().to_owned();
        server
    }

    #[cfg(target_os = "linux")]
    pub fn process_id(&self) -> u32 {
        self.child.id()
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    /// The log's lines for the events that start so.
    pub fn events(&self, event: &str) -> Vec<Value> {
        let log = self.log();
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["event"].as_str().unwrap().starts_with(event)).collect()
    }

    pub fn call(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Reply {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).max_redirects(0);
        let request =
            ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let mut response = config.build().new_agent().run(request.body(body).unwrap()).unwrap();
        Reply {
            status: response.status().as_u16(),
            text: response.body_mut().read_to_string().unwrap(),
        }
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, &[], b"")
    }

    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        self.call("POST", path, &[], body.as_ref())
    }

    /// Queues a run, and gives its number.
    #[track_caller]
    pub fn queue(&self, pipe: &str) -> u64 {
        self.post(&format!("/api/pipes/{pipe}/runs"), "").is(202)["run"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn wait_for(&self, run: u64, status: &str) -> Value {
        eventually(&format!("run {run} to be {status}"), || {
            Some(self.get(&format!("/api/runs/{run}")).is(200))
                .filter(|run| run["status"] == status)
        })
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn stop(mut self) {
        self.signal("TERM");
        let exit = eventually("the service to end", || self.child.try_wait().unwrap());
        assert_eq!(exit.code(), Some(0), "{}", self.log());
    }
}

/// Kills it.
impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("{}", self.log());
        }
    }
}
