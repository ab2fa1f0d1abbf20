//! The tables of records, runs and history, as diesel sees them on both databases.

diesel::table! {
    settings (name) {
        name -> Text,
        value -> Text,
    }
}

diesel::table! {
    counters (name) {
        name -> Text,
        value -> BigInt,
    }
}

diesel::table! {
    records (key) {
        key -> BigInt,
        source -> Text,
        source_id -> Text,
        state -> Integer,
        pipe -> Text,
        origin -> BigInt,
        envelope_id -> Nullable<Text>,
        stamp -> Nullable<BigInt>,
        source_hash -> BigInt,
        content_hash -> BigInt,
        match_hash -> BigInt,
        rules_hash -> BigInt,
        run -> BigInt,
        changed -> BigInt,
        file -> Nullable<Integer>,
    }
}

diesel::table! {
    record_sources (key) {
        key -> BigInt,
        format -> Text,
        encoding -> Nullable<Text>,
        envelope -> Nullable<Text>,
        bytes -> Binary,
        protected -> Nullable<Binary>,
    }
}

diesel::table! {
    record_results (key) {
        key -> BigInt,
        pnx -> Binary,
        edited -> Nullable<Binary>,
    }
}

diesel::table! {
    dictionaries (id) {
        id -> BigInt,
        name -> Text,
        bytes -> Binary,
    }
}

diesel::table! {
    record_counts (source, state, rules_hash) {
        source -> Text,
        state -> Integer,
        rules_hash -> BigInt,
        total -> BigInt,
    }
}

diesel::table! {
    identifiers (hash, key) {
        hash -> BigInt,
        key -> BigInt,
    }
}

diesel::table! {
    failures (id) {
        id -> BigInt,
        source -> Text,
        subject -> Text,
        pipe -> Text,
        run -> BigInt,
        detail -> Text,
        format -> Text,
        encoding -> Nullable<Text>,
        envelope -> Nullable<Text>,
        bytes -> Binary,
    }
}

diesel::table! {
    feed (position) {
        position -> BigInt,
        kind -> Integer,
        at -> BigInt,
        ids -> Binary,
        fingerprint -> Nullable<BigInt>,
    }
}

diesel::table! {
    runs (id) {
        id -> BigInt,
        pipe -> Text,
        source -> Nullable<Text>,
        status -> Text,
        report -> Text,
        detail -> Text,
    }
}

diesel::table! {
    deliveries (run) {
        run -> BigInt,
        source -> Text,
        detail -> Text,
    }
}

diesel::table! {
    delivered_files (run, number) {
        run -> BigInt,
        number -> BigInt,
        detail -> Text,
    }
}

diesel::table! {
    ledger (source, pipe, name) {
        source -> Text,
        pipe -> Text,
        name -> Text,
        size -> BigInt,
        modified -> Nullable<BigInt>,
        hash -> BigInt,
        etag -> Nullable<Text>,
        last_modified -> Nullable<Text>,
    }
}

diesel::table! {
    skipped_files (source, hash) {
        source -> Text,
        hash -> BigInt,
        name -> Text,
    }
}

diesel::table! {
    positions (source, pipe) {
        source -> Text,
        pipe -> Text,
        origin -> BigInt,
        position -> Text,
    }
}

diesel::table! {
    lookup_cache (service, question) {
        service -> BigInt,
        question -> Text,
        answer -> Text,
        fetched -> BigInt,
    }
}

diesel::table! {
    past_versions (id) {
        id -> BigInt,
        key -> BigInt,
        replaced_by -> BigInt,
        detail -> Binary,
        source -> Nullable<Binary>,
    }
}

diesel::table! {
    loads (delivery) {
        delivery -> BigInt,
        applied_by -> BigInt,
        applied_at -> BigInt,
        history -> Integer,
        detail -> Text,
    }
}

diesel::table! {
    alerts (run, kind) {
        run -> BigInt,
        kind -> Text,
    }
}

diesel::allow_tables_to_appear_in_same_query!(alerts, runs);

diesel::table! {
    dropped_runs (id) {
        id -> BigInt,
        pipe -> Text,
    }
}
