//! The `ftp` method, with or without TLS.

use std::{
    io::{self, ErrorKind, Read},
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use suppaftp::{
    FtpError, FtpResult, Mode, RustlsConnector, RustlsFtpStream, Status, types::FileType,
};

use super::{
    download::Download,
    folder::{
        DirEntry, EntryKind, FileInfo, Folder, join, name_from_bytes, name_to_bytes, parents,
    },
    ftp_listing::{self, Line},
    harvester::FileHarvester,
};
use crate::{
    harvest::{
        config::Harvest,
        locale::Locale,
        method::{CONNECTION_KEYS, FOLDER_KEYS, MethodSpec, SELECTION_KEYS},
        settings::reveal,
    },
    model::{Located, Mistake},
    net::{AttemptError, Host, RetryPolicy, Secrets, connection_error, tls_config},
};

const MAX_LISTING_BYTES: u64 = 256 << 20;

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server", "ca_file"], CONNECTION_KEYS, SELECTION_KEYS, FOLDER_KEYS],
    own_keys: FtpSettings::json_schema,
    required_keys: &[&["server"]],
    check: |harvest| {
        Locale::new(harvest.own_settings::<FtpSettings>()?.server_locale.as_ref())?;
        Ok(harvest.check_server(|server| Host::new(server, "ftp", 21))?)
    },
    open: |harvest| {
        Ok(Box::new(FileHarvester::new(harvest, Ftp::new(harvest)?, Duration::from_secs(2))?))
    },
};

#[derive(Deserialize, JsonSchema)]
struct FtpSettings {
    /// FTPS: `explicit` (or `true`), or `implicit`.
    tls: Option<Tls>,
    /// The language of the months in the server's listings, such as `de` or `fr_FR`.
    server_locale: Option<Located<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Tls {
    #[serde(alias = "false", alias = "no", alias = "off")]
    None,
    /// The connection starts plain, and turns to TLS before the login.
    #[serde(alias = "true", alias = "yes", alias = "on")]
    Explicit,
    /// TLS from the first byte, usually on port 990.
    Implicit,
}

struct Ftp {
    host: Host,
    username: String,
    password: String,
    tls: Tls,
    tls_config: Arc<rustls::ClientConfig>,
    locale: Locale,
    retry_policy: RetryPolicy,
    secrets: Secrets,
    session: Option<Session>,
}

struct Session {
    stream: RustlsFtpStream,
    /// To cut the connection, so that nothing waits on a dead server a second time.
    socket: TcpStream,
    home: String,
    has_mlsd: bool,
    locale: Locale,
}

#[derive(Debug)]
struct RawFileNames;

impl suppaftp::Encoding for RawFileNames {
    fn decode(&self, bytes: &[u8]) -> String {
        name_from_bytes(bytes)
    }

    fn encode(&self, text: &str) -> io::Result<Vec<u8>> {
        Ok(name_to_bytes(text))
    }
}

/// Many servers close a data connection without TLS's close_notify. The reply on the
/// control connection tells whether all was sent.
struct UntilClosed<R>(R);

impl<R: Read> Read for UntilClosed<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(0),
            read => read,
        }
    }
}

fn code(error: &FtpError) -> Option<u16> {
    let FtpError::UnexpectedResponse(response) = error else { return None };
    // The last line has the code, also one that the library has no name for.
    let last_line = response.body.trim_ascii_end().rsplit(|byte| *byte == b'\n').next()?;
    str::from_utf8(last_line.get(..3)?).ok()?.parse().ok()
}

/// `None` if the server refuses permanently, or doesn't know the command.
fn unless_refused<T>(result: FtpResult<T>) -> FtpResult<Option<T>> {
    match result {
        Err(error) if matches!(code(&error), Some(450 | 500..)) => Ok(None),
        other => other.map(Some),
    }
}

