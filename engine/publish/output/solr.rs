//! Solr. A lone core has no aliases, so a new load overwrites the old one and then deletes what is left of it.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ureq::http::Method;

use super::{Engine, FullLoad, JsonDocument, MAX_REJECTED, Rejections, Server};
use crate::{
    model::{Mistake, Name},
    net::{HttpRequest, HttpResponse},
    site::OutputSettings,
};

/// Names each document's load. VuFind's schema, like Solr's default, takes any `*_str` field.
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
}

fn update(server: &Server, body: &[u8]) -> Result<HttpResponse> {
    server
        .send(&HttpRequest { body, ..server.request(Method::POST, &["update"], &[("wt", "json")]) })
}

fn read(server: &Server, response: &HttpResponse) -> Result<Value> {
    anyhow::ensure!(
        response.status != 404,
        "Solr has no such core; `server` must end with its name, as in http://localhost:8983/solr/biblio"
    );
    server.read(response)
}

fn command(server: &Server, command: &Value) -> Result<()> {
    read(server, &update(server, command.to_string().as_bytes())?).map(drop)
}

/// Solr stops at the first document that it can't take, so a refused batch is halved to find it.
fn add(
    server: &Server,
    load: &str,
    documents: &[JsonDocument],
    rejections: &mut Rejections,
) -> Result<()> {
    let start = format!("{{\"{LOAD_FIELD}\":\"{load}\",");
    let marked = documents.iter().map(|(_, json)| [start.as_bytes(), &json[1..]].concat());
    let response = update(server, &[b"[", &Vec::from_iter(marked).join(&b',')[..], b"]"].concat())?;
    if response.status != 400 {
        return read(server, &response).map(drop);
    }
    if let [(id, _)] = documents {
        let json: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let reason = json["error"]["msg"].as_str().map_or(&response.body[..], str::as_bytes);
        rejections.push(((*id).to_owned(), server.quote(reason)));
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
        let found = format!("{LOAD_FIELD}:\"{load}\"");
        let query = [("q", found.as_str()), ("defType", "lucene"), ("rows", "0"), ("wt", "json")];
        let response =
            read(server, &server.send(&server.request(Method::GET, &["select"], &query))?)?;
        let count = response["response"]["numFound"].as_u64();
        Ok(count.context("the server does not answer as Solr does; check `server` and `type`")? > 0)
    }

    fn begin(&self, _: &Server, number: i64) -> Result<String> {
        Ok(format!("{}.{number}", self.output))
    }

    fn put(
        &self,
        server: &Server,
        load: FullLoad,
        documents: &[JsonDocument],
    ) -> Result<Rejections> {
        let mut rejections = Rejections::new();
        add(server, load.name, documents, &mut rejections).map(|()| rejections)
    }

    fn remove(&self, server: &Server, ids: &[String]) -> Result<()> {
        command(server, &json!({"delete": ids}))
    }

    fn commit(&self, server: &Server, load: FullLoad) -> Result<()> {
        if load.is_new {
            // Only what this output sent: the core may hold other documents too.
            let earlier =
                format!("+{LOAD_FIELD}:{}.* -{LOAD_FIELD}:\"{}\"", self.output, load.name);
            command(server, &json!({"delete": {"query": earlier}}))?;
        }
        command(server, &json!({"commit": {}}))
    }
}
