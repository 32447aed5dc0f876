//! The order that the configuration does not spell out, as the providers infer it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::open_stack::OpenStack;
use super::plan::{Declared, Removal};
use crate::config::{Evaluation, Node};
use crate::eval::Phase;
use crate::graph::{Graph, NodeId};
use crate::plan::{Family, ResourceId};
use crate::provider::{Dependency, Registry, RemovalOrder};
use crate::state::Entry;

/// The first node needs the second.
pub type Edge = (NodeId, NodeId);

/// The edges that a plan needs, such as from a data source to what it reads.
pub fn for_plan(evaluation: &Evaluation, registry: &Registry, declared: &[Declared]) -> Vec<Edge> {
    edges(evaluation, declared, inferred(registry, declared, Phase::Plan))
}

/// The edges from each data source that a plan has read too early, to the change that it reads. Only
/// a plan shows what a chart contains, and which provider blocks reach the same cluster.
pub fn of_early_reads(
    evaluation: &Evaluation,
    registry: &Registry,
    planned: &[Declared],
) -> Vec<Edge> {
    if !planned.iter().any(|it| it.change.family == Family::Data) {
        return vec![];
    }
    let follows = |one: &Declared, other: &Declared| {
        evaluation.graph().sorted([one.node]).contains(&other.node)
    };
    let mut reads = inferred(registry, planned, Phase::Plan);
    reads.retain(|it| {
        let (reader, writer) = (&planned[it.instance], &planned[it.needs]);
        reader.change.family == Family::Data
            && writer.change.alters_content()
            && !follows(reader, writer)
            && !follows(writer, reader)
    });
    edges(evaluation, planned, reads)
}

/// Strongest first.
pub fn for_apply(evaluation: &Evaluation, registry: &Registry, declared: &[Declared]) -> Vec<Edge> {
    let inferred = edges(evaluation, declared, inferred(registry, declared, Phase::Apply));
    [evaluation.tree().provider_edges(), inferred].concat()
}

/// The graph of references, with the edges that an apply adds.
pub fn graph_for_apply(
    evaluation: &Evaluation,
    registry: &Registry,
    declared: &[Declared],
) -> Graph<Node> {
    let mut graph = evaluation.graph().clone();
    let edges = for_apply(evaluation, registry, declared);
    edges.into_iter().for_each(|(node, need)| graph.try_require(node, need));
    graph
}

fn inferred(registry: &Registry, declared: &[Declared], phase: Phase) -> Vec<Dependency> {
    let instances = declared.iter().map(Declared::as_instance).collect_vec();
    registry.providers().flat_map(|it| it.infer_order(&instances, phase)).collect()
}

fn edges(evaluation: &Evaluation, declared: &[Declared], all: Vec<Dependency>) -> Vec<Edge> {
    let edges = all.into_iter().filter_map(|it| {
        let needed = evaluation.instance_at(declared[it.needs].node)?;
        Some((declared[it.instance].node, needed.node(it.stage)))
    });
    edges.collect()
}

/// The removals of one stack as a graph, in which each needs those that must go before it.
pub struct RemovalGraph {
    pub graph: Graph<Option<Entry>>,
    /// The node of each removal.
    pub nodes: Vec<NodeId>,
    first: HashSet<NodeId>,
}

impl RemovalGraph {
    pub fn new(stack: &OpenStack, registry: &Registry, removals: &[&Removal]) -> Self {
        let mut graph = stack.record().order();
        let recorded: HashMap<_, _> =
            graph.ids().filter_map(|node| Some((graph[node].as_ref()?.id.clone(), node))).collect();
        let mut node_of = |id: &ResourceId| match id {
            // It has the place of the resource at its address.
            ResourceId::Deposed(address)
                if let Some(&current) = recorded.get(&ResourceId::addressed(address)) =>
            {
                let node = graph.add(None);
                graph
                    .needs(current)
                    .collect_vec()
                    .into_iter()
                    .for_each(|it| graph.require(node, it));
                graph.require(current, node);
                node
            }
            _ => recorded.get(id).copied().unwrap_or_else(|| graph.add(None)),
        };
        let nodes = removals.iter().map(|it| node_of(&it.id)).collect_vec();
        // The record may be lost, or older than these members.
        let members = removals.iter().map(|removal| &*removal.member).collect_vec();
        let mut first = HashSet::default();
        for provider in registry.providers() {
            let RemovalOrder { uses, first: early } = provider.order_removals(&members);
            uses.into_iter().for_each(|(user, used)| graph.try_require(nodes[user], nodes[used]));
            first.extend(early.into_iter().map(|position| nodes[position]));
        }
        Self { graph: graph.reversed(), nodes, first }
    }

    /// Makes all others wait for those that should go first. `--target` does not follow these edges.
    pub fn with_first_ones_first(mut self) -> Self {
        if !self.first.is_empty() {
            let earlier: HashSet<_> = self.graph.sorted(self.first.clone()).into_iter().collect();
            let all_gone = self.graph.add(None);
            for &node in &self.nodes {
                if self.first.contains(&node) {
                    self.graph.require(all_gone, node);
                } else if !earlier.contains(&node) {
                    self.graph.require(node, all_gone);
                }
            }
        }
        self
    }
}
