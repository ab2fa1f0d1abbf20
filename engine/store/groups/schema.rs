//! The tables of dedup and FRBR.

diesel::table! {
    match_vectors (key) {
        key -> BigInt,
        id -> Text,
        in_dedup -> Bool,
        vector -> Binary,
    }
}

diesel::table! {
    match_changes (level, key) {
        level -> Integer,
        key -> BigInt,
        source -> Nullable<Text>,
        previous -> Nullable<Binary>,
    }
}

diesel::table! {
    match_queue (level, key) {
        level -> Integer,
        key -> BigInt,
    }
}

diesel::table! {
    match_keys (shard) {
        shard -> BigInt,
        entries -> Binary,
    }
}

diesel::table! {
    match_key_toggles (shard) {
        shard -> BigInt,
        entries -> Binary,
    }
}

diesel::table! {
    memberships (level, key) {
        level -> Integer,
        key -> BigInt,
        group_id -> BigInt,
        is_shared -> Bool,
    }
}

diesel::table! {
    retired_groups (level, group_id) {
        level -> Integer,
        group_id -> BigInt,
        successor -> BigInt,
    }
}

diesel::table! {
    past_groups (members_hash, level) {
        level -> Integer,
        members_hash -> BigInt,
        group_id -> BigInt,
        ended -> BigInt,
        members -> Binary,
    }
}

diesel::allow_tables_to_appear_in_same_query!(match_queue, match_vectors);
