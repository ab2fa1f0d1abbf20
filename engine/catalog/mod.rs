//! What people ask of a site: status, reports, records, explanations.
