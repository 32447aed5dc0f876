//! What leaves the configuration leaves the object, whoever else has written it.

use base64::prelude::*;
use serde_json::{Value, json};
use xtask::sandbox::{Admission, Webhook};

use super::{each, memory, pod, yaml};
use crate::support::chart::release;
use crate::support::hcl::{With, deployment, resource, service, widget_definition};
use crate::support::{Project, eventually};

/// `line` is the kind and the name, and perhaps flags.
fn patch(project: &Project, line: &str, operations: Value) {
    project.by_hand(&format!("patch {line} --type=json --patch={operations}"));
}

fn add(path: &str, value: impl Into<Value>) -> Value {
    json!({"op": "add", "path": path, "value": value.into()})
}

#[test]
fn what_kubectl_shares_or_has_edited_goes_and_what_it_has_added_stays() {
    let project = Project::with_namespace();
    let web = |port: u16| {
        deployment("web", "nginx")
            .with("container", &format!("port {{\n name = \"http\"\n container_port = {port}\n}}"))
    };
    let rich = web(80).with("spec", "replicas = 0").with(
        "container",
        "args = [\"a\"]\nenv {\n name = \"DEBUG\"\n value = \"1\"\n}\nliveness_probe {\n tcp_socket { port = 80 }\n}",
    );
    let settings = |data| resource("config_map_v1", "settings", &format!("data = {data}"));
    let ignoring = "lifecycle { ignore_changes = [metadata[0].labels] }";
    project.configure(&[&rich, &service("web", ""), &settings("{ a = 1, b = 1 }").and(ignoring)]);
    project.send("create", &project.run(&["render"]).success().stdout);
    project.by_hand("label configmap settings theirs=1");
    project.run(&["apply", "--auto-approve", "--adopt"]).success();
    project.plan().success().lacks("warning");

    let main = |field: &str| format!("/spec/template/spec/containers/0/{field}");
    let edits = json!([
        add(&main("args/0"), "edited"),
        add(&main("env/-"), json!({"name": "THEIRS"})),
        add(&main("livenessProbe/initialDelaySeconds"), 5),
        add(&main("ports/0/containerPort"), 9),
        add("/spec/replicas", 1),
    ]);
    patch(&project, "deployment web", edits);
    patch(&project, "service web", json!([add("/spec/ports/0/port", 9)]));
    patch(
        &project,
        "configmap settings",
        json!([add("/data/a", "edited"), add("/data/theirs", "1")]),
    );
    project.converge(&[&web(81), &service("web", ""), &settings("{}")]).mentions("3 changed");

    let live = project.contents("deployments,configmaps");
    let container = &live["web"]["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(
        json!([
            container["args"],
            container["livenessProbe"],
            container["env"],
            live["web"]["spec"]["replicas"]
        ]),
        json!([null, null, [{"name": "THEIRS"}], 1])
    );
    assert_eq!(each(&container["ports"], "containerPort"), json!([81]));
    assert_eq!(each(&project.existing("service", "web")["spec"]["ports"], "port"), json!([80]));
    assert_eq!(live["settings"]["data"], json!({"theirs": "1"}));
    assert_eq!(live["settings"]["metadata"]["labels"]["theirs"], "1");
}

