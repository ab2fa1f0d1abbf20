//! Made-up deliveries whose records merge, part, change and go.

use std::{cell::Cell, collections::BTreeMap};

use serde_json::Value;

use crate::support::Site;

pub struct Library {
    pub site: Site,
    deliveries: Cell<u32>,
}

/// Records with the same `number` are duplicates.
pub fn book(id: &str, number: u32) -> String {
    let word = String::from_iter(number.to_string().bytes().map(|digit| char::from(digit + 50)));
    let fields = format!("=035  \\\\$a(OCoLC){}\n=100  1\\$aA{word}, Ann.", 1000 + number);
    record(
        id,
        &format!(
            "{fields}\n=245  10$aT{word} of the {word}\n=260  \\\\$bQuay,$c2001.\n=300  \\\\$a90 p."
        ),
    )
}

pub fn record(id: &str, fields: &str) -> String {
    let fixed = r"240115s2001\\\\enk\\\\\\\\\\\000\1\eng\d";
    format!("=LDR  00000nam\\a2200000\\a\\4500\n=001  {id}\n=008  {fixed}\n{fields}\n\n")
}

pub fn deletion(id: &str) -> String {
    format!("=LDR  00000dam\\a2200000\\a\\4500\n=001  {id}\n\n")
}

pub fn by_id(documents: impl IntoIterator<Item = Value>) -> BTreeMap<String, Value> {
    documents.into_iter().map(|it| (it["id"].as_str().unwrap().to_owned(), it)).collect()
}

impl Library {
    /// With the pipes `north` and `south`.
    pub fn new() -> Self {
        Self::on(Site::new())
    }

    pub fn on(site: Site) -> Self {
        site.pipe("north", "");
        site.pipe("south", "");
        Self { site, deliveries: Cell::new(0) }
    }

    pub fn deliver(&self, pipe: &str, records: impl IntoIterator<Item = String>) {
        let number = self.deliveries.replace(self.deliveries.get() + 1);
        self.site.write(&format!("in/{pipe}/{number}.mrk"), String::from_iter(records));
        self.site.run(pipe);
    }

    /// Gives up to `size` ids of one source other books, or deletes them.
    pub fn shuffle(&self, random: &mut fastrand::Rng, size: u32) {
        let pipe = if self.deliveries.get().is_multiple_of(2) { "north" } else { "south" };
        let change = |_| match (random.u32(..size).to_string(), random.u32(..4)) {
            (id, 0) => deletion(&id),
            (id, _) => book(&id, random.u32(..size)),
        };
        self.deliver(pipe, Vec::from_iter((0..size).map(change)));
    }

    pub fn merged(&self) -> BTreeMap<String, Value> {
        by_id(self.site.bibpipe(&["export", "--merged"]).exits(0).json_lines())
    }
}
