//! The instances of a configuration's modules and resources, with their values.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::instance::Instance;
use super::module_instance::{ModuleId, ModuleInstance};
use super::provider::ProviderFunctions;
use crate::config::blocks::ResourceBlock;
use crate::config::module::{ItemId, Kind, Module};
use crate::config::referent::Referent;
use crate::config::{Address, Inputs, ProviderConfig, Refactorings, Stage, StateLocation};
use crate::eval::Phase;
use crate::graph::NodeId;
use crate::value::Value;

pub const ROOT: ModuleId = 0;

/// A node of the configuration's graph.
#[derive(Clone, Copy, Debug)]
pub enum Node {
    Start,
    Item(ModuleId, ItemId),
    /// A stage of the instance at this index in `Tree::instances`.
    Instance(usize, Stage),
    /// The provisioners of an instance. Whatever waits for the instance to be ready waits for them
    /// too.
    Provision(usize),
}

/// All that has been expanded and evaluated so far. It knows nothing of whose turn it is.
pub struct Tree<'c> {
    pub(super) inputs: &'c Inputs,
    pub(super) phase: Phase,
    pub(super) modules: Vec<ModuleInstance<'c>>,
    pub(super) instances: Vec<Instance<'c>>,
    pub(super) functions: Option<Rc<dyn ProviderFunctions>>,
    /// In a plan, these take the place of what their blocks evaluate to.
    pub(super) pinned_providers: Vec<Rc<ProviderConfig>>,
    /// Those that the configuration was given, and has no blocks for.
    pub(super) given_providers: Vec<(NodeId, Rc<ProviderConfig>)>,
}

impl<'c> Tree<'c> {
    /// Forgets the values, and which instances are active.
    pub(super) fn reset(&mut self, phase: Phase) {
        self.phase = phase;
        self.instances.iter_mut().for_each(|instance| instance.is_active = false);
        for (id, module_instance) in self.modules.iter_mut().enumerate() {
            module_instance.reset(id == ROOT);
        }
    }

    pub(super) fn active_modules(&self) -> impl Iterator<Item = &ModuleInstance<'c>> {
        self.modules.iter().filter(|module_instance| module_instance.is_active)
    }

    /// The resource block for `address`, whatever its keys, even if it has no instances.
    pub fn block_at(&self, address: &Address) -> Option<&'c ResourceBlock> {
        let mut module = self.modules[ROOT].module;
        for (name, _) in address.parts() {
            match &module.items[module.block_named(name)?].kind {
                Kind::Resource(resource) => return Some(resource),
                Kind::ModuleCall(call) => module = &call.module,
                _ => break,
            }
        }
        None
    }

    /// The root module's outputs. One that was excluded or skipped is unknown.
    pub fn outputs(&self) -> BTreeMap<String, Value> {
        let ModuleInstance { module, values, .. } = &self.modules[ROOT];
        module.outputs().map(|(id, output)| (output.name.clone(), values[id].clone())).collect()
    }

    /// The evaluated provider blocks of every module, with their nodes. One that is faulty and
    /// unused is left out, unless the stack would then go to a cluster that no block names.
    pub fn providers(&self) -> Vec<(NodeId, Rc<ProviderConfig>)> {
        let mut active = self.instances.iter().filter(|instance| instance.is_active);
        let uses_a_cluster = LazyCell::new(move || {
            active.any(|it| it.resource.state_location() == StateLocation::Provider)
        });
        let blocks = self.active_modules().flat_map(|module_instance| {
            module_instance.providers.iter().map(|(item, it)| (module_instance.nodes[*item], it))
        });
        blocks
            .filter(|(_, it)| it.is_used || !it.is_faulty || !*uses_a_cluster)
            .flat_map(|(node, it)| it.instances.values().map(move |it| (node, it.clone())))
            .chain(self.given_providers.iter().cloned())
            .collect()
    }

    /// Edges that make a provider which reads a module's output wait for that whole module.
    pub fn provider_edges(&self) -> Vec<(NodeId, NodeId)> {
        let mut edges = vec![];
        for ModuleInstance { module, nodes, providers, .. } in self.active_modules() {
            for &provider in providers.keys() {
                let reads = module.items[provider].needs.iter().map(|&need| &module.items[need]);
                let calls = reads.filter(|item| matches!(item.kind, Kind::Outputs { .. }));
                edges.extend(calls.filter_map(|call| {
                    Some((nodes[provider], nodes[*module.names.get(&call.name)?]))
                }));
            }
        }
        edges
    }

    /// The `moved`, `removed` and `import` blocks of every module instance.
    pub fn refactorings(&self) -> Refactorings {
        let mut all = Refactorings::new(self.modules[ROOT].module.implied_moves.clone());
        self.active_modules().for_each(|module_instance| {
            all.include(&module_instance.module.refactorings, &module_instance.address)
        });
        all
    }

    pub(super) fn address_of(&self, node: Node) -> Address {
        match node {
            Node::Start => Address::default(),
            Node::Item(module_instance, item) => self.modules[module_instance].address_of(item),
            Node::Instance(id, _) | Node::Provision(id) => self.instances[id].address.clone(),
        }
    }

    /// The value of `path.*` or `terraform.*` in a module. Any other target is unknown.
    pub(super) fn built_in_value(&self, referent: Referent, module: &Module) -> Value {
        match referent {
            Referent::Applying => (self.phase == Phase::Apply).into(),
            _ => self.inputs.built_in_value(referent, module),
        }
    }
}
