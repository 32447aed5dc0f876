//! From a path in HCL to the object's, and back.

use super::*;

fn translated(type_name: &str, hcl: &str) -> String {
    let resource_type = ResourceType::named(&format!("kubernetes_{type_name}")).unwrap();
    match api_path(resource_type, &super::super::paths::parse(hcl).unwrap()) {
        Ok(path) => path.map_or("not sent".into(), |path| path.to_string()),
        Err(error) => show(&[error]),
    }
}

#[test]
fn ignore_changes_names_a_field() {
    let rows = [
        ("deployment", "spec.0.replicas", "spec.replicas"),
        (
            "deployment",
            "spec[0].template[0].spec[0].container[1].image",
            "spec.template.spec.containers[1].image",
        ),
        ("deployment", "metadata[0].annotations[\"a.b/c\"]", "metadata.annotations[a.b/c]"),
        ("deployment", "wait_for_rollout", "not sent"),
        ("daemonset", "spec[0].strategy", "spec.updateStrategy"),
        ("persistent_volume", "spec[0].persistent_volume_source[0].nfs[0].path", "spec.nfs.path"),
        ("secret", "binary_data.key", "data.key"),
        ("horizontal_pod_autoscaler", "spec[0].metric", "spec.metrics"),
        ("manifest", "manifest.spec.items[2]", "spec.items[2]"),
        (
            "deployment",
            "spec[0].replica",
            "error: unknown attribute `replica`\n  hint: did you mean `replicas`?",
        ),
        ("deployment", "spec[1].replicas", "error: there is only one `spec`"),
        ("deployment", "spec[0].replicas.a", "error: there is no `a` inside `replicas`"),
        (
            "service",
            "spec[0].port.name",
            "error: `port` is a list\n  hint: name one of its items, as in `port[0]`",
        ),
    ];
    for (type_name, hcl, expected) in rows {
        assert_eq!(translated(type_name, hcl), expected);
    }
}

#[test]
fn a_field_that_the_server_names_is_found_in_the_source() {
    let located = |manifest: &Manifest, field| {
        manifest
            .locate(field)
            .map(|(span, hcl)| format!("{hcl} «{}»", span.text()))
            .unwrap_or_default()
    };
    let container = "port { container_port = 1 }\nport { container_port = 99999 }\nresources { limits = { \"a.b/c\" = 1 } }";
    let pod = manifest("pod", &pod_with(container, ""));
    let rows = [
        (
            "spec.containers[0].ports[1].containerPort",
            "spec[0].container[0].port[1].container_port «99999»",
        ),
        (
            "spec.containers[0].resources.limits[a.b/c]",
            "spec[0].container[0].resources[0].limits[\"a.b/c\"] «{ \"a.b/c\" = 1 }»",
        ),
        ("spec.containers[0].image", "spec[0].container[0] «container»"),
        ("status.phase", ""),
    ];
    for (field, expected) in rows {
        assert_eq!(located(&pod, field), expected);
    }
    let untyped = manifest(
        "manifest",
        r#"manifest = { apiVersion = "a/v1", kind = "A", metadata = { name = "x" } }"#,
    );
    assert!(located(&untyped, "metadata.name").starts_with("manifest.metadata.name «{"));
}