#[test]
fn a_rule_or_a_subject_that_a_person_adds_is_drift_in_a_block_and_in_a_chart() {
    let project = Project::with_namespace().with_helm();
    let rbac = |kind: &str, name: &str, mut object: Value| {
        object["apiVersion"] = "rbac.authorization.k8s.io/v1".into();
        (object["kind"], object["metadata"]) = (kind.into(), json!({"name": name}));
        object
    };
    let view =
        json!({"apiGroup": "rbac.authorization.k8s.io", "kind": "ClusterRole", "name": "view"});
    let rules = json!([{"apiGroups": [""], "resources": ["secrets"], "verbs": ["get"]}]);
    let selectors =
        json!([{"matchLabels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}}]);
    let aggregated =
        json!({"aggregationRule": {"clusterRoleSelectors": selectors}, "rules": rules});
    let closed = "spec {\n pod_selector {}\n policy_types = [\"Ingress\"]\n}";
    let server = "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{name: a, port: 80}]}}";
    project.write_chart("shop", &[&rbac("Role", "empty", json!({})).to_string(), server]);
    project.configure(&[
        &resource("network_policy_v1", "closed", closed),
        &yaml(&rbac("RoleBinding", "nobody", json!({"roleRef": view})), ""),
        &yaml(&rbac("ClusterRole", "TEST_NAME", aggregated), ""),
        &release(""),
    ]);
    project.apply().success();
    eventually("the role is aggregated", || {
        project.live("clusterrole", "TEST_NAME")["rules"] != rules
    });

    let added = [
        ("networkpolicy", "closed", "/spec/ingress", json!([{}])),
        ("rolebinding", "nobody", "/subjects", json!([{"kind": "User", "name": "eve"}])),
        ("role", "empty", "/rules", rules),
    ];
    for (kind, name, path, value) in added.clone() {
        patch(&project, &format!("{kind} {name}"), json!([add(path, value)]));
    }
    patch(&project, "service web", json!([add("/spec/ports/0/port", 9)]));
    project.apply().success().mentions("0 added, 3 changed").lacks("warning");
    for (kind, name, path, _) in added {
        assert!(project.existing(kind, name).pointer(path).is_none_or(Value::is_null), "{kind}");
    }
    assert_eq!(each(&project.existing("service", "web")["spec"]["ports"], "port"), json!([80]));
    project.assert_settled();
}

#[test]
fn an_injected_bundle_stays_until_its_block_goes() {
    let project = Project::with_namespace();
    let bundle = BASE64_STANDARD.encode(Webhook::start(|_| Admission::Allow).unwrap().ca_pem);
    let client =
        |bundle| json!({"caBundle": bundle, "service": {"name": "hook", "namespace": "TEST_NAME"}});
    let hooks = |seconds: u8| {
        let hook = json!({"name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None", "timeoutSeconds": seconds, "clientConfig": client("Cg==")});
        let api_version = "admissionregistration.k8s.io/v1";
        yaml(
            &json!({"apiVersion": api_version, "kind": "MutatingWebhookConfiguration", "metadata": {"name": "TEST_NAME"}, "webhooks": [hook]}),
            "",
        )
    };
    let plain = widget_definition(json!(null), false);
    let mut converting = plain.clone();
    converting["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client("")}});
    project.configure(&[&hooks(1), &yaml(&converting, "")]);
    project.apply().success();
    let (kind, definition) = ("mutatingwebhookconfiguration", "widgets.TEST_NAME.example.com");
    for (object, path) in [
        (format!("{kind} TEST_NAME"), "/webhooks/0/clientConfig/caBundle"),
        (format!("crd {definition}"), "/spec/conversion/webhook/clientConfig/caBundle"),
    ] {
        patch(
            &project,
            &format!("{object} --field-manager=injector"),
            json!([add(path, &*bundle)]),
        );
    }
    project.assert_settled();

    project.converge(&[&hooks(2), &yaml(&plain, "")]).mentions("2 changed");
    assert_eq!(
        project.existing(kind, "TEST_NAME")["webhooks"][0]["clientConfig"]["caBundle"],
        bundle
    );
    assert_eq!(
        project.existing("crd", definition)["spec"]["conversion"],
        json!({"strategy": "None"})
    );
}

#[test]
fn a_patch_switches_between_exclusive_fields_and_takes_its_edited_fields_along() {
    let project = Project::with_namespace();
    let from_field = "value_from {\n field_ref { field_path = \"metadata.name\" }\n}";
    let variable =
        |name: &str, source: &str| format!("env {{\n name = \"{name}\"\n {source}\n}}\n");
    let theirs = variable("MODE", from_field) + &variable("THEIRS", "");
    project.configure(&[&deployment("web", "nginx")
        .with("spec", "replicas = 0")
        .with("container", &theirs)]);
    project.send("create --field-manager=helm", &project.run(&["render"]).success().stdout);
    let target = "api_version = \"apps/v1\"\nkind = \"Deployment\"\n";
    let environment =
        |lines: &str| resource("env", "web", &format!("{target}container = \"main\"\n{lines}"));
    let labels = |labels| resource("labels", "web", &format!("{target}labels = {labels}"));
    let live = || {
        let web = project.existing("deployment", "web");
        json!([web["spec"]["template"]["spec"]["containers"][0]["env"], web["metadata"]["labels"]])
    };

    let fixed = variable("MODE", "value = \"fixed\"") + &variable("OURS", "value = \"1\"");
    project.configure(&[&environment(&fixed)]);
    project.plan().failure().mentions("set `force = true`");
    project.converge(&[&environment(&(fixed + "force = true")), &labels("{ a = 1, b = 1 }")]);
    assert_eq!(live()[0][0], json!({"name": "MODE", "value": "fixed"}));

    project.by_hand("set env deployment/web OURS=edited");
    project.by_hand("label deployment/web --overwrite a=edited b=edited theirs=1");
    project.converge(&[&environment(&variable("MODE", from_field)), &labels("{ b = 1 }")]);
    let mode = json!({"name": "MODE", "valueFrom": {"fieldRef": {"apiVersion": "v1", "fieldPath": "metadata.name"}}});
    assert_eq!(live(), json!([[mode, {"name": "THEIRS"}], {"b": "1", "theirs": "1"}]));

    project.by_hand("label deployment/web --overwrite b=edited");
    project.destroy().success().mentions("-     b: edited");
    assert_eq!(live(), json!([[{"name": "MODE"}, {"name": "THEIRS"}], {"theirs": "1"}]));
}

#[test]
fn a_service_that_is_no_longer_headless_and_a_pod_with_another_container_are_replaced() {
    let project = Project::with_namespace();
    project.configure(&[&service("web", "cluster_ip = \"None\""), &pod("", &memory("1Gi"))]);
    project.apply().success();
    // Each fits only once the old one is gone.
    project.by_hand("create quota full --hard=services=1,limits.memory=1536Mi");
    eventually("the quota counts", || project.live("quota", "full")["status"]["used"].is_object());
    let configure = |size| {
        let second = format!("container {{\n name = \"b\"\n image = \"b\"\n{}\n}}", memory(size));
        project.configure(&[&service("web", ""), &pod(&second, &memory("1Gi"))]);
    };
    configure("1Gi");
    project.plan().failure().mentions("error: the server refuses Pod");
    configure("512Mi");
    project
        .apply()
        .success()
        .mentions("forced by spec.clusterIP")
        .mentions("forced by spec.containers")
        .mentions("not checked yet, since deleting the old one comes first")
        .mentions("2 replaced");
    project.assert_settled();
    assert_ne!(project.existing("service", "web")["spec"]["clusterIP"], "None");
}
