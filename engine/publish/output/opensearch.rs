//! OpenSearch and Elasticsearch. Each load is an index of its own, and searches go by an alias.

use std::{collections::BTreeMap, io::Write};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::{
    Claim, Engine, FullLoad, JsonDocument, Rejections, Server, TOO_LARGE,
    index_definition::default_definition, owner::ADVICE,
};
use crate::{
    model::{Located, Mistake, Place, SiteFiles},
    net::HttpRequest,
    site::OutputSettings,
};

/// A single longer id makes the engine refuse the whole request.
const MAX_ID_BYTES: usize = 512;

pub struct OpenSearch {
    alias: String,
    /// The body that creates an index.
    definition: Vec<u8>,
}

#[derive(Deserialize)]
struct BulkResponse {
    /// Each under its action's name, in the order sent.
    items: Vec<BTreeMap<String, Item>>,
}

#[derive(Deserialize)]
struct Item {
    status: u16,
    error: Option<Value>,
}

/// An id with its document, or with none to delete it.
type Action<'a> = (&'a str, Option<&'a [u8]>);

impl OpenSearch {
    pub fn new(settings: &OutputSettings, files: &dyn SiteFiles) -> Result<Self, Mistake> {
        let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-');
        let is_name = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
        };
        if let Some(index) = settings.index.as_ref().filter(|index| !is_name(index)) {
            let mistake = index.place.mistake(format!("{:?} can't name an index", index.value));
            return Err(mistake.fix("use small letters, digits, - and _, as in catalog"));
        }
        let definition = match &settings.index_file {
            Some(path) => custom_definition(path, files)?,
            None => default_definition(settings.mapping.is_some()),
        };
        Ok(Self {
            alias: settings.index.as_ref().map_or("catalog", |index| index).to_owned(),
            definition: definition.to_string().into_bytes(),
        })
    }

    fn prefix(&self) -> String {
        format!("{}-bibpipe-", self.alias)
    }

    /// The indexes that a name or a pattern stands for.
    fn indexes(server: &Server, name: &str) -> Result<Vec<String>> {
        let response = server.send(&server.request(Method::GET, &[name, "_alias"], &[]))?;
        if response.status == 404 && response.body.starts_with(b"{") {
            return Ok(Vec::new());
        }
        Ok(server.read::<BTreeMap<String, Value>>(&response)?.into_keys().collect())
    }

    /// Whether a claim covers an index. `None` for one that is not a load.
    fn is_claimed(&self, index: &str, claim: Claim) -> Option<bool> {
        let load = index.strip_prefix(&self.prefix())?;
        let (mark, number) = load.split_once('-').map_or((None, load), |it| (Some(it.0), it.1));
        let is_mark = |mark: &str| mark.len() == 16 && u64::from_str_radix(mark, 16).is_ok();
        (number.parse::<u64>().is_ok() && mark.is_none_or(is_mark)).then(|| claim.covers(mark))
    }

    /// The indexes that searches see, which a new load will replace.
    fn shown(&self, server: &Server, claim: Claim) -> Result<Vec<String>> {
        let (alias, shown) = (&self.alias, Self::indexes(server, &self.alias)?);
        ensure!(
            !shown.contains(alias),
            "the engine has an index named {alias} that bibpipe did not make; delete it, or set `index` to another name"
        );
        ensure!(
            shown.iter().all(|index| self.is_claimed(index, claim) != Some(false)),
            "the index {alias} is from another catalog; {ADVICE}"
        );
        Ok(shown)
    }

    /// Deletes earlier loads, and any that were never finished. No other index is touched.
    fn delete_old_indexes(&self, server: &Server, claim: Claim, kept: &[String]) -> Result<()> {
        for index in Self::indexes(server, &format!("{}*", self.prefix()))? {
            if self.is_claimed(&index, claim) == Some(true) && !kept.contains(&index) {
                server.send_for_json::<Value>(&server.request(Method::DELETE, &[&index], &[]))?;
            }
        }
        Ok(())
    }

    fn bulk(&self, server: &Server, index: &str, mut actions: Vec<Action>) -> Result<Rejections> {
        let (mut rejections, mut tries) = (Rejections::new(), 0);
        // Otherwise an index that was deleted just now would be made anew, under the alias's name.
        let query = [("require_alias", if index == self.alias { "true" } else { "false" })];
        while !actions.is_empty() {
            let body = bulk_body(&actions)?;
            let request = HttpRequest {
                body: &body,
                ..server.request(Method::POST, &[index, "_bulk"], &query)
            };
            let response = server.send(&request)?;
            match (response.status.as_u16(), actions.as_slice()) {
                (413, [(id, Some(_))]) => {
                    rejections.push(((*id).to_owned(), TOO_LARGE.into()));
                    break;
                }
                (413, [_, _, ..]) => {
                    for half in actions.chunks(actions.len().div_ceil(2)) {
                        rejections.extend(self.bulk(server, index, half.to_vec())?);
                    }
                    break;
                }
                _ => {}
            }
            let BulkResponse { items } = server.read(&response)?;
            ensure!(items.len() == actions.len(), "the engine did not answer for every title");
            let (mut to_retry, mut cause) = (Vec::new(), String::new());
            let items = items.into_iter().flat_map(BTreeMap::into_values);
            for (action, Item { status, error }) in actions.into_iter().zip(items) {
                let Some(error) = error else { continue };
                let (kind, reason) = (error["type"].as_str(), error["reason"].as_str());
                let quoted = server.quote([kind, reason].map(Option::unwrap_or_default).join(": "));
                match status {
                    400 if action.1.is_some() && kind != Some("index_closed_exception") => {
                        rejections.push((action.0.to_owned(), quoted));
                    }
                    409 | 429 | 500.. => (cause, ()) = (quoted, to_retry.push(action)),
                    _ => bail!("the index {index} refuses changes: {quoted}"),
                }
            }
            (actions, tries) = (to_retry, tries + 1);
            ensure!(
                actions.is_empty() || server.wait_to_retry(tries, &cause)?,
                "the engine is too busy: {cause}"
            );
        }
        Ok(rejections)
    }
}

