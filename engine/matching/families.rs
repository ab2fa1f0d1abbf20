//! Families of look-alikes: records that agree in some values and vary in another.
//!
//! Whether a family exists depends on the whole catalog, so its members are counted in the key index.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::keys::{MAX_RULES, MatchKey};

const RULE_BITS: u32 = MAX_RULES.ilog2();
const VARIANT_BITS: u32 = 12;
const VARIANT_AND_RULE: u64 = (1 << (VARIANT_BITS + RULE_BITS)) - 1;

/// Well below the number of variants that a key can tell apart.
pub(super) const MAX_FAMILY_SIZE: u32 = 100;

/// A record's entry in a possible family: a hash of the shared texts, then one of the text that
/// varies, then the rule's position. So a family's entries are neighbours in the index, and copies
/// of one title have the same key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FamilyKey(#[serde(with = "postcard::fixint::le")] pub u64);

impl FamilyKey {
    pub(super) fn new(shared: MatchKey, variant: u64) -> Self {
        let variant = variant % (1 << VARIANT_BITS);
        Self(shared.0 & !VARIANT_AND_RULE | variant << RULE_BITS | shared.position() as u64)
    }

    pub(super) fn position(self) -> usize {
        MatchKey(self.0).position()
    }

    /// The keys among which the rest of the family's are.
    pub fn range(self) -> RangeInclusive<u64> {
        self.0 & !VARIANT_AND_RULE..=self.0 | VARIANT_AND_RULE
    }

    pub fn is_related_to(self, key: u64) -> bool {
        self.range().contains(&key) && MatchKey(key).position() == self.position()
    }
}

/// A set of a profile's families at one level, by their rules' positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Families(u64);

impl Families {
    pub(super) fn at(positions: impl IntoIterator<Item = usize>) -> Self {
        Self(positions.into_iter().fold(0, |bits, position| bits | 1 << position))
    }

    /// The position of a family that is in both sets.
    pub(super) fn first_shared(self, other: Self) -> Option<usize> {
        Some(self.0 & other.0).filter(|&bits| bits != 0).map(|bits| bits.trailing_zeros() as usize)
    }
}

impl FromIterator<FamilyKey> for Families {
    fn from_iter<I: IntoIterator<Item = FamilyKey>>(keys: I) -> Self {
        Self::at(keys.into_iter().map(FamilyKey::position))
    }
}
