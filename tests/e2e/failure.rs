//! A failure names its root cause, and leaves the rest of the run alone.

use insta::assert_snapshot;

use crate::support::hcl::{With, after, config_map, deployment, resource};
use crate::support::{Output, Project};

/// With no timeout, so it ends only because the workload is stuck.
fn impatient(project: &Project, flags: &[&str]) -> Output {
    project.apply_within("2s", flags).failure()
}

fn stuck(block: &str) -> String {
    let project = Project::with_namespace();
    project.configure(&[block]);
    impatient(&project, &[]).messages()
}

/// More time could mend it, so it gets its whole timeout.
fn timed_out(blocks: &[&str]) -> Output {
    let project = Project::with_namespace();
    project.configure(&[&(blocks.concat().and("timeouts { create = \"6s\" }"))]);
    impatient(&project, &[]).mentions("is not ready after 6s")
}

#[test]
fn an_image_that_cannot_be_pulled() {
    assert_snapshot!(stuck(&deployment("web", "unpullable:1.2")));
}

#[test]
fn a_crash_loop() {
    assert_snapshot!(stuck(&deployment("web", "crashing")));
}

#[test]
fn a_crashing_init_container() {
    assert_snapshot!(stuck(
        &deployment("web", "nginx")
            .with("pod", "init_container {\n name = \"migrate\"\n image = \"crashing\"\n}")
    ));
}

#[test]
fn too_little_memory() {
    assert_snapshot!(stuck(&deployment("web", "oom")));
}

#[test]
fn a_missing_config_map_or_key() {
    let reader = deployment("web", "nginx").with("container", "env {\n name = \"A\"\n value_from {\n config_map_key_ref {\n name = \"settings\"\n key = \"url\"\n}\n}\n}");
    assert_snapshot!(stuck(&reader));
    assert_snapshot!(stuck(&(reader + &config_map("settings", "1"))));
}

#[test]
fn a_failing_probe_shows_while_the_run_waits() {
    let output = timed_out(&[&deployment("web", "never-ready").with("spec", "replicas = 2")]);
    assert_snapshot!(output.mentions("web: waiting: 0/2 ready; pod web-").messages());
}

#[test]
fn a_pod_that_fits_no_node() {
    let output =
        timed_out(&[&deployment("web", "nginx").with("pod", "node_selector = { disk = \"ssd\" }")]);
    output
        .mentions("it is not scheduled (Unschedulable: 0/")
        .mentions("didn't match Pod's node affinity/selector");
}

#[test]
fn a_quota_that_refuses_the_pods() {
    let quota = resource("resource_quota_v1", "none", "spec { hard = { pods = 0 } }");
    assert_snapshot!(
        timed_out(&[
            &quota,
            &deployment("web", "nginx").and("depends_on = [kubernetes_resource_quota_v1.none]")
        ])
        .messages()
    );
}

#[test]
fn patience_lasts_while_anything_else_moves_and_a_timeout_overrules_it() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "unpullable")]);
    impatient(&project, &["--timeout=5s"]).mentions("is not ready after 5s");

    let step =
        |name, needs: &str| deployment(name, "slow:1").and(&format!("depends_on = [{needs}]"));
    let chain = [
        step("a", ""),
        step("b", "kubernetes_deployment_v1.a"),
        step("c", "kubernetes_deployment_v1.b"),
        step("d", "kubernetes_deployment_v1.c"),
    ];
    project.configure(&[&deployment("web", "unpullable"), &chain.concat()]);
    let output = project.apply_within("4s", &[]);
    output.failure().in_order(&["d: created", "web: failed"]);
}

#[test]
fn a_deadline_that_kubernetes_calls_exceeded_is_final() {
    let project = Project::with_namespace();
    project.configure(&[
        &deployment("web", "never-ready").with("spec", "progress_deadline_seconds = 1")
    ]);
    project.apply().failure().mentions("failed: ProgressDeadlineExceeded");
}

#[test]
fn other_branches_finish_and_the_failure_stays_until_it_is_mended() {
    let project = Project::with_namespace();
    let rest = after("kubernetes_deployment_v1.web") + &deployment("other", "slow:1");
    project.configure(&[&deployment("web", "unpullable"), &rest]);
    assert_snapshot!(impatient(&project, &[]).summary());
    assert_snapshot!(project.plan().success().messages());
    impatient(&project, &[]).mentions("ImagePullBackOff");
    assert_snapshot!(project.run(&["status"]).failure());

    let watch = project.command(&["status", "--watch"]).start();
    watch.shows("ImagePullBackOff");
    // The cause is that of the current revision, though the old pod is still there.
    project.configure(&[&deployment("web", "crashing"), &rest]);
    assert!(!impatient(&project, &[]).messages().contains("ImagePull"));
    project.converge(&[&deployment("web", "nginx"), &rest]);
    watch.finish().success().mentions("ready    kubernetes_deployment_v1.web");
}

#[test]
fn a_rollback_puts_updates_back_and_deletes_nothing() {
    let project = Project::with_namespace();
    project.converge(&[
        &config_map("settings", "1"),
        &deployment("web", "nginx"),
        &config_map("old", "1"),
    ]);
    project.configure(&[
        &config_map("settings", "2"),
        &deployment("web", "crashing").with("container", "args = [\"new\"]"),
        &config_map("new", "1"),
    ]);
    let output = impatient(&project, &["--rollback-on-failure"]).in_order(&[
        "CrashLoopBackOff",
        "its log ends with",
        "web: rolling back",
    ]);
    assert_snapshot!(output.summary());

    assert!(["old", "new"].iter().all(|name| project.live("configmap", name).is_object()));
    project.configure(&[
        &config_map("settings", "1"),
        &deployment("web", "nginx"),
        &config_map("old", "1"),
        &config_map("new", "1"),
    ]);
    project.assert_settled();
    project.run(&["status"]).success();
}
