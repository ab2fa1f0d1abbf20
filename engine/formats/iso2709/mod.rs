//! ISO 2709, the binary form of MARC.

mod frame;
mod read;
mod short;
mod write;

pub use frame::{looks_like_marc, split};
pub use read::parse;
pub use short::{restore_marc, shorten_marc};
pub use write::write_marc;

const RECORD_END: u8 = 0x1D;
const FIELD_END: u8 = 0x1E;
const LEADER: usize = 24;
/// A directory entry: three bytes of tag, four of length and five of start.
const ENTRY: usize = 12;
/// The largest length that fits the leader's five digits.
const MAX_RECORD_BYTES: usize = 99_999;

fn number(digits: &[u8]) -> Option<usize> {
    digits.iter().try_fold(0, |number, digit| {
        digit.is_ascii_digit().then(|| number * 10 + usize::from(digit - b'0'))
    })
}

fn stated_length(record: &[u8]) -> Option<usize> {
    number(record.get(..5)?)
}
