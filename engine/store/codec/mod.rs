//! How stored values are compressed. A packed value's first byte names its codec.

mod patch;
#[cfg(test)]
mod tests;

use std::{cell::RefCell, sync::Arc};

use anyhow::{Context, Result, anyhow, bail};
use diesel::prelude::*;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use zstd::{
    dict::{DecoderDictionary, EncoderDictionary},
    zstd_safe::{self, CCtx, DCtx},
};

use super::{Counter, Store, schema::dictionaries};
use crate::{formats, model::SourceCode, record::Pnx};

/// A zstd frame follows.
const ZSTD: u8 = 1;
/// The id of a dictionary follows, in four bytes with the lowest first, and then a zstd frame.
const ZSTD_WITH_DICTIONARY: u8 = 2;

/// The codec's upper four bits say how the value was shortened before it was compressed.
#[derive(Clone, Copy, strum::FromRepr)]
#[repr(u8)]
enum Form {
    Whole = 0x00,
    Marc = 0x10,
    Pnx = 0x20,
}

const LEVEL: i32 = 1;
const DICTIONARY_BYTES: usize = 48 * 1024;
const MAX_SAMPLE_BYTES: usize = 512 * 1024;
const MAX_BYTES_OF_A_SAMPLE: usize = 64 << 10;
/// Guards against a damaged frame; no record comes near it.
const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const DAMAGED: &str = "a stored value is damaged";
const UNKNOWN_CODEC: &str = "a stored value has an unknown codec";

