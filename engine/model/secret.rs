//! Connection settings, which may take `${NAME}` from the environment.

use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Located, Mistake, Place};

/// The keys of `harvest` whose values the console stores apart from the pipe, and never shows.
pub const PASSWORD_KEYS: [&str; 5] =
    ["password", "passphrase", "access_key", "token", "client_secret"];

/// Where in a site they are stored.
pub const SECRETS_FOLDER: &str = "var/secrets";

/// Starts the name in a `${…}` that refers to one of them.
const STORED: &str = "stored:";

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

    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// What to write for a value, so that nothing in it is taken for a variable.
    pub fn escaped(value: &str) -> String {
        value.replace("${", "$${")
    }

    /// The value that is written in clear, if there is one and it has no variable.
    pub fn literal(written: &str) -> Option<String> {
        let secret = Self(Located { value: written.into(), place: Place::whole("") });
        secret.fill(|_| None).ok().filter(|value| !value.is_empty())
    }

    pub fn stored_reference(id: &str) -> String {
        format!("${{{STORED}{id}}}")
    }

    /// The id in `${stored:ID}`, which is safe as a file's name.
    pub fn stored_id(written: &str) -> Option<&str> {
        let id = written.strip_prefix("${")?.strip_prefix(STORED)?.strip_suffix('}')?;
        (!id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric())).then_some(id)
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
            // One that may be used here was filled in when the pipe was read.
            if name.starts_with(STORED) {
                let cause = "the stored password is missing or unreadable, or was typed for \
                             another server or owner";
                return Err(self.place().mistake(cause).fix("type it again in the console"));
            }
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
