//! An item of the Polaris API, in the 852 that Polaris's own exports have.

use serde_json::Value;

use crate::{
    harvest::services::{
        envelope::OaiPageBuilder,
        item_record::{ItemRecord, text},
    },
    record::Tag,
};

const SUBFIELDS: [(char, &str); 10] = [
    ('a', "LocationName"),
    ('o', "LocationID"),
    ('b', "CollectionName"),
    ('d', "ShelfLocation"),
    ('h', "CallNumber"),
    ('p', "Barcode"),
    ('r', "CircStatus"),
    ('v', "VolumeNumber"),
    ('w', "MaterialType"),
    ('z', "PublicNote"),
];

pub fn add_item(builder: &mut OaiPageBuilder, row: &Value) {
    let mut subfields = Vec::from(SUBFIELDS.map(|(code, name)| (code, text(&row[name]))));
    // A serial's issue has this in place of a volume.
    subfields.push(('v', text(&row["Designation"])));
    builder.add_item(&ItemRecord {
        id: &text(&row["ItemRecordID"]),
        bibs: vec![text(&row["BibliographicRecordID"])],
        is_suppressed: row["IsDisplayInPAC"] == false,
        tag: Tag::of(b"852"),
        subfields,
    });
}
