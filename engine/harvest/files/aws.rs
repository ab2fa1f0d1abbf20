//! S3 settings from where Amazon's own tools find them: the environment, and then a profile.

use std::{env, fs, io::ErrorKind, path::PathBuf};

use configparser::ini::Ini;
use rusty_s3::Credentials;

use crate::model::Mistake;

pub struct AwsSettings {
    /// The profile's sections of the credentials file and the config file, in that order.
    sections: [(Ini, String); 2],
    /// The profile, if the pipe or the environment names one.
    named: Option<String>,
    is_named_by_pipe: bool,
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

fn read_file(variable_name: &str, default: &str) -> Result<Ini, Mistake> {
    let default = || env::home_dir().unwrap_or_default().join(default);
    let path = variable(variable_name).map_or_else(default, PathBuf::from);
    let text = match fs::read(&path) {
        Ok(bytes) => encoding_rs::UTF_8.decode(&bytes).0.into_owned(),
        // A service's account may have no home, or no right to enter it.
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::PermissionDenied) => {
            String::new()
        }
        Err(error) => return Err(Mistake::new(format!("{}: {error}", path.display()))),
    };
    let mut file = Ini::new_cs();
    file.read(text).map_err(|cause| Mistake::new(format!("{}: {cause}", path.display())))?;
    Ok(file)
}

impl AwsSettings {
    /// `by_pipe` is the profile that the pipe names.
    pub fn read(by_pipe: Option<String>) -> Result<Self, Mistake> {
        let (is_named_by_pipe, named) = (by_pipe.is_some(), by_pipe.or(variable("AWS_PROFILE")));
        let name = named.clone().unwrap_or_else(|| "default".into());
        let in_config = if name == "default" { name.clone() } else { format!("profile {name}") };
        let sections = [
            (read_file("AWS_SHARED_CREDENTIALS_FILE", ".aws/credentials")?, name),
            (read_file("AWS_CONFIG_FILE", ".aws/config")?, in_config),
        ];
        Ok(Self { sections, named, is_named_by_pipe })
    }

    fn in_profile(&self, key: &str) -> Option<String> {
        self.sections.iter().find_map(|(file, section)| file.get(section, key))
    }

    pub fn region(&self) -> Option<String> {
        variable("AWS_REGION").or(variable("AWS_DEFAULT_REGION")).or(self.in_profile("region"))
    }

    pub fn endpoint(&self) -> Option<String> {
        let by_variable = variable("AWS_ENDPOINT_URL_S3").or(variable("AWS_ENDPOINT_URL"));
        by_variable.or(self.in_profile("endpoint_url"))
    }

    /// `None` if requests are to go unsigned, as to a public bucket.
    pub fn credentials(&self) -> Result<Option<Credentials>, Mistake> {
        if let Some(credentials) = Credentials::from_env().filter(|_| !self.is_named_by_pipe) {
            return Ok(Some(credentials));
        }
        let keys =
            self.in_profile("aws_access_key_id").zip(self.in_profile("aws_secret_access_key"));
        match (keys, self.in_profile("aws_session_token"), &self.named) {
            (Some((key, secret)), None, _) => Ok(Some(Credentials::new(key, secret))),
            (Some((key, secret)), Some(token), _) => {
                Ok(Some(Credentials::new_with_token(key, secret, token)))
            }
            (None, _, None) => Ok(None),
            (None, _, Some(name)) => Err(Mistake::new(format!(
                "the AWS profile {name:?} is missing, or has no access key"
            ))
            .fix("give it `aws_access_key_id` and `aws_secret_access_key`; roles and SSO are not supported")),
        }
    }
}
