//! Variables, modules and checks, and the commands that need no cluster.

use indoc::indoc;
use insta::assert_snapshot;

use crate::support::hcl::{NAMESPACE, With, config_map, deployment, resource};
use crate::support::{Output, Project};

#[track_caller]
fn ask(project: &Project, expression: &str) -> Output {
    project.command(&["console"]).stdin(expression).run()
}

#[test]
fn variables_come_in_terraforms_precedence() {
    let project = Project::offline();
    project.configure(&[r#"variable "a" { default = "default" }"#]);
    project.write("named.tfvars", r#"a = "named""#);
    let value = |flags: &[&str]| {
        project
            .command(&[&["console"], flags].concat())
            .env("TF_VAR_a", "environment")
            .stdin("var.a")
            .run()
            .success()
            .stdout
    };
    assert_eq!(ask(&project, "var.a").stdout, "\"default\"\n");
    assert_eq!(value(&[]), "\"environment\"\n");
    for file in ["terraform.tfvars", "terraform.tfvars.json", "a.auto.tfvars.json", "b.auto.tfvars"]
    {
        project.write(
            file,
            &if file.ends_with(".json") {
                format!(r#"{{"a": "{file}"}}"#)
            } else {
                format!(r#"a = "{file}""#)
            },
        );
        assert_eq!(value(&[]), format!("\"{file}\"\n"));
    }
    assert_eq!(value(&["-var", "a=flag", "-var-file", "named.tfvars"]), "\"named\"\n");
    assert_eq!(value(&["-var-file", "named.tfvars", "-var", "a=flag"]), "\"flag\"\n");
}

#[test]
fn a_variable_has_its_type_defaults_and_conditions() {
    let project = Project::offline();
    project.configure(&[indoc! {r#"
        variable "app" {
          type = object({ name = string, port = optional(number, 80) })
          validation {
            condition     = var.app.port < 1024
            error_message = "Port ${var.app.port} is too high."
          }
        }
        variable "zone" {
          default  = "a"
          nullable = false
        }
        variable "pin" {
          type      = number
          sensitive = true
        }
    "#}]);
    project.write("terraform.tfvars", "zone = null\npin = 1234");
    let run = |app, pin| {
        project
            .command(&["console", "--var", app, "--var", pin])
            .stdin("[var.app.port, var.zone, var.pin]")
            .run()
    };
    assert_eq!(
        run(r#"app={name="a"}"#, "pin=1").success().stdout,
        "[\n  80,\n  \"a\",\n  (sensitive value),\n]\n"
    );
    run(r#"app={name="a",port=8080}"#, "pin=1").failure().mentions("Port 8080 is too high.");
    run("app={}", "pin=hunter2")
        .failure()
        .mentions("attribute \"name\" is required")
        .mentions("var.pin")
        .lacks("hunter2");
    run("ap=1", "pin=1").failure().mentions("did you mean `app`?");
}

#[test]
fn a_missing_variable_is_asked_for_on_a_terminal() {
    let project = Project::offline();
    project.configure(&[
        r#"variable "zone" { description = "Where it runs." }"#,
        &config_map("settings", "var.zone"),
    ]);
    project
        .command(&["render"])
        .typing("north\n")
        .run()
        .success()
        .mentions("Where it runs.")
        .mentions("key: north");
    project
        .command(&["render", "-input=false"])
        .typing("north\n")
        .run()
        .failure()
        .mentions("var.zone has no value");
}

#[test]
fn modules_repeat_and_see_their_paths() {
    let project = Project::offline();
    project.write("app/main.tf", "variable \"name\" {}\noutput \"id\" { value = \"${path.module}:${var.name}:${terraform.workspace}\" }");
    project.configure(&[r#"
        module "counted" {
          source = "./app"
          count  = 2
          name   = count.index
        }
        module "keyed" {
          source     = "./app"
          for_each   = toset(["x"])
          name       = each.key
          depends_on = [module.counted]
        }
    "#]);
    let answer = ask(
        &project,
        "join(\" \", concat(\n  module.counted[*].id,\n  [module.keyed[\"x\"].id, path.root],\n))",
    );
    assert_eq!(answer.success().stdout, "\"app:0:default app:1:default app:x:default .\"\n");
}

#[test]
fn json_and_override_files_join_the_configuration() {
    let project = Project::offline();
    project.write("main.tf.json", r#"{
      "variable": {"size": {"type": "number", "default": 1}},
      "resource": {"kubernetes_config_map_v1": {"a": {"metadata": {"name": "a"}, "data": {"size": "${var.size + 1}"}}}}
    }"#);
    project.write("local_override.tf", "variable \"size\" { default = 4 }\nresource \"kubernetes_config_map_v1\" \"a\" {\n metadata { name = \"b\" }\n}");
    let rendered = project.run(&["render", "--json"]).success().lacks("0.11").json();
    assert_eq!(
        [&rendered["items"][0]["metadata"]["name"], &rendered["items"][0]["data"]["size"]],
        ["b", "5"]
    );
}

#[test]
fn conditions_stop_a_run_and_checks_only_warn() {
    let project = Project::with_namespace();
    let guarded = |kind: &str, test: &str| {
        config_map("settings", "1").and(&format!(
            "lifecycle {{\n {kind} {{\n condition = {test}\n error_message = \"Not so.\"\n}}\n}}"
        ))
    };
    project.configure(&[&guarded("precondition", "terraform.workspace == \"prod\"")]);
    project
        .apply()
        .failure()
        .mentions("precondition failed for kubernetes_config_map_v1.settings: Not so.");
    assert!(project.live("configmap", "settings").is_null());

    let dependent = config_map("dependent", "kubernetes_config_map_v1.settings.id");
    project.configure(&[&guarded("postcondition", "self.metadata[0].uid == \"\""), &dependent]);
    project.apply().failure().mentions("postcondition failed");
    assert!(
        project.live("configmap", "settings").is_object()
            && project.live("configmap", "dependent").is_null()
    );

    let check = "check \"size\" {\n assert {\n condition = kubernetes_config_map_v1.settings.data.key > 1\n error_message = \"Too small.\"\n}\n}";
    project
        .converge(&[&config_map("settings", "1"), check])
        .mentions("warning: assert failed for check.size: Too small.");
}

#[test]
fn a_moved_block_makes_a_new_name_a_replacement_of_the_old() {
    let project = Project::with_namespace();
    project.converge(&[&config_map("old", "1")]);
    let moved =
        "moved {\n from = kubernetes_config_map_v1.old\n to = kubernetes_config_map_v1.new\n}";
    project.converge(&[&config_map("new", "1"), moved]).mentions("1 replaced");
}

#[test]
fn validate_needs_no_values_and_checks_what_no_instance_uses() {
    let project = Project::offline();
    let settings = r#"terraform {
      required_version = ">= 1.5"
      required_providers {
        kubernetes = { source = "hashicorp/kubernetes", configuration_aliases = [kubernetes.edge] }
      }
    }"#;
    let sound = config_map("a", "var.text").and("provider = kubernetes.edge");
    project.configure(&[settings, "variable \"text\" { type = string }", &sound]);
    project.run(&["validate"]).success().mentions("The configuration is valid.");
    project.write(
        "more.tf",
        &(config_map("b", "var.text[0]") + &resource("secret", "c", "count = 0\ndta = {}")),
    );
    project.run(&["validate"]).failure().mentions("more.tf:6").mentions("did you mean `data`?");
}

#[test]
fn kubectl_applies_what_render_prints() {
    let project = Project::new();
    let secret = resource("secret", "login", r#"data = { password = "hunter2" }"#);
    let words = r#"jsonencode(["on", "0644"])"#;
    project.configure(&[
        &secret,
        &config_map("a", words),
        &config_map("b", "\"0644\""),
        &config_map("c", "\"on\""),
        &deployment("web", "nginx"),
        NAMESPACE,
    ]);
    let password = || project.live("secret", "login")["data"]["password"].take();

    let masked = project
        .run(&["render"])
        .success()
        .mentions("sensitive values are masked")
        .lacks("aHVudGVyMg");
    project.kubectl_command(&["apply", "-f-"]).stdin(&masked.stdout).run().success();
    assert_ne!(password(), "aHVudGVyMg==");
    assert_eq!(
        ["b", "c"].map(|name| project.live("configmap", name)["data"]["key"].take()),
        ["0644", "on"]
    );
    let shown = project.run(&["render", "--json", "--show-sensitive"]).success().lacks("warning");
    project.kubectl_command(&["apply", "-f-"]).stdin(&shown.stdout).run().success();
    assert_eq!(password(), "aHVudGVyMg==");
}

#[test]
fn the_console_goes_on_after_an_error_on_a_terminal() {
    let project = Project::offline();
    let session = project
        .command(&["console"])
        .typing("1 +\nupper(\n\"a\")\ntype([1])\nexit\n")
        .run()
        .success();
    assert_eq!(session.mentions("expected a value").stdout, "\"A\"\ntuple([\n    number,\n])\n");
    ask(&project, "var.nothing").failure().mentions("is not declared");
}

#[test]
fn graph_shows_written_and_inferred_edges() {
    let project = Project::offline();
    let web = deployment("web", "nginx")
        .with("container", "env_from {\n config_map_ref { name = \"settings\" }\n}");
    project.configure(&[
        NAMESPACE,
        &config_map("settings", "1").and("for_each = { a = 1 }"),
        &web,
        &config_map("last", "kubernetes_deployment_v1.web.id"),
    ]);
    assert_snapshot!(
        project.run(&["graph"]).success().stdout
            + &project.run(&["graph", "--format=mermaid"]).success().stdout
    );
}

#[test]
fn a_file_of_values_that_cannot_be_read_is_the_only_error() {
    let project = Project::offline();
    let checked = "default = 0\n validation {\n condition = var.b > 0\n error_message = \"No.\"\n}";
    project.configure(&["variable \"a\" {}", &format!("variable \"b\" {{\n{checked}\n}}")]);
    project.write("broken.tfvars", "a = [1\nb = 2 2\nc = = 3");
    for file in ["broken.tfvars", "missing.tfvars"] {
        let refusal = project.run(&["render", "--var-file", file]).failure().mentions(file);
        assert_eq!(refusal.stderr.matches("error: ").count(), 1, "{}", refusal.stderr);
    }
    project.write("VALUES.TFVARS.JSON", r#"{"a": 1, "b": 2}"#);
    let sum = project.command(&["console", "--var-file=VALUES.TFVARS.JSON"]).stdin("var.a + var.b");
    assert_eq!(sum.run().success().stdout, "3\n");
}

#[test]
fn only_a_module_in_the_old_language_flattens_lists() {
    let wrapped =
        "locals { list = [1, 2] }\noutput \"n\" { value = length([\"${local.list}\"]) }\n";
    let old = "variable \"v\" {\n type = \"string\"\n default = \"\"\n}\n";
    let calls = "module \"a\" { source = \"./a\" }\nmodule \"b\" { source = \"./b\" }\n";
    for (root, a, lengths) in [("", old, "1 2 1"), (old, "", "2 1 1")] {
        let project = Project::offline();
        project.configure(&[wrapped, root, calls, "locals { n = length([\"${local.list}\"]) }"]);
        project.write("a/main.tf", &format!("{wrapped}{a}"));
        project.write("b/main.tf", wrapped);
        let answer = ask(&project, r#""${local.n} ${module.a.n} ${module.b.n}""#).success();
        assert_eq!(answer.mentions("0.11 syntax").stdout, format!("\"{lengths}\"\n"));
    }
}

/// What does not vary is evaluated once, which must not show.
#[test]
fn each_instance_and_each_round_gets_its_own_value() {
    let project = Project::new();
    project.write("m/main.tf", indoc! {r#"
        variable "v" { type = object({ all = map(object({ n = string, o = optional(number, 7) })), own = string }) }
        output "v" { value = "${var.v.own}${var.v.all[var.v.own].n}${var.v.all[var.v.own].o}" }
    "#});
    project.configure(&[indoc! {r#"
        locals { all = { for n in range(40) : "k${n}" => { n = n } } }
        module "m" {
          source   = "./m"
          for_each = toset(["k1", "k2"])
          v        = { all = local.all, own = each.key }
        }
        resource "terraform_data" "it" {
          count = 2
          input = {
            grid = join(" ", [for a in [1, 2] : join("", [for b in [3, 4] : "${max(a)}${max(b)}${max(count.index)}"])])
            uuid = upper(templatestring("$${uuid()}", {}))
          }
        }
        output "all" {
          value = concat(values(module.m)[*].v, terraform_data.it[*].output.grid, [length(distinct(terraform_data.it[*].output.uuid))])
        }
    "#}]);
    project.apply().success();
    assert_eq!(
        project.run(&["output", "--json", "all"]).success().json(),
        serde_json::json!(["k117", "k227", "130140 230240", "131141 231241", 2])
    );
}

/// Were the sum evaluated in each round, that would pass the limit on steps.
#[test]
fn what_no_round_changes_is_evaluated_once() {
    let project = Project::offline();
    let inner = "sum([for a in range(1000) : a + a + a + a + a + a])";
    project.configure(&[&format!("locals {{ n = sum([for b in range(1000) : b * {inner}]) }}")]);
    assert_eq!(ask(&project, "local.n").success().stdout, format!("{}\n", 6 * 499_500_u64.pow(2)));
}
