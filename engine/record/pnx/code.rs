//! A byte for each well-known field, which is quicker to find, compare and store than its name.

use std::sync::LazyLock;

use foldhash::HashMap;

/// A name's code is its line's number, which is stored. So new names go at the end, up to 255.
static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("field_names.txt").lines().collect());
static CODES: LazyLock<HashMap<&str, u8>> =
    LazyLock::new(|| NAMES.iter().copied().zip(0..FieldCode::OTHER.0).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FieldCode(pub(super) u8);

impl FieldCode {
    /// Stands for every field that has no code of its own.
    pub(super) const OTHER: Self = Self(0xFF);

    pub fn of(name: &str) -> Self {
        CODES.get(name).map_or(Self::OTHER, |&code| Self(code))
    }

    #[inline]
    pub(super) fn name(self) -> Option<&'static str> {
        NAMES.get(usize::from(self.0)).copied()
    }

    /// Below 256, for tables that have an entry for each code.
    pub fn index(self) -> usize {
        self.0.into()
    }
}
