//! Solr. A lone core has no aliases, so a new load overwrites the old one and then deletes what is left of it.

use anyhow::{Context, Result, ensure};
use foldhash::HashSet;
use serde_json::{Value, json};
use ureq::http::Method;

use super::{
    Claim, Engine, FullLoad, JsonDocument, MAX_REJECTED, Rejections, Server, TOO_LARGE,
    owner::ADVICE,
};
use crate::{
    model::{Mistake, Name},
    net::{HttpRequest, HttpResponse},
    site::OutputSettings,
};

/// Names each document's load, as `OUTPUT-MARK.NUMBER`; version 0.1.0 wrote `OUTPUT.NUMBER`.
/// VuFind's schema, like Solr's default, takes any `*_str` field.
const LOAD_FIELD: &str = "bibpipe_load_str";

pub struct Solr {
    output: Name,
}

impl Solr {
    pub fn new(output: &Name, settings: &OutputSettings) -> Result<Self, Mistake> {
        match settings.index.as_ref().or(settings.index_file.as_ref()) {
            Some(setting) => Err(setting
                .place
                .mistake("`index` and `index_file` are not for Solr")
                .fix("end `server` with the core, as in http://localhost:8983/solr/biblio")),
            None => Ok(Self { output: output.clone() }),
        }
    }

    /// A clause that finds what a new load replaces. The core may hold other documents too.
    fn claimed(&self, claim: Claim) -> String {
        let output = &self.output;
        let marked = match claim {
            Claim::Own(owner) => format!("{output}-{}.*", owner.mark),
            Claim::All(_) => format!("{output}-*"),
        };
        let unmarked = if claim.covers(None) { format!(" OR {output}.*") } else { String::new() };
        format!("+{LOAD_FIELD}:({marked}{unmarked})")
    }

    /// Those of the ids whose documents another catalog sent. They are neither replaced nor deleted.
    fn foreign(&self, server: &Server, claim: Claim, ids: &[&str]) -> Result<HashSet<String>> {
        let Claim::Own(owner) = claim else { return Ok(HashSet::default()) };
        let unmarked =
            if owner.has_unmarked { String::new() } else { format!(" OR {}.*", self.output) };
        let query = format!("+{LOAD_FIELD}:(*-*{unmarked}) -{LOAD_FIELD}:*-{}.*", owner.mark);
        match count(server, &query)? {
            0 => Ok(HashSet::default()),
            _ => find_among(server, &query, ids),
        }
    }
}

const NOT_SOLR: &str = "the server does not answer as Solr does; check `server` and `type`";

fn count(server: &Server, query: &str) -> Result<u64> {
    let query = [("q", query), ("defType", "lucene"), ("rows", "0"), ("wt", "json")];
    let response = read(server, &server.send(&server.request(Method::GET, &["select"], &query))?)?;
    response["response"]["numFound"].as_u64().context(NOT_SOLR)
}

/// Those of the ids whose documents match a query.
fn find_among(server: &Server, query: &str, ids: &[&str]) -> Result<HashSet<String>> {
    // No id has a control character.
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    form.extend_pairs([
        ("q", query),
        ("fq", &format!("{{!terms f=id cache=false separator=\"\x1F\"}}{}", ids.join("\x1F"))),
        ("expandMacros", "false"),
        ("defType", "lucene"),
        ("rows", &ids.len().to_string()),
        ("fl", "id"),
        ("wt", "json"),
    ]);
    let (form, url) = (form.finish(), server.request(Method::POST, &["select"], &[]).url);
    let request = HttpRequest::post(url, "application/x-www-form-urlencoded", form.as_bytes());
    let response = read(server, &server.send(&request)?)?;
    let documents = response["response"]["docs"].as_array().context(NOT_SOLR)?;
    documents.iter().map(|it| it["id"].as_str().map(String::from).context(NOT_SOLR)).collect()
}

fn update(server: &Server, body: &[u8]) -> Result<HttpResponse> {
    server
        .send(&HttpRequest { body, ..server.request(Method::POST, &["update"], &[("wt", "json")]) })
}

