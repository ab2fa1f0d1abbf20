//! Numbers that say when an upgrade makes stored results out of date.

use std::fmt;

/// The version of one way of computing something. Raise it only when the results change, so that
/// other releases leave a catalog as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MethodVersion(pub u32);

impl fmt::Display for MethodVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            // Stored catalogs have the first version under this name.
            1 => f.write_str("0.1.0"),
            number => number.fmt(f),
        }
    }
}
