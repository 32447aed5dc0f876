//! Working out what stays at one location, and what each step of the plan takes along.

use std::rc::Rc;

use foldhash::HashSet;
use futures::future::{join_all, try_join_all};
use itertools::Itertools;

use super::losses::Losses;
use super::open_stack::OpenStack;
use super::plan::{Declared, Plan, Removal, SideEffects};
use super::records::entry_for;
use super::services::Services;
use super::wanted::Wanted;
use crate::diagnostic::{Diagnostic, Diagnostics, Outcome};
use crate::plan::{Action, Adoption, Effect, Family};
use crate::provider::Context;

/// Fails if a step would take along what must stay. That includes the blocks that are `left_out`.
pub async fn add_to(
    plan: &mut Plan<'_>,
    stack: &Rc<OpenStack>,
    left_out: &[&Declared<'_>],
    services: &Services,
) -> Outcome {
    let mut wanted = wanted(plan, stack, left_out, services).await?;
    let is_here = |location: &str| location == stack.key();
    let mut declared = plan.declared.iter_mut().filter(|it| is_here(it.location())).collect_vec();
    let mut removals = plan.removals.iter_mut().filter(|it| is_here(it.stack.key())).collect_vec();
    removals.iter_mut().for_each(|removal| hand_over(removal, &mut wanted));
    let effects = declared.iter().flat_map(|it| &it.change.effects).collect_vec();
    let conflicts = declared.iter().filter_map(|it| conflict(it, &wanted, &effects));
    let mut errors: Diagnostics = conflicts.collect();

    declared.retain(|it| it.change.action > Action::Create);
    removals.retain(|it| it.change.action == Action::Delete);
    let (of_declared, of_removals) = tokio::join!(
        join_all(declared.iter().map(|it| losses_of_change(it, stack, &wanted, services))),
        join_all(removals.iter_mut().map(|it| losses_of_removal(it, &wanted, services))),
    );
    let all = of_declared.into_iter().chain(of_removals);
    let all = all.map(|losses| errors.take(losses).unwrap_or_default()).collect_vec();

    // A member has a step of its own, and a part is listed under the resource that it is a part of.
    let parts: HashSet<_> = all.iter().flat_map(Losses::deletable_parts).collect();
    let declared = declared.into_iter().map(|it| &mut it.side_effects);
    let steps = declared.chain(removals.into_iter().map(|it| &mut it.side_effects));
    for (SideEffects { losses: listed, unseen, .. }, mut losses) in steps.zip(all) {
        losses.contents.retain(|id| !stack.members.contains_key(id) && !parts.contains(id));
        (*listed, *unseen) = (losses.all().collect_vec(), losses.unseen);
    }
    for removal in plan.removals.iter_mut().filter(|it| it.change.uncertain) {
        removal.side_effects.losses.iter_mut().for_each(|loss| loss.is_certain = false);
    }
    plan.wanted.insert(stack.key().to_owned(), wanted);
    errors.into_result(())
}

async fn wanted(
    plan: &Plan<'_>,
    stack: &OpenStack,
    left_out: &[&Declared<'_>],
    services: &Services,
) -> Outcome<Wanted> {
    let declared = plan.declared_in(stack).filter(|it| !it.address.is_placeholder());
    let declared =
        declared.filter_map(|it| Some((it.change.id.as_ref()?, &it.change))).collect_vec();
    let deleted =
        plan.removals_in(stack).filter(|it| it.may_delete()).map(|it| &it.id).collect_vec();
    let is_deleting = |effect: &Effect| matches!(effect, Effect::Deletes(_) | Effect::MayDelete(_));
    let needs_parts = !deleted.is_empty()
        || declared.iter().any(|(_, change)| {
            change.may_delete()
                || change.adoption.is_some()
                || change.effects.iter().any(is_deleting)
        });

    let planned: HashSet<_> = declared.iter().map(|(id, _)| *id).chain(deleted).collect();
    let staying = stack.members.iter().filter(|(id, _)| !planned.contains(id));
    let staying = staying.map(async |(id, member)| {
        let context = services.member_context(&stack.stack, id.to_string());
        let parts = if needs_parts { member.contained(&context).await? } else { vec![] };
        Outcome::Ok((id, parts))
    });
    let mut wanted = Wanted::default();
    left_out.iter().flat_map(|it| &it.change.id).for_each(|id| wanted.add(id, vec![]));
    let staying = try_join_all(staying).await?;
    let kept = staying.iter().filter(|(id, _)| id.family() == Family::Patch);
    let kept = kept.filter_map(|(id, _)| stack.stack.entry(id).cloned());
    let written = plan.declared_in(stack).filter(|it| it.change.family == Family::Patch);
    wanted.patch_entries =
        written.filter_map(|it| entry_for(&it.as_instance())).chain(kept).collect();
    for (id, parts) in staying {
        wanted.add(id, parts);
        wanted.add_member(id, stack.stack.entry(id).is_some_and(|entry| entry.prevent_destroy));
    }
    for Declared { change, block, .. } in plan.declared_in(stack) {
        let member = change.id.iter().filter(|id| stack.members.contains_key(id));
        member.for_each(|id| wanted.add_member(id, block.lifecycle.prevent_destroy));
    }
    for (id, change) in declared {
        wanted.add(id, change.contained().cloned().collect());
    }
    Ok(wanted)
}

/// A member that has become a part of another resource is forgotten, and not deleted.
fn hand_over(removal: &mut Removal, wanted: &mut Wanted) {
    let holder = wanted.holder_of(&removal.id, &removal.id).filter(|_| removal.may_delete());
    if let Some(note) = holder.map(|holder| format!("it is now a part of {holder}")) {
        removal.change = removal.member.draft(Action::Forget);
        removal.change.notes.push(note);
    }
}

/// A block can take a part over only from a resource that gives it up.
fn conflict(declared: &Declared, wanted: &Wanted, effects: &[&Effect]) -> Option<Diagnostic> {
    let Some(Adoption::FromMember(_)) = declared.change.adoption else { return None };
    let id = declared.change.id.as_ref()?;
    let may_be_given_up = effects.contains(&&Effect::MayDelete(id.clone()));
    let holder = wanted.holder_of(id, id).filter(|_| !may_be_given_up)?;
    let error = Diagnostic::error(format!("{id} exists, and belongs to {holder}"));
    Some(
        error.at(&declared.block.header).hint("give it another name, or take it out of that first"),
    )
}

async fn losses_of_change(
    declared: &Declared<'_>,
    stack: &OpenStack,
    wanted: &Wanted,
    services: &Services,
) -> Outcome<Losses> {
    let Some(id) = &declared.change.id else { return Ok(Losses::default()) };
    let resource = declared.as_instance().resource;
    let replaced = resource.filter(|_| declared.change.action == Action::Replace);
    let losses = match replaced.and_then(|it| it.replaced()) {
        Some(old) => {
            let context = services.member_context(&stack.stack, declared.address.to_string());
            Losses::of(id, Action::Replace, &old.plan_delete(&context).await?.effects, wanted)
        }
        None => Losses::of(id, declared.change.action, &declared.change.effects, wanted),
    };
    Ok(losses.map_err(|error| error.or_at(&declared.block.header))?)
}

async fn losses_of_removal(
    removal: &mut Removal,
    wanted: &Wanted,
    services: &Services,
) -> Outcome<Losses> {
    let context = Context {
        staying_patches: wanted.patch_entries.clone(),
        ..services.member_context(&removal.stack.stack, removal.subject())
    };
    let change = removal.member.plan_delete(&context).await?;
    if removal.change.uncertain {
        // It is refused only if it turns out to go.
        return Ok(
            Losses::of(&removal.id, Action::Delete, &change.effects, wanted).unwrap_or_default()
        );
    }
    removal.change = change;
    Ok(Losses::of(&removal.id, Action::Delete, &removal.change.effects, wanted)?)
}
