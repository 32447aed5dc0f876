//! Where a configuration comes from, so that two directories of one name are told apart.

use std::fmt;
use std::path::Path;

use base64::prelude::*;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::author;
use crate::environment::Environment;

/// What tells one configuration, and one of its environments, from another.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// The git remote and the path in the repository, else the absolute path.
    location: String,
    /// A digest of the backend settings, which tell Terraform's states apart.
    #[serde(skip_serializing_if = "String::is_empty")]
    backend: String,
    /// The same for the settings that format 1 left out: those on the command line, variables and
    /// the database of a `conn_str`. `None` if an older version recorded it.
    #[serde(skip_serializing_if = "Option::is_none")]
    backend_flags: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    var_files: Vec<String>,
}

impl Origin {
    /// `location` is from [`Self::locate`].
    pub fn new(
        location: &str,
        backend: Option<&str>,
        backend_flags: Option<&str>,
        mut var_files: Vec<String>,
    ) -> Self {
        let digest = |settings: Option<&str>| {
            let digest = settings.map(|it| BASE64_URL_SAFE_NO_PAD.encode(&Sha256::digest(it)[..6]));
            digest.unwrap_or_default()
        };
        var_files.sort();
        Self {
            location: location.to_owned(),
            backend: digest(backend),
            backend_flags: Some(digest(backend_flags)),
            var_files,
        }
    }

    /// Asks git where the directory is.
    pub fn locate(environment: &Environment, directory: &Path) -> String {
        repository_location(environment, directory)
            .unwrap_or_else(|| directory.display().to_string())
    }

    pub fn has_other_directory(&self, other: &Self) -> bool {
        self.location != other.location || self.var_files != other.var_files
    }

    pub fn has_other_backend(&self, other: &Self) -> bool {
        let flags = self.backend_flags.as_ref().zip(other.backend_flags.as_ref());
        self.backend != other.backend || flags.is_some_and(|(own, other)| own != other)
    }

    /// This origin's directory and var-files, with the backend of `other`.
    pub fn with_backend_of(&self, other: &Self) -> Self {
        let backend_flags = other.backend_flags.clone().or_else(|| self.backend_flags.clone());
        Self { backend: other.backend.clone(), backend_flags, ..self.clone() }
    }

    /// An origin that is not known. It has another backend, if this one has any.
    pub fn unknown_sibling(&self) -> Self {
        let has_backend =
            !self.backend.is_empty() || self.backend_flags.iter().any(|it| !it.is_empty());
        Self { backend: if has_backend { "unknown" } else { "" }.to_owned(), ..Self::default() }
    }

    /// Two folders may each hold a `values.tfvars`, but a pipeline's temporary folder differs from
    /// run to run. So a relative path counts in full, and an absolute one by its last part.
    pub fn name_of_file(path: &Path) -> String {
        let path = if path.is_absolute() { path.file_name().map_or(path, Path::new) } else { path };
        path.iter().filter(|part| *part != ".").map(|part| part.to_string_lossy()).join("/")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if self.location.is_empty() { "an unknown place" } else { &self.location })?;
        if !self.backend.is_empty() {
            write!(f, ", backend {}", self.backend)?;
        }
        if let Some(flags) = self.backend_flags.as_ref().filter(|flags| !flags.is_empty()) {
            write!(f, ", backend values {flags}")?;
        }
        self.var_files.iter().try_for_each(|file| write!(f, ", --var-file {file}"))
    }
}

fn repository_location(environment: &Environment, directory: &Path) -> Option<String> {
    let git = |arguments| author::git(environment, directory, arguments);
    let remote = git(&["config", "--get", "remote.origin.url"][..])?;
    let prefix = git(&["rev-parse", "--show-prefix"])?;
    Some(format!("{}//{}", plain_remote(&remote), prefix.trim_end_matches('/')))
}

/// `host/path`, whatever the protocol, port and credentials.
fn plain_remote(url: &str) -> String {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once(':').unwrap_or(("", url)),
    };
    let host =
        authority.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    format!("{}/{}", host.to_lowercase(), path.trim_matches('/').trim_end_matches(".git"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_spelling_of_a_remote_is_one_origin() {
        for url in [
            "git@example.com:team/shop.git",
            "ssh://git@example.com:2222/team/shop",
            "https://ci-token:s3cret@Example.com/team/shop.git/",
        ] {
            assert_eq!(super::plain_remote(url), "example.com/team/shop");
        }
    }
}
