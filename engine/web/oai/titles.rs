//! The merged titles. A record that has joined a group, and a group that has ended, are deleted ones.

use anyhow::Result;
use foldhash::HashMap;

use super::{
    collection::{Collection, Item},
    metadata::Format,
    offers::Offers,
    records::offered_record,
    request::ListRequest,
    title_dates::{TitleDates, TitleKey},
};
use crate::{
    matching::Matching,
    model::DedupId,
    publish::{CatalogRecord, Crosswalks, Title},
    store::Store,
};

pub struct Titles<'a> {
    pub offers: &'a Offers,
    pub oai_url: &'a str,
    pub dates: &'a TitleDates,
    pub matching: Matching,
    pub crosswalks: Crosswalks,
}

impl Titles<'_> {
    /// A source that is added or taken out may alter any title.
    fn date(&self, key: TitleKey) -> Option<i64> {
        Some(self.dates.of(key)?.max(self.offers.last_change()))
    }

    fn items(&self, keys: &[TitleKey], format: Format, store: &mut Store) -> Result<Vec<Item>> {
        let (mut records, mut groups) = (Vec::new(), Vec::new());
        for key in keys {
            match *key {
                TitleKey::Record(key) => records.push(key),
                TitleKey::Group(group) => groups.push(group),
            }
        }
        let records = store.records_by_key(&records)?.into_iter();
        let mut records = Vec::from_iter(records.filter_map(|record| self.offers.view(record)));
        records.sort_unstable_by_key(|record| record.key);
        let lone = CatalogRecord::load(&records, store)?.into_iter();
        let mut titles = Vec::from_iter(lone.filter(|it| it.dedup_id.is_none()).map(Title::lone));

        let keys = Vec::from_iter(store.group_members(&groups)?.into_values().flatten());
        let mut members = HashMap::<_, Vec<_>>::default();
        for member in CatalogRecord::by_keys(&keys, store)? {
            if self.offers.offers(&member.source) {
                members.entry(member.dedup_id).or_default().push(member);
            }
        }
        titles.extend(members.into_values().filter_map(|it| Title::merged(it, &self.matching)));

        let views = Vec::from_iter(titles.iter().map(Title::view));
        let metadata = format.write(&views, Some(&self.crosswalks), self.oai_url, store)?;
        let mut metadata = HashMap::from_iter(views.iter().map(|view| view.id).zip(metadata));
        let records = records.iter().map(|it| (TitleKey::Record(it.key), it.id.to_string()));
        let groups = groups.into_iter().map(|group| (TitleKey::Group(group), group.to_string()));
        let item = |(key, id): (TitleKey, String)| {
            let (changed, metadata) = (self.date(key)?, metadata.remove(id.as_str()).flatten());
            Some(Item { position: key.position(), id, changed, set: None, metadata })
        };
        Ok(records.chain(groups).filter_map(item).collect())
    }
}

impl Collection for Titles<'_> {
    /// A title moves in and out of sources, which the protocol's sets can't express.
    fn sets(&self, _: &mut Store) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn find(&self, id: &str, format: Format, store: &mut Store) -> Result<Option<Vec<Item>>> {
        let key = match DedupId::parse(id).filter(|group| group.to_string() == id) {
            Some(group) => Some(TitleKey::Group(group)),
            None => offered_record(id, self.offers, store)?.map(|it| TitleKey::Record(it.key)),
        };
        let key = key.filter(|key| self.date(*key).is_some());
        key.map(|key| self.items(&[key], format, store)).transpose()
    }

    fn list(&self, list: &ListRequest, wanted: usize, store: &mut Store) -> Result<Vec<Item>> {
        let is_listed = |key: &TitleKey| {
            self.date(*key).is_some_and(|at| (list.from..=list.until).contains(&at))
        };
        let (mut items, mut keys) = (Vec::new(), self.dates.after(list.after).filter(is_listed));
        while items.len() < wanted {
            let page = Vec::from_iter(keys.by_ref().take(wanted));
            if page.is_empty() {
                break;
            }
            items.extend(self.items(&page, list.format, store)?);
        }
        Ok(items)
    }

    fn size(&self, _: &ListRequest, _: &mut Store) -> Result<Option<u64>> {
        Ok(None)
    }
}
