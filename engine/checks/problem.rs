//! What a check finds wrong with a record.

use serde::Serialize;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    strum::IntoStaticStr,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProblemKind {
    MissingField,
    UndefinedField,
    RepeatedField,
    EmptyField,
    InvalidIndicator,
    MissingSubfield,
    UndefinedSubfield,
    RepeatedSubfield,
    EmptySubfield,
    WrongLength,
    InvalidCode,
    InvalidNumber,
}

#[derive(Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    /// As rules write it: `245`, `245$a`, `245^1` or `008/35-37`.
    pub path: String,
    /// What the record has there. May be empty.
    pub value: String,
}

impl Problem {
    /// What reports group problems by, so it never quotes the record.
    pub fn text(&self) -> String {
        let path = &self.path;
        match self.kind {
            ProblemKind::MissingField | ProblemKind::MissingSubfield => {
                format!("{path} is missing")
            }
            ProblemKind::UndefinedField | ProblemKind::UndefinedSubfield => {
                format!("{path} is not defined")
            }
            ProblemKind::RepeatedField | ProblemKind::RepeatedSubfield => {
                format!("{path} is repeated")
            }
            ProblemKind::EmptyField | ProblemKind::EmptySubfield => format!("{path} is empty"),
            ProblemKind::InvalidIndicator => match path.rsplit_once('^') {
                Some((tag, "1")) => format!("{tag} has an invalid first indicator"),
                _ => format!("{} has an invalid second indicator", path.trim_end_matches("^2")),
            },
            ProblemKind::WrongLength => format!("{path} has the wrong length"),
            ProblemKind::InvalidCode => format!("{path} has an invalid code"),
            ProblemKind::InvalidNumber => format!("{path} has an invalid number"),
        }
    }
}
