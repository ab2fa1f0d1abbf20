//! Finds the files that a pipe's addresses lead to, names them, and asks which have changed.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    io::Read,
};

use jiff::Timestamp;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::{
    folder::{WebFile, WebFolder},
    links::WebPage,
    request::{Answer, Content, START_BYTES, not_a_file, parse_time, request, unless_unchanged},
};
use crate::{
    harvest::{
        config::Harvest,
        files::folder::FileInfo,
        selection::base_name,
        web_client::{WebClient, resolve_link},
    },
    model::{Fingerprint, LedgerEntry, Secret, Validators},
    net::{AttemptError, Monitor, NetError, Secrets, connection_error},
};

const MAX_PAGE_BYTES: u64 = 16 << 20;
/// Each costs a request in every run.
pub const MAX_ADDRESSES: usize = 10_000;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AddressKind {
    /// The pipe names it, so it must be there.
    Named,
    /// It was made for this day, on which there may have been no file.
    Dated(Timestamp),
    Linked,
}

pub struct Address {
    pub url: Url,
    pub kind: AddressKind,
}

pub struct Survey<'a> {
    pub harvest: &'a Harvest,
    pub client: WebClient,
    pub ledger: HashMap<&'a str, &'a LedgerEntry>,
    pub monitor: &'a mut dyn Monitor,
}

fn decoded(text: &str) -> String {
    let text = percent_decode_str(text).decode_utf8_lossy();
    text.chars().filter(|c| !c.is_control()).take(MAX_NAME_CHARS).collect()
}

/// The names that a link may give its file, as in `/get.php?file=a.mrc`.
fn possible_names(url: &Url) -> impl Iterator<Item = String> {
    let values = url.query().unwrap_or_default().split('&').filter_map(|it| it.split_once('='));
    let written = [base_name(url.path())].into_iter().chain(values.map(|(_, value)| value));
    written.map(|name| base_name(&decoded(name)).to_owned()).filter(|name| !name.is_empty())
}

