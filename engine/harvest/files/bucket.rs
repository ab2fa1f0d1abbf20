//! A folder on S3 that keeps files of any size. It is named by the same settings as a harvest.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{Read, Seek},
    path::Path,
};

use jiff::Timestamp;
use rusty_s3::S3Action;
use ureq::http::Method as HttpMethod;

use super::{
    download::{Download, DownloadEvent},
    folder::{Folder, join},
    s3::{S3, SIGNATURE_LIFETIME, element},
    upload::Destination,
};
use crate::{
    harvest::{Harvest, settings::reveal},
    model::{
        Located, Mistakes, names,
        yaml::{Node, Value},
    },
    net::{AttemptError, HttpRequest, HttpResponse, Monitor, NetError, RetryPolicy, Unmonitored},
};

/// A larger file goes in parts, of which one is in memory at a time.
const PART_BYTES: u64 = 16 << 20;
/// S3's limit for one file.
const MAX_PARTS: u64 = 10_000;

/// Names are relative to its folder, with `/` between their parts.
pub struct Bucket {
    s3: S3,
    directory: String,
    description: String,
    retry_policy: RetryPolicy,
}

#[derive(Clone)]
pub struct BucketFile {
    pub size: u64,
    pub modified: Option<Timestamp>,
    /// Changes whenever the content does.
    pub etag: String,
}

#[derive(Default)]
pub struct BucketListing {
    pub files: BTreeMap<String, BucketFile>,
    pub folders: Vec<String>,
}

/// Servers quote it in a header, and may escape those quotes in XML.
fn plain_etag(etag: Option<&str>) -> String {
    ["&quot;", "&#34;", "\""]
        .iter()
        .fold(etag.unwrap_or_default().into(), |etag, quote| etag.replace(quote, ""))
}

/// Takes `s3://BUCKET/FOLDER`, or the keys of the `s3` method, where `method` may be left out.
fn settings(node: &Node, site: &Path) -> Result<Harvest, Mistakes> {
    let wrong = |node: &Node| {
        let fix = "write s3://BUCKET/FOLDER, or {server: URL, bucket: NAME, directory: FOLDER}";
        Err(node.place.mistake("this must name a bucket on S3").fix(fix).into())
    };
    let node = match (node.text(), node.get("method")) {
        (Ok(address), _) if !address.trim().starts_with("s3://") => return wrong(node),
        (_, Some(method)) if !names::same(method.text()?, "s3") => return wrong(method),
        (Ok(_), _) | (_, Some(_)) => node.clone(),
        (Err(_), None) => {
            let place = || node.place.clone();
            let method = (
                Located { value: "method".into(), place: place() },
                Node::from_text("s3", place()),
            );
            let entries = node.entries()?.iter().cloned().chain([method]);
            Node { place: place(), value: Value::Map(entries.collect()) }
        }
    };
    Destination::load(&node, site).map(|destination| destination.0)
}

impl Bucket {
    pub fn check(node: &Node, site: &Path) -> Result<(), Mistakes> {
        settings(node, site).map(drop)
    }

    /// Reads the `${NAME}` variables. The first use connects.
    pub fn open(node: &Node, site: &Path) -> Result<Self, Mistakes> {
        let harvest = settings(node, site)?;
        let s3 = S3::new(&harvest)?;
        Ok(Self {
            directory: s3.absolute_path(&reveal(&harvest.settings.directory)?.unwrap_or_default()),
            s3,
            description: harvest.address(),
            retry_policy: harvest.settings.retry_policy(),
        })
    }

    /// Where a file or folder is, for messages. Never contains a secret.
    pub fn describe(&self, name: &str) -> String {
        join(&self.description, name)
    }

    fn retry<T>(
        &self,
        monitor: &mut dyn Monitor,
        mut attempt: impl FnMut() -> Result<T, AttemptError>,
    ) -> Result<T, NetError> {
        self.retry_policy.retry(&self.description, monitor, |_| attempt())
    }

