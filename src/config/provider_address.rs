//! The source address of a provider.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use crate::diagnostic::Diagnostic;
use crate::download::{DEFAULT_HOST, TERRAFORMS_HOST, host_name};

/// The source address of a provider: `[host/]namespace/type`.
///
/// Terraform and OpenTofu each take an address with no host for one of their own registry. So
/// addresses that differ only in that way are equal.
#[derive(Clone, Debug)]
pub struct ProviderAddress {
    /// The host, if it is written.
    pub host: Option<String>,
    pub namespace: String,
    pub type_name: String,
}

impl ProviderAddress {
    /// What a local name stands for unless `required_providers` gives it a source.
    pub fn implied(name: &str) -> Self {
        let (host, namespace) = match name {
            "terraform" => (Some("terraform.io".to_owned()), "builtin"),
            _ => (None, "hashicorp"),
        };
        Self { host, namespace: namespace.to_owned(), type_name: name.to_lowercase() }
    }

    /// The registry from which the provider is downloaded.
    pub fn registry(&self) -> &str {
        self.host.as_deref().unwrap_or(DEFAULT_HOST)
    }

    /// The hosts under which a folder, a mirror or a lock file may have it, its `registry` first.
    pub fn hosts(&self) -> Vec<&str> {
        match self.registry() {
            DEFAULT_HOST => vec![DEFAULT_HOST, TERRAFORMS_HOST],
            TERRAFORMS_HOST => vec![TERRAFORMS_HOST, DEFAULT_HOST],
            other => vec![other],
        }
    }

    /// The whole address under one of its `hosts`.
    pub fn on(&self, host: &str) -> String {
        format!("{host}/{}/{}", self.namespace, self.type_name)
    }

    /// The whole address as Terraform reads it.
    pub fn in_terraform(&self) -> String {
        self.on(self.host.as_deref().unwrap_or(TERRAFORMS_HOST))
    }

    fn key(&self) -> [&str; 3] {
        let host = if self.registry() == TERRAFORMS_HOST { DEFAULT_HOST } else { self.registry() };
        [host, &self.namespace, &self.type_name]
    }
}

impl FromStr for ProviderAddress {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let invalid = || {
            Diagnostic::error(format!("`{text}` is not the source of a provider"))
                .hint("write `namespace/type` or `host/namespace/type`, as in `hashicorp/aws`")
        };
        let (host, namespace, type_name) = match text.split('/').collect::<Vec<_>>()[..] {
            [type_name] => (None, "hashicorp", type_name),
            [namespace, type_name] => (None, namespace, type_name),
            [host, namespace, type_name] => {
                (Some(host_name(host).ok_or_else(invalid)?), namespace, type_name)
            }
            _ => return Err(invalid()),
        };
        let name = |name: &str| {
            let is_word = |it: &str| !it.is_empty() && it.chars().all(char::is_alphanumeric);
            name.split(['-', '_']).all(is_word).then(|| name.to_lowercase()).ok_or_else(invalid)
        };
        Ok(Self { host, namespace: name(namespace)?, type_name: name(type_name)? })
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.host {
            Some(host) => f.write_str(&self.on(host)),
            None => write!(f, "{}/{}", self.namespace, self.type_name),
        }
    }
}

impl PartialEq for ProviderAddress {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for ProviderAddress {}

impl PartialOrd for ProviderAddress {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for ProviderAddress {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl Hash for ProviderAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
