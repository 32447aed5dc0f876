//! Names, conversions and arguments that no recording can show: the provider refuses or loses them.

use std::time::Duration;

use super::*;

#[test]
fn fields_that_the_provider_lacks_go_by_the_same_rule() {
    let spec = pod_spec(
        r#"
        host_users = false
        scheduling_gate { name = "quota" }
        init_container {
          name           = "proxy"
          restart_policy = "Always"
          resize_policy {
            resource_name  = "cpu"
            restart_policy = "NotRequired"
          }
          lifecycle {
            pre_stop {
              sleep { seconds = 5 }
            }
          }
        }"#,
    );
    assert_eq!(spec["hostUsers"], false);
    assert_eq!(spec["schedulingGates"], json!([{ "name": "quota" }]));
    let sidecar = json!({
        "name": "proxy",
        "restartPolicy": "Always",
        "resizePolicy": [{ "resourceName": "cpu", "restartPolicy": "NotRequired" }],
        "lifecycle": { "preStop": { "sleep": { "seconds": 5 } } },
    });
    assert_eq!(spec["initContainers"], json!([sidecar]));

    let read = manifest("service", "spec { traffic_distribution = \"PreferClose\" }")
        .read_back(Observed::Absent);
    assert_eq!(at(&read, "spec[0].traffic_distribution"), "PreferClose".into());
}

#[test]
fn a_clusters_schema_adds_newer_fields() {
    let to = |name: &str| json!({ "allOf": [{ "$ref": format!("#/components/schemas/{name}") }] });
    let document = json!({ "components": { "schemas": {
        "core.v1.ConfigMap": {
            "x-kubernetes-group-version-kind": [{ "group": "", "version": "v1", "kind": "ConfigMap" }],
            "properties": {
                "kind": { "type": "string" },
                "metadata": to("meta.v1.ObjectMeta"),
                "sizeLimit": to("resource.Quantity"),
                "mirrors": { "type": "array", "items": to("core.v1.Mirror") },
            },
        },
        "core.v1.Mirror": { "properties": { "maxAge": { "type": "integer", "format": "int32" } } },
        "meta.v1.ObjectMeta": { "properties": { "name": { "type": "string" } } },
    } } });
    let embedded = ResourceType::named("kubernetes_config_map").unwrap();
    let served = embedded.as_served(&document).unwrap();
    let block = |rest| declare("config_map", &format!("metadata {{ name = \"x\" }}\n{rest}")).block;

    let newer = block("size_limit = \"1024Mi\"\nmirror { max_age = \"60\" }");
    assert_eq!(Manifest::new(embedded, &newer).unwrap_err().len(), 2);
    let body = Manifest::new(served, &newer).unwrap().body;
    assert_eq!((&body["sizeLimit"], &body["mirrors"]), (&json!("1Gi"), &json!([{ "maxAge": 60 }])));
    assert!(Manifest::new(served, &block("kind = \"Secret\"")).is_err());
}

#[test]
fn what_the_provider_loses_is_sent() {
    let volume = &pod_spec("volume {\nceph_fs { monitors = [\"a\"] }\n}")["volumes"][0];
    assert_eq!(*volume, json!({ "cephfs": { "monitors": ["a"] } }));
    let set = manifest(
        "stateful_set",
        &format!("spec {{\nmin_ready_seconds = 5\nselector {{}}\n{TEMPLATE}\n}}"),
    );
    assert_eq!(set.body["spec"]["minReadySeconds"], 5);
    let slice = manifest(
        "endpoint_slice_v1",
        r#"
        address_type = "IPv4"
        endpoint { addresses = ["192.0.2.1"] }
        port { protocol = "UDP" }"#,
    );
    assert_eq!(slice.body["ports"], json!([{ "protocol": "UDP" }]));
}

#[test]
fn what_the_server_would_refuse_from_the_provider_is_left_out() {
    let strategy = "strategy {\ntype = \"Recreate\"\nrolling_update { max_surge = 1 }\n}";
    let deployment = manifest("deployment", &format!("spec {{\n{strategy}\n{TEMPLATE}\n}}"));
    assert_eq!(deployment.body["spec"]["strategy"], json!({ "type": "Recreate" }));
    assert_eq!(deployment.body["spec"].get("replicas"), None);
    let options = pod_spec("security_context {\nwindows_options { host_process = true }\n}");
    assert_eq!(options["securityContext"]["windowsOptions"], json!({ "hostProcess": true }));
}

#[test]
fn zero_and_empty_text_mean_unset_only_where_the_provider_says() {
    let ports =
        container("port {\ncontainer_port = 80\nhost_port = 0\nname = \"\"\n}")["ports"].clone();
    assert_eq!(ports, json!([{ "containerPort": 80, "protocol": "TCP" }]));
    let spec = pod_spec(
        r#"
        active_deadline_seconds = 0
        security_context { run_as_user = null }
        topology_spread_constraint { min_domains = 0 }
        affinity {}"#,
    );
    assert_eq!(spec.get("activeDeadlineSeconds"), None);
    assert_eq!(spec["topologySpreadConstraints"][0].get("minDomains"), None);
    assert_eq!((&spec["securityContext"], &spec["affinity"]), (&json!({}), &json!({})));
    let job =
        manifest("job", &format!("spec {{\ncompletions = 0\nparallelism = 0\n{TEMPLATE}\n}}"));
    assert_eq!(job.body["spec"]["parallelism"], 0);
    assert_ne!(job.body["spec"]["completions"], 0);
}

