//! `kubectl_manifest` takes what the providers of that name take.

use serde_json::{Value, json};

use super::{each, yaml};
use crate::support::hcl::With;
use crate::support::{Ending, Fault, Project, proxy};

fn web(ports: &[&str], image: &str) -> Value {
    let ports: Value =
        ports.iter().map(|name| json!({"name": name, "containerPort": 80})).collect();
    let variables = json!([{"name": "A", "value": "1"}, {"name": "A", "value": "2"}]);
    let template = json!({
        "metadata": {"labels": {"app": "web"}, "annotations": {"example.com/stamp": "ours"}},
        "spec": {"containers": [{"name": "main", "image": image, "ports": ports, "env": variables}]},
    });
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
        "spec": {"replicas": 0, "selector": {"matchLabels": {"app": "web"}}, "template": template},
    })
}

#[test]
fn a_repeated_port_is_kept_and_a_dotted_key_is_ignored() {
    let project = Project::with_namespace();
    let ignoring = "ignore_fields = [\"spec.template.metadata.annotations.example.com/stamp\"]";
    let template = || project.existing("deployment", "web")["spec"]["template"].take();
    project.write("hullform.hcl", "stack_namespace = \"TEST_NAME\"");
    // It is a member even before its fields have moved to our Apply entry.
    project.configure(&[&yaml(&web(&["http", "metrics"], "a"), ignoring)]);
    let ending =
        project.kill_at(&["apply", "--auto-approve"], |it| it.path.ends_with("/deployments/web"));
    assert!(matches!(ending, Ending::Killed { .. }));
    project.by_hand(r#"patch deployment web --patch={"spec":{"template":{"metadata":{"annotations":{"example.com/stamp":"theirs"}}}}}"#);

    for (ports, image) in
        [(&["http", "metrics"][..], "b"), (&["http", "admin"], "b"), (&["http"], "b")]
    {
        project.configure(&[&yaml(&web(ports, image), ignoring)]);
        project.apply().success().mentions("0 added, 1 changed");
        let (wire, template) = (proxy(|_| Fault::Pass), template());
        project.command(&["plan", "--detailed-exitcode"]).via(&wire).run().success();
        assert!(!wire.requests().iter().any(|it| it.is_dry_run()), "{ports:?}");
        let container = &template["spec"]["containers"][0];
        assert_eq!(each(&container["ports"], "name"), json!(ports));
        assert_eq!(container["env"], json!([{"name": "A", "value": "2"}]));
        assert_eq!(template["metadata"]["annotations"]["example.com/stamp"], "theirs");
    }
}

#[test]
fn a_list_is_its_items_and_every_argument_has_its_effect() {
    let project = Project::with_namespace();
    let map = |name: &str| json!({"metadata": {"name": name}, "data": {"password": "hunter2"}, "newer": true});
    let maps = json!({"apiVersion": "v1", "kind": "ConfigMapList", "items": [map("a"), map("b")]});
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [maps]}).to_string();
    project.write("list.yaml", &list);
    let documents = "data \"kubectl_path_documents\" \"all\" { pattern = \"*.yaml\" }\n\
        output \"drifted\" {\n value = [for it in kubectl_manifest.all : it.drift != \"\" || it.yaml_incluster != it.live_manifest_incluster]\n sensitive = true\n}";
    let all = indoc::indoc! {r#"
        resource "kubectl_manifest" "all" {
          for_each            = data.kubectl_path_documents.all.manifests
          yaml_body           = each.value
          override_namespace  = "TEST_NAME"
          force_new           = true
          wait                = true
          upgrade_api_version = true
          server_side_apply   = true
          force_conflicts     = true
          drift_engine        = "server"
          show_drift_values   = "full"
          mask_paths          = ["**.password"]
        }
    "#};
    project.configure(&[documents, all]);
    project.plan().failure().mentions("newer: field not declared in schema");
    project.configure(&[documents, &all.and("delete_cascade = \"Sideways\"")]);
    project.run(&["validate"]).failure().mentions("it must be Background or Foreground");

    let lenient = all.and("validate_schema = false");
    project
        .converge(&[documents, &lenient])
        .mentions("2 added")
        .mentions("left out: newer")
        .lacks("hunter2");
    assert_eq!(project.run(&["output", "--json", "drifted"]).json(), json!([false, false]));
    project.by_hand(r#"patch configmap a --patch={"data":{"password":"edited"}}"#);
    project.apply().success().mentions("0 added, 1 changed, 0 destroyed");

    // In the foreground, an object stays until its dependents have gone.
    let owner = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": project.uid("configmap", "a"), "blockOwnerDeletion": true});
    let metadata =
        json!({"name": "child", "ownerReferences": [owner], "finalizers": ["example.com/hold"]});
    project.send(
        "create",
        &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}).to_string(),
    );
    let destroy = project.command(&["destroy", "--auto-approve"]).start();
    destroy.shows("the objects that it owns are still there");
    project.by_hand(r#"patch configmap child --patch={"metadata":{"finalizers":null}}"#);
    destroy.finish().success();
}
