//! Reading from elsewhere: the outputs of another stack, and a Terraform state in any backend.

use std::fs;
use std::os::unix::fs::symlink;

use indoc::{formatdoc, indoc};
use serde_json::json;
use xtask::sandbox::{Page, Website};

use crate::support::hcl::{config_map, password};
use crate::support::{Project, sandbox};

const OUTPUTS: &str = indoc! {r#"
    output "zones" { value = toset(["b", "a"]) }
    output "token" {
      value     = "hunter2-hunter2"
      sensitive = true
    }
"#};

/// Blocks that need the types and the marks of `OUTPUTS`, which `data` reads.
fn users_of(data: &str) -> String {
    formatdoc! {r#"
        resource "kubernetes_config_map_v1" "zone" {{
          for_each = {data}.outputs.zones
          metadata {{
            name      = each.key
            namespace = "TEST_NAME"
          }}
          data = {{ key = {data}.outputs.token }}
        }}
        output "is_sensitive" {{ value = issensitive({data}.outputs.token) }}
    "#}
}

/// Applies through a saved plan, which must not show the token either.
#[track_caller]
fn assert_outputs_arrive(project: &Project) {
    project.run(&["plan", "--out=saved"]).success().lacks("hunter2");
    project.run(&["show", "--json", "saved"]).success().lacks("hunter2");
    project.run(&["apply", "saved"]).success().lacks("hunter2").mentions("is_sensitive = true");
    assert_eq!(project.live("configmap", "b")["data"]["key"], "hunter2-hunter2");
}

#[test]
fn a_stack_reads_the_outputs_of_another_with_access_to_nothing_else() {
    let (platform, project) = (Project::with_namespace(), Project::with_namespace());
    let (base, place) = (platform.name(), ["--stack-namespace=TEST_NAME", "--workspace=live"]);
    platform.configure(&[OUTPUTS, &password("db", "")]);
    let data = formatdoc! {r#"
        data "hullform_stack" "base" {{
          name      = "{base}"
          namespace = "{base}"
          workspace = "live"
        }}
    "#};
    project.configure(&[&data, &users_of("data.hullform_stack.base")]);
    project.run(&["validate"]).success();
    project.plan().failure().mentions(&format!("no stack `{base}.live`")).mentions("main.tf:2");
    platform.run(&[&["apply", "--auto-approve"], &place[..]].concat()).success();
    assert_outputs_arrive(&project);

    let (user, secret) = (project.new_user(), format!("hullform.outputs.{base}.live"));
    project.by_hand("create role all --verb=* --resource=configmaps,secrets");
    project.by_hand(&format!("create rolebinding all --role=all --user={user}"));
    project
        .configure(&[&data, "output \"zones\" { value = data.hullform_stack.base.outputs.zones }"]);
    let plan = || project.run_as_user(&["plan", place[0]]);
    plan().failure().mentions(&format!("`get` the Secret {secret}"));
    platform.by_hand(&format!(
        "create role out --verb=get --resource=secrets --resource-name={secret}"
    ));
    platform.by_hand(&format!("create rolebinding out --role=out --user={user}"));
    crate::support::eventually("the Role is in force", || plan().stdout.contains("\"b\""));
}

#[test]
fn the_other_stack_is_in_the_same_namespace_unless_the_block_says_otherwise() {
    let project = Project::with_namespace();
    let apply =
        |stack| project.run(&["apply", "--auto-approve", "--stack-namespace=TEST_NAME", stack]);
    project.configure(&[OUTPUTS]);
    apply("--stack=base").success();
    let data = |name| format!("data \"hullform_stack\" \"base\" {{ name = {name:?} }}");
    project.configure(&[&data("base"), &config_map("a", "data.hullform_stack.base.outputs.token")]);
    apply("--stack=app").success();
    assert_eq!(project.live("configmap", "a")["data"]["key"], "hunter2-hunter2");
    project.configure(&[&data("Not a name")]);
    project.run(&["validate"]).failure().mentions("is not a valid stack name");
}

#[test]
fn a_state_that_terraform_keeps_in_the_cluster_is_read_and_taken_over() {
    let (old, project) =
        (Project::with_namespace().with_terraform(), Project::with_namespace().with_terraform());
    let settings = format!(
        "secret_suffix = \"old\"\nnamespace = {:?}\nconfig_path = \"kubeconfig\"",
        old.name()
    );
    let backend = format!("terraform {{\nbackend \"kubernetes\" {{\n{settings}\n}}\n}}");
    let value =
        |input| format!("resource \"terraform_data\" \"{input}\" {{ input = \"{input}\" }}");
    old.configure(&[
        &backend,
        OUTPUTS,
        &value("kept"),
        "output \"id\" { value = terraform_data.kept.id }",
    ]);
    for each in [&old, &project] {
        fs::copy(sandbox().kubeconfig(), each.directory().join("kubeconfig")).unwrap();
    }
    old.plan().success().mentions("the backend is not initialised");
    old.terraform(&["init"]).run().success();
    old.terraform(&["apply", "-auto-approve"]).run().success();
    let id = old.terraform(&["output", "-raw", "id"]).run().success().stdout;

    let data = format!(
        "data \"terraform_remote_state\" \"old\" {{\nbackend = \"kubernetes\"\nconfig = {{\n{settings}\n}}\n}}"
    );
    project.configure(&[&data, &users_of("data.terraform_remote_state.old")]);
    assert_outputs_arrive(&project);

    let without_terraform = |args| old.command(args).env("PATH", "").run().success();
    without_terraform(&["plan"]).mentions("neither `tofu` nor `terraform`");
    old.run(&["plan", "--out=saved"]).success().mentions("pulled");
    without_terraform(&["apply", "--adopt", "saved"]);
    assert_eq!(old.run(&["output", "--raw", "id"]).success().stdout, id);
    without_terraform(&["plan", "--detailed-exitcode"]).lacks("warning");
}

#[test]
fn a_state_on_a_web_server_is_only_read_and_a_failure_says_why() {
    let (project, website) =
        (Project::with_namespace().with_terraform(), Website::start().unwrap());
    // Terraform would download this provider, if it were let to.
    let provider = format!("provider[\"{}/acme/demo\"]", website.host);
    let thing = json!({"mode": "managed", "type": "demo_thing", "name": "a", "provider": provider, "instances": [{"attributes": {}}]});
    let outputs = json!({"size": {"value": 3, "type": "number"}});
    let state = json!({"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": "a", "outputs": outputs, "resources": [thing]});
    website.serve("/state", Page::json(&state));
    let plan = |backend: &str, path: &str| {
        project.configure(&[&formatdoc! {r#"
            data "terraform_remote_state" "other" {{
              backend  = "{backend}"
              config   = {{ address = "http://{}{path}", username = "me", password = sensitive("hunter2") }}
              defaults = {{ size = 1, colour = "red" }}
            }}
            output "all" {{ value = join(" ", values(data.terraform_remote_state.other.outputs)) }}
        "#, website.plain_host}]);
        project.command(&["plan"]).env("SSL_CERT_FILE", website.authority())
    };
    plan("http", "/state")
        .env("TF_CLI_ARGS_init", "-nonsense")
        .run()
        .success()
        .mentions("\"red 3\"");
    assert!(website.take_visits().iter().all(|visit| visit.target == "/state"));
    plan("http", "/missing").run().failure().mentions("has no state for the workspace `default`");
    plan("nonesuch", "").run().failure().mentions("Unsupported backend type").lacks("hunter2");

    // Under Terraform's name, hullform must not ask itself.
    symlink(env!("CARGO_BIN_EXE_hullform"), project.home().join("terraform")).unwrap();
    let alone = plan("http", "/state").env("PATH", project.home());
    alone.run().failure().mentions("neither `tofu` nor `terraform`").mentions("main.tf:1");
}
