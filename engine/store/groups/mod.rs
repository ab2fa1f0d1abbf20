//! What dedup and FRBR keep: vectors, what waits, the key index, and who is in which group.

/// Runs `$body` with `$among` as a filter on `$column`, as often as it takes to cover `$numbers`.
macro_rules! for_numbers {
    ($column:expr, $numbers:expr, $among:ident => $body:expr) => {
        let (ranges, others) = $crate::store::groups::ranges_and_others($numbers);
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

mod key_index;
mod memberships;
mod past;
mod review_queue;
mod schema;
mod shards;
mod vectors;
mod waiting;

pub use key_index::SHARDS_AT_ONCE;
#[cfg(test)]
pub use memberships::Placement;
pub use memberships::{GroupNumber, Membership};
pub use past::members_hash;
pub use review_queue::{QueueFilter, QueueOrder, QueuedPair};
pub use shards::{KeyEntry, Shard, Sharding};
pub use vectors::{StoredVector, VectorChange};

use crate::model::RecordKey;

/// A load's records have consecutive keys, and a range is far cheaper to read than a list.
fn ranges_and_others(numbers: impl IntoIterator<Item = i64>) -> (Vec<(i64, i64)>, Vec<i64>) {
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

fn numbers(keys: &[RecordKey]) -> impl Iterator<Item = i64> {
    keys.iter().map(|key| key.0)
}
