//! Random sequences of configurations, on a cluster with a person, a mutating webhook, an injector
//! and a limit.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use xtask::sandbox::Admission;

use crate::support::Project;
use crate::support::hcl::{With, deployment, resource};
use crate::writers::{each, memory, memory_limit, pod, webhook, yaml};

const STEPS: usize = 6;
const NAMES: [&str; 4] = ["a", "b", "c", "d"];
/// Each sequence has them all, two before each step. `create` has made the Deployment.
const VERBS: [&str; 2 * STEPS] = [
    "annotate",
    "apply",
    "apply --server-side",
    "delete",
    "edit",
    "label",
    "patch --type=json",
    "patch --type=merge",
    "replace",
    "rollout",
    "scale",
    "set",
];
const CONTAINER: &str = "/spec/template/spec/containers/0";
const INJECTED_BUNDLE: &str = "aW5qZWN0ZWQ=";

/// What a configuration says.
#[derive(Debug, PartialEq)]
struct Wanted {
    /// The data of each ConfigMap.
    maps: BTreeMap<String, Value>,
    /// Of the Deployment, with its variables in order.
    variables: Vec<String>,
    labels: BTreeMap<String, Value>,
    ports: Value,
    has_probe: bool,
    /// The Pod's memory in GiB, which is also the most that the LimitRange allows.
    memory: u64,
}

fn some_names(random: &mut StdRng) -> Vec<String> {
    let count = random.random_range(0..=NAMES.len());
    NAMES.sample(random, count).map(|name| name.to_string()).collect()
}

fn configure(project: &Project, random: &mut StdRng, least_memory: u64) -> Wanted {
    let (variables, has_probe) = (some_names(random), random.random::<bool>());
    let labels: BTreeMap<_, _> =
        some_names(random).into_iter().map(|it| (it, json!("1"))).collect();
    let ports: Vec<_> = [80, 81, 0].choose(random).into_iter().filter(|it| **it > 0).collect();
    let name = *["\"http\"", "null"].choose(random).unwrap();
    let container: String = (variables.iter())
        .map(|name| format!("env {{\n name = \"{name}\"\n value = \"1\"\n}}\n"))
        .chain(
            ports.iter().map(|it| format!("port {{\n name = {name}\n container_port = {it}\n}}\n")),
        )
        .chain(has_probe.then(|| "liveness_probe {\n tcp_socket { port = 80 }\n}".to_owned()))
        .collect();
    let toleration = "toleration { key = \"ours\" }";
    let mut text = deployment("web", "nginx").with("pod", toleration).with("container", &container);
    text = text.replacen("metadata {", &format!("metadata {{\n labels = {}", json!(labels)), 1);

    let size = least_memory + random.random_range(0..2);
    text += &memory_limit(&format!("{size}Gi"));
    text += &pod(toleration, &memory(&format!("{size}Gi")))
        .and("target_state = [\"Pending\", \"Running\"]");
    let hook = json!({
        "name": "a.example.com", "admissionReviewVersions": ["v1"], "sideEffects": "None",
        "timeoutSeconds": random.random_range(1..3),
        "clientConfig": {"caBundle": "Cg==", "url": "https://127.0.0.1/"},
    });
    let (api_version, kind) = ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration");
    text += &yaml(
        &json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "TEST_NAME"}, "webhooks": [hook]}),
        "",
    );

    let mut maps = BTreeMap::new();
    // Addresses and names are paired anew each time, which makes renamings of both.
    for (address, name) in some_names(random).into_iter().enumerate() {
        let data =
            json!({*["x", "y"].choose(random).unwrap(): random.random_range(0..2).to_string()});
        let immutable = random.random_ratio(1, 4);
        let block =
            resource("config_map_v1", &name, &format!("data = {data}\nimmutable = {immutable}"));
        text += &block.replacen(&format!("\"{name}\""), &format!("\"m{address}\""), 1);
        maps.insert(name, data);
    }
    project.configure(&[&text]);
    Wanted { maps, variables, labels, ports: json!(ports), has_probe, memory: size }
}

/// The same as the cluster has it, without what is not named as the configuration's fields are.
fn found(live: &BTreeMap<String, Value>) -> Wanted {
    let container = live["web"].pointer(CONTAINER).unwrap();
    let is_ours = |name: &String| NAMES.contains(&name.as_str());
    let variables = container["env"].as_array().into_iter().flatten();
    let variables = variables.map(|it| (it["name"].as_str().unwrap().to_owned(), &it["value"]));
    let labels = live["web"]["metadata"]["labels"].as_object().unwrap().clone().into_iter();
    let maps = live.iter().filter(|(name, _)| is_ours(name));
    let memory = &live["worker"]["spec"]["containers"][0]["resources"]["limits"]["memory"];
    Wanted {
        maps: maps.map(|(name, it)| (name.clone(), it["data"].clone())).collect(),
        variables: (variables.filter(|(name, _)| is_ours(name)))
            .map(|(name, value)| if value == "1" { name } else { format!("{name}={value}") })
            .collect(),
        labels: labels.filter(|(name, _)| is_ours(name)).collect(),
        ports: each(&container["ports"], "containerPort"),
        has_probe: container.get("livenessProbe").is_some(),
        memory: memory.as_str().unwrap().trim_end_matches("Gi").parse().unwrap(),
    }
}

