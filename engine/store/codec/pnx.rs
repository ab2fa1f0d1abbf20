//! PNX with a byte for each well-known field's name, and no second copy of a repeated field.

use std::{ops::Range, sync::LazyLock};

use foldhash::HashMap;
use memchr::{memchr, memchr_iter};

const VALUE_MARK: u8 = 0x1F;
const FIELD_END: u8 = 0x1E;
/// In the place of a name's code: the whole field follows.
const OTHER_FIELD: u8 = 0xFF;
/// In the place of the values: the code of the earlier field that has them follows. No text in
/// UTF-8 starts with it.
const SAME_AS: u8 = 0xFE;

/// A name's code is its line's number, which is stored. So new names go at the end, up to 255.
static NAMES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("field_names.txt").lines().collect());
static CODES: LazyLock<HashMap<&[u8], u8>> =
    LazyLock::new(|| NAMES.iter().map(|name| name.as_bytes()).zip(0..OTHER_FIELD).collect());

/// Where each field's values are in the whole text, by its code.
type Places = [Range<u32>; 256];

fn within<'a>(text: &'a [u8], place: &Range<u32>) -> &'a [u8] {
    &text[place.start as usize..place.end as usize]
}

/// `None` for anything but whole fields in UTF-8.
pub fn shorten(text: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let (codes, mut start) = (&*CODES, 0);
    let mut places: Places = [const { 0..0 }; _];
    let mut by_hash = [OTHER_FIELD; 256];
    u32::try_from(text.len()).ok()?;
    for end in memchr_iter(FIELD_END, text) {
        let field = &text[start..=end];
        start = end + 1;
        let named = memchr(VALUE_MARK, field).and_then(|at| Some((*codes.get(&field[..at])?, at)));
        let Some((code, mark)) = named else {
            out.push(OTHER_FIELD);
            out.extend_from_slice(field);
            continue;
        };
        let values = &field[mark + 1..];
        (values[0] != SAME_AS).then_some(())?;
        let hash =
            values.len() * 31 + usize::from(values[0]) * 7 + usize::from(values[values.len() / 2]);
        let earlier = std::mem::replace(&mut by_hash[hash % 256], code);
        if within(text, &places[usize::from(earlier)]) == values {
            out.extend_from_slice(&[code, SAME_AS, earlier]);
        } else {
            out.push(code);
            out.extend_from_slice(values);
        }
        places[usize::from(code)] = (start - values.len()) as u32..start as u32;
    }
    (start == text.len()).then_some(())
}

pub fn restore(mut short: &[u8], most_bytes: usize) -> Option<Vec<u8>> {
    let (names, mut text) = (&*NAMES, Vec::with_capacity(short.len() * 2));
    let mut places: Places = [const { 0..0 }; _];
    while let Some((&code, rest)) = short.split_first() {
        if code != OTHER_FIELD {
            text.extend_from_slice(names.get(usize::from(code))?.as_bytes());
            text.push(VALUE_MARK);
        }
        let start = text.len() as u32;
        short = match rest {
            [SAME_AS, earlier, rest @ ..] if code != OTHER_FIELD => {
                let place = &places[usize::from(*earlier)];
                text.extend_from_within(place.start as usize..place.end as usize);
                rest
            }
            _ => {
                let (values, rest) = rest.split_at(memchr(FIELD_END, rest)? + 1);
                text.extend_from_slice(values);
                rest
            }
        };
        (text.len() <= most_bytes).then_some(())?;
        places[usize::from(code)] = start..text.len() as u32;
    }
    Some(text)
}
