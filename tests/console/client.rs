//! A running service, and a visitor who keeps a cookie and sends forms as a browser would.

use std::{
    fs::File,
    process::{Child, Stdio},
};

use regex::Regex;
use ureq::http::{HeaderMap, Request};

use super::*;

/// Killed when it is dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Server {
    pub url: String,
    _process: Process,
}

pub struct Client<'a> {
    server: &'a Server,
    pub headers: Vec<(&'static str, String)>,
    pub token: String,
}

/// What a browser keeps of an open page: its headers, and its form's token.
pub type ClientState = (Vec<(&'static str, String)>, String);

pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: String,
}

pub fn agent() -> ureq::Agent {
    ureq::Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(None)
        .build()
        .into()
}

pub fn captured(pattern: &str, text: &str) -> Option<String> {
    Some(Regex::new(pattern).unwrap().captures(text)?[1].to_owned())
}

impl Server {
    pub fn start(site: &Site) -> Self {
        Self::start_at(site, "127.0.0.1:0")
    }

    pub fn start_at(site: &Site, address: &str) -> Self {
        // Another service of the site may still be writing to it.
        let _ = fs::remove_file(site.path("serve.log"));
        let log = File::create(site.path("serve.log")).unwrap();
        let mut command = site.command(&["serve", "--listen", address]);
        let process = Process(command.stdout(Stdio::null()).stderr(log).spawn().unwrap());
        let url = wait_for("the service", || {
            captured(r"(http://127\.0\.0\.1:\d+)\D", &read(site, "serve.log"))
        });
        Self { url, _process: process }
    }

    pub fn client(&self, (headers, token): &ClientState) -> Client<'_> {
        Client { server: self, headers: headers.clone(), token: token.clone() }
    }

    /// A caller of the API.
    pub fn with_token(&self, secret: &str) -> Client<'_> {
        self.client(&(vec![("authorization", format!("Bearer {secret}"))], String::new()))
    }

    /// On a site with no users, an administrator.
    pub fn visitor(&self) -> Client<'_> {
        let mut client = Client { server: self, headers: Vec::new(), token: String::new() };
        let page = Some(client.get("/sign-in")).filter(|page| page.status == 200);
        client.token = page.unwrap_or_else(|| client.get("/define")).hidden("token");
        client
    }

    pub fn signed_in(&self, name: &str) -> Client<'_> {
        let mut client = self.visitor();
        let answer = client.post("/sign-in", &[("name", name), ("password", PASSWORD)]).is(303);
        client
            .headers
            .push(("cookie", answer.header("set-cookie").split(';').next().unwrap().into()));
        client.token = client.get("/explain").hidden("token");
        client
    }
}

impl Client<'_> {
    pub fn state(&self) -> ClientState {
        (self.headers.clone(), self.token.clone())
    }

    pub fn get(&self, path: &str) -> Answer {
        self.send("GET", path, String::new())
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Answer {
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        self.send(
            "POST",
            path,
            form.append_pair("token", &self.token).extend_pairs(fields).finish(),
        )
    }

    /// Posts a form that has one file.
    pub fn upload(&self, path: &str, name: &str, content: &str) -> Answer {
        let part = "--part\r\ncontent-disposition: form-data; name=";
        let form = format!(
            "{part}\"token\"\r\n\r\n{}\r\n{part}\"file\"; filename=\"{name}\"\r\n\r\n{content}\r\n--part--\r\n",
            self.token
        );
        self.send("POST", path, form)
    }

    /// Posts a form that starts a run, and gives the run's page once it says `ending`.
    #[track_caller]
    pub fn run(&self, path: &str, fields: &[(&str, &str)], ending: &str) -> Answer {
        let answer = self.post(path, fields).is(303);
        self.wait_until(answer.header("location"), &format!("data-announce=\"{ending}"))
    }

    #[track_caller]
    pub fn wait_until(&self, path: &str, text: &str) -> Answer {
        wait_for(text, || Some(self.get(path)).filter(|page| page.body.contains(text)))
    }

    pub fn send(&self, method: &str, path: &str, body: String) -> Answer {
        let mut request =
            Request::builder().method(method).uri(format!("{}{path}", self.server.url));
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let kind = match body.starts_with("--part") {
            true => "multipart/form-data; boundary=part",
            false => "application/x-www-form-urlencoded",
        };
        let sent = match method {
            "GET" => agent().run(request.body(()).unwrap()),
            _ => agent().run(request.header("content-type", kind).body(body).unwrap()),
        };
        let (head, mut body) = sent.unwrap().into_parts();
        Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string().unwrap(),
        }
    }
}

impl Answer {
    #[track_caller]
    pub fn is(self, status: u16) -> Self {
        assert_eq!(self.status, status, "{}", self.body);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.body.contains(text), "expected {text:?} in:\n{}", self.body);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.body.contains(text), "did not expect {text:?} in:\n{}", self.body);
        self
    }

    /// The ids of the form's fields that are marked as wrong, from the top.
    pub fn marked(&self) -> Vec<String> {
        let field = Regex::new("aria-describedby=\"([^\"]*)-hint\" aria-invalid").unwrap();
        field.captures_iter(&self.body).map(|found| found[1].to_owned()).collect()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn hidden(&self, name: &str) -> String {
        captured(&format!("name=\"{name}\" value=\"([^\"]*)\""), &self.body).expect(&self.body)
    }
}
