//! Tests that drive the real binary, each in a site of its own.

mod authorities;
mod console;
mod formats;
mod harvest;
mod holdings;
mod inspect;
mod matching;
mod partners;
mod publish;
mod rules;
mod runs;
mod service;
mod support;
