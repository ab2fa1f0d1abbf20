//! Small servers on loopback: a slow OAI-PMH source, a webhook and a mail server.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use serde_json::Value;

use super::eventually;
use crate::support::Site;

/// What a stand-in has been sent, and whether it is doing its work yet.
#[derive(Default)]
pub struct State {
    pub heard: Mutex<Vec<String>>,
    pub is_ready: AtomicBool,
}

pub struct StandIn {
    pub address: SocketAddr,
    state: Arc<State>,
}

type Connection = BufReader<TcpStream>;

impl StandIn {
    fn listen(talk: fn(&mut Connection, &State) -> io::Result<()>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, state) = (listener.local_addr().unwrap(), Arc::<State>::default());
        let shared = state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // A client that was killed ends only its own connection.
                let _ = talk(&mut BufReader::new(stream), &shared);
            }
        });
        Self { address, state }
    }

    pub fn get_ready(&self) {
        self.state.is_ready.store(true, SeqCst);
    }

    pub fn heard(&self) -> Vec<String> {
        self.state.heard.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<String> {
        eventually(&format!("{count} calls"), || {
            Some(self.heard()).filter(|heard| heard.len() >= count)
        })
    }

    #[track_caller]
    pub fn wait_for_json(&self, count: usize) -> Vec<Value> {
        self.wait_for(count).iter().map(|body| serde_json::from_str(body).unwrap()).collect()
    }

    /// The source of a new pipe. It gives page after page of one record, until it is ready.
    pub fn slow_source(site: &Site, pipe: &str, more: &str) -> Self {
        let source = Self::listen(|connection, state| {
            let (target, _) = request(connection)?;
            reply(connection, 200, &oai_reply(&target, state))
        });
        let harvest = format!(
            "{{method: oai, server: 'http://{}/oai', metadata_format: marc21}}",
            source.address
        );
        site.write(
            &format!("pipes/{pipe}.yaml"),
            format!("harvest: {harvest}\nnormalization: marc21\n{more}"),
        );
        source
    }

    /// Answers 503 until it is ready.
    pub fn webhook() -> Self {
        Self::listen(|connection, state| {
            let (_, body) = request(connection)?;
            if !state.is_ready.load(SeqCst) {
                return reply(connection, 503, "");
            }
            state.heard.lock().unwrap().push(body);
            reply(connection, 200, "ok")
        })
    }

    /// Like a public relay, it wants a full name in the greeting. It takes twelve seconds to accept
    /// a letter to `slow@`.
    pub fn mail_server() -> Self {
        Self::listen(|connection, state| {
            connection.get_mut().write_all(b"220 stand-in\r\n")?;
            loop {
                let answer = match line(connection)?.trim_end() {
                    "QUIT" => return connection.get_mut().write_all(b"221 bye\r\n"),
                    hello if hello.starts_with("EHLO") && !is_full_name(&hello[5..]) => {
                        return connection.get_mut().write_all(b"421 4.7.0 closing (EHLO)\r\n");
                    }
                    "RCPT TO:<gone@library.example>" => "550 no such user\r\n",
                    "DATA" => {
                        connection.get_mut().write_all(b"354 go on\r\n")?;
                        let mut letter = String::new();
                        while !letter.ends_with("\r\n.\r\n") {
                            letter += &line(connection)?;
                        }
                        state.heard.lock().unwrap().push(letter.replace("=\r\n", ""));
                        if letter.contains("To: slow@") {
                            thread::sleep(Duration::from_secs(12));
                        }
                        "250 taken\r\n"
                    }
                    _ => "250 ok\r\n",
                };
                connection.get_mut().write_all(answer.as_bytes())?;
            }
        })
    }
}

fn is_full_name(name: &str) -> bool {
    name.contains('.') && !name.starts_with('[') && !name.starts_with("localhost")
}

fn line(connection: &mut Connection) -> io::Result<String> {
    let mut line = String::new();
    match connection.read_line(&mut line)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(line),
    }
}

/// The target and the body.
fn request(connection: &mut Connection) -> io::Result<(String, String)> {
    let target = line(connection)?.split(' ').nth(1).unwrap().to_owned();
    let (mut length, mut body) = (0, String::new());
    while let Some((name, value)) = line(connection)?.split_once(':') {
        if name.eq_ignore_ascii_case("content-length") {
            length = value.trim().parse().unwrap();
        }
    }
    connection.take(length).read_to_string(&mut body)?;
    Ok((target, body))
}

fn reply(connection: &mut Connection, status: u16, body: &str) -> io::Result<()> {
    let head =
        format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {}", body.len());
    connection.get_mut().write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}

fn oai_reply(target: &str, state: &State) -> String {
    let content = if target.contains("Identify") {
        "<Identify><granularity>YYYY-MM-DD</granularity><deletedRecord>persistent</deletedRecord></Identify>".into()
    } else if target.contains("from=") {
        "<error code=\"noRecordsMatch\"/>".into()
    } else {
        thread::sleep(Duration::from_millis(40));
        let page =
            target.split_once("resumptionToken=").map_or(1, |(_, page)| page.parse().unwrap());
        state.heard.lock().unwrap().push(page.to_string());
        let next =
            if state.is_ready.load(SeqCst) { String::new() } else { (page + 1u32).to_string() };
        format!(
            "<ListRecords><record><header><identifier>r{page}</identifier><datestamp>2026-01-01</datestamp></header>\
             <metadata><record xmlns=\"http://www.loc.gov/MARC21/slim\"><leader>00000nam a2200000 a 4500</leader>\
             <datafield tag=\"245\" ind1=\"0\" ind2=\"0\"><subfield code=\"a\">Page {page}</subfield></datafield>\
             </record></metadata></record><resumptionToken>{next}</resumptionToken></ListRecords>"
        )
    };
    format!(
        "<OAI-PMH xmlns=\"http://www.openarchives.org/OAI/2.0/\"><responseDate>2026-02-01T00:00:00Z</responseDate>{content}</OAI-PMH>"
    )
}
