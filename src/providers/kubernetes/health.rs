//! How an object is doing, and why, from the cluster alone.

use std::sync::Arc;

use super::custom::is_custom_kind;
use super::readiness::{self, Cause, Container, Criteria, Observation, RelatedObjects, pods};
use crate::cluster::{Api, Cluster, WatchCache};
use crate::object::{Json, JsonExt};
use crate::provider::{Health, Verdict};

/// The verdict that an apply with these criteria would come to now. With `None` it does not wait.
pub async fn health(
    cluster: &Cluster,
    api: &Api,
    object: &Json,
    criteria: Option<&Criteria>,
) -> Health {
    let of_kind = Criteria::default();
    let pods = &if of_kind.reads_pods(object) { pods_of(cluster, object).await } else { vec![] };
    let seen = Observation { pods, ..observation(cluster, api, object) };
    let verdict = match criteria.map_or(Verdict::Ready, |it| it.judge(seen)) {
        _ if object.is_terminating() => Verdict::Waiting("it is being deleted".to_owned()),
        _ if waits_for_a_consumer(cluster, object).await => {
            Verdict::ReadyBut("it is bound once a pod uses it".to_owned())
        }
        verdict if verdict.is_ready() => match of_kind.judge(seen) {
            Verdict::Waiting(state) | Verdict::Failed(state) => {
                Verdict::ReadyBut(format!("it is not waited for: {state}"))
            }
            _ => verdict,
        },
        verdict => verdict,
    };
    let is_well = verdict.is_ready() && of_kind.judge(seen).is_ready();
    let cause = if is_well { None } else { cause_of(cluster, object).await };
    let cause = cause.map(|cause| cause.text).or_else(|| pods::most_restarts(pods));
    Health { cause, ..verdict.into() }
}

/// The object by itself, with no regard to its pods or to any write.
pub fn observation<'a>(cluster: &Cluster, api: &Api, object: &'a Json) -> Observation<'a> {
    let (is_custom, now) = (is_custom(api), cluster.now());
    Observation { object, is_custom, pods: &[], now, before: None, is_past_grace: true }
}

/// A kind with a controller whose ways are not known.
pub fn is_custom(api: &Api) -> bool {
    api.has_status && is_custom_kind(&api.kind)
}

/// The pods of a workload that exist, from a watch that all in the namespace share. There are none
/// for a user who may not watch pods.
pub async fn pods_of(cluster: &Cluster, workload: &Json) -> Vec<Arc<Json>> {
    if workload.is_kind("Pod") {
        return vec![workload.clone().into()];
    }
    let all = cluster.watch_all(&Api::pods(), workload.namespace().unwrap_or("default"), "").await;
    let mut pods = all.with_controller_named_like(workload.name().unwrap_or_default());
    pods.retain(|pod| pods::is_pod_of(pod, workload));
    pods
}

pub async fn cause_of(cluster: &Cluster, object: &Json) -> Option<Cause> {
    readiness::diagnose(object, &surroundings(cluster, object).await)
}

/// The first call starts watches, which all in the namespace share.
pub async fn surroundings(cluster: &Cluster, object: &Json) -> RelatedObjects {
    // That is where the events of cluster-wide objects go.
    let namespace = object.namespace().unwrap_or("default");
    let watch_all = async |is_needed, api, fields| {
        if is_needed {
            cluster.watch_all(&api, namespace, fields).await
        } else {
            WatchCache::default()
        }
    };
    let events = || Api::built_in("v1", "Event", "events");
    let (pods, replica_sets, warnings) = tokio::join!(
        watch_all(object.pod_template().is_some(), Api::pods(), ""),
        watch_all(
            object.is_kind("Deployment.apps"),
            Api::built_in("apps/v1", "ReplicaSet", "replicasets"),
            ""
        ),
        watch_all(true, events(), "type=Warning"),
    );
    let about = |cache: &WatchCache, others: &[Arc<Json>]| -> Vec<_> {
        let subjects = [object].into_iter().chain(others.iter().map(Arc::as_ref));
        subjects.flat_map(|subject| cache.about(subject)).collect()
    };
    let replica_sets = about(&replica_sets, &[]);
    let pods = about(&pods, &replica_sets);
    let mut containers = pods.iter().map(Arc::as_ref).chain([object]).flat_map(Container::all);
    let has_exit = containers.any(|container| container.last_exit().is_some());
    drop(containers);
    let stops = about(&watch_all(has_exit, events(), "reason=Killing").await, &pods);
    let events = [about(&warnings, &[&replica_sets[..], &pods].concat()), stops].concat();
    RelatedObjects { pods, replica_sets, events, now: cluster.now() }
}

/// Such a claim is bound only once a pod uses it, so waiting for that first would never end.
/// Someone who may not read the class cannot rule it out.
pub async fn waits_for_a_consumer(cluster: &Cluster, object: &Json) -> bool {
    let class = object["spec"]["storageClassName"].text();
    if !object.is_kind("PersistentVolumeClaim")
        || object["status"]["phase"] == "Bound"
        || class.is_empty()
    {
        return false;
    }
    let api = Api {
        namespaced: false,
        ..Api::built_in("storage.k8s.io/v1", "StorageClass", "storageclasses")
    };
    match cluster.get(&api, None, class).await {
        Ok(class) => {
            class.is_some_and(|class| class["volumeBindingMode"] == "WaitForFirstConsumer")
        }
        Err(error) => error.is_forbidden(),
    }
}
