//! The `polaris` method: the bibs and items of the Polaris API's synchronization calls.

mod items;
mod papi;

use foldhash::HashSet;
use items::add_item;
use jiff::{
    Timestamp,
    civil::DateTime,
    tz::{self, TimeZone},
};
use papi::Papi;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    envelope::OaiPageBuilder,
    paged::{Checkpoint, PageOutcome, Paged, PagedApi, WarningSink},
};
use crate::{
    harvest::{
        config::Harvest,
        delivery::HarvestError,
        method::{CONNECTION_KEYS, HTTP_KEYS, MethodSpec, PAGING_KEYS},
    },
    model::{Located, Mistake, Secret, Warning},
    net::base_url,
};

const MAX_PAGE_SIZE: u16 = 100;
const MAX_IDS_PER_CALL: usize = 50;

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server", "page_size", "items"], CONNECTION_KEYS, HTTP_KEYS, PAGING_KEYS],
    own_keys: PolarisSettings::json_schema,
    required_keys: &[&["server"], &["username"], &["password"], &["access_id"], &["access_key"]],
    check: |harvest| {
        harvest.own_settings::<PolarisSettings>()?.time_zone()?;
        Ok(harvest.check_server(base_url)?)
    },
    open: |harvest| Ok(Box::new(Paged::new(harvest, Polaris::new(harvest)?))),
};

#[derive(Deserialize, JsonSchema)]
struct PolarisSettings {
    /// The Polaris API's access id.
    access_id: Option<Secret>,
    /// The Polaris API's access key.
    access_key: Option<Secret>,
    /// The domain of the Polaris staff account.
    domain: Option<Secret>,
    /// The Polaris server's time zone, such as `America/Chicago`.
    time_zone: Option<Located<String>>,
    /// Set it to `false` if the library's Polaris keeps no deleted records, and so can't list them.
    keeps_deleted_records: Option<bool>,
}

impl PolarisSettings {
    fn time_zone(&self) -> Result<Option<TimeZone>, Mistake> {
        let find = |name: &Located<String>| {
            TimeZone::get(name.trim()).map_err(|_| {
                let mistake = name.place.mistake(format!("unknown time zone {:?}", name.value));
                mistake.fix("write one such as America/Chicago")
            })
        };
        self.time_zone.as_ref().map(find).transpose()
    }
}

#[derive(Clone)]
pub struct Polaris {
    papi: Papi,
    /// Polaris reads a query's dates as its own local time.
    time_zone: TimeZone,
    page_size: u16,
    highest_id: Option<u64>,
    keeps_deleted_records: bool,
    takes_items: bool,
    /// The changed bibs that this process has fetched already.
    fetched: HashSet<u64>,
    /// The same for the items of those bibs.
    fetched_items: HashSet<u64>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cursor {
    list: List,
    last_id: u64,
}

/// The lists of a harvest of changes, in order. A full harvest needs only `Bibs`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum List {
    /// These come first, so that a bib which was restored since stays.
    #[default]
    Deletions,
    ItemDeletions,
    /// By the dates of creation and modification.
    Bibs,
    /// The ids of bibs with any later date, also of import, status or first availability.
    Updates,
    /// A change to an item doesn't date its bib.
    ItemUpdates,
}

impl List {
    const ALL: [Self; 5] =
        [Self::Deletions, Self::ItemDeletions, Self::Bibs, Self::Updates, Self::ItemUpdates];

    fn is_of_items(self) -> bool {
        matches!(self, Self::ItemDeletions | Self::ItemUpdates)
    }

    fn is_of_deletions(self) -> bool {
        matches!(self, Self::Deletions | Self::ItemDeletions)
    }

    /// Its call, the name of its rows, and the arguments that take the date.
    fn call(self) -> (&'static str, &'static str, &'static [&'static str]) {
        match self {
            Self::Deletions => ("bibs/deleted/paged", "BibIDListRows", &["deletedate"]),
            Self::ItemDeletions => ("items/deleted/paged", "ItemIDListRows", &["deletedate"]),
            Self::Bibs => (
                "bibs/MARCXML/paged",
                "GetBibsPagedRows",
                &["startdatecreated", "startdatemodified"],
            ),
            Self::Updates => ("bibs/updated/paged", "BibIDListRows", &["updatedate"]),
            Self::ItemUpdates => ("items/updated/paged", "ItemIDListRows", &["updatedate"]),
        }
    }
}

