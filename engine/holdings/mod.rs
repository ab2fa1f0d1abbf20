//! Holdings sets: which MARC or PICA fields are a library's holdings and items, and what they say.
//!
//! `settings` is what people write, and `set` its compiled form. `read` runs the rules on each
//! field, `assemble` puts the results together into holdings, and `publish` writes those into the
//! record's PNX and MARC. `docs/holdings.md` describes the language.

mod assemble;
mod examples;
mod pica;
mod publish;
mod read;
mod set;
mod settings;
mod statements;

pub use assemble::HoldingsRecord;
pub use publish::fill_pnx;
pub use set::HoldingsSet;
pub use settings::{FOLDER, HoldingsSettings};
