//! Accepts or refuses each item of an update.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::{Items, assembly::AcceptedItem, value};
use crate::{
    intake::{
        Known, Version,
        protection::{PositionedField, Protection, non_blank, positioned_fields, values},
    },
    model::{PartnerOutcome, Reason, Remark},
    record::{Field, MarcRecord},
};

/// An item of an update that other stored records have.
pub struct ItemHolders<'a> {
    pub holders: Vec<Version<'a>>,
    /// The ids of all the delivery's records that contain it.
    pub sent_under: &'a [String],
}

/// The result of reviewing an update's items.
pub struct Review {
    /// One for each item, in order.
    pub remarks: Vec<Remark>,
    pub merged: MarcRecord,
    pub placeholders: BTreeSet<String>,
    /// The other stored records that already have an item that was refused here.
    pub conflicting_records: BTreeSet<String>,
}

/// A stored record's items, with the positions of those that each condition picks.
struct StoredItems<'a> {
    id: &'a str,
    items: HashMap<String, PositionedField<'a>>,
    withdrawn: Vec<usize>,
    protected: Vec<(&'a Protection, Vec<usize>)>,
    /// It is a placeholder, and the update brings every one of its items.
    is_replaceable: bool,
}

type ItemRefusal = (PartnerOutcome, Reason);

fn failure<T>(reason: impl Into<Reason>) -> Result<T, ItemRefusal> {
    Err((PartnerOutcome::Failure, reason.into()))
}

struct Reviewer<'a> {
    items: &'a Items,
    sent: Version<'a>,
    known: &'a Known<'a>,
    may_create: bool,
    own: Option<StoredItems<'a>>,
    others: HashMap<&'a str, StoredItems<'a>>,
}

/// An accepted item: its stored copy, if any, and the notes for the report.
struct Accepted<'a> {
    copy: Option<(&'a StoredItems<'a>, PositionedField<'a>)>,
    notes: Vec<String>,
    placeholders: Vec<&'a str>,
}

impl Items {
    pub(in crate::intake) fn review(
        &self,
        sent: Version,
        known: &Known,
        protections: &[Protection],
        creates_records: bool,
    ) -> Review {
        let checked = self.validate(sent.marc);
        let keys: HashSet<&String> =
            checked.iter().filter_map(|(_, key)| key.as_ref().ok()).collect();
        let mut others = HashMap::default();
        for holder in known.elsewhere.values().flat_map(|elsewhere| &elsewhere.holders) {
            others
                .entry(holder.id)
                .or_insert_with(|| self.stored_items(*holder, &keys, protections));
        }
        let reviewer = Reviewer {
            items: self,
            sent,
            known,
            may_create: self.creates || creates_records && known.present().is_none(),
            own: known.stored.map(|own| self.stored_items(own, &keys, protections)),
            others,
        };
        let (mut remarks, mut taken) = (Vec::new(), Vec::new());
        let (mut placeholders, mut conflicting_records) = (BTreeSet::new(), BTreeSet::new());
        for ((position, item), key) in &checked {
            let decided = key.clone().and_then(|key| Ok((reviewer.decide(&key, *item)?, key)));
            let (outcome, reason) = match decided {
                Ok((mut accepted, key)) => {
                    let (text, outcome) = accepted.protect(*item);
                    let own = reviewer.own.as_ref().and_then(|own| own.items.get(&key));
                    taken.push(AcceptedItem {
                        position: *position,
                        text,
                        replaces: own.map(|own| own.0),
                    });
                    placeholders.extend(accepted.placeholders.into_iter().map(str::to_owned));
                    (outcome, accepted.notes.join("; ").into())
                }
                Err(refusal) => {
                    let elsewhere = key.as_ref().ok().and_then(|key| known.elsewhere.get(key));
                    let holders = elsewhere.iter().flat_map(|elsewhere| &elsewhere.holders);
                    conflicting_records.extend(holders.map(|holder| holder.id.to_owned()));
                    refusal
                }
            };
            let item = Some(value(*item, self.key).unwrap_or_default().to_owned());
            remarks.push(Remark { item, outcome, reason });
        }
        let merged = self.assemble(sent.marc, &taken, known.present().map(|own| own.marc));
        Review { remarks, merged, placeholders, conflicting_records }
    }

    /// Each item with its key, or with an error that doesn't depend on the stored records.
    fn validate<'a>(
        &self,
        sent: &'a MarcRecord,
    ) -> Vec<(PositionedField<'a>, Result<String, ItemRefusal>)> {
        let holdings = sent.fields().filter(|field| field.tag != self.tag);
        let holdings: HashSet<String> =
            holdings.filter_map(|field| self.holdings_id(field)).collect();
        let mut keys = HashSet::default();
        let mut check = |item: Field| {
            let missing = |code| {
                Reason::new("an item is missing a required value", format!("{} ${code}", self.tag))
            };
            let Some(key) = self.key_of(item) else { return failure(missing(self.key)) };
            if let Some(code) = self.ids.iter().find(|code| value(item, **code).is_none()) {
                return failure(missing(*code));
            }
            let is_joined = self.holdings_id(item).is_some_and(|id| holdings.contains(&id));
            if !is_joined && !self.holdings.is_empty() {
                let id = value(item, self.link).unwrap_or_default();
                return failure(Reason::new(
                    "an item has no holdings field",
                    format!("none has ${} {id:?}", self.link),
                ));
            }
            if !keys.insert(key.clone()) {
                return failure(Reason::new("an item appears twice in its record", key));
            }
            Ok(key)
        };
        positioned_fields(sent, self.tag).map(|item| (item, check(item.1))).collect()
    }

    fn stored_items<'a>(
        &self,
        stored: Version<'a>,
        sent: &HashSet<&String>,
        protections: &'a [Protection],
    ) -> StoredItems<'a> {
        let (mut items, mut all_are_sent) = (HashMap::default(), true);
        for item in positioned_fields(stored.marc, self.tag) {
            let key = self.key_of(item.1);
            all_are_sent &= key.as_ref().is_some_and(|key| sent.contains(key));
            if let Some(key) = key {
                items.entry(key).or_insert(item);
            }
        }
        let concerned = protections.iter().filter(|protection| {
            protection.selector.path.matches(self.tag)
                && protection.selector.applies_to(stored.marc, stored.id)
        });
        StoredItems {
            id: stored.id,
            items,
            withdrawn: self
                .withdrawn
                .iter()
                .flat_map(|selector| selector.positions(stored.marc, stored.id))
                .collect(),
            protected: concerned
                .map(|own| (own, own.selector.positions(stored.marc, stored.id)))
                .collect(),
            is_replaceable: all_are_sent
                && self
                    .placeholder
                    .iter()
                    .any(|selector| selector.applies_to(stored.marc, stored.id)),
        }
    }
}

