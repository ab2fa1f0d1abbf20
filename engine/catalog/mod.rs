//! What people ask of a site: status, reports, records, explanations.

pub mod check;
pub mod failed;
pub mod report;
pub mod show;
pub mod starter;
pub mod status;
