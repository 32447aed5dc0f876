//! Making a planned change real.

use serde_json::json;

use super::desired::Desired;
use super::job::past_success;
use super::update::PlannedUpdate;
use super::{client_side, fit};
use crate::cluster::{Api, ApiError, Cluster, Mode};
use crate::diagnostic::Outcome;
use crate::object::{FIELD_MANAGER, Json, JsonExt, Manager, Managers, ObjectId};
use crate::plan::{Action, Change};
use crate::providers::kubernetes::context::ClusterContext;
use crate::providers::kubernetes::fields;

/// The planned change, if the block still asks for the same. A creation needs no dry-run, since the
/// write is its own check.
pub fn still_valid(
    desired: &Desired,
    context: &ClusterContext,
    id: &ObjectId,
    planned: &Change,
) -> Outcome<Option<Change>> {
    if planned.object_id() != Some(id) || past_success(desired, context).is_some() {
        return Ok(None);
    }
    Ok(match (planned.action, &planned.live) {
        (Action::Create, _) => Some(desired.creation(&context.stack.name, id)),
        // What `replace_triggered_by` names has changed since the plan.
        _ if context.replace.is_some() => None,
        (Action::Keep | Action::Update | Action::Adopt, Some(live)) if planned.is_checked() => {
            let (update, _) = fit::to_live(desired, context, live)?;
            let (action, private, diff) =
                (planned.action, planned.private.clone(), planned.diff.clone());
            (update.body == planned.body).then_some(Change { action, private, diff, ..update })
        }
        _ => None,
    })
}

fn ownership(change: &Change) -> Option<&Managers> {
    change.private::<PlannedUpdate>()?.ownership.as_ref()
}

/// Fails with a conflict unless the object is still as the change found it.
pub async fn write(cluster: &Cluster, api: &Api, change: &Change) -> Result<Json, ApiError> {
    let admitted = change.private::<PlannedUpdate>().and_then(|it| it.admitted.as_ref());
    let mut body = admitted.unwrap_or(&change.body).clone();
    let can_be_applied = !fields::has_repeated_keys(&body);
    let Some(live) = change.live.as_deref().filter(|_| change.action != Action::Replace) else {
        if !can_be_applied {
            return client_side::create(cluster, api, &body).await;
        }
        // No object has this version, so the apply can only create.
        body["metadata"]["resourceVersion"] = "1".into();
        return cluster.apply(api, &body, FIELD_MANAGER, Mode::Write).await;
    };
    let managers = ownership(change).cloned().unwrap_or_else(|| Managers::of(live));
    let mut version = live.resource_version().to_owned();
    if client_side::is_needed(&body, &managers) {
        let patched = client_side::update(cluster, api, live, &body, managers).await?;
        if !can_be_applied {
            return Ok(patched);
        }
        version = patched.resource_version().to_owned();
    } else if ownership(change).is_some() {
        version = set_managers(cluster, api, live, &managers).await?;
    }
    (body["metadata"]["uid"], body["metadata"]["resourceVersion"]) =
        (live.uid().into(), version.into());
    cluster.apply(api, &body, FIELD_MANAGER, Mode::Write).await
}

/// Writes the `managedFields` of an object that is still `live`, and returns its new version.
pub async fn set_managers(
    cluster: &Cluster,
    api: &Api,
    live: &Json,
    managers: &Managers,
) -> Result<String, ApiError> {
    let metadata = json!({"resourceVersion": live.resource_version(), "managedFields": managers});
    let owned = cluster.patch(api, live, &json!({"metadata": metadata}), Mode::Write).await?;
    Ok(owned.resource_version().to_owned())
}

/// The body that puts back every field that an update set or removed.
pub fn undoing(change: &Change, written: &Json) -> Option<Json> {
    let live = change
        .live
        .as_ref()
        .filter(|_| change.action != Action::Replace && change.alters_content())?;
    let managers =
        [ownership(change).cloned().unwrap_or_else(|| Managers::of(live)), Managers::of(written)];
    Some(fields::as_body(
        &managers.map(|managers| managers.fields(Manager::is_ours)).iter().collect(),
        live,
    ))
}
