//! What scripts and other tools expect of Terraform.

use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::Project;
use crate::support::hcl::{config_map, deployment};

#[test]
fn a_script_for_terraform_runs_with_only_the_name_changed() {
    let project = Project::with_namespace();
    project.configure(&[
        &config_map("a", "var.key"),
        "variable \"key\" {}\n\noutput \"key\" { value = var.key }\n",
    ]);
    let run = |line: &str| {
        project
            .command(&line.split(' ').collect_vec())
            .env("TF_IN_AUTOMATION", "1")
            .env("TF_CLI_ARGS", "-no-color")
            .env("TF_CLI_ARGS_plan", "-var 'key=a b'")
            .run()
    };
    for line in [
        "init -input=false -upgrade -reconfigure -backend=false -lock-timeout 1m",
        "validate",
        "fmt -check -recursive",
        "-version",
        "version -json",
    ] {
        run(line).success();
    }
    run("plan -input=false -lock=false -refresh=true -compact-warnings -lock-timeout=5m -out=tfplan").success().lacks("To carry it out");
    run("apply -input=false -auto-approve tfplan").success();
    assert_eq!(
        run("output -json").success().json(),
        json!({"key": {"sensitive": false, "type": "string", "value": "a b"}})
    );
    run("plan -detailed-exitcode -var key=other").exits_with(2);
    assert_snapshot!(
        ["plan -refresh-only", "output -state=a", "workspace select a"]
            .map(|line| run(line).failure().stderr)
            .concat()
    );
}

#[test]
fn events_and_diagnostics_come_as_json() {
    let project = Project::with_namespace();
    let events = |verb, code| -> Vec<Value> {
        let output =
            project.run(&[verb, "--json", "--auto-approve", "--timeout=3s"]).exits_with(code);
        assert_eq!(output.stderr, "");
        output.stdout.lines().map(|line| line.parse().unwrap()).collect()
    };
    let types = |events: &[Value]| {
        events.iter().map(|event| event["type"].as_str().unwrap()).dedup().join(" ")
    };
    project.configure(&[&deployment("web", "never-ready")]);
    let failed = events("apply", 1);
    assert_eq!(
        types(&failed),
        "version planned_change change_summary apply_start apply_progress apply_errored change_summary outputs diagnostic"
    );
    assert_eq!(
        failed.last().unwrap()["diagnostic"]["range"]["start"],
        json!({"line": 1, "column": 1, "byte": 0})
    );
    assert_eq!(
        // The pod may be gone before there is any progress to report.
        types(&events("destroy", 0)).replace(" apply_progress", ""),
        "version planned_change change_summary apply_start apply_complete change_summary outputs"
    );

    assert_eq!(project.run(&["validate", "-json"]).success().json()["valid"], true);
    project.configure(&[&config_map("a", "var.missing")]);
    assert_snapshot!(project.run(&["validate", "-json"]).failure());
}

#[test]
fn in_terragrunts_cache_the_unit_names_the_stack() {
    let project = Project::with_namespace();
    let run = |folder: &str| {
        project.write(format!("{folder}/main.tf"), &config_map("a", "1"));
        project.write(format!("{folder}/.terragrunt-source-version"), "");
        project.run(&["--chdir", folder, "apply", "--auto-approve"])
    };
    run(".terragrunt-cache/one/hash").success().mentions("Stack:   TEST_NAME (");
    run(".terragrunt-cache/another/digest").success().mentions("No changes.");
    run("downloads/hash").failure().mentions("set HULLFORM_STACK");
}
