//! Each source's own records, with a set for each source.

use anyhow::Result;

use super::{
    collection::{Collection, Item},
    metadata::Format,
    offers::Offers,
    request::ListRequest,
};
use crate::{
    model::{RecordId, RecordKey},
    publish::Member,
    record::Pnx,
    store::{Listing, RecordState, Store, StoredRecord},
};

pub struct Records<'a> {
    pub offers: &'a Offers,
    pub oai_url: &'a str,
}

/// The record as harvesters see it, if they may see it at all.
pub fn offered_record(
    id: &str,
    offers: &Offers,
    store: &mut Store,
) -> Result<Option<StoredRecord>> {
    let id = id.parse::<RecordId>().ok().filter(|_| !id.contains('\0'));
    let record = id.map(|id| store.record(&id)).transpose()?.flatten();
    Ok(record.and_then(|record| offers.view(record)))
}

impl Records<'_> {
    fn listing(&self, list: &ListRequest, store: &mut Store) -> Result<Listing> {
        let mut sources = self.offers.sets(store)?;
        sources.retain(|source| list.set.as_ref().is_none_or(|set| set == source));
        Ok(self.offers.listing(sources, list.from, list.until))
    }

    /// Groups and works are left out, since they change without the record's date changing.
    fn items(
        &self,
        records: &[StoredRecord],
        format: Format,
        store: &mut Store,
    ) -> Result<Vec<Item>> {
        let is_live = |record: &&StoredRecord| record.state == RecordState::Live;
        let keys = Vec::from_iter(records.iter().filter(is_live).map(|record| record.key));
        let (found, empty) = (store.pnx(&keys)?, Pnx::default());
        let views = records.iter().filter(is_live).map(|StoredRecord { key, id, .. }| {
            Member { key: *key, id, pnx: found.get(key).unwrap_or(&empty), holdings: &[] }.alone()
        });
        let mut metadata =
            format.write(&Vec::from_iter(views), None, self.oai_url, store)?.into_iter();
        let item = |record: &StoredRecord| {
            Some(Item {
                metadata: if is_live(&record) { Some(metadata.next()??) } else { None },
                position: record.key.0,
                id: record.id.to_string(),
                changed: record.changed,
                set: Some(record.id.source().to_owned()),
            })
        };
        Ok(records.iter().filter_map(item).collect())
    }
}

impl Collection for Records<'_> {
    fn sets(&self, store: &mut Store) -> Result<Vec<String>> {
        self.offers.sets(store)
    }

    fn find(&self, id: &str, format: Format, store: &mut Store) -> Result<Option<Vec<Item>>> {
        let record = offered_record(id, self.offers, store)?;
        record.map(|record| self.items(&[record], format, store)).transpose()
    }

    fn list(&self, list: &ListRequest, wanted: usize, store: &mut Store) -> Result<Vec<Item>> {
        let listing = self.listing(list, store)?;
        let (mut items, mut after) = (Vec::new(), RecordKey(list.after));
        while items.len() < wanted {
            let keys = store.listed(&listing, after, wanted as i64)?;
            let Some(last) = keys.last() else { break };
            after = *last;
            let mut records = store.records_by_key(&keys)?;
            records.sort_unstable_by_key(|record| record.key);
            let records = records.into_iter().filter_map(|record| self.offers.view(record));
            items.extend(self.items(&Vec::from_iter(records), list.format, store)?);
        }
        Ok(items)
    }

    fn size(&self, list: &ListRequest, store: &mut Store) -> Result<Option<u64>> {
        // Only reading every record would tell how many are MARC 21.
        if list.format == Format::Marc21 {
            return Ok(None);
        }
        let listing = self.listing(list, store)?;
        store.count_listed(&listing).map(Some)
    }
}
