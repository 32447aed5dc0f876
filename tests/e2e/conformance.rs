//! hullform against what the real provider made of `testdata/conformance`. The names there are
//! fixed, so each test has a cluster of its own.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};
use xtask::conformance::{Case, Recorded, remove_noise};
use xtask::sandbox::Objects;

use crate::support::{Project, Sandbox, eventually};

const OUR_LABEL: &str = "applyset.kubernetes.io/part-of";

/// Calls each case as a module, as the recorder does. Gives the provider's objects.
fn configure(project: &Project) -> Vec<Value> {
    let mut objects = vec![];
    for case in Case::all().unwrap() {
        project.write(format!("{}/main.tf", case.name), &case.text);
        project.write(
            format!("{}.tf", case.name),
            &format!("module \"{0}\" {{ source = \"./{0}\" }}", case.name),
        );
        let made = case
            .recording()
            .unwrap()
            .into_iter()
            .filter(|(address, it)| !address.starts_with("data.") && it.object.is_object());
        objects.extend(made.map(|(_, it)| it.object));
    }
    objects.into_iter().unique_by(name_of).collect()
}

fn name_of(object: &Value) -> String {
    format!("{} {}/{}", object["kind"], object["metadata"]["namespace"], object["metadata"]["name"])
}

fn list(items: &[Value]) -> String {
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

fn live(project: &Project, objects: &[Value]) -> Vec<Value> {
    let output = project
        .kubectl_command(&["get", "-f-", "--output=json"])
        .stdin(&list(objects))
        .run()
        .success();
    serde_json::from_value(output.json()["items"].take()).unwrap()
}

/// Each field by its path, without what says who made the object, or when.
fn content(object: &Value) -> BTreeMap<String, String> {
    fn collect(path: String, json: &Value, fields: &mut BTreeMap<String, String>) {
        match json {
            Value::Object(inner) => inner
                .iter()
                .for_each(|(key, value)| collect(format!("{path}.{key}"), value, fields)),
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, item)| collect(format!("{path}[{index}]"), item, fields)),
            _ => drop(fields.insert(path, json.to_string())),
        }
    }
    let mut recording =
        BTreeMap::from([(String::new(), Recorded { object: object.clone(), state: Value::Null })]);
    remove_noise(&mut recording);
    let mut fields = BTreeMap::new();
    collect(name_of(object), &recording[""].object, &mut fields);
    let noise = [".managedFields", OUR_LABEL, ".generation", ".status", "uid"];
    fields.retain(|path, _| !noise.iter().any(|noise| path.contains(noise)));
    fields
}

/// The provider sends a set in the order of its hashes, and we in the order written.
fn unordered(fields: BTreeMap<String, String>) -> Vec<(String, String)> {
    let index = regex::Regex::new(r"\[\d+\]").unwrap();
    fields
        .into_iter()
        .map(|(path, value)| (index.replace_all(&path, "[]").into_owned(), value))
        .sorted()
        .collect()
}

/// Terraform plans to change these right after its own apply, since the server respells or drops an input.
const NEVER_SETTLED_IN_TERRAFORM: [&str; 9] = [
    "module.autoscaler.kubernetes_horizontal_pod_autoscaler_v2.metrics",
    "module.claim.kubernetes_persistent_volume_claim_v1.rich",
    "module.csi_driver.kubernetes_csi_driver_v1.plain",
    "module.daemon_set.kubernetes_daemonset.manual",
    "module.deployment.kubernetes_deployment_v1.rich",
    "module.limits.kubernetes_limit_range_v1.rich",
    "module.pod.kubernetes_pod_v1.plain",
    "module.replication_controller.kubernetes_replication_controller_v1.plain",
    "module.service.kubernetes_service.plain",
];

fn assert_terraform_accepts_the_pulled_state(project: &Project, sandbox: &Sandbox) {
    project.write("terraform.tfstate", &project.run(&["state", "pull"]).success().stdout);
    project.run(&["state", "rm", "module.admission"]).success();
    project.use_mirrors(&["terraform"]);
    let [_, plan] = [&["init"][..], &["plan", "-json"]].map(|it| {
        project.terraform(it).env("KUBE_CONFIG_PATH", sandbox.kubeconfig()).run().success()
    });
    let lines = plan.stdout.lines().map(|line| line.parse::<Value>().unwrap());
    let changes =
        lines.filter(|it| it["type"] == "planned_change" && it["change"]["action"] != "read");
    let changed = changes.map(|it| it["change"]["resource"]["addr"].as_str().unwrap().to_owned());
    assert_eq!(changed.sorted().collect_vec(), NEVER_SETTLED_IN_TERRAFORM);
}