    /// What is directly in a folder.
    pub fn list(&self, folder: &str, monitor: &mut dyn Monitor) -> Result<BucketListing, NetError> {
        self.retry(monitor, || {
            let mut listing = BucketListing::default();
            self.s3.each_page(&join(&self.directory, folder), |prefix, page| {
                let name = |key: &str| {
                    let name = key.strip_prefix(prefix)?.trim_end_matches('/');
                    (!name.is_empty()).then(|| name.to_owned())
                };
                listing
                    .folders
                    .extend(page.common_prefixes.iter().filter_map(|it| name(&it.prefix)));
                listing.files.extend(page.contents.iter().filter_map(|object| {
                    let file = BucketFile {
                        size: object.size.unwrap_or(0),
                        modified: object.last_modified.as_ref().and_then(|time| time.parse().ok()),
                        etag: plain_etag(object.etag.as_deref()),
                    };
                    Some((name(&object.key)?, file))
                }));
            })?;
            Ok(listing)
        })
    }

    /// A small text, if it is there.
    pub fn read(&self, name: &str, monitor: &mut dyn Monitor) -> Result<Option<Vec<u8>>, NetError> {
        let path = join(&self.directory, name);
        self.retry(monitor, || {
            let (bucket, key) = self.s3.locate(&path)?;
            let url = bucket.get_object(self.s3.credentials.as_ref(), key).sign(SIGNATURE_LIFETIME);
            let reply = self.s3.client.try_once(&HttpRequest::get(url))?;
            if reply.status.is_success() {
                return Ok(Some(reply.body));
            }
            match element(&String::from_utf8_lossy(&reply.body), "Code") {
                Some("NoSuchKey") => Ok(None),
                _ => Err(self.s3.attempt_error(&format!("fetch {path}"), &reply)),
            }
        })
    }

    /// Gives its ETag.
    pub fn write(
        &self,
        name: &str,
        content: &[u8],
        monitor: &mut dyn Monitor,
    ) -> Result<String, NetError> {
        let path = join(&self.directory, name);
        self.retry(monitor, || Ok(plain_etag(self.s3.put(&path, content)?.header("etag"))))
    }

    pub fn remove(&self, name: &str, monitor: &mut dyn Monitor) -> Result<(), NetError> {
        self.retry(monitor, || self.s3.delete(&join(&self.directory, name)))
    }

    /// `target` is replaced only by the whole file.
    pub fn download(
        &self,
        name: &str,
        size: u64,
        target: &Path,
        monitor: &mut dyn Monitor,
    ) -> Result<(), NetError> {
        let (path, folder) = (join(&self.directory, name), target.parent().unwrap_or(target));
        let part = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().make_in(folder, |path| File::create_new(path)));
        let part = part.map_err(NetError::disk(target))?;
        let mut progress = |event: DownloadEvent<'_>| {
            if let DownloadEvent::Waiting(reason, length) = event {
                monitor.waiting(reason, length);
            }
            monitor.check_stop()
        };
        let mut download = Download::at(part.path().into(), &mut progress)?;
        self.retry_policy.retry(&self.description, &mut download, |download| {
            if download.length() >= size {
                download.restart()?;
            }
            self.s3.download(&path, download)?;
            match download.length() {
                length if length == size => Ok(()),
                length => Err(AttemptError::Transient(format!(
                    "{length} bytes of {name} arrived, and it has {size}"
                ))),
            }
        })?;
        download.keep(target)
    }

    /// No reader sees a part of the file. Gives its ETag.
    pub fn upload(
        &self,
        name: &str,
        mut file: &File,
        monitor: &mut dyn Monitor,
    ) -> Result<String, NetError> {
        let unreadable = |error| NetError::Failed(format!("{name} can't be read: {error}"));
        let size = file.rewind().and_then(|()| file.metadata()).map_err(unreadable)?.len();
        let part_bytes = PART_BYTES.max(size.div_ceil(MAX_PARTS));
        let mut next_part = || {
            let mut part = Vec::new();
            file.take(part_bytes).read_to_end(&mut part).map(|_| part).map_err(unreadable)
        };
        if size <= part_bytes {
            return self.write(name, &next_part()?, monitor);
        }
        let upload = PartUpload::begin(self, join(&self.directory, name), monitor)?;
        let sent = upload.send(&mut next_part, monitor);
        if sent.is_err() {
            upload.abort();
        }
        sent
    }
}

