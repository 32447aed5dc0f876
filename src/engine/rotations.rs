//! What Terraform generated is only in its state. A new value in its place could lock a database out.

use foldhash::HashSet;
use itertools::Itertools;

use super::open_stack::OpenStack;
use super::options::Options;
use super::plan::{Declared, Plan};
use crate::config::{Node, ResourceBlock};
use crate::diagnostic::Diagnostic;
use crate::graph::Graph;
use crate::object::Path;
use crate::plan::{Action, Change, Diff, Effect, Family, ResourceId};
use crate::provider::Instance;

/// The values that a plan generates unasked, under each instance that could overwrite one with them.
pub struct NewValues<'a>(Vec<(&'a Declared<'a>, Vec<&'a Declared<'a>>)>);

/// A write that the apply must refuse.
pub struct Overwrite<'a> {
    pub error: Diagnostic,
    /// The new values that it was going to use, each with the stack that stores it.
    pub values: Vec<(&'a OpenStack, String)>,
}

impl<'a> NewValues<'a> {
    pub fn of(plan: &'a Plan<'a>, graph: &Graph<Node>, options: &Options) -> Self {
        let is_new = |it: &&Declared| {
            it.change.effects.contains(&Effect::GeneratesValue)
                && matches!(it.change.action, Action::Create | Action::Replace)
                && !options.replaces(&it.address)
        };
        let generated = plan.declared.iter().filter(is_new).collect_vec();
        let candidates = plan.declared.iter().filter(|_| !generated.is_empty());
        let users = candidates.filter(|it| is_unnamed(it) || plans_to_overwrite(it)).map(|user| {
            let upstream: HashSet<_> = graph.sorted([user.node]).into_iter().collect();
            (user, generated.iter().copied().filter(|it| upstream.contains(&it.node)).collect())
        });
        Self(users.collect())
    }

    /// Those that the plan can see.
    pub fn refusals(&self) -> Vec<Diagnostic> {
        let named = self.0.iter().filter(|(user, _)| !is_unnamed(user));
        let refusals = named.filter_map(|(user, values)| {
            Some(refusal(user.change.id.as_ref()?, user.block, values.first()?))
        });
        refusals.collect()
    }

    /// For an instance whose resource the plan could not name, and which has turned out to exist.
    pub fn overwritten_by(&self, instance: &Instance, stack: &OpenStack) -> Option<Overwrite<'a>> {
        let (change, id) = (instance.change, instance.change.id.as_ref()?);
        let (_, values) = (self.0.iter())
            .find(|(user, _)| is_unnamed(user) && user.address.covers(instance.address))?;
        let values = values.iter().filter(|it| it.change.action == Action::Create).collect_vec();
        let is_foreign =
            change.adoption.is_some() || stack.stack.was_lost || stack.stack.entry(id).is_none();
        let first = values.first().filter(|_| is_foreign && alters_a_value(&change.diff))?;
        let stored =
            values.iter().filter_map(|it| Some((it.stack.as_deref()?, it.address.to_string())));
        Some(Overwrite { error: refusal(id, instance.block, first), values: stored.collect() })
    }
}

fn is_unnamed(declared: &Declared) -> bool {
    !matches!(declared.change.family, Family::Addressed | Family::Data)
        && (declared.change.id.is_none()
            || declared.stack.is_none()
            || declared.address.is_placeholder())
}

fn plans_to_overwrite(declared: &Declared) -> bool {
    let Change { live: Some(live), unknown, body, family, .. } = &declared.change else {
        return false;
    };
    let is_foreign = declared.change.adoption.is_some()
        || declared.change.action == Action::Create
        || declared.stack.iter().any(|open| open.stack.was_lost);
    // Which of a release's values are there already cannot be told.
    is_foreign
        && unknown.iter().any(|path| {
            *family == Family::Release
                || path.counterpart(body, live).is_some_and(|there| there.find(live).is_some())
        })
}

fn alters_a_value(diff: &Diff) -> bool {
    let Some((before, after)) = diff.before.as_ref().zip(diff.after.as_ref()) else { return false };
    Path::leaves(before)
        .iter()
        .any(|leaf| leaf.find(after).is_some_and(|new| Some(new) != leaf.find(before)))
}

fn refusal(id: &ResourceId, block: &ResourceBlock, value: &Declared) -> Diagnostic {
    let error = format!("taking over {id} would overwrite a live value with a newly generated one");
    Diagnostic::error(error)
        .label(&block.header, "this exists")
        .label(&value.block.header, "this would be made anew")
        .hint(
            "to keep the value, pass Terraform's state: `terraform state pull > old.tfstate`, then \
             --from-state old.tfstate",
        )
        .hint(format!("to rotate it, pass --replace '{}'", value.address))
}
