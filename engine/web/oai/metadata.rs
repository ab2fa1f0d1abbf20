//! The formats in which a record can be harvested.

use anyhow::Result;
use foldhash::HashSet;
use rayon::prelude::*;

use super::xml::element;
use crate::{
    formats,
    model::Warnings,
    publish::{Crosswalks, TitleView, is_unimarc, own_records, title_records, write_pnx},
    record::Pnx,
    store::Store,
};

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";
pub const PNX_NAMESPACE: &str = "urn:bibpipe:pnx";

/// Each Dublin Core element, the PNX field that fills it, and what stands before each value.
const DUBLIN_CORE: [(&str, &str, &str); 21] = [
    ("dc:title", "display.title", ""),
    ("dc:title", "display.vertitle", ""),
    ("dc:creator", "display.creator", ""),
    ("dc:contributor", "display.contributor", ""),
    ("dc:subject", "display.subject", ""),
    ("dc:description", "display.description", ""),
    ("dc:description", "display.note", ""),
    ("dc:publisher", "display.publisher", ""),
    ("dc:date", "display.creationdate", ""),
    ("dc:type", "display.type", ""),
    ("dc:type", "display.genre", ""),
    ("dc:format", "display.format", ""),
    ("dc:identifier", "links.linktorsrc", ""),
    ("dc:identifier", "addata.isbn", "urn:isbn:"),
    ("dc:identifier", "addata.issn", "urn:issn:"),
    ("dc:identifier", "addata.doi", "https://doi.org/"),
    ("dc:language", "display.language", ""),
    ("dc:relation", "display.ispartof", ""),
    ("dc:relation", "display.relation", ""),
    ("dc:coverage", "display.coverage", ""),
    ("dc:rights", "display.rights", ""),
];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum Format {
    OaiDc,
    #[strum(serialize = "marc21")]
    Marc21,
    Pnx,
}

impl Format {
    pub fn namespace(self) -> &'static str {
        match self {
            Self::OaiDc => "http://www.openarchives.org/OAI/2.0/oai_dc/",
            Self::Marc21 => "http://www.loc.gov/MARC21/slim",
            Self::Pnx => PNX_NAMESPACE,
        }
    }

    pub fn schema(self, oai_url: &str) -> String {
        match self {
            Self::OaiDc => "http://www.openarchives.org/OAI/2.0/oai_dc.xsd".into(),
            Self::Marc21 => "http://www.loc.gov/standards/marcxml/schema/MARC21slim.xsd".into(),
            Self::Pnx => format!("{oai_url}/pnx.xsd"),
        }
    }

    /// Each title's metadata. Without crosswalks each is a record as its source gave it, and has
    /// none if it doesn't come in this format.
    pub fn write(
        self,
        titles: &[TitleView],
        crosswalks: Option<&Crosswalks>,
        oai_url: &str,
        store: &mut Store,
    ) -> Result<Vec<Option<String>>> {
        let located = format!(
            r#"xmlns:xsi="{SCHEMA_INSTANCE}" xsi:schemaLocation="{} {}""#,
            self.namespace(),
            super::xml::escaped(&self.schema(oai_url)),
        );
        let rooted = |xml: Vec<u8>, own: &str| {
            let root = format!("<record{own} {located}");
            Ok(Some(String::from_utf8(xml)?.replacen("<record", &root, 1)))
        };
        match self {
            Self::OaiDc => {
                Ok(titles.par_iter().map(|title| Some(dublin_core(title.pnx, &located))).collect())
            }
            Self::Pnx => {
                let namespace = format!(r#" xmlns="{PNX_NAMESPACE}""#);
                let write = |title: &TitleView| {
                    let mut xml = Vec::new();
                    write_pnx(title.pnx, &mut xml)?;
                    rooted(xml, &namespace)
                };
                titles.par_iter().map(write).collect()
            }
            Self::Marc21 => {
                let write = |marc: Option<_>| {
                    let (Some(marc), mut xml) = (marc, Vec::new()) else { return Ok(None) };
                    formats::write_marcxml(&marc, &mut xml, &mut Warnings::default());
                    rooted(xml, "")
                };
                let records: Vec<_> = match crosswalks {
                    Some(crosswalks) => {
                        let merged = title_records(titles, crosswalks, store)?;
                        merged.into_iter().map(Some).collect()
                    }
                    None => {
                        let own = own_records(titles, store)?.into_iter().zip(titles);
                        own.map(|(own, title)| own.filter(|_| !is_unimarc(title.pnx))).collect()
                    }
                };
                records.into_par_iter().map(write).collect()
            }
        }
    }
}

fn dublin_core(pnx: &Pnx, located: &str) -> String {
    let mut xml = format!(
        r#"<oai_dc:dc xmlns:oai_dc="{}" xmlns:dc="http://purl.org/dc/elements/1.1/" {located}>"#,
        Format::OaiDc.namespace()
    );
    let mut given = HashSet::default();
    for (name, field, before) in DUBLIN_CORE {
        for value in pnx.get(field).map(plain).filter(|value| given.insert((name, *value))) {
            xml += &element(name, &[before, value].concat());
        }
    }
    xml + "</oai_dc:dc>"
}

/// Of a value with PNX's `$$` subfields, its address or its text.
fn plain(value: &str) -> &str {
    let mut parts = value.split("$$");
    match parts.next() {
        Some("") => {
            // A merged link starts with an empty $$V.
            parts
                .find_map(|it| it.strip_prefix(['U', 'V']).filter(|it| !it.is_empty()))
                .unwrap_or(value)
        }
        _ => value,
    }
}
