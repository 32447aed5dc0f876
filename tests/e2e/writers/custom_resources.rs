//! Custom resources are sent as the provider sends them.

use serde_json::json;

use crate::support::Project;
use crate::support::hcl::{WIDGETS, With, config_map, widget, widget_definition};

#[test]
fn scalars_are_converted_empty_values_are_sent_and_a_new_version_is_an_update() {
    let project = Project::with_namespace();
    let of = |ty: &str| json!({"type": ty});
    let spec = json!({"type": "object", "properties": {
        "size": of("integer"), "tag": of("string"), "port": {"x-kubernetes-int-or-string": true},
        "sync": {"type": "object", "properties": {"heal": of("boolean")}},
        "zones": {"type": "array", "x-kubernetes-list-type": "set", "items": of("string")},
    }});
    let mut definition = widget_definition(spec, false);
    let mut newer = definition["spec"]["versions"][0].clone();
    (newer["name"], newer["storage"]) = ("v2".into(), true.into());
    newer["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["policy"] =
        json!({"type": "string", "default": "deny"});
    definition["spec"]["versions"][0]["storage"] = false.into();
    definition["spec"]["versions"].as_array_mut().unwrap().push(newer);
    let definition =
        format!("resource \"kubernetes_manifest\" \"definition\" {{ manifest = {definition} }}");
    let blue = |rest: &str| {
        widget("blue", &format!("{{ size = \"3\", tag = 15, port = \"80\", {rest} }}"))
    };
    let live = || project.existing(WIDGETS, "blue");

    project.converge(&[&definition, &blue("sync = { heal = \"true\" }, zones = [1]")]);
    let mut expected = json!({"size": 3, "tag": "15", "port": 80, "sync": {"heal": true}, "zones": ["1"], "policy": "deny"});
    let uid = live()["metadata"]["uid"].take();
    assert_eq!(live()["spec"], expected);

    let emptied = blue("sync = {}, zones = []").replace("example.com/v1", "example.com/v2");
    let reader = config_map("reader", "kubernetes_manifest.blue.object.spec.policy");
    project.converge(&[&definition, &emptied, &reader]).mentions(
        "its apiVersion changes from TEST_NAME.example.com/v1 to TEST_NAME.example.com/v2",
    );
    (expected["sync"], expected["zones"]) = (json!({}), json!([]));
    assert_eq!(json!([live()["spec"], live()["metadata"]["uid"]]), json!([expected, uid]));
    assert_eq!(project.existing("configmap", "reader")["data"]["key"], "deny");
}

#[test]
fn object_holds_what_a_controller_has_added_during_the_wait() {
    let project = Project::with_namespace();
    project.send("create", &widget_definition(json!(null), false).to_string());
    project.by_hand(&format!("wait --for=condition=Established crd/{WIDGETS}"));
    let wait = "wait {\n fields = { \"metadata.annotations[\\\"a.b/id\\\"]\" = \"*\" }\n}";
    let read = "\"${local.blue.object.metadata.annotations[\"a.b/id\"]}${kubernetes_manifest.blue.object.spec.host}\"";
    let blue =
        widget("blue", "{ size = 1 }").replace("{ name", "{ annotations = { a = \"1\" }, name");
    project.configure(&[
        &blue.and(wait),
        "locals { blue = kubernetes_manifest.blue }",
        &config_map("reader", read),
    ]);
    let apply = project.start_apply();
    apply.shows("is not set");
    let added = json!({"metadata": {"annotations": {"a.b/id": "7"}}, "spec": {"host": "db"}});
    project.by_hand(&format!(
        "patch {WIDGETS} blue --field-manager=operator --type=merge --patch={added}"
    ));
    apply.finish().success();
    assert_eq!(project.existing("configmap", "reader")["data"]["key"], "7db");
    project.assert_settled();
}
