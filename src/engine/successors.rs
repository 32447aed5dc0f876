//! Replacements in which the old resource has a step of its own: the block at a recorded address now
//! names another resource, or its resource is deposed.

use foldhash::HashMap;

use super::plan::{Declared, Plan, Removal};
use super::services::Services;
use crate::plan::Action;
use crate::provider::Context;

pub fn pair(plan: &mut Plan, services: &Services) {
    if plan.removals.is_empty() {
        return;
    }
    let mut declared: HashMap<_, _> = plan.declared.iter().map(|it| (&it.address, it)).collect();
    for removal in plan.removals.iter_mut().filter(|it| it.change.action == Action::Delete) {
        let successor = removal.address.as_ref().and_then(|address| declared.get(address));
        let Some(&successor) = successor.filter(|it| it.location() == removal.stack.key()) else {
            continue;
        };
        let wanted = plan.wanted.get(removal.stack.key());
        let context = Context {
            staying_patches: wanted.map(|it| it.patch_entries.clone()).unwrap_or_default(),
            ..services.member_context(&removal.stack.stack, removal.subject())
        };
        removal.replacement = (successor.as_instance().resource)
            .and_then(|it| it.succeed(&context, &successor.change, &removal.change));
        if removal.replacement.is_some() {
            declared.remove(&successor.address);
            removal.side_effects.commands = successor.side_effects.commands.clone();
            // If it is uncertain, another block may yet turn out to want the old member.
            removal.goes_first = removal.may_delete()
                && !successor.block.lifecycle.create_before_destroy
                && !removal.change.uncertain
                && !removal.member.waits_for_its_users();
        }
    }
}

/// Has the pruning delete what `create_before_destroy` replaces, after all that used it has changed.
pub fn add_deposed(plan: &mut Plan) {
    for declared in plan.declared.iter().filter(|it| it.change.creates_first) {
        let Some(removal) = deposed(declared) else { continue };
        // The step for what an earlier run has deposed deletes this too.
        if plan.removals.iter().all(|it| it.id != removal.id) {
            plan.removals.push(removal);
        }
    }
}

fn deposed(declared: &Declared) -> Option<Removal> {
    let member = declared.as_instance().resource?.deposed()?;
    Some(Removal {
        address: Some(declared.address.clone()),
        stack: declared.stack.clone()?,
        id: member.id(),
        is_protected: false,
        change: member.draft(Action::Delete),
        member,
        side_effects: declared.side_effects.clone(),
        replacement: Some(declared.change.clone()),
        goes_first: false,
    })
}
