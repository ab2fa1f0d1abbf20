//! The `s3` method. Its paths start with the bucket.

use std::{borrow::Cow, time::Duration};

use jiff::Timestamp;
use rusty_s3::{
    Bucket, Credentials, S3Action, UrlStyle,
    actions::{ListObjectsV2, ListObjectsV2Response},
};
use schemars::JsonSchema;
use serde::Deserialize;
use ureq::http::{Method, StatusCode};
use url::Url;

use super::{
    aws::AwsSettings,
    download::Download,
    folder::{DirEntry, EntryKind, FileInfo, Folder, WritableFolder, join},
    harvester::FileHarvester,
};
use crate::{
    harvest::{
        config::Harvest,
        method::{CONNECTION_KEYS, FOLDER_KEYS, HTTP_KEYS, MethodSpec, SELECTION_KEYS},
        settings::reveal,
    },
    model::{Mistake, Secret},
    net::{AttemptError, HttpClient, HttpRequest, HttpResponse, base_url, encode},
};

/// How long a signed URL is valid. It only needs to allow for a wrong clock.
pub(super) const SIGNATURE_LIFETIME: Duration = Duration::from_hours(1);

pub const METHOD: MethodSpec = MethodSpec {
    shared_keys: &[&["server"], CONNECTION_KEYS, HTTP_KEYS, SELECTION_KEYS, FOLDER_KEYS],
    own_keys: S3Settings::json_schema,
    required_keys: &[&["bucket", "directory", "server"]],
    check: |harvest| {
        harvest.own_settings::<S3Settings>()?;
        Ok(harvest.check_server(base_url)?)
    },
    open: |harvest| {
        Ok(Box::new(FileHarvester::new(harvest, S3::new(harvest)?, Duration::from_secs(1))?))
    },
};

#[derive(Deserialize, JsonSchema)]
struct S3Settings {
    /// The S3 bucket. By default, the first part of `directory`.
    bucket: Option<Secret>,
    /// The S3 region. By default `AWS_REGION`, the profile's, or `us-east-1`.
    region: Option<Secret>,
    /// The profile in `~/.aws` that has the access key. By default `AWS_PROFILE`, or `default`.
    profile: Option<Secret>,
}

pub struct S3 {
    pub(super) client: HttpClient,
    endpoint: Url,
    is_amazon: bool,
    region: String,
    /// The bucket, if `bucket` or the server's path names it.
    top: String,
    pub(super) credentials: Option<Credentials>,
}

/// The text of an element of S3's small XML replies.
pub(super) fn element<'a>(reply: &'a str, name: &str) -> Option<&'a str> {
    Some(reply.split_once(&format!("<{name}>"))?.1.split_once('<')?.0)
}

impl S3 {
    pub fn new(harvest: &Harvest) -> Result<Self, Mistake> {
        let (settings, own) = (&harvest.settings, harvest.own_settings::<S3Settings>()?);
        let aws =
            AwsSettings::read(reveal(&own.profile)?).map_err(|it| it.at(&harvest.written.place))?;
        let region = reveal(&own.region)?.or(aws.region());
        let region = region.unwrap_or_else(|| "us-east-1".into());
        let mut endpoint = match (&settings.server, aws.endpoint()) {
            (Some(server), _) => base_url(server)?,
            (None, Some(url)) => url.parse().ok().filter(Url::has_host).ok_or_else(|| {
                Mistake::new(
                    "AWS_ENDPOINT_URL, or the profile's `endpoint_url`, is not a web address",
                )
            })?,
            (None, None) => {
                format!("https://s3.{}.amazonaws.com", encode(&region)).parse().map_err(|_| {
                    harvest.written.place.mistake("`region` is not a region").fix("try us-east-1")
                })?
            }
        };
        let bucket = reveal(&own.bucket)?.unwrap_or_default();
        let top = join(endpoint.path().trim_matches('/'), bucket.trim_start_matches("s3://"));
        endpoint.set_path("/");
        let login = harvest.login()?.map(|(key, secret)| Credentials::new(key, secret));
        let credentials = match login {
            None => aws.credentials().map_err(|it| it.at(&harvest.written.place))?,
            login => login,
        };
        let mut client = harvest.http_client(None)?;
        if let Some(it) = &credentials {
            [it.key(), it.secret()]
                .into_iter()
                .chain(it.token())
                .for_each(|it| client.secrets.add(it));
        }
        Ok(Self {
            client,
            endpoint,
            is_amazon: settings.server.is_none() && aws.endpoint().is_none(),
            region,
            top,
            credentials,
        })
    }

