//! `convert`, from YAML to HCL.

use indoc::indoc;
use insta::assert_snapshot;
use serde_json::{Value, json};
use xtask::conformance::Case;

use crate::support::Project;

#[test]
fn built_in_kinds_get_their_types_and_others_a_manifest() {
    let project = Project::offline();
    let yaml = indoc! {r#"
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: 1-settings, labels: {app.kubernetes.io/name: web}}
        data:
          run.sh: |
            echo "${HOME}"

              indented
          odd: "$${a} %{b}"
        ---
        apiVersion: v1
        kind: Secret
        metadata: {name: login, namespace: shop}
        data: {user: YWRh, key: /w==}
        stringData: {password: hunter2}
        ---
        # Only a manifest can say "no class".
        apiVersion: v1
        kind: PersistentVolumeClaim
        metadata: {name: data}
        spec: {storageClassName: "", accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
        ---
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: blue}
        spec: {mode: 0644, parts: [{for: 5m}]}
        status: {ready: true}
    "#};
    let hcl = project.command(&["convert"]).stdin(yaml).run().success().stdout;
    assert_snapshot!(hcl);
    project.configure(&[&hcl]);
    let rendered = project.run(&["render", "--json", "--show-sensitive"]).success().json();
    assert_eq!(
        rendered["items"][0]["data"],
        json!({"run.sh": "echo \"${HOME}\"\n\n  indented\n", "odd": "$${a} %{b}"})
    );

    project.write("bad.yaml", "a: 1\n");
    project
        .run(&["convert", "bad.yaml"])
        .failure()
        .mentions("document 1 is not a Kubernetes object");
    project
        .command(&["convert"])
        .stdin("a: 1\nb: [")
        .run()
        .failure()
        .mentions("invalid YAML on line");
}

/// Whether all that `made` says is in `live`, which leaves out zeros.
fn is_within(made: &Value, live: &Value) -> bool {
    match made {
        Value::Object(fields) => fields.iter().all(|(key, made)| is_within(made, &live[key])),
        Value::Array(items) => {
            let is_admitted = |item: &&Value| item["name"] == "kube-api-access-xxxxx";
            let live: Vec<_> =
                live.as_array().into_iter().flatten().filter(|item| !is_admitted(item)).collect();
            live.len() == items.len()
                && items.iter().zip(live).all(|(made, live)| is_within(made, live))
        }
        _ => made == live || live.is_null(),
    }
}

#[test]
fn what_the_real_provider_made_converts_to_typed_blocks_that_render_the_same() {
    let project = Project::offline();
    // That one holds quantities in forms that no reader keeps.
    for case in Case::all()
        .unwrap()
        .iter()
        .filter(|case| !["data_sources", "patches", "limits"].contains(&&*case.name))
    {
        let objects: Vec<_> = case
            .recording()
            .unwrap()
            .into_values()
            .map(|it| it.object)
            .filter(Value::is_object)
            .collect();
        project.write(
            "live.json",
            &json!({"apiVersion": "v1", "kind": "List", "items": objects}).to_string(),
        );
        let converted = project.run(&["convert", "live.json"]).success();
        let converted =
            ["uid", "resource_version", "managed", "cluster_ips", "kubernetes_manifest"]
                .iter()
                .fold(converted, |it, noise| {
                    it.lacks(&if noise.starts_with('k') {
                        noise.to_string()
                    } else {
                        format!("  {noise} ")
                    })
                });
        project.configure(&[&converted.stdout]);
        let rendered = project.run(&["render", "--json", "--show-sensitive"]).success().json();
        let rendered = rendered["items"].as_array().unwrap();
        assert_eq!(rendered.len(), objects.len(), "{}", case.name);
        for made in rendered {
            assert!(objects.iter().any(|live| is_within(made, live)), "{}: {made:#}", case.name);
        }
    }
}

#[test]
fn what_kubectl_gets_converts_to_blocks_that_adopt_it_unchanged() {
    let project = Project::with_namespace();
    for line in [
        "create deployment web --image=nginx --port=80",
        "expose deployment web",
        "create job once --image=busybox",
        "rollout status deployment/web",
    ] {
        project.by_hand(line);
    }
    let yaml = project.by_hand("get deployments,services,jobs --output=yaml").stdout;
    let hcl = project
        .command(&["convert"])
        .stdin(&yaml)
        .run()
        .success()
        .lacks("revision\"")
        .lacks("controller-uid")
        .lacks("127.96.");
    project.configure(&[&hcl.stdout]);
    assert_eq!(project.plan().success().stdout.matches("its content stays as it is").count(), 3);
}
