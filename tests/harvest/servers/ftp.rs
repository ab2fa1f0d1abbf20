//! An old-fashioned FTP server over a folder, with no MLSD, whose faults the test decides.

use std::{
    ffi::OsStr,
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    os::unix::ffi::OsStrExt,
    path::{Path, PathBuf},
};

use super::{Log, bind, listen};
use crate::harvest::SECRET;

pub struct Ftp {
    pub port: u16,
    pub log: Log,
}

pub enum Act {
    AsUsual,
    Reply(&'static str),
    /// Sends these lines as the listing.
    List(&'static str),
    /// Sends half of the rest of the file, and then this reply.
    HalfThen(&'static str),
    HalfAndHang,
    /// Sends all, but drops the control connection.
    NoLastReply,
}

struct Session {
    control: TcpStream,
    root: PathBuf,
    folder: PathBuf,
    passive: Option<TcpListener>,
    offset: usize,
    is_binary: bool,
    renamed: PathBuf,
}

impl Ftp {
    /// `quirk` gets each command, and how often it has come.
    pub fn start(
        root: PathBuf,
        quirk: impl Fn(&str, usize) -> Act + Send + Sync + 'static,
    ) -> Self {
        fs::create_dir_all(root.join("out")).unwrap();
        let log = Log::default();
        let seen = log.clone();
        let port = listen(move |control| {
            let lines = BufReader::new(control.try_clone().unwrap()).split(b'\n');
            let (root, folder, renamed) = (root.clone(), root.clone(), root.clone());
            let mut session = Session {
                control,
                root,
                folder,
                passive: None,
                offset: 0,
                is_binary: false,
                renamed,
            };
            session.say("220-Welcome\r\n 500 is no code here\r\n220 Ready").ok();
            for line in lines.map_while(Result::ok) {
                let text = String::from_utf8_lossy(line.trim_ascii_end());
                let act = quirk(&text, seen.add(&text));
                let reply = session.answer(line.trim_ascii_end(), act);
                match reply.unwrap_or_else(|_| Some("550 No".into())) {
                    Some(reply) => session.say(&reply).ok(),
                    None => break,
                };
            }
        });
        Self { port, log }
    }
}

fn time(path: &Path, form: &str) -> io::Result<String> {
    let time = jiff::Timestamp::try_from(path.metadata()?.modified()?).unwrap();
    Ok(time.strftime(form).to_string())
}

impl Session {
    fn say(&mut self, reply: &str) -> io::Result<()> {
        self.control.write_all(format!("{reply}\r\n").as_bytes())
    }

    fn send(&mut self, bytes: &[u8]) -> io::Result<TcpStream> {
        let (mut data, _) = self.passive.take().unwrap().accept()?;
        self.say("125 Hier kommt es")?;
        data.write_all(bytes).map(|()| data)
    }

    fn listing(&self, is_long: bool) -> io::Result<Vec<u8>> {
        let mut lines = Vec::new();
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let kind = if entry.path().is_dir() { 'd' } else { '-' };
            let (size, when) = (entry.metadata()?.len(), time(&entry.path(), "%b %e %H:%M")?);
            let facts = format!("{kind}rw-r--r-- 1 ftp ftp {size} {when} ");
            let facts = if is_long { facts.as_bytes() } else { b"./" };
            lines.extend([facts, entry.file_name().as_bytes(), b"\r\n"].concat());
        }
        Ok(lines)
    }

    /// `None` to hang up.
    fn answer(&mut self, line: &[u8], act: Act) -> io::Result<Option<String>> {
        let (verb, argument) =
            line.split_at(line.iter().position(|b| *b == b' ').unwrap_or(line.len()));
        let argument = argument.get(1..).unwrap_or_default();
        let path =
            self.root.join(OsStr::from_bytes(argument.strip_prefix(b"/").unwrap_or(argument)));
        let sent = |_| "226 Fertig".to_owned();
        let done = |()| "250 Done".to_owned();
        Ok(Some(match (verb, act) {
            (_, Act::Reply(reply)) => reply.into(),
            (_, Act::List(lines)) => self.send(lines.as_bytes()).map(sent)?,
            (b"USER", _) => "331 Password".into(),
            (b"PASS", _) if argument == SECRET.as_bytes() => "230-Hello\r\n230 In".into(),
            (b"PASS", _) => format!("530 {} is wrong", String::from_utf8_lossy(argument)),
            (b"TYPE", _) => {
                self.is_binary = argument == b"I";
                "200 OK".into()
            }
            (b"PWD", _) => "257 \"/\"".into(),
            (b"CWD", _) if path.is_dir() => {
                self.folder = path;
                done(())
            }
            (b"CWD", _) => "550 No such directory".into(),
            (b"PASV", _) => {
                let (listener, port) = bind();
                self.passive = Some(listener);
                // Not the address that it listens on, as behind a router.
                format!("227 Passive (127,0,0,2,{},{})", port / 256, port % 256)
            }
            (b"LIST" | b"NLST", _) => self.send(&self.listing(verb == b"LIST")?).map(sent)?,
            (b"SIZE", _) => format!("213 {}", path.metadata()?.len()),
            (b"MDTM", _) => format!("213 {}", time(&path, "%Y%m%d%H%M%S")?),
            (b"REST", _) => {
                self.offset = String::from_utf8_lossy(argument).parse().unwrap();
                "350 Go on".into()
            }
            (b"RETR", act) => return self.retrieve(&path, &act),
            (b"DELE", _) => fs::remove_file(path).map(done)?,
            (b"MKD", _) => fs::create_dir(path).map(|()| "257 Made".into())?,
            (b"RNFR", _) => {
                self.renamed = path;
                "350 To what".into()
            }
            (b"RNTO", _) => fs::rename(&self.renamed, path).map(done)?,
            _ => "502 Not known".into(),
        }))
    }

    fn retrieve(&mut self, path: &Path, act: &Act) -> io::Result<Option<String>> {
        let mut bytes = fs::read(path)?.split_off(std::mem::take(&mut self.offset));
        bytes.retain(|byte| self.is_binary || *byte != b'\r');
        if matches!(act, Act::HalfThen(_) | Act::HalfAndHang) {
            bytes.truncate(bytes.len() / 2);
        }
        let mut data = self.send(&bytes)?;
        Ok(match act {
            Act::HalfThen(reply) => Some((*reply).into()),
            Act::HalfAndHang => io::copy(&mut data, &mut io::sink()).map(|_| None)?,
            Act::NoLastReply => None,
            _ => Some("226 Fertig".into()),
        })
    }
}
