//! Finding the steps that cure what the server refuses in a plan. A refusal with no cure is an error.

use std::rc::Rc;

use foldhash::HashMap;
use futures::future::join_all;
use itertools::Itertools;

use super::draft::Draft;
use super::order;
use super::plan::{Declared, Plan, Removal};
use super::services::Services;
use crate::config::{ProviderConfig, Stage};
use crate::diagnostic::Diagnostics;
use crate::plan::{Change, Family, Refusal, SENSITIVE};

/// Orders each refused change after its cures, and says so in the plan.
pub async fn add_to(plan: &mut Plan<'_>, draft: &Draft<'_>, services: &Services) -> Diagnostics {
    let refused = plan.declared.iter().enumerate();
    let refused = refused.flat_map(|(at, it)| it.change.refusals.iter().map(move |one| (at, one)));
    let refused = refused.map(|(at, refusal)| (at, refusal.clone())).collect_vec();
    let mut errors = Diagnostics::default();
    if refused.is_empty() {
        return errors;
    }
    let found = join_all(refused.iter().map(|(at, it)| candidates(plan, *at, it, services))).await;
    let mut graph = order::graph_for_apply(&draft.evaluation, &services.registry, &plan.declared);
    let positions: HashMap<_, _> = plan.declared.iter().map(|it| it.node).zip(0usize..).collect();

    for ((at, refusal), (removals, changes)) in refused.into_iter().zip(found) {
        let (node, address) = (plan.declared[at].node, plan.declared[at].address.clone());
        for &cure in &changes {
            let instance = draft.evaluation.instance_at(plan.declared[cure].node);
            if let Some(ready) = instance.map(|it| it.node(Stage::Ready)) {
                graph.try_require(node, ready);
                plan.cures.push((node, ready));
            }
        }
        let upstream = graph.sorted(graph.needs(node));
        let upstream = upstream.iter().rev().filter_map(|it| positions.get(it)).collect_vec();
        let could_cure = |earlier: &Declared| {
            let mut providers = services.registry.providers();
            is_pending(earlier)
                && providers.any(|it| it.could_cure(&refusal, &earlier.as_instance()))
        };
        let earlier = (changes.iter().find(|it| upstream.contains(it)))
            .or_else(|| upstream.iter().copied().find(|it| could_cure(&plan.declared[**it])));
        let deletion = removals.first().map(|it| format!("deleting {}", plan.removals[*it].id));
        let Some(cure) = deletion.or(earlier.map(|it| plan.declared[*it].address.to_string()))
        else {
            errors.push(refusal.error);
            continue;
        };
        let note = services.run.environment.secrets().hide(&refusal.note(&cure), SENSITIVE);
        plan.declared[at].change.notes.push(note.clone());
        for removal in &mut plan.removals {
            let is_at_its_address = removal.address.as_ref() == Some(&address);
            let shown = removal.replacement.iter_mut().filter(|_| is_at_its_address);
            shown.for_each(|replacement| replacement.notes.push(note.clone()));
        }
        for position in removals {
            let (notes, note) =
                (&mut plan.removals[position].change.notes, format!("it goes before {address}"));
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
    errors
}

fn is_pending(declared: &Declared) -> bool {
    declared.change.family != Family::Data && declared.change.alters_content()
}

/// The positions of the removals, and of the other changes, that bear on a refusal.
async fn candidates(
    plan: &Plan<'_>,
    refused: usize,
    refusal: &Refusal,
    services: &Services,
) -> (Vec<usize>, Vec<usize>) {
    let (provider, location) =
        (&plan.declared[refused].provider, plan.declared[refused].location());
    let others = (plan.declared.iter().enumerate())
        .filter(|(at, it)| *at != refused && it.location() == location && is_pending(it))
        .map(|(at, it)| (at, &it.change));
    tokio::join!(
        obstacles(&plan.removals, (provider, location), refusal, services),
        cures_among(others.collect(), provider, refusal, services),
    )
}

/// The positions of the removals that cure a refusal at this location, and may go early.
pub async fn obstacles(
    removals: &[Removal],
    (provider, location): (&Rc<ProviderConfig>, &str),
    refusal: &Refusal,
    services: &Services,
) -> Vec<usize> {
    let steps = (removals.iter().enumerate())
        .filter(|(_, it)| it.stack.key() == location && it.may_go_early())
        .map(|(at, it)| (at, &it.change));
    cures_among(steps.collect(), provider, refusal, services).await
}

async fn cures_among(
    steps: Vec<(usize, &Change)>,
    config: &Rc<ProviderConfig>,
    refusal: &Refusal,
    services: &Services,
) -> Vec<usize> {
    let changes = steps.iter().map(|(_, change)| *change).collect_vec();
    let asked = services.registry.providers().map(|it| it.find_cures(config, refusal, &changes));
    join_all(asked).await.into_iter().flatten().map(|found| steps[found].0).collect()
}
