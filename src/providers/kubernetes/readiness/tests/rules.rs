use serde_json::json;

use crate::object::Json;
use crate::provider::Verdict;
use crate::providers::kubernetes::readiness::conditions::by_conditions;
use crate::providers::kubernetes::readiness::rule_for;
use crate::providers::kubernetes::readiness::status::unobserved;

fn judge(kind: &str, spec: Json, mut status: Json) -> Verdict {
    if status["observedGeneration"].is_null() {
        status["observedGeneration"] = 2.into();
    }
    let api_version = if kind == "Job" { "batch/v1" } else { "apps/v1" };
    let object = json!({
        "apiVersion": api_version, "kind": kind, "metadata": {"generation": 2}, "spec": spec, "status": status,
    });
    rule_for(&object).unwrap()(&object)
}

fn waiting(progress: &str) -> Verdict {
    Verdict::Waiting(progress.to_owned())
}

#[test]
fn a_deployment_is_ready_when_only_new_pods_are_left() {
    let verdict = |replicas: i64, updated: i64, available: i64| {
        let status = json!({
            "replicas": replicas,
            "updatedReplicas": updated,
            "availableReplicas": available,
        });
        judge("Deployment", json!({"replicas": 3}), status)
    };
    assert_eq!(verdict(4, 1, 3), waiting("1/3 updated"));
    assert_eq!(verdict(3, 3, 2), waiting("2/3 ready"));
    assert_eq!(verdict(4, 3, 3), waiting("1 old still running"));
    assert_eq!(verdict(3, 3, 3), Verdict::Ready);
}

#[test]
fn the_last_rollout_does_not_count_for_this_one() {
    let status = json!({
        "observedGeneration": 1,
        "replicas": 1,
        "updatedReplicas": 1,
        "availableReplicas": 1,
    });
    assert_eq!(judge("Deployment", json!({}), status), unobserved());
}

#[test]
fn zero_replicas_waits_for_the_last_pod_to_go() {
    let spec = json!({"replicas": 0});
    assert_eq!(
        judge("Deployment", spec.clone(), json!({"replicas": 1})),
        waiting("1 old still running")
    );
    assert_eq!(judge("Deployment", spec, json!({})), Verdict::Ready);
}

#[test]
fn a_partition_holds_pods_back() {
    let spec = json!({"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": 2}}});
    let status =
        |updated: i64| json!({"replicas": 3, "readyReplicas": 3, "updatedReplicas": updated});
    assert_eq!(judge("StatefulSet", spec.clone(), status(0)), waiting("0/1 updated"));
    assert_eq!(judge("StatefulSet", spec, status(1)), Verdict::Ready);
}

#[test]
fn a_started_job_is_not_a_finished_one() {
    assert_eq!(judge("Job", json!({}), json!({"active": 1})), waiting("0/1 complete"));
    let failed = json!({
        "conditions": [{"type": "Failed", "status": "True", "reason": "BackoffLimitExceeded"}],
    });
    assert_eq!(judge("Job", json!({}), failed), Verdict::Failed("BackoffLimitExceeded".to_owned()));
}

#[test]
fn no_status_is_not_a_verdict() {
    assert_eq!(by_conditions(&json!({"status": {}})), None);
    let not_ready = json!({
        "status": {"conditions": [{"type": "Ready", "status": "False", "reason": "Issuing"}]},
    });
    assert_eq!(by_conditions(&not_ready), Some(waiting("Ready is False (Issuing)")));
}