#[test]
fn data_wins_over_binary_data_and_write_only_needs_a_revision() {
    let secret = manifest(
        "secret",
        r#"
        data        = { both = "text" }
        binary_data = { both = "AA==", own = "AA==" }
        data_wo     = { unused = "text" }
        string_data = { plain = "text" }"#,
    );
    assert_eq!(
        secret.body["data"],
        json!({ "both": "dGV4dA==", "own": "AA==", "plain": "dGV4dA==" })
    );
    assert_eq!(secret.body.get("stringData"), None);
}

#[test]
fn repeated_items_are_settled_before_the_server_sees_them() {
    let env = "env {\nname = \"A\"\nvalue = 1\n}\nenv { name = \"B\" }\nenv {\nname = \"A\"\nvalue = 2\n}";
    assert_eq!(container(env)["env"], json!([{ "name": "B" }, { "name": "A", "value": "2" }]));
    let alias =
        |name| format!("host_aliases {{\nip = \"127.0.0.2\"\nhostnames = [\"{name}\"]\n}}\n");
    let aliases = pod_spec(&(alias("a") + &alias("b")))["hostAliases"].clone();
    assert_eq!(aliases, json!([{ "ip": "127.0.0.2", "hostnames": ["a", "b"] }]));
}

#[test]
fn a_generated_name_is_known_only_after_the_apply() {
    let pod = manifest("config_map", "metadata { generate_name = \"a-\" }");
    assert_eq!(pod.body["metadata"], json!({ "generateName": "a-", "namespace": "default" }));
    let planned = pod.read_back(Observed::Absent);
    assert!(at(&planned, "id").is_unknown() && at(&planned, "metadata[0].name").is_unknown());
    let live = json!({ "metadata": { "name": "a-x1", "namespace": "default" } });
    assert_eq!(at(&pod.read_back(Observed::Live(&live)), "id"), "default/a-x1".into());
}

#[test]
fn switches_say_what_to_wait_for() {
    let workload =
        |switch| manifest("deployment", &format!("spec {{\n{TEMPLATE}\n}}\n{switch}")).wait;
    assert!(workload("").until_ready && !workload("wait_for_rollout = false").until_ready);
    let service =
        |ty, switch| manifest("service", &format!("spec {{ type = \"{ty}\" }}\n{switch}")).wait;
    assert!(service("LoadBalancer", "").load_balancer && !service("NodePort", "").load_balancer);
    assert!(!service("LoadBalancer", "wait_for_load_balancer = false").load_balancer);
    let ingress = |switch| manifest("ingress_v1", &format!("spec {{}}\n{switch}")).wait;
    assert!(!ingress("").load_balancer && ingress("wait_for_load_balancer = true").load_balancer);
    assert!(
        manifest("namespace", "wait_for_default_service_account = true")
            .wait
            .default_service_account
    );
    let pod = manifest("pod", &(pod_with("", "") + "\ntarget_state = [\"Succeeded\"]"));
    assert_eq!(pod.wait.pod_phases, ["Succeeded"]);

    let map = manifest("config_map", "timeouts {\ncreate = \"1h30m\"\ndelete = \"0\"\n}");
    let (create, delete) = (Some(Duration::from_secs(5400)), Some(Duration::ZERO));
    assert_eq!(map.timeouts, Timeouts { create, update: None, delete });
    assert_eq!(map.body.get("timeouts"), None);
}

#[test]
fn a_manifest_of_a_custom_kind_is_sent_as_written() {
    let custom = manifest(
        "manifest",
        r#"
        manifest = {
          apiVersion = "example.com/v1"
          kind       = "Thing"
          metadata   = { name = "x", labels = { n = 1 }, annotations = {} }
          spec       = { size = "7", ratio = 0.5, none = null, empty = [], text = "" }
        }
        computed_fields = ["spec.size", "metadata.labels[\"a.b\"]"]
        field_manager {
          name            = "mine"
          force_conflicts = true
        }
        wait {
          fields = { "status.ready[0]" = "^yes$" }
          condition { type = "Ready" }
        }
        timeouts { update = "2m" }"#,
    );
    assert_eq!(custom.body["metadata"], json!({ "name": "x", "labels": { "n": "1" } }));
    assert_eq!(custom.body["spec"], json!({ "size": "7", "ratio": 0.5, "empty": [], "text": "" }));
    assert_eq!(texts(&custom.computed_fields), ["spec.size", "metadata.labels[a.b]"]);
    assert_eq!(custom.field_manager.as_deref(), Some("mine"));
    assert_eq!(custom.wait.conditions, [("Ready".into(), "True".into())]);
    let (path, pattern) = &custom.wait.fields[0];
    assert_eq!((&*path.to_string(), pattern.as_str()), ("status.ready[0]", "^yes$"));
    assert_eq!(custom.timeouts.update, Some(Duration::from_secs(120)));

    let planned = custom.read_back(Observed::Absent);
    assert_eq!(at(&planned, "object.spec.ratio").to_json(), 0.5);
    for later in ["object.spec.size", "object.metadata.uid", "object.status"] {
        assert!(at(&planned, later).is_unknown(), "{later}");
    }
}
