//! Answers each verb from the catalog.

use anyhow::Result;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use strum::VariantArray;

use super::{
    metadata::Format,
    offers::Offers,
    request::{DATESTAMP_FORMAT, ErrorCode, ListRequest, OaiError, Request},
    xml::{element, escaped},
};
use crate::{
    model::RecordId,
    site::OaiSettings,
    store::{RecordState, Store, StoredRecord},
};

/// What an `oai:` identifier may not hold as it is.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub struct Repository<'a> {
    pub settings: &'a OaiSettings,
    pub offers: &'a Offers,
    pub base_url: &'a str,
    pub store: &'a mut Store,
}

/// A record that is not live has no metadata, and is reported as deleted.
type Item = (StoredRecord, Option<String>);

fn refuse<T>(code: ErrorCode, why: &str) -> Result<T> {
    Err(OaiError(code, why.into()).into())
}

impl Repository<'_> {
    /// The verb's element, or a [`OaiError`].
    pub fn answer(&mut self, request: &Request) -> Result<String> {
        let (verb, content) = match request {
            Request::Identify => ("Identify", self.identify()?),
            Request::ListMetadataFormats { identifier } => {
                ("ListMetadataFormats", self.formats(identifier.as_deref())?)
            }
            Request::ListSets => ("ListSets", self.sets()?),
            Request::GetRecord { identifier, format } => {
                let record = self.find(identifier)?;
                match self.items(vec![record], *format)?.first() {
                    Some(item) => ("GetRecord", self.record(item)?),
                    None => {
                        return refuse(
                            ErrorCode::CannotDisseminateFormat,
                            "its source is not MARC 21",
                        );
                    }
                }
            }
            Request::ListIdentifiers(list) => {
                ("ListIdentifiers", self.list(list, |this, item| this.header(&item.0))?)
            }
            Request::ListRecords(list) => ("ListRecords", self.list(list, Self::record)?),
        };
        Ok(format!("<{verb}>\n{content}</{verb}>"))
    }

    fn identify(&mut self) -> Result<String> {
        let earliest = self.store.earliest_change()?.unwrap_or(Timestamp::UNIX_EPOCH);
        let facts = [
            ("repositoryName", self.settings.name.as_str()),
            ("baseURL", self.base_url),
            ("protocolVersion", "2.0"),
            ("adminEmail", &self.settings.admin_email),
            ("earliestDatestamp", &earliest.strftime(DATESTAMP_FORMAT).to_string()),
            ("deletedRecord", "persistent"),
            ("granularity", "YYYY-MM-DDThh:mm:ssZ"),
            ("compression", "gzip"),
        ];
        Ok(facts.map(|(name, text)| element(name, text) + "\n").concat())
    }

    fn formats(&mut self, identifier: Option<&str>) -> Result<String> {
        let record = identifier.map(|identifier| self.find(identifier)).transpose()?;
        let mut xml = String::new();
        for &format in Format::VARIANTS {
            if record.is_none() || !self.items(Vec::from_iter(record.clone()), format)?.is_empty() {
                xml += &format!(
                    "<metadataFormat>{}{}{}</metadataFormat>\n",
                    element("metadataPrefix", &format.to_string()),
                    element("schema", &format.schema(self.base_url)),
                    element("metadataNamespace", format.namespace()),
                );
            }
        }
        Ok(xml)
    }

    fn sets(&mut self) -> Result<String> {
        let set = |code: &String| {
            format!("<set>{}{}</set>\n", element("setSpec", code), element("setName", code))
        };
        match self.offers.sets(self.store)?.as_slice() {
            [] => refuse(ErrorCode::NoSetHierarchy, "the catalog has no sources yet"),
            sources => Ok(sources.iter().map(set).collect()),
        }
    }

    fn find(&mut self, identifier: &str) -> Result<StoredRecord> {
        let id = identifier.strip_prefix(&format!("oai:{}:", self.settings.domain));
        let id =
            id.and_then(|id| percent_decode_str(id).decode_utf8().ok()?.parse::<RecordId>().ok());
        let record = id.map(|id| self.store.record(&id)).transpose()?.flatten();
        record
            .and_then(|record| self.offers.view(record))
            .map_or_else(|| refuse(ErrorCode::IdDoesNotExist, "the catalog has no such record"), Ok)
    }

    /// Leaves out the live records that don't come in the format.
    fn items(&mut self, records: Vec<StoredRecord>, format: Format) -> Result<Vec<Item>> {
        let is_live = |record: &StoredRecord| record.state == RecordState::Live;
        let keys = Vec::from_iter(records.iter().filter(|it| is_live(it)).map(|record| record.key));
        let mut metadata = format.write(&keys, self.base_url, self.store)?.into_iter();
        let item = |record| match is_live(&record) {
            true => Some((record, Some(metadata.next()??))),
            false => Some((record, None)),
        };
        Ok(records.into_iter().filter_map(item).collect())
    }

    fn list(
        &mut self,
        list: &ListRequest,
        write: fn(&Self, &Item) -> Result<String>,
    ) -> Result<String> {
        let mut sources = self.offers.sets(self.store)?;
        sources.retain(|source| list.set.as_ref().is_none_or(|set| set == source));
        let listing = self.offers.listing(sources, list.from, list.until);
        let page_size = usize::from(self.settings.page_size);
        // One more than a page tells whether another follows, so that no page is empty.
        let (mut items, mut after) = (Vec::new(), list.after);
        while items.len() <= page_size {
            let keys = self.store.listed(&listing, after, page_size as i64 + 1)?;
            let Some(last) = keys.last() else { break };
            after = *last;
            let mut records = self.store.records_by_key(&keys)?;
            records.sort_unstable_by_key(|record| record.key);
            let records =
                records.into_iter().filter_map(|record| self.offers.view(record)).collect();
            items.extend(self.items(records, list.format)?);
        }
        let has_more = items.len() > page_size;
        items.truncate(page_size);
        let Some((last, _)) = items.last() else {
            return refuse(
                ErrorCode::NoRecordsMatch,
                "no record is in that set, format and span of time",
            );
        };
        let mut xml = items.iter().map(|item| write(self, item)).collect::<Result<String>>()?;
        if has_more || list.cursor > 0 {
            // Only reading every record would tell how many are MARC 21.
            let size = match list.size {
                None if list.format != Format::Marc21 => Some(self.store.count_listed(&listing)?),
                size => size,
            };
            let cursor = list.cursor.saturating_add(items.len() as u64);
            let rest = ListRequest { after: last.key, cursor, size, ..list.clone() };
            let size =
                size.map(|size| format!(r#" completeListSize="{size}""#)).unwrap_or_default();
            let token = if has_more { escaped(&rest.token()) } else { String::new() };
            xml += &format!(
                "<resumptionToken{size} cursor=\"{}\">{token}</resumptionToken>\n",
                list.cursor
            );
        }
        Ok(xml)
    }

    fn header(&self, record: &StoredRecord) -> Result<String> {
        let id = utf8_percent_encode(record.id.as_str(), ESCAPED);
        Ok(format!(
            "<header{}>{}<datestamp>{}</datestamp>{}</header>\n",
            if record.state == RecordState::Live { "" } else { r#" status="deleted""# },
            element("identifier", &format!("oai:{}:{id}", self.settings.domain)),
            Timestamp::from_second(record.changed)?.strftime(DATESTAMP_FORMAT),
            element("setSpec", record.id.source()),
        ))
    }

    fn record(&self, (record, metadata): &Item) -> Result<String> {
        let header = self.header(record)?;
        Ok(match metadata {
            Some(metadata) => format!("<record>{header}<metadata>{metadata}</metadata></record>\n"),
            None => format!("<record>{header}</record>\n"),
        })
    }
}
