//! bibpipe builds a library's discovery catalog from many sources.
//!
//! The product is the `bibpipe` command; [`main`] is all that this crate exports.
//! `docs/architecture.md` maps the folders below and what each must not know.

mod authority;
mod catalog;
mod checks;
mod cli;
mod disk;
mod enrich;
mod formats;
mod harvest;
mod holdings;
mod intake;
mod matching;
mod model;
mod net;
mod publish;
mod record;
mod rules;
mod run;
mod service;
mod site;
mod store;
mod web;

pub use cli::main;
