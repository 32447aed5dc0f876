//! Finding the one cause, among an object's pods and events, that the user should hear of.

use std::cmp::Reverse;
use std::sync::Arc;

use super::cause::{Cause, Outlook, RelatedObjects};
use super::container::{Container, Role};
use super::container_cause::of_container;
use super::status::{explain, is_observed};
use crate::object::{Json, JsonExt};

const REVISION: &str = "deployment.kubernetes.io/revision";

/// Only the current revision counts, since it may fix an earlier one's errors.
pub fn diagnose(object: &Json, related: &RelatedObjects) -> Option<Cause> {
    let is_job = object.is_kind("Job.batch");
    if object.is_kind("Pod") {
        return of_pod(object, related);
    }
    if object.pod_template().is_some() && !is_job && !is_observed(object) {
        return None;
    }
    let is_current = |set: &&Arc<Json>| {
        set.is_controlled_by(object) && set.annotation(REVISION) == object.annotation(REVISION)
    };
    let owner = related.replica_sets.iter().find(is_current).map_or(object, |set| set);
    // Other workloads replace a pod that has failed or goes, so it no longer matters.
    let counts = |pod: &Json| is_job || !pod.is_terminating() && pod["status"]["phase"] != "Failed";
    let owned = related.pods.iter().filter(|pod| pod.is_controlled_by(owner) && counts(pod));
    let (current, old): (Vec<_>, Vec<_>) = owned.partition(|pod| is_of_revision(pod, object));
    let worst = |pods: &[&Arc<Json>]| {
        let causes =
            pods.iter().filter_map(|pod| Some((of_pod(pod, related)?, pod.name()?.to_owned())));
        causes.min_by_key(|(cause, name)| (Reverse(cause.outlook), name.clone()))
    };
    let refusal = owner.condition("ReplicaFailure").map(|failure| {
        Cause::new(Outlook::Failing, format!("its pods are refused ({})", explain(failure)))
    });
    let blocker = worst(&old).filter(|_| keeps_old_pods(object));
    let blocker = blocker.map(|(cause, pod)| held_up(object, &pod, cause));
    let causes = [worst(&current).map(|(cause, _)| cause), refusal, blocker].into_iter().flatten();
    let warning = || latest_warning(owner, related).filter(|_| current.is_empty());
    causes.min_by_key(|cause| Reverse(cause.outlook)).or_else(warning)
}

fn is_of_revision(pod: &Json, workload: &Json) -> bool {
    if workload.is_kind("StatefulSet.apps") {
        pod.label("controller-revision-hash") == workload["status"]["updateRevision"].as_str()
    } else {
        pod.label("pod-template-generation")
            == workload.annotation("deprecated.daemonset.template.generation")
    }
}

/// A StatefulSet replaces no pod while one is not ready, not even that one.
fn keeps_old_pods(workload: &Json) -> bool {
    workload.is_kind("StatefulSet.apps") || workload["spec"]["updateStrategy"]["type"] == "OnDelete"
}

fn held_up(workload: &Json, pod: &str, cause: Cause) -> Cause {
    if cause.outlook == Outlook::Progressing {
        return Cause {
            text: format!("it waits for an earlier revision: {}", cause.text),
            ..cause
        };
    }
    let namespace = workload.namespace().unwrap_or("default");
    Cause {
        text: format!("an earlier revision holds it up until that pod is deleted: {}", cause.text),
        outlook: cause.outlook.max(Outlook::Failing),
        hint: Some(format!(
            "run `kubectl delete pod {pod} --namespace {namespace}`, and apply again"
        )),
        ..cause
    }
}

fn of_pod(pod: &Json, related: &RelatedObjects) -> Option<Cause> {
    let status = &pod["status"];
    if status["phase"] == "Succeeded" {
        return None;
    }
    let ended = || {
        let text = format!("it has failed ({})", explain(status));
        (status["phase"] == "Failed" && status["reason"].is_string())
            .then(|| Cause::new(Outlook::Failing, text))
    };
    let unscheduled = || {
        let condition = pod.condition("PodScheduled").filter(|it| it["status"] == "False")?;
        Some(of_report(format!("it is not scheduled ({})", explain(condition))))
    };
    let is_starting = status["phase"] == "Pending" && !pod.is_terminating();
    let warning = || latest_warning(pod, related).filter(|_| is_starting);
    let cause = match (first_to_fail(pod, related), ended()) {
        (Some(cause), Some(ended)) if cause.outlook == Outlook::Progressing => {
            Cause { log: cause.log, ..ended }
        }
        (Some(cause), Some(ended)) => {
            Cause { text: format!("{}: {}", ended.text, cause.text), ..cause }
        }
        (cause, ended) => cause.or(ended).or_else(unscheduled).or_else(warning)?,
    };
    Some(Cause { text: format!("pod {}: {}", pod.name()?, cause.text), ..cause })
}

/// The others may have failed only because of that one.
fn first_to_fail(pod: &Json, related: &RelatedObjects) -> Option<Cause> {
    let containers: Vec<_> = Container::all(pod).collect();
    // The kubelet stops the sidecars once the pod's work has ended, one way or the other.
    let has_ended = |it: &Container| it.role == Role::Main && it.terminated().is_some();
    let is_over = pod["status"]["phase"] == "Failed"
        || pod["spec"]["restartPolicy"] != "Always" && containers.iter().any(has_ended);
    let causes = containers.iter().filter_map(|container| {
        let was_stopped =
            is_over && container.role == Role::Sidecar && container.terminated().is_some();
        let cause = of_container(container, related).filter(|_| !was_stopped)?;
        let is_failure = cause.outlook >= Outlook::Failing;
        let end =
            container.last_exit().filter(|_| is_failure).and_then(|it| it.finished_at.clone());
        Some(((Reverse(cause.outlook.min(Outlook::Failing)), end), cause))
    });
    let causes: Vec<_> = causes.collect();
    let outlook = causes.iter().map(|(_, cause)| cause.outlook).max()?;
    let (_, first) = causes.into_iter().min_by(|(one, _), (other, _)| one.cmp(other))?;
    Some(Cause { outlook, ..first })
}

/// The scheduler and the controllers say so in words when something that is named does not exist.
fn of_report(text: String) -> Cause {
    Cause::new(if text.contains("not found") { Outlook::Failing } else { Outlook::Transient }, text)
}

fn latest_warning(object: &Json, related: &RelatedObjects) -> Option<Cause> {
    let latest = |is_wanted: &dyn Fn(&Json) -> bool| {
        related.latest_event(|event| {
            event["type"] == "Warning"
                && event["involvedObject"]["uid"] == object.uid()
                && is_wanted(event)
        })
    };
    let mount = |phrases: &[&str]| {
        let event = latest(&|it| {
            it["reason"] == "FailedMount"
                && phrases.iter().any(|words| it["message"].text().contains(words))
        })?;
        Some(Cause::new(Outlook::Stuck, explain(event)))
    };
    let missing = mount(&["configmap \"", "secret \"", "references non-existent"]);
    let missing = missing.map(|cause| Cause { lacks_volume_source: true, ..cause });
    missing
        .or_else(|| mount(&["hostPath type check failed"]))
        .or_else(|| latest(&|_| true).map(|event| of_report(explain(event))))
}
