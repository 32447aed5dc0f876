//! One instance of a module.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::provider::EvaluatedProvider;
use crate::config::address::{Address, Key};
use crate::config::blocks::Each;
use crate::config::module::{ItemId, Module, ModuleCall};
use crate::eval::SharedValues;
use crate::graph::NodeId;
use crate::value::Value;

/// A position in `Tree::modules`.
pub type ModuleId = usize;

/// One instance of a module, with the values of its items.
pub struct ModuleInstance<'c> {
    pub module: &'c Module,
    pub address: Address,
    pub caller: Option<(ModuleId, &'c ModuleCall)>,
    /// The instance's key in the caller's `count` or `for_each`.
    pub each: Each,
    pub is_active: bool,
    /// The graph node of each item.
    pub nodes: Vec<NodeId>,
    pub values: Vec<Value>,
    pub shared_values: SharedValues,
    pub providers: BTreeMap<ItemId, EvaluatedProvider>,
    /// The resource or module instance for each key of a block, from this or an earlier walk.
    pub known_instances: HashMap<(ItemId, Key), usize>,
    /// The resource or module instances that each block has in this walk.
    pub expanded: HashMap<ItemId, Vec<usize>>,
}

impl ModuleInstance<'_> {
    pub fn reset(&mut self, is_active: bool) {
        self.is_active = is_active;
        self.values.fill(Value::unknown());
        self.shared_values = SharedValues::default();
        self.expanded.clear();
    }

    pub fn address_of(&self, item: ItemId) -> Address {
        self.address.child(&self.module.items[item].name, Key::None)
    }
}
