//! Random sequences of configurations and outside edits.

use std::collections::BTreeMap;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::hcl::{With, deployment, resource};

const STEPS: usize = 6;
const NAMES: [&str; 4] = ["a", "b", "c", "d"];

/// What a configuration says: each ConfigMap's data, and the Deployment's variables in order.
struct Wanted {
    maps: BTreeMap<&'static str, Value>,
    variables: Vec<&'static str>,
}

fn configure(project: &Project, random: &mut StdRng) -> Wanted {
    let count = random.random_range(0..=4);
    let variables: Vec<_> = NAMES.sample(random, count).copied().collect();
    let environment: String = variables
        .iter()
        .map(|name| format!("env {{\n name = \"{name}\"\n value = \"1\"\n}}\n"))
        .collect();
    let mut text =
        deployment("web", "nginx").with("spec", "replicas = 0").with("container", &environment);
    let mut maps = BTreeMap::new();
    // Addresses and names are paired anew each time, which makes renamings of both.
    let count = random.random_range(0..=4);
    for (address, name) in NAMES.sample(random, count).copied().enumerate().collect::<Vec<_>>() {
        let data =
            json!({*["x", "y"].choose(random).unwrap(): random.random_range(0..2).to_string()});
        let block = resource(
            "config_map_v1",
            name,
            &format!("data = {data}\nimmutable = {}", random.random_ratio(1, 4)),
        );
        text += &block.replacen(&format!("\"{name}\""), &format!("\"m{address}\""), 1);
        maps.insert(name, data);
    }
    project.configure(&[&text]);
    Wanted { maps, variables }
}

/// It may well be refused, as for an object that is not there.
fn meddle(project: &Project, random: &mut StdRng) {
    let name = NAMES.choose(random).unwrap();
    let variables = "/spec/template/spec/containers/0/env";
    let edits = [
        format!("delete configmap {name}"),
        format!(r#"patch configmap {name} --type=json --patch=[{{"op":"replace","path":"/data/x","value":"edited"}}]"#),
        format!(r#"patch configmap {name} --type=json --patch=[{{"op":"remove","path":"/data"}}]"#),
        format!("label configmap {name} edited=yes"),
        format!(r#"patch deployment web --type=json --patch=[{{"op":"move","from":"{variables}/0","path":"{variables}/-"}}]"#),
        format!(r#"patch deployment web --type=json --patch=[{{"op":"remove","path":"{variables}/0"}}]"#),
        "set image deployment/web main=edited".to_owned(),
        r#"patch deployment web --type=merge --patch={"spec":{"template":{"spec":{"enableServiceLinks":false}}}}"#.to_owned(),
    ];
    project
        .kubectl_command(
            &edits
                .choose(random)
                .unwrap()
                .split(' ')
                .chain(["-n", "TEST_NAME"])
                .collect::<Vec<_>>(),
        )
        .run();
}

#[test]
fn the_cluster_always_ends_up_as_the_configuration_says() {
    for seed in xtask::soak::seeds(2) {
        let (project, random) = (Project::with_namespace(), &mut StdRng::seed_from_u64(seed));
        project.write("hullform.hcl", "stack = \"TEST_NAME\"");
        project.configure(&[&deployment("web", "nginx").with("spec", "replicas = 0")]);
        project.apply().success();
        let copied = project.live("deployment", "web")["metadata"]["labels"].take();
        project.send("create", &json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "foreign", "labels": copied}}).to_string());
        let foreign = project.contents("configmaps")["foreign"].clone();
        for step in 0..STEPS {
            let place = format!("seed {seed}, step {step}");
            (0..2).for_each(|_| meddle(&project, random));
            // Skipping the dry-run for what looks unchanged misses no drift.
            assert_eq!(
                project.plan().success().stdout,
                project.run(&["plan", "--verify"]).success().stdout,
                "{place}"
            );
            let wanted = configure(&project, random);
            project.apply().success();
            project.run(&["plan", "--detailed-exitcode", "--verify"]).success();

            let mut live = project.contents("configmaps,deployments");
            assert_eq!(live.remove("foreign").as_ref(), Some(&foreign), "{place}");
            let container =
                live.remove("web").unwrap()["spec"]["template"]["spec"]["containers"][0].take();
            let variables: Vec<_> = container["env"]
                .as_array()
                .into_iter()
                .flatten()
                .map(|it| it["name"].as_str().unwrap())
                .collect();
            assert_eq!(
                (&container["image"], variables),
                (&json!("nginx"), wanted.variables),
                "{place}"
            );
            assert_eq!(
                live.iter()
                    .map(|(name, it)| (name.as_str(), it["data"].clone()))
                    .collect::<BTreeMap<_, _>>(),
                wanted.maps,
                "{place}"
            );
        }
        println!("seed {seed}: {STEPS} steps");
    }
}
