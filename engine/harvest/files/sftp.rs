//! The `sftp` method.

use std::{
    io::{Read, Seek, SeekFrom, Write},
    net::{Shutdown, TcpStream},
    path::PathBuf,
    time::Duration,
};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use ssh2::{ErrorCode, FileStat, KeyboardInteractivePrompt, Prompt, Session};

use super::{
    download::Download,
    folder::{
        DirEntry, EntryKind, FileInfo, Folder, WritableFolder, name_from_bytes, name_to_path,
        parents,
    },
    harvester::FileHarvester,
    host_key::TrustedKeys,
};
use crate::{
    harvest::{
        config::Harvest,
        method::{CONNECTION_KEYS, FOLDER_KEYS, MethodSpec, SELECTION_KEYS},
        settings::reveal,
    },
    model::{Mistake, Secret},
    net::{AttemptError, Host, RetryPolicy, connection_error},
};

/// SFTP's statuses for no such file, and no such path.
const MISSING: [ErrorCode; 2] = [ErrorCode::SFTP(2), ErrorCode::SFTP(10)];
/// libssh2's codes for a failure to send, a timeout, a hang-up, and a failure to receive.
const CONNECTION_LOST: [i32; 5] = [-7, -9, -13, -30, -43];
/// libssh2's codes for a login that the server refused.
const REFUSED: [i32; 3] = [-15, -18, -19];

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server"], CONNECTION_KEYS, SELECTION_KEYS, FOLDER_KEYS],
    own_keys: SftpSettings::json_schema,
    required_keys: &[&["server"], &["username"], &["password", "private_key"]],
    check: |harvest| {
        harvest.own_settings::<SftpSettings>()?;
        Ok(harvest.check_server(|server| Host::new(server, "sftp", 22))?)
    },
    open: |harvest| {
        Ok(Box::new(FileHarvester::new(harvest, Sftp::new(harvest)?, Duration::from_secs(2))?))
    },
};

#[derive(Deserialize, JsonSchema)]
struct SftpSettings {
    /// The file of a private SSH key.
    private_key: Option<Secret>,
    /// The passphrase of `private_key`.
    passphrase: Option<Secret>,
    /// The server's fingerprint, as in `SHA256:…`. Not needed if it is in `known_hosts`.
    host_key: Option<Secret>,
    /// The file of known SSH servers. `~/.ssh/known_hosts` by default.
    known_hosts: Option<Secret>,
}

pub struct Sftp {
    host: Host,
    trust: TrustedKeys,
    username: String,
    password: Option<String>,
    private_key: Option<PathBuf>,
    passphrase: Option<String>,
    retry_policy: RetryPolicy,
    connection: Option<Connection>,
}

struct Connection {
    sftp: ssh2::Sftp,
    socket: TcpStream,
}

/// Gives the password to a single hidden prompt, and nothing to any other question.
struct PasswordPrompt<'a>(&'a str);

impl KeyboardInteractivePrompt for PasswordPrompt<'_> {
    fn prompt(&mut self, _: &str, _: &str, prompts: &[Prompt]) -> Vec<String> {
        match prompts {
            [prompt] if !prompt.echo => vec![self.0.into()],
            _ => vec![String::new(); prompts.len()],
        }
    }
}

fn attempt_error(action: &str) -> impl Fn(ssh2::Error) -> AttemptError {
    move |error| {
        let cause = format!("could not {action}: {}", error.message());
        match error.code() {
            ErrorCode::SFTP(_) => AttemptError::permanent(cause),
            ErrorCode::Session(_) => AttemptError::Transient(cause),
        }
    }
}

fn info(stat: &FileStat) -> FileInfo {
    let time = stat.mtime.and_then(|seconds| Timestamp::from_second(seconds.try_into().ok()?).ok());
    FileInfo::exact(stat.size, time)
}

fn unless_missing<T>(result: Result<T, ssh2::Error>) -> Result<Option<T>, ssh2::Error> {
    match result {
        Err(error) if MISSING.contains(&error.code()) => Ok(None),
        other => other.map(Some),
    }
}

