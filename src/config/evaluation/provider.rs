//! Evaluated `provider` blocks.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::config::ProviderAddress;
use crate::config::address::Key;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::ProviderCall;
use crate::value::{self, Value};

/// Serves the functions that providers define.
pub trait ProviderFunctions {
    fn call(&self, provider: &ProviderAddress, call: &ProviderCall) -> Result<Value, Diagnostic>;
}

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

/// One `provider` block of one module instance, as the last walk evaluated it.
#[derive(Default)]
pub struct EvaluatedProvider {
    pub instances: BTreeMap<Key, Rc<ProviderConfig>>,
    /// With `for_each`, the instance for a key that is not known yet.
    pub placeholder: Option<Rc<ProviderConfig>>,
    /// A resource instance or the stack's state has needed it, in this walk or an earlier one.
    pub is_used: bool,
    pub is_faulty: bool,
    /// Those that have not been reported yet.
    pub errors: Diagnostics,
}
