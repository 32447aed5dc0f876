//! Removing members, against the order in which they were made.

use std::cell::RefCell;

use foldhash::HashMap;
use futures::future::join_all;
use itertools::Itertools;

use super::drive::drive;
use super::event::Event;
use super::executor::Executor;
use super::open_stack::OpenStack;
use super::order::RemovalGraph;
use super::plan::{Goal, Plan, Removal};
use super::tally::Tally;
use crate::diagnostic::{Diagnostics, Outcome};
use crate::graph::{Turn, Walk};

/// The removals that follow the walk. A member that an instance has turned out to name stays.
pub fn due<'a>(executor: &'a Executor, plan: &'a Plan) -> impl Iterator<Item = &'a Removal> {
    plan.removals.iter().filter(|it| {
        !it.goes_first
            && !executor.records.is_removed(&it.stack, &it.id)
            && !executor.approval.is_declared(&it.stack, &it.id)
            && !holds_the_state(plan, it)
    })
}

/// A stack that made its own home deletes that last, which takes the state and the lock along.
pub fn holds_the_state(plan: &Plan, removal: &Removal) -> bool {
    plan.goal == Goal::Destroy
        && removal.may_delete()
        && removal.stack.store.container().as_ref() == Some(&removal.id)
}

pub async fn prune(executor: &Executor<'_>, tally: &Tally<'_>, plan: &Plan<'_>) -> Diagnostics {
    let each = plan.stacks.iter().map(|stack| {
        let removals = due(executor, plan).filter(|it| it.stack.key() == stack.key());
        prune_stack(executor, tally, stack, removals.collect_vec())
    });
    join_all(each).await.into_iter().flatten().collect()
}

async fn prune_stack(
    executor: &Executor<'_>,
    tally: &Tally<'_>,
    stack: &OpenStack,
    removals: Vec<&Removal>,
) -> Diagnostics {
    if removals.is_empty() {
        return Diagnostics::default();
    }
    let RemovalGraph { graph, nodes, .. } =
        RemovalGraph::new(stack, &executor.services.registry, &removals).with_first_ones_first();
    let at: HashMap<_, _> = nodes.into_iter().zip(removals).collect();
    let errors = RefCell::new(Diagnostics::default());
    drive(&mut Walk::new(graph), async |turn| match turn {
        Turn::Run(node) => {
            let Some(removal) = at.get(&node) else { return Some((node, true)) };
            let removed = remove(executor, tally, removal).await;
            let removed = removed.inspect_err(|_| tally.failed(removal.subject()));
            Some((node, errors.borrow_mut().take(removed).is_some()))
        }
        Turn::Skip { node, failed } => {
            let skipped = at.get(&node).zip(at.get(&failed));
            tally
                .summary()
                .skipped
                .extend(skipped.map(|(it, cause)| (it.subject(), cause.subject())));
            None
        }
    })
    .await;
    errors.into_inner()
}

/// Returns once the member is gone.
pub async fn remove(executor: &Executor<'_>, tally: &Tally<'_>, removal: &Removal) -> Outcome {
    match (executor.remove(removal).await?, removal.subject()) {
        (None, _) => {}
        // The resource that takes its place is counted, as the replacement.
        (Some(action), subject) if removal.replacement.is_some() => {
            executor.services.emit(Event::Finished { subject: &subject, action })
        }
        (Some(action), subject) => tally.finished(subject, action),
    }
    Ok(())
}
