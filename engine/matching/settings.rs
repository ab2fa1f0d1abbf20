//! What a site and a profile say about matching, as written.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;

use crate::model::{
    Located, Mistake, Place, SiteFiles, SourceCode, names,
    yaml::{Entry, Node, Value},
};

const FOLDER: &str = "normalization-rules/matching";

/// How duplicates are merged and works are grouped, or just a profile's name.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[schemars(extend("type" = ["object", "string"]))]
#[serde(default)]
pub struct MatchingSettings {
    /// `default`, `strict`, `primo`, or a profile of your own in `normalization-rules/matching`.
    pub profile: Option<Located<String>>,
    /// Whether an online version merges with the printed one. As the profile says, if left out.
    pub print_with_online: Option<bool>,
    /// Whether a microform merges with the printed original. As the profile says, if left out.
    pub print_with_microform: Option<bool>,
    /// Whether two records of one source may merge. As the profile says, if left out.
    pub within_source: Option<bool>,
    /// The sources whose description a merged record shows, best first.
    pub prefer_sources: Vec<SourceCode>,
    /// The file of decisions made by hand. `matching-overrides.yaml`, if left out.
    pub overrides: Option<Located<String>>,
}

impl MatchingSettings {
    /// A profile's name alone stands for `profile: NAME`.
    pub(super) fn read(node: Option<&Node>) -> Result<Self, Mistake> {
        match node {
            None => Ok(Self::default()),
            Some(node @ Node { value: Value::Text(_), .. }) => {
                Ok(Self { profile: Some(node.read()?), ..Self::default() })
            }
            Some(node) => node.read(),
        }
    }
}

/// A matching profile.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ProfileFile {
    /// Another profile, whose entries this one replaces by name. `~` removes an entry.
    pub extends: Option<String>,
    /// Named lists of words.
    pub words: BTreeMap<String, Vec<String>>,
    /// Named tables, each giving for a word the other spellings that count as it.
    pub spellings: BTreeMap<String, BTreeMap<String, Vec<String>>>,
    /// What is read from a record's `dedup` and `frbr` fields, for keys and comparisons to use.
    #[schemars(with = "Option<BTreeMap<String, ValueSettings>>")]
    pub values: Option<Node>,
    pub dedup: DedupSettings,
    pub works: WorkSettings,
    /// The delivery categories whose description a merged record shows, best first.
    pub prefer_delivery: Vec<String>,
}

/// Which records are duplicates.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DedupSettings {
    /// Whether an online version merges with the printed one.
    pub print_with_online: bool,
    /// Whether a microform merges with the printed original.
    pub print_with_microform: bool,
    /// Whether two records of one source may merge. They may, if left out.
    pub within_source: Option<bool>,
    /// Records are compared only if they share one of these keys.
    #[schemars(with = "Option<BTreeMap<String, Option<KeySettings>>>")]
    pub keys: Option<Node>,
    /// Families of look-alikes, for comparisons to test with `in family NAME`.
    #[schemars(with = "Option<BTreeMap<String, Option<FamilySettings>>>")]
    pub families: Option<Node>,
    /// Each comparison gives the points, or the `veto`, of its first line that holds. Words in
    /// parentheses after the points are what `explain` says.
    #[schemars(with = "Option<BTreeMap<String, Option<BTreeMap<String, String>>>>")]
    pub comparisons: Option<Node>,
    /// The points at which two records match.
    pub threshold: i16,
    /// Two groups stay apart if any pair across them has fewer points than this.
    pub floor: Option<i16>,
}

/// Which records are versions of one work.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WorkSettings {
    /// Records that share any of these keys are one work.
    #[schemars(with = "Option<BTreeMap<String, Option<KeySettings>>>")]
    pub keys: Option<Node>,
    /// Families of look-alikes, for keys to leave out with `unless`.
    #[schemars(with = "Option<BTreeMap<String, Option<FamilySettings>>>")]
    pub families: Option<Node>,
}

/// A key, made of values. A record that lacks one of its `parts` doesn't have the key.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct KeySettings {
    pub parts: Vec<Located<String>>,
    /// Further values that must agree, or be missing in both records.
    #[serde(default)]
    pub with: Vec<Located<String>>,
    /// A key that more records than this have is not used to find matches.
    pub limit: Located<u32>,
    /// For a work's key: it is not used for a record that is in one of these `families`.
    #[serde(default)]
    pub unless: Vec<Located<String>>,
}

/// Records that agree in some values and vary in another, as titles do that begin alike.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct FamilySettings {
    /// The values that the records share.
    pub parts: Vec<Located<String>>,
    /// Further values that must agree, or be missing in both records.
    #[serde(default)]
    pub with: Vec<Located<String>>,
    /// The value that varies. Records with the same text count once, and those with none not at all.
    pub count: Located<String>,
    /// How many different texts make a family.
    pub at_least: Located<u32>,
}

