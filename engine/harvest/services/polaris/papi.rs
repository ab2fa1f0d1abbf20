//! Logs in to the Polaris API, and makes its signed calls.

use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;
use ring::hmac;
use serde_json::{Value, json};
use url::Url;

use super::PolarisSettings;
use crate::{
    harvest::{
        config::Harvest, delivery::HarvestError, services::paged::WarningSink, settings::reveal,
    },
    model::Mistake,
    net::{AttemptError, HttpClient, HttpRequest, HttpResponse, base_url, encode, with_query},
};

/// The version, language, application and organization that Polaris documents.
const DEFAULT_PATH: &str = "/PAPIService/REST/protected/v1/1033/100/1";

#[derive(Clone)]
pub struct Papi {
    client: HttpClient,
    base: Url,
    pub name: String,
    access_id: String,
    access_key: String,
    staff_login: String,
    session: Option<Session>,
}

#[derive(Clone)]
struct Session {
    token: String,
    secret: String,
    /// The server's time at the login.
    began: Timestamp,
}

/// PAPI requires SHA-1.
fn signature(key: &str, method: &str, url: &str, date: &str, secret: &str) -> String {
    let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, key.as_bytes());
    BASE64_STANDARD.encode(hmac::sign(&key, [method, url, date, secret].concat().as_bytes()))
}

impl Papi {
    pub(super) fn new(harvest: &Harvest, own: &PolarisSettings) -> Result<Self, Mistake> {
        let mut base = base_url(harvest.settings.server()?)?;
        let path = base.path().trim_end_matches('/').to_owned();
        let is_start =
            DEFAULT_PATH.to_lowercase().starts_with(&format!("{}/", path.to_lowercase()));
        base.set_path(if is_start { DEFAULT_PATH } else { &path });
        let (account, password) = harvest.login()?.unwrap_or_default();
        let (domain, username) = account.split_once('\\').unwrap_or(("", &account));
        let domain = reveal(&own.domain)?.unwrap_or_else(|| domain.into());
        let access_key = reveal(&own.access_key)?.unwrap_or_default();
        let mut client = harvest.http_client(None)?;
        client.secrets.add(&password);
        client.secrets.add(&access_key);
        let staff_login = json!({"Domain": domain, "Username": username, "Password": password});
        Ok(Self {
            client,
            base,
            name: harvest.server(),
            access_id: reveal(&own.access_id)?.unwrap_or_default(),
            access_key,
            staff_login: staff_login.to_string(),
            session: None,
        })
    }

    /// By the server's clock. `None` while there is no session.
    pub fn logged_in_at(&self) -> Option<Timestamp> {
        self.session.as_ref().map(|session| session.began)
    }

    fn url(&self, below: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{below}", self.base.path()));
        url
    }

    fn send(&self, call: HttpRequest, secret: &str) -> Result<HttpResponse, AttemptError> {
        let date = Timestamp::now().strftime("%a, %d %b %Y %H:%M:%S GMT").to_string();
        let (method, url) = (call.method.as_str(), call.url.as_str());
        let signature = signature(&self.access_key, method, url, &date, secret);
        let call = call
            .header("accept", "application/json")
            .header("polarisdate", date)
            .header("authorization", format!("PWS {}:{signature}", self.access_id));
        self.client.try_once(&call)
    }

    /// Only a negative code is an error: success gives 0, or the number of rows.
    fn read(&self, response: &HttpResponse, action: &str) -> Result<Value, AttemptError> {
        if response.status == 401 {
            return Err(AttemptError::permanent(
                "Polaris refused the call's signature (HTTP 401); \
                 check `access_id`, `access_key`, `server` and this machine's clock",
            ));
        } else if !response.status.is_success() {
            return Err(self.client.error_for(response));
        }
        // The response is not quoted, as part of a token may be in it.
        let json: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        match json["PAPIErrorCode"].as_i64() {
            Some(0..) => Ok(json),
            Some(code) => {
                let quoted = self.client.secrets.quote(json["ErrorMessage"].as_str().unwrap_or(""));
                Err(AttemptError::permanent(format!(
                    "Polaris refused {action} (error {code}: {quoted})"
                )))
            }
            None => Err(AttemptError::Transient(format!(
                "the response to {action} is cut off, or not from the Polaris API"
            ))),
        }
    }

    fn log_in(&mut self) -> Result<Session, AttemptError> {
        let url = self.url("authenticator/staff");
        let response =
            self.send(HttpRequest::post(url, "application/json", self.staff_login.as_bytes()), "")?;
        let json = self.read(&response, "the login with `domain`, `username` and `password`")?;
        let (Some(token), Some(secret)) =
            (json["AccessToken"].as_str(), json["AccessSecret"].as_str())
        else {
            return Err(AttemptError::permanent(
                "Polaris gave no token; check `username` and `password`",
            ));
        };
        self.client.secrets.add(token);
        self.client.secrets.add(secret);
        let began = response.date().unwrap_or_else(Timestamp::now);
        Ok(self
            .session
            .insert(Session { token: token.into(), secret: secret.into(), began })
            .clone())
    }

    /// A session that has expired is renewed once.
    fn get(&mut self, call: &str, arguments: &[(&str, &str)]) -> Result<Value, AttemptError> {
        let is_fresh = self.session.is_none();
        let session = self.session.clone().map_or_else(|| self.log_in(), Ok)?;
        let url = self.url(&format!("{}/synch/{call}", encode(&session.token)));
        // With plain colons and commas the address is the same, and so is its signature, decoded or not.
        let mut url = with_query(&url, arguments);
        let query = url.query().map(|query| query.replace("%3A", ":").replace("%2C", ","));
        url.set_query(query.as_deref());
        let response = self.send(HttpRequest::get(url), &session.secret)?;
        if response.status == 401 && !is_fresh {
            self.session = None;
            return self.get(call, arguments);
        }
        self.read(&response, &format!("the call {call}"))
    }

    pub fn request(
        &mut self,
        call: &str,
        arguments: &[(&str, &str)],
        sink: &mut dyn WarningSink,
    ) -> Result<Value, HarvestError> {
        let (retry_policy, name) = (self.client.retry_policy, self.name.clone());
        Ok(retry_policy.retry(&name, sink, |_| self.get(call, arguments))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_are_signed_as_papi_describes() {
        let sign = |method, below: &str, secret| {
            let url = format!("https://polaris.example.org{DEFAULT_PATH}/{below}");
            signature("example-key", method, &url, "Tue, 14 Jan 2025 10:00:00 GMT", secret)
        };
        assert_eq!(sign("POST", "authenticator/staff", ""), "mHuH73mJqjiv9+ebN/sFqvO7w1o=");
        let paged = "TOK/synch/bibs/MARCXML/paged?lastid=0&nrecs=100";
        assert_eq!(sign("GET", paged, "SEC"), "MEgQR5af2QQtJ8fUCpULSyNN9Jc=");
    }
}
