//! Makes sure that an SSH server is the right one, before any credentials are sent.

use std::{fs, io::ErrorKind, net::TcpStream, path::PathBuf};

use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use regex::Regex;
use ring::digest::{SHA256, digest};
use ssh2::{CheckResult, ErrorCode, KnownHostFileKind, MethodType, Session};

use crate::net::{AttemptError, Host, RetryPolicy, connection_error};

/// Each type of key, with the algorithms that sign with it.
const KEY_TYPES: [(&str, &str); 5] = [
    ("ssh-ed25519", "ssh-ed25519"),
    ("ecdsa-sha2-nistp256", "ecdsa-sha2-nistp256"),
    ("ecdsa-sha2-nistp384", "ecdsa-sha2-nistp384"),
    ("ecdsa-sha2-nistp521", "ecdsa-sha2-nistp521"),
    ("ssh-rsa", "rsa-sha2-512,rsa-sha2-256,ssh-rsa"),
];

/// libssh2's codes for a key exchange that found nothing in common.
const NO_COMMON_ALGORITHM: [i32; 2] = [-5, -8];

pub enum TrustedKeys {
    /// A fingerprint or a public key, perhaps among the other words of the line it came from.
    Key(String),
    KnownHosts(PathBuf),
}

enum KeyStatus {
    Trusted,
    Unknown,
    Changed,
    Revoked,
}

fn fingerprint(key: &[u8]) -> String {
    BASE64_STANDARD_NO_PAD.encode(digest(&SHA256, key))
}

/// libssh2 takes names only literally. So a line with `*`, `?` or `!` is rewritten to name the host
/// if it applies to it, and is emptied if not (sshd(8), "SSH_KNOWN_HOSTS FILE FORMAT").
fn without_patterns(line: &str, host: &Host) -> String {
    let is_plain = |(names, _): &(&str, &str)| !names.starts_with(['|', '@', '#']);
    let Some((patterns, key)) = line.split_once([' ', '\t']).filter(is_plain) else {
        return line.into();
    };
    let with_port = format!("[{}]:{}", host.name, host.port);
    let matches = |pattern: &str| {
        let regex = regex::escape(&pattern.to_lowercase()).replace(r"\*", ".*").replace(r"\?", ".");
        Regex::new(&format!("^{regex}$"))
            .is_ok_and(|regex| regex.is_match(&host.name) || regex.is_match(&with_port))
    };
    if !patterns.contains(['*', '?', '!']) {
        return format!("{} {key}", patterns.to_lowercase());
    }
    let is_excluded = patterns.split(',').any(|it| it.strip_prefix('!').is_some_and(matches));
    match !is_excluded && patterns.split(',').any(matches) {
        true => format!("{} {key}", host.name),
        false => String::new(),
    }
}

impl TrustedKeys {
    /// A server has keys of several types and shows one at a time, so each gets its turn.
    pub fn connect(
        &self,
        host: &Host,
        retry_policy: &RetryPolicy,
    ) -> Result<(Session, TcpStream), AttemptError> {
        let mut untried = KEY_TYPES.to_vec();
        let mut refusal = None;
        while !untried.is_empty() {
            let algorithms: Vec<&str> = untried.iter().map(|(_, algorithms)| *algorithms).collect();
            let (session, socket) = match handshake(host, retry_policy, &algorithms.join(",")) {
                Err(_) if refusal.is_some() => break,
                other => other?,
            };
            let key = session.host_key().map(|(key, _)| key.to_vec()).unwrap_or_default();
            let status = self.key_status(&session, host, &key)?;
            match status {
                KeyStatus::Trusted => return Ok((session, socket)),
                KeyStatus::Revoked => return Err(self.refusal(&status, host, &key)),
                _ => refusal = refusal.or_else(|| Some(self.refusal(&status, host, &key))),
            }
            // A key starts with the length of its type's name, and that name.
            let is_shown =
                |name: &str| key.get(4..).is_some_and(|k| k.starts_with(name.as_bytes()));
            let Some(shown) = untried.iter().position(|(name, _)| is_shown(name)) else { break };
            untried.remove(shown);
        }
        Err(refusal.unwrap_or_else(|| AttemptError::permanent("the server showed no host key")))
    }

    fn key_status(
        &self,
        session: &Session,
        host: &Host,
        key: &[u8],
    ) -> Result<KeyStatus, AttemptError> {
        let whole_key = BASE64_STANDARD.encode(key);
        let file = match self {
            Self::KnownHosts(file) => file,
            Self::Key(line) => {
                let is_it = |word: &str| {
                    let digest = word.rsplit(':').next().unwrap_or(word).trim_end_matches('=');
                    word == whole_key || digest == fingerprint(key)
                };
                let is_trusted = line.split_whitespace().any(is_it);
                return Ok(if is_trusted { KeyStatus::Trusted } else { KeyStatus::Changed });
            }
        };
        let content = match fs::read(file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| {
                AttemptError::permanent(format!("could not read {}: {error}", file.display()))
            })?,
        };
        let mut known =
            session.known_hosts().map_err(|error| AttemptError::permanent(error.message()))?;
        for line in String::from_utf8_lossy(&content).lines().map(str::trim) {
            if line.starts_with("@revoked") && line.split_whitespace().any(|it| it == whole_key) {
                return Ok(KeyStatus::Revoked);
            }
            // A line that libssh2 can't read is skipped, so that the other lines still count.
            known.read_str(&without_patterns(line, host), KnownHostFileKind::OpenSSH).ok();
        }
        Ok(match known.check_port(&host.name, host.port, key) {
            CheckResult::Match => KeyStatus::Trusted,
            CheckResult::Mismatch => KeyStatus::Changed,
            CheckResult::NotFound | CheckResult::Failure => KeyStatus::Unknown,
        })
    }

    fn refusal(&self, status: &KeyStatus, host: &Host, key: &[u8]) -> AttemptError {
        let source = match self {
            Self::Key(_) => "`host_key`".into(),
            Self::KnownHosts(file) => file.display().to_string(),
        };
        let (name, shown) = (&host.name, format!("SHA256:{}", fingerprint(key)));
        let advice = format!("if the server's administrator confirms it, set `host_key: {shown}`");
        AttemptError::permanent(match status {
            KeyStatus::Revoked => {
                format!("the host key of {name}, {shown}, is revoked in {source}")
            }
            KeyStatus::Changed => {
                format!("the host key of {name} is not the one in {source}; {advice}")
            }
            _ => format!("the host key of {name} is not known; {advice}"),
        })
    }
}

fn handshake(
    host: &Host,
    retry_policy: &RetryPolicy,
    keys: &str,
) -> Result<(Session, TcpStream), AttemptError> {
    let opened = host.connect(retry_policy).and_then(|socket| Ok((socket.try_clone()?, socket)));
    let (socket, for_session) = opened.map_err(|error| connection_error(&error))?;
    let shaken = Session::new().and_then(|mut session| {
        session.set_timeout(u32::try_from(retry_policy.timeout.as_millis()).unwrap_or(u32::MAX));
        session.set_tcp_stream(for_session);
        session.method_pref(MethodType::HostKey, keys)?;
        session.handshake().map(|()| (session, socket))
    });
    shaken.map_err(|error| match error.code() {
        ErrorCode::Session(code) if NO_COMMON_ALGORITHM.contains(&code) => AttemptError::Transient(format!(
            "the SSH key exchange failed; the server may have no algorithm in common with us ({})",
            error.message()
        )),
        _ => AttemptError::Transient(format!("no SSH connection could be made: {}", error.message())),
    })
}