    pub(super) fn locate<'a>(&self, path: &'a str) -> Result<(Bucket, &'a str), AttemptError> {
        let (name, key) = path.split_once('/').unwrap_or((path, ""));
        if name.is_empty() {
            return Err(AttemptError::permanent("no bucket is named; add `bucket`"));
        }
        // Amazon's certificate doesn't cover a host made of a bucket with full stops in its name.
        let is_host = self.is_amazon && !name.contains('.');
        let style = if is_host { UrlStyle::VirtualHost } else { UrlStyle::Path };
        let bucket =
            Bucket::new(self.endpoint.clone(), style, name.to_owned(), self.region.clone());
        Ok((
            bucket
                .map_err(|_| AttemptError::permanent(format!("{name:?} is not a bucket's name")))?,
            key,
        ))
    }

    pub(super) fn attempt_error(&self, action: &str, reply: &HttpResponse) -> AttemptError {
        let body = String::from_utf8_lossy(&reply.body);
        let Some(code) = element(&body, "Code").filter(|_| !reply.is_transient_error()) else {
            return self.client.error_for(reply);
        };
        let region = reply.header("x-amz-bucket-region").or_else(|| element(&body, "Region"));
        let advice: Cow<str> = match (code, region.filter(|region| *region != self.region)) {
            (_, Some(region)) => format!("set `region: {region}`").into(),
            ("NoSuchBucket", _) => "there is no such bucket".into(),
            ("InvalidAccessKeyId", _) => "check `username`, the access key".into(),
            ("SignatureDoesNotMatch", _) => "check `password`, the secret key".into(),
            ("AccessDenied", _) => "check `username` and `password`, and their rights".into(),
            _ => element(&body, "Message").unwrap_or_default().into(),
        };
        let quoted = self.client.secrets.quote(format!("{code}; {advice}"));
        let cause = format!("could not {action}: {quoted}");
        // A copy can fail after its response has begun with 200.
        if reply.status.is_success() {
            AttemptError::Transient(cause)
        } else {
            AttemptError::permanent(cause)
        }
    }

    pub(super) fn call(
        &self,
        action: &str,
        call: &HttpRequest,
    ) -> Result<HttpResponse, AttemptError> {
        let reply = self.client.try_once(call)?;
        if reply.status.is_success() { Ok(reply) } else { Err(self.attempt_error(action, &reply)) }
    }

    fn page(
        &self,
        path: &str,
        listing: &ListObjectsV2,
    ) -> Result<ListObjectsV2Response, AttemptError> {
        let action = format!("list the directory {path}");
        let reply = self.call(&action, &HttpRequest::get(listing.sign(SIGNATURE_LIFETIME)))?;
        // The parser would accept a truncated listing.
        let text = String::from_utf8_lossy(&reply.body);
        let is_whole = text.contains("</ListBucketResult>");
        ListObjectsV2::parse_response(&text).ok().filter(|_| is_whole).ok_or_else(|| {
            let quoted = self.client.secrets.quote(&reply.body);
            AttemptError::Transient(format!(
                "the response is not a complete S3 listing: \"{quoted}\""
            ))
        })
    }

    /// Lists one folder. `visit` gets the prefix that all its keys have.
    pub(super) fn each_page(
        &self,
        path: &str,
        mut visit: impl FnMut(&str, &ListObjectsV2Response),
    ) -> Result<(), AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let prefix = if key.is_empty() { String::new() } else { format!("{key}/") };
        let mut listing = bucket.list_objects_v2(self.credentials.as_ref());
        listing.with_prefix(prefix.clone());
        listing.with_delimiter("/");
        let mut tokens = std::collections::HashSet::new();
        loop {
            let page = self.page(path, &listing)?;
            visit(&prefix, &page);
            let Some(token) = page.next_continuation_token else { return Ok(()) };
            if !tokens.insert(token.clone()) {
                return Err(AttemptError::permanent(format!(
                    "the listing of {path} never ends: the server repeats a page"
                )));
            }
            listing.with_continuation_token(token);
        }
    }

    pub(super) fn download(&self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let mut call = HttpRequest::get(
            bucket.get_object(self.credentials.as_ref(), key).sign(SIGNATURE_LIFETIME),
        );
        if download.length() > 0 {
            call = call.header("range", format!("bytes={}-", download.length()));
        }
        let response = self.client.stream(&call)?;
        match response.status() {
            StatusCode::PARTIAL_CONTENT => {}
            StatusCode::OK => download.restart()?,
            _ => {
                return Err(
                    self.attempt_error(&format!("fetch {path}"), &HttpResponse::read(response)?)
                );
            }
        }
        download.append(&mut response.into_body().into_reader())
    }

    pub(super) fn put(&self, path: &str, content: &[u8]) -> Result<HttpResponse, AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let url = bucket.put_object(self.credentials.as_ref(), key).sign(SIGNATURE_LIFETIME);
        let call = HttpRequest { body: content, ..HttpRequest::new(Method::PUT, url) };
        self.call(&format!("write {path}"), &call)
    }

    pub(super) fn delete(&self, path: &str) -> Result<(), AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let url = bucket.delete_object(self.credentials.as_ref(), key).sign(SIGNATURE_LIFETIME);
        self.call(&format!("delete {path}"), &HttpRequest::new(Method::DELETE, url)).map(drop)
    }
}

