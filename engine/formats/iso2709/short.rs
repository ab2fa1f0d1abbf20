//! ISO 2709 without its lengths and offsets, which compress badly and follow from the rest.
//!
//! What is left is the leader's codes, and then each field behind its tag.

use memchr::memchr;

use super::{ENTRY, FIELD_END, LEADER, RECORD_END, number};

const LEADER_CODES: usize = 14;

fn write_number(digits: &mut [u8], mut number: usize) {
    for digit in digits.iter_mut().rev() {
        (*digit, number) = (b'0' + (number % 10) as u8, number / 10);
    }
}

/// `None` for anything but one record whose numbers are all right.
pub fn shorten_marc(record: &[u8], out: &mut Vec<u8>) -> Option<()> {
    let leader = record.first_chunk::<LEADER>()?;
    (number(&leader[..5])? == record.len()).then_some(())?;
    let (head, data) =
        record.strip_suffix(&[RECORD_END])?.split_at_checked(number(&leader[12..17])?)?;
    let (entries, []) = head.get(LEADER..)?.strip_suffix(&[FIELD_END])?.as_chunks::<ENTRY>() else {
        return None;
    };
    out.extend_from_slice(&leader[5..12]);
    out.extend_from_slice(&leader[17..]);
    let mut start = 0;
    for entry in entries {
        let length = memchr(FIELD_END, &data[start..])? + 1;
        (number(&entry[3..7])? == length && number(&entry[7..])? == start).then_some(())?;
        out.extend_from_slice(&entry[..3]);
        out.extend_from_slice(&data[start..start + length]);
        start += length;
    }
    (start == data.len()).then_some(())
}

pub fn restore_marc(short: &[u8]) -> Option<Vec<u8>> {
    let (codes, mut rest) = short.split_first_chunk::<LEADER_CODES>()?;
    let (mut record, mut data) =
        (Vec::with_capacity(short.len() * 3 / 2), Vec::with_capacity(short.len()));
    record.extend_from_slice(&[0; LEADER]);
    while !rest.is_empty() {
        let (tag, field) = rest.split_first_chunk::<3>()?;
        let (field, next) = field.split_at(memchr(FIELD_END, field)? + 1);
        let mut entry = [0; ENTRY];
        entry[..3].copy_from_slice(tag);
        write_number(&mut entry[3..7], field.len());
        write_number(&mut entry[7..], data.len());
        record.extend_from_slice(&entry);
        data.extend_from_slice(field);
        rest = next;
    }
    record.push(FIELD_END);
    let base = record.len();
    write_number(&mut record[..5], base + data.len() + 1);
    record[5..12].copy_from_slice(&codes[..7]);
    write_number(&mut record[12..17], base);
    record[17..LEADER].copy_from_slice(&codes[7..]);
    record.extend_from_slice(&data);
    record.push(RECORD_END);
    Some(record)
}
