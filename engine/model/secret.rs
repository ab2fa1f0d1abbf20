//! Connection settings, which may take `${NAME}` from the environment.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Located, Mistake};

/// A setting as written. It has no `Display` and no `Serialize`, so it can't slip into a report.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Secret(Located<String>);

impl Secret {
    /// The value with each `${NAME}` filled in. `$${` stands for a plain `${`.
    ///
    /// It is asked for only when connecting, so other commands work without the variables.
    pub fn reveal(&self) -> Result<String, Mistake> {
        self.fill(|name| std::env::var(name).ok())
    }

    /// The value with each `${NAME}` left as it is.
    pub fn written(&self) -> &str {
        &self.0
    }

    /// The values of its variables, which are what it keeps secret.
    pub fn variables(&self) -> Vec<String> {
        let names = self.0.split("${").skip(1).filter_map(|rest| rest.split_once('}'));
        names.filter_map(|(name, _)| std::env::var(name).ok()).collect()
    }

    pub fn place(&self) -> &super::Place {
        &self.0.place
    }

    fn fill(&self, variable: impl Fn(&str) -> Option<String>) -> Result<String, Mistake> {
        let mut filled = String::new();
        let mut rest = self.0.value.as_str();
        while let Some((before, after)) = rest.split_once("${") {
            filled.push_str(before);
            if before.ends_with('$') {
                filled.push('{');
                rest = after;
                continue;
            }
            let Some((name, after)) = after.split_once('}') else {
                let mistake = self.place().mistake("a ${ is never closed");
                return Err(mistake.fix("write ${NAME} for a variable, or $${ for a plain ${"));
            };
            filled.push_str(&variable(name).ok_or_else(|| {
                self.place()
                    .mistake(format!("the environment variable {name} is not set"))
                    .fix(format!("set it first, as in: export {name}=…"))
            })?);
            rest = after;
        }
        Ok(filled + rest)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("(hidden)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Place;

    fn fill(text: &str) -> Result<String, String> {
        Secret(Located { value: text.into(), place: Place::whole("a.yaml") })
            .fill(|name| (name == "USER").then(|| "${ann}".into()))
            .map_err(|mistake| mistake.cause)
    }

    #[test]
    fn variables_are_filled_once() {
        assert_eq!(fill("a$b ${USER}!").unwrap(), "a$b ${ann}!");
        assert_eq!(fill("$${USER}").unwrap(), "${USER}");
        assert_eq!(fill("${PIN}").unwrap_err(), "the environment variable PIN is not set");
        assert_eq!(fill("x${y").unwrap_err(), "a ${ is never closed");
    }
}
