//! Evaluated `provider` blocks.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::config::address::Key;
use crate::diagnostic::Diagnostics;
use crate::value;

/// An evaluated `provider` block, or the lack of one.
pub struct ProviderConfig {
    pub address: String,
    pub block: Option<value::Block>,
}

impl ProviderConfig {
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
