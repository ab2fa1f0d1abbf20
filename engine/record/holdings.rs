//! A library's holdings of a title, and their items.

use serde::{Deserialize, Serialize};

use super::{MarcRecord, SourceRecord, Tag};

/// The PNX field that lists a record's local tags, such as 945, whose fields its holdings stand for.
pub const HOLDINGS_TAGS: &str = "control.holdingstags";

/// What one library has of a title, in one location and under one call number.
///
/// Stored as JSON, so new fields need defaults.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Holding {
    /// The source of the record that has it.
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_number: Option<String>,
    /// Where the source gives one for the holding as a whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<ItemStatus>,
    /// Statements such as `v.1 (1948)-v.27 (2007)`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub summary: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// URLs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Item>,
}

/// One physical piece.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub barcode: Option<String>,
    /// Only where it differs from its holding's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_number: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volume: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub copy: Option<String>,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub item_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<ItemStatus>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

#[derive(
    Clone, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString,
)]
#[serde(from = "String", into = "String")]
#[strum(serialize_all = "snake_case")]
pub enum ItemStatus {
    Available,
    LibraryUseOnly,
    CheckedOut,
    OnHold,
    InTransit,
    OnOrder,
    InProcess,
    Damaged,
    Missing,
    Lost,
    Withdrawn,
    Unavailable,
    CheckHoldings,
    /// A library's own status, as it was given.
    #[strum(default)]
    Other(String),
}

/// Primo's three answers to "can I get it?", the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Availability {
    Available,
    CheckHoldings,
    Unavailable,
}

impl From<String> for ItemStatus {
    /// `Checked out` is `checked_out`.
    fn from(text: String) -> Self {
        match text.to_ascii_lowercase().replace([' ', '-'], "_").parse() {
            Ok(Self::Other(_)) | Err(_) => Self::Other(text),
            Ok(known) => known,
        }
    }
}

impl From<ItemStatus> for String {
    fn from(status: ItemStatus) -> Self {
        status.to_string()
    }
}

impl ItemStatus {
    pub fn availability(&self) -> Availability {
        match self {
            Self::Available | Self::LibraryUseOnly => Availability::Available,
            Self::CheckHoldings | Self::Other(_) => Availability::CheckHoldings,
            _ => Availability::Unavailable,
        }
    }
}

impl Holding {
    /// The library's name, or else its code.
    pub fn library_label(&self) -> Option<&str> {
        self.library_name.as_deref().or(self.library.as_deref())
    }

    /// The location's name, or else its code.
    pub fn location_label(&self) -> Option<&str> {
        self.location_name.as_deref().or(self.location.as_deref())
    }

    /// That of its own status, or else of its most available item.
    pub fn availability(&self) -> Availability {
        let of = |status: &Option<ItemStatus>| status.as_ref().map(ItemStatus::availability);
        let items =
            self.items.iter().map(|item| of(&item.status).unwrap_or(Availability::CheckHoldings));
        of(&self.status).or(items.min()).unwrap_or(Availability::CheckHoldings)
    }
}

impl Item {
    /// As in `31234, v.1, copy 2, book, checked out`.
    pub fn describe(&self) -> String {
        let copy = self.copy.as_ref().map(|copy| format!("copy {copy}"));
        let status = self.status.as_ref().map(|status| status.to_string().replace('_', " "));
        let name = if self.barcode.is_some() { &self.barcode } else { &self.id };
        let parts = [name, &self.call_number, &self.volume, &copy, &self.item_type, &status];
        Vec::from_iter(parts.into_iter().flatten().chain(&self.notes).map(String::as_str))
            .join(", ")
    }
}

impl MarcRecord {
    /// The leader alone is no proof: some systems write `x` there in bibs.
    pub fn is_holdings(&self) -> bool {
        let has = |tag| self.control(Tag::of(tag)).is_some();
        matches!(self.leader().as_bytes().get(6), Some(b'u' | b'v' | b'x' | b'y'))
            && (has(b"004") || !(has(b"245") || has(b"200")))
    }
}

impl SourceRecord {
    pub fn is_holdings(&self) -> bool {
        matches!(self, Self::Marc(marc) if marc.is_holdings())
    }
}
