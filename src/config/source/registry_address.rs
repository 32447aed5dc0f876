//! The address of a module in a registry.

use std::fmt;

use url::{Position, Url};

/// The host of an address that names none. The terms of Terraform's registry limit it to Terraform.
pub const DEFAULT_HOST: &str = "registry.opentofu.org";
const TERRAFORMS_HOST: &str = "registry.terraform.io";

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
        let is_host = host.contains('.') && !host.contains(['@', '?', '#', '\\']);
        (is_host && [namespace, name, system].into_iter().all(is_name)).then_some(())?;
        let url = Url::parse(&format!("https://{host}")).ok()?;
        Some(Self {
            host: url[Position::BeforeHost..Position::AfterPort].into(),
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
