//! Showing a finished plan to the providers.

use foldhash::HashMap;

use super::draft::Draft;
use super::plan::Plan;
use crate::plan::{Action, Family};
use crate::provider::Review;

pub fn of<'a>(plan: &'a Plan, draft: &'a Draft) -> Review<'a> {
    let graph = draft.evaluation.graph();
    let positions: HashMap<_, _> =
        plan.declared.iter().enumerate().map(|(position, it)| (it.node, position)).collect();
    let upstream = move |position: usize| {
        let nodes = graph.sorted(graph.needs(plan.declared[position].node));
        nodes.iter().filter_map(|node| positions.get(node).copied()).collect()
    };
    let changes = plan.declared.iter().map(|it| &it.change);
    let mut changes = changes.chain(plan.removals.iter().map(|it| &it.change));
    Review {
        stack: &plan.stack,
        instances: plan.declared.iter().map(|it| it.as_instance()).collect(),
        removals: (plan.removals.iter())
            .map(|it| (&it.stack.stack.location, &it.id, it.change.action))
            .collect(),
        locations: plan.locations().collect(),
        stores_secrets: !plan.outputs.is_empty()
            || changes.any(|it| it.family == Family::Addressed && it.action != Action::Keep),
        upstream: Box::new(upstream),
    }
}
