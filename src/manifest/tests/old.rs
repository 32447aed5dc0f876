//! Terraform 0.11, older providers, and types whose API is gone.

use insta::assert_snapshot;

use super::*;

/// Both must give one body, and `old` must do so without complaint.
#[track_caller]
fn same(type_name: &str, old: &str, new: &str) -> Manifest {
    let (old, new) = (manifest(type_name, old), manifest(type_name, new));
    assert_eq!(old.body, new.body);
    assert_eq!((show(&old.warnings), new.old_syntax), (String::new(), None));
    old
}

#[track_caller]
fn old_syntax(type_name: &str, old: &str, new: &str) -> String {
    same(type_name, old, new).old_syntax.unwrap().text().to_owned()
}

#[test]
fn maps_may_be_blocks() {
    let metadata = |labels| format!("metadata {{\nname = \"x\"\n{labels}\n}}");
    let old = metadata("labels {\n\"a.b/c\" = 1\n}\nlabels { d = true }");
    assert_eq!(
        old_syntax("namespace", &old, &metadata(r#"labels = { "a.b/c" = "1", d = "true" }"#)),
        "labels"
    );
    assert_eq!(
        old_syntax("service", "spec {\nselector { a = 1 }\n}", "spec { selector = { a = 1 } }"),
        "selector"
    );
    same("config_map", "data = [{ a = 1 }, { b = 2 }]", "data = { a = 1, b = 2 }");
}

#[test]
fn blocks_may_be_attributes() {
    let old = r#"metadata = { name = "x" }
        role_ref = { kind = "Role", name = "r" }
        subject  = [{ kind = "User", name = "a" }, { kind = "User", name = "b" }]"#;
    let subject = |name| format!("subject {{\nkind = \"User\"\nname = \"{name}\"\n}}\n");
    let role =
        "role_ref {\napi_group = \"rbac.authorization.k8s.io\"\nkind = \"Role\"\nname = \"r\"\n}\n";
    assert_eq!(old_syntax("role_binding", old, &(subject("a") + &subject("b") + role)), "metadata");
}

#[test]
fn a_list_in_a_list_is_flat() {
    let old = pod_with(r#"args = ["${split(",", "a,b")}", "c"]"#, "");
    assert!(old_syntax("pod", &old, &pod_with(r#"args = ["a", "b", "c"]"#, "")).starts_with('['));
    // Until it is known, it may be any number of items.
    let later = manifest("pod", &pod_with(r#"args = ["${var.later}"]"#, ""));
    assert_eq!(texts(&later.unknown), ["spec.containers[0].args[0]"]);
}

#[test]
fn a_selector_may_be_flat_or_missing() {
    let with = |selector| format!("spec {{\n{selector}\n{TEMPLATE}\n}}");
    let new = with("selector { match_labels = { app = \"web\" } }");
    for type_name in ["deployment", "daemonset", "stateful_set"] {
        same(type_name, &with("selector { app = \"web\" }"), &new);
        same(type_name, &with("selector = { app = \"web\" }"), &new);
    }
    same("deployment", &with(""), &new);
}

#[test]
fn spellings_in_a_pod() {
    let in_container = [
        ("resources {\nlimits { cpu = \"1\" }\n}", "resources { limits = { cpu = \"1\" } }"),
        (
            "env {\nname = \"A\"\nvalue_from {\nresource_field_ref {\nresource = \"r\"\nquantity = \"1Mi\"\n}\n}\n}",
            "env {\nname = \"A\"\nvalue_from {\nresource_field_ref {\nresource = \"r\"\ndivisor = \"1Mi\"\n}\n}\n}",
        ),
        ("security_context { run_as_user = 5 }", "security_context { run_as_user = \"5\" }"),
    ];
    for (old, new) in in_container {
        same("pod", &pod_with(old, ""), &pod_with(new, ""));
    }
    let in_spec = [
        (
            "dns_config { options = { ndots = 2 } }",
            "dns_config {\noption {\nname = \"ndots\"\nvalue = 2\n}\n}",
        ),
        (
            "volume {\nsecret { default_mode = 0644 }\n}",
            "volume {\nsecret { default_mode = \"0644\" }\n}",
        ),
    ];
    for (old, new) in in_spec {
        same("pod", &pod_with("", old), &pod_with("", new));
    }
    assert_eq!(
        pod_spec("volume {\nsecret { default_mode = 420 }\n}")["volumes"][0]["secret"]["defaultMode"],
        0o644
    );
}

#[test]
fn spellings_in_other_kinds() {
    let controller =
        |template: &str| format!("spec {{\nselector = {{ app = \"web\" }}\n{template}\n}}");
    same(
        "replication_controller",
        &controller("template {\ncontainer { name = \"app\" }\n}"),
        &controller(TEMPLATE),
    );

    let claims = |name, wait| {
        format!(
            "spec {{\nselector {{}}\n{TEMPLATE}\n{name} {{\nmetadata {{ name = \"a\" }}\nspec {{}}\n{wait}\n}}\n}}"
        )
    };
    same(
        "stateful_set",
        &claims("volume_claim_templates", "wait_until_bound = false"),
        &claims("volume_claim_template", ""),
    );

    let affinity = |name| {
        format!("spec {{\nsession_affinity_config {{\n{name} {{ timeout_seconds = 5 }}\n}}\n}}")
    };
    same("service", &affinity("client_ip_config"), &affinity("client_ip"));
}

#[test]
fn old_names_can_be_read() {
    let service = manifest("service", "spec { type = \"LoadBalancer\" }");
    assert!(at(&service.read_back(Observed::Absent), "load_balancer_ingress").is_unknown());
    let mut live = (*service.body).clone();
    live["status"] = json!({ "loadBalancer": { "ingress": [{ "hostname": "lb" }] } });
    let read = service.read_back(Observed::Live(&live));
    assert_eq!(at(&read, "load_balancer_ingress[0].hostname"), "lb".into());
    assert_eq!(at(&read, "metadata[0].self_link"), "".into());
}

#[test]
fn an_old_ingress_is_the_new_one() {
    let old = manifest(
        "ingress",
        r#"spec {
        backend {
          service_name = "web"
          service_port = 80
        }
        rule {
          http {
            path {
              path_regex = "/api"
              backend {
                service_name = "api"
                service_port = "http"
              }
            }
          }
        }
    }"#,
    );
    let backend = |name, port| json!({ "service": { "name": name, "port": port } });
    let path = json!({ "path": "/api", "pathType": "ImplementationSpecific", "backend": backend("api", json!({ "name": "http" })) });
    let spec = json!({ "defaultBackend": backend("web", json!({ "number": 80 })), "rules": [{ "http": { "paths": [path] } }] });
    assert_eq!(
        (&old.body["apiVersion"], &old.body["spec"]),
        (&json!("networking.k8s.io/v1"), &spec)
    );
    let read = old.read_back(Observed::Live(&old.body));
    assert_eq!(at(&read, "spec[0].backend[0].service_port"), "80".into());
    assert_eq!(at(&read, "spec[0].rule[0].http[0].path[0].backend[0].service_port"), "http".into());
}

/// The provider has applied each of these under its new name.
#[test]
fn other_types_whose_api_is_gone_give_what_their_successors_do() {
    let pairs = [
        ("cron_job_v1", "cron_job"),
        ("csi_driver_v1", "csi_driver"),
        ("pod_disruption_budget_v1", "pod_disruption_budget"),
        ("horizontal_pod_autoscaler_v2", "horizontal_pod_autoscaler_v2beta2"),
    ];
    let check = |declared: &Declared, old: &str| {
        let old = Manifest::new(
            ResourceType::named(&format!("kubernetes_{old}")).unwrap(),
            &declared.block,
        );
        assert_eq!(
            old.unwrap_or_else(|errors| panic!("{}", show(&errors))).body,
            declared.manifest().unwrap().body
        );
    };
    let sample = |name: &str| {
        &conformance::SAMPLES.iter().find(|sample| sample.name.ends_with(name)).unwrap().declared
    };
    for ((new, old), label) in pairs.into_iter().zip(["plain", "rich", "share", "metrics"]) {
        check(sample(&format!("/{new}.{label}")), old);
    }
    check(sample("/horizontal_pod_autoscaler_v2.metrics"), "horizontal_pod_autoscaler");
}

#[test]
fn an_empty_selector_means_more_than_it_did() {
    let budget = "spec {\nmin_available = 1\nselector {}\n}";
    assert!(manifest("pod_disruption_budget_v1", budget).warnings.is_empty());
    assert_snapshot!(show(&manifest("pod_disruption_budget", budget).warnings));
}

#[test]
fn an_autoscaler_whose_target_is_not_served() {
    let warnings = |api_version: &str, kind: &str| {
        let target = format!(
            "scale_target_ref {{\napi_version = {api_version}\nkind = \"{kind}\"\nname = \"a\"\n}}"
        );
        show(
            &manifest(
                "horizontal_pod_autoscaler",
                &format!("spec {{\nmax_replicas = 2\n{target}\n}}"),
            )
            .warnings,
        )
    };
    let fine = [
        ("\"apps/v1\"", "Deployment"),
        ("\"example.com/v1\"", "deployment"),
        ("var.later", "Deployment"),
        ("null", "ReplicationController"),
    ];
    for (api_version, kind) in fine {
        assert_eq!(warnings(api_version, kind), "");
    }
    let unserved = [
        ("\"extensions/v1beta1\"", "deployment"),
        ("\"apps/v1\"", "statefulset"),
        ("null", "Deployment"),
    ];
    assert_snapshot!(unserved.map(|(api_version, kind)| warnings(api_version, kind)).join("\n"));
}
