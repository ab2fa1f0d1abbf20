//! What enrichment's look-ups reach outside their record: stored sources, the cache and the web.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use foldhash::HashMap;

use crate::{
    authority::{Authority, Found},
    enrich::{CachedAnswer, KeyRule, Lookups, WebRequest},
    formats,
    holdings::HoldingsRecord,
    model::{Fingerprint, HOLDINGS_PREFIX, RecordKey, SourceCode, Stop, Topic, Warnings},
    net::{HttpClient, HttpOptions, HttpRequest, Monitor, RetryPolicy},
    record::{RawRecord, SourceRecord},
    store::{Store, StoredRecord, WaitListener},
};

/// How long a service that has failed is left alone, so that each batch doesn't wait for it anew.
const REST: Duration = Duration::from_mins(5);

/// The hashes of a source's keys under one rule, sorted, each with its record.
type KeyIndex = Arc<[(Fingerprint, RecordKey)]>;

/// The records that are found under each topic, and the records themselves.
type Attached<T> = (HashMap<Topic, Vec<RecordKey>>, HashMap<RecordKey, T>);

/// Lasts for one run.
pub struct SiteLookups {
    site: PathBuf,
    store: Mutex<Store>,
    waits: WaitListener,
    indexes: Mutex<HashMap<Fingerprint, KeyIndex>>,
    clients: Mutex<HashMap<Fingerprint, HttpClient>>,
    /// Since when each service is down, and why.
    down: Mutex<HashMap<Fingerprint, (Instant, String)>>,
}

struct ShowWaits<'a>(&'a WaitListener);

