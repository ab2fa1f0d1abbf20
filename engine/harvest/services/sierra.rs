//! The `sierra` method: the bibs and items of Sierra's REST API, version 6.

use std::{collections::HashMap, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{
    envelope::OaiPageBuilder,
    item_record::text,
    paged::{Checkpoint, PageOutcome, Paged, PagedApi, WarningSink},
    sierra_items,
};
use crate::{
    formats,
    harvest::{
        config::Harvest,
        delivery::HarvestError,
        method::{CONNECTION_KEYS, HTTP_KEYS, MethodSpec, PAGING_KEYS},
    },
    model::{Mistake, Warnings},
    net::{AttemptError, HttpClient, HttpRequest, HttpResponse, base_url, with_query},
    record::{Field, MarcRecord, SUBFIELD_MARK, Tag},
};

const FIELDS: &str = "id,updatedDate,deleted,suppressed,fixedFields,marc,varFields";
const BIB_CODE_3: &str = "31";
/// Sierra's codes for an empty result, and for too many calls.
const NO_RECORDS_CODE: i64 = 107;
const RATE_EXCEEDED_CODE: i64 = 138;

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server", "page_size", "items"], CONNECTION_KEYS, HTTP_KEYS, PAGING_KEYS],
    own_keys: SierraSettings::json_schema,
    required_keys: &[&["server"], &["username"], &["password"]],
    check: |harvest| {
        harvest.own_settings::<SierraSettings>()?;
        Ok(harvest.check_server(base_url)?)
    },
    open: |harvest| Ok(Box::new(Paged::new(harvest, Sierra::new(harvest)?))),
};

#[derive(Deserialize, JsonSchema)]
struct SierraSettings {
    /// Sierra's Bib Code 3 values that hide a record, beside its own suppressed flag.
    #[serde(default)]
    suppress_codes: Vec<String>,
}

#[derive(Clone)]
pub struct Sierra {
    client: HttpClient,
    base: Url,
    name: String,
    credentials: String,
    token: Option<String>,
    page_size: u16,
    suppress_codes: Vec<String>,
    takes_items: bool,
}

/// Pages go by id, since offsets shift while cataloguers work.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Cursor {
    /// Deletions come first, so that a bib which was restored since stays.
    has_deletions: bool,
    next_id: u64,
    /// The items follow, in the same two lists. A change to an item doesn't date its bib.
    #[serde(default)]
    has_bibs: bool,
}

#[derive(Deserialize)]
struct Entries {
    entries: Vec<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Bib {
    id: Value,
    updated_date: Option<String>,
    suppressed: Option<bool>,
    fixed_fields: Option<HashMap<String, Value>>,
    #[serde(default)]
    marc: Value,
    #[serde(default)]
    var_fields: Value,
}

impl Sierra {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let settings = &harvest.settings;
        let mut base = base_url(settings.server()?)?;
        let path = match base.path().trim_end_matches('/') {
            "" => "/iii/sierra-api/v6".into(),
            path if path.ends_with("/sierra-api") => format!("{path}/v6"),
            path => path.into(),
        };
        base.set_path(&path);
        let (key, secret) = harvest.login()?.unwrap_or_default();
        let credentials = BASE64_STANDARD.encode(format!("{key}:{secret}"));
        let mut client = harvest.http_client(None)?;
        [&key, &secret, &credentials].into_iter().for_each(|it| client.secrets.add(it));
        Ok(Self {
            client,
            base,
            name: harvest.server(),
            credentials,
            token: None,
            page_size: settings.page_size.as_ref().map_or(500, |size| size.value),
            suppress_codes: harvest.own_settings::<SierraSettings>()?.suppress_codes,
            takes_items: harvest.takes_items,
        })
    }

    fn url(&self, endpoint: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{endpoint}", self.base.path()));
        url
    }

    fn log_in(&mut self) -> Result<String, AttemptError> {
        let form = "application/x-www-form-urlencoded";
        let call = HttpRequest::post(self.url("token"), form, b"grant_type=client_credentials")
            .header("authorization", format!("Basic {}", self.credentials));
        let response = self.client.try_once(&call)?;
        if !response.status.is_success() {
            return Err(self.client.error_for(&response));
        }
        // The response is not quoted, as part of a token may be in it.
        let json: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let token = json["access_token"].as_str().ok_or_else(|| {
            AttemptError::Transient("the login response has no token; check `server`".into())
        })?;
        self.client.secrets.add(token);
        Ok(self.token.insert(token.into()).clone())
    }

