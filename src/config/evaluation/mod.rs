//! Walks a configuration: evaluates its values, and returns the work on resources as tasks.
//!
//! The graph grows as `count` and `for_each` expand, and is kept from one walk to the next, so the
//! edges that a plan adds order the apply. An instance whose key a later walk lacks is inactive.

mod credentials;
mod cycle;
mod expand;
mod imports;
mod instance;
mod items;
mod module_instance;
mod moves;
mod provider;
mod providers;
mod provision;
mod resources;
mod scope;
mod task;
mod tree;

use std::rc::Rc;

use foldhash::HashSet;

use expand::{Expansion, has_too_many_nodes};
pub use imports::Import;
use instance::Instance;
use module_instance::ModuleId;
pub use provider::ProviderFunctions;
use scope::ModuleScope;
pub use task::{Done, Provision, Task, Work, Write};
use tree::ROOT;
pub use tree::{Node, Tree};

use super::module::{ItemId, Kind};
use super::{Address, Config, Inputs, Mode, ProviderConfig, Stage, StateLocation};
use crate::diagnostic::{Diagnostics, Outcome};
use crate::eval::{Phase, references};
use crate::graph::{Graph, NodeId, Turn, Walk};
use crate::syntax::Expr;
use crate::value::{Selection, Value};

type ItemLocation = (ModuleId, ItemId);

/// A walk of a configuration. It decides whose turn it is, and keeps the results in its [`Tree`].
pub struct Evaluation<'c> {
    tree: Tree<'c>,
    walk: Walk<Node>,
    /// Nodes that finish at once, with an unknown value.
    excluded: HashSet<NodeId>,
    /// The instances that the plan changes, and the values that are made from those.
    changing: HashSet<NodeId>,
    /// The provider whose cluster holds the stack's state, and its block.
    home: Option<(Rc<ProviderConfig>, Option<ItemLocation>)>,
    diagnostics: Diagnostics,
}

impl<'c> Evaluation<'c> {
    pub fn new(config: &'c Config, inputs: &'c Inputs) -> Self {
        let mut graph = Graph::default();
        let start = graph.add(Node::Start);
        let mut evaluation = Self {
            tree: Tree {
                inputs,
                phase: Phase::Plan,
                modules: vec![],
                instances: vec![],
                functions: None,
                pinned_providers: vec![],
                given_providers: config.providers.iter().map(|it| (start, it.clone())).collect(),
            },
            walk: Walk::new(graph),
            excluded: HashSet::default(),
            changing: HashSet::default(),
            home: None,
            diagnostics: Diagnostics::default(),
        };
        evaluation.expansion().add_module_instance(&config.root, None, Default::default(), start);
        evaluation.tree.modules[ROOT].is_active = true;
        evaluation
    }

    pub fn with_functions(mut self, functions: Option<Rc<dyn ProviderFunctions>>) -> Self {
        self.tree.functions = functions;
        self
    }

    /// Makes later plans use these providers, even if what they are made from is about to change.
    pub fn pin_providers(&mut self, providers: Vec<Rc<ProviderConfig>>) {
        self.tree.pinned_providers = providers;
    }

    pub fn graph(&self) -> &Graph<Node> {
        self.walk.graph()
    }

