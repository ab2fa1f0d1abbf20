//! Which sources are offered, and when that last changed for each.
//!
//! To a harvester, the records of a source that is added to `sources` are new at that moment, and
//! those of one that is taken out are deleted at that moment.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    model::{RecordKey, SourceCode},
    site::OaiSettings,
    store::{Counter, Listing, RecordState, Setting, Store, StoredRecord},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Offers {
    /// `None` for all.
    offered: Option<BTreeSet<String>>,
    /// When a source was last added or taken out, in seconds since 1970.
    changed: BTreeMap<String, i64>,
    /// The last record when a source was last taken out. No harvester saw its later ones.
    last_withdrawn: i64,
}

fn stored_sources(store: &mut Store) -> Result<BTreeSet<String>> {
    Ok(store.record_counts()?.iter().map(|count| count.source.to_string()).collect())
}

impl Offers {
    /// Notes any change in the settings. Call it before anything is answered under them.
    pub fn settle(settings: &OaiSettings, store: &mut Store) -> Result<Self> {
        let names = |sources: &Vec<SourceCode>| sources.iter().map(ToString::to_string).collect();
        let offered = settings.sources.as_ref().map(names);
        if let Some(offers) = Self::stored(store)?.filter(|offers| offers.offered == offered) {
            return Ok(offers);
        }
        store.write(|store| {
            let mut offers = Self { offered, ..Self::default() };
            if let Some(before) = Self::stored(store)? {
                offers.changed.clone_from(&before.changed);
                offers.last_withdrawn = before.last_withdrawn;
                for source in stored_sources(store)? {
                    match (before.offers(&source), offers.offers(&source)) {
                        (true, false) => offers.last_withdrawn = store.counter(Counter::Record)?,
                        (false, true) => {}
                        _ => continue,
                    }
                    offers.changed.insert(source, Timestamp::now().as_second());
                }
            }
            store.set_setting(Setting::OaiOffers, &serde_json::to_string(&offers)?)?;
            Ok(offers)
        })
    }

    fn stored(store: &mut Store) -> Result<Option<Self>> {
        Ok(store.setting(Setting::OaiOffers)?.map(|it| serde_json::from_str(&it)).transpose()?)
    }

    /// When any source was last added or taken out.
    pub fn last_change(&self) -> i64 {
        self.changed.values().copied().max().unwrap_or(0)
    }

    pub fn offers(&self, source: &str) -> bool {
        self.offered.as_ref().is_none_or(|offered| offered.contains(source))
    }

    /// A source that was deleted or taken out stays, so that its harvesters learn of that.
    pub fn sets(&self, store: &mut Store) -> Result<Vec<String>> {
        let sources = stored_sources(store)?.into_iter();
        Ok(sources.filter(|it| self.offers(it) || self.changed.contains_key(it)).collect())
    }

    /// The records of these sets whose datestamps are in a span of time.
    pub fn listing(&self, sets: Vec<String>, from: i64, until: i64) -> Listing {
        let last_withdrawn = RecordKey(self.last_withdrawn);
        let (sources, added, withdrawn) = Default::default();
        let mut listing = Listing { sources, added, withdrawn, last_withdrawn, from, until };
        for set in sets {
            match (self.changed.get(&set), self.offers(&set)) {
                (Some(&at), _) if at > until => {}
                (Some(&at), true) if at >= from => listing.added.push(set),
                (Some(&at), false) if at >= from => listing.withdrawn.push(set),
                (_, true) => listing.sources.push(set),
                (_, false) => {}
            }
        }
        listing
    }

    /// The record with the state and date that harvesters see, if they may see it at all.
    pub fn view(&self, record: StoredRecord) -> Option<StoredRecord> {
        let source = record.id.source();
        match (self.changed.get(source), self.offers(source)) {
            _ if record.id.is_of_holdings() => None,
            (None, is_offered) => is_offered.then_some(record),
            (Some(&at), true) => Some(StoredRecord { changed: record.changed.max(at), ..record }),
            (Some(_), false) if record.key.0 > self.last_withdrawn => None,
            (Some(&changed), false) => {
                Some(StoredRecord { changed, state: RecordState::Removed, ..record })
            }
        }
    }
}
