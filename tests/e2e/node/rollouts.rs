//! When real pods count as ready, and as gone.

use serde_json::json;

use super::*;
use crate::support::hcl::{config_map, resource};

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_job_reaches_a_server_that_listens_late_on_its_first_try() {
    let project = project();
    let server = running("deployment_v1", "web", &format!("sleep 5; {SERVE}; {IDLE}"));
    let spec = "spec {\n selector = { app = \"web\" }\n port { port = 8080 }\n}";
    let address = "${kubernetes_service_v1.web.spec[0].cluster_ip}";
    let client = running("job_v1", "once", &format!("wget -O- http://{address}:8080/up"));
    project.converge(&[
        &server.with("container", &probe("readiness", "/up")),
        &resource("service_v1", "web", spec),
        &client
            .with("spec", "backoff_limit = 0")
            .and("depends_on = [kubernetes_deployment_v1.web]"),
    ]);
    project.by_hand("logs job/once").mentions("hello");
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_container_that_exits_at_once_fails_every_run() {
    let project = project();
    project.configure(&[&running("deployment_v1", "web", CRASH)]);
    for _ in 0..if xtask::soak::is_on() { 20 } else { 1 } {
        let output = project.apply_within("15s", &[]).failure();
        output.mentions("container main exits with code 3").mentions(LAST_WORDS).lacks("--timeout");
        project.destroy().success();
    }
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_second_apply_fails_while_the_server_still_loops() {
    let project = project();
    let server = running("deployment_v1", "web", &format!("{SERVE}; sleep 8; {CRASH}"));
    project.configure(&[&server.with("container", &probe("readiness", "/up"))]);
    project.apply().success();
    project.by_hand("wait pods --all --for=jsonpath={.status.containerStatuses[0].restartCount}=1");
    project.by_hand("wait deployment/web --for=condition=Available");
    project.run(&["status"]).failure().mentions("it has restarted");
    project.apply_within(PATIENCE, &[]).failure().mentions(LAST_WORDS);
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn settle_catches_an_update_that_dies_soon_and_the_rollback_mends_it() {
    let project = project();
    project.converge(&[&running("deployment_v1", "web", IDLE)]);
    project.configure(&[&running("deployment_v1", "web", &format!("sleep 4; {CRASH}"))]);
    let output = project.apply_within(PATIENCE, &["--settle=60s", "--rollback-on-failure"]);
    output.failure().in_order(&[LAST_WORDS, "web: rolling back"]).mentions("Rolled back:");
    project.configure(&[&running("deployment_v1", "web", IDLE)]);
    project.assert_settled();
    project.run(&["status"]).success();
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn min_ready_seconds_holds_for_stateful_sets_and_daemon_sets() {
    let project = project();
    let steady = |ty, name| running(ty, name, IDLE).with("spec", "min_ready_seconds = 6");
    project.configure(&[&steady("stateful_set_v1", "set"), &steady("daemon_set_v1", "each")]);
    project.apply().success();
    assert_eq!(project.live("statefulset", "set")["status"]["availableReplicas"], 1);
    assert_eq!(project.live("daemonset", "each")["status"]["numberUnavailable"], json!(null));
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn going_back_succeeds_after_the_deadline_of_a_bad_image() {
    let project = project();
    let good = running("deployment_v1", "web", IDLE);
    let bad = good.replace(&busybox(), ABSENT_IMAGE).with("spec", "progress_deadline_seconds = 3");
    for (block, code) in [(&good, 0), (&bad, 1), (&good, 0)] {
        project.configure(&[block]);
        project.apply().exits_with(code);
    }
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_config_map_outlives_the_pod_that_stops_slowly() {
    let project = project();
    let hook = "lifecycle {\n pre_stop {\n exec { command = [\"sleep\", \"6\"] }\n}\n}";
    let uses = "env_from {\n config_map_ref { name = \"settings\" }\n}";
    let web = workload("deployment_v1", "web", &busybox()).with("container", &command(IDLE));
    project.converge(&[
        &config_map("settings", "1"),
        &web.with("container", &format!("{hook}\n{uses}")),
    ]);
    let destroy = project.command(&["destroy", "--auto-approve"]).start();
    destroy.shows("its pods are still terminating");
    project.existing("configmap", "settings");
    destroy.finish().success();
    assert_eq!(project.pods(), "");
}