impl Sftp {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, own) = (&harvest.settings, harvest.own_settings::<SftpSettings>()?);
        let default_file = || std::env::home_dir().unwrap_or_default().join(".ssh/known_hosts");
        let known_hosts = harvest.path(&own.known_hosts)?.unwrap_or_else(default_file);
        let private_key = harvest.path(&own.private_key)?;
        if let Some((setting, file)) = own.private_key.as_ref().zip(private_key.as_ref()) {
            // The value is not shown: it may be the key itself, pasted in by mistake.
            std::fs::File::open(file).map_err(|error| {
                setting.place().mistake(format!("the file of `private_key` can't be read: {error}"))
            })?;
        }
        Ok(Self {
            host: Host::new(settings.server()?, "sftp", 22)?,
            trust: reveal(&own.host_key)?
                .map_or(TrustedKeys::KnownHosts(known_hosts), TrustedKeys::Key),
            username: reveal(&settings.username)?.unwrap_or_default(),
            password: reveal(&settings.password)?,
            private_key,
            passphrase: reveal(&own.passphrase)?,
            retry_policy: settings.retry_policy(),
            connection: None,
        })
    }

    fn connect(&mut self) -> Result<&Connection, AttemptError> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let (session, socket) = self.trust.connect(&self.host, &self.retry_policy)?;
                self.log_in(&session)?;
                Connection { sftp: session.sftp().map_err(attempt_error("start SFTP"))?, socket }
            }
        };
        Ok(self.connection.insert(connection))
    }

    /// Tries each way that is set up, since a server may want both a key and a password.
    fn log_in(&self, session: &Session) -> Result<(), AttemptError> {
        let user = self.username.as_str();
        let offered = match session.auth_methods(user) {
            _ if session.authenticated() => return Ok(()),
            offered => offered.map_err(attempt_error("log in"))?.to_owned(),
        };
        let is_logged_in =
            |result: Result<(), ssh2::Error>| match result.as_ref().map_err(|it| it.code()) {
                Err(ErrorCode::Session(code)) if CONNECTION_LOST.contains(&code) => {
                    result.map(|()| false).map_err(attempt_error("log in"))
                }
                _ => Ok(session.authenticated()),
            };
        let mut tried = Vec::new();
        if let Some(key) = &self.private_key {
            let result = session.userauth_pubkey_file(user, None, key, self.passphrase.as_deref());
            if let Err(ErrorCode::Session(code)) = result.as_ref().map_err(|it| it.code())
                && !REFUSED.contains(&code)
                && !CONNECTION_LOST.contains(&code)
            {
                return Err(AttemptError::permanent(
                    "`private_key` can't be used; check `passphrase`, \
                     and that the file is a private key in OpenSSH or PEM format",
                ));
            }
            if is_logged_in(result)? {
                return Ok(());
            }
            tried.push("`private_key`");
        }
        if let Some(password) = &self.password {
            let offered = session.auth_methods(user).unwrap_or(&offered).to_owned();
            let try_interactive =
                || session.userauth_keyboard_interactive(user, &mut PasswordPrompt(password));
            if (offered.contains("password")
                && is_logged_in(session.userauth_password(user, password))?)
                || (offered.contains("keyboard-interactive") && is_logged_in(try_interactive())?)
            {
                return Ok(());
            }
            tried.push("`password`");
        }
        let tried = tried.join(" and ");
        Err(AttemptError::permanent(format!(
            "the server refused the login; check `username` and {tried} (it accepts: {})",
            offered.escape_debug()
        )))
    }
}