impl Engine for OpenSearch {
    fn is_live(&self, server: &Server, load: &str) -> Result<bool> {
        Ok(Self::indexes(server, &self.alias)? == [load])
    }

    fn count(&self, server: &Server, claim: Claim, ids: Option<&[String]>) -> Result<u64> {
        let query = match ids {
            Some(ids) => json!({"ids": {"values": ids}}),
            None if self.shown(server, claim)?.is_empty() => return Ok(0),
            None => json!({"match_all": {}}),
        };
        let body = json!({"query": query}).to_string();
        let request = server.request(Method::POST, &[&self.alias, "_count"], &[]);
        let response: Value =
            server.send_for_json(&HttpRequest { body: body.as_bytes(), ..request })?;
        response["count"].as_u64().context("the engine did not count its documents")
    }

    fn begin(&self, server: &Server, claim: Claim, number: i64) -> Result<String> {
        self.delete_old_indexes(server, claim, &self.shown(server, claim)?)?;
        let index = format!("{}{}-{number}", self.prefix(), claim.mark());
        let create =
            HttpRequest { body: &self.definition, ..server.request(Method::PUT, &[&index], &[]) };
        server.send_for_json::<Value>(&create)?;
        Ok(index)
    }

    fn put(
        &self,
        server: &Server,
        load: FullLoad,
        documents: &[JsonDocument],
    ) -> Result<Rejections> {
        let actions = documents.iter().map(|(id, document)| (*id, Some(document.as_slice())));
        let (fit, unfit): (Vec<_>, Vec<_>) = actions.partition(|(id, _)| id.len() <= MAX_ID_BYTES);
        let mut rejections =
            self.bulk(server, if load.is_new { load.name } else { &self.alias }, fit)?;
        let too_long = format!("its id is over the engine's limit of {MAX_ID_BYTES} bytes");
        rejections.extend(unfit.into_iter().map(|(id, _)| (id.to_owned(), too_long.clone())));
        Ok(rejections)
    }

    fn remove(&self, server: &Server, _: Claim, ids: &[String]) -> Result<()> {
        let fit = ids.iter().filter(|id| id.len() <= MAX_ID_BYTES);
        self.bulk(server, &self.alias, fit.map(|id| (id.as_str(), None)).collect()).map(drop)
    }

    fn commit(&self, server: &Server, load: FullLoad) -> Result<()> {
        server.send_for_json::<Value>(&server.request(
            Method::POST,
            &[load.name, "_refresh"],
            &[],
        ))?;
        if !load.is_new {
            return Ok(());
        }
        let change = |verb: &str, index: &str| json!({verb: {"index": index, "alias": self.alias}});
        let shown = self.shown(server, load.claim)?;
        let actions =
            shown.iter().map(|old| change("remove", old)).chain([change("add", load.name)]);
        let body = json!({"actions": Vec::from_iter(actions)}).to_string();
        let switch = HttpRequest {
            body: body.as_bytes(),
            ..server.request(Method::POST, &["_aliases"], &[])
        };
        server.send_for_json::<Value>(&switch)?;
        self.delete_old_indexes(server, load.claim, &[load.name.to_owned()])
    }
}

fn bulk_body(actions: &[Action]) -> Result<Vec<u8>> {
    let mut body = Vec::new();
    for (id, document) in actions {
        let verb = if document.is_some() { "index" } else { "delete" };
        writeln!(body, "{}", json!({verb: {"_id": id}}))?;
        if let Some(document) = document {
            body.extend_from_slice(document);
            body.push(b'\n');
        }
    }
    Ok(body)
}

fn custom_definition(path: &Located<String>, files: &dyn SiteFiles) -> Result<Value, Mistake> {
    let missing = || path.place.mistake(format!("there is no file {:?}", path.value));
    let file = files.read(path)?.ok_or_else(missing)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&file.bytes);
    serde_json::from_str(&text)
        .map_err(|error| Place::whole(file.name).mistake(format!("is not JSON: {error}")))
}
