//! Decides which authority record a heading means.

use std::sync::Arc;

use foldhash::HashMap;

use super::{
    form::{Entity, Layer, MAX_ENDS},
    heading::Heading,
    numbers,
    record::{Authority, KeyedForm},
};
use crate::{
    model::{SourceCode, Topic},
    record::fold::fold,
};

/// The authority records, of any source, under each topic that was asked for.
pub type Found = HashMap<Topic, Vec<Arc<Authority>>>;

/// The records that the first parts of a heading lead to.
pub struct Match<'a> {
    pub end: usize,
    /// Never empty. The best is first.
    pub records: Vec<&'a Authority>,
    pub is_cited: bool,
}

impl Match<'_> {
    pub fn is_ambiguous(&self) -> bool {
        self.records[1..].iter().any(|other| !self.records[0].is_copy_of(other))
            || self.records[1..].windows(2).any(|pair| !pair[0].is_copy_of(pair[1]))
    }
}

/// Keeps the items that fit, if there are any.
fn prefer<T>(items: &mut Vec<T>, fits: impl Fn(&T) -> bool) {
    if items.iter().any(&fits) {
        items.retain(fits);
    }
}

pub struct Resolver<'a> {
    pub found: &'a Found,
    pub sources: &'a [SourceCode],
}

impl<'a> Resolver<'a> {
    /// What each leading run of the heading's parts matches, the longest first.
    pub fn matches(&self, heading: &Heading) -> Vec<Match<'a>> {
        let mut cited = self.by_number(heading);
        let mut matches = Vec::new();
        for (end, key) in heading.keys.iter().rev() {
            let own = cited.take_if(|cited| cited.end >= *end);
            matches.extend(own.or_else(|| self.by_words(heading, *end, key)));
        }
        matches
    }

    /// Those of the first of the pipe's sources that has any that fit.
    fn records(&self, key: &str, fits: impl Fn(&Authority) -> bool) -> Vec<&'a Authority> {
        let all = self.found.get(&Topic::authority(key)).map_or(&[][..], Vec::as_slice);
        let of = |source: &SourceCode| {
            let own = all.iter().filter(|record| record.id.source() == &**source && fits(record));
            Vec::from_iter(own.map(Arc::as_ref))
        };
        self.sources.iter().map(of).find(|records| !records.is_empty()).unwrap_or_default()
    }

    fn by_words(&self, heading: &Heading, end: usize, key: &str) -> Option<Match<'a>> {
        let is_it = |form: &KeyedForm| form.key == key && heading.may_name(form.form.entity);
        let mut records = self.records(key, |record| {
            heading.shares_vocabulary(record, false)
                && record.forms().any(is_it)
                && heading.can_take(end, &record.heading.form)
        });
        // A heading that is authorized is no outdated form of another.
        prefer(&mut records, |record| is_it(&record.heading));
        if records.first().is_some_and(|record| is_it(&record.heading)) {
            prefer(&mut records, |record| record.heading.form.entity == heading.form.entity);
            prefer(&mut records, |record| heading.form.is_spelt_as(end, &record.heading.form));
        }
        best_first(end, records, false)
    }

    fn by_number(&self, heading: &Heading) -> Option<Match<'a>> {
        let mut cited = Vec::new();
        for number in &heading.numbers {
            let mut records = self.records(number, |record| {
                heading.shares_vocabulary(record, true)
                    && (record.numbers.contains(number) || record.cancelled.contains(number))
            });
            prefer(&mut records, |record| record.numbers.contains(number));
            for record in records {
                let by_words = end_by_words(heading, record);
                let is_sure = !numbers::is_local(number) || shares_a_word(heading, record);
                let end = by_words.or_else(|| end_by_layers(heading, record).filter(|_| is_sure));
                let end = end.filter(|end| heading.can_take(*end, &record.heading.form));
                cited.extend(end.map(|end| (end, by_words.is_some(), record)));
            }
        }
        prefer(&mut cited, |(_, has_words, _)| *has_words);
        let longest = cited.iter().map(|(end, ..)| *end).max()?;
        cited.retain(|(end, ..)| *end == longest);
        // A heading may cite its record in several files, of which the pipe's first decides.
        let rank = |it: &Authority| self.sources.iter().position(|own| **own == *it.id.source());
        let first = cited.iter().map(|(.., record)| rank(record)).min()?;
        let records = cited.into_iter().map(|(.., record)| record).filter(|it| rank(it) == first);
        best_first(longest, records.collect(), true)
    }
}

/// A shared file's record comes before a brief local one.
fn best_first(end: usize, mut records: Vec<&Authority>, is_cited: bool) -> Option<Match<'_>> {
    records.sort_by_key(|it| (!it.numbers.iter().any(|number| numbers::is_shared(number)), &it.id));
    records.dedup_by_key(|record| record.key);
    (!records.is_empty()).then_some(Match { end, records, is_cited })
}

/// How much of the heading is one of the cited record's forms.
fn end_by_words(heading: &Heading, record: &Authority) -> Option<usize> {
    let has = |key: &String| record.forms().any(|form| form.key == *key);
    heading.keys.iter().rev().find(|(_, key)| has(key)).map(|(end, _)| *end)
}

/// How much of the heading a cited record stands for, where it has none of its words as a form: as
/// when a date of death was added. A `$0` doesn't say which part it is about, so doubt gives `None`.
fn end_by_layers(heading: &Heading, record: &Authority) -> Option<usize> {
    let (own, new) = (&heading.form, &record.heading.form);
    let last = new.parts.last()?.layer;
    let mut end = own.end_of(last.min(Layer::Version));
    for subdivision in &new.parts[new.end_of(Layer::Version)..] {
        own.parts.get(end).filter(|part| part.code == subdivision.code)?;
        end += 1;
    }
    let is_form = |key: String| record.forms().any(|form| form.key == key);
    // A person's name is one whole, whereas a body or a work may be cited for one of its parts.
    let is_about_parent = (own.entity != Entity::Person || last != Layer::Main)
        && (1..end).take(MAX_ENDS).any(|end| is_form(own.key(end)));
    let is_about_subdivision = own.parts[end..].iter().any(|part| is_form(fold(&part.text)));
    let is_alike = heading.keys.iter().any(|(own, _)| *own == end)
        && heading.may_name(new.entity)
        && own.has_title(end) == new.has_title(new.parts.len());
    (is_alike && !is_about_parent && !is_about_subdivision).then_some(end)
}

/// Tells a real link from a number that another system happens to have used too.
fn shares_a_word(heading: &Heading, record: &Authority) -> bool {
    let first = heading.form.key(1);
    let first = first.split(' ').next();
    record.forms().any(|form| form.key.split([' ', '-']).any(|word| Some(word) == first))
}
