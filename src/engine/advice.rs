//! What can be said of a plan only when it is seen whole.

use foldhash::HashSet;
use itertools::Itertools;

use super::draft::Draft;
use super::options::Options;
use super::plan::{Declared, Goal, Plan};
use crate::config::Address;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::object::GroupKind;
use crate::plan::{Action, Family, ResourceId};

pub fn give(plan: &Plan, draft: &Draft, options: &Options) -> Diagnostics {
    (unmatched_flags(plan, draft, options).into_iter())
        .chain(unreached_locations(plan))
        .chain(unused_settings(draft, options))
        .chain(copies(plan))
        .chain(match options.rollback.as_ref().zip(plan.home.as_ref()) {
            Some((rollback, home)) => [rollback.warnings(home), volumes(plan)].concat(),
            None => likely_moves(plan),
        })
        .collect()
}

fn unused_settings(draft: &Draft, options: &Options) -> Vec<Diagnostic> {
    let releases = draft.declared.iter().filter(|it| it.change.family == Family::Release);
    options.releases.unused(&releases.map(|it| &it.address).collect_vec()).collect()
}

fn unmatched_flags(plan: &Plan, draft: &Draft, options: &Options) -> Vec<Diagnostic> {
    let targeting = if plan.goal == Goal::Forget { "`state rm`" } else { "--target" };
    let flags = [
        ("--replace", &options.replace),
        (targeting, &options.selection.targets),
        ("--exclude", &options.selection.excludes),
    ];
    let named = flags
        .into_iter()
        .flat_map(|(flag, addresses)| addresses.iter().map(move |address| (flag, address)))
        .collect_vec();
    if named.is_empty() {
        return vec![];
    }
    let entries = plan.stacks.iter().flat_map(|stack| stack.record().entries());
    let known = (draft.declared.iter().chain(&plan.declared).map(|it| it.address.clone()))
        .chain(entries.filter_map(|entry| entry.address.parse().ok()))
        .collect_vec();
    let unmatched = named
        .into_iter()
        .filter(|(_, named)| !known.iter().any(|it| named.covers(it) || it.covers(named)));
    let error = |(flag, named): (_, &Address)| {
        Diagnostic::error(format!(
            "{flag} names {named}, which is neither in the configuration nor in the stack"
        ))
        .suggest(&named.to_string(), known.iter().map(ToString::to_string))
    };
    unmatched.map(error).collect()
}

fn unreached_locations(plan: &Plan) -> Vec<Diagnostic> {
    let recorded = plan.home.iter().flat_map(|home| &home.record().clusters);
    let unreached = recorded.filter(|(key, _)| !plan.stacks.iter().any(|it| it.key() == *key));
    let warning = |(_, server)| {
        Diagnostic::warning(format!(
            "the stack has members at {server}, which no provider block is known to reach"
        ))
        .hint("to remove them, keep that provider block until they are gone")
    };
    unreached.map(warning).collect()
}

/// One that a block declares is shown as an adoption.
fn copies(plan: &Plan) -> Vec<Diagnostic> {
    let mut warnings = vec![];
    for stack in plan.stacks.iter().filter(|stack| !stack.copies.is_empty()) {
        let declared: HashSet<_> = plan.declared_in(stack).flat_map(|it| &it.change.id).collect();
        warnings.extend(stack.copies.iter().filter(|id| !declared.contains(id)).map(|id| {
            Diagnostic::warning(format!("{id} is left as it is, since hullform did not make it"))
                .note("it has the stack's label and a member's name, as after a restore from a backup")
                .hint("delete it yourself, or first take it over: apply its block with --adopt")
        }));
    }
    warnings
}

/// A rollback returns a claim to what it was, but not what is in its volume.
fn volumes(plan: &Plan) -> Vec<Diagnostic> {
    let holds_files = |id: &&ResourceId| {
        let kinds = [GroupKind::CLAIM, "PersistentVolume", "StatefulSet.apps"];
        id.as_object().is_some_and(|object| object.kind.is_any(&kinds))
    };
    let notes = plan.declared.iter().flat_map(|Declared { change, .. }| {
        let is_new = matches!(change.action, Action::Create | Action::Replace);
        change.id.iter().chain(change.contained()).filter(holds_files).map(move |id| match is_new {
            true => format!("{id} is made anew; data that was deleted with it is gone"),
            false => format!("{id} has the data of now, and not that of the revision"),
        })
    });
    let warning = Diagnostic::warning("a rollback does not bring back the data in a volume");
    let warning = notes.fold(warning, Diagnostic::note);
    Vec::from_iter((plan.has_changes() && !warning.notes.is_empty()).then_some(warning))
}

/// A value follows its address, so renaming its block would make it anew.
fn likely_moves(plan: &Plan) -> Vec<Diagnostic> {
    let type_of = |address: &Address| address.resource_type().to_owned();
    let mut created = (plan.declared.iter())
        .filter(|it| it.change.family == Family::Addressed && it.change.action == Action::Create)
        .filter(|it| !it.address.is_placeholder())
        .into_group_map_by(|it| type_of(&it.address));
    let dropped = plan.removals.iter().filter(|it| it.id.as_address().is_some());
    let warning = |from: &Address| {
        let alike = created.get_mut(&type_of(from)).filter(|alike| !alike.is_empty())?;
        let (_, name, key) = from.split();
        let nearest = alike.iter().position_min_by_key(|it| {
            let (_, other_name, other_key) = it.address.split();
            (other_name != name, other_key != key)
        });
        let new = alike.remove(nearest?);
        let to = &new.address;
        let (message, what) = match new.change.plugin {
            Some(_) => (format!("{to} is created, and only then is {from} deleted"), "object"),
            None => (format!("{from} is dropped, and {to} gets a new value"), "value"),
        };
        let hint =
            format!("to keep the {what}, add:\nmoved {{\n  from = {from}\n  to   = {to}\n}}");
        Some(Diagnostic::warning(message).at(&new.block.header).hint(hint))
    };
    dropped.filter(|it| it.may_delete()).flat_map(|it| &it.address).filter_map(warning).collect()
}
