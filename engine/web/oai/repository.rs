//! Answers each verb from the catalog.

use anyhow::Result;
use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use strum::VariantArray;

use super::{
    collection::{Collection, Item},
    metadata::Format,
    request::{DATESTAMP_FORMAT, ErrorCode, ListRequest, OaiError, Request},
    xml::{element, escaped},
};
use crate::{site::OaiSettings, store::Store};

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
    pub collection: &'a dyn Collection,
    pub base_url: &'a str,
    /// The address of `/oai`, below which the schema of PNX is.
    pub oai_url: &'a str,
    pub store: &'a mut Store,
}

const NO_SETS: &str = "this repository has no sets";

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
                match self.find(identifier, *format)?.first() {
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
                ("ListIdentifiers", self.list(list, |this, item| this.header(item))?)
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
        let mut xml = String::new();
        for &format in Format::VARIANTS {
            let items = identifier.map(|identifier| self.find(identifier, format)).transpose()?;
            if items.is_none_or(|items| !items.is_empty()) {
                xml += &format!(
                    "<metadataFormat>{}{}{}</metadataFormat>\n",
                    element("metadataPrefix", &format.to_string()),
                    element("schema", &format.schema(self.oai_url)),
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
        match self.collection.sets(self.store)?.as_slice() {
            [] => refuse(ErrorCode::NoSetHierarchy, NO_SETS),
            sources => Ok(sources.iter().map(set).collect()),
        }
    }

    fn find(&mut self, identifier: &str, format: Format) -> Result<Vec<Item>> {
        let id = identifier.strip_prefix(&format!("oai:{}:", self.settings.domain));
        let id = id.and_then(|id| percent_decode_str(id).decode_utf8().ok());
        let items = id.map(|id| self.collection.find(&id, format, self.store)).transpose()?;
        items
            .flatten()
            .map_or_else(|| refuse(ErrorCode::IdDoesNotExist, "the catalog has no such record"), Ok)
    }

    fn list(
        &mut self,
        list: &ListRequest,
        write: fn(&Self, &Item) -> Result<String>,
    ) -> Result<String> {
        if list.set.is_some() && self.collection.sets(self.store)?.is_empty() {
            return refuse(ErrorCode::NoSetHierarchy, NO_SETS);
        }
        let page_size = usize::from(self.settings.page_size);
        // One more than a page tells whether another follows, so that no page is empty.
        let mut items = self.collection.list(list, page_size + 1, self.store)?;
        let has_more = items.len() > page_size;
        items.truncate(page_size);
        let Some(last) = items.last() else {
            return refuse(
                ErrorCode::NoRecordsMatch,
                "no record is in that set, format and span of time",
            );
        };
        let mut xml = items.iter().map(|item| write(self, item)).collect::<Result<String>>()?;
        if has_more || list.cursor > 0 {
            let size = match list.size {
                None => self.collection.size(list, self.store)?,
                size => size,
            };
            let cursor = list.cursor.saturating_add(items.len() as u64);
            let rest = ListRequest { after: last.position, cursor, size, ..list.clone() };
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

    fn header(&self, item: &Item) -> Result<String> {
        let id = utf8_percent_encode(&item.id, ESCAPED);
        Ok(format!(
            "<header{}>{}<datestamp>{}</datestamp>{}</header>\n",
            if item.metadata.is_some() { "" } else { r#" status="deleted""# },
            element("identifier", &format!("oai:{}:{id}", self.settings.domain)),
            Timestamp::from_second(item.changed)?.strftime(DATESTAMP_FORMAT),
            item.set.as_ref().map(|set| element("setSpec", set)).unwrap_or_default(),
        ))
    }

    fn record(&self, item: &Item) -> Result<String> {
        let header = self.header(item)?;
        Ok(match &item.metadata {
            Some(metadata) => format!("<record>{header}<metadata>{metadata}</metadata></record>\n"),
            None => format!("<record>{header}</record>\n"),
        })
    }
}
