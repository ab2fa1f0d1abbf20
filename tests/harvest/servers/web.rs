//! A web server whose every answer the test decides.

use std::{
    collections::HashMap,
    io::{self, BufRead, BufReader, Read, Write},
    sync::Arc,
};

use super::{Log, listen};

pub struct Web {
    pub url: String,
    pub log: Log,
}

pub struct Asked {
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    pub body: String,
    /// 1 the first time that this target is asked for, and so on.
    pub time: usize,
    headers: HashMap<String, String>,
}

impl Asked {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    /// Empty if it is absent.
    pub fn argument(&self, name: &str) -> String {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        let mut pairs = url::form_urlencoded::parse(query.as_bytes());
        pairs.find(|(key, _)| key == name).map(|(_, value)| value.into()).unwrap_or_default()
    }
}

#[derive(Clone)]
pub struct Answer {
    status: u16,
    headers: String,
    pub body: Vec<u8>,
    /// Sends only so many bytes of the body that it announces.
    cut: Option<usize>,
    hangs: bool,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: String::new(), body: body.into(), cut: None, hangs: false }
    }

    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self::new(200, body)
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn cut_in_half(self) -> Self {
        Self { cut: Some(self.body.len() / 2), ..self }
    }

    /// Sends half, and then nothing until the client goes.
    pub fn hanging(self) -> Self {
        Self { hangs: true, ..self.cut_in_half() }
    }
}

impl Web {
    pub fn start(answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static) -> Self {
        let log = Log::default();
        let seen = log.clone();
        let port = listen(move |connection| drop(serve(connection, &seen, &answer)));
        Self { url: format!("http://127.0.0.1:{port}"), log }
    }

    pub fn start_tls(
        config: rustls::ServerConfig,
        answer: impl Fn(&Asked) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let (log, config) = (Log::default(), Arc::new(config));
        let seen = log.clone();
        let port = listen(move |connection| {
            let tls = rustls::ServerConnection::new(config.clone()).unwrap();
            serve(rustls::StreamOwned::new(tls, connection), &seen, &answer).ok();
        });
        Self { url: format!("https://127.0.0.1:{port}"), log }
    }
}

fn serve(
    connection: impl Read + Write,
    log: &Log,
    answer: &dyn Fn(&Asked) -> Answer,
) -> io::Result<()> {
    let mut connection = BufReader::new(connection);
    loop {
        let lines = connection.by_ref().lines().map_while(Result::ok);
        let lines: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        let Some((first, rest)) = lines.split_first() else { return Ok(()) };
        let headers = rest.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> =
            headers.map(|(k, v)| (k.to_lowercase(), v.to_owned())).collect();
        let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
        let body = io::read_to_string(connection.by_ref().take(length))?;
        let mut words = first.split(' ').map(String::from);
        let (method, target) = (words.next().unwrap(), words.next().unwrap());
        let time = log.add(&format!("{method} {target}"));
        let it = answer(&Asked { method, target, body, time, headers });
        let (status, length) = (it.status, it.body.len());
        let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {length}\r\n{}\r\n", it.headers);
        connection.get_mut().write_all(head.as_bytes())?;
        connection.get_mut().write_all(&it.body[..it.cut.unwrap_or(length)])?;
        if it.hangs {
            io::copy(&mut connection, &mut io::sink())?;
        }
        if it.cut.is_some() {
            return Ok(());
        }
    }
}
