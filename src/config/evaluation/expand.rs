//! Growing the graph: a frame for each instance of a module, three nodes for each of a resource.

use std::collections::HashMap;

use super::frame::Frame;
use super::{Evaluation, FrameId, Instance, Node, Stage};
use crate::config::address::Address;
use crate::config::blocks::{Call, Each, ResourceBlock};
use crate::config::module::{ItemId, Kind, Module};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::eval::Phase;
use crate::graph::NodeId;
use crate::syntax::Name;
use crate::value::Value;

/// Nested modules multiply, so the limit on one `count` is not enough.
const MOST_NODES: usize = 600_000;

impl<'c> Evaluation<'c> {
    pub(super) fn is_overgrown(&self) -> bool {
        self.graph().len() > MOST_NODES
    }

    pub(super) fn expand(&mut self, frame: FrameId, item: ItemId) -> Result<(), Diagnostics> {
        let block = &self.frames[frame].module.items[item];
        let excess = || {
            Err(Diagnostic::error("the configuration expands to too many instances")
                .at(&block.span)
                .into())
        };
        let keys = block.kind.repetition().expand(self.place(frame).evaluator());
        // After an error, a plan still checks the block's content.
        let keys = match self.phase {
            Phase::Plan => self.diagnostics.take(keys).unwrap_or_else(|| vec![Each::unknown()]),
            Phase::Apply => keys?,
        };
        let mut members = vec![];
        for each in keys {
            if self.is_overgrown() {
                return excess();
            }
            let made = self.frames[frame].made.get(&(item, each.key.clone())).copied();
            let address = self.frames[frame].address.child(&block.name, each.key.clone());
            let key = each.key.clone();
            let id = match &block.kind {
                Kind::Resource(resource) => {
                    let id =
                        made.unwrap_or_else(|| self.add_instance(frame, item, resource, address));
                    let instance = &mut self.instances[id];
                    (instance.each, instance.value, instance.is_active) =
                        (each, Value::unknown(), true);
                    id
                }
                Kind::Call(call) => {
                    let id = made.unwrap_or_else(|| self.add_module(frame, item, call, address));
                    (self.frames[id].each, self.frames[id].is_active) = (each, true);
                    id
                }
                _ => continue,
            };
            self.frames[frame].made.insert((item, key), id);
            members.push(id);
        }
        self.frames[frame].members.insert(item, members);
        if self.is_overgrown() { excess() } else { Ok(()) }
    }

    fn add_instance(
        &mut self,
        frame: FrameId,
        item: ItemId,
        resource: &'c ResourceBlock,
        address: Address,
    ) -> usize {
        let id = self.instances.len();
        let mut last = self.frames[frame].nodes[item];
        let nodes = [Stage::Written, Stage::Ready, Stage::Settled].map(|stage| {
            last = self.walk.add_behind(last, Node::Instance(id, stage));
            if stage == Stage::Ready && resource.has_provisioners() {
                last = self.walk.add_behind(last, Node::Provision(id));
            }
            last
        });
        let (each, value) = (Each::single(), Value::unknown());
        self.instances.push(Instance {
            address,
            resource,
            frame,
            each,
            value,
            content: Value::null(),
            nodes,
            is_active: true,
        });
        let Frame { module, nodes, .. } = &self.frames[frame];
        for &gatherer in &module.items[item].gatherers {
            if let Kind::Instances { stage, .. } = module.items[gatherer].kind {
                self.walk.require(nodes[gatherer], self.instances[id].node(stage));
            }
        }
        id
    }

    fn add_module(
        &mut self,
        caller: FrameId,
        item: ItemId,
        call: &'c Call,
        address: Address,
    ) -> FrameId {
        let id = self.add_frame(
            &call.module,
            Some((caller, call)),
            address,
            self.frames[caller].nodes[item],
        );
        let (outer, inner) = (&self.frames[caller], &self.frames[id]);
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
        for &gatherer in &outer.module.items[item].gatherers {
            let node = outer.nodes[gatherer];
            if let Kind::Outputs { only: Some(output), .. } = outer.module.items[gatherer].kind {
                self.walk.require(node, inner.nodes[output]);
                continue;
            }
            // A module is ready without the addresses that nothing reads.
            let parts = inner_items().filter(|(item, _)| {
                !matches!(item.kind, Kind::Instances { stage: Stage::Settled, .. })
            });
            parts.for_each(|(_, &part)| self.walk.require(node, part));
        }
        id
    }

    pub(super) fn add_frame(
        &mut self,
        module: &'c Module,
        caller: Option<(FrameId, &'c Call)>,
        address: Address,
        parent: NodeId,
    ) -> FrameId {
        let id = self.frames.len();
        let nodes: Vec<_> = (0..module.items.len())
            .map(|item| self.walk.add_behind(parent, Node::Item(id, item)))
            .collect();
        self.frames.push(Frame {
            module,
            address,
            caller,
            each: Each::single(),
            is_active: false,
            values: vec![Value::unknown(); nodes.len()],
            nodes: nodes.clone(),
            providers: HashMap::new(),
            made: HashMap::new(),
            members: HashMap::new(),
        });
        for (item, &node) in module.items.iter().zip(&nodes) {
            item.needs.iter().for_each(|&need| self.walk.require(node, nodes[need]));
            if let Kind::Resource(resource) = &item.kind
                && let Some(Some((frame, provider))) =
                    self.diagnostics.take(self.find_provider(id, &resource.provider))
            {
                self.walk.require(node, self.frames[frame].nodes[provider]);
            }
        }
        id
    }

    /// The block that `name` stands for in a frame. `None` is a default provider with no block.
    pub(super) fn find_provider(
        &self,
        id: FrameId,
        name: &Name,
    ) -> Result<Option<(FrameId, ItemId)>, Diagnostic> {
        let Frame { module, caller, .. } = &self.frames[id];
        let own = module.names.get(&format!("provider.{}", name.text)).copied();
        // An empty block in a module only says that the caller supplies the provider.
        let is_configured = |item: &ItemId| match &module.items[*item].kind {
            Kind::Provider(body) => !body.attributes.is_empty() || !body.blocks.is_empty(),
            _ => false,
        };
        let is_alias = name.text.contains('.');
        match (own, caller) {
            (Some(item), _) if is_configured(&item) => Ok(Some((id, item))),
            (_, Some((caller, call))) if let Some(passed) = call.providers.get(&name.text) => {
                self.find_provider(*caller, passed)
            }
            (_, Some((caller, _))) if !is_alias => self.find_provider(*caller, name),
            (Some(item), _) => Ok(Some((id, item))),
            (None, _) if !is_alias || module.is_partial => Ok(None),
            // A module that is validated by itself has no caller to supply it.
            (None, None) if module.expected_providers.contains(&name.text) => Ok(None),
            (None, _) => {
                let known =
                    module.items.iter().filter_map(|item| item.name.strip_prefix("provider."));
                let error = Diagnostic::error(format!(
                    "there is no provider `{}` in this module",
                    name.text
                ))
                .at(&name.span);
                Err(error
                    .suggest(&name.text, known)
                    .hint("add a `provider` block with that `alias`, or pass one in `providers`"))
            }
        }
    }
}
