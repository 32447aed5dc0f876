//! The tasks on resource instances that a walk returns, and their results.

use std::rc::Rc;

use crate::config::{Address, ProviderConfig, ResourceBlock, Stage};
use crate::graph::NodeId;
use crate::value::{Block, Selection, Value};

/// The work on one resource instance that a walk asks its caller to do.
pub struct Task<'c> {
    /// The node to pass to `complete`.
    pub node: NodeId,
    pub address: Address,
    pub resource: &'c ResourceBlock,
    pub work: Work,
    pub(super) selection: &'c Selection,
}

impl Task<'_> {
    /// Calls `read` for what references read of the instance, unless there are none.
    pub fn value(&self, read: impl FnOnce(&Selection) -> Value) -> Value {
        if self.selection.is_empty() { Value::unknown() } else { read(self.selection) }
    }
}

/// The evaluated inputs for planning or applying an instance.
pub struct Write {
    pub block: Block,
    /// The provider block that leads to the instance's cluster, or to where its values are stored.
    pub provider: Rc<ProviderConfig>,
    /// The provider block that the instance names.
    pub own_provider: Rc<ProviderConfig>,
    /// A resource that `own_provider` is made from is about to change.
    pub provider_follows_change: bool,
    /// A dependency of the instance is about to change.
    pub follows_change: bool,
    /// For a data source: the same, and not only through a resource that stays as it is.
    pub uses_change: bool,
    /// The values that `replace_triggered_by` names.
    pub triggers: Option<Value>,
}

/// The result of a successful task.
pub struct Done {
    /// The value of references to the instance from now on.
    pub value: Value,
    pub is_changing: bool,
}

impl From<Value> for Done {
    fn from(value: Value) -> Self {
        Self { value, is_changing: false }
    }
}

/// What a task asks for.
pub enum Work {
    Write(Write),
    Wait(Stage),
    Provision(Vec<Provision>),
    /// A dependency has failed. This task must not be completed.
    Skip {
        cause: Address,
    },
}

/// An evaluated `local-exec` provisioner.
pub struct Provision {
    pub block: Block,
    pub continue_on_failure: bool,
}