impl Monitor for ShowWaits<'_> {
    fn check_stop(&mut self) -> Result<(), Stop> {
        Ok(())
    }

    fn waiting(&mut self, reason: &str, length: Duration) {
        self.0.tell(reason, length);
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl SiteLookups {
    pub fn new(site: &Path, store: &mut Store) -> Result<Self> {
        Ok(Self {
            site: site.into(),
            store: Mutex::new(store.another()?),
            waits: store.wait_listener(),
            indexes: Mutex::default(),
            clients: Mutex::default(),
            down: Mutex::default(),
        })
    }

    pub fn holdings_records(&self, topics: &[Topic]) -> Result<Attached<HoldingsRecord>> {
        self.attached_records(topics, |stored, raw, record| {
            let id = stored.id.source_id();
            let id = id.strip_prefix(HOLDINGS_PREFIX).unwrap_or(id).to_owned();
            Some(HoldingsRecord { id, raw, record })
        })
    }

    pub fn authority_records(&self, topics: &[Topic]) -> Result<Found> {
        let (by_topic, records) = self.attached_records(topics, |stored, _, record| {
            let SourceRecord::Marc(marc) = record else { return None };
            Authority::read(stored.key, stored.id, &marc).map(Arc::new)
        })?;
        let of = |keys: Vec<_>| keys.iter().filter_map(|key| records.get(key)).cloned().collect();
        Ok(by_topic.into_iter().map(|(topic, keys)| (topic, of(keys))).collect())
    }

    /// `read` is given each record as its edits left it.
    fn attached_records<T>(
        &self,
        topics: &[Topic],
        read: impl Fn(StoredRecord, RawRecord, SourceRecord) -> Option<T>,
    ) -> Result<Attached<T>> {
        let (mut by_topic, mut records) = Attached::<T>::default();
        if topics.is_empty() {
            return Ok((by_topic, records));
        }
        let mut store = locked(&self.store);
        let attached = store.attached(topics)?;
        let mut keys = Vec::from_iter(attached.iter().map(|(_, key)| *key));
        keys.sort_unstable();
        keys.dedup();
        let (stored, sources, results, unpacker) = (
            store.records_by_key(&keys)?,
            store.sources(&keys)?,
            store.results(&keys)?,
            store.unpacker()?,
        );
        drop(store);
        attached.into_iter().for_each(|(topic, key)| by_topic.entry(topic).or_default().push(key));
        for stored in stored {
            let key = stored.key;
            let Some(source) = sources.get(&key) else { continue };
            let raw = source.raw(&unpacker)?;
            let record = match results.get(&key).and_then(|result| result.edited.as_ref()) {
                Some(marc) => formats::unpack_marc(&unpacker.unpack(marc)?).map(SourceRecord::Marc),
                None => formats::parse(&raw, &mut Warnings::default()),
            };
            records
                .extend(read(stored, raw, record.map_err(anyhow::Error::msg)?).map(|it| (key, it)));
        }
        Ok((by_topic, records))
    }

    fn index(&self, source: &SourceCode, rule: KeyRule) -> Result<KeyIndex> {
        let (name, mut indexes) = (rule.name.and(&**source), locked(&self.indexes));
        if let Some(index) = indexes.get(&name) {
            return Ok(index.clone());
        }
        let mut index = Vec::new();
        locked(&self.store).each_page(source, |store, page| {
            for (stored, record) in parse_stored(store, page)? {
                index.extend(
                    (rule.keys)(&record).iter().map(|key| (Fingerprint::of(key), stored.key)),
                );
            }
            Ok(())
        })?;
        index.sort_unstable();
        Ok(indexes.entry(name).insert_entry(index.into()).get().clone())
    }

    /// A source that was never loaded, or is misspelt, must not pass for one with nothing to add.
    fn check_loaded(&self, source: &SourceCode) -> Result<()> {
        let first = locked(&self.store).records_after(source, "", 1)?;
        ensure!(!first.is_empty(), "the source {source} has no records; run its pipe first");
        Ok(())
    }

    fn client(&self, request: &WebRequest) -> Result<HttpClient, String> {
        let mut clients = locked(&self.clients);
        if let Some(client) = clients.get(&request.service) {
            return Ok(client.clone());
        }
        let retry_policy = RetryPolicy {
            retries: request.retries,
            timeout: request.timeout,
            ..RetryPolicy::default()
        };
        let options = HttpOptions {
            retry_policy,
            headers: request.headers.clone(),
            ca_file: request.ca_file.as_ref().map(|file| self.site.join(file)),
            ..HttpOptions::default()
        };
        let mut client = HttpClient::new(&options).map_err(|mistake| mistake.to_string())?;
        client.hide_secrets_of(&request.url_without_keys);
        clients.insert(request.service, client.clone());
        Ok(client)
    }
}

/// Those of the records that are live or suppressed, in the order given.
pub(super) fn parse_stored(
    store: &mut Store,
    mut records: Vec<StoredRecord>,
) -> Result<Vec<(StoredRecord, SourceRecord)>> {
    records.retain(|stored| stored.state.is_present());
    let sources = store.sources(&Vec::from_iter(records.iter().map(|stored| stored.key)))?;
    let unpacker = store.unpacker()?;
    let mut parsed = Vec::new();
    for stored in records {
        let Some(source) = sources.get(&stored.key) else { continue };
        let record = formats::parse(&source.raw(&unpacker)?, &mut Warnings::default());
        parsed.extend(record.ok().map(|record| (stored, record)));
    }
    Ok(parsed)
}

impl Lookups for SiteLookups {
    fn by_id(&self, source: &SourceCode, ids: &[&str]) -> Result<Vec<(String, SourceRecord)>> {
        self.check_loaded(source)?;
        let mut store = locked(&self.store);
        // A holdings record is found by its own number, unless a bib has that too.
        let as_holdings = Vec::from_iter(ids.iter().map(|id| format!("{HOLDINGS_PREFIX}{id}")));
        let as_holdings = Vec::from_iter(as_holdings.iter().map(String::as_str));
        let mut found = HashMap::default();
        for (ids, prefix) in [(&as_holdings[..], HOLDINGS_PREFIX), (ids, "")] {
            let stored = store.records_by_id(source, ids)?;
            found.extend(parse_stored(&mut store, stored)?.into_iter().map(|(stored, record)| {
                (stored.id.source_id()[prefix.len()..].to_owned(), record)
            }));
        }
        Ok(found.into_iter().collect())
    }

    fn by_key(
        &self,
        source: &SourceCode,
        rule: KeyRule,
        keys: &[String],
    ) -> Result<Vec<(RecordKey, SourceRecord)>> {
        self.check_loaded(source)?;
        let index = self.index(source, rule)?;
        let entries = keys.iter().map(Fingerprint::of).flat_map(|hash| {
            index[index.partition_point(|(other, _)| *other < hash)..]
                .iter()
                .take_while(move |(other, _)| *other == hash)
        });
        let mut wanted: Vec<RecordKey> = entries.map(|(_, key)| *key).collect();
        wanted.sort_unstable();
        wanted.dedup();
        let mut store = locked(&self.store);
        let mut found = store.records_by_key(&wanted)?;
        found.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        let found = parse_stored(&mut store, found)?.into_iter();
        Ok(found.map(|(stored, record)| (stored.key, record)).collect())
    }

    fn cached(&self, service: Fingerprint, keys: &[String]) -> Result<Vec<(String, CachedAnswer)>> {
        let now = jiff::Timestamp::now().as_second();
        let answers = locked(&self.store).cached_answers(service, keys)?.into_iter().map(
            |(key, text, fetched)| {
                let age = Duration::from_secs(now.abs_diff(fetched));
                Ok((key, CachedAnswer { bytes: BASE64_STANDARD.decode(text)?, age }))
            },
        );
        answers.collect()
    }

    fn cache(&self, service: Fingerprint, answers: &[(String, Vec<u8>)]) -> Result<()> {
        let answers = Vec::from_iter(
            answers.iter().map(|(key, bytes)| (key.as_str(), BASE64_STANDARD.encode(bytes))),
        );
        locked(&self.store).write(|store| {
            store.cache_answers(service, &answers, jiff::Timestamp::now().as_second())
        })
    }

    fn get(&self, request: &WebRequest) -> Result<Option<Vec<u8>>, String> {
        if let Some((_, cause)) =
            locked(&self.down).get(&request.service).filter(|(since, _)| since.elapsed() < REST)
        {
            return Err(cause.clone());
        }
        let cause = match self
            .client(request)?
            .send(&HttpRequest::get(request.url.clone()), &mut ShowWaits(&self.waits))
        {
            Ok(reply) => match reply.status.as_u16() {
                200..300 => return Ok(Some(reply.body)),
                404 | 410 => return Ok(None),
                401 | 403 => format!(
                    "the server refused access (HTTP {}); check the key in `url` or `headers`",
                    reply.status
                ),
                _ => return Err(format!("the server answered HTTP {}", reply.status)),
            },
            Err(error) => error.to_string(),
        };
        locked(&self.down).insert(request.service, (Instant::now(), cause.clone()));
        Err(cause)
    }
}
