//! Asks a web service for the keys whose answers are not in the cache.

use std::{collections::BTreeMap, ops::ControlFlow, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::{
    LookupProblem, MatchRule, SearchResults,
    settings::{ServiceSettings, WhenDown},
};
use crate::{
    enrich::{CachedAnswer, Lookups, WebRequest},
    formats::{self, ReadItem, ReadSettings},
    model::{Fingerprint, Located, Mistake, Secret, Warnings},
    record::{RawRecord, SourceRecord},
    rules::Reads,
};

const ONE_KEY: &str = "{key}";
const MANY_KEYS: &str = "{keys}";

pub struct Service {
    /// Its name in messages, which must not hold the rest of the URL.
    pub host: String,
    url: Secret,
    headers: BTreeMap<String, Secret>,
    ca_file: Option<PathBuf>,
    /// Answers are cached under this.
    identity: Fingerprint,
    batch: usize,
    separator: String,
    read: ReadSettings,
    matching: Option<MatchRule>,
    lifetime: Duration,
    when_down: WhenDown,
    timeout: Duration,
    retries: u16,
}

/// A key's records as received, so that changed rules need no new calls.
#[derive(Default, Serialize, Deserialize)]
struct Answer(Vec<RawRecord>);

impl Service {
    pub fn compile(
        settings: Located<ServiceSettings>,
        matching: Option<MatchRule>,
        reads: Reads,
        columns: Vec<String>,
    ) -> Result<Self, Mistake> {
        let (place, settings) = (settings.place, settings.value);
        let url = settings.url.written();
        let (before_keys, batch) = match (url.split_once(MANY_KEYS), url.split_once(ONE_KEY)) {
            (Some(_), None) if matching.is_none() => {
                return Err(place
                    .mistake("a service that takes batches needs `match`")
                    .fix("give the path of the key in each record of its reply"));
            }
            (Some((before, _)), None) => {
                (before, settings.batch.map_or(50, |batch| batch.get().into()))
            }
            (None, Some((before, _))) if settings.batch.is_none() => (before, 1),
            _ => {
                return Err(settings
                    .url
                    .place()
                    .mistake("the URL has no place for the keys")
                    .fix("put {keys} in it; or {key}, without `batch`"));
            }
        };
        // A key that could fall into the host's name would let a record choose whom to call.
        let after_scheme = before_keys.split_once("://").map_or(before_keys, |(_, rest)| rest);
        let Some((authority, _)) = after_scheme.split_once(['/', '?']) else {
            return Err(settings
                .url
                .place()
                .mistake("the keys must go in the URL's path or query")
                .fix("write it as in https://host/books?isbn={keys}"));
        };
        let columns = columns
            .into_iter()
            .chain(matching.iter().flat_map(|matching| matching.0.columns()))
            .collect();
        Ok(Self {
            host: authority.rsplit('@').next().unwrap_or_default().into(),
            identity: Fingerprint::of(url).and(settings.record_path.as_deref().unwrap_or_default()),
            lifetime: settings.cache.map_or(Duration::from_hours(30 * 24), |period| period.0),
            timeout: settings.timeout.map_or(Duration::from_secs(30), |period| period.0),
            url: settings.url,
            headers: settings.headers,
            ca_file: settings.ca_file,
            batch,
            separator: settings.separator.unwrap_or_else(|| ",".into()),
            read: ReadSettings {
                format: settings.format,
                record_path: settings.record_path,
                columns,
                marc21: reads != Reads::Unimarc,
                reads_elements: matches!(reads, Reads::Xml | Reads::Json),
                ..ReadSettings::default()
            },
            matching,
            when_down: settings.when_down,
            retries: settings.retries.unwrap_or(2),
        })
    }

    pub fn fetch(&self, keys: &[&str], lookups: &dyn Lookups) -> Result<SearchResults> {
        let normalized: Vec<String> = keys.iter().map(|key| key.to_lowercase()).collect();
        let mut cached: HashMap<String, CachedAnswer> =
            lookups.cached(self.identity, &normalized)?.into_iter().collect();
        let is_fresh = |key: &str| {
            cached.get(&key.to_lowercase()).is_some_and(|answer| answer.age < self.lifetime)
        };
        let wanted: Vec<&str> = keys.iter().copied().filter(|key| !is_fresh(key)).collect();
        let mut results = SearchResults::default();
        for batch in wanted.chunks(self.batch) {
            match self.call(&self.request(batch)?, batch, lookups) {
                Ok(answers) => {
                    lookups.cache(self.identity, &answers)?;
                    cached.extend(
                        answers
                            .into_iter()
                            .map(|(key, bytes)| (key, CachedAnswer { bytes, age: Duration::ZERO })),
                    );
                }
                Err(cause) => results.unanswered.extend(
                    batch.iter().map(|key| key.to_lowercase()).map(|key| {
                        let problem = match self.when_down {
                            WhenDown::Fail => LookupProblem::Fail(cause.clone()),
                            WhenDown::UseCache if cached.contains_key(&key) => LookupProblem::Warn(
                                "the service is down, so an old answer was used",
                                cause.clone(),
                            ),
                            WhenDown::UseCache => LookupProblem::Warn(
                                "the service is down, so nothing was added",
                                cause.clone(),
                            ),
                        };
                        (key, problem)
                    }),
                ),
            }
        }
        for (key, answer) in cached {
            let Answer(records) = postcard::from_bytes(&answer.bytes)?;
            results.found.insert(
                key,
                records.iter().filter_map(|raw| parsed(raw).ok()).map(Arc::new).collect(),
            );
        }
        Ok(results)
    }

    fn request(&self, keys: &[&str]) -> Result<WebRequest, Mistake> {
        let encoded = |key: &&str| {
            let encoded: String = url::form_urlencoded::byte_serialize(key.as_bytes()).collect();
            // A URL's path treats "." and ".." as directories, even when they are percent-encoded.
            if key.bytes().all(|byte| byte == b'.') {
                format!("%20{encoded}")
            } else {
                encoded.replace('+', "%20")
            }
        };
        let keys = keys.iter().map(encoded).collect::<Vec<_>>().join(&self.separator);
        let template = self.url.reveal()?;
        let parse = |keys: &str| {
            let url =
                url::Url::parse(&template.replace(MANY_KEYS, keys).replace(ONE_KEY, keys)).ok();
            url.filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
                self.url.place().mistake("this is not a web address").fix("start it with https://")
            })
        };
        let headers = self.headers.iter().map(|(name, value)| Ok((name.clone(), value.reveal()?)));
        Ok(WebRequest {
            service: self.identity,
            url: parse(&keys)?,
            url_without_keys: parse("")?,
            headers: headers.collect::<Result<_, Mistake>>()?,
            ca_file: self.ca_file.clone(),
            timeout: self.timeout,
            retries: self.retries,
        })
    }

    /// An answer for every key, so that a key with no records is cached too.
    fn call(
        &self,
        request: &WebRequest,
        keys: &[&str],
        lookups: &dyn Lookups,
    ) -> Result<Vec<(String, Vec<u8>)>, String> {
        let reply = match lookups.get(request)? {
            Some(reply) => reply,
            None if keys.len() == 1 => Vec::new(),
            None => return Err("the server answered HTTP 404 to a whole batch".into()),
        };
        let mut answers: BTreeMap<String, Answer> =
            keys.iter().map(|key| (key.to_lowercase(), Answer::default())).collect();
        for raw in self.records(&reply)? {
            let record = parsed(&raw)?;
            let own_keys = self.matching.as_ref().map_or_else(
                || answers.keys().cloned().collect(),
                |matching| matching.keys(&record),
            );
            for key in own_keys {
                answers.entry(key).and_modify(|answer| answer.0.push(raw.clone()));
            }
        }
        let packed =
            answers.into_iter().map(|(key, answer)| Ok((key, postcard::to_stdvec(&answer)?)));
        packed.collect::<postcard::Result<_>>().map_err(|error| error.to_string())
    }

    fn records(&self, reply: &[u8]) -> Result<Vec<RawRecord>, String> {
        let (mut records, mut broken) = (Vec::new(), None);
        if reply.trim_ascii().is_empty() {
            return Ok(records);
        }
        let outcome = formats::read_bytes(reply, &self.read, &mut |piece| {
            match piece {
                ReadItem::Record { raw, .. } => records.push(raw),
                ReadItem::Broken { reason, .. } => broken = Some(reason.to_string()),
                ReadItem::Warning(_) => {}
            }
            ControlFlow::Continue(())
        });
        match outcome.err().map(|damage| damage.cause).or(broken) {
            Some(cause) => Err(format!("its reply can't be read: {cause}")),
            None => Ok(records),
        }
    }
}

fn parsed(raw: &RawRecord) -> Result<SourceRecord, String> {
    formats::parse(raw, &mut Warnings::default())
        .map_err(|cause| format!("its reply can't be read: {cause}"))
}
