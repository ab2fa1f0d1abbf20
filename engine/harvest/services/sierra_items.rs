//! An item of Sierra's API, in the 945 that Sierra's own exports have.

use serde_json::Value;

use super::{
    envelope::OaiPageBuilder,
    item_record::{ItemRecord, text},
};
use crate::record::Tag;

pub const FIELDS: &str =
    "id,deleted,suppressed,bibIds,location,status,barcode,callNumber,fixedFields,varFields";

const COPY_NUMBER: &str = "58";
const ITEM_CODE_2: &str = "60";
const ITEM_TYPE: &str = "61";

pub fn add_item(builder: &mut OaiPageBuilder, id: &str, item: &Value) {
    let fixed = |number: &str| text(&item["fixedFields"][number]["value"]);
    let mut var_fields = item["varFields"].as_array().into_iter().flatten();
    let volume = var_fields.find(|field| field["fieldTag"] == "v").map(|it| text(&it["content"]));
    let subfields = vec![
        ('a', without_delimiters(&text(&item["callNumber"]))),
        ('c', volume.unwrap_or_default()),
        ('g', fixed(COPY_NUMBER)),
        ('h', text(&item["status"]["duedate"])),
        ('i', text(&item["barcode"])),
        ('l', text(&item["location"]["code"])),
        ('o', fixed(ITEM_CODE_2)),
        ('s', text(&item["status"]["code"])),
        ('t', fixed(ITEM_TYPE)),
        ('y', id.to_owned()),
        ('9', text(&item["location"]["name"])),
    ];
    builder.add_item(&ItemRecord {
        id,
        bibs: item["bibIds"].as_array().into_iter().flatten().map(text).collect(),
        is_suppressed: item["suppressed"] == true,
        tag: Tag::of(b"945"),
        subfields,
    });
}

/// From `|aTC555|b.R44`.
fn without_delimiters(call_number: &str) -> String {
    let parts = call_number.split('|').enumerate().map(|(number, part)| {
        let mut rest = part.chars();
        if number > 0 {
            rest.next();
        }
        rest.as_str().trim()
    });
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" ")
}
