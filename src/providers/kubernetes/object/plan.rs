//! Deciding what must happen to an object.

use std::sync::Arc;

use super::desired::Desired;
use super::job::past_success;
use super::preview::check_creation;
use super::refusal::may_pass_once_known;
use super::update::plan_existing;
use crate::cluster::Api;
use crate::diagnostic::Outcome;
use crate::object::{GroupKind, Json, JsonExt, ObjectId};
use crate::plan::{Action, Change, Diff, Drift, Prerequisite, Unchecked};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields;

/// Where the live object comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// What was read with the rest of the stack.
    Recalled,
    Fresh,
}

pub async fn plan(
    desired: &Desired,
    context: &ClusterContext,
    reading: Reading,
) -> Outcome<Change> {
    let api = desired.api(&context.cluster).await?;
    let Some((api, id)) =
        api.as_ref().and_then(|api| Some((api, desired.id(Some(api.namespaced))?)))
    else {
        return Ok(plan_unasked(desired, context, api.is_some()));
    };
    let live = match context.inventory.recall(api, &id).filter(|_| reading == Reading::Recalled) {
        Some(recalled) => recalled,
        None => {
            let live = context.cluster.get(api, id.namespace.as_deref(), &id.name).await;
            live.map_err(|error| desired.refusal(&error, &Json::Null))?.map(Arc::new)
        }
    };
    // A namespace that is being deleted has yet to get to some of its objects.
    let namespace = id.namespace.as_deref().filter(|_| reading == Reading::Recalled);
    let namespace = namespace.and_then(|name| context.member(&ObjectId::of_namespace(name)));
    let is_going = namespace.iter().chain(&live).any(|it| it.is_terminating());
    if let Some(live) = live.filter(|_| !is_going) {
        return plan_existing(desired, context, api, &id, live).await;
    }
    let mut change = desired.creation(&context.stack.name, &id);
    match past_success(desired, context) {
        Some(job) => {
            return Ok(Change { action: Action::Keep, live: Some(job.into()), ..change });
        }
        None if is_going => change.unchecked = Some(Unchecked::Awaits(Prerequisite::Deletion)),
        None => check_new(desired, context, api, &mut change).await?,
    }
    let deletes_itself = desired.definition.is_some();
    change
        .drift
        .extend((context.stack.was_applied(&id.into()) && !deletes_itself).then(Drift::deleted));
    change.diff = Diff::creation(change.marks(&[]));
    Ok(change)
}

/// For an object that cannot be looked up: its name is unknown, or its kind is not served.
fn plan_unasked(desired: &Desired, context: &ClusterContext, is_served: bool) -> Change {
    let mut change = desired.draft();
    change.unchecked = Some(match GroupKind::of(&change.body) {
        Some(kind) if !is_served => {
            let api_version = change.body["apiVersion"].text().to_owned();
            Unchecked::Awaits(Prerequisite::Kind { kind, api_version })
        }
        _ => Unchecked::UnknownValues,
    });
    // A member may be moving to a version that comes in this run.
    if change.id.as_ref().is_some_and(|id| context.stack.is_member(id)) {
        change.action = Action::Update;
    }
    change.diff = Diff::creation(change.marks(&[]));
    change
}

async fn check_new(
    desired: &Desired,
    context: &ClusterContext,
    api: &Api,
    change: &mut Change,
) -> Outcome {
    let body = fields::with_placeholders(&change.body, &change.unknown, &Json::Null);
    match check_creation(context, api, &body).await {
        Ok(None) => {}
        Ok(Some(missing)) => change.unchecked = Some(Unchecked::Awaits(missing)),
        Err(error) if error.is_denied_by_rbac() => {
            change.unchecked = Some(Unchecked::Forbidden(error.to_string()))
        }
        Err(error) if may_pass_once_known(&error, &change.unknown) => {}
        Err(error) => change.refusals.push(desired.curable(&error, &body, &Json::Null)?),
    }
    Ok(())
}
