//! Unknown and sensitive values, on the way in and on the way back.

use super::*;

#[test]
fn an_unknown_value_is_a_null_whose_place_is_listed() {
    let pod = manifest(
        "pod",
        &pod_with(
            r#"image = var.later
           args  = ["a", var.later]
           resources { limits = { cpu = var.later, memory = "1Gi" } }
           dynamic "env" {
             for_each = var.later
             content { name = env.key }
           }"#,
            "node_selector = var.later",
        ),
    );
    let places = [
        "containers[0].args[1]",
        "containers[0].env",
        "containers[0].image",
        "containers[0].resources.limits.cpu",
        "nodeSelector",
    ];
    assert_eq!(texts(&pod.unknown), places.map(|place| format!("spec.{place}")));
    assert!(pod.unknown.iter().all(|path| path.find(&pod.body) == Some(&Json::Null)));

    let read = pod.read_back(Observed::Absent);
    let of_container = |path| at(&read, &format!("spec[0].container[0].{path}"));
    for later in ["image", "args[1]", "env", "resources[0].limits.cpu"] {
        assert!(of_container(later).is_unknown(), "{later}");
    }
    assert_eq!(of_container("args[0]"), "a".into());
    assert_eq!(of_container("resources[0].limits.memory"), "1Gi".into());
    assert_eq!(at(&read, "id"), "default/x".into());
}

#[test]
fn an_unknown_name_makes_the_id_unknown() {
    for metadata in ["metadata { name = var.later }", "metadata = var.later"] {
        assert!(at(&manifest("secret", metadata).read_back(Observed::Absent), "id").is_unknown());
    }
    assert_eq!(texts(&manifest("manifest", "manifest = var.later").unknown), [""]);
}

#[test]
fn a_field_that_depends_on_an_unknown_one_is_kept() {
    let service = manifest("service", "spec {\ntype = var.later\nload_balancer_class = \"a\"\n}");
    assert_eq!(service.body["spec"]["loadBalancerClass"], "a");
}

#[test]
fn what_a_dry_run_made_up_is_unknown() {
    let service = manifest("service", "spec {\ntype = \"NodePort\"\nport { port = 80 }\n}");
    let live = json!({
        "metadata": { "name": "x", "namespace": "default", "uid": "u", "resourceVersion": "1" },
        "spec": {
            "type": "ClusterIP",
            "clusterIP": "127.96.0.9",
            "ports": [{ "port": 80, "protocol": "TCP" }],
        },
    });
    let mut planned = live.clone();
    planned["spec"]["type"] = json!("NodePort");
    planned["spec"]["ports"][0]["nodePort"] = json!(32769);
    let read = service.read_back(Observed::Changing { live: &live, planned: &planned });
    for later in ["spec[0].port[0].node_port", "metadata[0].resource_version", "status"] {
        assert!(at(&read, later).is_unknown(), "{later}");
    }
    let known =
        ["spec[0].type", "spec[0].cluster_ip", "metadata[0].uid"].map(|path| at(&read, path));
    assert_eq!(known, ["NodePort", "127.96.0.9", "u"].map(Value::from));
    assert!(at(&service.read_back(Observed::Absent), "spec[0].cluster_ip").is_unknown());
}

#[test]
fn a_sensitive_value_marks_its_field_and_comes_back_marked() {
    let env = "env {\nname = \"A\"\nvalue = \"plain\"\n}\nenv {\nname = \"B\"\nvalue = sensitive(\"hush\")\n}";
    let pod = manifest("pod", &pod_with(env, "service_account_name = sensitive(\"robot\")"));
    let places =
        ["spec.containers[0].env[1].value", "spec.serviceAccount", "spec.serviceAccountName"];
    assert_eq!(texts(&pod.sensitive), places);

    // A webhook has put a variable in front.
    let mut live = (*pod.body).clone();
    live["spec"]["containers"][0]["env"].as_array_mut().unwrap().insert(0, json!({ "name": "Z" }));
    let read = pod.read_back(Observed::Live(&live));
    let is_marked =
        |index| at(&read, &format!("spec[0].container[0].env[{index}].value")).is_sensitive();
    assert_eq!([0, 1, 2].map(is_marked), [false, false, true]);
}

#[test]
fn a_mark_follows_a_value_into_every_copy_and_covers_a_set() {
    let job = manifest(
        "job",
        &format!("spec {{\n{}\n}}", TEMPLATE.replace("\"web\"", "sensitive(\"web\")")),
    );
    assert_eq!(texts(&job.sensitive), ["metadata.labels.app", "spec.template.metadata.labels.app"]);
    let class = manifest(
        "storage_class",
        "storage_provisioner = \"a\"\nmount_options = [\"a\", sensitive(\"b\")]",
    );
    assert_eq!(texts(&class.sensitive), ["mountOptions"]);
    let named = manifest("namespace", "metadata { name = sensitive(\"hush\") }");
    assert!(at(&named.read_back(Observed::Absent), "id").is_sensitive());
}

#[test]
fn a_secrets_data_is_always_sensitive() {
    let typed = manifest("secret", "data = { a = \"b\" }");
    let untyped = manifest(
        "manifest",
        r#"manifest = {
        apiVersion = "v1", kind = "Secret", metadata = { name = "x" }, stringData = { a = "b" }
    }"#,
    );
    assert_eq!(typed.body["data"], untyped.body["data"]);
    for observed in [Observed::Absent, Observed::Live(&typed.body)] {
        assert!(at(&typed.read_back(observed), "data.a").is_sensitive());
        assert!(at(&untyped.read_back(observed), "object.data.a").is_sensitive());
    }
    let token = manifest("secret", "type = \"kubernetes.io/service-account-token\"");
    assert!(at(&token.read_back(Observed::Absent), "data.token").is_unknown());
}

#[test]
fn no_message_quotes_a_sensitive_value() {
    let hush = "sensitive(upper(\"hush\"))";
    let port =
        |name| format!("port {{\nname = \"{name}\"\ncontainer_port = sensitive(4000 + 242)\n}}\n");
    let bodies = [
        ("pod", pod_with(&format!("resources {{ limits = {{ cpu = {hush} }} }}"), "")),
        ("pod", pod_with(&format!("stdin = {hush}"), "")),
        ("pod", pod_with(&(port("a") + &port("b")), "")),
        ("pod", pod_with("", "volume = sensitive([{ (upper(\"hush\")) = 1 }])")),
        ("secret", "binary_data = { a = upper(\"hush!\") }".into()),
        ("manifest", format!("manifest = {{}}\nwait {{ fields = {{ a = \"(${{{hush}}}\" }} }}")),
    ];
    for (type_name, body) in bodies {
        let shown = show(&try_manifest(type_name, &body).unwrap_err());
        assert!(!shown.contains("HUSH") && !shown.contains("4242"), "{shown}");
    }
}
