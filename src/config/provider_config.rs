//! A `provider` block once it is evaluated.

use super::provider_address::ProviderAddress;
use crate::value;

/// An evaluated `provider` block, or the lack of one.
pub struct ProviderConfig {
    pub address: String,
    pub source: ProviderAddress,
    pub block: Option<value::Block>,
}

impl ProviderConfig {
    /// The default provider of a root module that has no block for it.
    pub fn implied(source: ProviderAddress) -> Self {
        Self { address: format!("provider.{}", source.type_name), source, block: None }
    }

    /// Whether it is the root module's, and has no alias.
    pub fn is_default(&self) -> bool {
        self.address.strip_prefix("provider.").is_some_and(|name| !name.contains('.'))
    }

    /// `kubernetes`, or `kubernetes.alias`.
    fn local_name(&self) -> &str {
        let keyed = self.address.strip_suffix("\"]").and_then(|it| it.rsplit_once("[\""));
        keyed
            .map_or(self.address.trim_end_matches("[*]"), |(block, _)| block)
            .rsplit_once("provider.")
            .map_or("", |(_, name)| name)
    }

    pub fn is_of(&self, provider: &str) -> bool {
        self.local_name().split('.').next() == Some(provider)
    }

    /// Whether this is an alias without a block. An alias has no default, so it names no cluster.
    pub fn is_missing(&self) -> bool {
        self.block.is_none() && self.local_name().contains('.')
    }
}
