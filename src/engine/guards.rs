//! The reasons for which a plan may not be applied.

use foldhash::HashSet;
use itertools::Itertools;

use super::destruction::{Destruction, check_trust};
use super::draft::Draft;
use super::open_stack::OpenStack;
use super::options::Options;
use super::plan::{Goal, Plan, Removal};
use super::rotations::NewValues;
use super::{admission, origins, own_cluster};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::plan::{Adoption, Family};

pub fn refusals(plan: &Plan, draft: &Draft, options: &Options) -> Diagnostics {
    let untrusted = plan.stacks.iter().filter(|stack| may_delete_in(plan, stack));
    let of_stacks = untrusted.filter_map(|stack| check_trust(stack, options).err()).next();
    let of_steps = destructions(plan).filter_map(|it| it.check(options, plan.goal).err());
    let of_admissions = plan.declared.iter().filter_map(|it| {
        admission::check(&it.as_instance(), &it.stack.as_ref()?.stack, &plan.imports, options).err()
    });
    (of_stacks.or_else(|| keeps_no_member(plan, options)).into_iter())
        .chain(of_steps)
        .chain(own_cluster::refusals(plan))
        .chain(of_admissions)
        .chain(NewValues::of(plan, draft.evaluation.graph(), options).refusals())
        .chain(unasked_adoptions(plan, options))
        .unique()
        .collect()
}

/// The removals of a stack whose record is lost have been left out of an unattended plan.
fn may_delete_in(plan: &Plan, stack: &OpenStack) -> bool {
    plan.goal == Goal::Destroy && stack.stack.was_lost && !stack.members.is_empty()
        || plan.removals_in(stack).any(Removal::may_delete)
        || plan.declared_in(stack).any(|declared| declared.change.may_delete())
}

/// Those that are certain. The executor judges the others if they come about.
fn destructions<'a>(plan: &'a Plan) -> impl Iterator<Item = Destruction<'a>> {
    let declared = plan.declared.iter().filter_map(|it| {
        Some(Destruction::of_change(it, it.stack.as_ref()?, it.change.id.as_ref()?))
    });
    let removals = plan.removals.iter().filter(|it| it.may_delete() && !it.change.uncertain);
    declared.chain(removals.map(|it| Destruction::of_removal(it, &it.side_effects.losses)))
}

/// Such a run is more likely that of another configuration, or of another environment.
fn keeps_no_member(plan: &Plan, options: &Options) -> Option<Diagnostic> {
    let is_deleted = |it: &&Removal| {
        let is_asked = || it.address.as_ref().is_some_and(|address| options.replaces(address));
        it.may_delete()
            && !it.change.uncertain
            && (it.replacement.is_none() || options.has_variables && !is_asked())
    };
    let deleted = plan.removals.iter().filter(is_deleted).collect_vec();
    // Every environment has its values at the same addresses, so they tell nothing.
    let is_renaming = deleted.iter().any(|it| it.replacement.is_some());
    let counts = |family: &Family| !is_renaming || *family != Family::Addressed;
    let members = plan.stacks.iter().flat_map(|stack| stack.members.keys());
    let members = members.map(|id| id.family()).filter(counts).count();
    let deleted = deleted.iter().map(|it| it.id.family()).filter(counts).count();
    let is_wipe = plan.goal == Goal::Converge && deleted > 0 && deleted == members;
    (is_wipe && options.is_unattended && options.stack.is_defaulted).then(|| {
        let error =
            format!("refusing to delete every member of stack `{}` unasked", plan.stack.name);
        origins::name_the_stack(Diagnostic::error(error), options)
    })
}

fn unasked_adoptions(plan: &Plan, options: &Options) -> Option<Diagnostic> {
    let adopted = plan.declared.iter().filter(|it| {
        it.change.adoption == Some(Adoption::Unowned)
            && !admission::is_imported(&it.as_instance(), &plan.imports)
    });
    let adopted: HashSet<_> = adopted.filter_map(|declared| declared.change.id.as_ref()).collect();
    let first = adopted.iter().min().filter(|_| options.is_unattended && !options.may_adopt)?;
    let first = first.as_address().map_or_else(|| first.to_string(), str::to_owned);
    let subject = match adopted.len() - 1 {
        0 => format!("{first} exists"),
        more => format!("{first} and {more} more exist"),
    };
    let error = Diagnostic::error(format!("{subject} outside this stack"));
    Some(error.hint(
        "to take over what the plan shows as \"adopt\", pass --adopt beside --auto-approve, or \
         add `import` blocks",
    ))
}
