//! JSON Schemas of the site's YAML files, for editors that complete and check as one types.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Value, json};

use crate::{
    checks::CheckSettings,
    disk,
    enrich::EnrichmentSettings,
    holdings::HoldingsSettings,
    matching::{OverridesFile, ProfileFile},
    publish::{CrosswalkSettings, OutputMappingSettings},
    rules::SetSettings,
    site::{PipeSettings, SiteSettings},
};

/// Writes them in the site's `schemas` folder, and gives their paths from the site.
pub fn write(site: &Path) -> Result<Vec<PathBuf>> {
    let schemas = [
        ("site", schema::<SiteSettings>()),
        ("pipe", schema::<PipeSettings>()),
        ("rules", schema::<SetSettings>()),
        ("enrichment", schema::<EnrichmentSettings>()),
        ("holdings", schema::<HoldingsSettings>()),
        ("checks", schema::<CheckSettings>()),
        ("output-mapping", schema::<OutputMappingSettings>()),
        ("crosswalk", schema::<CrosswalkSettings>()),
        ("matching", schema::<ProfileFile>()),
        ("overrides", schema::<OverridesFile>()),
    ];
    let mut written = Vec::new();
    for (name, schema) in schemas {
        let (name, text) = (
            PathBuf::from(format!("schemas/{name}.json")),
            serde_json::to_string_pretty(&schema)? + "\n",
        );
        fs::create_dir_all(site.join("schemas"))
            .and_then(|()| disk::write_bytes(&site.join(&name), text))
            .with_context(|| format!("{} can't be written", site.join(&name).display()))?;
        written.push(name);
    }
    Ok(written)
}

/// Draft 7 is the newest that all the usual YAML editors know.
fn schema<T: JsonSchema>() -> Schema {
    SchemaSettings::draft07()
        .with_transform(RecursiveTransform(allow_yaml_shorthands))
        .into_generator()
        .into_root_schema_for::<T>()
}

/// One value stands for a list of one, and what looks like a number is fine as text.
fn allow_yaml_shorthands(schema: &mut Schema) {
    let types = schema
        .get("type")
        .map_or(Vec::new(), |types| types.as_array().cloned().unwrap_or(vec![types.clone()]));
    let has = |name: &str| types.iter().any(|known| known == name);
    let is_of_texts = schema
        .get("items")
        .and_then(|items| items.get("type"))
        .is_some_and(|items| items == "string");
    if (has("string") && schema.get("enum").is_none() && schema.get("const").is_none())
        || (has("array") && is_of_texts)
    {
        let more = ["string", "number"].into_iter().filter(|name| !has(name)).map(Value::from);
        schema.insert("type".into(), json!(Vec::from_iter(types.iter().cloned().chain(more))));
    }
}
