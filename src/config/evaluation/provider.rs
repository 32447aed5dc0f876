//! What a walk knows of the `provider` blocks, and of the providers' functions.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::config::address::Key;
use crate::config::{ProviderAddress, ProviderConfig};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::ProviderCall;
use crate::value::Value;

/// Serves the functions that providers define.
pub trait ProviderFunctions {
    fn call(&self, provider: &ProviderAddress, call: &ProviderCall) -> Result<Value, Diagnostic>;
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
