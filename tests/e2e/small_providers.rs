//! The types whose results can be compared with the real providers', and those that change with time.

use indoc::{formatdoc, indoc};
use serde_json::{Value, json};
use xtask::sandbox::Website;

use crate::support::Project;
use crate::support::hcl::{config_map, resource};

fn output(project: &Project, name: &str) -> Value {
    project.run(&["output", "--json", name]).success().json()
}

#[test]
fn the_results_are_the_providers_with_and_without_their_state() {
    for (has_state, compared) in [(true, &["fixed", "keys"][..]), (false, &["fixed"])] {
        let project = Project::new();
        project.copy("small-providers", "");
        let theirs: Value = project.read("terraform.tfstate").parse().unwrap();
        if !has_state {
            project.write("terraform.tfstate", "");
        }
        project.apply().success().mentions(if has_state { " 0 added, 0 changed" } else { "added" });
        for name in compared {
            let ours = output(&project, name);
            for (key, value) in theirs["outputs"][name]["value"].as_object().unwrap() {
                assert_eq!(&ours[key], value, "{key}");
            }
        }
        let keys = output(&project, "keys");
        assert_eq!(keys["ids"], keys["ids_read_back"]);
        project.run(&["plan", "--detailed-exitcode"]).success();
    }
}

#[test]
fn a_new_period_keeps_the_base_time_and_a_past_one_rotates() {
    let project = Project::new();
    let apply = |period: &str, more: &str| {
        project.configure(&[&formatdoc! {r#"
            resource "time_rotating" "it" {{ {period} }}
            resource "time_offset" "it" {{ offset_hours = time_rotating.it.rotation_days == 2 ? 2 : 1 }}
            resource "random_string" "it" {{
              length  = 20
              keepers = {{ due = time_rotating.it.id }}
              {more}
            }}
            output "it" {{
              value = [random_string.it.id, time_rotating.it.id, time_offset.it.id, time_rotating.it.unix, time_offset.it.unix]
            }}
        "#}]);
        project.apply()
    };
    apply("rotation_days = 1", "").success();
    let first = output(&project, "it");
    apply("rotation_days = 2", "").success().mentions("2 changed");
    let later = |at: usize, seconds| first[at].as_i64().unwrap() + seconds;
    assert_eq!(
        output(&project, "it"),
        json!([first[0], first[1], first[2], later(3, 86_400), later(4, 3600)])
    );

    let past = "rotation_rfc3339 = \"2020-01-01T00:00:00Z\"";
    apply(past, "").success();
    project.plan().success().mentions("forced by its rotation time");
    apply(past, "lifecycle { prevent_destroy = true }").failure().mentions("prevent_destroy");
    assert_eq!(output(&project, "it")[0], first[0]);
}

#[test]
fn an_ephemeral_password_is_written_once_for_each_revision_and_never_stored() {
    let project = Project::with_namespace();
    let configure = |revision: u8| {
        let data = format!(
            "data_wo = {{ key = ephemeral.random_password.it.result }}\ndata_wo_revision = {revision}"
        );
        let password = "ephemeral \"random_password\" \"it\" {\n length = 21\n special = false\n}";
        project.configure(&[password, &resource("secret_v1", "it", &data)]);
    };
    let live = || project.by_hand("get secret it --template={{.data.key|base64decode}}").stdout;
    configure(1);
    project.run(&["plan", "--out=saved"]).success();
    let applied = project.run(&["apply", "saved"]).success();
    let first = live();
    assert_eq!(first.len(), 21);
    applied.lacks(&first);
    project.run(&["plan", "--detailed-exitcode"]).success();
    project.apply().success();
    assert_eq!(live(), first);
    configure(2);
    project.apply().success();
    assert!(live().len() == 21 && live() != first);
    project.run(&["state", "list"]).success().lacks("random_password");
}

#[test]
fn a_servers_certificate_is_read_if_it_is_trusted() {
    let (project, website) = (Project::new(), Website::start().unwrap());
    let configure = |url: &str, verifies: bool| {
        project.configure(&[&formatdoc! {r#"
            data "tls_certificate" "it" {{
              url          = "{url}"
              verify_chain = {verifies}
            }}
            output "issuer" {{ value = data.tls_certificate.it.certificates[0].issuer }}
        "#}]);
    };
    configure(&website.url("/id/1"), true);
    project.plan().failure().mentions("invalid peer certificate").mentions("main.tf:2");
    let trusting = project.command(&["plan"]).env("SSL_CERT_FILE", website.authority());
    trusting.run().success().mentions("CN=hullform sandbox");
    configure(&format!("tls://{}", website.host), false);
    project.plan().success().mentions("CN=hullform sandbox");
}

#[test]
fn kubectl_reads_an_object_and_its_fields() {
    let project = Project::with_namespace();
    project.by_hand("create secret generic login --from-literal=tls.key=hunter2hunter2");
    let data = indoc! {r#"
        data "kubectl_manifest" "login" {
          api_version = "v1"
          kind        = "Secret"
          name        = "login"
          namespace   = "TEST_NAME"
          fields      = { key = "data['tls.key']" }
        }
        data "kubectl_manifest" "home" {
          api_version = "v1"
          kind        = "Namespace"
          name        = "TEST_NAME"
          fields      = { first = "spec.finalizers.[0]", all = "spec.finalizers" }
          wait_for {
            field {
              key   = "status.phase"
              value = "Active"
            }
          }
          timeouts { read = "0s" }
        }
        locals { home = data.kubectl_manifest.home }
        output "home" { value = [local.home.results, yamldecode(local.home.yaml).metadata.uid, local.home.id] }
    "#};
    project.configure(&[
        data,
        &config_map("copy", "base64decode(data.kubectl_manifest.login.results.key)"),
    ]);
    project.apply().success().lacks("hunter2");
    assert_eq!(project.live("configmap", "copy")["data"]["key"], "hunter2hunter2");
    let (fields, id) = (
        json!({"first": "kubernetes", "all": r#"["kubernetes"]"#}),
        format!("/api/v1/namespaces/{}", project.name()),
    );
    assert_eq!(
        output(&project, "home"),
        json!([fields, project.uid("namespace", "TEST_NAME"), id])
    );

    for (written, instead, error) in [
        ("\"Active\"", "\"Gone\"", "`status.phase` does not have the value"),
        ("= \"login\"", "= \"none\"", "there is no Secret none"),
        ("tls.key", "tls.crt", "the object has no `data['tls.crt']`"),
    ] {
        project.configure(&[&data.replace(written, instead)]);
        project.plan().failure().mentions(error);
    }
}