#[test]
fn hullform_makes_the_objects_that_the_provider_made() {
    let sandbox = Sandbox::start().unwrap();
    let project = Project::on(&sandbox);
    let theirs = configure(&project);
    project.apply().success();
    project.assert_settled();

    let mut differences = vec![];
    for (ours, theirs) in live(&project, &theirs).iter().zip(&theirs) {
        let [ours, theirs] = [ours, theirs].map(|object| unordered(content(object)));
        differences.extend(
            ours.iter()
                .filter(|field| !theirs.contains(field))
                .map(|(path, value)| format!("only ours:   {path} = {value}")),
        );
        differences.extend(
            theirs
                .iter()
                .filter(|field| !ours.contains(field))
                .map(|(path, value)| format!("only theirs: {path} = {value}")),
        );
    }
    // The server gives its own labels to a Job that has none, and ours has the stack's. It keeps
    // the odd spellings `007` and `3.` as the provider sent them.
    let explained = ["\"plain\".metadata.labels.", "hugepages-11Mi", "hugepages-5Mi"];
    differences.retain(|difference| !explained.iter().any(|it| difference.contains(it)));
    assert_eq!(differences.join("\n"), "");
    project.destroy().success();
}

#[test]
#[ignore = "slow; `cargo xtask soak` runs it"]
fn terraform_accepts_the_pulled_state_of_every_type() {
    let sandbox = Sandbox::start().unwrap();
    let project = Project::on(&sandbox);
    configure(&project);
    project.apply().success();
    assert_terraform_accepts_the_pulled_state(&project, &sandbox);
}

/// Makes the object again as the provider left it, field managers and all.
fn restore(objects: &Objects, recorded: &Value) {
    // We would send these two odd spellings of a quantity in their usual form.
    let usual = recorded.to_string().replace("\"007\"", "\"7\"").replace("\"3.\"", "\"3\"");
    let mut object: Value = serde_json::from_str(&usual).unwrap();
    let managers = object["metadata"]["managedFields"].take();
    for (parent, keys) in [
        ("/metadata", &["uid", "resourceVersion", "creationTimestamp", "managedFields"][..]),
        ("/metadata/annotations", &["kubernetes.io/service-account.uid"]),
        ("/spec/claimRef", &["uid", "resourceVersion"]),
        (
            "/spec",
            if object["kind"] == "Job" && object["spec"]["manualSelector"] != true {
                &["selector"]
            } else {
                &[]
            },
        ),
        (
            "/spec/template/metadata/labels",
            &["controller-uid", "batch.kubernetes.io/controller-uid"],
        ),
        (
            "",
            if object["type"] == "kubernetes.io/service-account-token" {
                &["data", "status"]
            } else {
                &["status"]
            },
        ),
    ] {
        object
            .pointer_mut(parent)
            .and_then(Value::as_object_mut)
            .into_iter()
            .for_each(|fields| fields.retain(|key, _| !keys.contains(&key.as_str())));
    }
    // The recording has stand-ins for what the server allocated, and they repeat.
    if object["spec"]["clusterIP"].as_str().is_some_and(|ip| ip != "None") {
        object["spec"].as_object_mut().unwrap().retain(|key, _| !key.starts_with("clusterIP"));
    }
    let [kind, namespace, name] =
        [&recorded["kind"], &recorded["metadata"]["namespace"], &recorded["metadata"]["name"]]
            .map(|it| it.as_str().unwrap_or_default());
    let all =
        objects.of_version(recorded["apiVersion"].as_str().unwrap(), kind, namespace).unwrap();
    // The Node and the default ServiceAccount are there already.
    if let Err(error) = all.create(object.clone()) {
        assert!(format!("{error:?}").contains("AlreadyExists"), "{error:#}");
        all.merge(name, object).unwrap();
    }
    all.merge(name, json!({"metadata": {"managedFields": managers}})).unwrap();
}

#[test]
fn taking_the_providers_objects_over_changes_none_of_them() {
    let sandbox = Sandbox::start().unwrap();
    let project = Project::on(&sandbox);
    let theirs = configure(&project);
    let rank = |object: &&Value| {
        ["Namespace", "PriorityClass", "RuntimeClass", "ServiceAccount", "PersistentVolume"]
            .iter()
            .position(|kind| object["kind"] == *kind)
    };
    theirs
        .iter()
        .sorted_by_key(|object| rank(object).unwrap_or(usize::MAX))
        .for_each(|object| restore(sandbox.objects(), object));
    let pods = || {
        project.kubectl(&["get", "pods", "-A", "--output=jsonpath={.items[*].metadata.uid}"]).stdout
    };
    let revisions = || {
        project.kubectl(&["get", "replicasets,controllerrevisions", "-A", "--output=name"]).stdout
    };
    eventually("the controllers have done their work", || {
        let seen = (pods(), revisions());
        std::thread::sleep(std::time::Duration::from_secs(2));
        seen == (pods(), revisions())
    });
    let state = || {
        (
            pods(),
            revisions(),
            live(&project, &theirs)
                .iter()
                .map(|it| (it["metadata"]["uid"].clone(), content(it)))
                .collect_vec(),
        )
    };
    let before = state();

    let plan = project.plan().success().stdout;
    let changed = plan
        .split("\n\n")
        .filter(|entry| entry.contains("module.") && !entry.contains("its content stays as it is"));
    // A token is in no object, so it is asked for again.
    assert_eq!(
        changed.filter(|entry| !entry.contains("kubernetes_token_request_v1")).join("\n\n"),
        ""
    );
    project
        .run(&["apply", "--auto-approve", "--adopt"])
        .success()
        .mentions("0 changed, 0 destroyed");
    assert_eq!(state(), before);
    project.assert_settled();
}
