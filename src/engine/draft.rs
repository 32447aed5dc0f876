//! The first walk. It asks nobody, and finds every error that needs no cluster.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::decoded_objects::DecodedObjects;
use super::names::Names;
use super::plan::{Declared, SideEffects};
use super::{local_exec, order};
use crate::config::{
    Address, Config, Evaluation, Findings, Inputs, Node, ProviderConfig, ProviderFunctions,
    ResourceBlock, StateLocation, Task, Work, Write,
};
use crate::diagnostic::{Diagnostic, Diagnostics, Severity};
use crate::environment::Environment;
use crate::graph::{Graph, NodeId};
use crate::plan::{Change, Family, Secrets};
use crate::provider::{DecodeRequest, Decoded, Registry};
use crate::syntax::Expr;
use crate::value::Value;

/// A configuration that has been evaluated and decoded as far as the files alone allow.
pub struct Draft<'c> {
    pub(super) evaluation: Evaluation<'c>,
    pub(super) environment: Environment,
    pub(super) registry: Rc<Registry>,
    /// Sorted by address.
    pub(super) declared: Vec<Declared<'c>>,
    /// `None` unless a run follows.
    pub(super) decoded: Option<DecodedObjects>,
    /// What `self` is for each instance with a destroy provisioner, by the files alone.
    pub(super) selves: Vec<(Address, Value)>,
    /// The blocks that could not be decoded.
    faulty: Vec<(&'c ResourceBlock, Rc<ProviderConfig>)>,
}

impl<'c> Draft<'c> {
    pub fn new(
        config: &'c Config,
        inputs: &'c Inputs,
        registry: Rc<Registry>,
        findings: &mut Findings,
    ) -> Self {
        Self::walk(config, inputs, registry, None, findings)
    }

    /// The same, and it keeps what a plan would otherwise decode again.
    pub fn for_run(
        config: &'c Config,
        inputs: &'c Inputs,
        registry: Rc<Registry>,
        findings: &mut Findings,
    ) -> Self {
        Self::walk(config, inputs, registry, Some(DecodedObjects::default()), findings)
    }

    fn walk(
        config: &'c Config,
        inputs: &'c Inputs,
        registry: Rc<Registry>,
        decoded: Option<DecodedObjects>,
        findings: &mut Findings,
    ) -> Self {
        registry.prepare(config);
        let functions = registry.plugins.clone().map(|it| it as Rc<dyn ProviderFunctions>);
        let mut draft = Self {
            evaluation: Evaluation::new(config, inputs).with_functions(functions),
            environment: inputs.environment.clone(),
            registry,
            declared: vec![],
            decoded,
            selves: vec![],
            faulty: vec![],
        };
        let (names, mut with_instances) = (Names::default(), HashSet::default());
        let mut of_plugins = BTreeMap::new();
        while let Some(task) = draft.evaluation.next_task() {
            let (value, object) = match &task.work {
                Work::Write(write) => {
                    with_instances.insert(&task.resource.header);
                    if draft.registry.is_of_plugin(task.resource) {
                        let provider = &write.own_provider;
                        of_plugins.insert(provider.address.clone(), provider.clone());
                    }
                    draft.add(&task, write, &names, findings)
                }
                _ => (Value::null(), None),
            };
            if let (Some(kept), Some(object), Work::Write(write)) =
                (&mut draft.decoded, object, task.work)
            {
                kept.keep(task.node, write.block, object);
            }
            draft.evaluation.complete(task.node, Ok(value.into()));
        }
        draft.declared.sort_by(|one, other| one.address.cmp(&other.address));
        findings.diagnostics.extend(draft.evaluation.take_diagnostics());

        // What no instance uses today must be valid too.
        let blocks = config.resources();
        findings.diagnostics.extend(draft.registry.unserved_types(&blocks, &with_instances));
        for block in blocks {
            for outline in block.provisioner_outlines(&mut Diagnostics::default()) {
                findings.diagnostics.take(local_exec::arguments(&outline));
            }
            if !with_instances.contains(&block.header) || block.has_dynamic_blocks() {
                check_outline(&draft.registry, block, &mut findings.diagnostics);
            }
        }
        for provider in of_plugins.values() {
            findings.diagnostics.extend(draft.registry.check_plugin_config(provider));
        }
        let providers = draft.providers();
        let used =
            draft.declared.iter().map(|it| &it.provider).chain(draft.faulty.iter().map(|it| &it.1));
        let used: HashSet<_> = used.chain(providers.first()).map(|it| &it.address).collect();
        for provider in &providers {
            for mut problem in draft.registry.check_config(provider) {
                // Terraform checks no block that nothing uses.
                if !used.contains(&provider.address) {
                    problem.severity = Severity::Warning;
                }
                findings.diagnostics.push(problem);
            }
        }
        providers.into_iter().take(1).for_each(|home| draft.evaluation.set_home(home));
        draft
    }