fn read(server: &Server, response: &HttpResponse) -> Result<Value> {
    ensure!(
        response.status != 404,
        "Solr has no such core; `server` must end with its name, as in http://localhost:8983/solr/biblio"
    );
    server.read(response)
}

fn command(server: &Server, command: &Value) -> Result<()> {
    read(server, &update(server, command.to_string().as_bytes())?).map(drop)
}

/// Solr stops at the first document that it can't take, so a refused batch is halved to find it.
/// So is a batch that is too large for Solr or a proxy.
fn add(
    server: &Server,
    load: &str,
    documents: &[&JsonDocument],
    rejections: &mut Rejections,
) -> Result<()> {
    let start = format!("{{\"{LOAD_FIELD}\":\"{load}\",");
    let marked = documents.iter().map(|(_, json)| [start.as_bytes(), &json[1..]].concat());
    let response = update(server, &[b"[", &Vec::from_iter(marked).join(&b',')[..], b"]"].concat())?;
    if !matches!(response.status.as_u16(), 400 | 413) {
        return read(server, &response).map(drop);
    }
    if let [(id, _)] = documents {
        let json: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let reason = json["error"]["msg"].as_str().map_or(&response.body[..], str::as_bytes);
        let reason = if response.status == 413 { TOO_LARGE.into() } else { server.quote(reason) };
        rejections.push(((*id).to_owned(), reason));
        return Ok(());
    }
    for half in documents.chunks(documents.len().div_ceil(2)) {
        // With that many, publishing fails anyway, so the rest needn't be tried.
        if rejections.len() <= MAX_REJECTED {
            add(server, load, half, rejections)?;
        }
    }
    Ok(())
}

impl Engine for Solr {
    fn is_live(&self, server: &Server, load: &str) -> Result<bool> {
        Ok(count(server, &format!("{LOAD_FIELD}:\"{load}\""))? > 0)
    }

    fn count(&self, server: &Server, claim: Claim, ids: Option<&[String]>) -> Result<u64> {
        let Some(ids) = ids else { return count(server, &self.claimed(claim)) };
        let ids = Vec::from_iter(ids.iter().map(String::as_str));
        Ok(find_among(server, &self.claimed(claim), &ids)?.len() as u64)
    }

    fn begin(&self, _: &Server, claim: Claim, number: i64) -> Result<String> {
        Ok(format!("{}-{}.{number}", self.output, claim.mark()))
    }

    fn put(
        &self,
        server: &Server,
        load: FullLoad,
        documents: &[JsonDocument],
    ) -> Result<Rejections> {
        let ids = Vec::from_iter(documents.iter().map(|(id, _)| *id));
        let foreign = self.foreign(server, load.claim, &ids)?;
        let (taken, free): (Vec<_>, Vec<_>) =
            documents.iter().partition(|(id, _)| foreign.contains(*id));
        ensure!(
            !load.is_new || taken.len() <= free.len().min(MAX_REJECTED),
            "the core has this catalog's titles, such as {}, from another catalog; {ADVICE}",
            taken[0].0
        );
        let reason = format!("the core has that id from another catalog; {ADVICE}");
        let mut rejections =
            Rejections::from_iter(taken.iter().map(|(id, _)| ((*id).to_owned(), reason.clone())));
        if !free.is_empty() {
            add(server, load.name, &free, &mut rejections)?;
        }
        Ok(rejections)
    }

    fn remove(&self, server: &Server, claim: Claim, ids: &[String]) -> Result<()> {
        let mut ids = Vec::from_iter(ids.iter().map(String::as_str));
        let foreign = self.foreign(server, claim, &ids)?;
        ids.retain(|id| !foreign.contains(*id));
        if ids.is_empty() { Ok(()) } else { command(server, &json!({"delete": ids})) }
    }

    fn commit(&self, server: &Server, load: FullLoad) -> Result<()> {
        if load.is_new {
            let earlier = format!("{} -{LOAD_FIELD}:\"{}\"", self.claimed(load.claim), load.name);
            command(server, &json!({"delete": {"query": earlier}}))?;
        }
        command(server, &json!({"commit": {}}))
    }
}
