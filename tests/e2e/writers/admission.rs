//! What admission and defaults make of an object is not drift.

use insta::assert_snapshot;
use serde_json::json;
use xtask::sandbox::Admission;

use super::{each, pod, webhook};
use crate::support::hcl::{NAMESPACE, With, deployment, job, workload};
use crate::support::{Fault, Project, proxy};

#[test]
fn what_is_added_at_creation_changes_nothing_and_runs_no_job_again() {
    let project = Project::with_namespace();
    let _webhook = webhook(&project, "Mutating", &["jobs", "deployments"], |request| {
        let spec = "/spec/template/spec";
        let patch = json!([
            {"op": "add", "path": format!("{spec}/tolerations/-"), "value": {"key": "spot", "operator": "Exists"}},
            {"op": "replace", "path": format!("{spec}/containers/0/image"), "value": "mirror/nginx"},
        ]);
        if request["operation"] == "CREATE" { Admission::Patch(patch) } else { Admission::Allow }
    });
    let class = json!({
        "apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "TEST_NAME"},
        "handler": "a", "scheduling": {"nodeSelector": {"kubernetes.io/os": "linux"}},
    });
    project.send("create", &class.to_string());
    let worker = pod("runtime_class_name = \"TEST_NAME\"\nnode_selector = { ours = \"1\" }", "");
    let configure = |key: &str, team: &str| {
        let toleration = format!("toleration {{ key = \"{key}\" }}");
        let blocks =
            [job("nginx"), deployment("web", "nginx")].map(|it| it.with("pod", &toleration));
        let blocks = blocks.concat() + &worker.and("target_state = [\"Pending\"]");
        let labelled = format!("namespace = \"TEST_NAME\"\nlabels = {{ team = \"{team}\" }}");
        project.configure(&[&blocks.replace("namespace = \"TEST_NAME\"", &labelled)]);
    };
    let uids = || [("job", "once"), ("pod", "worker")].map(|(kind, name)| project.uid(kind, name));
    let tolerated = |kind, name| {
        each(&project.existing(kind, name)["spec"]["template"]["spec"]["tolerations"], "key")
    };
    configure("a", "a");
    project.apply().success();
    let (before, wire) = (uids(), proxy(|_| Fault::Pass));
    project.command(&["plan", "--detailed-exitcode"]).via(&wire).run().success();
    assert!(!wire.requests().iter().any(|it| it.is_dry_run()));

    configure("a", "b");
    project.apply().success().mentions("0 added, 3 changed, 0 destroyed").lacks("spot");
    project.assert_settled();
    // With no record of the creation, the server is asked what it makes of a new object.
    project.run(&["state", "rm", "kubernetes_job_v1.once", "kubernetes_pod_v1.worker"]).success();
    project.run(&["apply", "--auto-approve", "--adopt"]).success().mentions("2 adopted");
    project.by_hand("delete mutatingwebhookconfiguration TEST_NAME");
    project.assert_settled();
    assert_eq!((uids(), tolerated("deployment", "web")), (before, json!(["a", "spot"])));

    configure("b", "b");
    project.apply().success().mentions("1 changed, 1 replaced");
    assert_eq!(
        [tolerated("job", "once"), tolerated("deployment", "web")],
        [json!(["b"]), json!(["b"])]
    );
}

#[test]
fn the_label_that_the_server_gives_a_namespace_is_no_edit() {
    let project = Project::with_namespace();
    project.configure(&[NAMESPACE]);
    project.run(&["apply", "--auto-approve", "--adopt"]).success();
    project.by_hand("label namespace TEST_NAME team=a");
    project.plan().success().mentions("note: metadata.labels.team, by kubectl-label\n");
}

#[test]
fn a_default_of_the_provider_that_overrules_a_written_field_gets_a_warning() {
    let project = Project::offline();
    let indexed = "completion_mode = \"Indexed\"\ncompletions = 20\n";
    let job = |name, spec: &str| workload("job_v1", name, "nginx").with("spec", spec);
    let unprivileged = "security_context { run_as_non_root = true }";
    project.configure(&[
        &job("a", &format!("{indexed}backoff_limit_per_index = 2")),
        &job("b", &format!("{indexed}backoff_limit = 3")),
        &job("c", "parallelism = 2"),
        &job(
            "d",
            &format!(
                "{indexed}backoff_limit_per_index = 2\nbackoff_limit = 9\nmax_failed_indexes = 9"
            ),
        ),
        &pod(unprivileged, "security_context { run_as_group = 1 }"),
    ]);
    assert_snapshot!(project.run(&["validate"]).success().messages());
}
