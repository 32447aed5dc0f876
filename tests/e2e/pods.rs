//! A workload is ready only while its pods stay up. `node` has the same with real containers.

use serde_json::json;

use crate::support::chart::{release, set};
use crate::support::hcl::{With, config_map, deployment, resource, stateful_set, workload};
use crate::support::{Fault, Project, proxy};

const LAST_WORDS: &str = "fatal: DATABASE_URL is not set";

#[test]
fn a_restart_that_shows_as_ready_for_a_moment_fails_every_kind() {
    let container = "spec {\n container {\n name = \"main\"\n image = \"crashing\"\n}\n}";
    let project = Project::with_namespace();
    project.configure(&[
        &stateful_set("a", "crashing"),
        &workload("daemon_set_v1", "b", "crashing"),
        &resource("pod_v1", "c", container),
    ]);
    let output = project.apply_within("2s", &[]).failure();
    assert_eq!(output.stderr.matches(LAST_WORDS).count(), 3, "{output:?}");
}

#[test]
fn even_a_first_start_that_is_reported_as_ready_fails_the_run() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "flickering")]);
    project.apply_within("1s", &[]).failure().mentions(LAST_WORDS).lacks("Apply complete");
}

#[test]
fn a_second_apply_and_status_see_through_a_loop_that_is_up() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "dying:5")]);
    project.apply().success();
    let restarted = "--for=jsonpath={.status.containerStatuses[0].restartCount}=1";
    project.by_hand(&format!("wait pods --all {restarted}"));
    project.by_hand("wait deployment/web --for=condition=Available");
    project.run(&["status"]).failure().mentions("it has restarted 1 time");
    project.apply_within("1s", &[]).failure().mentions("is stuck: 0/1 ready").mentions(LAST_WORDS);
}

#[test]
fn a_container_that_has_recovered_counts_and_status_gives_its_restarts() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "recovering")]);
    project.apply().success().mentions("counts once it has stayed up for");
    project.run(&["status"]).success().mentions("container main has restarted 1 time");
}

#[test]
fn what_fails_while_the_run_goes_on_fails_it_is_rolled_back_and_prunes_nothing() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "nginx"), &config_map("old", "1")]);
    project.apply().success();
    let slow = deployment("slow", "slow:3").and("depends_on = [kubernetes_deployment_v1.web]");
    project.configure(&[&deployment("web", "dying:2"), &slow]);
    let output = project.apply_within("1s", &["--rollback-on-failure"]).failure();
    let output =
        output.in_order(&["web: updated", "slow: created", "it was ready earlier in this run"]);
    insta::assert_snapshot!(output.summary());
    let web = project.live("deployment", "web");
    assert_eq!(web["spec"]["template"]["spec"]["containers"][0]["image"], "nginx");
    project.existing("configmap", "old");
}

#[test]
fn settle_is_a_flag_and_a_setting_and_follows_only_a_change() {
    let project = Project::with_namespace().with_chart();
    project.write("hullform.hcl", "settle = \"soon\"");
    project.configure(&[&deployment("other", "nginx")]);
    project.apply().failure().mentions("`settle` is not a duration").mentions("hullform.hcl:1");
    project.write("hullform.hcl", "settle = \"1m\"");
    project
        .run(&["apply", "--auto-approve", "--settle=1s"])
        .success()
        .mentions("Watching for 1.0s");
    project.apply().success().lacks("Watching");

    project.configure(&[&deployment("other", "nginx"), &release(&set("image", "dying:3"))]);
    let output = project.apply().failure().mentions("Watching for 1m00s").mentions(LAST_WORDS);
    output.mentions("Deployment TEST_NAME/web was ready, but did not stay up");
}

#[test]
fn status_waits_for_what_the_block_waits_for() {
    let project = Project::with_namespace().with_chart();
    let container = "spec {\n container {\n name = \"main\"\n image = \"never-ready\"\n}\n}";
    project.configure(&[
        &deployment("a", "never-ready").and("wait_for_rollout = false"),
        &workload("job_v1", "b", "slow:600").and("wait_for_completion = false"),
        &resource("pod_v1", "c", container).and("target_state = [\"Running\"]"),
        &release(&(set("image", "never-ready") + "wait = false")),
    ]);
    project.apply().success();
    project.run(&["status"]).success().mentions("it is not waited for: 0/1 complete");

    project.configure(&[&deployment("a", "never-ready")]);
    project.run(&["apply", "--auto-approve", "--timeout=1s"]).failure();
    project.run(&["status"]).failure().mentions("not ready: 1 of 4 members");
}

#[test]
fn going_back_to_a_good_image_succeeds_after_the_deadline_of_a_bad_one() {
    let project = Project::with_namespace();
    let web = |image| deployment("web", image).with("spec", "progress_deadline_seconds = 2");
    for (image, code) in [("nginx", 0), ("unpullable", 1), ("nginx", 0)] {
        project.configure(&[&web(image)]);
        project.apply().exits_with(code);
    }
}

#[test]
fn what_pods_use_goes_only_after_them() {
    let project = Project::with_namespace().with_chart();
    let settings = "depends_on = [kubernetes_config_map_v1.settings]";
    project.configure(&[
        &config_map("settings", "1"),
        &stateful_set("set", "nginx").and(settings),
        &release(settings),
    ]);
    project.apply().success();
    let pods = project.contents("pods");
    let hold = |pod: &str, finalizers| {
        let patch = json!({"metadata": {"finalizers": finalizers}});
        project.by_hand(&format!("patch pod {pod} --type=merge --patch={patch}"));
    };
    pods.keys().for_each(|pod| hold(pod, json!(["example.com/hold"])));
    let destroy = project.command(&["destroy", "--auto-approve"]).start();
    destroy.shows("set: waiting: its pods are still terminating");
    destroy.shows("web: waiting: pods still terminating: web-");
    project.existing("configmap", "settings");
    pods.keys().for_each(|pod| hold(pod, json!(null)));
    destroy.finish().success();
}

#[test]
fn a_user_who_may_not_read_pods_goes_by_the_workload_alone() {
    let project = Project::with_namespace();
    project.configure(&[&deployment("web", "slow:1")]);
    let wire = proxy(|it| if it.path.contains("/pods") { Fault::Status(403) } else { Fault::Pass });
    for verb in ["apply", "destroy"] {
        project.command(&[verb, "--auto-approve"]).via(&wire).run().success();
    }
}