impl Ftp {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let settings = &harvest.settings;
        let own: FtpSettings = harvest.own_settings()?;
        let tls = own.tls.unwrap_or(Tls::None);
        let password = reveal(&settings.password)?;
        let mut secrets = Secrets::default();
        secrets.add(password.as_deref().unwrap_or_default());
        Ok(Self {
            host: Host::new(
                settings.server()?,
                "ftp",
                if tls == Tls::Implicit { 990 } else { 21 },
            )?,
            username: reveal(&settings.username)?.unwrap_or_else(|| "anonymous".into()),
            password: password.unwrap_or_else(|| "bibpipe@".into()),
            tls,
            tls_config: tls_config(harvest.path(&settings.ca_file)?.as_deref())?,
            locale: Locale::new(own.server_locale.as_ref())?,
            retry_policy: settings.retry_policy(),
            secrets,
            session: None,
        })
    }

    fn attempt_error(&self, action: &str, error: FtpError) -> AttemptError {
        let explain = |quoted: &[u8]| format!("could not {action}: {}", self.secrets.quote(quoted));
        match (code(&error), error) {
            (_, FtpError::ConnectionError(error)) => connection_error(&error),
            (Some(500..), FtpError::UnexpectedResponse(it)) => {
                AttemptError::permanent(explain(&it.body))
            }
            (_, FtpError::UnexpectedResponse(it)) => AttemptError::Transient(explain(&it.body)),
            (_, other) => AttemptError::Transient(explain(other.to_string().as_bytes())),
        }
    }

    fn connect(&self) -> Result<Session, AttemptError> {
        let opened = self.host.connect(&self.retry_policy).and_then(|it| Ok((it.try_clone()?, it)));
        let (socket, control) = opened.map_err(|error| connection_error(&error))?;
        let (tls, name) = (RustlsConnector::from(self.tls_config.clone()), &self.host.name);
        let greeted = match self.tls {
            Tls::Implicit => {
                RustlsFtpStream::connect_secure_implicit_with_stream(control, tls, name)
            }
            Tls::Explicit => RustlsFtpStream::connect_with_stream(control)
                .and_then(|plain| plain.into_secure(tls, name)),
            Tls::None => RustlsFtpStream::connect_with_stream(control),
        };
        let action = if self.tls == Tls::None { "connect" } else { "connect with TLS" };
        let retry_policy = self.retry_policy;
        let mut stream = greeted
            .map_err(|error| self.attempt_error(action, error))?
            .passive_stream_builder(move |address| {
                Host::connect_to(address, &retry_policy).map_err(FtpError::ConnectionError)
            });
        stream.set_encoding(RawFileNames);
        stream.login(&self.username, &self.password).map_err(|error| {
            let or_tls = if self.tls == Tls::None { ", and whether `tls` is needed" } else { "" };
            match self.attempt_error("log in", error) {
                AttemptError::Permanent(cause) => AttemptError::permanent(format!(
                    "{cause}; check `username` and `password`{or_tls}"
                )),
                passing => passing,
            }
        })?;
        let mut session =
            Session { stream, socket, home: String::new(), has_mlsd: true, locale: self.locale };
        session
            .prepare(self.tls)
            .map_err(|error| self.attempt_error("set up the session", error))?;
        Ok(session)
    }

    fn with<T>(
        &mut self,
        action: &str,
        work: impl FnOnce(&mut Session) -> FtpResult<T>,
    ) -> Result<T, AttemptError> {
        let mut session = self.session.take().map_or_else(|| self.connect(), Ok)?;
        let result = work(&mut session).map_err(|error| self.attempt_error(action, error));
        self.session = Some(session);
        result
    }
}

impl Session {
    fn prepare(&mut self, tls: Tls) -> FtpResult<()> {
        if tls == Tls::Implicit {
            unless_refused(self.command_reply("PBSZ 0"))?;
            unless_refused(self.command_reply("PROT P"))?;
        }
        unless_refused(self.command_reply("OPTS UTF8 ON"))?;
        self.stream.transfer_type(FileType::Binary)?;
        self.home = unless_refused(self.stream.pwd())?.unwrap_or_default();
        // The address in a PASV reply is often a private one, and is not to be trusted anyway.
        self.stream.set_passive_nat_workaround(true);
        // Older firewalls know only PASV, which in turn knows only IPv4.
        let is_ipv4 = self.socket.peer_addr().is_ok_and(|address| address.is_ipv4());
        let has_pasv = is_ipv4 && unless_refused(self.command_reply("PASV"))?.is_some();
        self.stream.set_mode(if has_pasv { Mode::Passive } else { Mode::ExtendedPassive });
        Ok(())
    }

