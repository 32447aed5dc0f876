//! Expands `count` and `for_each`: adds the nodes of each module instance and resource instance.

use foldhash::HashMap;

use super::instance::Instance;
use super::module_instance::{ModuleId, ModuleInstance};
use super::providers;
use super::scope::ModuleScope;
use super::tree::{Node, Tree};
use crate::config::Stage;
use crate::config::address::Address;
use crate::config::blocks::{Each, ResourceBlock};
use crate::config::module::{ItemId, Kind, Module, ModuleCall};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::Phase;
use crate::graph::{Graph, NodeId, Walk};
use crate::value::Value;

/// Nested modules multiply, so the limit on one `count` is not enough.
const MAX_NODES: usize = 600_000;

pub fn has_too_many_nodes(graph: &Graph<Node>) -> bool {
    graph.len() > MAX_NODES
}

/// Adds instances to the tree, and their nodes to the walk.
pub struct Expansion<'a, 'c> {
    pub tree: &'a mut Tree<'c>,
    pub walk: &'a mut Walk<Node>,
    pub diagnostics: &'a mut Diagnostics,
}

impl<'c> Expansion<'_, 'c> {
    pub fn expand(&mut self, module_instance: ModuleId, item: ItemId) -> Result<(), Diagnostics> {
        let block = &self.tree.modules[module_instance].module.items[item];
        let excess = || {
            Err(Diagnostic::error("the configuration expands to too many instances")
                .at(&block.span)
                .into())
        };
        let scope = ModuleScope::new(self.tree, module_instance);
        let keys = scope.evaluate(|evaluator| block.kind.repetition().expand(evaluator));
        // After an error, a plan still checks the block's content.
        let keys = match self.tree.phase {
            Phase::Plan => self.diagnostics.take(keys).unwrap_or_else(|| vec![Each::unknown()]),
            Phase::Apply => keys?,
        };
        let mut expanded = vec![];
        for each in keys {
            if has_too_many_nodes(self.walk.graph()) {
                return excess();
            }
            let known_instances = self.tree.modules[module_instance]
                .known_instances
                .get(&(item, each.key.clone()))
                .copied();
            let address =
                self.tree.modules[module_instance].address.child(&block.name, each.key.clone());
            let key = each.key.clone();
            let id = match &block.kind {
                Kind::Resource(resource) => {
                    let id = known_instances.unwrap_or_else(|| {
                        let restored = resource.restored.as_ref().map(|it| it.address.clone());
                        let address = restored.unwrap_or(address);
                        self.add_instance(module_instance, item, resource, address)
                    });
                    let instance = &mut self.tree.instances[id];
                    (instance.each, instance.value, instance.is_active) =
                        (each, Value::unknown(), true);
                    id
                }
                Kind::ModuleCall(call) => {
                    let id = known_instances
                        .unwrap_or_else(|| self.add_module(module_instance, item, call, address));
                    (self.tree.modules[id].each, self.tree.modules[id].is_active) = (each, true);
                    id
                }
                _ => continue,
            };
            self.tree.modules[module_instance].known_instances.insert((item, key), id);
            expanded.push(id);
        }
        self.tree.modules[module_instance].expanded.insert(item, expanded);
        if has_too_many_nodes(self.walk.graph()) { excess() } else { Ok(()) }
    }

    fn add_instance(
        &mut self,
        module_instance: ModuleId,
        item: ItemId,
        resource: &'c ResourceBlock,
        address: Address,
    ) -> usize {
        let id = self.tree.instances.len();
        let mut last = self.tree.modules[module_instance].nodes[item];
        let nodes = [Stage::Written, Stage::Ready, Stage::Settled].map(|stage| {
            last = self.walk.add_behind(last, Node::Instance(id, stage));
            if stage == Stage::Ready && resource.has_provisioners() {
                last = self.walk.add_behind(last, Node::Provision(id));
            }
            last
        });
        let (each, value) = (Each::single(), Value::unknown());
        self.tree.instances.push(Instance {
            address,
            resource,
            module_instance,
            each,
            value,
            content: Value::null(),
            nodes,
            is_active: true,
        });
        let ModuleInstance { module, nodes, .. } = &self.tree.modules[module_instance];
        for &aggregate in &module.items[item].aggregates {
            if let Kind::Instances { stage, .. } = module.items[aggregate].kind {
                self.walk.require(nodes[aggregate], self.tree.instances[id].node(stage));
            }
        }
        id
    }

    fn add_module(
        &mut self,
        caller: ModuleId,
        item: ItemId,
        call: &'c ModuleCall,
        address: Address,
    ) -> ModuleId {
        let id = self.add_module_instance(
            &call.module,
            Some((caller, call)),
            address,
            self.tree.modules[caller].nodes[item],
        );
        let (outer, inner) = (&self.tree.modules[caller], &self.tree.modules[id]);
        let inner_items = || inner.module.items.iter().zip(&inner.nodes);
        for (item, &node) in inner_items() {
            if let Kind::Variable(variable) = &item.kind
                && let Some(argument) = call.arguments.get(&variable.name)
            {
                outer
                    .module
                    .needs_of(&argument.value)
                    .for_each(|need| self.walk.require(node, outer.nodes[need]));
            }
        }
        for &aggregate in &outer.module.items[item].aggregates {
            let node = outer.nodes[aggregate];
            if let Kind::Outputs { only: Some(output), .. } = outer.module.items[aggregate].kind {
                self.walk.require(node, inner.nodes[output]);
                continue;
            }
            // A module's dependents do not wait for load balancer addresses that nothing reads.
            let parts = inner_items().filter(|(item, _)| {
                !matches!(item.kind, Kind::Instances { stage: Stage::Settled, .. })
            });
            parts.for_each(|(_, &part)| self.walk.require(node, part));
        }
        id
    }

    pub fn add_module_instance(
        &mut self,
        module: &'c Module,
        caller: Option<(ModuleId, &'c ModuleCall)>,
        address: Address,
        parent: NodeId,
    ) -> ModuleId {
        let id = self.tree.modules.len();
        let nodes: Vec<_> = (0..module.items.len())
            .map(|item| self.walk.add_behind(parent, Node::Item(id, item)))
            .collect();
        self.tree.modules.push(ModuleInstance {
            module,
            address,
            caller,
            each: Each::single(),
            is_active: false,
            values: vec![Value::unknown(); nodes.len()],
            nodes: nodes.clone(),
            shared_values: Default::default(),
            providers: Default::default(),
            known_instances: HashMap::default(),
            expanded: HashMap::default(),
        });
        for (item, &node) in module.items.iter().zip(&nodes) {
            item.needs.iter().for_each(|&need| self.walk.require(node, nodes[need]));
            if let Kind::Resource(resource) = &item.kind
                && let Some(Some(found)) =
                    self.diagnostics.take(providers::find(self.tree, id, &resource.provider))
            {
                self.walk.require(node, self.tree.modules[found.module].nodes[found.item]);
            }
        }
        id
    }
}