/// The earliest local time from `since` on. After the clocks go back, a later change has an
/// earlier time.
fn local_start(since: Timestamp, zone: &TimeZone) -> DateTime {
    let after_change = zone.following(since).next().map(|it| zone.to_datetime(it.timestamp()));
    after_change.into_iter().fold(zone.to_datetime(since), DateTime::min)
}

fn rows_of<'a>(response: &'a Value, name: &str) -> &'a [Value] {
    response[name].as_array().map_or(&[], Vec::as_slice)
}

fn bib_id(row: &Value) -> Option<u64> {
    row["BibliographicRecordID"].as_u64()
}

fn item_id(row: &Value) -> Option<u64> {
    row["ItemRecordID"].as_u64()
}

/// Empty if the row has none, so that it fails as a record.
fn written_id(row: &Value) -> String {
    bib_id(row).map(|id| id.to_string()).unwrap_or_default()
}

fn add_bib(builder: &mut OaiPageBuilder, row: &Value) {
    let changed = row["ModificationDate"].as_str().and_then(parse_papi_time);
    let changed = changed.map(|time| format!("{time:.0}"));
    let record = marcxml(row["BibliographicRecordXML"].as_str().unwrap_or_default());
    let is_suppressed = row["IsDisplayInPAC"] == false;
    builder.add(&written_id(row), changed.as_deref(), is_suppressed, record.as_bytes());
}

/// From `/Date(1736848800000-0600)/`, whose milliseconds count from the epoch in UTC.
fn parse_papi_time(written: &str) -> Option<Timestamp> {
    let milliseconds = written.strip_prefix("/Date(")?.split(['+', '-', ')']).next()?;
    Timestamp::from_millisecond(milliseconds.parse().ok()?).ok()
}

/// Without its declaration, which can stand only at the start of a file.
fn marcxml(written: &str) -> &str {
    let written = written.trim_start_matches('\u{FEFF}').trim();
    let after_declaration = written.strip_prefix("<?xml").and_then(|rest| rest.split_once("?>"));
    after_declaration.map_or(written, |(_, rest)| rest)
}

impl Polaris {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, own) = (&harvest.settings, harvest.own_settings::<PolarisSettings>()?);
        Ok(Self {
            papi: Papi::new(harvest, &own)?,
            // The zone furthest behind asks for too much rather than too little.
            time_zone: own.time_zone()?.unwrap_or(TimeZone::fixed(tz::offset(-12))),
            page_size: settings
                .page_size
                .as_ref()
                .map_or(MAX_PAGE_SIZE, |it| it.min(MAX_PAGE_SIZE)),
            highest_id: None,
            keeps_deleted_records: own.keeps_deleted_records.unwrap_or(true),
            takes_items: harvest.takes_items,
            fetched: HashSet::default(),
            fetched_items: HashSet::default(),
        })
    }

    fn add_bibs_by_id(
        &mut self,
        ids: &[u64],
        builder: &mut OaiPageBuilder,
        sink: &mut dyn WarningSink,
    ) -> Result<(), HarvestError> {
        let missing = ids.iter().filter(|id| !self.fetched.contains(id));
        for ids in Vec::from_iter(missing.map(u64::to_string)).chunks(MAX_IDS_PER_CALL) {
            let response =
                self.papi.request("bibs/MARCXML", &[("bibids", &ids.join(","))], sink)?;
            self.add_bibs(rows_of(&response, "GetBibsByIDRows"), true, builder, sink)?;
        }
        Ok(())
    }

    /// Each with its items, as those of a bib that is new to the catalog may be older than it.
    fn add_bibs(
        &mut self,
        rows: &[Value],
        are_changes: bool,
        builder: &mut OaiPageBuilder,
        sink: &mut dyn WarningSink,
    ) -> Result<(), HarvestError> {
        for row in rows {
            add_bib(builder, row);
            let Some(id) = bib_id(row) else { continue };
            self.fetched.extend(are_changes.then_some(id));
            if self.takes_items {
                let items = self.add_items(&format!("items/bibid/{id}"), builder, sink)?;
                self.fetched_items.extend(items.into_iter().filter(|_| are_changes));
            }
        }
        Ok(())
    }

    /// Gives their ids.
    fn add_items(
        &mut self,
        call: &str,
        builder: &mut OaiPageBuilder,
        sink: &mut dyn WarningSink,
    ) -> Result<Vec<u64>, HarvestError> {
        sink.check_stop()?;
        let response = self.papi.request(call, &[], sink)?;
        let rows = rows_of(&response, "ItemGetRows");
        rows.iter().for_each(|row| add_item(builder, row));
        Ok(rows.iter().filter_map(item_id).collect())
    }

    /// The lists that this harvest needs, in order.
    fn lists(&self, of_changes: bool) -> Vec<List> {
        let is_needed = |list: &List| {
            (of_changes || *list == List::Bibs)
                && (self.takes_items || !list.is_of_items())
                && (self.keeps_deleted_records || !list.is_of_deletions())
        };
        List::ALL.into_iter().filter(is_needed).collect()
    }

    /// An empty page may be the end, or only a long run of ids with nothing to show.
    fn has_ids_after(
        &mut self,
        id: u64,
        gaps: &mut Vec<String>,
        sink: &mut dyn WarningSink,
    ) -> Result<bool, HarvestError> {
        if self.highest_id.is_none() {
            match self.papi.request("bibs/maxid", &[], sink) {
                Err(HarvestError::Failed(cause)) => {
                    let kind = "Polaris did not give its highest id, so the list may be incomplete";
                    sink.warn(Warning::new(kind, cause));
                    gaps.push(format!("any bibs after id {id}"));
                }
                response => {
                    self.highest_id =
                        response?["BibIDListRows"][0]["BibliographicRecordID"].as_u64()
                }
            }
        }
        Ok(self.highest_id.is_some_and(|highest| highest > id))
    }
}