    /// A token lasts an hour, so a refused one is renewed once.
    fn get(&mut self, url: &Url) -> Result<HttpResponse, AttemptError> {
        let is_fresh = self.token.is_none();
        let token = self.token.clone().map_or_else(|| self.log_in(), Ok)?;
        let call = HttpRequest::get(url.clone())
            .header("authorization", format!("Bearer {token}"))
            .header("accept", "application/json");
        let response = self.client.try_once(&call)?;
        if response.status == 401 && !is_fresh {
            self.token = None;
            return self.get(url);
        }
        Ok(response)
    }

    /// A page of bibs or items, and the server's time.
    fn entries(&mut self, url: &Url) -> Result<(Vec<Value>, Option<Timestamp>), AttemptError> {
        let response = self.get(url)?;
        if response.status.is_success() {
            let page: Entries = serde_json::from_slice(&response.body).map_err(|_| {
                let start = self.client.secrets.quote(&response.body);
                AttemptError::Transient(format!(
                    "the response is not a complete list of records: \"{start}\""
                ))
            })?;
            return Ok((page.entries, response.date()));
        }
        let error: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        match error["code"].as_i64() {
            Some(NO_RECORDS_CODE) if response.status == 404 => Ok((Vec::new(), response.date())),
            Some(RATE_EXCEEDED_CODE) => Err(AttemptError::RetryAfter(
                Duration::from_mins(1),
                "Sierra's rate limit is reached".into(),
            )),
            _ => Err(self.client.error_for(&response)),
        }
    }

    fn add_bib(&self, builder: &mut OaiPageBuilder, id: &str, bib: Value, warnings: &mut Warnings) {
        let Ok(bib) = serde_json::from_value::<Bib>(bib) else {
            return builder.add(id, None, false, &[]);
        };
        let mut marcxml = Vec::new();
        if let Some(record) = marc(&bib, warnings) {
            formats::write_marcxml(&record, &mut marcxml, warnings);
        }
        builder.add(id, bib.updated_date.as_deref(), self.is_suppressed(&bib), &marcxml);
    }

    fn is_suppressed(&self, bib: &Bib) -> bool {
        let field = bib.fixed_fields.as_ref().and_then(|fields| fields.get(BIB_CODE_3));
        let code = field.and_then(|field| field["value"].as_str()).map(str::trim);
        bib.suppressed == Some(true) || self.suppress_codes.iter().any(|it| Some(it.trim()) == code)
    }
}

impl PagedApi for Sierra {
    type Cursor = Cursor;

    fn next_page(
        &mut self,
        state: &mut Checkpoint<Cursor>,
        sink: &mut dyn WarningSink,
    ) -> Result<PageOutcome, HarvestError> {
        let has_bibs = state.cursor.has_bibs;
        let kind = if has_bibs { "item" } else { "bib" };
        let deleted_since = state.since.filter(|_| !state.cursor.has_deletions);
        let (limit, ids) = (self.page_size.to_string(), format!("[{},]", state.cursor.next_id));
        let (deleted, fields, range) = match deleted_since {
            // A deletion has a day and no time, and that day may be the library's, behind UTC's.
            Some(since) => {
                let day = since.checked_sub(Duration::from_hours(12)).unwrap_or(since);
                ("true", "id,deleted", Some(("deletedDate", day.strftime("[%F,]").to_string())))
            }
            None => {
                let range = state.since.map(|since| ("updatedDate", format!("[{since:.0},]")));
                ("false", if has_bibs { sierra_items::FIELDS } else { FIELDS }, range)
            }
        };
        let mut arguments =
            vec![("deleted", deleted), ("id", &ids), ("limit", &limit), ("fields", fields)];
        arguments.extend(range.as_ref().map(|(name, range)| (*name, range.as_str())));
        let url = with_query(&self.url(&format!("{kind}s")), &arguments);
        let (retry_policy, name, asked_at) =
            (self.client.retry_policy, self.name.clone(), Timestamp::now());
        let page =
            retry_policy.retry(&name, sink, |_| self.entries(&url)).map_err(HarvestError::from);
        let (entries, time) = page.map_err(|error| match error {
            HarvestError::Failed(cause) if has_bibs => HarvestError::Failed(format!(
                "{cause}; items need a key with the Items Read role, or else set `items: false`"
            )),
            other => other,
        })?;
        state.note_start(asked_at, time);

        let (mut builder, mut warnings) = (OaiPageBuilder::default(), Warnings::default());
        let mut next_id = state.cursor.next_id;
        let is_empty = entries.is_empty();
        for entry in entries {
            let id = text(&entry["id"]);
            next_id = next_id.max(id.parse::<u64>().map_or(0, |id| id.saturating_add(1)));
            match (entry["deleted"].as_bool().unwrap_or(deleted_since.is_some()), has_bibs) {
                (true, false) => builder.delete(&id),
                (true, true) => builder.delete_item(&id),
                (false, false) => self.add_bib(&mut builder, &id, entry, &mut warnings),
                (false, true) => sierra_items::add_item(&mut builder, &id, &entry),
            }
        }
        warnings.0.into_iter().for_each(|warning| sink.warn(warning));
        if is_empty && deleted_since.is_some() {
            state.cursor = Cursor { has_deletions: true, next_id: 0, has_bibs };
        } else if is_empty {
            state.is_over = has_bibs || !self.takes_items;
            state.cursor = Cursor { has_bibs: true, ..Cursor::default() };
        } else if next_id == std::mem::replace(&mut state.cursor.next_id, next_id) {
            return Err(HarvestError::Failed(format!(
                "gave up on {name}: the list makes no progress, with no {kind} from id {next_id} on"
            )));
        }
        Ok(builder.close(match (deleted_since.is_some(), has_bibs) {
            (true, false) => "deletions",
            (true, true) => "item deletions",
            (false, false) => "",
            (false, true) => "items",
        }))
    }
}