impl Folder for Sftp {
    fn list(
        &mut self,
        path: &str,
        _: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<DirEntry>, AttemptError> {
        let sftp = &self.connect()?.sftp;
        let action = format!("open the directory {path}");
        let folder = name_to_path(if path.is_empty() { "." } else { path });
        let mut listed = Vec::new();
        for (entry, stat) in sftp.readdir(&folder).map_err(attempt_error(&action))? {
            // A name with a slash in it would lead out of the folder.
            let Some(name) = entry.file_name().filter(|name| folder.join(name) == entry) else {
                continue;
            };
            let is_link = stat.file_type().is_symlink();
            let stat = match stat {
                _ if !is_link && stat.perm.is_some() => Some(stat),
                _ => unless_missing(sftp.stat(&entry)).map_err(attempt_error(&action))?,
            };
            let item = match stat {
                Some(stat) if stat.is_dir() && is_link => EntryKind::LinkToFolder,
                Some(stat) if stat.is_dir() => EntryKind::Folder,
                Some(stat) => EntryKind::File(info(&stat)),
                None => EntryKind::File(FileInfo::default()),
            };
            listed.push(DirEntry { name: name_from_bytes(name.as_encoded_bytes()), item });
        }
        Ok(listed)
    }

    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError> {
        let stat = unless_missing(self.connect()?.sftp.stat(&name_to_path(path)));
        Ok(stat.map_err(attempt_error(&format!("look for {path}")))?.as_ref().map(info))
    }

    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        let connection = self.connect()?;
        let opened = connection.sftp.open(name_to_path(path));
        let mut file = opened.map_err(attempt_error(&format!("fetch {path}")))?;
        file.seek(SeekFrom::Start(download.length())).map_err(|error| connection_error(&error))?;
        // Closing the file would otherwise wait on a dead server a second time.
        download.append(&mut file).inspect_err(|_| connection.cut())
    }

    fn remove(&mut self, path: &str) -> Result<(), AttemptError> {
        self.connect()?
            .sftp
            .unlink(&name_to_path(path))
            .map_err(attempt_error(&format!("delete {path}")))
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), AttemptError> {
        let connection = self.connect()?;
        connection.make_folders_for(to);
        let moved = connection.sftp.rename(&name_to_path(from), &name_to_path(to), None);
        moved.map_err(attempt_error(&format!("move {from} to {to}")))
    }

    fn disconnect(&mut self) {
        self.connection.take().inspect(Connection::cut);
    }
}

impl WritableFolder for Sftp {
    fn write(&mut self, path: &str, content: &[u8]) -> Result<(), AttemptError> {
        let (connection, action) = (self.connect()?, format!("write {path}"));
        let (target, draft) = (name_to_path(path), name_to_path(&format!("{path}.part")));
        connection.make_folders_for(path);
        let mut file = connection.sftp.create(&draft).map_err(attempt_error(&action))?;
        file.write_all(content).map_err(|error| connection.lost(&error))?;
        file.close().map_err(attempt_error(&action))?;
        // In version 3 of the protocol, a rename replaces nothing.
        unless_missing(connection.sftp.unlink(&target)).map_err(attempt_error(&action))?;
        connection.sftp.rename(&draft, &target, None).map_err(attempt_error(&action))
    }

    fn content(&mut self, path: &str) -> Result<Vec<u8>, AttemptError> {
        let (connection, mut content) = (self.connect()?, Vec::new());
        let opened = connection.sftp.open(name_to_path(path));
        let mut file = opened.map_err(attempt_error(&format!("fetch {path}")))?;
        file.read_to_end(&mut content).map_err(|error| connection.lost(&error))?;
        Ok(content)
    }
}

impl Connection {
    fn make_folders_for(&self, path: &str) {
        for folder in parents(path) {
            // Refused if it exists, and otherwise the next step will say what is wrong.
            self.sftp.mkdir(&name_to_path(folder), 0o775).ok();
        }
    }

    /// Closing a file would otherwise wait on a dead server a second time.
    fn lost(&self, error: &std::io::Error) -> AttemptError {
        self.cut();
        connection_error(error)
    }

    fn cut(&self) {
        self.socket.shutdown(Shutdown::Both).ok();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_server_leaves_out_is_unknown_and_not_zero() {
        let stat =
            FileStat { size: None, uid: None, gid: None, perm: None, atime: None, mtime: None };
        assert_eq!(info(&stat), FileInfo { size: None, time: None, changed: None });
    }
}