thread_local! {
    static COMPRESSOR: RefCell<(CCtx<'static>, Vec<u8>, Vec<u8>)> = RefCell::default();
    static DECOMPRESSOR: RefCell<DCtx<'static>> = RefCell::default();
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Packed(#[serde(with = "serde_bytes")] pub(super) Vec<u8>);

/// The kinds of value that each get a dictionary for each source.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Packing {
    Source,
    Pnx,
}

impl Packing {
    /// Of the dictionary that is in use. Those of the first release fit no short form.
    fn dictionary_name(self, source: &SourceCode) -> String {
        format!("{source} short {self}")
    }
}

pub struct Packer {
    dictionary: Option<(u32, EncoderDictionary<'static>)>,
}

/// Holds the dictionaries that the catalog had when it was asked for. Cheap to clone.
#[derive(Clone, Default)]
pub struct Unpacker {
    dictionaries: HashMap<u32, Arc<DecoderDictionary<'static>>>,
}

fn zstd_error(code: usize) -> anyhow::Error {
    anyhow!("a stored value can't be packed or unpacked: {}", zstd_safe::get_error_name(code))
}

/// Writes a source record's short form, or else all of it.
fn shorten(bytes: &[u8], out: &mut Vec<u8>) -> Form {
    if formats::shorten_marc(bytes, out).is_some() {
        return Form::Marc;
    }
    bytes.clone_into(out);
    Form::Whole
}

impl Packer {
    pub fn has_dictionary(&self) -> bool {
        self.dictionary.is_some()
    }

    pub fn pack(&self, bytes: &[u8]) -> Result<Packed> {
        self.compress(|short| shorten(bytes, short))
    }

    pub fn pack_pnx(&self, pnx: &Pnx) -> Result<Packed> {
        self.compress(|short| {
            pnx.shorten(short);
            Form::Pnx
        })
    }

    fn compress(&self, write: impl FnOnce(&mut Vec<u8>) -> Form) -> Result<Packed> {
        COMPRESSOR.with_borrow_mut(|(context, frame, bytes)| {
            bytes.clear();
            let form = write(bytes);
            frame.clear();
            frame.reserve(zstd_safe::compress_bound(bytes.len()));
            let packed = match &self.dictionary {
                Some((id, dictionary)) => {
                    context
                        .compress_using_cdict(frame, bytes, dictionary.as_cdict())
                        .map_err(zstd_error)?;
                    [&[form as u8 | ZSTD_WITH_DICTIONARY], &id.to_le_bytes()[..], frame].concat()
                }
                None => {
                    context.compress(frame, bytes, LEVEL).map_err(zstd_error)?;
                    [&[form as u8 | ZSTD], &frame[..]].concat()
                }
            };
            Ok(Packed(packed))
        })
    }

    /// A record's source and its PNX as they are compressed, to learn from.
    pub fn samples(source: &[u8], pnx: &Pnx) -> [Vec<u8>; 2] {
        let mut samples = [Vec::new(), Vec::new()];
        shorten(source, &mut samples[0]);
        pnx.shorten(&mut samples[1]);
        samples.map(|sample| sample[..sample.len().min(MAX_BYTES_OF_A_SAMPLE)].to_vec())
    }

    /// A dictionary for values like these, unless they are too few or too small to learn from.
    pub fn train<'a>(samples: impl Iterator<Item = &'a [u8]>) -> Option<Vec<u8>> {
        let mut room = MAX_SAMPLE_BYTES;
        let fits =
            |sample: &&[u8]| room.checked_sub(sample.len()).map(|left| room = left).is_some();
        let samples = Vec::from_iter(samples.filter(fits));
        let size = DICTIONARY_BYTES.min((MAX_SAMPLE_BYTES - room) / 8);
        zstd::dict::from_samples(&samples, size).ok()
    }
}

impl Unpacker {
    pub fn unpack(&self, packed: &Packed) -> Result<Vec<u8>> {
        match self.decompress(&packed.0)? {
            (Form::Whole, bytes) => Some(bytes),
            (Form::Marc, short) => formats::restore_marc(&short),
            (Form::Pnx, _) => None,
        }
        .context(DAMAGED)
    }

    pub fn unpack_pnx(&self, packed: &Packed) -> Result<Pnx> {
        let (patch, base) = patch::split(packed)?;
        let pnx = match self.decompress(base)? {
            (Form::Whole, text) => String::from_utf8(text).ok().map(Pnx::from_stored),
            (Form::Pnx, short) => Pnx::from_short(&short, MAX_UNPACKED_BYTES as usize),
            (Form::Marc, _) => None,
        };
        let mut pnx = pnx.context(DAMAGED)?;
        patch.into_iter().for_each(|(name, values)| pnx.set(name, values));
        Ok(pnx)
    }

    fn decompress(&self, packed: &[u8]) -> Result<(Form, Vec<u8>)> {
        let (codec, rest) = packed.split_first().context(DAMAGED)?;
        let form = Form::from_repr(codec & 0xF0).context(UNKNOWN_CODEC)?;
        let (dictionary, frame) = match (codec & 0x0F, rest) {
            (ZSTD, frame) => (None, frame),
            (ZSTD_WITH_DICTIONARY, [a, b, c, d, frame @ ..]) => {
                let dictionary = self.dictionaries.get(&u32::from_le_bytes([*a, *b, *c, *d]));
                (Some(dictionary.context("a stored value's dictionary is missing")?), frame)
            }
            _ => bail!(UNKNOWN_CODEC),
        };
        let size = zstd_safe::get_frame_content_size(frame).ok().flatten();
        let size = size.filter(|size| *size <= MAX_UNPACKED_BYTES).context(DAMAGED)?;
        let mut bytes = Vec::with_capacity(usize::try_from(size)?);
        DECOMPRESSOR
            .with_borrow_mut(|context| match dictionary {
                Some(dictionary) => {
                    context.decompress_using_ddict(&mut bytes, frame, dictionary.as_ddict())
                }
                None => context.decompress(&mut bytes, frame),
            })
            .map_err(zstd_error)?;
        Ok((form, bytes))
    }
}

impl Store {
    pub fn packer(&mut self, source: &SourceCode, packing: Packing) -> Result<Packer> {
        let name = packing.dictionary_name(source);
        let query = dictionaries::table.filter(dictionaries::name.eq(&name));
        let query = query.select((dictionaries::id, dictionaries::bytes));
        let dictionary = match db!(self, conn => query.first::<(i64, Vec<u8>)>(conn)).optional()? {
            Some((id, bytes)) => Some((u32::try_from(id)?, EncoderDictionary::copy(&bytes, LEVEL))),
            None => None,
        };
        Ok(Packer { dictionary })
    }

    /// It takes the place of any other. None is ever changed or removed, so whatever was packed stays readable.
    pub fn add_dictionary(
        &mut self,
        source: &SourceCode,
        packing: Packing,
        bytes: &[u8],
    ) -> Result<()> {
        self.write(|store| {
            let (id, name) = (store.take_numbers(Counter::Dictionary, 1)?, packing.dictionary_name(source));
            let old = diesel::update(dictionaries::table.filter(dictionaries::name.eq(&name)));
            let old = old.set(dictionaries::name.eq(format!("{name} before {id}")));
            db!(store, conn => old.execute(conn))?;
            let row = (dictionaries::id.eq(id), dictionaries::name.eq(&name), dictionaries::bytes.eq(bytes));
            db!(store, conn => diesel::insert_into(dictionaries::table).values(&row).execute(conn))?;
            Ok(())
        })
    }

    /// Unpacks every value that was read before this call.
    pub fn unpacker(&mut self) -> Result<Unpacker> {
        let newest = self.unpacker.dictionaries.keys().max().map_or(0, |id| i64::from(*id));
        let query = dictionaries::table.filter(dictionaries::id.gt(newest));
        let query = query.select((dictionaries::id, dictionaries::bytes));
        for (id, bytes) in db!(self, conn => query.load::<(i64, Vec<u8>)>(conn))? {
            let dictionary = Arc::new(DecoderDictionary::copy(&bytes));
            self.unpacker.dictionaries.insert(u32::try_from(id)?, dictionary);
        }
        Ok(self.unpacker.clone())
    }
}
