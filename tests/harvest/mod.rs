//! Each harvesting method, against local servers.
