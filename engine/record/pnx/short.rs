//! PNX as it is compressed: a code for each well-known name, and no second copy of a repeated field.

use std::ops::Range;

use memchr::memchr;

use super::{FIELD_END, FieldCode, HOLDINGS_MARK, Pnx, VALUE_MARK, name_of};

/// In the place of a name's code: the whole field follows.
const OTHER_FIELD: u8 = FieldCode::OTHER.0;
/// In the place of the values: the code of the earlier field that has them follows. No text in
/// UTF-8 starts with it.
const SAME_AS: u8 = 0xFE;

impl Pnx {
    pub fn shorten(&self, out: &mut Vec<u8>) {
        let text = self.text.as_bytes();
        if self.has_holdings() {
            out.push(OTHER_FIELD);
            out.extend_from_slice(&text[..self.first_field()]);
        }
        let mut by_hash: [(u8, &[u8]); 256] = [(OTHER_FIELD, &[]); _];
        for (at, &code) in self.codes.iter().enumerate() {
            let field = &text[self.place(at)];
            let Some(name) = FieldCode(code).name() else {
                out.push(OTHER_FIELD);
                out.extend_from_slice(field);
                continue;
            };
            let values = &field[name.len() + 1..];
            let (first, middle) = (values[0], values[values.len() / 2]);
            let hash = values.len() * 31 + usize::from(first) * 7 + usize::from(middle);
            match std::mem::replace(&mut by_hash[hash % 256], (code, values)) {
                (earlier, same) if same == values => out.extend([code, SAME_AS, earlier]),
                _ => {
                    out.push(code);
                    out.extend_from_slice(values);
                }
            }
        }
    }

    /// `None` if it is damaged, or would be longer than `most_bytes`.
    pub fn from_short(mut short: &[u8], most_bytes: usize) -> Option<Self> {
        let mut text = Vec::with_capacity(short.len() * 2 + 1024);
        let (mut starts, mut codes) = (Vec::with_capacity(128), Vec::with_capacity(128));
        // Where each field's values are in the text, by its code.
        let mut places: [Range<u32>; 256] = [const { 0..0 }; _];
        while let Some((&code, rest)) = short.split_first() {
            if !(text.is_empty() && short.starts_with(&[OTHER_FIELD, HOLDINGS_MARK as u8])) {
                starts.push(text.len());
                codes.push(code);
            }
            if code != OTHER_FIELD {
                text.extend_from_slice(FieldCode(code).name()?.as_bytes());
                text.push(VALUE_MARK as u8);
            }
            let start = text.len() as u32;
            short = match rest {
                [SAME_AS, earlier, rest @ ..] if code != OTHER_FIELD => {
                    let place = Some(&places[usize::from(*earlier)]).filter(|it| !it.is_empty())?;
                    text.extend_from_within(place.start as usize..place.end as usize);
                    rest
                }
                _ => {
                    let (values, rest) = rest.split_at(memchr(FIELD_END as u8, rest)? + 1);
                    text.extend_from_slice(values);
                    rest
                }
            };
            (text.len() <= most_bytes).then_some(())?;
            places[usize::from(code)] = start..text.len() as u32;
        }
        let mut pnx = Self { text: String::from_utf8(text).ok()?, starts, codes };
        let mut is_taken = [false; 256];
        for at in 0..pnx.codes.len() {
            // A name may have been given a code since it was stored.
            if pnx.codes[at] == OTHER_FIELD {
                pnx.codes[at] = FieldCode::of(name_of(pnx.field(at))).0;
            }
            let code = pnx.codes[at];
            let is_repeated = std::mem::replace(&mut is_taken[usize::from(code)], true);
            (code == OTHER_FIELD || !is_repeated).then_some(())?;
        }
        Some(pnx)
    }
}
