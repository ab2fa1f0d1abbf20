//! Decides which records are duplicates, and which belong to one work.
//!
//! A profile reads [`Values`] from a record's [`MatchVector`], and makes [`MatchKey`]s of them.
//! Records that share a dedup key are compared for points; those that share a work key are one
//! work. Nothing here knows what is stored or what has changed.

mod cluster;
mod conditions;
mod extraction;
mod families;
mod keys;
mod merged;
mod overrides;
mod partition;
mod scoring;
mod settings;
mod similarity;
mod tuning;
mod values;
mod vector;
mod word_table;

pub use cluster::Link;
pub use families::{Families, FamilyKey};
pub use keys::{KeyKind, KeyKinds, Keys, MatchKey};
pub use merged::{set_work_fields, shares_work};
pub use overrides::{Decision, DecisionKind, Decisions, Override, OverridesFile};
pub use partition::Partition;
pub use scoring::{Finding, Outcome};
pub use settings::{MatchingSettings, ProfileFile};
pub use tuning::{Example, LinePoints, fit, profile_text};
pub use values::Values;
pub use vector::MatchVector;

use self::{
    extraction::{Extractors, NeededValues},
    keys::KeyRules,
    scoring::Scoring,
};
use crate::model::{
    Fingerprint, Level, Located, Mistakes, Place, RecordId, SiteFiles, SourceCode, yaml::Node,
};

/// Raise this when a code change gives different keys or points for the same profile, so that sites
/// regroup.
const METHOD: &str = "2";

/// A site's profile and overrides, compiled.
#[derive(Debug)]
pub struct Matching {
    pub profile: String,
    pub threshold: i32,
    pub floor: Option<i32>,
    pub within_source: bool,
    reader: Extractors,
    scoring: Scoring,
    keys: [KeyRules; 2],
    /// What the keys of either level are made of.
    key_needs: NeededValues,
    decisions: [Decisions; 2],
    fingerprints: [Fingerprint; 2],
    pub prefer_sources: Vec<SourceCode>,
    prefer_delivery: Vec<String>,
}

impl Matching {
    /// `settings` is what `bibpipe.yaml` has under `matching`.
    pub fn load(settings: Option<&Node>, files: &dyn SiteFiles) -> Result<Self, Mistakes> {
        let overrides = MatchingSettings::read(settings)?.overrides;
        let mut mistakes = Mistakes::default();
        let profile = mistakes.keep(Self::without_overrides(settings, files));
        match profile.zip(mistakes.keep(load_overrides(overrides.as_ref(), files))) {
            Some((profile, decisions)) => Ok(Self { decisions, ..profile }),
            None => Err(mistakes),
        }
    }

    pub fn without_overrides(
        settings: Option<&Node>,
        files: &dyn SiteFiles,
    ) -> Result<Self, Mistakes> {
        let site = MatchingSettings::read(settings)?;
        let default = || Located { value: "default".into(), place: Place::whole("bibpipe.yaml") };
        let name = site.profile.clone().unwrap_or_else(default);
        let layers = settings::layers(&name, files)?;
        let node = settings::profile(&layers)?;
        let profile: ProfileFile = node.read()?;
        let dedup = &profile.dedup;
        let within_source = site.within_source.or(dedup.within_source).unwrap_or(true);
        let carriers = [
            site.print_with_online.unwrap_or(dedup.print_with_online).then_some("online"),
            site.print_with_microform.unwrap_or(dedup.print_with_microform).then_some("microform"),
        ];
        let as_physical: Vec<&str> = carriers.into_iter().flatten().collect();

        let reader = Extractors::compile(&profile, &as_physical)?;
        let mut mistakes = Mistakes::default();
        let keys = [
            (Level::Dedup, &dedup.keys, &dedup.families),
            (Level::Frbr, &profile.works.keys, &profile.works.families),
        ];
        let keys = keys.map(|(level, keys, families)| {
            mistakes.keep(KeyRules::compile(level, keys.as_ref(), families.as_ref(), &reader))
        });
        let scoring = keys[0].as_ref().and_then(|keys| {
            mistakes.keep(Scoring::compile(dedup.comparisons.as_ref(), &layers, &reader, keys))
        });
        let (Some(scoring), [Some(dedup_keys), Some(work_keys)]) = (scoring, keys) else {
            return Err(mistakes);
        };

        let part =
            |name: &str| node.get(name).map(|part| part.to_json().to_string()).unwrap_or_default();
        let common = ["words", "spellings", "values"].map(part).concat();
        let common = Fingerprint::of(METHOD).and(common).and(as_physical.concat());
        Ok(Self {
            profile: name.value,
            threshold: dedup.threshold.into(),
            floor: dedup.floor.map(i32::from),
            within_source,
            reader,
            scoring,
            key_needs: dedup_keys.needs.with(&work_keys.needs),
            keys: [dedup_keys, work_keys],
            decisions: Default::default(),
            fingerprints: [
                common.and(part("dedup")).and([u8::from(within_source)]),
                common.and(part("works")),
            ],
            prefer_sources: site.prefer_sources,
            prefer_delivery: profile.prefer_delivery,
        })
    }

