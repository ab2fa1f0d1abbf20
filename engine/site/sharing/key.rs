//! Encrypts the shared files, which may hold passwords.
//!
//! They are in the catalog and their key is in the bucket, so neither reveals them alone. The key
//! also tells the site's own bucket from any other.

use anyhow::{Context, Result, anyhow};
use base64::{Engine, prelude::BASE64_STANDARD};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};

use crate::{
    harvest::Bucket,
    model::{Mistake, digest},
    net::Unmonitored,
    store::{Setting, Store},
};

const FILE: &str = "site-key";

pub struct Key {
    cipher: LessSafeKey,
    digest: String,
}

impl Key {
    /// The digest of the key that the catalog's files are encrypted with.
    pub fn agreed(store: &mut Store) -> Result<Option<String>> {
        Ok(store.setting(Setting::SharingKey)?.filter(|digest| !digest.is_empty()))
    }

    pub fn set_agreed(key: Option<&Self>, store: &mut Store) -> Result<()> {
        store.set_setting(Setting::SharingKey, key.map_or("", |key| &key.digest))
    }

    pub fn is_agreed(&self, store: &mut Store) -> Result<bool> {
        Ok(Self::agreed(store)?.as_ref() == Some(&self.digest))
    }

    /// Fails unless the bucket has the agreed key.
    pub fn read(bucket: &Bucket, store: &mut Store) -> Result<Self> {
        match Self::find(bucket)? {
            Some(key) if key.is_agreed(store)? => Ok(key),
            _ => Err(Mistake::new(format!(
                "{} is missing, or is another site's",
                bucket.describe(FILE)
            ))
            .fix("correct `run_files`; if the site's bucket is lost, run `bibpipe share --force`")
            .into()),
        }
    }

    pub fn find_or_make(bucket: &Bucket) -> Result<Self> {
        if let Some(key) = Self::find(bucket)? {
            return Ok(key);
        }
        let text = BASE64_STANDARD.encode(random::<32>()?);
        bucket
            .write(FILE, text.as_bytes(), &mut Unmonitored)
            .context("`run_files` can't be written")?;
        Self::from_text(&text).context("a key can't be made")
    }

    fn find(bucket: &Bucket) -> Result<Option<Self>> {
        let text = bucket.read(FILE, &mut Unmonitored).context("`run_files` can't be read")?;
        Ok(text.and_then(|text| Self::from_text(String::from_utf8_lossy(&text).trim())))
    }

    fn from_text(text: &str) -> Option<Self> {
        let key = UnboundKey::new(&CHACHA20_POLY1305, &BASE64_STANDARD.decode(text).ok()?).ok()?;
        Some(Self { cipher: LessSafeKey::new(key), digest: digest(text) })
    }

    /// The result opens only under the same name.
    pub fn encrypt(&self, name: &str, mut content: Vec<u8>) -> Result<Vec<u8>> {
        let nonce = random::<NONCE_LEN>()?;
        self.cipher
            .seal_in_place_append_tag(
                Nonce::assume_unique_for_key(nonce),
                Aad::from(name),
                &mut content,
            )
            .map_err(|_| anyhow!("{name} is too large to share"))?;
        content.extend(nonce);
        Ok(content)
    }

    pub fn decrypt(&self, name: &str, mut encrypted: Vec<u8>) -> Result<Vec<u8>> {
        let opened = encrypted.split_last_chunk_mut::<NONCE_LEN>().and_then(|(content, nonce)| {
            let nonce = Nonce::assume_unique_for_key(*nonce);
            self.cipher.open_in_place(nonce, Aad::from(name), content).ok().map(|plain| plain.len())
        });
        encrypted
            .truncate(opened.with_context(|| format!("the shared copy of {name} is damaged"))?);
        Ok(encrypted)
    }
}

fn random<const LENGTH: usize>() -> Result<[u8; LENGTH]> {
    let mut bytes = [0; LENGTH];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("{error}"))?;
    Ok(bytes)
}