/// What the other writers have added to the Deployment, and the bundle of the webhook.
fn of_others(project: &Project, web: &Value) -> Value {
    let container = web.pointer(CONTAINER).unwrap();
    let variables = container["env"].as_array().into_iter().flatten();
    let variables = variables.map(|it| (it["name"].as_str().unwrap(), &it["value"]));
    let hooks = project.existing("validatingwebhookconfiguration", "TEST_NAME");
    json!([
        web["metadata"]["labels"]["theirs"],
        web["metadata"]["annotations"]["theirs"],
        web["spec"]["replicas"],
        web["spec"]["revisionHistoryLimit"],
        web["spec"]["template"]["metadata"]["annotations"],
        BTreeMap::from_iter(variables.filter(|(name, _)| !NAMES.contains(name))),
        hooks["webhooks"][0]["clientConfig"]["caBundle"],
    ])
}

/// The person and the injector.
struct Others<'a> {
    project: &'a Project,
}

impl Others<'_> {
    /// It may well be refused, as for an object that is not there.
    fn attempt(&self, line: &str) {
        let arguments: Vec<_> = line.split_whitespace().chain(["-n", "TEST_NAME"]).collect();
        self.project.kubectl_command(&arguments).run();
    }

    /// A person shares, edits or removes some of the declared fields, and may add one.
    fn use_kubectl(&self, verb: &str, wanted: &Wanted, random: &mut StdRng) {
        let (project, map) = (self.project, NAMES.choose(random).unwrap());
        let value = *["1", "edited"].choose(random).unwrap();
        let labels: Value = wanted.labels.keys().map(|name| (name, value)).collect();
        let variables: Value =
            wanted.variables.iter().map(|it| json!({"name": it, "value": value})).collect();
        let mut partial = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web", "labels": labels}});
        let run = |rest: &str| drop(project.by_hand(format!("{verb} {rest}").trim_end()));
        match verb {
            "annotate" => run("deployment/web theirs=1"),
            "apply" => project.send(verb, &partial.to_string()),
            "apply --server-side" => {
                partial["spec"]["template"]["spec"]["containers"] =
                    json!([{"name": "main", "env": variables}]);
                project.send(&format!("{verb} --force-conflicts"), &partial.to_string());
            }
            "delete" => self.attempt(&format!("delete configmap {map}")),
            "edit" => {
                project.script("editor", "sed -i 's/containerPort: 8./containerPort: 9/; s/image: nginx/image: edited/' \"$1\"");
                let edit = project.kubectl_command(&["edit", "deployment/web", "-n", "TEST_NAME"]);
                edit.env("KUBE_EDITOR", "./editor").run().success();
            }
            "label" => {
                let ours: String =
                    wanted.labels.keys().map(|it| format!("{it}={value} ")).collect();
                run(&format!("deployment/web --overwrite theirs=1 {ours}"));
            }
            "patch --type=json" => {
                let moved = json!([{"op": "move", "from": format!("{CONTAINER}/env/0"), "path": format!("{CONTAINER}/env/-")}]);
                run(&format!("deployment/web --patch={moved}"));
                self.attempt(&format!(
                    r#"{verb} configmap {map} --patch=[{{"op":"remove","path":"/data"}}]"#
                ));
            }
            "patch --type=merge" => {
                run(r#"deployment/web --patch={"spec":{"template":{"spec":{"tolerations":[]}}}}"#);
                for (name, data) in &wanted.maps {
                    let edited: Value =
                        data.as_object().unwrap().keys().map(|it| (it, "edited")).collect();
                    self.attempt(&format!(
                        "{verb} configmap {name} --patch={}",
                        json!({"data": edited})
                    ));
                }
            }
            "replace" => {
                let mut web = project.by_hand("get deployment/web --output=json").json();
                web["metadata"]["resourceVersion"].take();
                web["spec"]["revisionHistoryLimit"] = 3.into();
                wanted
                    .labels
                    .keys()
                    .for_each(|name| web["metadata"]["labels"][name] = value.into());
                project.send(verb, &web.to_string());
            }
            "rollout" => run("restart deployment/web"),
            "scale" => run("deployment/web --replicas=0"),
            _ => {
                let edits = wanted.variables.iter().zip(["=edited", "-"]);
                let edits: String = edits.map(|(name, edit)| format!("{name}{edit} ")).collect();
                run(&format!("env deployment/web THEIRS=theirs {edits}"));
            }
        }
    }

    /// The injector fills in the CA bundle, and adds a leaf to the probe if there is one.
    fn inject(&self) {
        for (object, path, value) in [
            (
                "validatingwebhookconfiguration/TEST_NAME",
                "/webhooks/0/clientConfig/caBundle",
                json!(INJECTED_BUNDLE),
            ),
            ("deployment/web", &format!("{CONTAINER}/livenessProbe/initialDelaySeconds"), json!(7)),
        ] {
            let patch = json!([{"op": "add", "path": path, "value": value}]);
            self.attempt(&format!(
                "patch {object} --field-manager=injector --type=json --patch={patch}"
            ));
        }
    }
}