impl PagedApi for Polaris {
    type Cursor = Cursor;

    fn next_page(
        &mut self,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError> {
        let since = state.since.map(|since| local_start(since, &self.time_zone));
        let since = since.map(|since| since.strftime("%Y-%m-%dT%H:%M:%S").to_string());
        let mut lists =
            self.lists(since.is_some()).into_iter().filter(|it| *it >= state.cursor.list);
        let (list, next_list) = (lists.next().unwrap_or(List::Bibs), lists.next());
        let (call, rows, dates) = list.call();
        let asked_from = state.cursor.last_id;
        let (last_id, page_size) = (asked_from.to_string(), self.page_size.to_string());
        let mut arguments = vec![("lastid", last_id.as_str()), ("nrecs", &page_size)];
        arguments.extend(dates.iter().filter_map(|name| Some((*name, since.as_deref()?))));
        let response = self.papi.request(call, &arguments, sink).map_err(|error| match error {
            HarvestError::Failed(cause)
                if list.is_of_deletions() && self.papi.logged_in_at().is_some() =>
            {
                let advice =
                    "if the library keeps no deleted records, set `keeps_deleted_records: false`";
                HarvestError::Failed(format!("{cause}; {advice}"))
            }
            other => other,
        })?;
        state.started = state.started.or(self.papi.logged_in_at());

        let (mut builder, rows) = (OaiPageBuilder::default(), rows_of(&response, rows));
        let ids = Vec::from_iter(rows.iter().filter_map(if list.is_of_items() {
            item_id
        } else {
            bib_id
        }));
        match list {
            List::Deletions => rows.iter().for_each(|row| builder.delete(&written_id(row))),
            List::ItemDeletions => ids.iter().for_each(|id| builder.delete_item(&id.to_string())),
            List::Bibs => self.add_bibs(rows, since.is_some(), &mut builder, sink)?,
            List::ItemUpdates => {
                for id in &ids {
                    if !self.fetched_items.contains(id) {
                        self.add_items(&format!("item/{id}"), &mut builder, sink)?;
                    }
                }
            }
            List::Updates => self.add_bibs_by_id(&ids, &mut builder, sink)?,
        }
        let last_id = ids.into_iter().chain(response["LastID"].as_u64()).max().unwrap_or(0);
        let past_page = asked_from.saturating_add(self.page_size.into());
        if last_id > asked_from {
            state.cursor = Cursor { list, last_id };
        } else if !rows.is_empty() {
            return Err(HarvestError::Failed(format!(
                "gave up on {}: the list makes no progress, with no {} after id {asked_from}",
                self.papi.name,
                if list.is_of_items() { "item" } else { "bib" }
            )));
        } else if since.is_none() && self.has_ids_after(past_page, &mut state.gaps, sink)? {
            state.cursor = Cursor { list, last_id: past_page };
        } else if let Some(list) = next_list {
            state.cursor = Cursor { list, last_id: 0 };
        } else {
            state.is_over = true;
        }
        Ok(builder.close(match list {
            List::Deletions => "deletions",
            List::ItemDeletions => "item deletions",
            List::Bibs | List::Updates => "",
            List::ItemUpdates => "items",
        }))
    }
}
