//! Makes only some of a set's fields, which is much quicker than making them all.

use super::{mapper::Mapper, set::RuleSet, subject::RuleInput, values::Values};
use crate::record::{Pnx, SourceRecord};

pub struct FieldSubset<'a> {
    set: &'a RuleSet,
    wanted: Vec<usize>,
    /// The wanted fields and those that they read, each after those that it reads.
    order: Vec<usize>,
}

impl RuleSet {
    pub fn subset(&self, is_wanted: impl Fn(&str) -> bool) -> FieldSubset<'_> {
        let mut is_needed = Vec::from_iter(self.fields().map(is_wanted));
        let wanted = (0..is_needed.len()).filter(|field| is_needed[*field]).collect();
        for &field in self.order.iter().rev() {
            if is_needed[field] {
                self.needs[field].iter().for_each(|read| is_needed[*read] = true);
            }
        }
        let order = self.order.iter().copied().filter(|field| is_needed[*field]).collect();
        FieldSubset { set: self, wanted, order }
    }
}

impl FieldSubset<'_> {
    /// Empty for a kind of record that the set doesn't read. Copied sections are copied whole.
    pub fn map(&self, subject: RuleInput) -> Pnx {
        let (set, mut pnx) = (self.set, Pnx::default());
        if set.check_kind(subject.record).is_err() {
            return pnx;
        }
        let index = subject.index(&set.tags);
        let mut mapper = Mapper::new(subject, index.as_ref());
        mapper.values = Values::with_capacity(64, 1024);
        set.make_fields(&self.order, &mut mapper);
        for &field in self.wanted.iter().filter(|field| !mapper.made[**field].is_empty()) {
            pnx.set(&set.names[field], mapper.values.range(mapper.made[field].clone()));
        }
        if let SourceRecord::Tree(root) = subject.record {
            set.copy(root, &mut pnx);
        }
        pnx
    }
}
