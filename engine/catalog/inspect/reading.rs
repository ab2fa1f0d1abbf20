//! How records are read: as a pipe says, or else as the file itself suggests.

use std::path::Path;

use anyhow::Result;

use super::recognize::recognize;
use crate::{
    formats::{FormatChoice, ReadSettings, TextEncoding},
    model::Mistake,
    rules::Reads,
    site::{Mapping, Pipe, Site},
};

/// What the user has said about a file. All that is left out is recognized.
#[derive(Default)]
pub struct ReadOptions {
    pub normalization: Option<String>,
    pub format: FormatChoice,
    pub encoding: Option<TextEncoding>,
    pub record_path: Option<String>,
}

pub struct Reading {
    pub settings: ReadSettings,
    /// `None` for XML, JSON or a table that no rule set knows.
    pub mapping: Option<Mapping>,
    pub normalization: Option<String>,
    pub reads: Reads,
    /// Whether the mapping is a real pipe's, whose source may have these records.
    pub is_of_pipe: bool,
}

impl Reading {
    pub fn of_pipe(pipe: Pipe) -> Result<Self> {
        let mapping = pipe.mapping()?;
        Ok(Self {
            settings: mapping.read.clone(),
            reads: mapping.rules.reads(),
            normalization: pipe.settings.normalization.map(|name| name.value),
            mapping: pipe.mapping,
            is_of_pipe: true,
        })
    }

    pub fn of_file(site: &Site, path: &Path, name: &str, options: &ReadOptions) -> Result<Self> {
        let mut settings = ReadSettings {
            format: options.format,
            encoding: options.encoding,
            record_path: options.record_path.clone(),
            marc21: true,
            ..ReadSettings::default()
        };
        let (set, reads) = match &options.normalization {
            Some(set) => (Some(set.clone()), Reads::Marc21),
            None => recognize(site, path, name, &mut settings),
        };
        let Some(set) = set else {
            return Ok(Self {
                settings,
                mapping: None,
                normalization: None,
                reads,
                is_of_pipe: false,
            });
        };
        let mapping = site.plain_mapping(&set)?;
        Ok(Self {
            settings: for_mapping(settings, &mapping),
            reads: mapping.rules.reads(),
            mapping: Some(mapping),
            normalization: Some(set),
            is_of_pipe: false,
        })
    }
}

/// The rule set's settings, under what is known of the file.
pub fn for_mapping(known: ReadSettings, mapping: &Mapping) -> ReadSettings {
    let ReadSettings { format, encoding, record_path, .. } = known;
    let record_path = record_path.or(mapping.read.record_path.clone());
    ReadSettings { format, encoding, record_path, ..mapping.read.clone() }
}

pub fn check_is_file(path: &Path) -> Result<(), Mistake> {
    let mistake = || Mistake::new(format!("{} is not a file", path.display()));
    match path.is_dir() {
        _ if path.is_file() => Ok(()),
        true => Err(mistake().fix("name the files in it")),
        false => Err(mistake()),
    }
}
