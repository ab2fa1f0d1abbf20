//! What enrichment's look-ups reach outside their record.

use anyhow::Result;

use crate::{enrich::Lookups, store::Store};

pub struct SiteLookups;

impl SiteLookups {
    pub fn new(_: &mut Store) -> Result<Self> {
        Ok(Self)
    }
}

impl Lookups for SiteLookups {}
