//! Tries a record that was pasted as text.

use std::{fs, ops::ControlFlow};

use anyhow::Result;

use super::{Preview, Selection, preview};
use crate::{
    formats::{self, FormatChoice, ReadItem, TextEncoding},
    model::{Mistake, Warnings},
    rules::Reads,
    site::{Mapping, Pipe, Site},
};

/// The text's first record, with its trace.
pub fn of_pasted(site: &Site, mut pipe: Pipe, text: &str) -> Result<Preview> {
    // The text is not in the encoding of the pipe's files, nor in their format if that is binary.
    if let Some(Mapping { read, rules, .. }) = &mut pipe.mapping {
        read.encoding = Some(TextEncoding::UTF_8);
        if rules.reads().has_subfields() || rules.reads() == Reads::Table {
            read.format = FormatChoice::Auto;
        }
    }
    let mapping = pipe.mapping()?;
    let unreadable = |why: String| {
        // The readers' advice is about the pipe's settings, which are not at fault here.
        let why = why.split("; ").next().and_then(|why| why.split(" (for a ").next());
        Mistake::new(format!("the pasted text {}", why.unwrap_or_default()))
            .fix(format!("paste {}", forms(mapping.rules.reads())))
    };
    check_first_record(mapping, text).map_err(unreadable)?;
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("the pasted text");
    fs::write(&file, text)?;
    let wanted = Selection { file: Some(file), ids: Vec::new(), limit: 1 };
    Ok(preview(site, &pipe, &wanted, true)?.pop().ok_or_else(|| unreadable(NO_RECORDS.into()))?)
}

const NO_RECORDS: &str = "holds no records";

/// The error completes "the pasted text".
fn check_first_record(mapping: &Mapping, text: &str) -> Result<(), String> {
    let mut first = None;
    let whole = formats::read_bytes(text.as_bytes(), &mapping.read, &mut |item| {
        first = Some(match item {
            ReadItem::Warning(_) => return ControlFlow::Continue(()),
            ReadItem::Broken { reason, .. } => Err(String::from(reason)),
            ReadItem::Record { raw, .. } if raw.envelope.iter().any(|it| it.deleted) => Ok(()),
            ReadItem::Record { raw, .. } => formats::parse(&raw, &mut Warnings::default())
                .map_err(String::from)
                .and_then(|record| mapping.rules.check_kind(&record)),
        });
        ControlFlow::Break(())
    });
    whole.map_err(|damage| damage.to_string())?;
    first.ok_or(NO_RECORDS)?.map_err(|why| format!("can't be read: {why}"))
}

fn forms(reads: Reads) -> &'static str {
    match reads {
        Reads::Marc21 | Reads::Unimarc => {
            "MarcEdit text (`=245  10$aThe title`), MARCXML, MARC-in-JSON or Aleph sequential"
        }
        Reads::Pica => "plain PICA (`021A $aThe title`) or PICA XML",
        Reads::Xml => "one record's XML, or a page of an OAI-PMH response",
        Reads::Json => "one record's JSON object",
        Reads::Html => "one record of a WARC file, with its headers",
        Reads::Table => "the header row and one more, with tabs or commas between the cells",
    }
}