impl<'a> Reviewer<'a> {
    fn decide(&'a self, key: &str, item: Field) -> Result<Accepted<'a>, ItemRefusal> {
        let on =
            |stored_items: &'a StoredItems<'a>| Some((stored_items, *stored_items.items.get(key)?));
        let elsewhere = self.known.elsewhere.get(key);
        let sent_under = elsewhere.map_or(&[][..], |elsewhere| elsewhere.sent_under);
        let holders = elsewhere.iter().flat_map(|elsewhere| &elsewhere.holders);
        let (placeholders, others): (Vec<_>, Vec<_>) = holders
            .filter_map(|holder| on(self.others.get(holder.id)?))
            .partition(|(stored_items, _)| stored_items.is_replaceable);
        let names =
            || Vec::from_iter(others.iter().map(|(stored_items, _)| stored_items.id)).join(", ");
        let former = self.own.as_ref().and_then(on);
        let own = former.filter(|_| self.known.present().is_some());
        let mut notes = Vec::from_iter(
            placeholders
                .iter()
                .map(|(stored_items, _)| format!("replaces placeholder {}", stored_items.id)),
        );
        let copy = if let Some(own) = own {
            self.check_against(own, item)?;
            // Each bib holds its own copy of the item, and the copies must not drift apart.
            if !others.is_empty() && sent_under.len() < 2 {
                return failure(Reason::new(
                    "a bound-with item was sent as a single volume",
                    format!("it is also under {}", names()),
                ));
            }
            Some(own)
        } else if let Some(placeholder) = placeholders.first() {
            Some(*placeholder)
        } else if let Some(other) = others.first() {
            let is_sent = |id: &str| sent_under.iter().any(|sent| sent == id);
            if !self.may_create && !others.iter().any(|(stored_items, _)| is_sent(stored_items.id))
            {
                let (sent, stored) = (self.sent.id, names());
                return failure(Reason::new(
                    "an item's bib id differs",
                    format!("sent {sent}, stored {stored}"),
                ));
            }
            self.check_against(*other, item)?;
            let bibs = others.len();
            notes.push(format!("bound with {}: under {} bibs, {bibs} before", names(), bibs + 1));
            Some(*other)
        } else if self.may_create {
            notes.push("a new item".into());
            former
        } else if former.is_some() {
            return Err((PartnerOutcome::Exception, "the item's record was deleted".into()));
        } else {
            return Err((PartnerOutcome::Exception, "the item is not in the catalog".into()));
        };
        let placeholders = placeholders.iter().map(|(stored_items, _)| stored_items.id).collect();
        Ok(Accepted { copy, notes, placeholders })
    }

    fn check_against(
        &self,
        stored: (&StoredItems, PositionedField),
        item: Field,
    ) -> Result<(), ItemRefusal> {
        let (stored_items, (position, copy)) = stored;
        if stored_items.withdrawn.binary_search(&position).is_ok() {
            return Err((PartnerOutcome::Exception, "the item is withdrawn".into()));
        }
        for &code in &self.items.ids {
            if let (Some(sent), Some(stored)) = (value(item, code), value(copy, code))
                && !sent.eq_ignore_ascii_case(stored)
            {
                let tag = self.items.tag;
                return failure(Reason::new(
                    format!("an item's {tag} ${code} differs"),
                    format!("sent {sent}, stored {stored}"),
                ));
            }
        }
        Ok(())
    }
}

impl Accepted<'_> {
    /// The item's text with its protected values. Notes each of them that stays or changes.
    fn protect(&mut self, item: Field) -> (String, PartnerOutcome) {
        let (mut text, mut outcome) = (item.text.to_owned(), PartnerOutcome::Success);
        let Some((stored_items, (position, copy))) = self.copy else { return (text, outcome) };
        let mut codes = BTreeSet::new();
        for (protection, chosen) in &stored_items.protected {
            codes.extend(protection.codes_in([copy, item]));
            if chosen.binary_search(&position).is_err() {
                continue;
            }
            // A rejection doesn't depend on whether another protection came first.
            if protection.keep_subfields(copy, item).is_some() {
                outcome = outcome.max(protection.outcome());
            }
            if let Some(kept) = protection.keep_subfields(copy, Field { text: &text, ..item }) {
                text = kept;
            }
        }
        for code in codes {
            let [before, sent, after] = [copy, item, Field { text: &text, ..item }]
                .map(|field| non_blank(&values(field, code)).join(", "));
            let tag = item.tag;
            if after != sent {
                self.notes.push(format!("{tag} ${code} stays {after:?}, not {sent:?}"));
            } else if after != before {
                self.notes.push(format!("{tag} ${code} changes from {before:?} to {after:?}"));
            }
        }
        (text, outcome)
    }
}
