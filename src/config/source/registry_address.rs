//! The address of a module in a registry.

use std::fmt;

use crate::download::{DEFAULT_HOST, TERRAFORMS_HOST, host_name};

/// A registry address: `[host/]namespace/name/system`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RegistryAddress {
    /// The host in lower case, with its port unless that is 443.
    pub host: String,
    is_host_written: bool,
    pub namespace: String,
    pub name: String,
    pub system: String,
}

impl RegistryAddress {
    pub fn parse(text: &str) -> Option<Self> {
        let (host, namespace, name, system) = match text.split('/').collect::<Vec<_>>()[..] {
            [namespace, name, system] => (DEFAULT_HOST, namespace, name, system),
            [host, namespace, name, system] => (host, namespace, name, system),
            _ => return None,
        };
        let is_name = |name: &str| {
            let is_letter = |letter: char| letter.is_ascii_alphanumeric();
            name.starts_with(is_letter) && name.chars().all(|it| is_letter(it) || "-_".contains(it))
        };
        (host.contains('.') && [namespace, name, system].into_iter().all(is_name)).then_some(())?;
        Some(Self {
            host: host_name(host)?,
            is_host_written: text.matches('/').count() == 3,
            namespace: namespace.into(),
            name: name.into(),
            system: system.into(),
        })
    }

    /// The full addresses under which a copy that is already here counts as this module.
    pub fn spellings(&self) -> Vec<String> {
        let in_terraform = Self { host: TERRAFORMS_HOST.to_owned(), ..self.clone() };
        [self]
            .into_iter()
            .chain((!self.is_host_written).then_some(&in_terraform))
            .map(Self::to_string)
            .collect()
    }
}

impl fmt::Display for RegistryAddress {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}/{}", self.host, self.namespace, self.name, self.system)
    }
}