    /// Changes with anything but the overrides that could change the level's groups.
    pub fn fingerprint(&self, level: Level) -> Fingerprint {
        self.fingerprints[level as usize]
    }

    pub fn decisions(&self, level: Level) -> &Decisions {
        &self.decisions[level as usize]
    }

    pub fn keys(&self, level: Level, vector: &[u8]) -> Keys {
        let rules = &self.keys[level as usize];
        self.reader.read(vector, &rules.needs, |values| rules.keys(level, values))
    }

    /// Those of each level, which is quicker than asking for each.
    pub fn all_keys(&self, vector: &[u8]) -> [Keys; 2] {
        self.reader.read(vector, &self.key_needs, |values| {
            Level::BOTH.map(|level| self.keys[level as usize].keys(level, values))
        })
    }

    /// Stands for the keys of a record that is known to share none that can be used.
    pub fn no_keys(&self, level: Level, vector: &[u8]) -> Keys {
        Keys { is_excluded: self.reader.exclusions(vector)[level as usize], ..Keys::default() }
    }

    /// The most records that may share this key. Above that, the key is not used to find matches.
    pub fn limit(&self, level: Level, key: MatchKey) -> usize {
        match self.key_kind(level, key) {
            KeyKind::Match { limit } => limit,
            KeyKind::Family { .. } => 0,
        }
    }

    pub fn key_kind(&self, level: Level, key: MatchKey) -> KeyKind {
        self.keys[level as usize].kind(key)
    }

    pub fn key_kinds(&self, level: Level) -> KeyKinds {
        KeyKinds(std::array::from_fn(|rule| self.key_kind(level, MatchKey(rule as u64))))
    }

    /// The name of one of a record's `families` that keeps it from using the key.
    pub fn barring_family(&self, level: Level, key: MatchKey, families: Families) -> Option<&str> {
        self.keys[level as usize].barring_family(key, families)
    }

    /// The name and the text of one of a record's keys.
    pub fn describe_key(&self, level: Level, vector: &[u8], key: MatchKey) -> (String, String) {
        let rules = &self.keys[level as usize];
        self.reader
            .read(vector, &rules.needs, |values| rules.describe(values, key))
            .unwrap_or_default()
    }

    /// What the comparisons read, but for the record's families: `KeyIndex::note_families` adds those.
    pub fn values(&self, vector: &[u8]) -> Values {
        self.reader.read(vector, &self.scoring.needs, |values| {
            let mut values = values.clone();
            values.family_keys = self.keys[Level::Dedup as usize].family_keys(&values);
            values
        })
    }

    /// The points of two records that share a key, if they match.
    pub fn link(&self, a: (&RecordId, &Values), b: (&RecordId, &Values)) -> Option<i32> {
        self.link_or_near_miss(a, b).filter(|&points| points >= self.threshold)
    }

    /// A pair this close to the threshold, on either side, is worth a cataloguer's review.
    pub fn review_margin(&self) -> i32 {
        (self.threshold.abs() / 5).max(10)
    }

    /// As [`Matching::link`], but also for a pair that falls short by the review margin at most.
    pub fn link_or_near_miss(
        &self,
        a: (&RecordId, &Values),
        b: (&RecordId, &Values),
    ) -> Option<i32> {
        let decisions = self.decisions(Level::Dedup);
        let is_free =
            self.sources_allow(a.0, b.0) && !decisions.is_alone(a.0) && !decisions.is_alone(b.0);
        is_free.then(|| self.points(a.1, b.1, self.threshold - self.review_margin())).flatten()
    }

    /// Whether two records that don't match may still be in one group, through other members.
    pub fn may_share_group(&self, a: (&RecordId, &Values), b: (&RecordId, &Values)) -> bool {
        self.sources_allow(a.0, b.0)
            && self.points(a.1, b.1, self.floor.unwrap_or(i32::MIN)).is_some()
    }

    pub fn sources_allow(&self, a: &RecordId, b: &RecordId) -> bool {
        self.within_source || a.source() != b.source()
    }

    /// The pair's points, unless it is vetoed or has fewer than `least`.
    pub fn points(&self, a: &Values, b: &Values, least: i32) -> Option<i32> {
        self.scoring.points([a, b], least, &self.reader)
    }

    /// Every comparison, in the profile's order.
    pub fn findings(&self, a: &Values, b: &Values) -> Vec<Finding> {
        self.scoring.findings(a, b, &self.reader)
    }
}

fn load_overrides(
    named: Option<&Located<String>>,
    files: &dyn SiteFiles,
) -> Result<[Decisions; 2], Mistakes> {
    match (files.read(named.map_or(overrides::OVERRIDES_FILE, |path| path))?, named) {
        (Some(file), _) => Decisions::compile(&file.yaml()?),
        (None, None) => Ok(Default::default()),
        (None, Some(path)) => {
            let mistake = path.place.mistake(format!("there is no file {:?}", path.value));
            Err(mistake.fix("make it, even if empty, or correct the name").into())
        }
    }
}
