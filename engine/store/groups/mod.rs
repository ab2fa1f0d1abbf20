//! What dedup and FRBR keep: vectors, what waits, the key index, and who is in which group.

mod key_index;
mod memberships;
mod past;
mod review_queue;
mod schema;
mod shards;
mod vectors;
mod waiting;

pub use key_index::{IndexState, SHARDS_AT_ONCE};
#[cfg(test)]
pub use memberships::Placement;
pub use memberships::{GroupNumber, Membership};
pub use past::members_hash;
pub use review_queue::{QueueFilter, QueueOrder, QueuedPair};
pub use shards::{KeyEntry, Shard, Sharding};
pub use vectors::{StoredVector, VectorChange};

use super::key_lists::numbers;
