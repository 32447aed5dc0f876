//! Plans that people and tools can read.

use indoc::indoc;
use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::chart::{release, set};
use crate::support::hcl::{config_map, definition, login, resource};
use crate::support::{Project, sandbox};

#[test]
fn what_nobody_reviews_is_folded_and_a_summary_has_a_line_for_each_resource() {
    let project = Project::with_namespace();
    let long = |value| {
        resource(
            "config_map_v1",
            "long",
            &format!("data = {{ a = \"{}end\", b = {value} }}", "x".repeat(300)),
        )
    };
    project.converge(&[&long(1), &config_map("gone", "1")]);
    let fields: Value =
        (0..30).map(|it| (format!("field{it}"), json!({"type": "string"}))).collect();
    project.configure(&[
        &long(2),
        &definition(json!({"type": "object", "properties": fields}), false),
    ]);
    project
        .run(&["plan", "--out=saved"])
        .success()
        .mentions("lines; --unfold shows them")
        .lacks("field7")
        .lacks("xend");
    project.run(&["show", "--unfold", "saved"]).success().mentions("field7").mentions("xend");
    project.run(&["show", "--json", "saved"]).success().mentions("field7");
    assert_snapshot!(project.run(&["plan", "--summary"]).success());
}

#[test]
fn the_summary_line_and_the_json_plan_are_terraforms() {
    let [ours, theirs] = [(); 2].map(|()| Project::with_namespace());
    let terraform = |line: &str| {
        let command = theirs.terraform(&line.split(' ').collect_vec());
        command
            .env("KUBE_CONFIG_PATH", sandbox().kubeconfig())
            .env("TF_CLI_ARGS", "-no-color")
            .run()
    };
    let both = |line: &str| {
        [ours.run(&line.split(' ').collect_vec()), terraform(line)].map(|it| it.success())
    };
    theirs.use_mirrors(&["terraform"]);
    for project in [&ours, &theirs] {
        project.write(
            "inner/main.tf",
            &("variable \"key\" {}\n".to_owned() + &config_map("a", "var.key")),
        );
        project.configure(&[
            "variable \"round\" { default = \"1\" }\n",
            "module \"inner\" {\n source = \"./inner\"\n count = 1\n key = var.round\n}\n",
            &resource("secret_v1", "typed", "type = \"example.com/${var.round}\""),
            &config_map("same", "\"1\""),
            "output \"round\" { value = var.round }\n",
        ]);
    }
    both("init");
    both("apply -auto-approve");
    let line = |text: &str| text.lines().find(|it| it.starts_with("Plan:")).unwrap().to_owned();
    let [one, other] = both("plan -var=round=2 -out=saved").map(|it| line(&it.stdout));
    assert_eq!((&one, &*other), (&other, "Plan: 1 to add, 1 to change, 1 to destroy."));

    let one = ours.run(&["show", "--json", "--include-no-ops", "saved"]).success().json();
    let other = terraform("show -json saved").success().json();
    let module = "root_module/child_modules/0";
    for pointer in [
        "/variables",
        "/planned_values/outputs/round/value",
        "/planned_values/root_module/resources/0/values/data",
        "/planned_values/root_module/resources/1/values/type",
        &format!("/planned_values/{module}/address"),
        &format!("/planned_values/{module}/resources/0/address"),
        &format!("/planned_values/{module}/resources/0/provider_name"),
        &format!("/planned_values/{module}/resources/0/values/data"),
        &format!("/prior_state/values/{module}/resources/0/values/data"),
        "/configuration/provider_config/kubernetes",
        "/configuration/root_module/variables",
        "/configuration/root_module/outputs",
        "/configuration/root_module/resources/0/expressions/data",
        "/configuration/root_module/resources/1/expressions/type",
        "/configuration/root_module/module_calls/inner/count_expression",
        "/configuration/root_module/module_calls/inner/expressions",
    ] {
        assert_eq!(one.pointer(pointer), Some(other.pointer(pointer).expect(pointer)), "{pointer}");
    }
    let actions = |plan: &Value| {
        let changes = plan["resource_changes"].as_array().unwrap().iter();
        changes
            .map(|it| format!("{} {}", it["address"], it["change"]["actions"]))
            .sorted()
            .collect_vec()
    };
    assert_eq!(actions(&one), actions(&other));
    assert_eq!(actions(&ours.run(&["show", "--json", "saved"]).success().json()).len(), 2);

    let [one, other] = both("plan -var=round=2 -json").map(|output| {
        let lines = output.stdout.lines().map(|it| it.parse::<Value>().unwrap()).collect_vec();
        let changes = lines.iter().filter(|it| it["type"] == "planned_change");
        let changes = changes.map(|it| {
            json!([it["@module"], it["change"]["resource"], it["change"]["action"]]).to_string()
        });
        (lines[0]["type"].clone(), changes.sorted().collect_vec())
    });
    assert_eq!(one, other);
}

#[test]
fn conftest_judges_each_type_by_its_own_arguments_and_sees_no_secret() {
    let project = Project::with_namespace().with_chart();
    let yaml = |name: &str, rest: &str| {
        let body =
            format!("{{apiVersion: v1, metadata: {{name: {name}, namespace: TEST_NAME}}, {rest}}}");
        format!("resource \"kubectl_manifest\" \"{name}\" {{ yaml_body = {body:?} }}\n")
    };
    let configure = |round: u8| {
        let secret =
            format!("set_sensitive = [{{ name = \"login\", value = \"marker-{round}a\" }}]");
        project.configure(&[
            &release(&(set("image", &format!("nginx:{round}")) + &secret)),
            &yaml(
                "account",
                &format!("kind: ServiceAccount, automountServiceAccountToken: {}", round == 2),
            ),
            &yaml("token", &format!("kind: Secret, stringData: {{token: marker-{round}b}}")),
            &login(&format!("\"marker-{round}c\"")),
            "variable \"secret\" {\n sensitive = true\n default = \"marker-d\"\n}\n",
        ]);
    };
    configure(1);
    project.apply().success();
    project.run(&["plan", "--out=saved"]).success();
    project
        .run(&["show", "--json", "--include-no-ops", "saved"])
        .success()
        .lacks("marker")
        .lacks("bWFya2Vy");
    configure(2);
    project.run(&["plan", "--out=saved"]).success();
    let plan =
        project.run(&["show", "--json", "saved"]).success().lacks("marker").lacks("bWFya2Vy");
    project.write("plan.json", &plan.stdout);
    project.write("policy/main.rego", indoc! {r#"
        package main

        deny contains message if {
            change := input.resource_changes[_].change
            message := sprintf("%s in %s: %s to %s", [
                change.after.name, change.after.namespace, change.before.set[0].value, change.after.set[0].value,
            ])
        }

        deny contains message if {
            resource := input.planned_values.root_module.resources[_]
            yaml.unmarshal(resource.values.yaml_body).automountServiceAccountToken
            message := sprintf("%s mounts its token", [resource.address])
        }
    "#});
    let conftest = xtask::tools::program("conftest").unwrap();
    (project.invocation(&conftest, &["test", "plan.json"]).run().failure())
        .mentions("web in TEST_NAME: nginx:1 to nginx:2")
        .mentions("kubectl_manifest.account mounts its token")
        .mentions("2 failures");
}
