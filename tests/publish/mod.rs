//! Search, exports of changes, search engines and the OAI-PMH provider.

mod export;
mod history;
mod oai;
mod opensearch;
mod search;
mod servers;
mod solr;