/// A field in either of Sierra's two forms: tag, indicators, and text or subfields.
type SierraField<'a> = (&'a str, &'a Value, Option<&'a str>, Vec<(&'a str, &'a Value)>);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn entries(list: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let entries = items(list).filter_map(Value::as_object).flatten();
    entries.map(|(key, value)| (key.as_str(), value))
}

/// From `marc`, or from `varFields` where the API key may not read that.
fn marc(bib: &Bib, warnings: &mut Warnings) -> Option<MarcRecord> {
    let mut leader = bib.marc["leader"].as_str();
    let mut fields: Vec<SierraField> = entries(&bib.marc["fields"])
        .map(|(tag, field)| (tag, field, field.as_str(), entries(&field["subfields"]).collect()))
        .collect();
    if fields.is_empty() {
        let is_leader = |field: &&Value| field["fieldTag"] == "_";
        leader = items(&bib.var_fields).find(is_leader).and_then(|it| it["content"].as_str());
        fields.extend(items(&bib.var_fields).filter_map(|field| {
            let subfields = items(&field["subfields"]);
            let subfields = subfields.filter_map(|it| Some((it["tag"].as_str()?, &it["content"])));
            Some((
                field["marcTag"].as_str()?,
                field,
                field["content"].as_str(),
                subfields.collect(),
            ))
        }));
    }
    // Sierra groups fields its own way. The order among notes, subjects and added entries is meant.
    fields.sort_by_key(|(tag, ..)| if tag.starts_with(['5', '6', '7']) { &tag[..1] } else { *tag });
    let mut record = MarcRecord::new(leader.unwrap_or_default().as_bytes());
    for (tag, field, content, subfields) in &fields {
        let Some(tag) = Tag::parse(tag.as_bytes()) else {
            warnings.add("a Sierra field with no MARC tag is left out", format!("bib {}", bib.id));
            continue;
        };
        let mut text = String::new();
        let indicator = |name: &str| {
            field[name].as_str().and_then(|it| it.bytes().next()).filter(u8::is_ascii_graphic)
        };
        let indicators = [indicator("ind1").unwrap_or(b' '), indicator("ind2").unwrap_or(b' ')];
        match content {
            Some(content) if tag.is_control() => text.push_str(content),
            Some(content) => text.extend([SUBFIELD_MARK, 'a'].into_iter().chain(content.chars())),
            None => {}
        }
        for (code, value) in subfields {
            if !tag.is_control() {
                text.extend([SUBFIELD_MARK, code.chars().next().unwrap_or(' ')]);
            }
            text.push_str(value.as_str().unwrap_or_default());
        }
        record.push(Field {
            tag,
            indicators: (!tag.is_control()).then_some(indicators),
            text: &text,
        });
    }
    (!fields.is_empty()).then_some(record)
}
