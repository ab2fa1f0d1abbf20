//! A compiled `when` or `where`.

use super::{check::Check, paths::Path, steps::Step};

pub enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    /// Some value at the path passes all the checks, after the steps.
    Has {
        path: Path,
        steps: Vec<Step>,
        checks: Vec<Check>,
    },
}
