//! A PNX as an earlier packed one and the fields that have changed since. A change of rules seldom
//! touches more than a few, and this saves compressing every record again.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{DAMAGED, Form, Packed};
use crate::record::Pnx;

/// The fields follow, and then the earlier value, which is not itself patched.
const PATCHED: u8 = Form::Pnx as u8 | 3;
/// A patch takes at most one part in so many of what it patches.
const SMALL_SHARE: usize = 4;

/// Each field's values. One that has gone has none.
type Fields<'a> = BTreeMap<&'a str, Vec<&'a str>>;

/// Gives the patch, which may be empty, and the value that it applies to.
pub(super) fn split(packed: &Packed) -> Result<(Fields<'_>, &[u8])> {
    match &packed.0[..] {
        [PATCHED, rest @ ..] => postcard::take_from_bytes(rest).context(DAMAGED),
        whole => Ok((Fields::new(), whole)),
    }
}

impl Packed {
    /// Packs `later`, which differs from this PNX in the `changed` fields alone, if those are small.
    pub fn patched<'a>(
        &'a self,
        later: &'a Pnx,
        changed: impl Iterator<Item = &'a str>,
    ) -> Result<Option<Self>> {
        let (mut fields, base) = split(self)?;
        fields.extend(changed.map(|name| (name, later.get(name).collect())));
        let patch = postcard::to_stdvec(&fields)?;
        let is_small = patch.len() * SMALL_SHARE <= base.len();
        Ok(is_small.then(|| Self([&[PATCHED], &patch[..], base].concat())))
    }
}
