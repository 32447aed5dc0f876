//! One run converges on a cluster that people, webhooks, injectors and quotas also act on.

mod admission;
mod cures;
mod custom_resources;
mod dropped_fields;
mod kubectl_manifest;

use base64::prelude::*;
use serde_json::{Value, json};
use xtask::sandbox::{Admission, Webhook};

use crate::support::hcl::resource;
use crate::support::{Project, eventually};

/// Registers a `Mutating` or `Validating` webhook for the project's namespace, and returns once the
/// server calls it.
pub fn webhook(
    project: &Project,
    kind: &str,
    resources: &[&str],
    decide: impl Fn(&Value) -> Admission + Send + Sync + 'static,
) -> Webhook {
    let webhook = Webhook::start(move |request| match request["kind"]["kind"].as_str() {
        Some("PodTemplate") => Admission::Deny("the webhook is in force"),
        _ => decide(request),
    });
    let webhook = webhook.unwrap();
    let resources = [resources, &["podtemplates"]].concat();
    let hook = json!({
        "name": "test.example.com",
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "TEST_NAME"}},
        "clientConfig": {"url": webhook.url, "caBundle": BASE64_STANDARD.encode(&webhook.ca_pem)},
        "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["CREATE", "UPDATE"], "resources": resources}],
    });
    let registration = json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": format!("{kind}WebhookConfiguration"),
        "metadata": {"name": "TEST_NAME"},
        "webhooks": [hook],
    });
    project.send("create", &registration.to_string());
    let probe = "{apiVersion: v1, kind: PodTemplate, metadata: {name: probe}, template: {spec: {containers: [{name: a, image: a}]}}}";
    eventually("the server calls the webhook", || {
        let create =
            project.kubectl_command(&["create", "-n", "TEST_NAME", "--dry-run=server", "-f-"]);
        create.stdin(probe).run().stderr.contains("in force")
    });
    webhook
}

/// The Pod `worker`, with more lines for its `spec` and for its container.
pub fn pod(spec: &str, container: &str) -> String {
    let main = format!("container {{\n name = \"main\"\n image = \"nginx\"\n{container}\n}}");
    resource("pod_v1", "worker", &format!("spec {{\n{main}\n{spec}\n}}"))
}

pub fn memory(limit: &str) -> String {
    format!("resources {{ limits = {{ memory = \"{limit}\" }} }}")
}

pub fn memory_limit(most: &str) -> String {
    let limit = format!("limit {{\n type = \"Container\"\n max = {{ memory = \"{most}\" }}\n}}");
    resource("limit_range_v1", "limits", &format!("spec {{\n{limit}\n}}"))
}

/// A `kubectl_manifest` in the project's namespace, addressed by the object's name.
pub fn yaml(object: &Value, more: &str) -> String {
    let (name, text) = (object["metadata"]["name"].as_str().unwrap(), object.to_string());
    let name = name.split('.').next().unwrap();
    format!(
        "resource \"kubectl_manifest\" \"{name}\" {{\n yaml_body = {text:?}\n override_namespace = \"TEST_NAME\"\n{more}\n}}\n"
    )
}

/// The values of `key` in the items of a list.
pub fn each(list: &Value, key: &str) -> Value {
    list.as_array().into_iter().flatten().map(|item| item[key].clone()).collect()
}
