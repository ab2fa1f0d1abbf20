//! Queries that the command line, API and console share: status, reports, records, explanations.

pub mod access;
pub mod attention;
pub mod check;
pub mod connection;
pub mod deliveries;
pub mod evaluate;
pub mod explain;
pub mod failed;
pub mod headings;
pub mod history;
pub mod inspect;
pub mod outcomes;
pub mod overlap;
pub mod pipe_change;
pub mod preview;
pub mod query;
pub mod query_file;
pub mod report;
pub mod review;
pub mod rule_tests;
pub mod schemas;
pub mod sharing;
pub mod show;
pub mod source_records;
pub mod starter;
pub mod status;
