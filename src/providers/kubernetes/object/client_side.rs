//! Writing a body that server-side apply cannot express: one that repeats a list item's keys, or
//! that empties a map or list.
//!
//! Such a body is merged here and sent as a patch. Its fields then move to our Apply entry.

use serde_json::json;

use crate::cluster::{Api, ApiError, Cluster, Mode};
use crate::object::{FIELD_MANAGER, FieldSet, Json, JsonExt, Manager, Managers, Member};
use crate::providers::kubernetes::fields;

pub fn is_needed(body: &Json, managers: &Managers) -> bool {
    fields::has_repeated_keys(body)
        || managers.ours().is_some_and(|ours| fields::empties_a_field(&ours.fields, body))
}

/// The merge patch that does what an apply would under these `managers`.
pub fn patch_for(live: &Json, body: &Json, managers: &Managers) -> Json {
    fields::merge_patch(live, &fields::merge(live, body, managers))
}

pub async fn create(cluster: &Cluster, api: &Api, body: &Json) -> Result<Json, ApiError> {
    let mut marked = body.clone();
    marked["metadata"]["managedFields"] = json!(with_lasting_entry(Managers::default(), api));
    let created = cluster.create(api, &marked, Mode::Write).await?;
    own(cluster, api, &created, body).await
}

/// Fails with a conflict unless the object is still `live`.
pub async fn update(
    cluster: &Cluster,
    api: &Api,
    live: &Json,
    body: &Json,
    managers: Managers,
) -> Result<Json, ApiError> {
    let mut patch = patch_for(live, body, &managers);
    patch["metadata"]["resourceVersion"] = live.resource_version().into();
    patch["metadata"]["managedFields"] = json!(with_lasting_entry(managers, api));
    let patched = cluster.patch(api, live, &patch, Mode::Write).await?;
    own(cluster, api, &patched, body).await
}

/// A member must have our Apply entry even after a crash, and the server drops an entry that has lost
/// all its fields. No write sets `selfLink`, so none takes that away.
fn with_lasting_entry(mut managers: Managers, api: &Api) -> Managers {
    let route = ["metadata", "selfLink"].map(Member::field);
    managers.claim(&api.api_version, &FieldSet::default().under(&route));
    managers
}

async fn own(cluster: &Cluster, api: &Api, written: &Json, body: &Json) -> Result<Json, ApiError> {
    let is_own = |it: &Manager| it.name == FIELD_MANAGER;
    let mut managers = Managers::of(written);
    let fields = managers.fields(is_own).within(body);
    managers.0.retain(|it| !is_own(it));
    managers.claim(&api.api_version, &fields);
    let patch = json!({"metadata": {"uid": written.uid(), "managedFields": managers}});
    cluster.patch(api, written, &patch, Mode::Write).await
}
