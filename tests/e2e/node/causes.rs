//! The closing error of a workload whose real containers fail.

use super::*;
use crate::support::Output;
use crate::support::hcl::{config_map, resource};

fn failure(blocks: &[&str], flags: &[&str]) -> Output {
    let project = project();
    project.configure(blocks);
    project.apply_within(PATIENCE, flags).failure()
}

/// Asserts it of the errors, and not of the progress before them.
#[track_caller]
fn assert_closes_with(output: &Output, texts: &[&str]) {
    let messages = output.messages();
    assert!(texts.iter().all(|text| messages.contains(text)), "expected {texts:#?}\n{output:?}");
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn the_probe_that_has_a_container_stopped() {
    let late = "readiness_probe {\n initial_delay_seconds = 60\n tcp_socket { port = 8080 }\n}";
    let server = running("stateful_set_v1", "a", &format!("{SERVE}; {IDLE}"));
    let silent = running("daemon_set_v1", "b", "exec sleep 9999");
    let output = failure(
        &[
            &server.with("container", &format!("{late}\n{}", probe("liveness", "/down"))),
            &silent.with("container", &probe("startup", "/up")),
        ],
        &[],
    );
    let liveness = "Liveness probe failed: HTTP probe failed with statuscode: 404";
    assert_closes_with(&output, &[liveness, "Startup probe failed", "connection refused"]);
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_hook_that_fails_and_a_program_that_is_not_there() {
    let hook = "lifecycle {\n post_start {\n exec { command = [\"sh\", \"-c\", \"echo no $0; exit 1\", \"seed\"] }\n}\n}";
    let absent = format!(
        "spec {{\n container {{\n name = \"main\"\n image = {:?}\n command = [\"/absent\"]\n}}\n}}",
        busybox()
    );
    let blocks = [
        running("deployment_v1", "a", IDLE).with("container", hook),
        resource("pod_v1", "b", &absent),
    ];
    let output = failure(&[&blocks.concat()], &[]);
    assert_closes_with(
        &output,
        &["its postStart hook failed", "no seed", "stat /absent: no such file"],
    );
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn an_init_container_that_still_runs_and_a_probe_come_with_their_logs() {
    let init =
        init_container("wait", &format!("echo waiting for $((1 + 1)) databases; {IDLE}"), "");
    let unready = running("deployment_v1", "b", &format!("echo warming $((2 + 1)) caches; {IDLE}"));
    let blocks = [
        running("deployment_v1", "a", IDLE).with("pod", &init),
        unready.with("container", &probe("readiness", "/up")),
    ];
    let output = failure(&[&blocks.concat()], &["--timeout=20s"]);
    assert_closes_with(
        &output,
        &["init container wait is still running", "waiting for 2 databases"],
    );
    assert_closes_with(&output, &["Readiness probe failed", "warming 3 caches", "raise --timeout"]);
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn an_earlier_revision_holds_a_stateful_set_up_until_its_pod_is_deleted() {
    let project = project();
    let set = |path| {
        running("stateful_set_v1", "set", &format!("{SERVE}; {IDLE}"))
            .with("container", &probe("readiness", path))
    };
    project.configure(&[&set("/down")]);
    let first = project.start_apply();
    first.shows("Readiness probe failed");
    first.signal(rustix::process::Signal::INT);
    first.finish().failure();
    project.configure(&[&set("/up")]);
    let output =
        project.apply_within(PATIENCE, &["--timeout=4s"]).failure().lacks("raise --timeout");
    assert_closes_with(&output, &["an earlier revision holds it up", "kubectl delete pod set-0"]);
    project.by_hand("delete pod set-0");
    project.apply().success();
}

fn mounting(name: &str, source: &str) -> String {
    let mount = "volume_mount {\n name = \"data\"\n mount_path = \"/data\"\n}";
    let volume = format!("volume {{\n name = \"data\"\n {source}\n}}");
    running("deployment_v1", name, IDLE).with("container", mount).with("pod", &volume)
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_mount_that_cannot_succeed_is_given_up_like_a_crash_loop() {
    let key =
        "config_map {\n name = \"settings\"\n items {\n key = \"absent\"\n path = \"a\"\n}\n}";
    let blocks = [
        mounting("a", "secret { secret_name = \"absent\" }"),
        mounting("b", key),
        config_map("settings", "1"),
    ];
    let output = failure(&[&blocks.concat()], &[]).lacks("--timeout");
    assert_closes_with(
        &output,
        &["secret \"absent\" not found", "non-existent config key: absent"],
    );
}

#[test]
#[ignore = "needs real containers: run `cargo xtask node`"]
fn a_mount_whose_source_has_come_is_waited_for_until_the_kubelet_tries_again() {
    let project = project();
    let web = mounting("web", "config_map { name = \"settings\" }");
    project.configure(&[&web]);
    project.apply_within(PATIENCE, &[]).failure().mentions("configmap \"settings\" not found");
    project.configure(&[&web, &config_map("settings", "1")]);
    project.apply_within("1s", &[]).success();
}