/// S3's multipart upload.
struct PartUpload<'a> {
    bucket: &'a Bucket,
    path: String,
    id: String,
}

impl<'a> PartUpload<'a> {
    fn begin(
        bucket: &'a Bucket,
        path: String,
        monitor: &mut dyn Monitor,
    ) -> Result<Self, NetError> {
        let (s3, action) = (&bucket.s3, format!("write {path}"));
        let id = bucket.retry(monitor, || {
            let (place, key) = s3.locate(&path)?;
            let begin = place.create_multipart_upload(s3.credentials.as_ref(), key);
            let call = HttpRequest::new(HttpMethod::POST, begin.sign(SIGNATURE_LIFETIME));
            required(s3, &action, &s3.call(&action, &call)?, "UploadId")
        })?;
        Ok(Self { bucket, path, id })
    }

    fn send(
        &self,
        next_part: &mut dyn FnMut() -> Result<Vec<u8>, NetError>,
        monitor: &mut dyn Monitor,
    ) -> Result<String, NetError> {
        let (s3, action) = (&self.bucket.s3, format!("write {}", self.path));
        let (credentials, mut etags) = (s3.credentials.as_ref(), Vec::new());
        for number in 1..=u16::MAX {
            let part = next_part()?;
            if part.is_empty() {
                break;
            }
            monitor.check_stop()?;
            etags.push(self.bucket.retry(monitor, || {
                let (place, key) = s3.locate(&self.path)?;
                let url =
                    place.upload_part(credentials, key, number, &self.id).sign(SIGNATURE_LIFETIME);
                let call = HttpRequest { body: &part, ..HttpRequest::new(HttpMethod::PUT, url) };
                Ok(s3.call(&action, &call)?.header("etag").unwrap_or_default().to_owned())
            })?);
        }
        self.bucket.retry(monitor, || {
            let (place, key) = s3.locate(&self.path)?;
            let etags = etags.iter().map(String::as_str);
            let end = place.complete_multipart_upload(credentials, key, &self.id, etags);
            let (url, body) = (end.sign(SIGNATURE_LIFETIME), end.body());
            let call = HttpRequest::post(url, "application/xml", body.as_bytes());
            let etag = required(s3, &action, &s3.call(&action, &call)?, "ETag")?;
            Ok(plain_etag(Some(&etag)))
        })
    }

    /// If this fails too, the parts only take up room.
    fn abort(&self) {
        let s3 = &self.bucket.s3;
        let once = RetryPolicy { retries: 0, ..self.bucket.retry_policy };
        let _ = once.retry(&self.bucket.description, &mut Unmonitored, |_| {
            let (place, key) = s3.locate(&self.path)?;
            let abort = place.abort_multipart_upload(s3.credentials.as_ref(), key, &self.id);
            s3.client
                .try_once(&HttpRequest::new(HttpMethod::DELETE, abort.sign(SIGNATURE_LIFETIME)))
        });
    }
}

/// An element of the reply, which can be an error though its status is 200.
fn required(
    s3: &S3,
    action: &str,
    reply: &HttpResponse,
    name: &str,
) -> Result<String, AttemptError> {
    let body = String::from_utf8_lossy(&reply.body);
    element(&body, name).map(str::to_owned).ok_or_else(|| s3.attempt_error(action, reply))
}
