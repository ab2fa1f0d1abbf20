//! What a repository offers: the sources' own records, or the merged titles.

use anyhow::Result;

use super::{metadata::Format, request::ListRequest};
use crate::store::Store;

pub struct Item {
    /// Its place in every list, which no change alters.
    pub position: i64,
    pub id: String,
    /// In seconds since 1970.
    pub changed: i64,
    pub set: Option<String>,
    /// A deleted item has none.
    pub metadata: Option<String>,
}

/// Each method leaves out the items that don't come in the format.
pub trait Collection {
    fn sets(&self, store: &mut Store) -> Result<Vec<String>>;

    /// `None` if there is no such item, and an empty list if it doesn't come in the format.
    fn find(&self, id: &str, format: Format, store: &mut Store) -> Result<Option<Vec<Item>>>;

    /// At least `wanted` of the list's next items, unless it ends before that.
    fn list(&self, list: &ListRequest, wanted: usize, store: &mut Store) -> Result<Vec<Item>>;

    /// The length of the whole list, where that can be told without reading every item.
    fn size(&self, list: &ListRequest, store: &mut Store) -> Result<Option<u64>>;
}