impl Survey<'_> {
    pub fn find_files(mut self, addresses: Vec<Address>) -> Result<WebFolder, NetError> {
        let (mut found, mut seen) = (Vec::new(), HashSet::new());
        for address in addresses {
            match self.links_of(&address)? {
                Some(links) => {
                    found.extend(links.into_iter().filter(|it| seen.insert(it.url.clone())))
                }
                None => found.push(address),
            }
            if found.len() > MAX_ADDRESSES {
                let cause = format!("over {MAX_ADDRESSES} links match `files`; narrow the pattern");
                return Err(NetError::Failed(cause));
            }
        }
        let (names, is_only) = (self.names(&found), found.len() == 1);
        let mut files = BTreeMap::new();
        for (address, name) in found.into_iter().zip(names) {
            if let Some(file) = self.look_at(address, &name, is_only)? {
                files.insert(name, file);
            }
        }
        Ok(WebFolder { client: self.client, files })
    }

    fn retry<T>(
        &mut self,
        mut attempt: impl FnMut(&mut WebClient) -> Result<T, AttemptError>,
    ) -> Result<T, NetError> {
        self.monitor.check_stop()?;
        let policy = self.harvest.settings.retry_policy();
        policy.retry(&self.harvest.describe(), &mut *self.monitor, |_| attempt(&mut self.client))
    }

    fn wanted_name(&self, url: &Url) -> Option<String> {
        possible_names(url).find(|name| self.harvest.selection.kind(name).is_some())
    }

    /// The wanted links, if the address is a page and the pipe takes links.
    fn links_of(&mut self, address: &Address) -> Result<Option<Vec<Address>>, NetError> {
        if self.harvest.settings.files.is_empty() {
            return Ok(None);
        }
        let page = self.retry(|client| match request(client, &address.url, &[])? {
            Answer::Content(content) if content.is_web_page => read_page(*content).map(Some),
            _ => Ok(None),
        })?;
        let Some((url, page)) = page else { return Ok(None) };
        let base =
            page.base.and_then(|base| resolve_link(&url, &base)?.ok()).unwrap_or(url.clone());
        let is_wanted =
            |link: &&String| base.join(link.trim()).is_ok_and(|it| self.wanted_name(&it).is_some());
        let links =
            page.links.iter().filter(is_wanted).filter_map(|link| resolve_link(&base, link));
        let links = links
            .take(MAX_ADDRESSES * 10)
            .map(|url| Ok(Address { url: url?, kind: AddressKind::Linked }));
        let links: Vec<Address> = links.collect::<Result<_, NetError>>()?;
        let path = |url: &Url| url.path().trim_end_matches('/').to_owned();
        let was_sent_elsewhere =
            (url.host(), path(&url)) != (address.url.host(), path(&address.url));
        if links.is_empty() && (page.has_form || was_sent_elsewhere) {
            return Err(NetError::Failed(format!(
                "no link of {} matches `files`, and it may be a login page; check `url`, `files` and the login",
                self.harvest.address()
            )));
        }
        Ok(Some(links))
    }

    /// Files of one name are told apart by their paths, or where those may hold a key, by a hash.
    fn names(&self, addresses: &[Address]) -> Vec<String> {
        let variables =
            Vec::from_iter(self.harvest.settings.url.iter().flat_map(Secret::variables));
        let mut secrets = Secrets::default();
        variables.iter().for_each(|value| secrets.add(value));
        let short_name = |Address { url, kind }: &Address| {
            let wanted = self.wanted_name(url).filter(|_| *kind == AddressKind::Linked);
            let last_part = url.path().split('/').rfind(|part| !part.is_empty());
            let own = || decoded(last_part.or(url.host_str()).unwrap_or_default());
            secrets.hide(&wanted.unwrap_or_else(own))
        };
        let with_path = |address: &Address, name: &str| {
            let folder =
                address.url.path().trim_matches('/').rsplit_once('/').unwrap_or_default().0;
            format!("{}/{name}", decoded(folder)).trim_start_matches('/').to_owned()
        };
        let with_hash = |address: &Address, name: &str| {
            let hash = Fingerprint::of(&address.url[Position::BeforeHost..]).0.cast_unsigned();
            format!("{:012x}/{}", hash >> 16, base_name(name))
        };
        let mut names = Vec::from_iter(addresses.iter().map(short_name));
        if variables.is_empty() {
            rename_repeats(&mut names, addresses, with_path);
        }
        rename_repeats(&mut names, addresses, with_hash);
        names
    }

    /// Asks by a conditional GET, as many servers refuse HEAD. Only the pipe's one file is asked for
    /// whole, and that response then serves the download.
    fn look_at(
        &mut self,
        address: Address,
        name: &str,
        is_only: bool,
    ) -> Result<Option<WebFile>, NetError> {
        let has_version =
            |entry: &&LedgerEntry| entry.modified.and(entry.validators.version()).is_some();
        let known = self.ledger.get(name).copied().filter(has_version);
        let mut headers =
            known.map(|entry| unless_unchanged(&entry.validators)).unwrap_or_default();
        headers.extend((!is_only).then(|| ("range", format!("bytes=0-{}", START_BYTES - 1))));
        let answer = self.retry(|client| match request(client, &address.url, &headers)? {
            Answer::Content(content) if content.is_web_page => Err(not_a_file(name)),
            answer => Ok(answer),
        })?;
        let mut file = WebFile {
            url: address.url,
            info: None,
            validators: Validators::default(),
            is_recent: false,
            content: None,
        };
        let is_same = |content: &Content, entry: &LedgerEntry| {
            content.validators == entry.validators
                && content.size.is_none_or(|size| size == entry.size)
        };
        let (size, changed) = match (answer, known, address.kind) {
            (Answer::Content(content), known, _)
                if known.is_none_or(|it| !is_same(&content, it)) =>
            {
                (file.validators, file.is_recent) = (content.validators.clone(), content.is_recent);
                // What has no version may be made anew for each request.
                let version = file.validators.version();
                let size = version.and(content.size);
                file.content = is_only.then_some(content);
                (size, version)
            }
            (Answer::Content(_) | Answer::NotModified, Some(entry), _) => {
                file.validators.clone_from(&entry.validators);
                (Some(entry.size), entry.modified)
            }
            (_, _, AddressKind::Dated(_)) => return Ok(None),
            (_, _, AddressKind::Linked) => return Ok(Some(file)),
            (_, _, AddressKind::Named) => {
                let cause = format!("the server has no {name} (HTTP 404); check `url`");
                return Err(NetError::Failed(cause));
            }
        };
        let time = match address.kind {
            AddressKind::Dated(day) => Some(day),
            _ => file.validators.last_modified.as_deref().and_then(parse_time),
        };
        Ok(Some(WebFile { info: Some(FileInfo { size, time, changed }), ..file }))
    }
}

fn rename_repeats(
    names: &mut [String],
    addresses: &[Address],
    rename: impl Fn(&Address, &str) -> String,
) {
    let mut counts = HashMap::<String, usize>::new();
    names.iter().for_each(|name| *counts.entry(name.clone()).or_default() += 1);
    for (name, address) in names.iter_mut().zip(addresses) {
        if counts[name.as_str()] > 1 {
            *name = rename(address, name);
        }
    }
}

fn read_page(content: Content) -> Result<(Url, WebPage), AttemptError> {
    let mut html = Vec::new();
    content
        .body
        .take(MAX_PAGE_BYTES + 1)
        .read_to_end(&mut html)
        .map_err(|it| connection_error(&it))?;
    if html.len() as u64 > MAX_PAGE_BYTES {
        let limit = MAX_PAGE_BYTES >> 20;
        return Err(AttemptError::permanent(format!(
            "the web page is over the limit of {limit} MB"
        )));
    }
    Ok((content.url, WebPage::read(&html)))
}
