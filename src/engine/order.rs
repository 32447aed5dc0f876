//! The edges that the configuration does not spell out.

use itertools::Itertools;

use super::plan::Declared;
use crate::config::{Evaluation, Node, Stage};
use crate::graph::{Graph, NodeId};
use crate::plan::{Milestone, infer_order};

/// Strongest first.
pub fn inferred_edges(evaluation: &Evaluation, declared: &[Declared]) -> Vec<(NodeId, NodeId)> {
    let mut edges = evaluation.provider_edges();
    let named =
        declared.iter().filter_map(|declared| Some((declared, declared.change.identity.as_ref()?)));
    let clusters = named
        .sorted_by_key(|(declared, _)| &declared.address)
        .into_group_map_by(|(declared, _)| declared.place());
    for (_, members) in clusters.into_iter().sorted_by_key(|(place, _)| *place) {
        let objects = members
            .iter()
            .map(|(declared, identity)| (*identity, &declared.change.body))
            .collect_vec();
        edges.extend(infer_order(&objects).into_iter().filter_map(|edge| {
            let stage =
                if edge.milestone == Milestone::Ready { Stage::Ready } else { Stage::Written };
            Some((
                members[edge.from].0.node,
                evaluation.instance_at(members[edge.to].0.node)?.node(stage),
            ))
        }));
    }
    edges
}

pub fn with_inferred_edges(evaluation: &Evaluation, declared: &[Declared]) -> Graph<Node> {
    let mut graph = evaluation.graph().clone();
    inferred_edges(evaluation, declared)
        .into_iter()
        .for_each(|(node, need)| graph.try_require(node, need));
    graph
}