    /// Sends a command, and gives the text of any positive reply.
    fn command_reply(&mut self, command: &str) -> FtpResult<String> {
        let response = match self.stream.custom_command(command, &[Status::CommandOk]) {
            Err(FtpError::UnexpectedResponse(it)) if it.body.starts_with(b"2") => it,
            other => other?,
        };
        Ok(name_from_bytes(response.body.get(4..).unwrap_or_default()))
    }

    fn absolute_path(&self, path: &str) -> String {
        if path.starts_with('/') { path.into() } else { join(&self.home, path) }
    }

    fn lines(&mut self, command: &str) -> FtpResult<Vec<String>> {
        let started = [Status::AboutToSend, Status::AlreadyOpen];
        let (_, mut data) = self.stream.custom_data_command(command, &started)?;
        let mut bytes = Vec::new();
        let read = UntilClosed(&mut data).take(MAX_LISTING_BYTES).read_to_end(&mut bytes);
        if read.map_err(FtpError::ConnectionError)? as u64 == MAX_LISTING_BYTES {
            return Err(FtpError::ConnectionError(io::Error::other("the listing has no end")));
        }
        data.finish()?;
        Ok(name_from_bytes(&bytes).lines().filter(|l| !l.is_empty()).map(String::from).collect())
    }

    fn enter(&mut self, path: &str) -> FtpResult<()> {
        match self.absolute_path(path) {
            path if path.is_empty() => Ok(()),
            path => self.stream.cwd(path),
        }
    }

    /// Lists the folder that was entered: a path given to LIST would be taken for a pattern.
    fn list(&mut self, path: &str, wanted: &dyn Fn(&str) -> bool) -> FtpResult<Vec<DirEntry>> {
        let facts = if self.has_mlsd { unless_refused(self.lines("MLSD"))? } else { None };
        self.has_mlsd = facts.is_some();
        let unlisted = || DirEntry { name: String::new(), item: EntryKind::ListingRefused };
        let lines = if facts.is_some() { facts } else { unless_refused(self.lines("LIST"))? };
        let (locale, now) = (self.locale, Timestamp::now());
        let read = |line| match self.has_mlsd {
            true => ftp_listing::facts(line),
            false => ftp_listing::list_line(line, locale, now),
        };
        let understood: Option<Vec<Line>> =
            lines.as_ref().and_then(|lines| lines.iter().map(|line| read(line.as_str())).collect());
        let names;
        let entries = match understood {
            Some(entries) => entries,
            None => {
                names = unless_refused(self.lines("NLST"))?;
                let Some(names) = &names else { return Ok(vec![unlisted()]) };
                names.iter().filter_map(|name| name.rsplit('/').next()).map(Line::Name).collect()
            }
        };
        let mut listed = Vec::new();
        for entry in entries {
            let (name, item) = match entry {
                Line::Nothing => continue,
                Line::Entry(name, EntryKind::File(info))
                    if info.changed.is_none() && wanted(name) =>
                {
                    let time = self.time(&join(path, name))?;
                    (name, EntryKind::File(time.map_or(info, |_| FileInfo::exact(info.size, time))))
                }
                Line::Entry(name, item) => (name, item),
                Line::Link(name) => {
                    (name, self.follow(&join(path, name), EntryKind::LinkToFolder)?)
                }
                Line::Name(name) => (name, self.follow(&join(path, name), EntryKind::Folder)?),
            };
            listed.push(DirEntry { name: name.into(), item });
        }
        Ok(listed)
    }

