//! The pods of a workload, and what they say that its own status does not.

use std::sync::Arc;

use jiff::Timestamp;

use super::container::Container;
use crate::object::{GroupKind, Json, JsonExt};

/// The kinds whose pods are meant to keep running.
const LONG_RUNNING: &[&str] = &[
    "Deployment.apps",
    "StatefulSet.apps",
    "DaemonSet.apps",
    "ReplicaSet.apps",
    "ReplicationController",
    "Pod",
];

pub fn is_long_running(object: &Json) -> bool {
    GroupKind::of(object).is_some_and(|kind| kind.is_any(LONG_RUNNING))
}

/// It goes by names, so that no ReplicaSet or Job in between has to be read.
pub fn is_pod_of(pod: &Json, workload: &Json) -> bool {
    let (Some(controller), Some(name)) = (pod.controller(), workload.name()) else { return false };
    let suffix = controller["name"].text().strip_prefix(name).and_then(|it| it.strip_prefix('-'));
    match (workload["kind"].text(), controller["kind"].text()) {
        ("Deployment", "ReplicaSet") => {
            suffix.is_some() && suffix == pod.label("pod-template-hash")
        }
        ("CronJob", "Job") => suffix.is_some_and(|time| time.parse::<u64>().is_ok()),
        (kind, controller_kind) => kind == controller_kind && controller["name"] == name,
    }
}

/// Those that have not ended, and are not about to.
pub fn active(pods: &[Arc<Json>]) -> impl Iterator<Item = &Json> {
    let has_ended = |pod: &Json| matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed");
    pods.iter().map(Arc::as_ref).filter(move |pod| !pod.is_terminating() && !has_ended(pod))
}

/// The kubelet reports a container as ready at each start, however soon it exits, and the workload
/// then counts its pod.
pub fn restarting(pods: &[Arc<Json>], now: Timestamp) -> usize {
    active(pods).filter(|pod| Container::all(pod).any(|it| it.is_restarting(now))).count()
}

/// Names the container that has restarted most often, if any has.
pub fn most_restarts(pods: &[Arc<Json>]) -> Option<String> {
    let container =
        active(pods).flat_map(Container::all).max_by_key(|it| it.status.restart_count)?;
    Some(format!("pod {}: {container} {}", container.pod.name()?, container.restarts()?))
}
