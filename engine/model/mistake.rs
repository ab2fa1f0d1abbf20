//! Mistakes in a site's files: where, what, and what to try.

use std::{fmt, ops::Deref, sync::Arc};

use super::names;

/// A position in one of the site's files. Lines and columns count from 1; line 0 is the whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<str>,
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn whole(file: impl Into<Arc<str>>) -> Self {
        Self { file: file.into(), line: 0, column: 0 }
    }

    pub fn mistake(&self, cause: impl fmt::Display) -> Mistake {
        Mistake::new(cause).at(self)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", self.file),
            line => write!(f, "{}:{line}:{}", self.file, self.column),
        }
    }
}

/// A setting that remembers where it was written, for checks that come after reading.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// Something that the user wrote and must fix. It ends a command with exit code 2.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    pub place: Option<Place>,
    pub cause: String,
    pub fix: Option<String>,
}

impl Mistake {
    pub fn new(cause: impl fmt::Display) -> Self {
        Self { place: None, cause: cause.to_string(), fix: None }
    }

    /// `unknown step "isbn31"; did you mean "isbn13"?`, or the choices when none is close.
    pub fn unknown<'a>(what: &str, given: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // What follows the colon is a value, and may be a password.
        if let Some((key, _)) = given.split_once([':', '=']).filter(|_| what == "key") {
            return Self::new(format!("expected a colon and a space after {key:?}"));
        }
        let known: Vec<&str> = known.into_iter().collect();
        let mistake = Self::new(format!("unknown {what} {given:?}"));
        match names::closest(given, &known) {
            Some(name) => mistake.fix(format!("did you mean {name:?}?")),
            None if known.is_empty() => mistake,
            None => mistake.fix(format!("choose from {}", known.join(", "))),
        }
    }

    /// Gives the mistake a place, unless it has a more exact one already.
    pub fn at(mut self, place: &Place) -> Self {
        self.place.get_or_insert_with(|| place.clone());
        self
    }

    pub fn fix(mut self, fix: impl fmt::Display) -> Self {
        self.fix = Some(fix.to_string());
        self
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)?;
        match &self.fix {
            Some(fix) => write!(f, "; {fix}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Mistake {}

/// All the mistakes found in one pass, so that they can be fixed in one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Mistakes(pub Vec<Mistake>);

impl Mistakes {
    pub fn add(&mut self, mistakes: impl Into<Mistakes>) {
        for mistake in mistakes.into().0 {
            if !self.0.contains(&mistake) {
                self.0.push(mistake);
            }
        }
    }

    /// The value, or `None` once its mistakes are noted.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Mistakes>>) -> Option<T> {
        result.map_err(|mistakes| self.add(mistakes)).ok()
    }

    /// The value, if no mistake was noted.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<Mistake> for Mistakes {
    fn from(mistake: Mistake) -> Self {
        Self(vec![mistake])
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<String> = self.0.iter().map(Mistake::to_string).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Mistakes {}
