//! How many holdings and items some records had.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct HoldingsCounts {
    /// These two include the suppressed ones.
    pub holdings: u64,
    pub items: u64,
    pub suppressed_holdings: u64,
    pub suppressed_items: u64,
}

impl HoldingsCounts {
    pub fn count_holding(&mut self, is_suppressed: bool) {
        self.holdings += 1;
        self.suppressed_holdings += u64::from(is_suppressed);
    }

    pub fn count_item(&mut self, is_suppressed: bool) {
        self.items += 1;
        self.suppressed_items += u64::from(is_suppressed);
    }

    /// The counts for a record that is suppressed as a whole.
    pub fn all_suppressed(self) -> Self {
        Self { suppressed_holdings: self.holdings, suppressed_items: self.items, ..self }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl AddAssign for HoldingsCounts {
    fn add_assign(&mut self, other: Self) {
        self.holdings += other.holdings;
        self.items += other.items;
        self.suppressed_holdings += other.suppressed_holdings;
        self.suppressed_items += other.suppressed_items;
    }
}