    /// Returns what references to the instance see and, if it is a Kubernetes object, that object.
    fn add(
        &mut self,
        task: &Task<'c>,
        write: &Write,
        names: &Names,
        findings: &mut Findings,
    ) -> (Value, Option<Decoded>) {
        let (address, block, provider) = (&task.address, task.resource, write.provider.clone());
        let request =
            DecodeRequest { block, address, content: &write.block, provider: Some(&provider) };
        let decoded = self.registry.decode(&request, findings);
        let value = decoded.as_ref().map_or_else(Value::unknown, |it| it.value_for(task));
        self.selves
            .extend(block.has_destroy_provisioners().then(|| (address.block(), value.clone())));
        let Some(change) = decoded.as_ref().map(Decoded::draft) else {
            self.faulty.push((block, provider));
            return (value, None);
        };
        Secrets::of(&[&change.body], &change.sensitive).register_in(&self.environment);
        if let Some(id) = &change.id {
            id.names().for_each(|name| self.environment.secrets().exempt(name));
            findings.diagnostics.take(names.add(&provider.address, id, address, &block.header));
        }
        let object = decoded.filter(|_| change.family == Family::Object);
        self.declared.push(Declared {
            address: address.clone(),
            node: task.node,
            block,
            provider,
            stack: None,
            decoded: None,
            change,
            side_effects: SideEffects::default(),
        });
        (value, object)
    }

    /// The provider blocks that lead to the stack's locations, as the last walk evaluated them. The
    /// first is that of its home.
    pub(super) fn providers(&self) -> Vec<Rc<ProviderConfig>> {
        let written = self.evaluation.tree().providers().into_iter().map(|(_, provider)| provider);
        let used =
            self.declared.iter().filter(|it| it.block.state_location() == StateLocation::Provider);
        let used = used.map(|it| &it.provider).unique_by(|provider| &provider.address);
        self.registry.backend.select(written.collect(), used.cloned().collect())
    }

    /// The instances at these nodes, and all that they depend on.
    pub(super) fn upstream(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<&Declared<'c>> {
        let nodes: HashSet<_> = self.evaluation.graph().sorted(nodes).into_iter().collect();
        self.declared.iter().filter(|it| nodes.contains(&it.node)).collect()
    }

    /// The plugins' resources that the provider block of the stack's home is made from.
    pub(super) fn cluster_resources(&self) -> Vec<&Declared<'c>> {
        if self.declared.iter().all(|it| it.change.plugin.is_none()) {
            return vec![];
        }
        let (all, home) = (self.evaluation.tree().providers(), self.providers());
        let is_home =
            |it: &ProviderConfig| home.first().is_some_and(|home| home.address == it.address);
        let mut upstream = self.upstream(all.iter().filter(|it| is_home(&it.1)).map(|it| it.0));
        upstream.retain(|it| it.change.plugin.is_some());
        upstream
    }

    /// The graph of references, with the order that the providers infer.
    pub(super) fn ordered_graph(&self) -> Graph<Node> {
        order::graph_for_apply(&self.evaluation, &self.registry, &self.declared)
    }

    /// The Kubernetes objects, each after those that it needs.
    pub fn objects(&self) -> Vec<(&Address, &Change)> {
        let by_node: HashMap<_, _> = self.declared.iter().map(|it| (it.node, it)).collect();
        let sorted = self.ordered_graph().sorted(self.declared.iter().map(|it| it.node));
        sorted
            .iter()
            .filter_map(|node| by_node.get(node))
            .filter(|it| it.change.family == Family::Object)
            .map(|it| (&it.address, &it.change))
            .collect()
    }

    /// Each instance with those that it directly waits for.
    pub fn dependencies(&self) -> Vec<(&Address, BTreeSet<&Address>)> {
        let graph = self.ordered_graph();
        let nearest = |start: NodeId| {
            let (mut pending, mut seen) = (graph.needs(start).collect_vec(), HashSet::default());
            let mut found = BTreeSet::new();
            while let Some(node) = pending.pop() {
                match self.evaluation.instance_at(node) {
                    Some(instance) => _ = found.insert(&instance.address),
                    None => pending.extend(graph.needs(node).filter(|need| seen.insert(*need))),
                }
            }
            found
        };
        self.declared.iter().map(|it| (&it.address, nearest(it.node))).collect()
    }

    /// The family of each instance, by address.
    pub fn families(&self) -> impl Iterator<Item = (&Address, Family)> {
        self.declared.iter().map(|it| (&it.address, it.change.family))
    }

    pub fn answer(&self, expr: &Expr) -> Result<String, Diagnostics> {
        self.evaluation.answer(expr)
    }

    /// Has the providers look for newer schemas of the blocks that could not be decoded.
    pub async fn refresh_schemas(&self) {
        for (block, config) in &self.faulty {
            if let Some(provider) = self.registry.provider_of(block) {
                provider.refresh_schema(block, config).await;
            }
        }
    }
}

/// Decodes a block with every reference unknown, and adds the errors that no instance has shown.
fn check_outline(registry: &Registry, block: &ResourceBlock, known: &mut Diagnostics) {
    let mut found = Findings::default();
    let content = &block.outline(&mut found.diagnostics);
    let request = DecodeRequest { block, address: &Address::default(), content, provider: None };
    registry.decode(&request, &mut found);
    let places: HashSet<_> =
        known.iter().filter_map(|it| Some(it.labels.first()?.span.clone())).collect();
    let is_new = |it: &Diagnostic| it.labels.first().is_none_or(|it| !places.contains(&it.span));
    known.extend(found.diagnostics.into_iter().filter(|it| it.is_error() && is_new(it)));
}
