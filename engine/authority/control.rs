//! Controls one bib's headings, and adds what their authority records offer to its PNX.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::{
    form::{Form, Layer},
    heading::{Heading, HeadingKind},
    record::Authority,
    resolve::{Found, Match, Resolver},
};
use crate::{
    model::{RecordId, SourceCode, Topic},
    record::{MarcRecord, Pnx, fold::fold},
    rules::{browse_heading, write_part},
};

#[derive(
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum HeadingStatus {
    /// It is in its authorized form, at least up to its subdivisions.
    Authorized,
    /// It was outdated, and now has its authorized form.
    Changed,
    /// It leads to several records, so it is left alone.
    Ambiguous,
    Unmatched,
}

/// What became of a heading.
#[derive(Serialize)]
pub struct CheckedHeading {
    pub status: HeadingStatus,
    pub kind: HeadingKind,
    pub vocabulary: Option<String>,
    /// As the bib has it, as far as it matched. If nothing did, its name or main term.
    pub heading: String,
    /// The record that it matched, or those that it might mean.
    pub authorities: Vec<AuthorizedHeading>,
}

impl CheckedHeading {
    pub fn authorized_forms(&self) -> String {
        Vec::from_iter(self.authorities.iter().map(|it| it.heading.as_str())).join(" | ")
    }
}

#[derive(Serialize)]
pub struct AuthorizedHeading {
    pub id: RecordId,
    pub heading: String,
}

/// A heading that was rewritten may match anew, as a work does once its author's name is right.
/// So control goes in rounds, each of which asks for `topics` and then calls `round`.
pub struct Control {
    pending: Vec<Heading>,
    /// By the field's position.
    checked: BTreeMap<usize, CheckedHeading>,
    /// Values by PNX field.
    searched: BTreeMap<&'static str, Vec<String>>,
    browsed: BTreeMap<&'static str, Vec<BrowseEntry>>,
}

struct BrowseEntry {
    text: String,
    authority: RecordId,
    is_authorized: bool,
}

impl Control {
    pub fn new(marc: &MarcRecord) -> Self {
        Self {
            pending: Heading::all_of(marc),
            checked: BTreeMap::new(),
            searched: BTreeMap::new(),
            browsed: BTreeMap::new(),
        }
    }

    /// What the next round needs. Empty when the record is done.
    pub fn topics(&self) -> Vec<Topic> {
        let keys = self
            .pending
            .iter()
            .flat_map(|heading| heading.keys.iter().map(|(_, key)| key).chain(&heading.numbers));
        keys.map(|key| Topic::authority(key)).collect()
    }

    /// Says whether it changed the record.
    pub fn round(&mut self, marc: &mut MarcRecord, found: &Found, sources: &[SourceCode]) -> bool {
        let (resolver, mut is_changed) = (Resolver { found, sources }, false);
        self.browsed.clear();
        let mut used = HashSet::default();
        for heading in std::mem::take(&mut self.pending) {
            let matches = resolver.matches(&heading);
            let status = self.correct(&heading, &matches, marc);
            is_changed |= status == HeadingStatus::Changed;
            self.note(&heading, status, matches.first());
            // Of a heading that is right or unknown as a whole, only a right start counts.
            let is_sure = |at: usize, it: &Match| {
                !it.is_ambiguous() && (at == 0 || is_authorized(&heading, it))
            };
            for (_, sure) in matches.iter().enumerate().filter(|(at, it)| is_sure(*at, it)) {
                for record in sure.records.iter().filter(|it| used.insert((heading.kind, it.key))) {
                    self.offer(&heading, record);
                }
            }
        }
        if is_changed {
            self.pending = Heading::all_of(marc);
        }
        is_changed
    }

    /// Rewrites the heading if its longest match says so.
    fn correct(
        &mut self,
        heading: &Heading,
        matches: &[Match],
        marc: &mut MarcRecord,
    ) -> HeadingStatus {
        let Some(best) = matches.first() else { return HeadingStatus::Unmatched };
        if best.is_ambiguous() {
            return HeadingStatus::Ambiguous;
        }
        let (old, new) = (&heading.form, &best.records[0].heading.form);
        if heading.is_original_script || old.is_spelt_as(best.end, new) {
            return HeadingStatus::Authorized;
        }
        // The new form may end with the subdivision that follows the old one.
        let last = new.parts.last().filter(|part| part.layer == Layer::Subdivision);
        let next = old.parts.get(best.end).zip(last);
        let is_repeated = next.is_some_and(|(next, last)| fold(&next.text) == fold(&last.text));
        // A `$0` for the start alone would be wrong for the new form.
        let keeps_numbers =
            is_authorized(heading, best) || !matches[1..].iter().any(|it| it.is_cited);
        heading.rewrite(marc, best.end + usize::from(is_repeated), new, keeps_numbers);
        self.search(heading.kind, old, true);
        HeadingStatus::Changed
    }

