//! Search, exports of changes, search engines and the OAI-PMH provider.

mod export;
mod history;
mod oai;
mod opensearch;
mod overlap;
mod ownership;
mod real_solr;
mod search;
mod servers;
mod solr;
mod union;
