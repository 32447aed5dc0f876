//! The way back to Terraform, or on to kubectl.

use serde_json::json;

use crate::support::hcl::resource;
use crate::support::{Project, sandbox};

#[test]
fn a_stack_goes_from_terraform_and_back_with_no_pod_restarted_and_no_password_changed() {
    let project = Project::with_named_stack().with_chart();
    project.copy("round-trip", "");
    project.use_rest_api();
    project.use_mirrors(&["terraform", "postgres", "conftest"]);
    project.write("terraform.tfvars", "namespace = \"TEST_NAME\"");
    project.by_hand("create configmap foreign");
    let terraform = |line: &str| {
        let command = project.terraform(&Vec::from_iter(line.split(' ').chain(["-no-color"])));
        command.env("KUBE_CONFIG_PATH", sandbox().kubeconfig()).run().success()
    };
    let state = || {
        let secrets = ["login", "web"].map(|name| project.existing("secret", name)["data"].take());
        (project.pods(), secrets, project.revisions())
    };
    terraform("init");
    terraform("apply -auto-approve");
    let before = state();

    project.run(&["apply", "--auto-approve", "--adopt"]).success();
    std::fs::remove_file(project.directory().join("terraform.tfstate")).unwrap();
    project.write("terraform.tfvars", "namespace = \"TEST_NAME\"\nextra = { second = \"2\" }");
    project.run(&["state", "pull"]).success().mentions("these differ from the files");
    project.apply().success();
    let pulled = project.run(&["state", "pull"]).success().lacks("differ from the files");
    assert!(pulled.stderr.contains("holds the stack's secrets"), "{}", pulled.stderr);
    project.write("terraform.tfstate", &pulled.stdout);
    terraform("plan -detailed-exitcode");

    project.run(&["state", "rm", "--all"]).success();
    project.destroy().success();
    assert!(project.stack_secrets("TEST_NAME").is_empty());
    terraform("apply -auto-approve -var=extra={}").mentions("0 added, 3 changed, 0 destroyed");
    assert_eq!(state(), before);
    let left = [
        project.existing("configmap", "settings")["data"].take(),
        project.existing("configmap", "foreign")["metadata"]["labels"].take(),
        project.existing("secret", "token")["metadata"]["labels"].take(),
    ];
    assert_eq!(left, [(); 3].map(|()| json!({"kept": "1"})));
}

#[test]
fn after_state_rm_the_next_tool_can_change_and_remove_our_fields() {
    let project = Project::with_namespace();
    let blocks = ["a", "b"].map(|name| resource("config_map_v1", name, "data = { x = 1, y = 1 }"));
    project.converge(&[&blocks.concat()]);
    for (name, flags) in [("a", ""), ("b", " --field-manager=argocd-controller")] {
        let line = format!("state rm kubernetes_config_map_v1.{name}{flags}");
        project.run(&Vec::from_iter(line.split(' '))).success();
        let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"x": "2"}});
        project.send(&format!("apply --server-side{flags}"), &object.to_string());
        let live = project.existing("configmap", name);
        assert_eq!(live["data"], json!({"x": "2"}));
        assert!(!live.to_string().contains("hullform"), "{live}");
    }
}