/// The Pod gets a toleration when it is created, and the Deployment a variable on every write.
fn mutate(request: &Value) -> Admission {
    let environment = request["object"].pointer(&format!("{CONTAINER}/env"));
    let injected = json!({"name": "INJECTED", "value": "1"});
    let (path, value) = match (request["name"].as_str(), environment.and_then(Value::as_array)) {
        (Some("worker"), _) if request["operation"] == "CREATE" => {
            ("/spec/tolerations/-".to_owned(), json!({"key": "spot", "operator": "Exists"}))
        }
        (Some("web"), None) => (format!("{CONTAINER}/env"), json!([injected])),
        (Some("web"), Some(all)) if !all.contains(&injected) => {
            (format!("{CONTAINER}/env/-"), injected)
        }
        _ => return Admission::Allow,
    };
    Admission::Patch(json!([{"op": "add", "path": path, "value": value}]))
}

#[test]
#[ignore = "slow; `cargo xtask soak` runs it"]
fn the_cluster_always_ends_up_as_the_configuration_says() {
    for seed in xtask::soak::seeds(1) {
        let (project, random) = (&Project::with_namespace(), &mut StdRng::seed_from_u64(seed));
        let _webhook = webhook(project, "Mutating", &["deployments", "pods"], mutate);
        project.write("hullform.hcl", "stack = \"TEST_NAME\"");
        let mut wanted = configure(project, random, 1);
        let rendered = project.run(&["render", "--json"]).success().json();
        let is_web = |it: &&Value| it["kind"] == "Deployment";
        project.send(
            "create",
            &rendered["items"].as_array().unwrap().iter().find(is_web).unwrap().to_string(),
        );
        project.run(&["apply", "--auto-approve", "--adopt"]).success();
        let copied = project.live("deployment", "web")["metadata"]["labels"].take();
        project.send("create", &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "foreign", "labels": copied}}).to_string());
        let mut live = project.contents("configmaps,deployments,pods");
        let (foreign, mut verbs) = (live["foreign"].clone(), VERBS);
        verbs.shuffle(random);
        let others = Others { project };

        for (step, verbs) in verbs.chunks(2).enumerate() {
            let place = &format!("seed {seed}, step {step}, after {verbs:?}");
            verbs.iter().for_each(|verb| others.use_kubectl(verb, &wanted, random));
            others.inject();
            let theirs = of_others(project, &project.existing("deployment", "web"));
            assert_eq!(json!([theirs[5]["INJECTED"], theirs[6]]), json!(["1", INJECTED_BUNDLE]));
            // Skipping the dry-run for what looks unchanged misses no drift.
            let verified = project.run(&["plan", "--verify"]).success().stdout;
            assert_eq!(project.plan().success().stdout, verified, "{place}");
            let (old_memory, old_pod) = (wanted.memory, live["worker"]["metadata"]["uid"].clone());
            wanted = configure(project, random, old_memory);
            project.apply().success();
            project.run(&["plan", "--detailed-exitcode", "--verify"]).success();

            live = project.contents("configmaps,deployments,pods");
            assert_eq!(found(&live), wanted, "{place}");
            let spec = &live["web"]["spec"]["template"]["spec"];
            let fixed = json!([spec["containers"][0]["image"], each(&spec["tolerations"], "key")]);
            assert_eq!(fixed, json!(["nginx", ["ours"]]), "{place}");
            let is_same_pod = live["worker"]["metadata"]["uid"] == old_pod;
            assert_eq!(is_same_pod, wanted.memory == old_memory, "{place}");
            assert_eq!(live["foreign"], foreign, "{place}");
            assert_eq!(of_others(project, &live["web"]), theirs, "{place}");
        }
        println!("seed {seed}: {STEPS} steps");
    }
}
