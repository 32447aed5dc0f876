//! Putting a release's objects back as its stored manifest has them, with no new revision.

use futures::future::try_join_all;
use itertools::Itertools;
use serde_json::json;

use super::drift::{self, Scope};
use super::observed::{Live, Observed};
use super::part::Part;
use crate::cluster::{Api, ApiError, Cluster, Mode};
use crate::diagnostic::Diagnostic;
use crate::object::{Json, JsonExt, Manager, Managers, Path};
use crate::plan::{Drift, ReleaseId};
use crate::providers::kubernetes::release_labels::{self, release_of};
use crate::providers::kubernetes::{ClusterContext, merge_patch, obstacle};

/// We write as Helm does, so that its next upgrade meets no other owner.
const MANAGER: &str = "helm";

/// A write that brings one object back to its manifest.
pub struct Repair {
    pub part: Part,
    /// `None` if the object is to be created.
    pub live: Option<Json>,
    /// The object that is asked for.
    target: Json,
    /// What the server makes of that, or else the target itself.
    pub planned: Json,
    /// Why the server will not make the update.
    pub refusal: Option<ApiError>,
    /// The fields that it removes for `--revert-edits`.
    added: Vec<Path>,
}

/// Creates `target`, or makes it of `live`.
pub(super) async fn send(
    cluster: &Cluster,
    api: &Api,
    live: Option<&Json>,
    target: &Json,
    mode: Mode,
) -> Result<Json, ApiError> {
    let Some(live) = live else {
        return cluster.create_leniently(MANAGER, api, target, mode).await;
    };
    let mut patch = merge_patch(live, target);
    if mode != Mode::DryRun {
        patch["metadata"]["resourceVersion"] = live.resource_version().into();
    }
    cluster.patch_leniently(MANAGER, api, live, &patch, mode).await
}

/// The objects that differ from the manifest. In those that `is_new` accepts, Helm's own fields are
/// compared too.
pub async fn find_drift(
    context: &ClusterContext,
    release: &ReleaseId,
    all: &[Observed],
    is_new: impl Fn(&Part) -> bool,
) -> Result<Vec<Repair>, Diagnostic> {
    let one = async |observed: &Observed| {
        let Some(body) = compared(context, release, all, observed) else { return Ok(None) };
        let part = &observed.part;
        match &observed.live {
            Live::Present(live) if !live.is_terminating() => {
                let is_thorough = context.policy.verify || is_new(part);
                let scope = if is_thorough { Scope::All } else { Scope::Doubts };
                let reverts_edits = context.policy.reverts_edits;
                Repair::of_edit(&context.cluster, observed, &body, scope, reverts_edits).await
            }
            Live::Unreadable(_) => Ok(None),
            _ if part.deletes_itself() || is_in_another_version(context, observed).await => {
                Ok(None)
            }
            _ => Ok(Some(Repair::creation(part, body))),
        }
    };
    // Of two objects with one name, Helm writes the later one last.
    let each = all.iter().rev().unique_by(|it| &it.part.id).collect_vec();
    Ok(try_join_all(each.into_iter().rev().map(one)).await?.into_iter().flatten().collect())
}

/// The drift that shows without a request, for a release that is upgraded anyway.
pub fn edits(context: &ClusterContext, release: &ReleaseId, all: &[Observed]) -> Vec<Drift> {
    let is_reverted = context.policy.release.repair_drift;
    let one = |observed: &Observed| {
        let all = match &observed.live {
            Live::Missing if !observed.part.deletes_itself() && observed.api.is_some() => {
                vec![Drift::deleted()]
            }
            Live::Present(live) if has_second_writer(live) => {
                let body = compared(context, release, all, observed)?;
                let added = additions(&body, live, context.policy.reverts_edits);
                let target =
                    drift::restored(&body, &drift::without(live, added.clone()), Scope::Edits);
                (target != *live).then(|| drift::between(live, &target, added))?
            }
            _ => return None,
        };
        let part = Some(observed.part.id.clone());
        Some(all.into_iter().map(move |it| Drift { part: part.clone(), is_reverted, ..it }))
    };
    all.iter().filter_map(one).flatten().collect()
}

/// It reads no field set, which would slow down the plan of every upgrade.
fn has_second_writer(live: &Json) -> bool {
    let entries = live["metadata"]["managedFields"].items().iter();
    entries.filter(|it| it["subresource"] != "status").any(|it| it["manager"] != MANAGER)
}

/// What the live object is held against. `None` if it has passed to another release or to a block.
fn compared(
    context: &ClusterContext,
    release: &ReleaseId,
    all: &[Observed],
    observed: &Observed,
) -> Option<Json> {
    let mut body = observed.part.body(Some(release));
    let Some(live) = observed.present().filter(|it| !it.is_terminating()) else {
        return Some(body);
    };
    if release_of(live).is_some_and(|owner| owner != *release) || context.is_of_a_block(live) {
        return None;
    }
    if all.iter().any(|other| scales(&other.part, &observed.part)) {
        Path::of(&["spec", "replicas"]).remove(&mut body);
    }
    Some(body)
}

fn additions(body: &Json, live: &Json, reverts_edits: bool) -> Vec<Path> {
    if reverts_edits { drift::manual_additions(body, live) } else { vec![] }
}

