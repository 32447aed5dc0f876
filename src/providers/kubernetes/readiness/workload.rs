//! Kinds that run pods. The counts follow `kubectl rollout status`.

use super::status::{explain, is_observed, unobserved};
use crate::object::{Json, JsonExt};
use crate::provider::Verdict;

/// A count in the status. The server omits a count of zero.
fn count(object: &Json, field: &str) -> i64 {
    object["status"][field].as_i64().unwrap_or(0)
}

/// The desired replicas, from the live object, since an autoscaler may own the field.
fn wanted(object: &Json) -> i64 {
    object["spec"]["replicas"].as_i64().unwrap_or(1)
}

/// The first of `steps` that has not reached its target.
fn progress(steps: &[(i64, i64, &str)], surplus: i64) -> Verdict {
    match steps.iter().find(|(done, target, _)| done < target) {
        Some((done, target, what)) => Verdict::Waiting(format!("{done}/{target} {what}")),
        None => Verdict::ready_if(surplus <= 0, || format!("{surplus} old still running")),
    }
}

/// Under `OnDelete` nothing replaces old pods, so waiting for that would never end.
fn on_delete(verdict: Verdict, outdated: i64) -> Verdict {
    match verdict {
        Verdict::Ready if outdated > 0 => Verdict::ReadyBut(format!(
            "its update strategy is OnDelete, so {outdated} of its pods keep the old template \
             until they are deleted"
        )),
        verdict => verdict,
    }
}

pub fn deployment(object: &Json) -> Verdict {
    if !is_observed(object) {
        return unobserved();
    }
    let (wanted, updated) = (wanted(object), count(object, "updatedReplicas"));
    let surplus = count(object, "replicas") - wanted;
    let steps =
        [(updated, wanted, "updated"), (count(object, "availableReplicas"), wanted, "ready")];
    let verdict = progress(&steps, surplus);
    let stalled =
        object.condition("Progressing").filter(|it| it["reason"] == "ProgressDeadlineExceeded");
    match (verdict, stalled) {
        (Verdict::Waiting(_), _) if object["spec"]["paused"] == true => {
            Verdict::ReadyBut("it is paused, so its rollout was not waited for".to_owned())
        }
        (Verdict::Waiting(_), Some(stalled)) => Verdict::Failed(explain(stalled)),
        (verdict, _) => verdict,
    }
}

pub fn stateful_set(object: &Json) -> Verdict {
    if !is_observed(object) {
        return unobserved();
    }
    let (wanted, updated) = (wanted(object), count(object, "updatedReplicas"));
    let strategy = &object["spec"]["updateStrategy"];
    // Older servers count no available pods, and know no `minReadySeconds` either.
    let must_stay_ready = object["spec"]["minReadySeconds"].as_i64().is_some_and(|it| it > 0);
    let counted = if must_stay_ready { "availableReplicas" } else { "readyReplicas" };
    let ready = (count(object, counted), wanted, "ready");
    let surplus = count(object, "replicas") - wanted;
    if strategy["type"] == "OnDelete" {
        return on_delete(progress(&[ready], surplus), wanted - updated);
    }
    let partition = strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0);
    progress(&[ready, (updated, wanted - partition, "updated")], surplus)
}

pub fn daemon_set(object: &Json) -> Verdict {
    if !is_observed(object) {
        return unobserved();
    }
    let (wanted, updated) =
        (count(object, "desiredNumberScheduled"), count(object, "updatedNumberScheduled"));
    let ready = (count(object, "numberAvailable"), wanted, "ready");
    if wanted == 0 {
        Verdict::ReadyBut("no node matches it, so it runs no pod".to_owned())
    } else if object["spec"]["updateStrategy"]["type"] == "OnDelete" {
        on_delete(progress(&[ready], 0), wanted - updated)
    } else {
        progress(&[(updated, wanted, "updated"), ready], 0)
    }
}

pub fn replica_set(object: &Json) -> Verdict {
    if !is_observed(object) {
        return unobserved();
    }
    let wanted = wanted(object);
    progress(
        &[(count(object, "availableReplicas"), wanted, "ready")],
        count(object, "replicas") - wanted,
    )
}

pub fn job(object: &Json) -> Verdict {
    let holds = |kind| object.condition(kind).filter(|condition| condition["status"] == "True");
    if let Some(failure) = holds("Failed") {
        Verdict::Failed(explain(failure))
    } else if holds("Complete").is_some() {
        Verdict::Ready
    } else if object["spec"]["suspend"] == true {
        Verdict::ReadyBut("it is suspended, so it was not waited for".to_owned())
    } else {
        let completions = object["spec"]["completions"].as_i64().unwrap_or(1);
        Verdict::Waiting(format!("{}/{completions} complete", count(object, "succeeded")))
    }
}

pub fn pod(object: &Json) -> Verdict {
    let is_ready = object.condition("Ready").is_some_and(|ready| ready["status"] == "True");
    match object["status"]["phase"].text() {
        "Succeeded" => Verdict::Ready,
        "Failed" => Verdict::Failed(
            format!("the pod failed {}", explain(&object["status"])).trim_end().to_owned(),
        ),
        phase => Verdict::ready_if(is_ready, || format!("{phase}, not ready")),
    }
}
