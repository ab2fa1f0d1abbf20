//! Mapping tables: a YAML, CSV or properties file in `tables/`, or a few pairs written in the rule.

use std::borrow::Cow;

use foldhash::HashMap;

use super::{
    files::FOLDER,
    properties::{self, Fallbacks},
    sheet::Sheet,
    text::{VALUE_SEPARATOR, composed},
};
use crate::model::{
    Located, Mistake, SiteFile, SiteFiles, names,
    yaml::{Node, Value},
};

const PROPERTIES: &str = ".properties";

#[derive(Default)]
pub struct Table {
    /// Keys are in lower case. A key's values are separated by [`VALUE_SEPARATOR`].
    entries: HashMap<String, String>,
    longest_key: usize,
    /// The keys of a properties file as written, as SolrMarc tells `a` from `A`.
    exact: HashMap<String, String>,
    pub(super) fallbacks: Fallbacks,
}

/// A table's file, named with or without its extension.
pub fn find_table(
    folder: &str,
    name: &Located<String>,
    files: &dyn SiteFiles,
) -> Result<SiteFile, Mistake> {
    let listed = files.list(folder);
    let stem = |file: &'_ str| file.rsplit_once('.').map_or(file, |(stem, _)| stem).to_owned();
    let mut named: Vec<&String> = listed
        .iter()
        .filter(|file| names::same(file, name) || names::same(&stem(file), name))
        .collect();
    // Built-in tables are YAML, so a site's own CSV of the same name comes first.
    named.sort_by_key(|file| {
        [".csv", ".tsv", ".txt", PROPERTIES, ".yaml"]
            .iter()
            .position(|ending| file.to_lowercase().ends_with(ending))
            .unwrap_or(usize::MAX)
    });
    let found =
        named.first().map(|file| files.read(&format!("{folder}/{file}"))).transpose()?.flatten();
    match found {
        Some(file) if file.bytes.starts_with(b"PK\x03\x04") => Err(name
            .place
            .mistake(format!("{} is a workbook", file.name))
            .fix("save it as \"CSV UTF-8\"")),
        Some(file) => Ok(file),
        None => {
            let stems: Vec<String> = listed.iter().map(|file| stem(file)).collect();
            let mistake = Mistake::unknown("table", name, stems.iter().map(String::as_str));
            Err(Mistake {
                cause: format!("there is no table {:?} in {folder}/", name.value),
                ..mistake
            }
            .at(&name.place))
        }
    }
}

fn lower(key: &str) -> Cow<'_, str> {
    let key = key.trim();
    if key.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        key.into()
    } else {
        key.to_lowercase().into()
    }
}

impl Table {
    /// `node` is a table's name, or its pairs. A CSV file maps its first column to its second,
    /// unless others are named.
    pub fn load(
        node: &Node,
        key: Option<&Located<String>>,
        column: Option<&Located<String>>,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistake> {
        let no_columns = || match key.or(column) {
            Some(column) => Err(column.place.mistake("only a CSV table has columns")),
            None => Ok(()),
        };
        let pairs = match &node.value {
            Value::Map(_) => node.clone(),
            _ => {
                let file = find_table(&format!("{FOLDER}/tables"), &node.read()?, files)?;
                if file.name.to_lowercase().ends_with(PROPERTIES) {
                    return no_columns().and_then(|()| Self::from_properties(&file));
                }
                if !file.name.contains(".yaml") && !file.name.ends_with(".yml") {
                    return Self::from_sheet(&file, key, column);
                }
                file.yaml()?
            }
        };
        no_columns()?;
        let mut table = Self::default();
        for (key, values) in pairs.entries()? {
            table.add(&composed(key), "");
            for value in values.items() {
                table.add(&composed(key), value.text()?);
            }
        }
        Ok(table)
    }

    /// Of a key that is listed twice, the last counts.
    fn from_properties(file: &SiteFile) -> Result<Self, Mistake> {
        let (pairs, fallbacks) = properties::read(file)?;
        let mut table = Self { fallbacks, ..Self::default() };
        for (key, values) in pairs {
            table.entries.remove(lower(&key).as_ref());
            table.add(&key, &values);
            table.exact.insert(key, values);
        }
        Ok(table)
    }

    fn from_sheet(
        file: &SiteFile,
        key: Option<&Located<String>>,
        column: Option<&Located<String>>,
    ) -> Result<Self, Mistake> {
        let sheet = Sheet::read(file)?;
        let named: Vec<&Located<String>> = key.into_iter().chain(column).collect();
        let (header, rows) =
            if named.is_empty() { (&[][..], sheet.rows()) } else { sheet.under_header(&named)? };
        let position =
            |name: &Located<String>| header.iter().position(|heading| names::same(heading, name));
        let key = key.and_then(position).unwrap_or(0);
        let column = column.and_then(position).unwrap_or(key + 1);
        let mut table = Self::default();
        for row in rows {
            if let Some(key) = row.get(key).filter(|key| !key.is_empty()) {
                table.add(key, row.get(column).map_or("", String::as_str));
            }
        }
        Ok(table)
    }

    fn add(&mut self, key: &str, value: &str) {
        let key = lower(key).into_owned();
        self.longest_key = self.longest_key.max(key.len());
        let values = self.entries.entry(key).or_default();
        if !values.is_empty() && !value.is_empty() {
            values.push(VALUE_SEPARATOR);
        }
        values.push_str(value);
    }

    pub fn has_no_values(&self) -> bool {
        self.entries.values().all(String::is_empty)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        let any_case = || self.entries.get(lower(key).as_ref());
        let exact = if self.exact.is_empty() { None } else { self.exact.get(key.trim()) };
        exact.or_else(any_case).map(String::as_str)
    }

    /// The first of a key's values.
    pub fn first(&self, key: &str) -> Option<&str> {
        self.get(key)?.split(VALUE_SEPARATOR).next()
    }

    /// The entry with the longest key that the value starts with.
    pub fn by_start(&self, value: &str) -> Option<&str> {
        let value = lower(value);
        let starts =
            (1..=self.longest_key.min(value.len())).rev().filter_map(|end| value.get(..end));
        starts.filter_map(|start| self.entries.get(start)).next().map(String::as_str)
    }
}