/// How a value is read, or just what it is read `from`. The settings act in this order.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[schemars(extend("type" = ["object", "string", "array", "null"]))]
#[serde(default)]
pub struct ValueSettings {
    /// Reads the value only for a record that has all these values.
    pub if_has: Vec<Located<String>>,
    /// Reads the value only for a record that has none of these values.
    pub if_lacks: Vec<Located<String>>,
    /// Fields, such as `dedup.title`, or values named above.
    pub from: Vec<Located<String>>,
    /// Like `from`, but only the first that gives anything counts.
    pub first_of: Vec<Located<String>>,
    /// Cuts a field's text at the first of these delimiters.
    pub up_to: Vec<String>,
    /// Tables of `spellings` to apply.
    pub respell: Vec<Located<String>>,
    /// Lists of `words` to leave out.
    pub without: Vec<Located<String>>,
    /// Values whose words are left out.
    pub minus: Vec<Located<String>>,
    /// Keeps only the words that are in these lists.
    pub keep: Vec<Located<String>>,
    /// Keeps only what this regular expression matches in the folded text.
    pub extract: Option<Located<String>>,
    /// Drops a text made only of words in these lists.
    pub unless: Vec<Located<String>>,
    /// Keeps only a text made of words in these lists.
    pub only: Vec<Located<String>>,
    #[serde(rename = "as")]
    pub form: Form,
    /// Takes only numbers that follow a word in these lists, as in "vol. 2".
    pub after: Vec<Located<String>>,
    /// Takes only numbers that a word in these lists follows, as in "2 vols.".
    pub before: Vec<Located<String>>,
    /// Keeps this many letters from the start.
    pub letters: Option<u16>,
    /// With `letters`, also keeps this many from the end.
    pub last_letters: u16,
    /// Keeps only this many texts.
    pub take: Option<u16>,
    /// Makes one text of them all.
    pub join: bool,
}

/// What is kept of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Text,
    /// The surname and the first initial.
    Name,
    Surname,
    /// Each word.
    Words,
    /// Each number.
    Numbers,
    LargestNumber,
    /// Each number from 1000 to 2199.
    Years,
}

/// The named profile's file, followed by those that it extends.
pub(super) fn layers(name: &Located<String>, files: &dyn SiteFiles) -> Result<Vec<Node>, Mistake> {
    let mut layers: Vec<Node> = Vec::new();
    let mut next = Some(name.clone());
    while let Some(name) = next {
        let known = files.yaml_names(FOLDER);
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        let unknown = || Mistake::unknown("matching profile", &name, known.clone()).at(&name.place);
        let stem = names::find(name.trim_end_matches(".yaml"), &known).ok_or_else(unknown)?;
        let path = format!("{FOLDER}/{stem}.yaml");
        let is_read = |file: &Arc<str>| layers.iter().any(|layer| layer.place.file == *file);
        // A site's own `default` may extend the built-in one.
        let own = files.read(&path)?.filter(|file| !is_read(&file.name));
        let file = own.or_else(|| files.built_in(&path).filter(|file| !is_read(&file.name)));
        let cycle = || name.place.mistake(format!("the profile {stem:?} extends itself"));
        let layer = file.ok_or_else(|| cycle().fix("remove one `extends`"))?.yaml()?;
        layer.entries()?;
        next = layer.get("extends").map(Node::read).transpose()?;
        layers.push(layer);
    }
    Ok(layers)
}

/// Lays each profile over those that it extends.
pub(super) fn profile(layers: &[Node]) -> Result<Node, Mistake> {
    let empty = Node { place: Place::whole(FOLDER), value: Value::Empty };
    layers.iter().rev().try_fold(empty, |base, layer| overlay(&base, layer))
}

fn overlay(base: &Node, over: &Node) -> Result<Node, Mistake> {
    const BY_NAME: [&str; 8] =
        ["words", "spellings", "values", "dedup", "works", "keys", "families", "comparisons"];
    let mut entries: Vec<Entry> = base.entries()?.to_vec();
    for (key, node) in over.entries()? {
        let at = entries.iter().position(|(name, _)| names::same(name, key));
        match (at, &node.value) {
            (Some(at), Value::Empty) => drop(entries.remove(at)),
            (None, Value::Empty) if !base.entries()?.is_empty() => {
                let known = entries.iter().map(|(name, _)| name.value.as_ref());
                return Err(Mistake::unknown("entry to remove", key, known).at(&key.place));
            }
            (Some(at), _) if names::find(key, &BY_NAME).is_some() => {
                entries[at].1 = overlay(&entries[at].1, node)?;
            }
            (Some(at), _) => entries[at] = (key.clone(), node.clone()),
            (None, _) => entries.push((key.clone(), node.clone())),
        }
    }
    Ok(Node { place: over.place.clone(), value: Value::Map(entries.into()) })
}

pub(super) fn entries(node: Option<&Node>) -> Result<&[Entry], Mistake> {
    node.map_or(Ok(&[]), Node::entries)
}