    fn time(&mut self, path: &str) -> FtpResult<Option<Timestamp>> {
        let reply =
            unless_refused(self.command_reply(&format!("MDTM {}", self.absolute_path(path))))?;
        Ok(reply.as_deref().and_then(ftp_listing::exact_time))
    }

    fn size_and_time(&mut self, path: &str) -> FtpResult<FileInfo> {
        let size =
            unless_refused(self.command_reply(&format!("SIZE {}", self.absolute_path(path))))?;
        Ok(FileInfo::exact(size.and_then(|size| size.trim().parse().ok()), self.time(path)?))
    }

    fn follow(&mut self, path: &str, if_folder: EntryKind) -> FtpResult<EntryKind> {
        match unless_refused(self.enter(path))? {
            Some(()) => Ok(if_folder),
            None => self.size_and_time(path).map(EntryKind::File),
        }
    }

    /// Asks as the listing did, since a server's MDTM and MLSD can be in different zones.
    fn stat(&mut self, path: &str) -> FtpResult<Option<FileInfo>> {
        if self.has_mlsd {
            let reply =
                unless_refused(self.command_reply(&format!("MLST {}", self.absolute_path(path))))?;
            let line = reply.as_deref().and_then(|reply| reply.lines().nth(1));
            if let Some(Line::Entry(_, EntryKind::File(info))) =
                line.and_then(|line| ftp_listing::facts(line.trim_start()))
                && info.changed.is_some()
            {
                return Ok(Some(info));
            }
        }
        if !self.has_mlsd
            && let info @ FileInfo { size: Some(_), .. } = self.size_and_time(path)?
        {
            return Ok(Some(info));
        }
        // A refusal can mean missing, forbidden or not understood. The listing tells which.
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        if unless_refused(self.enter(folder))?.is_none() {
            return Ok(None);
        }
        let listed = self.list(folder, &|other| other == name)?;
        Ok(listed.into_iter().find_map(|entry| match entry.item {
            EntryKind::File(info) if entry.name == name => Some(info),
            _ => None,
        }))
    }

    fn read(&mut self, path: &str, download: &mut Download) -> FtpResult<Result<(), AttemptError>> {
        let path = self.absolute_path(path);
        self.stream.resume_transfer(usize::try_from(download.length()).unwrap_or(usize::MAX))?;
        let mut data = match self.stream.retr_as_stream(&path) {
            // The server can't resume.
            Err(error) if download.length() > 0 && matches!(code(&error), Some(500..)) => {
                if let Err(error) = download.restart() {
                    return Ok(Err(error.into()));
                }
                self.stream.retr_as_stream(&path)?
            }
            other => other?,
        };
        let taken = download.append(&mut UntilClosed(&mut data));
        if taken.is_err() {
            self.socket.shutdown(Shutdown::Both).ok();
            return Ok(taken);
        }
        data.finish().map(Ok)
    }
}

impl Folder for Ftp {
    fn list(
        &mut self,
        path: &str,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<DirEntry>, AttemptError> {
        self.with(&format!("open the directory {path}"), |session| {
            session.enter(path)?;
            session.list(path, wanted)
        })
    }

    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError> {
        self.with(&format!("look for {path}"), |session| session.stat(path))
    }

    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        self.with(&format!("fetch {path}"), |session| session.read(path, download))?
    }

    fn remove(&mut self, path: &str) -> Result<(), AttemptError> {
        self.with(&format!("delete {path}"), |session| {
            session.stream.rm(session.absolute_path(path))
        })
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), AttemptError> {
        self.with(&format!("move {from} to {to}"), |session| {
            for folder in parents(to) {
                // Refused if it exists, and otherwise the move will say what is wrong.
                unless_refused(session.stream.mkdir(session.absolute_path(folder)))?;
            }
            session.stream.rename(session.absolute_path(from), session.absolute_path(to))
        })
    }

    fn disconnect(&mut self) {
        self.session = None;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // Sends QUIT without waiting for the reply.
        if self.socket.set_nonblocking(true).is_ok() {
            self.stream.quit().ok();
        }
    }
}
