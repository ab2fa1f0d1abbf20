//! Asks for the rows of many keys in few queries.

use crate::model::RecordKey;

/// Runs `$body` with `$among` as a filter on `$column`, as often as it takes to cover `$numbers`.
macro_rules! for_numbers {
    ($column:expr, $numbers:expr, $among:ident => $body:expr) => {
        let (ranges, others) = $crate::store::key_lists::ranges_and_others($numbers);
        for range in ranges {
            let $among = $column.between(range.0, range.1);
            $body;
        }
        for others in others.chunks($crate::store::KEYS_AT_ONCE) {
            let $among = $column.eq_any(others);
            $body;
        }
    };
}

/// A load's records have consecutive keys, and a range is far cheaper to read than a list.
pub fn ranges_and_others(numbers: impl IntoIterator<Item = i64>) -> (Vec<(i64, i64)>, Vec<i64>) {
    let mut numbers: Vec<i64> = numbers.into_iter().collect();
    numbers.sort_unstable();
    numbers.dedup();
    let (mut ranges, mut others) = (Vec::new(), Vec::new());
    for run in numbers.chunk_by(|a, b| a + 1 == *b) {
        match run {
            [first, .., last] if run.len() >= 100 => ranges.push((*first, *last)),
            _ => others.extend(run),
        }
    }
    (ranges, others)
}

pub fn numbers(keys: &[RecordKey]) -> impl Iterator<Item = i64> + Clone {
    keys.iter().map(|key| key.0)
}