fn info(size: Option<u64>, modified: Option<&str>) -> FileInfo {
    FileInfo::exact(size, modified.and_then(|time| time.parse::<Timestamp>().ok()))
}

impl Folder for S3 {
    fn absolute_path(&self, path: &str) -> String {
        match path.strip_prefix("s3://") {
            Some(path) => path.trim_matches('/').into(),
            None => join(self.top.trim_matches('/'), path.trim_matches('/')),
        }
    }

    fn list(
        &mut self,
        path: &str,
        _: &dyn Fn(&str) -> bool,
    ) -> Result<Vec<DirEntry>, AttemptError> {
        let mut listed = Vec::new();
        self.each_page(path, |prefix, page| {
            let folders = page.common_prefixes.iter().map(|it| (&it.prefix, EntryKind::Folder));
            let files = page.contents.iter().map(|object| {
                (&object.key, EntryKind::File(info(object.size, object.last_modified.as_deref())))
            });
            listed.extend(folders.chain(files).filter_map(|(key, item)| {
                Some(DirEntry {
                    name: key.strip_prefix(prefix)?.trim_end_matches('/').into(),
                    item,
                })
            }));
        })?;
        Ok(listed)
    }

    /// By a listing, since HEAD gives a rounder time, and no reason for a refusal.
    fn stat(&mut self, path: &str) -> Result<Option<FileInfo>, AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let mut listing = bucket.list_objects_v2(self.credentials.as_ref());
        listing.with_prefix(key);
        listing.with_max_keys(1);
        let found = self.page(path, &listing)?.contents.into_iter().find(|it| it.key == key);
        Ok(found.map(|object| info(object.size, object.last_modified.as_deref())))
    }

    fn read(&mut self, path: &str, download: &mut Download) -> Result<(), AttemptError> {
        self.download(path, download)
    }

    fn remove(&mut self, path: &str) -> Result<(), AttemptError> {
        self.delete(path)
    }

    fn rename(&mut self, from: &str, to: &str) -> Result<(), AttemptError> {
        const SOURCE: &str = "x-amz-copy-source";
        let (bucket, key) = self.locate(to)?;
        let source = format!("/{}", encode(from).replace("%2F", "/"));
        let mut copy = bucket.put_object(self.credentials.as_ref(), key);
        copy.headers_mut().insert(SOURCE, source.clone());
        let action = format!("move {from} to {to}");
        let call =
            HttpRequest::new(Method::PUT, copy.sign(SIGNATURE_LIFETIME)).header(SOURCE, source);
        let reply = self.call(&action, &call)?;
        if memchr::memmem::find(&reply.body, b"</CopyObjectResult>").is_none() {
            return Err(self.attempt_error(&action, &reply));
        }
        self.remove(from)
    }
}

impl WritableFolder for S3 {
    fn write(&mut self, path: &str, content: &[u8]) -> Result<(), AttemptError> {
        self.put(path, content).map(drop)
    }

    fn content(&mut self, path: &str) -> Result<Vec<u8>, AttemptError> {
        let (bucket, key) = self.locate(path)?;
        let url = bucket.get_object(self.credentials.as_ref(), key).sign(SIGNATURE_LIFETIME);
        Ok(self.call(&format!("fetch {path}"), &HttpRequest::get(url))?.body)
    }
}
