//! Unpacks gzip, bzip2, xz and zstd. A file may hold several streams, as parallel packers write.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use xz4rust::{XzDecoder, XzError, XzNextBlockResult};

use super::{input::Input, limits};

#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Compression {
    pub fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1F, 0x8B, ..] => Some(Self::Gzip),
            // After the block size comes the mark of a block, or that of the stream's end.
            [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, 0x59, ..]
            | [b'B', b'Z', b'h', b'1'..=b'9', 0x17, 0x72, ..] => Some(Self::Bzip2),
            [0xFD, b'7', b'z', b'X', b'Z', ..] => Some(Self::Xz),
            // pzstd starts with a skippable frame.
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => Some(Self::Zstd),
            _ => None,
        }
    }

    pub fn unpack<'a>(self, input: Input<'a>) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(Gunzip(Some(GzDecoder::new(input)))),
            Self::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Self::Xz => {
                let decoder = XzDecoder::in_heap_with_alloc_dict_size(0, limits::DICTIONARY_BYTES);
                Box::new(Unxz { input, decoder, is_between_streams: false })
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?;
                decoder.window_log_max(limits::DICTIONARY_BYTES.ilog2())?;
                Box::new(decoder)
            }
        })
    }
}

/// Reads every member of a gzip file, and lets zeros follow the last.
struct Gunzip<'a>(Option<GzDecoder<Input<'a>>>);

impl Read for Gunzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let is_last = member.get_mut().skip(|byte| byte == 0)?.is_none();
            self.0 =
                self.0.take().filter(|_| !is_last).map(|done| GzDecoder::new(done.into_inner()));
        }
        Ok(0)
    }
}

/// The crate's own reader stops after the first stream, which would lose the rest unnoticed.
struct Unxz<'a> {
    input: Input<'a>,
    decoder: Box<XzDecoder<'static>>,
    is_between_streams: bool,
}

impl Read for Unxz<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !buffer.is_empty() {
            if self.is_between_streams {
                if self.input.skip(|byte| byte == 0)?.is_none() {
                    break;
                }
                self.decoder.reset();
            }
            let packed = self.input.peek(8 << 10)?;
            if packed.is_empty() {
                return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the xz data has no end"));
            }
            let step = self.decoder.decode(packed, buffer).map_err(xz_error)?;
            self.input.advance(step.input_consumed());
            self.is_between_streams = matches!(step, XzNextBlockResult::EndOfStream(..));
            if step.output_produced() > 0 {
                return Ok(step.output_produced());
            }
        }
        Ok(0)
    }
}

fn xz_error(error: XzError) -> io::Error {
    io::Error::other(match error {
        XzError::DictionaryTooLarge(_) => {
            format!("its xz dictionary is over the limit of {} MB", limits::DICTIONARY_BYTES >> 20)
        }
        XzError::UnsupportedCheckType(_) | XzError::Sha256NotSupported => {
            "its xz checksum is not CRC32 or CRC64; pack it without --check".into()
        }
        other => format!("the xz data is corrupt ({other})"),
    })
}
