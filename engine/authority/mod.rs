//! Authority control: finds each heading's authority record, and gives it the authorized form.

mod control;
mod form;
mod heading;
mod numbers;
mod record;
mod resolve;
mod vocabulary;

pub use self::{
    control::{CheckedHeading, Control, HeadingStatus},
    heading::HeadingKind,
    record::{Authority, topics_of_authority},
    resolve::Found,
};