fn scales(autoscaler: &Part, workload: &Part) -> bool {
    let target = &autoscaler.object["spec"]["scaleTargetRef"];
    target["name"] == workload.id.name
        && target["kind"].as_str().unwrap_or("Deployment") == workload.id.kind.kind
        && autoscaler.id.namespace == workload.id.namespace
}

/// The cluster has dropped the manifest's API version, so only an upgrade can help.
async fn is_in_another_version(context: &ClusterContext, observed: &Observed) -> bool {
    let is_served = async || {
        context.cluster.preferred_api(&observed.part.id.kind).await.is_ok_and(|it| it.is_some())
    };
    observed.api.is_none() && (!observed.part.is_custom() || is_served().await)
}

/// Marks an object of another release as this one's, so that Helm takes it in.
pub async fn hand_over(
    cluster: &Cluster,
    observed: &Observed,
    release: &ReleaseId,
) -> Result<(), Diagnostic> {
    let Some((api, live)) = observed.api.as_ref().zip(observed.present()) else { return Ok(()) };
    let mut marks = json!({});
    release_labels::mark(&mut marks, release);
    let marked = cluster.patch_leniently(MANAGER, api, live, &marks, Mode::Write).await;
    marked.map(drop).map_err(|error| error.while_trying_to(format!("move {}", observed.part.id)))
}

impl Repair {
    pub(super) fn creation(part: &Part, body: Json) -> Self {
        Self {
            part: part.clone(),
            live: None,
            planned: body.clone(),
            target: body,
            refusal: None,
            added: vec![],
        }
    }

    /// `None` if the live object already is what the server would make of `body`.
    pub(super) async fn of_edit(
        cluster: &Cluster,
        observed: &Observed,
        body: &Json,
        scope: Scope,
        reverts_edits: bool,
    ) -> Result<Option<Self>, Diagnostic> {
        let Some((api, live)) = observed.api.as_ref().zip(observed.present()) else {
            return Ok(None);
        };
        let added = additions(body, live, reverts_edits);
        let basis = if added.is_empty() { live } else { &drift::without(live, added.clone()) };
        let mut target = drift::restored(body, basis, scope);
        if target == *live {
            return Ok(None);
        }
        let mut answer = send(cluster, api, Some(live), &target, Mode::DryRun).await;
        if let Some(error) = answer.as_ref().err().filter(|error| error.is_malformed()) {
            let refused = error.causes().iter().map(|it| Path::parse(&it.field)).collect_vec();
            let wider = drift::restored(body, &drift::without_additions(live, &refused), scope);
            if let Ok(planned) = send(cluster, api, Some(live), &wider, Mode::DryRun).await {
                (target, answer) = (wider, Ok(planned));
            }
        }
        let part = observed.part.clone();
        let (planned, refusal) = match answer {
            Ok(planned) => (planned, None),
            Err(error) if error.status().is_none() => {
                return Err(error.while_trying_to(format!("check {}", part.id)));
            }
            // With no answer, only what is certain counts.
            Err(error) if obstacle(&error, body).is_some() => {
                target = drift::restored(body, basis, Scope::Edits);
                (target.clone(), None)
            }
            Err(error) => (target.clone(), Some(error)),
        };
        let is_drift = takes_effect(&merge_patch(live, &target), live, &planned);
        Ok(is_drift.then(|| Self {
            part,
            live: Some(live.clone()),
            target,
            planned,
            refusal,
            added,
        }))
    }

    pub fn drift(&self, is_reverted: bool) -> Vec<Drift> {
        let all = match &self.live {
            Some(live) => drift::between(live, &self.planned, self.added.clone()),
            None => vec![Drift::deleted()],
        };
        all.into_iter()
            .map(|it| Drift { part: Some(self.part.id.clone()), is_reverted, ..it })
            .collect()
    }

    /// Fails with a conflict unless the object is still as it was read. With `is_server_side`, Helm
    /// applies this release on the server.
    pub async fn write(&self, cluster: &Cluster, is_server_side: bool) -> Result<(), ApiError> {
        let api = cluster.served_api(self.target["apiVersion"].text(), &self.part.id.kind.kind);
        let api = &api.await?;
        let written = send(cluster, api, self.live.as_ref(), &self.target, Mode::Write).await?;
        if is_server_side {
            // An Update entry would conflict with Helm's next apply, even under Helm's own name.
            let mut managers = Managers::of(&written);
            let is_update = |it: &Manager| it.name == MANAGER && it.operation == "Update";
            let fields = managers.fields(is_update);
            managers.0.retain(|it| !is_update(it));
            managers.claim_as(MANAGER, &api.api_version, &fields);
            let patch = json!({"metadata": {"managedFields": managers}});
            cluster.patch_leniently(MANAGER, api, &written, &patch, Mode::Write).await?;
        }
        Ok(())
    }
}

/// Whether a field that the patch names has changed. One that a webhook stamps does not count.
fn takes_effect(patch: &Json, live: &Json, planned: &Json) -> bool {
    match patch {
        Json::Object(fields) if live.is_object() => {
            fields.iter().any(|(key, inner)| takes_effect(inner, &live[key], &planned[key]))
        }
        _ => live != planned,
    }
}
