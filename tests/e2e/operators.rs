//! Definitions, custom resources and webhooks converge in one run, with no `depends_on`.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use base64::prelude::*;
use insta::assert_snapshot;
use serde_json::json;
use xtask::sandbox::{Admission, Webhook};

use crate::support::hcl::{
    NAMESPACE, WIDGETS, With, after, definition, deployment, service, widget, widget_definition,
};
use crate::support::{Project, eventually};

#[test]
fn a_definition_and_its_resource_come_in_one_run_and_change_in_one() {
    let project = Project::new();
    let sized = |field: &str| {
        definition(json!({"type": "object", "properties": {field: {"type": "integer"}}}), false)
    };
    project.configure(&[&widget("blue", "{ size = 1 }"), &sized("size"), NAMESPACE]);
    project.plan().success().mentions("as of now, the cluster does not serve Widget");
    project.apply().success().mentions("3 added");
    project.assert_settled();

    project
        .converge(&[&widget("blue", "{ weight = 2 }"), &sized("weight"), NAMESPACE])
        .mentions("2 changed");
    assert_eq!(project.live(WIDGETS, "blue")["spec"], json!({"weight": 2}));
}

#[test]
fn a_definition_that_a_controller_installs_is_waited_for() {
    let project = Project::with_namespace();
    let blue = widget("blue", "{}");
    project.configure(&[&deployment("operator", "operator"), &blue]);
    assert_snapshot!(project.plan().failure().messages());

    project.configure(&[
        &deployment("operator", "operator"),
        &blue.and("depends_on = [kubernetes_deployment_v1.operator]"),
    ]);
    let apply = project.start_apply();
    apply.shows("blue: waiting: the cluster does not serve Widget");
    project.send("create", &widget_definition(json!(null), false).to_string());
    apply.finish().success().mentions("2 added");
}

#[test]
fn a_custom_resource_is_ready_by_its_conditions_and_not_for_lack_of_a_status() {
    let project = Project::with_namespace();
    let configure = |spec| {
        project.configure(&[
            &definition(json!(null), true),
            &widget("blue", spec),
            &after("kubernetes_manifest.blue"),
        ])
    };
    let apply = |grace| {
        project.command(&["apply", "--auto-approve"]).env("HULLFORM_STATUS_GRACE", grace).start()
    };
    let report = |kind, status, reason| {
        let generation = project.live(WIDGETS, "blue")["metadata"]["generation"].take();
        project.report(WIDGETS, "blue", json!({
            "conditions": [{"type": kind, "status": status, "reason": reason, "observedGeneration": generation}],
        }));
    };
    configure("{ size = 1 }");
    let first = apply("10m");
    first.shows("blue: waiting: no status yet");
    report("Ready", "False", "Issuing");
    first.shows("Ready is False (Issuing)");
    assert!(project.live("configmap", "after").is_null());
    report("Ready", "True", "Issued");
    first.finish().success();

    configure("{ size = 2 }");
    let second = apply("10m");
    second.shows("not seen by its controller yet");
    report("Stalled", "True", "TooLarge");
    second.finish().failure().mentions("Widget TEST_NAME/blue failed: TooLarge");

    project.configure(&[&definition(json!(null), true), &widget("unattended", "{}")]);
    apply("1s").finish().success();
}

/// It guards the project's widgets.
pub fn registration(webhook: &Webhook) -> serde_json::Value {
    let hook = json!({
        "name": "widgets.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "clientConfig": {"url": webhook.url, "caBundle": BASE64_STANDARD.encode(&webhook.ca_pem)},
        "rules": [{"apiGroups": ["TEST_NAME.example.com"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["widgets"]}],
    });
    json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": "TEST_NAME"},
        "webhooks": [hook],
    })
}

#[test]
fn an_unreachable_webhook_is_retried_and_a_denial_is_final() {
    let project = Project::with_namespace();
    let (outages, denials) =
        (Arc::new(AtomicUsize::new(usize::MAX)), Arc::new(AtomicUsize::new(0)));
    let (left, denied) = (outages.clone(), denials.clone());
    let webhook = Webhook::start(move |request| match request["name"].as_str() {
        Some("red") => {
            denied.fetch_add(1, Ordering::Relaxed);
            Admission::Deny("red is out of fashion")
        }
        _ if left.load(Ordering::Relaxed) > 0 => Admission::Unreachable,
        _ => Admission::Allow,
    });
    let webhook = webhook.unwrap();
    let operator = definition(json!(null), false)
        + &format!(
            "resource \"kubernetes_manifest\" \"webhook\" {{\n  manifest = {}\n}}\n",
            registration(&webhook)
        );
    project.converge(&[&operator]);
    project.configure(&[&operator, &widget("blue", "{}")]);
    eventually("the server calls the webhook", || {
        project.plan().stdout.contains("failed calling webhook")
    });
    project
        .run(&["apply", "--auto-approve", "--timeout=1s"])
        .failure()
        .mentions("cannot write Widget TEST_NAME/blue: failed calling webhook");

    let apply = project.start_apply();
    apply.shows("blue: waiting: failed calling webhook");
    outages.store(0, Ordering::Relaxed);
    apply.finish().success();

    project.configure(&[&operator, &widget("blue", "{}"), &widget("red", "{}")]);
    assert_snapshot!(project.apply().failure().messages());
    assert_eq!(denials.load(Ordering::Relaxed), 1);
    project.destroy().success();
}

#[test]
fn a_webhook_and_an_api_service_come_after_their_backends_pods() {
    let project = Project::offline();
    let backend = json!({"name": "web", "namespace": "TEST_NAME"});
    let block = |name: &str, mut object: serde_json::Value| {
        object["metadata"] = json!({"name": name});
        format!("resource \"kubernetes_manifest\" \"{name}\" {{ manifest = {object} }}")
    };
    project.configure(&[
        &block(
            "hook",
            json!({
                "apiVersion": "admissionregistration.k8s.io/v1",
                "kind": "MutatingWebhookConfiguration",
                "webhooks": [{"clientConfig": {"service": backend}}],
            }),
        ),
        &block(
            "api",
            json!({
                "apiVersion": "apiregistration.k8s.io/v1",
                "kind": "APIService",
                "spec": {"service": backend},
            }),
        ),
        &service("web", "selector = { app = \"web\" }"),
        &deployment("web", "nginx"),
    ]);
    let graph = project.run(&["graph"]).success();
    graph
        .mentions(r#"manifest.hook" -> "kubernetes_deployment_v1.web""#)
        .mentions(r#"manifest.api" -> "kubernetes_deployment_v1.web""#);
}
