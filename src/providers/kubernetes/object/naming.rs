//! `generate_name`. The name is made up here and not by the server, so that it can be recorded
//! before the object is made.

use std::sync::Arc;

use super::desired::Desired;
use super::generated_name::generate;
use super::job::past_success;
use super::plan::{self, Reading};
use crate::diagnostic::Outcome;
use crate::object::{GroupKind, JsonExt, ObjectId, Path};
use crate::plan::{Action, Change, Diff, ResourceId};
use crate::providers::kubernetes::context::ClusterContext;

fn name_prefix(desired: &Desired) -> Option<&str> {
    desired.manifest.body["metadata"]["generateName"].as_str()
}

/// The prefix, if the object has no name yet.
fn lacks_name(desired: &Desired) -> Option<String> {
    name_prefix(desired)
        .filter(|_| desired.manifest.body["metadata"].get("name").is_none())
        .map(str::to_owned)
}

fn set_name(desired: &mut Desired, name: &str) {
    desired.manifest.body_mut()["metadata"]["name"] = name.into();
}

/// The name that an earlier run made up for this block.
fn earlier_name(desired: &Desired, context: &ClusterContext) -> Option<String> {
    let body = &desired.manifest.body;
    let fits = |id: &ObjectId| {
        let is_there = id.namespace.is_none()
            || id.namespace.as_deref()
                == body["metadata"].get("namespace").map_or(Some("default"), |it| it.as_str());
        let member = context.member(id);
        let prefix = member.as_ref().and_then(|it| it["metadata"]["generateName"].as_str());
        is_there && Some(&id.kind) == GroupKind::of(body).as_ref() && prefix == name_prefix(desired)
    };
    let without_block =
        || context.inventory.without_block.borrow_mut().extract_if(.., |it| fits(it)).next();
    let mut predecessors = context.predecessors().iter().filter_map(ResourceId::as_object);
    let member = predecessors.find(|it| fits(it)).cloned().or_else(without_block);
    member
        .map(|member| member.name)
        .or_else(|| past_success(desired, context)?.name().map(str::to_owned))
}

/// A replacement gets a new name, so to the plan it is a creation that leaves the old one over.
pub async fn plan_with_name(desired: &mut Desired, context: &ClusterContext) -> Outcome<Change> {
    let Some(prefix) = lacks_name(desired) else {
        return plan::plan(desired, context, Reading::Recalled).await;
    };
    let mut forced_by = vec![];
    if let Some(name) = earlier_name(desired, context) {
        set_name(desired, &name);
        match plan::plan(desired, context, Reading::Recalled).await? {
            replacement if replacement.action == Action::Replace => {
                forced_by = replacement.forced_by
            }
            change => return Ok(change),
        }
    }
    set_name(desired, &generate(&prefix));
    let mut change = Change {
        id: None,
        has_generated_name: desired.manifest.body["metadata"]
            .get("namespace")
            .is_none_or(|it| it.is_string()),
        forced_by,
        ..plan::plan(desired, context, Reading::Fresh).await?
    };
    for body in [&mut change.body, &mut desired.manifest.body] {
        Path::of(&["metadata", "name"]).remove(Arc::make_mut(body));
    }
    change.diff = Diff::creation(change.marks(&[]));
    Ok(change)
}

pub fn choose_name(desired: &mut Desired, context: &ClusterContext, planned: Option<&Change>) {
    let Some(prefix) = lacks_name(desired) else { return };
    let name = match planned {
        Some(Change { id: Some(id), .. }) => id.as_object().map(|id| id.name.clone()),
        Some(planned) if planned.has_generated_name => None,
        _ => earlier_name(desired, context),
    };
    set_name(desired, &name.unwrap_or_else(|| generate(&prefix)));
}