    pub fn tree(&self) -> &Tree<'c> {
        &self.tree
    }

    pub fn instance_at(&self, node: NodeId) -> Option<&Instance<'c>> {
        if let Node::Instance(id, _) = self.graph()[node] {
            self.tree.instances.get(id)
        } else {
            None
        }
    }

    /// The `import` blocks of every module instance, with the values of the last walk.
    pub fn imports(&self) -> Outcome<Vec<Import>> {
        imports::all(&self.tree)
    }

    /// The root module's variables that a provider's credentials are made from.
    pub fn credential_variables(&self) -> HashSet<&'c str> {
        credentials::variables(&self.tree, self.graph())
    }

    /// The destroy provisioners for `address`. `self_object` is called only if there are any.
    pub fn destroy_provisioners(
        &self,
        address: &Address,
        self_object: impl Fn() -> Value,
    ) -> Outcome<Vec<Provision>> {
        provision::on_destroy(&self.tree, address, self_object)
    }

    /// Evaluates a `console` expression in the root module, and formats the result.
    pub fn answer(&self, expr: &Expr) -> Result<String, Diagnostics> {
        let module = self.tree.modules[ROOT].module;
        let undeclared =
            references(expr).into_iter().filter_map(|reference| module.referent(reference).err());
        undeclared.collect::<Diagnostics>().into_result(())?;
        ModuleScope::new(&self.tree, ROOT).evaluator().answer(expr)
    }

    /// Starts another walk. Each pair in `edges` makes a node wait for another, unless that would
    /// close a cycle.
    pub fn restart(&mut self, phase: Phase, edges: impl IntoIterator<Item = (NodeId, NodeId)>) {
        let mut graph = std::mem::replace(&mut self.walk, Walk::new(Graph::default())).into_graph();
        edges
            .into_iter()
            .chain(self.home_edges())
            .for_each(|(node, need)| graph.try_require(node, need));
        self.walk = Walk::new(graph);
        self.changing.clear();
        self.tree.reset(phase);
    }

    /// Sets the provider that later walks use for blocks whose values are stored in the state.
    pub fn set_home(&mut self, provider: Rc<ProviderConfig>) {
        let location = providers::use_as_home(&mut self.tree, &provider, &mut self.diagnostics);
        self.home = Some((provider, location));
    }

    fn home_edges(&self) -> Vec<(NodeId, NodeId)> {
        let Some((_, Some((module_instance, item)))) = self.home else { return vec![] };
        let items = self.tree.modules.iter().flat_map(|module_instance| {
            module_instance.module.items.iter().zip(&module_instance.nodes)
        });
        let kept = items.filter(
            |(item, _)| matches!(&item.kind, Kind::Resource(it) if it.state_location() == StateLocation::Home),
        );
        kept.map(|(_, node)| (*node, self.tree.modules[module_instance].nodes[item])).collect()
    }

    /// Excludes these nodes from every later walk.
    pub fn exclude(&mut self, nodes: HashSet<NodeId>) {
        self.excluded = nodes;
    }

    /// Returns the next task, or `None` if nothing can start until a task is completed.
    pub fn next_task(&mut self) -> Option<Task<'c>> {
        loop {
            let (node, failed) = match self.walk.next_turn()? {
                Turn::Run(node) => (node, None),
                Turn::Skip { node, failed } => (node, Some(failed)),
            };
            let is_wanted = !self.excluded.contains(&node);
            match (self.graph()[node], failed) {
                (Node::Instance(id, Stage::Written), Some(failed)) => {
                    let cause = self.tree.address_of(self.graph()[failed]);
                    return Some(self.new_task(node, id, Work::Skip { cause }));
                }
                (_, Some(_)) => {}
                (Node::Instance(id, stage), _)
                    if is_wanted
                        && !has_too_many_nodes(self.graph())
                        && self.tree.instances[id].is_active =>
                {
                    if let Some(task) = self.task(node, id, stage) {
                        return Some(task);
                    }
                }
                (Node::Provision(id), _) if is_wanted && self.tree.instances[id].is_active => {
                    if let Some(task) = self.provision(node, id) {
                        return Some(task);
                    }
                }
                (Node::Item(module_instance, item), _)
                    if is_wanted && self.tree.modules[module_instance].is_active =>
                {
                    if self.follows_change(node) {
                        self.changing.insert(node);
                    }
                    let outcome = self.run_item(module_instance, item);
                    self.tree.modules[module_instance].values[item] =
                        self.finish_node(node, outcome).unwrap_or_else(Value::unknown);
                }
                _ => self.walk.finish(node),
            }
        }
    }

    /// Takes in the result of a task.
    pub fn complete(&mut self, node: NodeId, outcome: Result<Done, Diagnostics>) {
        let Node::Instance(id, stage) = self.graph()[node] else {
            self.finish_node(node, outcome);
            return;
        };
        if outcome.as_ref().is_ok_and(|done| done.is_changing) {
            self.changing.insert(node);
        }
        let instance = &self.tree.instances[id];
        let outcome =
            outcome.and_then(|done| resources::accept(&self.tree, instance, stage, done.value));
        self.tree.instances[id].value =
            self.finish_node(node, outcome).unwrap_or_else(Value::unknown);
    }

    fn run_item(&mut self, id: ModuleId, item: ItemId) -> Result<Value, Diagnostics> {
        match self.tree.modules[id].module.items[item].kind {
            Kind::Resource(_) | Kind::ModuleCall(_) => {
                self.expansion().expand(id, item).map(|()| Value::null())
            }
            _ => items::evaluate(&mut self.tree, id, item, &mut self.diagnostics),
        }
    }

    fn expansion(&mut self) -> Expansion<'_, 'c> {
        let Self { tree, walk, diagnostics, .. } = self;
        Expansion { tree, walk, diagnostics }
    }

    /// The task for one stage of an instance. `None` if there is no work, or evaluation failed.
    fn task(&mut self, node: NodeId, id: usize, stage: Stage) -> Option<Task<'c>> {
        let (instance, follows_change) = (&self.tree.instances[id], self.follows_change(node));
        let work = match (stage, self.tree.phase) {
            (Stage::Written, phase) => {
                let mut errors = Diagnostics::default();
                let (block, triggers) = resources::evaluate(&self.tree, instance, &mut errors);
                let is_trigger = instance.resource.uses.as_trigger;
                let provider_follows_change = !self.changing.is_empty()
                    && providers::node_of(&self.tree, instance)
                        .is_some_and(|node| self.uses_change(node));
                let uses_change = instance.resource.mode != Mode::Managed && self.uses_change(node);
                let own_provider = providers::select(&mut self.tree, id, &mut errors);
                let provider = self.home_of(id).unwrap_or_else(|| own_provider.clone());
                if errors.has_errors() && phase == Phase::Apply {
                    return self.finish_node(node, Err(errors));
                }
                self.diagnostics.extend(errors);
                if is_trigger {
                    self.tree.instances[id].content = block.to_value();
                }
                Work::Write(Write {
                    block,
                    provider,
                    own_provider,
                    provider_follows_change,
                    follows_change,
                    uses_change,
                    triggers,
                })
            }
            (_, Phase::Apply) => Work::Wait(stage),
            (_, Phase::Plan) => {
                let done = Done { value: instance.value.clone(), is_changing: follows_change };
                self.complete(node, Ok(done));
                return None;
            }
        };
        Some(self.new_task(node, id, work))
    }

    /// The task that runs an instance's provisioners. `None` if evaluating them failed.
    fn provision(&mut self, node: NodeId, id: usize) -> Option<Task<'c>> {
        if self.follows_change(node) {
            self.changing.insert(node);
        }
        match provision::on_create(&self.tree, &self.tree.instances[id]) {
            Ok(all) => Some(self.new_task(node, id, Work::Provision(all))),
            Err(errors) => self.finish_node(node, Err(errors)),
        }
    }

    fn new_task(&self, node: NodeId, id: usize, work: Work) -> Task<'c> {
        let Instance { address, resource, .. } = &self.tree.instances[id];
        let reads_itself =
            !resource.lifecycle.postconditions.is_empty() || !resource.provisioners.is_empty();
        let is_read_whole = reads_itself || self.tree.inputs.is_queried;
        let selection = if is_read_whole { &Selection::Whole } else { &resource.uses.attributes };
        Task { node, address: address.clone(), resource, work, selection }
    }

    fn follows_change(&self, node: NodeId) -> bool {
        !self.changing.is_empty()
            && self.graph().needs(node).any(|need| self.changing.contains(&need))
    }

    /// Like `follows_change`, but a resource that stays as it is passes nothing on.
    fn uses_change(&self, node: NodeId) -> bool {
        let (graph, mut seen, mut pending) = (self.graph(), HashSet::default(), vec![node]);
        while let Some(node) = pending.pop() {
            for need in graph.needs(node).filter(|it| self.changing.contains(it)) {
                match (graph[node], graph[need]) {
                    (_, Node::Instance(_, Stage::Written)) => return true,
                    // The instances of a block also wait for the block itself.
                    (Node::Item(..), Node::Item(module, item))
                        if let Kind::Resource(_) =
                            self.tree.modules[module].module.items[item].kind => {}
                    _ => pending.extend(seen.insert(need).then_some(need)),
                }
            }
        }
        false
    }

    /// Finishes a node. A plan continues past an error, to find them all; an apply skips the
    /// dependents.
    fn finish_node<T>(&mut self, node: NodeId, outcome: Result<T, Diagnostics>) -> Option<T> {
        match (&outcome, self.tree.phase) {
            (Err(_), Phase::Apply) => self.walk.fail(node),
            _ => self.walk.finish(node),
        }
        self.diagnostics.take(outcome)
    }

    /// Takes the diagnostics of the walk that has just ended.
    pub fn take_diagnostics(&mut self) -> Diagnostics {
        let mut diagnostics = std::mem::take(&mut self.diagnostics);
        diagnostics.extend(providers::take_errors(&mut self.tree));
        if !self.walk.is_complete() {
            let describe = |nodes: &Vec<NodeId>| {
                cycle::describe(&self.tree, nodes.iter().map(|&node| self.graph()[node]))
            };
            diagnostics.extend(self.graph().cycles().iter().map(describe));
        }
        if self.tree.phase == Phase::Plan {
            diagnostics.extend(moves::from_declared(&self.tree));
        }
        diagnostics
    }

    /// The home's provider, for an instance whose values are stored or read there.
    fn home_of(&self, instance: usize) -> Option<Rc<ProviderConfig>> {
        let place = self.tree.instances[instance].resource.state_location();
        let (home, location) = self.home.as_ref().filter(|_| place == StateLocation::Home)?;
        let block = location.and_then(|(id, item)| self.tree.modules[id].providers.get(&item));
        let mut instances = block.into_iter().flat_map(|it| it.instances.values());
        Some(instances.find(|it| it.address == home.address).unwrap_or(home).clone())
    }
}