    fn note(&mut self, heading: &Heading, status: HeadingStatus, best: Option<&Match>) {
        let records = best.map_or(&[][..], |best| &best.records);
        let shown = if status == HeadingStatus::Ambiguous { records.len() } else { 1 };
        let authorities = records.iter().take(shown).map(|record| AuthorizedHeading {
            id: record.id.clone(),
            heading: record.heading.form.whole_text(),
        });
        let end = best.map(|best| best.end).or(heading.keys.first().map(|(end, _)| *end));
        let checked = CheckedHeading {
            status,
            kind: heading.kind,
            vocabulary: heading.vocabulary.clone(),
            heading: heading.form.text(0..end.unwrap_or(0)),
            authorities: authorities.collect(),
        };
        let earlier = self.checked.get(&heading.position);
        if earlier.is_none_or(|earlier| earlier.status != HeadingStatus::Changed) {
            self.checked.insert(heading.position, checked);
        }
    }

    /// Makes the record's forms searchable, and lists them for browsing.
    fn offer(&mut self, heading: &Heading, record: &Authority) {
        let own = &record.heading.form;
        if heading.is_original_script {
            self.search(heading.kind, own, false);
        }
        record.variants.iter().for_each(|variant| self.search(heading.kind, &variant.form, false));
        let field = match (heading.kind, own.has_title(own.parts.len())) {
            (HeadingKind::Subject | HeadingKind::Genre, _) => "browse.subject",
            (HeadingKind::Name, false) => "browse.author",
            (_, true) if !own.entity.is_name() => "browse.title",
            _ => return,
        };
        let entries = record.forms().enumerate().map(|(at, form)| BrowseEntry {
            text: form.form.whole_text(),
            authority: record.id.clone(),
            is_authorized: at == 0,
        });
        self.browsed.entry(field).or_default().extend(entries);
    }

    /// A work's record repeats its author's name, so of its variants only the titles are taken.
    fn search(&mut self, kind: HeadingKind, form: &Form, is_from_bib: bool) {
        let (name, all) = (form.end_of(Layer::Occasion), form.parts.len());
        let mut add = |field, text| self.searched.entry(field).or_default().push(text);
        if kind.is_subject() {
            let field = if kind == HeadingKind::Genre { "search.genre" } else { "search.subject" };
            return add(field, form.whole_text());
        }
        if kind != HeadingKind::Series && name > 0 && (name == all || is_from_bib) {
            add("search.creatorcontrib", form.text(0..name));
        }
        if name < all {
            add("search.addtitle", form.text(name..all));
        }
    }

    pub fn add_to(&self, pnx: &mut Pnx) {
        for (field, values) in &self.searched {
            pnx.add(field, values);
        }
        // A rule set that leaves a browse field empty wants no cross-references in it.
        for (field, entries) in &self.browsed {
            if pnx.first(field).is_some() {
                let values = with_references(pnx.get(field), entries);
                pnx.set(field, values);
            }
        }
    }

    /// In the order of the record's fields.
    pub fn into_headings(self) -> Vec<CheckedHeading> {
        self.checked.into_values().collect()
    }
}

fn is_authorized(heading: &Heading, found: &Match) -> bool {
    found.records[0].heading.key == heading.form.key(found.end)
}

/// Marks the values that are authorized headings, and adds the other entries after them.
fn with_references<'a>(
    values: impl Iterator<Item = &'a str>,
    entries: &[BrowseEntry],
) -> Vec<String> {
    let key = |value: &str| value.split("$$E").nth(1).map(str::to_owned);
    let mut values = Vec::from_iter(values.map(str::to_owned));
    let mut unmarked = HashMap::from_iter(values.iter().map(|value| key(value)).zip(0..));
    let mut seen = HashSet::default();
    for entry in entries {
        let mut value = String::new();
        browse_heading(&entry.text, &mut value);
        let own = key(&value);
        if own.is_none() || !seen.insert((own.clone(), &entry.authority)) {
            continue;
        }
        let known = if entry.is_authorized { unmarked.remove(&own) } else { None };
        let at = known.unwrap_or_else(|| {
            values.push(value);
            values.len() - 1
        });
        write_part(&mut values[at], 'I', entry.authority.as_str());
        write_part(&mut values[at], 'P', if entry.is_authorized { "Y" } else { "N" });
    }
    values
}
