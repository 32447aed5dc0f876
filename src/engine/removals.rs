//! Which members leave the stack, because the configuration no longer holds them.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::draft::Draft;
use super::open_stack::OpenStack;
use super::order::RemovalGraph;
use super::plan::{Declared, Goal, Plan, Removal, SideEffects};
use super::services::Services;
use crate::config::Address;
use crate::diagnostic::Diagnostic;
use crate::object::JsonExt;
use crate::plan::{Action, Change, Family, ResourceId};
use crate::provider::Member;

/// `left_out` are the instances that `--target` and `--exclude` kept out of the plan.
pub fn of(
    stack: &Rc<OpenStack>,
    plan: &Plan,
    draft: &Draft,
    left_out: &[&Declared],
    services: &Services,
) -> Vec<Removal> {
    let removals = undeclared(stack, plan, draft, left_out, services);
    let mut removals = selected(removals, stack, plan.goal, services);
    if stack.stack.was_lost {
        let is_unattended = services.options.is_unattended;
        let withheld = if is_unattended { std::mem::take(&mut removals).len() } else { 0 };
        services.warn(&lost_record(stack, withheld));
    }
    removals
}

fn undeclared(
    stack: &Rc<OpenStack>,
    plan: &Plan,
    draft: &Draft,
    left_out: &[&Declared],
    services: &Services,
) -> Vec<Removal> {
    let here = plan.declared.iter().filter(|it| {
        it.change.family != Family::Data && it.stack.iter().all(|its| its.key() == stack.key())
    });
    let (named, unnamed): (Vec<_>, Vec<_>) = here.partition(|it| {
        it.stack.is_some() && it.change.id.is_some() && !it.address.is_placeholder()
    });
    let declared: HashSet<_> = named.iter().chain(left_out).flat_map(|it| &it.change.id).collect();
    let undeclared = stack.members.iter().filter(|(id, _)| !declared.contains(id)).collect_vec();
    if undeclared.is_empty() {
        return vec![];
    }
    // Had two clusters been told apart wrongly, this would keep one from pruning the other.
    let objects = plan.declared.iter().filter(|it| it.change.family == Family::Object);
    let uids: HashSet<_> = objects.filter_map(|it| Some(it.change.live.as_ref()?.uid())).collect();
    let is_declared_elsewhere = |id: &ResourceId, member: &dyn Member| {
        id.family() == Family::Object && member.object().is_some_and(|it| uids.contains(it.uid()))
    };
    let blocks: HashMap<_, _> =
        draft.declared.iter().filter_map(|it| Some((it.change.id.as_ref()?, it.block))).collect();

    let removal = |(id, member): (&ResourceId, &Rc<dyn Member>)| {
        let (entry, address) = (stack.stack.entry(id), stack.address_of(id));
        let is_left_out = |own: &Address| left_out.iter().any(|it| it.address.covers(own));
        let mut rollback = services.options.rollback.iter();
        if is_declared_elsewhere(id, &**member)
            || address.as_ref().is_some_and(is_left_out)
            || rollback.any(|it| it.keeps(address.as_ref(), &**member))
        {
            return None;
        }
        let destroys = address.as_ref().and_then(|it| services.refactorings.destroys(it));
        let is_forgotten = plan.goal == Goal::Forget
            || destroys == Some(false)
            || member.is_never_deleted()
            || entry.is_some_and(|entry| entry.is_never_deleted);
        let draft_change = member.draft(if is_forgotten { Action::Forget } else { Action::Delete });
        let block =
            blocks.get(id).copied().or_else(|| draft.evaluation.tree().block_at(address.as_ref()?));
        Some(Removal {
            is_protected: match block {
                Some(block) => block.lifecycle.prevent_destroy,
                None => destroys.is_none() && entry.is_some_and(|entry| entry.prevent_destroy),
            },
            change: Change {
                uncertain: unnamed.iter().any(|it| could_be(it, id, address.as_ref())),
                ..draft_change
            },
            address,
            stack: stack.clone(),
            id: id.clone(),
            member: member.clone(),
            side_effects: SideEffects::default(),
            replacement: None,
            goes_first: false,
        })
    };
    undeclared.into_iter().filter_map(removal).collect()
}

/// Whether an instance that is not fully known may turn out to be the member.
fn could_be(declared: &Declared, id: &ResourceId, address: Option<&Address>) -> bool {
    let Some(resource) = declared.as_instance().resource else { return false };
    let is_planned = declared.stack.is_some() && !declared.address.is_placeholder();
    let is_at_its_address = address.is_some_and(|address| declared.address.covers(address));
    !(is_planned && declared.change.has_generated_name)
        && declared.change.family == id.family()
        && (is_at_its_address || resource.could_be(id))
}

/// Deleting runs against the recorded order, so a target takes along what needed it.
fn selected(
    mut removals: Vec<Removal>,
    stack: &OpenStack,
    goal: Goal,
    services: &Services,
) -> Vec<Removal> {
    let selection = &services.options.selection;
    if goal == Goal::Forget {
        removals.retain(|it| it.address.as_ref().is_some_and(|it| selection.includes(it)));
    } else if selection.is_partial() {
        let RemovalGraph { graph, nodes, .. } =
            RemovalGraph::new(stack, &services.registry, &removals.iter().collect_vec());
        let addresses = removals.iter().map(|removal| removal.address.as_ref());
        let left_out =
            selection.left_out(&graph, &nodes.iter().copied().zip(addresses).collect_vec());
        let mut nodes = nodes.iter();
        removals.retain(|_| nodes.next().is_some_and(|node| !left_out.contains(node)));
    }
    removals
}

fn lost_record(stack: &OpenStack, withheld: usize) -> Diagnostic {
    let name = &stack.stack.name.name;
    let warning = Diagnostic::warning(format!("the record of stack `{name}` is lost or damaged"))
        .note("its members were found by their label, and the next apply writes the record anew");
    match withheld {
        0 => warning,
        _ => warning.note(format!(
            "{withheld} of them would go, but this run deletes nothing unasked; the next one will"
        )),
    }
}
