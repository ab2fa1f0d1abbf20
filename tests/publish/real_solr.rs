//! Starts the Solr that `.ci/setup.d/publish.sh` installs.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    path::Path,
    process::Command,
};

use serde_json::Value;

use super::{
    history::by_id,
    servers::{Running, call, eventually, free_port},
};

const INSTALLED: &str = "/opt/bibpipe-solr";

/// Takes any field as text, and `*_str` fields as VuFind's schema does.
const ANY_FIELDS: &str = r#"<schema name="any" version="1.6">
  <fieldType name="string" class="solr.StrField"/>
  <fieldType name="stored" class="solr.StrField" indexed="false" multiValued="true"/>
  <field name="id" type="string"/>
  <dynamicField name="*_str" type="string"/>
  <dynamicField name="*" type="stored"/>
  <uniqueKey>id</uniqueKey>
</schema>"#;

const CONFIG: &str = r#"<config>
  <luceneMatchVersion>9.0</luceneMatchVersion>
  <schemaFactory class="ClassicIndexSchemaFactory"/>
  <requestHandler name="/select" class="solr.SearchHandler"/>
</config>"#;

/// Listens on loopback, and ends with the test.
pub struct Solr {
    _running: Running,
    folder: tempfile::TempDir,
    url: String,
}

#[derive(Clone)]
pub struct Core {
    pub url: String,
}

impl Solr {
    pub fn start() -> Self {
        let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
        let (home, log) = (folder.path().display(), folder.path().join("output"));
        let server = Path::new(INSTALLED).join("libexec/apache-solr/server");
        fs::write(folder.path().join("solr.xml"), "<solr/>").unwrap();
        let mut command = Command::new(format!("{INSTALLED}/lib/jvm/bin/java"));
        command
            .args(["-Xmx400m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
            .args(["-Dsolr.jetty.host=127.0.0.1".into(), format!("-Djetty.port={port}")])
            .args([format!("-Dsolr.solr.home={home}"), format!("-Dsolr.log.dir={home}/logs")])
            .arg(format!("-Dsolr.install.dir={INSTALLED}/libexec/apache-solr"))
            .args(["-jar", "start.jar", "--module=http"])
            .current_dir(server)
            .stdout(File::create(&log).unwrap())
            .stderr(File::options().append(true).open(&log).unwrap());
        let (mut running, url) =
            (Running(command.spawn().unwrap()), format!("http://127.0.0.1:{port}/solr"));
        eventually("Solr", || {
            assert!(running.0.try_wait().unwrap().is_none(), "{:?}", fs::read_to_string(&log));
            call("GET", &format!("{url}/admin/cores"), "").is_some_and(|(status, _)| status == 200)
        });
        Self { _running: running, folder, url }
    }

    pub fn core(&self, name: &str) -> Core {
        self.core_with_schema(name, ANY_FIELDS)
    }

    pub fn core_with_schema(&self, name: &str, schema: &str) -> Core {
        let conf = self.folder.path().join(name).join("conf");
        fs::create_dir_all(&conf).unwrap();
        fs::write(conf.join("solrconfig.xml"), CONFIG).unwrap();
        fs::write(conf.join("schema.xml"), schema).unwrap();
        ask("GET", &format!("{}/admin/cores?action=CREATE&name={name}", self.url), "");
        Core { url: format!("{}/{name}", self.url) }
    }
}

#[track_caller]
fn ask(method: &str, url: &str, body: &str) -> Value {
    let (status, reply) = call(method, url, body).unwrap();
    assert_eq!(status, 200, "{reply}");
    serde_json::from_str(&reply).unwrap()
}

impl Core {
    /// Sends documents or commands, and commits them.
    pub fn update(&self, body: &Value) {
        ask("POST", &format!("{}/update?commit=true", self.url), &body.to_string());
    }

    pub fn documents(&self) -> BTreeMap<String, Value> {
        let reply = ask("GET", &format!("{}/select?q=*:*&rows=100000", self.url), "");
        by_id(reply["response"]["docs"].as_array().unwrap().clone())
    }
}
